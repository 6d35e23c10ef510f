/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_OBJECT_H
#define KTRAIL_OBJECT_H

#include "frame.h"

/*
 * An ELF file, of any architecture. Its symbols, and those of its separate
 * debug file, are read on first use. Nothing here prints.
 */
struct object;

struct symbol {
	uint64_t start;
	uint64_t end;
	const char *name; /* demangled; lives as long as the object */
};

/* NULL, with errno set, unless @path is a regular ELF file. */
struct object *object_open(const char *path);
void object_close(struct object *object);

/* Addresses are the file's own, as nm prints them. This finds that of a file offset. */
bool object_address(struct object *object, uint64_t offset, uint64_t *address);
/* The function that holds @address. */
bool object_symbol(struct object *object, uint64_t address, struct symbol *symbol);
/* Returns the length, or 0 if there is none. */
size_t object_build_id(struct object *object, uint8_t id[MAX_BUILD_ID]);
/* Add the whole file to @bytes. False if it has changed, or is too large. */
bool object_copy(struct object *object, struct buf *bytes);

#endif /* KTRAIL_OBJECT_H */
