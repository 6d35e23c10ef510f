// SPDX-License-Identifier: GPL-2.0-only
/* Putting the readings of any clock on the trace's. */
#include <stdlib.h>

#include "clocks.h"

#define FIRST_SEQUENCE_CLOCK 64
#define LAST_SEQUENCE_CLOCK 127

struct link {
	uint64_t from_ns, ahead_ns;
};

struct clock {
	uint64_t unit_ns;
	bool incremental; /* a reading is the time since the last */
	uint64_t last_ns;
	/* From this time on the clock, the trace's is so far ahead. The trace's own has none. */
	struct link *links;
	size_t nr_links;
};

static uint64_t key_of(uint32_t sequence, uint32_t id)
{
	bool own = id >= FIRST_SEQUENCE_CLOCK && id <= LAST_SEQUENCE_CLOCK;

	return (own ? (uint64_t)sequence << 32 : 0) | id;
}

static void set_primary(struct clocks *clocks, uint32_t id)
{
	uint64_t key = key_of(0, id);

	clocks_free(clocks);
	clocks->primary = id;
	((struct clock *)dict_get(&clocks->known, &key, sizeof(key)))->unit_ns = 1;
}

void clocks_init(struct clocks *clocks)
{
	*clocks = (struct clocks){ .known.value_size = sizeof(struct clock) };
	set_primary(clocks, PF__CLOCK_ID__BOOTTIME);
}

void clocks_free(struct clocks *clocks)
{
	for (uint32_t i = 0; i < clocks->known.count; i++)
		free(((struct clock *)dict_value(&clocks->known, i))->links);
	dict_free(&clocks->known);
}

struct clock *clock_find(const struct clocks *clocks, uint32_t sequence, uint32_t id)
{
	uint64_t key = key_of(sequence, id);
	uint32_t index = dict_find(&clocks->known, &key, sizeof(key));

	return index == NONE ? NULL : dict_value(&clocks->known, index);
}

static uint64_t to_trace_time(const struct clock *clock, uint64_t ns)
{
	size_t low = 0, high = clock->nr_links;

	while (high - low > 1) {
		size_t middle = low + (high - low) / 2;

		if (clock->links[middle].from_ns <= ns)
			low = middle;
		else
			high = middle;
	}
	return high ? ns + clock->links[low].ahead_ns : ns;
}

int64_t clock_convert(struct clock *clock, uint64_t reading)
{
	uint64_t ns;

	if (!clock)
		return -1;
	ns = reading * clock->unit_ns;
	if (clock->incremental) {
		ns += clock->last_ns;
		clock->last_ns = ns;
	}
	return to_trace_time(clock, ns);
}

static uint64_t reading_ns(const Pf__Clock *reading)
{
	return reading->timestamp * (reading->unit_multiplier_ns ?: 1);
}

/* The reading that best tells the trace's time: that of its own clock, or else of a linked one. */
static const Pf__Clock *find_reference(const struct clocks *clocks, uint32_t sequence,
				       const Pf__ClockSnapshot *snapshot)
{
	const Pf__Clock *best = NULL;

	for (size_t i = 0; i < snapshot->n_clocks; i++) {
		const Pf__Clock *reading = snapshot->clocks[i];

		if (reading->clock_id == clocks->primary)
			return reading;
		if (clock_find(clocks, sequence, reading->clock_id) &&
		    (!best || reading->clock_id < best->clock_id))
			best = reading;
	}
	return best;
}

void clocks_add_snapshot(struct clocks *clocks, uint32_t sequence,
			 const Pf__ClockSnapshot *snapshot)
{
	uint32_t primary = snapshot->primary_trace_clock;
	const Pf__Clock *reference;
	uint64_t now;

	if (primary && primary < FIRST_SEQUENCE_CLOCK && primary != clocks->primary &&
	    !clocks->used)
		set_primary(clocks, primary);
	reference = find_reference(clocks, sequence, snapshot);
	if (!reference)
		return;
	now = to_trace_time(clock_find(clocks, sequence, reference->clock_id),
			    reading_ns(reference));

	for (size_t i = 0; i < snapshot->n_clocks; i++) {
		const Pf__Clock *reading = snapshot->clocks[i];
		uint64_t key = key_of(sequence, reading->clock_id), ns = reading_ns(reading);
		struct clock *clock;

		if (reading->clock_id == reference->clock_id)
			continue;
		clock = dict_get(&clocks->known, &key, sizeof(key));
		clock->unit_ns = reading->unit_multiplier_ns ?: 1;
		clock->incremental = reading->is_incremental;
		clock->last_ns = ns;
		if (clock->nr_links && clock->links[clock->nr_links - 1].from_ns > ns)
			clock->nr_links = 0;
		*APPEND(clock->links, clock->nr_links) = (struct link){ ns, now - ns };
	}
}
