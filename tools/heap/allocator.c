// SPDX-License-Identifier: GPL-2.0-only
/* Finding the allocator among the files that a process has mapped. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#include "allocator.h"
#include "lib/diag.h"
#include "symbols/changes.h"
#include "symbols/elf_file.h"

struct search {
	struct allocator *found;
	bool is_replacement; /* what has been found is not the C library */
};

static uint64_t find_function(Elf *elf, Elf_Scn *table, const GElf_Shdr *header, const char *name)
{
	Elf_Data *data = elf_getdata(table, NULL);
	GElf_Shdr home;
	GElf_Sym symbol;

	for (int i = 0; data && gelf_getsym(data, i, &symbol); i++) {
		const char *own = elf_strptr(elf, header->sh_link, symbol.st_name);

		if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
		    GELF_ST_BIND(symbol.st_info) != STB_LOCAL && own && !strcmp(own, name) &&
		    gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &home))
			return symbol.st_value - home.sh_addr + home.sh_offset;
	}
	return 0;
}

/* A static program has only the second table. */
uint64_t allocator_offset(const struct allocator *allocator, const char *name)
{
	GElf_Shdr header;
	Elf_Scn *table = elf_section(allocator->elf, ".dynsym", &header) ?:
				 elf_section(allocator->elf, ".symtab", &header);

	return table && header.sh_size <= MAX_SECTION_SIZE ?
		       find_function(allocator->elf, table, &header, name) :
		       0;
}

void allocator_close(struct allocator *allocator)
{
	elf_end(allocator->elf);
	close_if_open(allocator->fd);
	*allocator = (struct allocator){ .fd = -1 };
}

/* A program or a library that has a malloc() of its own has it to replace the C library's. */
static void consider(void *context, const struct change *map)
{
	struct search *search = context;
	struct allocator file = { .fd = -1 };
	struct stat st;
	char *link;

	if (map->kind != CHANGE_MAP || search->is_replacement || *map->name != '/')
		return;
	link = xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, map->pid, map->start, map->end);
	file.fd = open_found(open(link, O_PATH | O_CLOEXEC), &st);
	free(link);
	if (file.fd >= 0)
		file.elf = elf_begin_checked(file.fd, &st);
	if (file.elf && allocator_offset(&file, "malloc") && allocator_offset(&file, "free")) {
		search->is_replacement = !skip_prefix(basename(map->name), "libc.so");
		allocator_close(search->found);
		*search->found = file;
	} else {
		allocator_close(&file);
	}
}

int allocator_find(struct allocator *allocator, pid_t pid)
{
	struct search search = { .found = allocator };

	*allocator = (struct allocator){ .fd = -1 };
	elf_version(EV_CURRENT);
	proc_scan(pid, 0, consider, &search);
	if (!allocator->elf)
		return fail(STATUS_FAILED, "process %d has no malloc() in any of its files", pid);
	return STATUS_OK;
}
