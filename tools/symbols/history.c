// SPDX-License-Identifier: GPL-2.0-only
/* What each task was called and had mapped, kept up from a stream of changes. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>

#include "history.h"

#define MAX_RELATIVES 4

void history_init(struct history *history, clockid_t clock)
{
	*history = (struct history){
		.tasks.value_size = sizeof(struct task),
		.strings.value_size = sizeof(char *),
		.vdso = object_vdso(),
	};
	objects_init(&history->objects, clock);
}

struct task *history_task(const struct history *history, pid_t tid)
{
	uint32_t index = dict_find(&history->tasks, &tid, sizeof(tid));

	return index == DICT_NONE ? NULL : dict_value(&history->tasks, index);
}

static struct task *add_task(struct history *history, pid_t tid)
{
	return dict_get(&history->tasks, &tid, sizeof(tid));
}

/* A task runs a little before its fork is reported, so the first of these has no beginning. */
struct image *task_image(const struct task *task, uint64_t time)
{
	struct image *image = task ? task->image : NULL;

	while (image && image->since > time && image->earlier)
		image = image->earlier;
	return image;
}

static struct comm *comm_at(const struct task *task, uint64_t time)
{
	struct comm *comm = task ? task->comm : NULL;

	while (comm && comm->since > time && comm->earlier)
		comm = comm->earlier;
	return comm;
}

const char *task_comm(const struct task *task, uint64_t time)
{
	const struct comm *comm = comm_at(task, time);

	return comm ? comm->name : NULL;
}

struct area *image_area(const struct image *image, uint64_t time, uint64_t address)
{
	for (size_t i = image ? image->nr_areas : 0; i--;) {
		struct area *area = &image->areas[i];

		if (address - area->start < area->end - area->start && area->since <= time)
			return area;
	}
	return NULL;
}

void image_narrow(const struct image *image, uint64_t address, uint64_t *first, uint64_t *last)
{
	for (size_t i = image ? image->nr_areas : 0; i--;) {
		const struct area *area = &image->areas[i];

		if (area->end <= address)
			*first = MAX(*first, area->end);
		else if (area->start > address)
			*last = MIN(*last, area->start - 1);
		else
			break;
	}
}

static const char *intern(struct history *history, const char *str)
{
	char **copy = dict_get(&history->strings, str, strlen(str));

	if (!*copy)
		*copy = must_have(strdup(str));
	return *copy;
}

static void set_comm(struct task *task, uint64_t time, const char *name)
{
	struct comm *comm;

	if (!name || (task->comm && task->comm->name == name))
		return;
	comm = xzalloc(1, sizeof(*comm));
	*comm = (struct comm){ time, task->comm, name };
	task->comm = comm;
}

static struct image *add_image(struct task *task, uint64_t time)
{
	struct image *image = xzalloc(1, sizeof(*image));

	image->since = time;
	image->earlier = task->image;
	task->image = image;
	task->exited_at = 0;
	return image;
}

static bool is_same_code(const struct area *a, const struct area *b)
{
	return a->object == b->object && a->path == b->path && a->jit == b->jit &&
	       a->start - a->offset == b->start - b->offset;
}

/* Whether area @index may grow to take in @area: no other code was ever in the way. */
static bool can_widen(const struct image *image, size_t index, const struct area *area)
{
	uint64_t start = MIN(image->areas[index].start, area->start);
	uint64_t end = MAX(image->areas[index].end, area->end);

	for (size_t i = 0; i < image->nr_areas; i++) {
		const struct area *other = &image->areas[i];

		if (other->start < end && start < other->end && !is_same_code(other, area))
			return false;
	}
	return true;
}

enum novelty {
	AREA_MERGED,
	AREA_NEW,
	AREA_REPLACES,
};

/* A JIT reports its pages in thousands of pieces, again and again. */
static enum novelty merge_area(struct image *image, const struct area *area)
{
	for (size_t i = image->nr_areas; i--;) {
		struct area *old = &image->areas[i];

		if (!is_same_code(old, area)) {
			if (old->start < area->end && area->start < old->end)
				return AREA_REPLACES;
		} else if (old->start <= area->start && area->end <= old->end) {
			return AREA_MERGED;
		} else if (area->jit && can_widen(image, i, area)) {
			old->offset = MIN(old->offset, area->offset);
			old->start = MIN(old->start, area->start);
			old->end = MAX(old->end, area->end);
			old->mapping = NULL;
			return AREA_MERGED;
		}
	}
	return AREA_NEW;
}

static void add_area(struct image *image, const struct area *area)
{
	/* The capacity is the count, rounded up to a power of two. */
	if (!(image->nr_areas & (image->nr_areas - 1)))
		image->areas = xrealloc(image->areas, 2 * image->nr_areas ?: 1, sizeof(*area));
	image->areas[image->nr_areas++] = *area;
	if (area->object)
		area->object->users++;
}

static void apply_fork(struct history *history, const struct change *change)
{
	const char *name = task_comm(history_task(history, change->parent_tid), change->time);
	const struct image *parent =
		task_image(history_task(history, change->parent_pid), change->time);
	struct task *task = add_task(history, change->tid);
	struct image *image;

	set_comm(task, change->time, name);
	task->process = change->pid;
	task->exited_at = 0;
	if (change->pid != change->tid)
		return;

	task->parent = change->parent_pid;
	image = add_image(task, change->time);
	for (size_t i = 0; parent && i < parent->nr_areas; i++)
		add_area(image, &parent->areas[i]);
}

/* Shared anonymous memory is a file in all but name. */
static bool is_anonymous(const struct change *map)
{
	return !map->inode || skip_prefix(map->name, "/dev/zero") ||
	       skip_prefix(map->name, "/anon_hugepage") || skip_prefix(map->name, "/SYSV");
}

static struct object *find_object(struct history *history, const struct change *map)
{
	pid_t relatives[MAX_RELATIVES + 1] = {};
	const struct task *task = history_task(history, map->pid);

	for (size_t i = 0; task && i < MAX_RELATIVES; i++) {
		relatives[i] = task->parent;
		task = history_task(history, task->parent);
	}
	return objects_get(&history->objects, map, relatives);
}

static struct jit *jit_of(struct history *history, struct image *image, pid_t pid)
{
	if (!image->jit) {
		image->jit = jit_open(pid);
		buf_add(&history->jits, &image->jit, sizeof(image->jit));
	}
	return image->jit;
}

static void apply_map(struct history *history, const struct change *map)
{
	struct task *task = add_task(history, map->pid);
	struct image *image = task->image ?: add_image(task, map->time);
	struct area area = { .start = map->start, .end = map->end, .offset = map->offset };
	enum novelty novelty;

	area.since = map->time;
	area.path = intern(history, map->name);
	if (!strcmp(map->name, "[vdso]")) {
		/* A 32-bit process has another. */
		area.object = map->start > UINT32_MAX ? history->vdso : NULL;
	} else if (is_anonymous(map)) {
		area.offset = area.start;
		area.jit = strcmp(map->name, "[vsyscall]") ? jit_of(history, image, map->pid) :
							     NULL;
	} else {
		area.object = find_object(history, map);
		/* It may hold a program, or a JIT's code. */
		if (skip_prefix(map->name, "/memfd:"))
			area.jit = jit_of(history, image, map->pid);
	}
	novelty = merge_area(image, &area);
	if (novelty != AREA_MERGED)
		add_area(image, &area);
	if (novelty == AREA_REPLACES && history->replaced)
		history->replaced(map->pid, history->replaced_data);
}

void history_apply(struct history *history, const struct change *change)
{
	switch (change->kind) {
	case CHANGE_FORK:
		apply_fork(history, change);
		break;
	case CHANGE_EXEC:
		add_image(add_task(history, change->pid), change->time);
		/* fall through */
	case CHANGE_COMM:
		set_comm(add_task(history, change->tid), change->time,
			 intern(history, change->name));
		add_task(history, change->tid)->process = change->pid;
		break;
	case CHANGE_MAP:
		apply_map(history, change);
		break;
	case CHANGE_EXIT:
		add_task(history, change->tid)->exited_at = change->time;
		break;
	}
}

static void free_images(struct image **list)
{
	while (*list) {
		struct image *image = *list;

		for (size_t i = 0; i < image->nr_areas; i++) {
			if (image->areas[i].object)
				image->areas[i].object->users--;
		}
		*list = image->earlier;
		free(image->areas);
		free(image);
	}
}

static void free_comms(struct comm **list)
{
	while (*list) {
		struct comm *comm = *list;

		*list = comm->earlier;
		free(comm);
	}
}

/* A leader that exits before its threads keeps its number until they have. */
static bool is_gone(const struct task *task, pid_t tid, uint64_t time)
{
	if (!task->exited_at || task->exited_at >= time)
		return false;
	return !task->image || (kill(tid, 0) && errno == ESRCH);
}

void history_forget(struct history *history, uint64_t time)
{
	struct dict tasks = history->tasks;

	history->tasks = (struct dict){ .value_size = tasks.value_size };
	for (size_t i = 0, len; i < tasks.count; i++) {
		pid_t tid = *(const pid_t *)dict_key(&tasks, i, &len);
		struct task *task = dict_value(&tasks, i);
		bool gone = is_gone(task, tid, time);

		if (task->image)
			free_images(gone ? &task->image : &task_image(task, time)->earlier);
		if (task->comm)
			free_comms(gone ? &task->comm : &comm_at(task, time)->earlier);
		if (!gone)
			*add_task(history, tid) = *task;
	}
	dict_free(&tasks);
	objects_prune(&history->objects);
}

void history_free(struct history *history)
{
	for (size_t i = 0; i < history->tasks.count; i++) {
		struct task *task = dict_value(&history->tasks, i);

		free_images(&task->image);
		free_comms(&task->comm);
	}
	for (size_t i = 0; i < history->strings.count; i++)
		free(*(char **)dict_value(&history->strings, i));
	for (size_t i = 0; i < history->jits.len / sizeof(struct jit *); i++)
		jit_close(((struct jit **)history->jits.data)[i]);
	buf_free(&history->jits);
	dict_free(&history->strings);
	dict_free(&history->tasks);
	objects_free(&history->objects);
	object_close(history->vdso);
}
