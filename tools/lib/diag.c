// SPDX-License-Identifier: GPL-2.0-only
/* Messages to the user. */
#include <stdio.h>
#include <stdlib.h>

#include "diag.h"
#include "escape.h"

static __printf(2, 0) void report(int err, const char *fmt, va_list args)
{
	struct buf raw = {}, safe = {};

	buf_vprintf(&raw, fmt, args);
	if (err)
		buf_printf(&raw, ": %s", strerror(abs(err)));
	escape_lines(&safe, buf_str(&raw), raw.len);
	fprintf(stderr, "ktrail: %s\n", buf_str(&safe));
	buf_free(&safe);
	buf_free(&raw);
}

void note(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(0, fmt, args);
	va_end(args);
}

int fail(int status, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(0, fmt, args);
	va_end(args);
	return status;
}

int fail_errno(int err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report(err, fmt, args);
	va_end(args);
	return STATUS_FAILED;
}
