/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_MARKERS_H
#define KTRAIL_RECORD_MARKERS_H

#include "feed.h"

/* The markers that a reader would mistake as kernel events, and that become track events. */
struct markers {
	bool beside_graph;
	struct pf_track instants;
	struct buf held; /* a struct feed_record, then its data, for each */
};

/* Whether @record is such a marker. If so it is kept, since a bundle's packet is open. */
bool markers_hold(struct markers *markers, const struct feed_record *record);
void markers_write(struct markers *markers, struct pf_writer *writer);
void markers_free(struct markers *markers);

#endif /* KTRAIL_RECORD_MARKERS_H */
