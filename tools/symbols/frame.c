// SPDX-License-Identifier: GPL-2.0-only
/* Frames as text. */
#include "frame.h"
#include "lib/escape.h"

void frame_label(struct buf *buf, const struct frame *frame)
{
	const char *path = frame->mapping ? frame->mapping->path : "unknown";

	if (frame->name)
		buf_puts(buf, frame->name);
	else if (*path == '[')
		buf_puts(buf, path);
	else
		buf_printf(buf, "[%s]", basename(path));
}

void frame_print(struct buf *buf, const struct frame *frame)
{
	const char *path = frame->mapping ? frame->mapping->path : "[unknown]";

	if (frame->name) {
		escape_text(buf, frame->name, strlen(frame->name));
		buf_puts(buf, "+0x");
		buf_hex(buf, frame->offset, 0, 0);
	} else {
		buf_puts(buf, "[unknown]");
	}
	buf_puts(buf, " (");
	escape_text(buf, path, strlen(path));
	buf_putc(buf, ')');
}
