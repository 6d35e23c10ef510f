// SPDX-License-Identifier: GPL-2.0-only
/*
 * The numbers that an instance keeps in its sink.
 */
#include "fs/fs.h"

enum setting_id {
	THRESH,
	MAX_LATENCY,
	MAX_GRAPH_DEPTH,
	BUFFER_PERCENT,
};

/* Where its u64 lies in the sink, and how many of that make one in the file. */
static const struct setting {
	size_t offset;
	u64 unit;
	u64 max; /* zero for as much as fits */
} settings[] = {
	[THRESH] = { offsetof(struct kt_sink, thresh_ns), NSEC_PER_USEC },
	[MAX_LATENCY] = { offsetof(struct kt_sink, max_latency_ns), NSEC_PER_USEC },
	[MAX_GRAPH_DEPTH] = { offsetof(struct kt_sink, max_graph_depth), 1 },
	[BUFFER_PERCENT] = { offsetof(struct kt_sink, buffer_percent), 1, 100 },
};

static u64 *field_of(const struct kt_node *node)
{
	return (void *)&node->inst->sink + settings[node->entry->variant].offset;
}

static int setting_show(const struct kt_node *node, struct seq_file *m)
{
	seq_printf(m, "%llu\n", READ_ONCE(*field_of(node)) / settings[node->entry->variant].unit);
	return 0;
}

static int setting_store(const struct kt_node *node, char *text)
{
	u64 value, unit = settings[node->entry->variant].unit;
	int err = kt_parse_number(node->inst, text, 0,
				  settings[node->entry->variant].max ?: S64_MAX / unit, &value);

	if (err)
		return err;
	value = xchg(field_of(node), value * unit);
	err = kt_tracer_update(node->inst, KT_CHANGE_KNOBS);
	if (err)
		WRITE_ONCE(*field_of(node), value);
	return err;
}

const struct kt_entry kt_setting_files[] = {
	{
		.name = "tracing_thresh",
		.help = "record only what takes this many microseconds; 0 for no threshold",
		.variant = THRESH,
		.show = setting_show,
		.store = setting_store,
	},
	{
		.name = "tracing_max_latency",
		.help = "the longest latency seen, in microseconds; write 0 to start again",
		.variant = MAX_LATENCY,
		.show = setting_show,
		.store = setting_store,
	},
	{
		.name = "max_graph_depth",
		.help = "how many levels function_graph records; 0 for all",
		.variant = MAX_GRAPH_DEPTH,
		.show = setting_show,
		.store = setting_store,
	},
	{
		.name = "buffer_percent",
		.help = "how full a ring gets before poll and splice on trace_pipe_raw wake",
		.variant = BUFFER_PERCENT,
		.show = setting_show,
		.store = setting_store,
	},
	{},
};
