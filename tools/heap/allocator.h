/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_ALLOCATOR_H
#define KTRAIL_ALLOCATOR_H

#include <sys/types.h>

#include "symbols/object.h"

/* The file that has a running process's malloc(). */
struct allocator {
	int fd;
	struct Elf *elf;
};

int allocator_find(struct allocator *allocator, pid_t pid);
/* Where in the file the function that it exports by @name starts; 0 if it has none. */
uint64_t allocator_offset(const struct allocator *allocator, const char *name);
void allocator_close(struct allocator *allocator);

#endif /* KTRAIL_ALLOCATOR_H */
