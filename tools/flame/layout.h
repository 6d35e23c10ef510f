/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_LAYOUT_H
#define KTRAIL_LAYOUT_H

#include "flame.h"

/* About as many as a browser moves without a pause. */
#define MAX_BOXES 20000

/* The stacks that start with the same @depth names. */
struct box {
	uint64_t start; /* the sum of the values to its left */
	uint64_t value;
	uint64_t before;
	uint32_t name; /* the last of those names; the root has none */
	uint32_t depth;
	uint32_t first; /* private: where its stacks are, and how many */
	uint32_t count;
};

struct layout {
	struct box *boxes; /* the root, then the rest from widest to narrowest */
	size_t count;
	uint32_t depth; /* the greatest */
	uint64_t widest_omitted; /* 0 if every box is there */
};

/* The MAX_BOXES widest boxes of a graph, with siblings in the order of their names. */
void layout_flame(struct layout *layout, const struct flame *flame);

#endif /* KTRAIL_LAYOUT_H */
