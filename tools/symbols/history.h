/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_HISTORY_H
#define KTRAIL_HISTORY_H

#include "jit.h"
#include "objects.h"
#include "spaces.h"

/* The inside of struct spaces, for this folder only. */

/* Executable memory. It is never unmapped, as the kernel does not report that, only covered. */
struct area {
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t since;
	struct object *object; /* NULL if there is no file, or it was not found */
	const char *path;
	struct jit *jit; /* of the process that mapped it, if it may hold generated code */
	const struct mapping *mapping; /* made for the first frame that is here */
};

/* A process, from a fork or an exec to the next. */
struct image {
	uint64_t since;
	struct image *earlier; /* with this number, whether or not the same process */
	struct area *areas; /* oldest first */
	size_t nr_areas;
	uint64_t scanned_at;
	struct jit *jit;
};

struct comm {
	uint64_t since;
	struct comm *earlier;
	const char *name;
};

struct task {
	struct comm *comm;
	struct image *image; /* only for a thread group's leader */
	pid_t process;
	pid_t parent;
	uint64_t exited_at;
};

struct history {
	struct dict tasks; /* by thread id */
	struct dict strings; /* char *, by its text */
	struct objects objects;
	struct object *vdso;
	struct buf jits; /* struct jit * */
	void (*replaced)(pid_t pid, void *data); /* see spaces_watch() */
	void *replaced_data;
};

void history_init(struct history *history, clockid_t clock);
void history_free(struct history *history);
/* Changes must come in order of time. */
void history_apply(struct history *history, const struct change *change);
void history_forget(struct history *history, uint64_t time);

/* A task moves when another is added, and an area when its image changes. */
struct task *history_task(const struct history *history, pid_t tid);
struct image *task_image(const struct task *task, uint64_t time);
const char *task_comm(const struct task *task, uint64_t time);
struct area *image_area(const struct image *image, uint64_t time, uint64_t address);
/* Cut from a range around @address whatever has been mapped over it. */
void image_narrow(const struct image *image, uint64_t address, uint64_t *first, uint64_t *last);

/* spaces.c: the area that holds @address, or NULL. It is good until the next lookup. */
struct area *spaces_area(struct spaces *spaces, pid_t pid, uint64_t time, uint64_t address);
const struct image *spaces_image(struct spaces *spaces, pid_t pid, uint64_t time);

#endif /* KTRAIL_HISTORY_H */
