// SPDX-License-Identifier: GPL-2.0-only
/* Telling the kernel how to step out of the user frames that it has met. */
#include <inttypes.h>

#include "lib/control.h"
#include "symbols/unwind.h"
#include "teach.h"

/* A write may have 16 KB. */
#define BATCH_BYTES 15000

/* A rule is taught for this far each way from where it was needed. */
#define REACH 2048

static void write_lines(struct teacher *teacher)
{
	if (!teacher->status)
		teacher->status =
			control_set(teacher->dir, "profile/rules", "%s", buf_str(&teacher->lines));
	teacher->lines.len = 0;
}

static void make_room(struct teacher *teacher)
{
	if (teacher->lines.len > BATCH_BYTES)
		write_lines(teacher);
}

/* The samples of one round mostly have the same frames. */
static bool is_recent(struct teacher *teacher, uint64_t lesson)
{
	uint64_t *slot = &teacher->recent[lesson % RECENT_LESSONS], old = *slot;

	*slot = lesson;
	return old == lesson;
}

void teach_frame(struct teacher *teacher, struct spaces *spaces, pid_t pid, uint64_t time,
		 uint64_t space, uint64_t address)
{
	static const char *const bases[] = {
		[STEP_SP] = "sp",
		[STEP_FP] = "fp",
		[STEP_END] = "end",
	};
	struct unwind_step step;

	if (address & FRAME_RETURN)
		address = (address & ~FRAME_RETURN) - 1;
	if (is_recent(teacher, space + address) || !unwind_step(spaces, pid, time, address, &step))
		return;

	make_room(teacher);
	buf_printf(&teacher->lines, "%" PRIx64 " %" PRIx64 " %" PRIx64 " %s %x %x %x\n", space,
		   address - step.first > REACH ? address - REACH : step.first,
		   step.last - address > REACH ? address + REACH : step.last, bases[step.base],
		   step.cfa, step.return_address, step.fp);
}

void teach_forget(struct teacher *teacher, pid_t pid)
{
	make_room(teacher);
	buf_printf(&teacher->lines, "forget %d\n", pid);
}

int teach_flush(struct teacher *teacher)
{
	/* The kernel drops its rules when it has too many, so none is taken as known for long. */
	if (teacher->lines.len) {
		write_lines(teacher);
		memset(teacher->recent, 0, sizeof(teacher->recent));
	}
	return teacher->status;
}
