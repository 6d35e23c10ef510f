// SPDX-License-Identifier: GPL-2.0-only
/* The functions of an ELF file. */
#include <stdlib.h>

#include "elf_file.h"

#define MAX_STUB_NAME 1024

static const char *const stub_sections[] = { ".plt.sec", ".plt", ".plt.got" };

/*
 * A function beats the labels inside it. Of its names, the one that callers
 * write has the fewest leading underscores, or else is public, or else short.
 */
static uint64_t rank_of(const GElf_Sym *symbol, const char *name)
{
	uint64_t rank = MIN(symbol->st_size, UINT32_MAX);

	rank = rank << 8 | (UINT8_MAX - MIN(strspn(name, "_"), UINT8_MAX));
	rank = rank << 1 | (GELF_ST_BIND(symbol->st_info) != STB_LOCAL);
	return rank << 8 | (UINT8_MAX - strnlen(name, UINT8_MAX));
}

static void add_symbol(struct symtab *symtab, Elf *elf, size_t names, const GElf_Sym *symbol)
{
	struct symtab_entry entry = { .start = symbol->st_value, .unsized = !symbol->st_size };
	int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr home;
	char *version;

	if (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE)
		return;
	if (!gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &home) ||
	    !(home.sh_flags & SHF_EXECINSTR))
		return;
	entry.name = elf_strptr(elf, names, symbol->st_name);
	/* On arm64, "$x" and "$d" mark the start of code and of data. */
	if (!entry.name || !*entry.name || (*entry.name == '$' && type == STT_NOTYPE))
		return;

	/* "memcpy@@GLIBC_2.14". The table is a copy of our own. */
	version = strchr(entry.name, '@');
	if (version && version != entry.name)
		*version = '\0';
	entry.end = entry.unsized ? home.sh_addr + home.sh_size : entry.start + symbol->st_size;
	entry.rank = rank_of(symbol, entry.name);
	symtab_add(symtab, &entry);
}

bool read_symbols(struct symtab *symtab, Elf *elf, unsigned int type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Sym symbol;
	Elf_Data *data;

	do
		section = elf_nextscn(elf, section);
	while (gelf_getshdr(section, &header) && header.sh_type != type);

	data = elf_getdata(section, NULL);
	for (int i = 0; gelf_getsym(data, i, &symbol); i++)
		add_symbol(symtab, elf, header.sh_link, &symbol);
	return data;
}

static void add_stub(struct object *object, const char *function, uint64_t start, uint64_t size)
{
	struct symtab_entry entry = { .start = start, .end = start + size, .rank = size };
	struct strlist *names = &object->stub_names;
	char *name;

	if (!function || !*function || strnlen(function, MAX_STUB_NAME) == MAX_STUB_NAME)
		return;
	entry.name = (char *)function;
	name = xasprintf("%s@plt", symtab_name(&object->symtab, &entry));
	strlist_add(names, name);
	free(name);
	entry.name = entry.demangled = names->items[names->count - 1];
	symtab_add(&object->symtab, &entry);
}

/*
 * No symbol names the stubs. They are in the order of the slots that they jump
 * through, which follow three reserved ones, and a relocation names each slot.
 */
static void read_stubs(struct object *object, Elf *elf)
{
	const uint64_t stub_size = 16, slot_size = 8, reserved_slots = 3;
	GElf_Shdr stubs, slots, relocations, symbols;
	Elf_Data *data = elf_getdata(elf_section(elf, ".rela.plt", &relocations), NULL);
	Elf_Scn *table = data ? elf_getscn(elf, relocations.sh_link) : NULL;
	uint64_t first;
	GElf_Ehdr file;
	GElf_Rela slot;

	if (!data || !gelf_getshdr(table, &symbols) || symbols.sh_type != SHT_DYNSYM ||
	    !gelf_getehdr(elf, &file))
		return;
	if (!elf_section(elf, ".got.plt", &slots) && !elf_section(elf, ".got", &slots))
		return;
	if (elf_section(elf, ".plt.sec", &stubs))
		first = 0;
	else if (elf_section(elf, ".plt", &stubs))
		first = file.e_machine == EM_AARCH64 ? 2 * stub_size : stub_size;
	else
		return;
	/* Any other layout, such as one with stubs of another size, goes unnamed. */
	if (stubs.sh_size != first + data->d_size / sizeof(slot) * stub_size)
		return;

	for (int i = 0; i < UINT16_MAX && gelf_getrela(data, i, &slot); i++) {
		uint64_t index = (slot.r_offset - slots.sh_addr) / slot_size - reserved_slots;
		GElf_Sym symbol;

		if (index < (stubs.sh_size - first) / stub_size &&
		    gelf_getsym(elf_getdata(table, NULL), GELF_R_SYM(slot.r_info), &symbol))
			add_stub(object, elf_strptr(elf, symbols.sh_link, symbol.st_name),
				 stubs.sh_addr + first + index * stub_size, stub_size);
	}
}

bool object_in_stub(struct object *object, uint64_t address)
{
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(stub_sections); i++) {
		if (elf_section(object->elf, stub_sections[i], &header) &&
		    address - header.sh_addr < header.sh_size)
			return true;
	}
	return false;
}

static void read_all_symbols(struct object *object)
{
	Elf *elf = object_elf(object);

	object->has_symbols = true;
	if (!elf)
		return;
	if (!read_symbols(&object->symtab, elf, SHT_SYMTAB) && !read_debug_symbols(object))
		read_symbols(&object->symtab, elf, SHT_DYNSYM);
	read_stubs(object, elf);
	symtab_sort(&object->symtab);
}

bool object_symbol(struct object *object, uint64_t address, struct symbol *symbol)
{
	if (!object->has_symbols)
		read_all_symbols(object);
	return symtab_symbol(&object->symtab, address, symbol);
}
