// SPDX-License-Identifier: GPL-2.0-only
/* Laying out slices that overlap. The UI draws tracks of one name as one. */
#include <stdlib.h>

#include "lanes.h"

struct lane {
	struct pf_track track;
	uint64_t end; /* of its last slice */
};

void lanes_add(struct lanes *lanes, struct pf_writer *writer, uint64_t begin, uint64_t end,
	       const struct pf_event *event)
{
	size_t i = 0;

	while (i < lanes->count && lanes->lanes[i].end >= begin)
		i++;
	if (i == lanes->count) {
		lanes->lanes = xrealloc(lanes->lanes, ++lanes->count, sizeof(*lanes->lanes));
		lanes->lanes[i].track = (struct pf_track){ .name = lanes->name };
	}
	lanes->lanes[i].end = end;
	pf_slice(writer, &lanes->lanes[i].track, begin, end, event);
}

void lanes_free(struct lanes *lanes)
{
	free(lanes->lanes);
	free(lanes->name);
}
