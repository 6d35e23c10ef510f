/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_PROGRAM_RECORDS_H
#define KTRAIL_PROGRAM_RECORDS_H

#include "region.h"

/* What libktrail writes into chunks. The types are those of <ktrail/sdk.h>. */

/* With their NULs. Longer strings are cut, and so are texts that would overfill a chunk. */
#define MAX_NAME_SIZE 256
#define MAX_TEXT_SIZE 4096

struct event_record {
	uint64_t time;
	uint32_t names; /* where in the region's names its category is. Its name follows. */
	uint16_t size; /* with its details */
	uint8_t type;
	uint8_t nr_details;
};

/* The name follows, then the text, then padding to a multiple of eight. */
struct detail_record {
	uint64_t value;
	uint16_t type;
	uint16_t name_size;
	uint16_t text_size; /* 0 if there is none */
	uint16_t size;
};

/* Add a glob to the region's categories, with @sign. False if there is no room. */
bool categories_add(struct region *region, char sign, const char *glob, size_t len);
/* The same, for a list such as "gfx,io*,-debug". If it names any to record, no others are. */
bool categories_parse(struct region *region, const char *list);
/* Exact names count before globs, and '+' before '-'. What nothing matches is recorded. */
bool categories_have(const struct region *region, const char *category);

#endif /* KTRAIL_PROGRAM_RECORDS_H */
