// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tables of stacks and their layout, against counting by hand.
 */
#include "flame/layout.h"
#include "lib/dict.h"
#include "tap.h"

#define MAX_DEPTH 6
#define NR_NAMES 5
#define NR_LINES 300

static const struct measure measures[] = { { "objects", "count" }, { "space", "bytes" } };

static struct line {
	uint32_t names[MAX_DEPTH];
	size_t depth;
	uint64_t values[2];
} lines[NR_LINES];

static void keys_keep_their_numbers_and_values(void)
{
	struct dict dict = { .value_size = sizeof(int) };
	char key[40];
	size_t len;

	CHECK(dict_find(&dict, "", 0) == DICT_NONE);
	/* Enough for some to share all 32 bits of their hash. */
	for (int pass = 0; pass < 2; pass++) {
		for (uint32_t i = 0; i < 300000; i++) {
			size_t size = i ? sprintf(key, "%*u", i % 23, i) : 0;

			CHECK(dict_find(&dict, key, size) == (pass ? i : DICT_NONE));
			CHECK(dict_add(&dict, key, size) == i);
			CHECK((*(int *)dict_value(&dict, i))++ == pass);
			CHECK(!memcmp(dict_key(&dict, i, &len), key, size) && len == size);
		}
	}
	dict_free(&dict);
}

static struct stacks *random_table(void)
{
	struct stacks *stacks = stacks_new(measures, ARRAY_SIZE(measures));

	/* Numbered against the order of their text. */
	for (uint32_t i = 0; i < NR_NAMES; i++)
		CHECK(stacks_name(stacks, &"edcba"[i], 1, NAME_PLAIN) == i);
	for (struct line *line = lines; line < lines + NR_LINES; line++) {
		*line = (struct line){ .depth = tap_random(MAX_DEPTH + 1) };
		for (size_t i = 0; i < line->depth; i++)
			line->names[i] = tap_random(NR_NAMES);
		line->values[0] = tap_random(100);
		line->values[1] = tap_random(4);
		stacks_add(stacks, line->names, line->depth, line->values);
	}
	return stacks;
}

static uint64_t sum_under(const uint32_t *names, size_t depth, size_t measure)
{
	uint64_t sum = 0;

	for (const struct line *line = lines; line < lines + NR_LINES; line++) {
		if (line->depth >= depth && !memcmp(line->names, names, depth * sizeof(*names)))
			sum += line->values[measure];
	}
	return sum;
}

/* Returns how many boxes there should be from this one up. */
static size_t check_box(const struct layout *layout, uint32_t *names, size_t depth, uint64_t start)
{
	const struct box *box = layout->boxes;
	size_t count = 1;

	if (!sum_under(names, depth, 1))
		return 0;
	while (box->depth != depth || box->start != start)
		CHECK(++box < layout->boxes + layout->count);
	CHECK(!depth || box->name == names[depth - 1]);
	CHECK(box->value == sum_under(names, depth, 1));
	CHECK(box->before == sum_under(names, depth, 0));

	for (uint32_t name = NR_NAMES; depth < MAX_DEPTH && name--;) {
		names[depth] = name;
		count += check_box(layout, names, depth + 1, start);
		start += sum_under(names, depth + 1, 1);
	}
	return count;
}

static void every_prefix_has_its_box(void)
{
	for (int round = 0; round < 10; round++) {
		struct stacks *stacks = random_table();
		uint32_t names[MAX_DEPTH] = {};
		struct layout layout;

		layout_flame(&layout, &(struct flame){ .stacks = stacks, .measure = 1 });
		CHECK(check_box(&layout, names, 0, 0) == layout.count && !layout.widest_omitted);
		for (size_t i = 1; i < layout.count; i++)
			CHECK(layout.boxes[i].value <= layout.boxes[i - 1].value);
		free(layout.boxes);
		stacks_free(stacks);
	}
}

static void add(struct stacks *stacks, const char *outer, const char *inner, uint64_t value)
{
	const uint32_t names[] = { stacks_name(stacks, outer, strlen(outer), NAME_LABEL),
				   stacks_name(stacks, inner, strlen(inner), NAME_KERNEL) };

	stacks_add(stacks, names, ARRAY_SIZE(names), &value);
}

static void no_name_can_forge_a_folded_line(void)
{
	struct stacks *stacks = stacks_new(NULL, 0);
	struct flame flame = { .stacks = stacks };
	struct buf out = {};

	add(stacks, "x 9\ny", "[u8; 4]", 1);
	add(stacks, "#", "f", 2);
	add(stacks, "#", "f", 3);
	add(stacks, "idle", "f", 0);
	flame_folded(&out, &flame, NULL);
	stacks_clear(stacks);
	add(stacks, "#", "f", 7);
	flame_folded(&out, &flame, "day;time");
	CHECK(!strcmp(buf_str(&out), "\\x23;f 5\nx 9\\x0ay;[u8: 4] 1\nday;time;#;f 7\n"));
	CHECK(stacks_total(stacks, 0) == 7);
	buf_free(&out);
	stacks_free(stacks);
}

static void an_empty_table_draws(void)
{
	struct stacks *stacks = stacks_new(NULL, 0);
	struct flame flame = { .stacks = stacks, .compare = true };
	struct buf out = {};

	flame_html(&out, &flame);
	flame_hottest(&out, &flame, 10);
	CHECK(strstr(buf_str(&out), ">0 samples<") && !strstr(out.data, "nan"));
	buf_free(&out);
	stacks_free(stacks);
}

TAP_MAIN(TAP_TEST(keys_keep_their_numbers_and_values), TAP_TEST(every_prefix_has_its_box),
	 TAP_TEST(no_name_can_forge_a_folded_line), TAP_TEST(an_empty_table_draws))
