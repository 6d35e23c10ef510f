// SPDX-License-Identifier: GPL-2.0-only
/*
 * Laying out a flame graph. The tree of all the stacks is never built: the
 * widest box so far is split into its children, until there are enough boxes.
 * Each split is a counting sort of that box's stacks by their next name.
 */
#include <stdlib.h>

#include "layout.h"

#define NO_NAME UINT32_MAX

struct next_name {
	uint32_t stack;
	uint32_t name;
};

struct splitter {
	const struct flame *flame;
	uint32_t *order; /* stacks; those of a box are together */
	struct next_name *unsorted;
	struct box *children; /* of the box being split, by name */
	uint32_t *names; /* which of those are in use */
	struct box *heap; /* boxes yet to be placed, widest first */
	size_t waiting;
};

static bool goes_first(const struct box *a, const struct box *b)
{
	if (a->value != b->value)
		return a->value > b->value;
	return a->depth != b->depth ? a->depth < b->depth : a->start < b->start;
}

static void push(struct splitter *splitter, const struct box *box)
{
	struct box *heap = splitter->heap;
	size_t at = splitter->waiting++;

	for (; at && goes_first(box, &heap[(at - 1) / 2]); at = (at - 1) / 2)
		heap[at] = heap[(at - 1) / 2];
	heap[at] = *box;
}

static struct box pop(struct splitter *splitter)
{
	struct box *heap = splitter->heap, top = heap[0], last = heap[--splitter->waiting];
	size_t at = 0;

	for (size_t child = 1; child < splitter->waiting; at = child, child = 2 * at + 1) {
		child += child + 1 < splitter->waiting &&
			 goes_first(&heap[child + 1], &heap[child]);
		if (!goes_first(&heap[child], &last))
			break;
		heap[at] = heap[child];
	}
	heap[at] = last;
	return top;
}

static int compare_names(const void *left, const void *right, void *stacks)
{
	return stacks_compare_names(stacks, *(const uint32_t *)left, *(const uint32_t *)right);
}

/* Returns the number of children. */
static size_t weigh_children(struct splitter *splitter, const struct box *parent)
{
	const struct flame *flame = splitter->flame;
	size_t count = 0;

	for (size_t i = 0; i < parent->count; i++) {
		uint32_t index = splitter->order[parent->first + i];
		struct stack stack = stacks_get(flame->stacks, index);
		uint32_t name = parent->depth < stack.depth ? stack.names[parent->depth] : NO_NAME;
		struct box *child;

		splitter->unsorted[i].stack = index;
		splitter->unsorted[i].name = name;
		if (name == NO_NAME)
			continue;
		child = &splitter->children[name];
		if (!child->count++)
			splitter->names[count++] = name;
		child->value += stack.values[flame->measure];
		child->before += stack.values[flame->before];
	}
	return count;
}

static void split(struct splitter *splitter, const struct box *parent)
{
	size_t count = weigh_children(splitter, parent);
	uint64_t start = parent->start;
	uint32_t first = parent->first;

	qsort_r(splitter->names, count, sizeof(*splitter->names), compare_names,
		(void *)splitter->flame->stacks);
	for (size_t i = 0; i < count; i++) {
		struct box *child = &splitter->children[splitter->names[i]];

		child->name = splitter->names[i];
		child->depth = parent->depth + 1;
		child->start = start;
		child->first = first;
		start += child->value;
		first += child->count;
		if (child->value)
			push(splitter, child);
	}

	for (size_t i = 0; i < parent->count; i++) {
		uint32_t name = splitter->unsorted[i].name;

		if (name != NO_NAME)
			splitter->order[splitter->children[name].first++] =
				splitter->unsorted[i].stack;
	}
	for (size_t i = 0; i < count; i++)
		splitter->children[splitter->names[i]] = (struct box){};
}

void layout_flame(struct layout *layout, const struct flame *flame)
{
	size_t count = stacks_count(flame->stacks), nr_names = stacks_nr_names(flame->stacks);
	struct splitter splitter = {
		.flame = flame,
		.order = xzalloc(count, sizeof(*splitter.order)),
		.unsorted = xzalloc(count, sizeof(*splitter.unsorted)),
		.children = xzalloc(nr_names, sizeof(*splitter.children)),
		.names = xzalloc(nr_names, sizeof(*splitter.names)),
		/* No two waiting boxes share a stack. */
		.heap = xzalloc(count, sizeof(*splitter.heap)),
	};
	const struct box root = {
		.value = stacks_total(flame->stacks, flame->measure),
		.before = stacks_total(flame->stacks, flame->before),
		.count = count,
	};

	for (size_t i = 0; i < count; i++)
		splitter.order[i] = i;
	*layout = (struct layout){ .boxes = xzalloc(MAX_BOXES, sizeof(*layout->boxes)) };
	for (push(&splitter, &root); splitter.waiting && layout->count < MAX_BOXES;) {
		struct box *box = &layout->boxes[layout->count++];

		*box = pop(&splitter);
		layout->depth = MAX(layout->depth, box->depth);
		split(&splitter, box);
	}
	layout->widest_omitted = splitter.waiting ? splitter.heap[0].value : 0;

	free(splitter.heap);
	free(splitter.names);
	free(splitter.children);
	free(splitter.unsorted);
	free(splitter.order);
}
