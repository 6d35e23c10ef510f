// SPDX-License-Identifier: GPL-2.0-only
/*
 * The comment lines that start the trace and snapshot files. Programs parse
 * them, so the counts and headings are ftrace's to the column.
 */
#include "text/text.h"

static const char *const flag_names[] = {
	"irqs-off/BH-disabled", "need-resched",	   "hardirq/softirq",
	"preempt-depth",	"migrate-disable",
};

#define NR_FLAGS ((int)ARRAY_SIZE(flag_names))

static void get_stats(struct kt_text *text, struct kt_ring_stats *stats)
{
	kt_buffer_stats(text->reader->inst, text->reader->buffer, KT_ALL_CPUS, stats);
}

/* Records that a consumer has read count in neither number. */
void kt_put_counts(struct kt_printer *p)
{
	struct kt_ring_stats stats;

	get_stats(kt_text_of(p), &stats);
	kt_printf(p, "# entries-in-buffer/entries-written: %llu/%llu   #P:%d\n#\n", stats.entries,
		  stats.entries + stats.overrun + stats.dropped + stats.lapped, num_online_cpus());
}
EXPORT_SYMBOL_GPL(kt_put_counts);

/* A line from each of @count columns, which start at @indent, up to its name. */
static void put_key(struct kt_printer *p, int indent, const char *first, int count)
{
	int i;

	for (i = 0; i < count; i++) {
		kt_printf(p, "#%*s%.*s%s _%.*s=> %s\n", indent, "", max(i - 1, 0), "|||||",
			  i ? " /" : " ", count - i, "------",
			  first && !i ? first : flag_names[i - !!first]);
	}
	kt_printf(p, "#%*s%.*s /     delay\n", indent, "", count - 1, "|||||");
}

void kt_put_headings(struct kt_printer *p)
{
	bool tgid = kt_printer_option(p, KT_OPT_RECORD_TGID);
	bool flags = kt_printer_option(p, KT_OPT_IRQ_INFO);

	if (!kt_printer_option(p, KT_OPT_CONTEXT_INFO))
		return;
	if (kt_printer_option(p, KT_OPT_LATENCY_FORMAT)) {
		put_key(p, 18, "CPU#", NR_FLAGS + 1);
		kt_put(p, "#  cmd     pid     |||||| time  |   caller\n");
		kt_put(p, "#     \\   /        ||||||  \\    |    /\n");
		return;
	}

	if (flags)
		put_key(p, tgid ? 40 : 30, NULL, NR_FLAGS);
	kt_printf(p, "#           TASK-PID  %s CPU#  %s  TIMESTAMP  FUNCTION\n",
		  tgid ? "     TGID   " : "  ", flags ? "|||||" : " ");
	kt_printf(p, "#              | |    %s   |   %s     |         |\n",
		  tgid ? "       |    " : "  ", flags ? "|||||" : " ");
}
EXPORT_SYMBOL_GPL(kt_put_headings);

static void put_snapshot_help(struct kt_printer *p)
{
	kt_printf(p, "#\n# * Snapshot is %s *\n#\n",
		  READ_ONCE(p->instance->snapshot_ready) ? "allocated" : "freed");
	kt_put(p, "# Write 1 to swap the live buffer with this one, allocating it if need be.\n"
		  "# Write 2 to empty it, and 0 to free it.\n");
}

/* Within a batch. */
void kt_put_header(struct kt_text *text)
{
	struct kt_instance *inst = text->reader->inst;
	struct kt_printer *p = &text->printer;
	struct kt_ring_stats stats;

	get_stats(text, &stats);
	text->annotate = stats.overrun && kt_printer_option(p, KT_OPT_ANNOTATE);

	kt_printf(p, "# tracer: %s\n#\n", inst->tracer->name);
	if (text->reader->mode == KT_READ_SNAPSHOT && !stats.entries) {
		put_snapshot_help(p);
	} else if (inst->tracer->print_header) {
		inst->tracer->print_header(p, inst->states[inst->plugin]);
	} else {
		kt_put_counts(p);
		kt_put_headings(p);
	}
}
