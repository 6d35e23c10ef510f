/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_PROGRESS_H
#define KTRAIL_QUERY_PROGRESS_H

#include "lib/util.h"

/* A line on standard error, if that is a terminal, once work has taken half a second. */

bool progress_wanted(void);
/* With a @total of 0, the time so far is shown. */
void progress_show(const char *what, uint64_t done, uint64_t total);
/* Remove the line. Call it before printing anything else. */
void progress_end(void);

#endif /* KTRAIL_QUERY_PROGRESS_H */
