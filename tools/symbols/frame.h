/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_FRAME_H
#define KTRAIL_FRAME_H

#include "lib/buf.h"

#define MAX_BUILD_ID 32

/* Code at a range of addresses: part of a file, the vdso, a JIT's memory, the kernel, a module. */
struct mapping {
	uint64_t start;
	uint64_t end;
	uint64_t offset; /* of start, in the file */
	const char *path; /* as the process knew it, or "[vdso]", "[kernel.kallsyms]", "[ext4]" */
	enum {
		MAPPING_FILE,
		MAPPING_JIT,
		MAPPING_KERNEL
	} kind;
	uint8_t build_id[MAX_BUILD_ID];
	size_t build_id_len; /* 0 if there is none */
};

/*
 * What is known of an address. Its pointers live as long as whatever filled it
 * in, and do not change, so they may serve as keys. Any user can choose the
 * names: escape them.
 */
struct frame {
	uint64_t address;
	const char *name; /* demangled; NULL if unknown */
	uint64_t offset; /* of address, in that function */
	const struct mapping *mapping; /* NULL if unknown */
	uint64_t relative; /* address as the ELF file has it, which addr2line takes */
};

/*
 * Set this bit in a user address that is a return address. The call before it
 * is then looked up, as the last call of a function returns into the next one.
 */
#define FRAME_RETURN (1ULL << 62)

/* For a graph: the function, or else "[libc.so.6]", or else "[unknown]". Not escaped. */
void frame_label(struct buf *buf, const struct frame *frame);
/* "symbol+0x1f (object)", as perf prints it. Escaped. */
void frame_print(struct buf *buf, const struct frame *frame);

#endif /* KTRAIL_FRAME_H */
