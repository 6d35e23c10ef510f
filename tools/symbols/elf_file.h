/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_ELF_FILE_H
#define KTRAIL_ELF_FILE_H

#include <elfutils/libdw.h>
#include <gelf.h>

#include "lib/dict.h"
#include "object.h"
#include "symtab.h"
#include "untrusted.h"

/* The inside of an object, for this folder only. Each part is read when it is first needed. */

/* The most that is read of any one part of a file. */
#define MAX_SECTION_SIZE (512 << 20)

struct segment {
	uint64_t offset;
	uint64_t size;
	uint64_t address;
};

struct object {
	int fd;
	struct stat st; /* when it was opened */
	char *path;
	int root; /* of its container, or -1 */
	void *image; /* for the vdso, in place of a file */
	size_t users; /* the mappings of it that are on record */

	bool begun;
	Elf *elf;
	struct segment *segments;
	size_t nr_segments;

	bool has_symbols;
	struct symtab symtab;
	struct strlist stub_names;
	Elf *debug;

	bool has_cfi;
	Dwarf_CFI *cfi;
	struct dict rules; /* struct rule, by address */
};

/* object.c */
/* This keeps copies of @fd and of @root, which may be -1. NULL if it cannot. */
struct object *object_new(int fd, const struct stat *st, const char *path, int root);
/* Ours, which every 64-bit process shares. NULL if there is none. */
struct object *object_vdso(void);
/* NULL if the file is not ELF, or has been written to since it was opened. */
Elf *object_elf(struct object *object);
/* NULL unless @fd is an ELF file that takes a bounded amount of memory to read. */
Elf *elf_begin_checked(int fd, const struct stat *st);
Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header);

/* debug_file.c: read the symbols of the object's separate debug file, if it has one. */
bool read_debug_symbols(struct object *object);

/* elf_symbols.c: add the table of this @type. False if @elf has none. */
bool read_symbols(struct symtab *symtab, Elf *elf, unsigned int type);
/* Whether @address is in a stub that jumps to another file's function. */
bool object_in_stub(struct object *object, uint64_t address);

/* rules.c */
void forget_rules(struct object *object);

#endif /* KTRAIL_ELF_FILE_H */
