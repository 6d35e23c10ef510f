// SPDX-License-Identifier: GPL-2.0-only
/* Live slab objects as a heap dump. A stack's key is its cache and then its frames, a line each. */
#include <stdlib.h>

#include "perfetto/heap.h"
#include "slab_heap.h"

#define MAX_FRAMES 80

static void make_key(struct buf *key, const struct slab_row *row)
{
	key->len = 0;
	buf_printf(key, "%s\n", row->cache);
	/* A stack starts with its call site, if there was room for it at all. */
	if (!row->stack.count)
		buf_printf(key, *row->module ? "%s [%s]\n" : "%s\n", row->site, row->module);
	for (size_t i = 0; i < row->stack.count; i++)
		buf_printf(key, "%s\n", row->stack.items[i]);
}

/* "FUNCTION+0x1/0x2 [MODULE]" */
static struct pf_frame parse_frame(char *line)
{
	char *module = strchr(line, '['), *offset = strchr(line, '+');
	struct pf_frame frame = { .function = line, .file = module ? module + 1 : "kernel" };

	if (module)
		module[strcspn(module, "] ")] = '\0';
	if (offset)
		frame.offset = strtoull(offset + 1, NULL, 16);
	line[strcspn(line, "+ ")] = '\0';
	return frame;
}

static uint64_t excess(uint64_t a, uint64_t b)
{
	return a > b ? a - b : 0;
}

static void add_change(struct pf_heap *heap, const char *key, size_t len, struct slab_amount from,
		       struct slab_amount to)
{
	const struct pf_heap_change change = {
		.allocated = excess(to.bytes, from.bytes),
		.freed = excess(from.bytes, to.bytes),
		.allocations = excess(to.objects, from.objects),
		.frees = excess(from.objects, to.objects),
	};
	struct pf_frame frames[MAX_FRAMES];
	char *text, *rest;
	size_t count = 0;

	if (from.bytes == to.bytes && from.objects == to.objects)
		return;
	rest = text = must_have(strndup(key, len - 1));
	frames[count++] =
		(struct pf_frame){ .function = strsep(&rest, "\n"), .file = PF_SLAB_HEAP };
	while (rest && count < MAX_FRAMES)
		frames[count++] = parse_frame(strsep(&rest, "\n"));
	pf_heap_add(heap, frames, count, &change);
	free(text);
}

static struct slab_amount amount_of(const struct dict *stacks, const char *key, size_t len)
{
	uint32_t index = dict_find(stacks, key, len);

	return index == DICT_NONE ? (struct slab_amount){} :
				    *(struct slab_amount *)dict_value(stacks, index);
}

struct dict slab_heap_dump(struct pf_sink *file, const struct slab_report *live,
			   const struct dict *before)
{
	struct dict now = { .value_size = sizeof(struct slab_amount) };
	struct pf_heap *heap = pf_heap_begin(file, 0, PF_SLAB_HEAP);
	struct buf text = {};
	const char *key;
	size_t len;

	for (size_t i = 0; i < live->count; i++) {
		struct slab_amount *amount;

		make_key(&text, &live->rows[i]);
		amount = dict_get(&now, text.data, text.len);
		amount->objects += live->rows[i].objects;
		amount->bytes += live->rows[i].bytes;
	}
	buf_free(&text);

	for (size_t i = 0; i < now.count; i++) {
		key = dict_key(&now, i, &len);
		add_change(heap, key, len, amount_of(before, key, len), amount_of(&now, key, len));
	}
	for (size_t i = 0; i < before->count; i++) {
		key = dict_key(before, i, &len);
		if (dict_find(&now, key, len) == DICT_NONE)
			add_change(heap, key, len, amount_of(before, key, len),
				   (struct slab_amount){});
	}
	pf_heap_end(heap);
	return now;
}
