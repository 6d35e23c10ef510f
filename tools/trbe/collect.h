/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_TRBE_COLLECT_H
#define KTRAIL_TRBE_COLLECT_H

#include "snapshot.h"
#include "symbols/spaces.h"

/* Add to a capture the code that its trace cannot be decoded without. Both return a status. */

/* The threads @tids, with all that their processes had mapped. */
int collect_tasks(struct snapshot *snapshot, struct spaces *spaces, const struct strlist *tids);
/* The kernel's text as it is now, patches and all, and its symbols. */
int collect_kernel(struct snapshot *snapshot);

#endif /* KTRAIL_TRBE_COLLECT_H */
