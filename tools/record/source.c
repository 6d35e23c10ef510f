// SPDX-License-Identifier: GPL-2.0-only
/* The table of data sources, and what they all need. */
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/checks.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/run.h"
#include "lib/spelling.h"
#include "programs/protocol.h"
#include "session.h"

/* Perfetto's own names are all further than this from ours. */
#define MAX_MISSPELLING 2

#define SOURCE_TYPE_ADDRESS(name) (&(name))
static const struct source_type *const types[] = { SOURCE_TYPES(SOURCE_TYPE_ADDRESS) };

/* A name that is neither ours nor in one of Perfetto's families is looked for in programs. */
static const struct source_type *type_of(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!strcmp(name, types[i]->name))
			return types[i];
	}
	if (skip_prefix(name, "linux.") || skip_prefix(name, "android.") ||
	    skip_prefix(name, "ktrail.") || !is_source_name(name))
		return NULL;
	return &track_event_source;
}

/* Programs can have any name, so only a near miss is surely a mistake. */
static int check_name(const char *name)
{
	struct spelling spelling = { .word = name };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++)
		spelling_offer(&spelling, types[i]->name);
	if (strcmp(name, spelling.nearest) != 0 && spelling.distance <= MAX_MISSPELLING)
		return fail(STATUS_USAGE, "there is no data source '%s'; the nearest is %s", name,
			    spelling.nearest);
	if (!type_of(name))
		note("the data source %s is not supported, and is ignored", name);
	return STATUS_OK;
}

int sources_before_command(const Pf__TraceConfig *config)
{
	int status = STATUS_OK;

	for (size_t i = 0; !status && i < config->n_data_sources; i++) {
		const Pf__DataSourceConfig *own = config->data_sources[i]->config;
		const struct source_type *type = type_of(own->name);

		if (type && type->before_command)
			status = type->before_command(own);
	}
	return status;
}

static struct source *new_source(const struct source_type *type, struct session *session,
				 const Pf__DataSourceConfig *config)
{
	struct source *source = xzalloc(1, type->size);

	source->type = type;
	source->config = config;
	source->session = session;
	source->losses.name = "Lost events";
	source->writer = pf_writer_new(session_buffer(session, config->target_buffer));
	return source;
}

int sources_open(struct source ***sources, struct session *session, const Pf__TraceConfig *config)
{
	struct source **next = xzalloc(config->n_data_sources + 1, sizeof(void *));
	int status = STATUS_OK;

	*sources = next;
	for (size_t i = 0; !status && i < config->n_data_sources; i++)
		status = check_name(config->data_sources[i]->config->name);

	for (size_t type = 0; type < ARRAY_SIZE(types); type++) {
		for (size_t i = 0; !status && i < config->n_data_sources; i++) {
			const Pf__DataSourceConfig *own = config->data_sources[i]->config;

			if (type_of(own->name) != types[type])
				continue;
			*next = new_source(types[type], session, own);
			status = types[type]->open(*next++);
		}
	}
	if (!status && next == *sources)
		return fail(STATUS_USAGE, "the config has no data source that is supported");
	return status;
}

static int switch_instances(struct source **sources, bool on)
{
	int status = STATUS_OK;

	for (; *sources; sources++) {
		for (size_t i = 0; i < (*sources)->nr_instances; i++)
			status = instance_record(&(*sources)->instances[i], on) ?: status;
	}
	return status;
}

int sources_start(struct source **sources)
{
	return switch_instances(sources, true);
}

int sources_stop(struct source **sources)
{
	unsigned int linger_ms = 0;

	for (struct source **source = sources; *source; source++) {
		if ((*source)->linger_ms > linger_ms)
			linger_ms = (*source)->linger_ms;
	}
	if (linger_ms)
		usleep(linger_ms * 1000);
	return switch_instances(sources, false);
}

void sources_note_losses(struct source **sources)
{
	for (; *sources; sources++) {
		uint64_t lost = 0, kept = 0;
		struct ring_stats stats;

		for (size_t i = 0; i < (*sources)->nr_instances; i++) {
			control_stats((*sources)->instances[i].dir, &stats);
			lost += stats.overrun + stats.dropped;
			kept += stats.read + stats.entries;
		}
		if (lost)
			note("%s lost %" PRIu64 " of %" PRIu64
			     " events; trace less, or use a larger --buffer or buffer_size_kb",
			     (*sources)->type->name, lost, lost + kept);
	}
}

/* The last instance goes first, since its guard holds the earlier ones open. */
int sources_close(struct source **sources)
{
	int status = STATUS_OK;
	size_t count = 0;

	while (sources[count])
		count++;
	while (count--) {
		struct source *source = sources[count];

		source->type->close(source);
		while (source->nr_instances)
			status = instance_destroy(&source->instances[--source->nr_instances]) ?:
					 status;
		pf_writer_free(source->writer);
		free(source->fds);
		free(source);
	}
	free(sources);
	return status;
}

int source_instance(struct source *source, const char *plugin, uint64_t ring, int *dir)
{
	struct instance *instance = &source->instances[source->nr_instances];
	const char *const plugins[] = { plugin, NULL };
	int root = -1, status;

	if (source->nr_instances == MAX_SOURCE_INSTANCES)
		return fail(STATUS_USAGE, "%s has at most %d tracers", source->type->name,
			    MAX_SOURCE_INSTANCES);
	status = fs_open(&root, W_OK, plugins);
	status = status ?: checks_require(root, "namespace");
	status = status ?: instance_create(instance, root);
	if (status)
		return status;
	source->nr_instances++;
	*dir = instance->dir;
	return instance_record(instance, false) ?: run_set_up_ring(*dir, ring);
}

int source_choose_tasks(const struct source *source, int dir, const struct pid_filter *filter)
{
	return run_choose_tasks(dir, filter, session_command(source->session));
}

int source_set_list(int dir, const char *file, char **items, size_t count)
{
	return control_set_list(dir, file, &(struct strlist){ items, count });
}

void source_poll(struct source *source, int fd)
{
	source->fds = xrealloc(source->fds, source->nr_fds + 1, sizeof(*source->fds));
	source->fds[source->nr_fds++] = (struct pollfd){ .fd = fd, .events = POLLIN };
}

void source_add_period(struct source *source, struct period *period, uint32_t ms)
{
	*period = (struct period){ .ms = ms, .due = ms ? 0 : UINT64_MAX, .next = source->periods };
	source->periods = period;
}

uint64_t source_due(const struct source *source)
{
	uint64_t due = UINT64_MAX;

	for (const struct period *period = source->periods; period; period = period->next)
		due = MIN(due, period->due);
	return due;
}

/* Periods end on multiples of their length, so that those of all sources share their wake-ups. */
bool period_is_due(struct period *period, bool anyway)
{
	uint64_t now = pf_now(), length = period->ms * NSEC_PER_MSEC;

	if (!length || (now < period->due && !anyway))
		return false;
	period->due = (now / length + 1) * length;
	return true;
}

void source_mark_loss(struct source *source, uint64_t time, int cpu, uint64_t count)
{
	const struct pf_arg args[] = { PF_ARG_NUMBER("cpu", cpu), PF_ARG_NUMBER("count", count) };

	pf_instant(source->writer, &source->losses, time,
		   &(struct pf_event){ .category = PF_CATEGORY_LOSS,
				       .name = source->type->name,
				       .args = args,
				       .nr_args = ARRAY_SIZE(args) });
}
