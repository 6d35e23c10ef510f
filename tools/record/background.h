/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_BACKGROUND_H
#define KTRAIL_RECORD_BACKGROUND_H

#include "lib/util.h"

/*
 * Fork. The child returns with *@ready set. The parent waits until the child
 * is ready, and prints @name or else the child's PID; or until it has failed.
 * The parent returns its exit status, with *@ready at -1.
 */
int background_fork(const char *name, int *ready);
/* Let the parent go, and leave the terminal. */
void background_ready(int ready);

#endif /* KTRAIL_RECORD_BACKGROUND_H */
