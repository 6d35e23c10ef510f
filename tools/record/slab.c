// SPDX-License-Identifier: GPL-2.0-only
/* ktrail.slab: counters and heap dumps from slab_live and, on request, each record of slab. */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/control.h"
#include "lib/diag.h"
#include "lib/run.h"
#include "lib/slab.h"
#include "session.h"
#include "slab_heap.h"
#include "slab_records.h"

/* The counters of a cache or, under the empty name, of all. */
struct counters {
	struct pf_track bytes;
	struct pf_track objects;
	struct slab_amount written;
	struct slab_amount now;
};

struct slab {
	struct source source;
	const Pf__SlabConfig *config;
	int dir;
	struct dict caches;
	struct dict dumped;
	struct period counting;
	struct period dumping;
	struct slab_records records;
};

static struct counters *counters_of(struct slab *slab, const char *cache)
{
	struct counters *counters = dict_get(&slab->caches, cache, strlen(cache));

	if (!counters->bytes.name) {
		counters->bytes.name = xasprintf(PF_SLAB_BYTES "%s%s", *cache ? "." : "", cache);
		counters->bytes.counts = PF_BYTES;
		counters->objects.name =
			xasprintf(PF_SLAB_OBJECTS "%s%s", *cache ? "." : "", cache);
		counters->objects.counts = PF_THINGS;
	}
	return counters;
}

static void add_row(struct counters *counters, const struct slab_row *row)
{
	counters->now.bytes += row->bytes;
	counters->now.objects += row->objects;
}

/* A value is written when it changes, and once in each chunk, so that a ring keeps it. */
static void write_counters(struct slab *slab, uint64_t time)
{
	struct pf_writer *writer = slab->source.writer;

	for (size_t i = 0; i < slab->caches.count; i++) {
		struct counters *own = dict_value(&slab->caches, i);
		bool stale = own->bytes.chunk != pf_writer_chunk(writer) && (own->now.bytes || !i);

		if (stale || own->now.bytes != own->written.bytes ||
		    own->now.objects != own->written.objects) {
			pf_count(writer, &own->bytes, time, (int64_t)own->now.bytes);
			pf_count(writer, &own->objects, time, (int64_t)own->now.objects);
		}
		own->written = own->now;
		own->now = (struct slab_amount){};
	}
}

static int count(struct slab *slab)
{
	struct slab_report usage;
	int status = slab_read(slab->dir, SLAB_USAGE, &usage);

	for (size_t i = 0; !status && i < usage.count; i++) {
		if (!usage.rows[i].objects)
			continue;
		add_row(counters_of(slab, ""), &usage.rows[i]);
		add_row(counters_of(slab, usage.rows[i].cache), &usage.rows[i]);
	}
	if (!status)
		write_counters(slab, pf_now());
	slab_report_free(&usage);
	return status;
}

/* With @lasting, later dumps go to the same file. With @last, say why it is not exact. */
static int dump(struct slab *slab, struct pf_sink *file, bool lasting, bool last)
{
	struct slab_report live;
	int status = slab_read(slab->dir, SLAB_LIVE, &live);
	struct dict now = status ? (struct dict){} : slab_heap_dump(file, &live, &slab->dumped);

	dict_free(lasting ? &slab->dumped : &now);
	if (lasting)
		slab->dumped = now;
	for (size_t i = 0; last && i < live.caveats.count; i++)
		note("slab: %s", live.caveats.items[i]);
	slab_report_free(&live);
	return status;
}

static int open_tracer(struct slab *slab, const char *tracer, uint64_t ring, bool stacks, int *dir)
{
	const Pf__SlabConfig *config = slab->config;
	int status = source_instance(&slab->source, SLAB_PLUGIN, ring, dir);

	status = status ?: source_choose_tasks(&slab->source, *dir, &event_pid_filter);
	status = status ?: source_set_list(*dir, "slab/caches", config->caches, config->n_caches);
	status = status ?:
			  source_set_list(*dir, "slab/callers", config->callers, config->n_callers);
	status = status ?: control_set(*dir, "slab/sample_bytes", "%" PRIu64, config->sample_bytes);
	if (!status && config->max_objects)
		status = control_set(*dir, "slab/max_objects", "%" PRIu64, config->max_objects);
	status = status ?: control_set(*dir, "options/stacktrace", "%d", stacks);
	return status ?: control_set(*dir, "current_tracer", "%s", tracer);
}

static int slab_open(struct source *source)
{
	static const Pf__SlabConfig defaults = PF__SLAB_CONFIG__INIT;
	const Pf__SlabConfig *config = source->config->slab_config ?: &defaults;
	uint64_t ring = ((uint64_t)config->buffer_size_kb << 10) ?: run_ring_size(UINT64_MAX);
	struct slab *slab = (struct slab *)source;
	int dir, status;

	if (config->dump_interval_ms && !session_stream(source->session))
		return fail(STATUS_USAGE,
			    "dump_interval_ms needs write_into_file: a dump builds on the last");
	slab->config = config;
	slab->caches.value_size = sizeof(struct counters);
	counters_of(slab, "");
	source_add_period(source, &slab->counting, config->counter_period_ms);
	source_add_period(source, &slab->dumping, config->dump_interval_ms);

	status = open_tracer(slab, "slab_live", 1, false, &slab->dir);
	if (status || !(config->records || config->record_stacks))
		return status;
	slab_await_hashing();
	status = open_tracer(slab, "slab", ring, config->record_stacks, &dir);
	return status ?: slab_records_open(&slab->records, source, dir);
}

static int slab_poll(struct source *source, bool last)
{
	struct slab *slab = (struct slab *)source;
	int status = slab_records_read(&slab->records);

	/* What waits for RCU to free it has not leaked. */
	if (!status && last)
		status = control_set(slab->dir, "slab/settle", "1");
	if (!status && period_is_due(&slab->counting, last))
		status = count(slab);
	if (!status && !last && period_is_due(&slab->dumping, false))
		status = dump(slab, session_stream(source->session), true, false);
	return status;
}

static int slab_conclude(struct source *source, struct pf_sink *file, bool last)
{
	return dump((struct slab *)source, file, false, last);
}

static void slab_close(struct source *source)
{
	struct slab *slab = (struct slab *)source;

	for (size_t i = 0; i < slab->caches.count; i++) {
		struct counters *counters = dict_value(&slab->caches, i);

		free((char *)counters->bytes.name);
		free((char *)counters->objects.name);
	}
	dict_free(&slab->caches);
	dict_free(&slab->dumped);
	slab_records_close(&slab->records);
}

const struct source_type slab_source = {
	.name = "ktrail.slab",
	.size = sizeof(struct slab),
	.open = slab_open,
	.read = slab_poll,
	.conclude = slab_conclude,
	.close = slab_close,
};
