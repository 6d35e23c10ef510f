/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_SLAB_RECORDS_H
#define KTRAIL_RECORD_SLAB_RECORDS_H

#include "feed.h"

/* An instant for each record of the slab tracer. All zeroes is not open. */
struct slab_records {
	struct pf_writer *writer;
	struct feed *feed;
	struct pf_track *cpus;
};

int slab_records_open(struct slab_records *records, struct source *source, int dir);
int slab_records_read(struct slab_records *records);
void slab_records_close(struct slab_records *records);

#endif /* KTRAIL_RECORD_SLAB_RECORDS_H */
