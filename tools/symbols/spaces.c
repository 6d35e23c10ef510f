// SPDX-License-Identifier: GPL-2.0-only
/* Looking up user addresses, and keeping the history up to date for that. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "history.h"
#include "lib/diag.h"
#include "lib/file.h"

struct spaces {
	clockid_t clock;
	uint64_t now; /* every change up to this time is in the history */
	bool everyone;
	struct sideband *sideband; /* NULL if the kernel refused */
	struct history history;
	struct buf mappings; /* struct mapping * */
};

static void apply(void *context, const struct change *change)
{
	struct spaces *spaces = context;

	history_apply(&spaces->history, change);
}

static void apply_if_followed(void *context, const struct change *change)
{
	struct spaces *spaces = context;
	pid_t actor = change->kind == CHANGE_FORK ? change->parent_pid : change->pid;

	if (spaces->everyone || history_task(&spaces->history, actor))
		apply(spaces, change);
}

static void scan_everyone(struct spaces *spaces)
{
	struct strlist names = {};

	file_list(AT_FDCWD, "/proc", &names);
	for (size_t i = 0; i < names.count; i++) {
		pid_t pid = atoi(names.items[i]);

		if (pid > 0)
			proc_scan(pid, 0, apply, spaces);
	}
	strlist_free(&names);
}

struct spaces *spaces_open(pid_t pid, clockid_t clock)
{
	struct spaces *spaces = xzalloc(1, sizeof(*spaces));

	spaces->clock = clock;
	spaces->everyone = !pid;
	history_init(&spaces->history, clock);
	/* First, so that nothing happens unseen between the two. */
	spaces->sideband = sideband_open(pid, clock);
	if (!spaces->sideband)
		note("cannot follow processes with perf_event_open: %s; short-lived ones will lack symbols",
		     strerror(errno));
	if (pid)
		proc_scan(pid, 0, apply, spaces);
	else
		scan_everyone(spaces);
	spaces_update(spaces);
	return spaces;
}

void spaces_close(struct spaces *spaces)
{
	if (!spaces)
		return;
	if (spaces->sideband)
		sideband_close(spaces->sideband);
	history_free(&spaces->history);
	for (size_t i = 0; i < spaces->mappings.len / sizeof(struct mapping *); i++)
		free(((struct mapping **)spaces->mappings.data)[i]);
	buf_free(&spaces->mappings);
	free(spaces);
}

int spaces_fd(const struct spaces *spaces)
{
	return spaces->sideband ? sideband_fd(spaces->sideband) : -1;
}

void spaces_update(struct spaces *spaces)
{
	spaces->now = clock_ns(spaces->clock);
	if (spaces->sideband)
		sideband_read(spaces->sideband, spaces->now, apply_if_followed, spaces);
}

uint64_t spaces_lost(const struct spaces *spaces)
{
	return spaces->sideband ? sideband_lost(spaces->sideband) : 0;
}

void spaces_forget(struct spaces *spaces, uint64_t time)
{
	history_forget(&spaces->history, time);
}

void spaces_watch(struct spaces *spaces, void (*replaced)(pid_t pid, void *data), void *data)
{
	spaces->history.replaced = replaced;
	spaces->history.replaced_data = data;
}

/* Bring the history up to @time, and return the nearest time that it covers. */
static uint64_t catch_up(struct spaces *spaces, uint64_t time)
{
	if (time <= spaces->now)
		return time;
	if (time != SPACES_LATEST || (spaces->sideband && sideband_has_news(spaces->sideband)))
		spaces_update(spaces);
	return MIN(time, spaces->now);
}

/* A task that we were not asked to follow is followed from when it is first asked about. */
static struct task *find_task(struct spaces *spaces, pid_t tid)
{
	struct task *task = history_task(&spaces->history, tid);

	if (task || tid <= 0)
		return task;
	proc_scan(tid, 0, apply, spaces);
	task = history_task(&spaces->history, tid);
	if (!task)
		apply(spaces,
		      &(struct change){ .kind = CHANGE_EXIT, .time = spaces->now, .tid = tid });
	return task;
}

const struct image *spaces_image(struct spaces *spaces, pid_t pid, uint64_t time)
{
	return task_image(history_task(&spaces->history, pid), time);
}

struct area *spaces_area(struct spaces *spaces, pid_t pid, uint64_t when, uint64_t address)
{
	uint64_t time = catch_up(spaces, when);
	struct image *image = task_image(find_task(spaces, pid), time);
	struct area *area = image_area(image, time, address);

	if (area || !image)
		return area;
	/* If the kernel's report was missed, /proc may still know. */
	if ((!spaces->sideband || sideband_has_gaps(spaces->sideband)) &&
	    image == history_task(&spaces->history, pid)->image && time > image->scanned_at) {
		image->scanned_at = spaces->now;
		proc_scan(pid, time, apply, spaces);
		area = image_area(image, time, address);
	}
	while (!area && when == SPACES_LATEST && (image = image->earlier))
		area = image_area(image, time, address);
	return area;
}

static const struct mapping *make_mapping(struct spaces *spaces, const struct area *area)
{
	struct mapping *mapping = xzalloc(1, sizeof(*mapping));
	bool generated = area->jit && !(area->object && object_elf(area->object));

	mapping->start = area->start;
	mapping->end = area->end;
	mapping->offset = area->offset;
	mapping->path = generated ? jit_path(area->jit) : area->path;
	mapping->kind = generated ? MAPPING_JIT : MAPPING_FILE;
	if (area->object)
		mapping->build_id_len = object_build_id(area->object, mapping->build_id);
	buf_add(&spaces->mappings, &mapping, sizeof(mapping));
	return mapping;
}

void spaces_frame(struct spaces *spaces, pid_t pid, uint64_t time, uint64_t address,
		  struct frame *frame)
{
	bool returns = address & FRAME_RETURN, named;
	struct symbol symbol;
	struct area *area;

	address &= ~FRAME_RETURN;
	*frame = (struct frame){ .address = address, .relative = address };
	area = spaces_area(spaces, pid, time, address - returns);
	if (!area)
		return;
	if (!area->mapping)
		area->mapping = make_mapping(spaces, area);
	frame->mapping = area->mapping;

	if (area->mapping->kind == MAPPING_JIT) {
		jit_update(area->jit, MIN(time, spaces->now), spaces->now);
		named = jit_symbol(area->jit, address - returns, &symbol);
	} else {
		frame->relative = address - returns - area->start + area->offset;
		named = area->object &&
			object_address(area->object, frame->relative, &frame->relative) &&
			object_symbol(area->object, frame->relative, &symbol);
		frame->relative += returns;
	}
	if (named) {
		frame->name = symbol.name;
		frame->offset = frame->relative - symbol.start;
	}
}

const char *spaces_comm(struct spaces *spaces, pid_t tid, uint64_t time)
{
	time = catch_up(spaces, time);
	return task_comm(history_task(&spaces->history, tid), time);
}

pid_t spaces_process(const struct spaces *spaces, pid_t tid)
{
	const struct task *task = history_task(&spaces->history, tid);

	return task && task->process ? task->process : tid;
}

void spaces_each_mapping(struct spaces *spaces, pid_t pid,
			 void (*fn)(void *context, const struct past_mapping *past), void *context)
{
	const struct task *task = history_task(&spaces->history, pid);

	for (struct image *image = task ? task->image : NULL; image; image = image->earlier) {
		for (struct area *area = image->areas; area < image->areas + image->nr_areas;
		     area++) {
			area->mapping = area->mapping ?: make_mapping(spaces, area);
			fn(context,
			   &(struct past_mapping){ area->mapping, area->object, image->since,
						   MAX(image->since, area->since) });
		}
	}
}
