/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_TEACH_H
#define KTRAIL_TEACH_H

#include "symbols/spaces.h"

#define RECENT_LESSONS 4096

/* What is to be written to profile/rules, so that the kernel can unwind user stacks itself. */
struct teacher {
	int dir;
	int status; /* of the first write that failed */
	struct buf lines;
	uint64_t recent[RECENT_LESSONS];
};

/* The rule for an address of the process that the kernel calls @space. It may have FRAME_RETURN. */
void teach_frame(struct teacher *teacher, struct spaces *spaces, pid_t pid, uint64_t time,
		 uint64_t space, uint64_t address);
/* That a process has other code where it had some. */
void teach_forget(struct teacher *teacher, pid_t pid);
int teach_flush(struct teacher *teacher);

#endif /* KTRAIL_TEACH_H */
