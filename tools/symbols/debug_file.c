// SPDX-License-Identifier: GPL-2.0-only
/* Finding the separate debug file of a stripped one, in the places where gdb looks. */
#include <elfutils/libdwelf.h>
#include <stdlib.h>
#include <zlib.h>

#include "elf_file.h"

#define DEBUG_DIR "/usr/lib/debug"
#define MAX_CHECKSUMMED (2LL << 30)

/* How the right file is known: by its build id or, failing that, by its checksum. */
struct identity {
	uint8_t id[MAX_BUILD_ID];
	size_t id_len;
	GElf_Word checksum;
};

static bool has_checksum(int fd, const struct stat *st, GElf_Word checksum)
{
	unsigned char block[1 << 16];
	uLong sum = 0;
	ssize_t len;

	if (st->st_size > MAX_CHECKSUMMED)
		return false;
	for (off_t at = 0; at < st->st_size; at += len) {
		len = pread(fd, block, sizeof(block), at);
		if (len <= 0)
			return false;
		sum = crc32(sum, block, len);
	}
	return sum == checksum;
}

static bool has_build_id(Elf *elf, const struct identity *identity)
{
	const void *id;

	return dwelf_elf_gnu_build_id(elf, &id) == (ssize_t)identity->id_len &&
	       !memcmp(id, identity->id, identity->id_len);
}

static bool try_file(struct object *object, const struct identity *identity, int root,
		     const char *path)
{
	struct stat st;
	int fd = open_found(find_in_root(root, path, 0), &st);
	Elf *elf;

	if (fd < 0)
		return false;
	elf = elf_begin_checked(fd, &st);
	if (elf &&
	    (identity->id_len ? has_build_id(elf, identity) :
				has_checksum(fd, &st, identity->checksum)) &&
	    read_symbols(&object->symtab, elf, SHT_SYMTAB)) {
		/* It stays only for the names, which have been read. */
		elf_cntl(elf, ELF_C_FDDONE);
		object->debug = elf;
	} else {
		elf_end(elf);
	}
	close(fd);
	return object->debug;
}

static void list_places(struct object *object, struct identity *identity, struct strlist *paths)
{
	static const char *const around[][2] = { { "", "" }, { "", ".debug/" }, { DEBUG_DIR, "" } };
	const char *link = dwelf_elf_gnu_debuglink(object->elf, &identity->checksum);
	int folder_len = basename(object->path) - object->path;
	struct buf path = {};

	identity->id_len = object_build_id(object, identity->id);
	if (identity->id_len) {
		buf_puts(&path, DEBUG_DIR "/.build-id/");
		for (size_t i = 0; i < identity->id_len; i++)
			buf_printf(&path, i ? "%02x" : "%02x/", identity->id[i]);
		buf_puts(&path, ".debug");
		strlist_add(paths, buf_str(&path));
	}
	for (size_t i = 0; link && !strchr(link, '/') && i < ARRAY_SIZE(around); i++) {
		path.len = 0;
		buf_printf(&path, "%s%.*s%s%s", around[i][0], folder_len, object->path,
			   around[i][1], link);
		strlist_add(paths, buf_str(&path));
	}
	buf_free(&path);
}

bool read_debug_symbols(struct object *object)
{
	const int roots[] = { object->root, open_root(0) };
	struct identity identity = {};
	struct strlist paths = {};
	bool found = false;

	list_places(object, &identity, &paths);
	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		for (size_t j = 0; j < paths.count && roots[i] >= 0 && !found; j++)
			found = try_file(object, &identity, roots[i], paths.items[j]);
	}
	strlist_free(&paths);
	close_if_open(roots[1]);
	return found;
}
