// SPDX-License-Identifier: GPL-2.0-only
/*
 * ELF files. They are read, never mapped, as their owner could truncate them
 * under us. libdwfl is not used, so nothing asks a debuginfod server.
 */
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/auxv.h>

#include "elf_file.h"

struct object *object_new(int fd, const struct stat *st, const char *path, int root)
{
	struct object *object;

	fd = keep_descriptor(fd);
	if (fd < 0)
		return NULL;
	object = xzalloc(1, sizeof(*object));
	object->fd = fd;
	object->st = *st;
	object->path = must_have(strdup(path));
	object->root = root < 0 ? -1 : keep_descriptor(root);
	return object;
}

struct object *object_open(const char *path)
{
	struct object *object;
	struct stat st;
	int fd = open_found(open(path, O_PATH | O_CLOEXEC), &st);
	char *full_path;

	if (fd < 0)
		return NULL;
	full_path = realpath(path, NULL);
	object = object_new(fd, &st, full_path ?: path, -1);
	free(full_path);
	close(fd);
	if (object && object_elf(object))
		return object;
	object_close(object);
	errno = object ? ENOEXEC : EMFILE;
	return NULL;
}

struct object *object_vdso(void)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct object *object;

	if (!header)
		return NULL;
	object = xzalloc(1, sizeof(*object));
	object->fd = object->root = -1;
	object->path = must_have(strdup("[vdso]"));
	object->st.st_size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
	object->image = memcpy(xzalloc(object->st.st_size, 1), header, object->st.st_size);
	return object;
}

void object_close(struct object *object)
{
	if (!object)
		return;
	forget_rules(object);
	symtab_free(&object->symtab);
	strlist_free(&object->stub_names);
	elf_end(object->debug);
	elf_end(object->elf);
	close_if_open(object->fd);
	close_if_open(object->root);
	free(object->segments);
	free(object->image);
	free(object->path);
	free(object);
}

/* A count that overflows the header is kept elsewhere, and libelf allocates for any such count. */
static bool has_few_headers(int fd)
{
	union {
		Elf32_Ehdr narrow;
		Elf64_Ehdr wide;
	} header;

	if (pread(fd, &header, sizeof(header), 0) != sizeof(header) ||
	    memcmp(header.wide.e_ident, ELFMAG, SELFMAG))
		return false;
	if (header.wide.e_ident[EI_CLASS] == ELFCLASS32)
		return (header.narrow.e_shnum || !header.narrow.e_shoff) &&
		       header.narrow.e_phnum != PN_XNUM;
	return (header.wide.e_shnum || !header.wide.e_shoff) && header.wide.e_phnum != PN_XNUM;
}

static const char *section_name(Elf *elf, const GElf_Shdr *header)
{
	size_t names;

	return (elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name)) ?:
												   "";
}

Elf_Scn *elf_section(Elf *elf, const char *name, GElf_Shdr *header)
{
	Elf_Scn *section = NULL;

	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, header) && !strcmp(section_name(elf, header), name))
			break;
	}
	return section;
}

/* A sparse or compressed file costs its owner nothing, so add up what we might read. */
static bool has_small_sections(Elf *elf, const struct stat *st)
{
	static const char *const also_read[] = { ".eh_frame", ".eh_frame_hdr", ".gnu_debuglink" };
	uint64_t room = 2ULL * MAX_SECTION_SIZE;
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		if (!gelf_getshdr(section, &header))
			return false;
		if (header.sh_type == SHT_PROGBITS || header.sh_type == SHT_NOBITS)
			continue;
		if (header.sh_size > MIN(room, MAX_SECTION_SIZE) ||
		    (header.sh_type == SHT_STRTAB && header.sh_flags & SHF_COMPRESSED))
			return false;
		room -= header.sh_size;
	}
	for (size_t i = 0; i < ARRAY_SIZE(also_read); i++) {
		if (elf_section(elf, also_read[i], &header) && header.sh_size > MAX_SECTION_SIZE)
			return false;
	}
	return elf_nextscn(elf, NULL) || st->st_size <= MAX_SECTION_SIZE;
}

Elf *elf_begin_checked(int fd, const struct stat *st)
{
	Elf *elf = has_few_headers(fd) ? elf_begin(fd, ELF_C_READ, NULL) : NULL;

	if (elf && elf_kind(elf) == ELF_K_ELF && has_small_sections(elf, st))
		return elf;
	elf_end(elf);
	return NULL;
}

static void read_segments(struct object *object)
{
	size_t count;

	if (elf_getphdrnum(object->elf, &count))
		return;
	object->segments = xzalloc(count, sizeof(*object->segments));
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr header;

		if (gelf_getphdr(object->elf, i, &header) && header.p_type == PT_LOAD)
			object->segments[object->nr_segments++] =
				(struct segment){ header.p_offset, header.p_filesz,
						  header.p_vaddr };
	}
}

static bool is_unchanged(const struct object *object)
{
	struct stat st;

	return !fstat(object->fd, &st) && st.st_size == object->st.st_size &&
	       !memcmp(&st.st_mtim, &object->st.st_mtim, sizeof(st.st_mtim));
}

Elf *object_elf(struct object *object)
{
	if (!object->image && !is_unchanged(object))
		return NULL;
	if (!object->begun) {
		object->begun = true;
		elf_version(EV_CURRENT);
		object->elf = object->image ? elf_memory(object->image, object->st.st_size) :
					      elf_begin_checked(object->fd, &object->st);
		read_segments(object);
	}
	return object->elf;
}

bool object_address(struct object *object, uint64_t offset, uint64_t *address)
{
	if (!object->begun)
		object_elf(object);
	for (size_t i = 0; i < object->nr_segments; i++) {
		const struct segment *segment = &object->segments[i];

		if (offset - segment->offset < segment->size) {
			*address = offset - segment->offset + segment->address;
			return true;
		}
	}
	return false;
}

size_t object_build_id(struct object *object, uint8_t id[MAX_BUILD_ID])
{
	Elf *elf = object_elf(object);
	const void *bytes;
	ssize_t len = elf ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;

	if (len <= 0 || len > MAX_BUILD_ID)
		return 0;
	memcpy(id, bytes, len);
	return len;
}

bool object_copy(struct object *object, struct buf *bytes)
{
	size_t size = object->st.st_size;

	if (size > MAX_SECTION_SIZE || !object_elf(object))
		return false;
	if (object->image)
		memcpy(buf_reserve(bytes, size), object->image, size);
	else if (pread(object->fd, buf_reserve(bytes, size), size, 0) != (ssize_t)size)
		return false;
	bytes->len += size;
	return true;
}
