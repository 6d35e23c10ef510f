// SPDX-License-Identifier: GPL-2.0-only
/* ktrail.slow_calls: a slice, and a trigger, for each call of some functions that takes too long. */
#include <stdlib.h>

#include "feed.h"
#include "lanes.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/functions.h"
#include "lib/run.h"
#include "session.h"

#define RING (1 << 20)

struct slow_calls {
	struct source source;
	const Pf__SlowCallsConfig *config;
	struct feed *feed;
	struct lanes lanes;
};

/* "slow_call: FUNCTION [MODULE] took 8312.406 us" */
static void take_page(struct feed_page *page, void *data)
{
	struct slow_calls *slow = data;
	struct source *source = &slow->source;
	struct feed_record record;

	while (feed_next(page, &record)) {
		char *name = (char *)skip_prefix(feed_text(&record) ?: "", "slow_call: ");
		char *length = name ? strstr(name, " took ") : NULL;
		const struct pf_arg args[] = { PF_ARG_NUMBER("cpu", page->cpu),
					       PF_ARG_NUMBER("tid", record.common->pid) };
		uint64_t ns;

		if (!length)
			continue;
		ns = strtoull(length + strlen(" took "), &length, 10) * NSEC_PER_USEC;
		ns += *length == '.' ? strtoull(length + 1, NULL, 10) : 0;
		name[strcspn(name, " ")] = '\0';
		lanes_add(&slow->lanes, source->writer, record.time - ns, record.time,
			  &(struct pf_event){ .category = PF_CATEGORY_SLOW,
					      .name = name,
					      .args = args,
					      .nr_args = ARRAY_SIZE(args) });
		seen_add(session_seen(source->session), record.common->pid);
		session_trigger(source->session, slow->config->trigger, source->type->name);
	}
}

static int slow_calls_open(struct source *source)
{
	const Pf__SlowCallsConfig *config = source->config->slow_calls_config;
	struct slow_calls *slow = (struct slow_calls *)source;
	int dir, status;

	if (!config || !config->n_functions)
		return fail(STATUS_USAGE, "%s needs slow_calls_config { functions: \"...\" }",
			    source->type->name);
	slow->config = config;
	slow->lanes.name = xasprintf("Slow calls");

	status = source_instance(source, FUNCTION_PLUGIN, run_ring_size(RING), &dir);
	status = status ?: source_choose_tasks(source, dir, &function_pid_filter);
	/* With no snapshots left to take, the kernel only writes the record, and goes on. */
	status = status ?: control_set(dir, "function/slow_snapshots", "0");
	status = status ?: control_set(dir, "function/slow_action", "snapshot");
	status = status ?: control_set(dir, "function/slow_us", "%u", config->threshold_us);
	status = status ?:
			  source_set_list(dir, "function/slow_functions", config->functions,
					  config->n_functions);
	return status ?: feed_open(&slow->feed, source, dir, 0);
}

static int slow_calls_read(struct source *source, bool last)
{
	struct slow_calls *slow = (struct slow_calls *)source;
	int status = feed_read(slow->feed, take_page, slow);

	feed_mark_losses(slow->feed);
	return status;
}

static void slow_calls_close(struct source *source)
{
	struct slow_calls *slow = (struct slow_calls *)source;

	feed_close(slow->feed);
	lanes_free(&slow->lanes);
}

const struct source_type slow_calls_source = {
	.name = "ktrail.slow_calls",
	.size = sizeof(struct slow_calls),
	.open = slow_calls_open,
	.read = slow_calls_read,
	.close = slow_calls_close,
};
