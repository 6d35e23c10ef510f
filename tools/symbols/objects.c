// SPDX-License-Identifier: GPL-2.0-only
/* Finding the file that a process has mapped, and making sure that it is that one. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/file.h"
#include "objects.h"

void objects_init(struct objects *objects, clockid_t clock)
{
	*objects = (struct objects){
		.clock = clock,
		.root = open_root(0),
		.by_identity.value_size = sizeof(struct object *),
		.by_report.value_size = sizeof(uint32_t),
	};
}

static struct object **object_at(const struct objects *objects, uint32_t index)
{
	return dict_value(&objects->by_identity, index);
}

void objects_free(struct objects *objects)
{
	for (size_t i = 0; i < objects->by_identity.count; i++)
		object_close(*object_at(objects, i));
	dict_free(&objects->by_identity);
	dict_free(&objects->by_report);
	close_if_open(objects->root);
}

void objects_prune(struct objects *objects)
{
	for (size_t i = 0; i < objects->by_identity.count; i++) {
		struct object **object = object_at(objects, i);

		if (*object && !(*object)->users && !(*object)->begun) {
			object_close(*object);
			*object = NULL;
		}
	}
}

static uint64_t modified_ns(const struct stat *st)
{
	return st->st_mtim.tv_sec * NSEC_PER_SEC + st->st_mtim.tv_nsec;
}

/*
 * Devices are not compared, since overlayfs and btrfs report another to fstat().
 * A file that was written since the mapping was made only has the same number.
 */
static bool is_the_file(const struct objects *objects, const struct change *map,
			const struct stat *st)
{
	/* In this order, a delay between the two cannot make the file seem newer. */
	uint64_t map_age = clock_ns(objects->clock) - map->time;
	uint64_t file_age = clock_ns(CLOCK_REALTIME) - modified_ns(st);

	return st->st_ino == map->inode && (!map->time || file_age >= map_age);
}

/* The number in by_identity plus one, or else 0. This closes @found. */
static uint32_t take(struct objects *objects, const struct change *map, int found, int root)
{
	struct object **object;
	uint64_t identity[4];
	struct stat st;
	uint32_t index;
	int fd;

	if (found < 0 || fstat(found, &st) || !is_the_file(objects, map, &st)) {
		close_if_open(found);
		return 0;
	}
	identity[0] = st.st_dev;
	identity[1] = st.st_ino;
	identity[2] = st.st_size;
	identity[3] = modified_ns(&st);
	index = dict_add(&objects->by_identity, identity, sizeof(identity));
	object = object_at(objects, index);
	if (*object) {
		close(found);
		return index + 1;
	}

	fd = open_found(found, &st);
	if (fd < 0)
		return 0;
	*object = object_new(fd, &st, map->name, root);
	close(fd);
	return index + 1;
}

/* The root of @pid if it is not ours, or else -1. */
static int open_other_root(pid_t pid)
{
	int root = open_root(pid);
	char mounts[32];

	snprintf(mounts, sizeof(mounts), "/proc/%d/ns/mnt", pid);
	if (root < 0 || !is_our_file(root, "", "/") ||
	    !is_our_file(AT_FDCWD, mounts, "/proc/self/ns/mnt"))
		return root;
	close(root);
	return -1;
}

/*
 * This finds even a deleted file, but only for root, and while it is mapped. A
 * loader maps a whole file and then trims that, so the end may have moved.
 */
static int find_mapped(const struct change *map)
{
	struct strlist links = {};
	char folder[32], start[32];
	int found = -1;

	snprintf(folder, sizeof(folder), "/proc/%d/map_files", map->tid);
	snprintf(start, sizeof(start), "%llx-", (unsigned long long)map->start);
	file_list(AT_FDCWD, folder, &links);
	for (size_t i = 0; i < links.count && found < 0; i++) {
		if (skip_prefix(links.items[i], start)) {
			char *path = xasprintf("%s/%s", folder, links.items[i]);

			found = open(path, O_PATH | O_CLOEXEC);
			free(path);
		}
	}
	strlist_free(&links);
	return found;
}

static uint32_t take_by_name(struct objects *objects, const struct change *map, int root)
{
	return take(objects, map, find_in_root(root < 0 ? objects->root : root, map->name, 0),
		    root);
}

static uint32_t search(struct objects *objects, const struct change *map, const pid_t *relatives)
{
	int root = open_other_root(map->tid);
	uint32_t number = take_by_name(objects, map, root);

	if (!number)
		number = take(objects, map, find_mapped(map), root);
	for (; !number && *relatives; relatives++) {
		close_if_open(root);
		root = open_other_root(*relatives);
		number = take_by_name(objects, map, root);
	}
	close_if_open(root);
	return number ?: take_by_name(objects, map, -1);
}

struct object *objects_get(struct objects *objects, const struct change *map,
			   const pid_t *relatives)
{
	const uint64_t report[] = { map->device, map->inode };
	uint32_t *last = dict_get(&objects->by_report, report, sizeof(report));

	/* If it has gone, we may hold it from an earlier run; its number cannot then be reused. */
	*last = search(objects, map, relatives) ?: *last;
	return *last ? *object_at(objects, *last - 1) : NULL;
}
