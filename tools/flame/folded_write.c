// SPDX-License-Identifier: GPL-2.0-only
/* Writing folded stacks. */
#include <stdlib.h>

#include "flame.h"
#include "lib/escape.h"

static int compare_stacks(const void *left, const void *right, void *stacks)
{
	struct stack a = stacks_get(stacks, *(const uint32_t *)left);
	struct stack b = stacks_get(stacks, *(const uint32_t *)right);

	for (size_t i = 0; i < a.depth && i < b.depth; i++) {
		if (a.names[i] != b.names[i])
			return stacks_compare_names(stacks, a.names[i], b.names[i]);
	}
	return COMPARE(a.depth, b.depth);
}

/* The format has no quoting. A semicolon becomes a colon, as in other tools. */
static void print_name(struct buf *out, struct name name, bool starts_line)
{
	size_t start = out->len;

	/* A reader skips comments, indentation and a byte order mark. */
	if (starts_line && name.len && strchr("# \xef", *name.text)) {
		buf_printf(out, "\\x%02x", (unsigned char)*name.text++);
		name.len--;
	}
	escape_text(out, name.text, name.len);
	for (char *c = out->data + start; (c = memchr(c, ';', out->data + out->len - c));)
		*c = ':';
}

void flame_folded(struct buf *out, const struct flame *flame, const char *prefix)
{
	size_t count = stacks_count(flame->stacks);
	uint32_t *order = xzalloc(count, sizeof(*order));

	for (size_t i = 0; i < count; i++)
		order[i] = i;
	qsort_r(order, count, sizeof(*order), compare_stacks, (void *)flame->stacks);

	for (size_t i = 0; i < count; i++) {
		struct stack stack = stacks_get(flame->stacks, order[i]);

		if (!stack.values[flame->measure])
			continue;
		buf_puts(out, prefix ?: "");
		for (size_t j = 0; j < stack.depth; j++) {
			if (j || prefix)
				buf_putc(out, ';');
			print_name(out, stacks_get_name(flame->stacks, stack.names[j]),
				   !j && !prefix);
		}
		buf_putc(out, ' ');
		stacks_print_value(out, flame->stacks, stack.values[flame->measure]);
		buf_putc(out, '\n');
	}
	free(order);
}
