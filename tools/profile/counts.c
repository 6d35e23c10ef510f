// SPDX-License-Identifier: GPL-2.0-only
/* Matching the kernel's counts with the stacks that they are of. */
#include <stdlib.h>

#include "counts.h"

/* A key is a stack's id, or this and a thread's. */
#define SLEEP_KEY (1ULL << 32)

struct known {
	uint64_t delivered[NR_SAMPLE_STATES];
	struct sample sample;
	struct frame frames[];
};

static const struct sample lost_sample = { .comm = "[lost]" };

void counts_init(struct counts *counts, const struct sampler_config *config)
{
	*counts = (struct counts){ .config = config, .known.value_size = sizeof(struct known *) };
}

static struct known **slot_of(struct counts *counts, uint64_t key)
{
	return dict_get(&counts->known, &key, sizeof(key));
}

static struct known *keep(struct counts *counts, uint64_t key, const struct sample *sample)
{
	size_t nr_frames = sample->nr_kernel + sample->nr_user;
	struct known *known = xzalloc(1, sizeof(*known) + nr_frames * sizeof(*known->frames));
	struct known **slot = slot_of(counts, key);

	known->sample = *sample;
	known->sample.frames = known->frames;
	for (size_t i = 0; i < nr_frames; i++)
		known->frames[i] = sample->frames[i];

	free(*slot);
	*slot = known;
	return known;
}

void counts_define(struct counts *counts, uint32_t id, const struct sample *sample)
{
	/* Two CPUs can each be the first to meet it. */
	if (!*slot_of(counts, id))
		keep(counts, id, sample);
}

void counts_define_sleep(struct counts *counts, const struct sample *sample)
{
	keep(counts, SLEEP_KEY | sample->tid, sample);
}

static void deliver(const struct counts *counts, struct sample sample, enum sample_state state,
		    uint64_t count)
{
	sample.state = state;
	sample.count = count;
	if (count)
		counts->config->deliver(&sample, counts->config->data);
}

void counts_add_sleep(struct counts *counts, pid_t tid, enum sample_state state, uint64_t ns)
{
	const struct known *known = *slot_of(counts, SLEEP_KEY | tid);

	deliver(counts, known ? known->sample : lost_sample, state, ns);
}

void counts_update(struct counts *counts, char *text, bool last)
{
	uint32_t id;

	while ((id = strtoul(text, &text, 10))) {
		struct known *known = *slot_of(counts, id);

		if (!known && last)
			known = keep(counts, id, &lost_sample);
		for (int state = 0; state < NR_SAMPLE_STATES; state++) {
			uint64_t total = strtoull(text, &text, 10);

			if (!known || total < known->delivered[state])
				continue;
			deliver(counts, known->sample, state, total - known->delivered[state]);
			known->delivered[state] = total;
		}
	}
}

void counts_free(struct counts *counts)
{
	for (size_t i = 0; i < counts->known.count; i++)
		free(*(struct known **)dict_value(&counts->known, i));
	dict_free(&counts->known);
}
