// SPDX-License-Identifier: GPL-2.0-only
/*
 * Symbols and unwinding on input that a hostile process could offer: damaged ELF
 * files, stacks of noise, and maps of generated code.
 */
#include <fcntl.h>
#include <sanitizer/lsan_interface.h>
#include <sys/mman.h>

#include "symbols/history.h"
#include "symbols/rules.h"
#include "symbols/unwind.h"
#include "tap.h"

#define SPACE 200

static void the_newest_of_overlapping_symbols_is_found(void)
{
	for (int round = 0; round < 2000; round++) {
		struct symtab_entry added[12];
		struct symtab symtab = {};

		for (size_t i = 0; i < ARRAY_SIZE(added); i++) {
			added[i] = (struct symtab_entry){ .start = tap_random(SPACE), .rank = i };
			added[i].end = added[i].start + 1 + tap_random(20);
			symtab_add(&symtab, &added[i]);
		}
		symtab_sort(&symtab);
		for (size_t i = 0; i < ARRAY_SIZE(added); i++) {
			bool replaced = false;

			for (size_t j = i + 1; j < ARRAY_SIZE(added); j++)
				replaced |= added[j].start < added[i].end &&
					    added[i].start < added[j].end;
			for (uint64_t at = added[i].start; at < added[i].end; at++) {
				const struct symtab_entry *found = symtab_find(&symtab, at);

				CHECK(replaced || (found && found->rank == i));
				CHECK(!found || (found->start <= at && at < found->end));
			}
		}
		symtab_free(&symtab);
	}
}

static const char *jit_name(struct jit *jit, uint64_t address)
{
	static uint64_t time;
	struct symbol symbol;

	time++;
	jit_update(jit, time, time);
	return jit_symbol(jit, address, &symbol) ? symbol.name : "";
}

static void a_map_is_read_as_it_grows(void)
{
	struct jit *jit = jit_open(getpid());
	const char *first;
	int fd;

	unlink(jit_path(jit));
	CHECK(!*jit_name(jit, 0x10));
	fd = open(jit_path(jit), O_WRONLY | O_CREAT | O_EXCL, 0600);
	CHECK(dprintf(fd, "0x10 0x8 one thing\nnonsense\n\n30\n40 ffffffffffffffff x\n20 8 tw") >
	      0);
	first = jit_name(jit, 0x17);
	CHECK(!*jit_name(jit, 0x18) && !*jit_name(jit, 0x20) && !*jit_name(jit, 0x40));
	CHECK(dprintf(fd, "o\n10 4 again\n") > 0);
	CHECK(!strcmp(jit_name(jit, 0x20), "two") && !strcmp(jit_name(jit, 0x10), "again"));
	CHECK(!strcmp(first, "one thing"));

	for (int round = 0; round < 2000; round++) {
		for (int i = tap_random(20); i--;)
			CHECK(write(fd, &"0 1 9afx-\n\xff"[tap_random(12)], 1) == 1);
		CHECK(!strchr(jit_name(jit, tap_random(0x100)), '\n'));
	}
	unlink(jit_path(jit));
	close(fd);
	jit_close(jit);
}

/* Returns how many addresses had a name and a rule. */
static size_t use_file(int fd, size_t size)
{
	char *path = xasprintf("/proc/self/fd/%d", fd);
	struct object *object = object_open(path);
	uint64_t stack[64] = {}, address;
	uint8_t id[MAX_BUILD_ID];
	struct symbol symbol;
	size_t known = 0;

	for (size_t at = 0; object && at < size; at += 61) {
		struct cursor cursor = { .stack = (char *)stack, .size = sizeof(stack) };
		const struct rule *rule;

		if (!object_address(object, at, &address))
			continue;
		rule = object_rule(object, address);
		if (rule->kind >= RULE_SIMPLE)
			rule_apply(rule, &cursor);
		known += object_symbol(object, address, &symbol) && *symbol.name && rule->kind;
	}
	CHECK(!object || object_build_id(object, id) <= sizeof(id));
	object_close(object);
	free(path);
	return known;
}

/* The vdso is a small ELF file that is always to hand. */
static void damaged_files_do_no_harm(void)
{
	struct object *vdso = object_vdso();
	size_t size = vdso->st.st_size, still_known = 0;
	unsigned char *copy = malloc(size);
	int fd = memfd_create("elf", 0);

	/* libelf leaks the section names of some. */
	__lsan_disable();
	for (int round = 0; round < 1500; round++) {
		size_t len = tap_random(10) ? size : tap_random(size);

		memcpy(copy, vdso->image, size);
		/* The tables are at the start, and the section headers at the end. */
		for (int i = tap_random(16); i--;) {
			size_t at = tap_random(size / 4);

			copy[tap_random(2) ? at : size - 1 - at] = tap_random(256);
		}
		CHECK(!ftruncate(fd, len) && pwrite(fd, copy, len, 0) == (ssize_t)len);
		still_known += use_file(fd, size);
	}
	__lsan_enable();
	CHECK(still_known);
	close(fd);
	free(copy);
	object_close(vdso);
}

static void a_huge_sparse_table_is_not_read(void)
{
	struct object *vdso = object_vdso();
	Elf64_Ehdr *header = vdso->image;
	Elf64_Shdr *section = vdso->image + header->e_shoff;
	int fd = memfd_create("elf", 0);

	CHECK(!ftruncate(fd, 1LL << 40) && pwrite(fd, header, vdso->st.st_size, 0) > 0);
	CHECK(use_file(fd, vdso->st.st_size));
	while (section->sh_type != SHT_DYNSYM)
		section++;
	section->sh_size = sizeof(Elf64_Sym) << 34;
	CHECK(pwrite(fd, header, vdso->st.st_size, 0) > 0);
	CHECK(!use_file(fd, vdso->st.st_size));
	close(fd);
	object_close(vdso);
}

static void map(struct history *history, uint64_t time, uint64_t start, const char *name)
{
	history_apply(history, &(struct change){ .kind = CHANGE_MAP,
						 .time = time,
						 .pid = INT_MAX,
						 .tid = INT_MAX,
						 .name = name,
						 .start = start,
						 .end = start + 1,
						 .inode = name[1] != '/' });
}

/* Whatever is merged, each address has what was mapped there last. */
static void the_history_knows_each_moment(void)
{
	static const char *const names[] = { "//anon", "//anon", "//anon", "/none/a", "/none/b" };

	for (int round = 0; round < 50; round++) {
		const char *truth[60][30] = {};
		struct history history;

		history_init(&history, CLOCK_MONOTONIC);
		for (size_t time = 1; time < ARRAY_SIZE(truth); time++) {
			size_t at = tap_random(ARRAY_SIZE(*truth));

			memcpy(truth[time], truth[time - 1], sizeof(*truth));
			truth[time][at] = names[tap_random(ARRAY_SIZE(names))];
			map(&history, time, at, truth[time][at]);
		}
		for (size_t time = 0; time < ARRAY_SIZE(truth); time++) {
			struct image *image = task_image(history_task(&history, INT_MAX), time);

			for (size_t at = 0; at < ARRAY_SIZE(*truth); at++)
				CHECK(!truth[time][at] ||
				      !strcmp(image_area(image, time, at)->path, truth[time][at]));
		}
		history_free(&history);
	}
}

static void generated_code_takes_few_areas(void)
{
	uint64_t first = 0, last = 4999;
	struct history history;

	history_init(&history, CLOCK_MONOTONIC);
	map(&history, 1, 5000, "/none/a");
	for (int i = 0; i < 10000; i++)
		map(&history, 2 + i, 1 + 2 * tap_random(5000), "//anon");
	CHECK(history_task(&history, INT_MAX)->image->nr_areas == 3);

	/* A library may then be put between two of the pieces. */
	map(&history, 20000, 1000, "/none/b");
	map(&history, 20001, 2000, "/none/c");
	image_narrow(history_task(&history, INT_MAX)->image, 1500, &first, &last);
	CHECK(first == 1001 && last == 1999);
	history_free(&history);
}

/* An address in our code or the C library's, a place in the stack, or anything. */
static uint64_t plausible_word(void)
{
	switch (tap_random(4)) {
	case 0:
		return (uintptr_t)unwind_user + tap_random(1 << 16) - (1 << 15);
	case 1:
		return (uintptr_t)getppid + tap_random(1 << 16) - (1 << 15);
	case 2:
		return 0x1000 + 4 * tap_random(512);
	}
	return tap_state;
}

static void stacks_of_noise_end(void)
{
	struct spaces *spaces = spaces_open(getpid(), CLOCK_MONOTONIC);
	size_t frames = 0, rounds = 20000;

	for (size_t round = 0; round < rounds; round++) {
		struct user_stack stack = { .size = tap_random(1024) };
		uint64_t *regs = (uint64_t *)&stack.regs, words[128], addresses[8];
		size_t depth;

		for (size_t i = 0; i < sizeof(stack.regs) / sizeof(*regs); i++)
			regs[i] = plausible_word();
		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			words[i] = plausible_word();
		/* Of the exact size, so that the sanitizer sees a read beyond it. */
		stack.data = memcpy(malloc(stack.size + !stack.size), words, stack.size);
		depth = unwind_user(spaces, getpid(), SPACES_LATEST, &stack, addresses,
				    ARRAY_SIZE(addresses), NULL);
		CHECK(depth >= 1 && depth <= ARRAY_SIZE(addresses));
		frames += depth;
		free((void *)stack.data);
	}
	CHECK(frames > rounds + rounds / 20);
	spaces_close(spaces);
}

TAP_MAIN(TAP_TEST(the_newest_of_overlapping_symbols_is_found), TAP_TEST(a_map_is_read_as_it_grows),
	 TAP_TEST(damaged_files_do_no_harm), TAP_TEST(a_huge_sparse_table_is_not_read),
	 TAP_TEST(the_history_knows_each_moment), TAP_TEST(generated_code_takes_few_areas),
	 TAP_TEST(stacks_of_noise_end))
