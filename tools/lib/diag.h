/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_DIAG_H
#define KTRAIL_DIAG_H

#include "util.h"

/* Exit statuses. A subcommand that ran a command passes on that command's status. */
enum {
	STATUS_OK,
	STATUS_FAILED,
	STATUS_USAGE,
	STATUS_UNAVAILABLE, /* for a reason that "ktrail doctor" gives */
	STATUS_CANNOT_EXECUTE = 126,
	STATUS_NOT_FOUND,
	STATUS_SIGNALLED, /* plus the signal */
};

/*
 * A function that can fail says why, once, where the cause is known, and
 * returns an exit status for its callers to pass up. The few that stay quiet
 * return a negative errno.
 */

/* Print "ktrail: MESSAGE" on standard error. */
__printf(1, 2) void note(const char *fmt, ...);
/* The same, returning @status. */
__printf(2, 3) int fail(int status, const char *fmt, ...);
/* The same, adding the text of @err, of either sign, and returning STATUS_FAILED. */
__printf(2, 3) int fail_errno(int err, const char *fmt, ...);

#endif /* KTRAIL_DIAG_H */
