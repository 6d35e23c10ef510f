/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_OBJECTS_H
#define KTRAIL_OBJECTS_H

#include "changes.h"
#include "elf_file.h"

/* The files that processes have mapped, each held open so that it outlives its name. */
struct objects {
	clockid_t clock;
	int root;
	struct dict by_identity; /* struct object *, by what fstat() says */
	struct dict by_report; /* an index in that, plus one, by what the kernel reported */
};

void objects_init(struct objects *objects, clockid_t clock);
void objects_free(struct objects *objects);

/*
 * The file behind a CHANGE_MAP, or NULL. If the process has gone, the file is
 * looked for under the roots of @relatives, which ends with 0, and then ours.
 */
struct object *objects_get(struct objects *objects, const struct change *map,
			   const pid_t *relatives);
/* Close those that have no users, unless they have been read: frames may point into those. */
void objects_prune(struct objects *objects);

#endif /* KTRAIL_OBJECTS_H */
