// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files of trbe/, and those of its settings that are not plain numbers.
 */
#include <linux/sizes.h>

#include "trbe.h"

#define KNOB(member) offsetof(struct trbe, knobs.member)

const char *const trbe_mode_names[] = { "auto", "fill", "wrap", "circular", NULL };
static const char *const trigger_names[] = { "stop", "interrupt", "ignore", NULL };
static const char *const timestamp_names[] = { "virtual", "physical", "guest_physical", "none",
					       NULL };

static int commit(struct kt_instance *inst, struct trbe *trbe, u64 *knob, u64 value)
{
	if (trbe_is_driving(trbe) && *knob != value)
		return kt_refuse(inst, -EBUSY, TRBE_SET_FIRST);
	*knob = value;
	return 0;
}

#define DEFINE_CHOICE(knob, names, expected)                                              \
	static int knob##_show(struct kt_instance *inst, void *state, struct seq_file *m) \
	{                                                                                 \
		seq_printf(m, "%s\n", (names)[((struct trbe *)state)->knobs.knob]);       \
		return 0;                                                                 \
	}                                                                                 \
                                                                                          \
	static int knob##_store(struct kt_instance *inst, void *state, char *text)        \
	{                                                                                 \
		int choice = match_string(names, -1, text);                               \
                                                                                          \
		if (choice < 0)                                                           \
			return kt_refuse(inst, -EINVAL, "expected " expected);            \
		return commit(inst, state, state + KNOB(knob), choice);                   \
	}

DEFINE_CHOICE(mode, trbe_mode_names, "auto, fill, wrap or circular")
DEFINE_CHOICE(trigger_mode, trigger_names, "stop, interrupt or ignore")
DEFINE_CHOICE(timestamp, timestamp_names, "virtual, physical, guest_physical or none")

static bool is_none(const char *text)
{
	return !*text || !strcmp(text, "none");
}

static int trigger_address_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	const struct trbe *trbe = state;

	if (trbe->knobs.trigger_address)
		seq_printf(m, "0x%llx\n", trbe->knobs.trigger_address);
	else
		seq_puts(m, "none\n");
	return 0;
}

static int trigger_address_store(struct kt_instance *inst, void *state, char *text)
{
	struct trbe *trbe = state;
	u64 address = 0;

	if (!is_none(text) && (kstrtou64(text, 16, &address) || !address || address % 4))
		return kt_refuse(inst, -EINVAL,
				 "expected an instruction's address in hexadecimal, or none");
	return commit(inst, trbe, &trbe->knobs.trigger_address, address);
}

static int range_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	const struct trbe *trbe = state;

	if (trbe->knobs.range_end)
		seq_printf(m, "0x%llx-0x%llx\n", trbe->knobs.range_start, trbe->knobs.range_end);
	else
		seq_puts(m, "none\n");
	return 0;
}

static bool parse_range(char *text, u64 *start, u64 *end)
{
	char *first = strsep(&text, "-");

	return text && !kstrtou64(strim(first), 16, start) && !kstrtou64(strim(text), 16, end) &&
	       *start < *end;
}

static int range_store(struct kt_instance *inst, void *state, char *text)
{
	struct trbe *trbe = state;
	u64 start = 0, end = 0;

	if (!is_none(text) && !parse_range(text, &start, &end))
		return kt_refuse(inst, -EINVAL,
				 "expected START-END in hexadecimal, the lower first, or none");
	return commit(inst, trbe, &trbe->knobs.range_start, start) ?:
		       commit(inst, trbe, &trbe->knobs.range_end, end);
}

const struct kt_knob trbe_knobs[] = {
	{
		.name = "mode",
		.help = "at the end of a segment: fill, wrap, circular, or auto",
		.show = mode_show,
		.store = mode_store,
	},
	{
		.name = "buffer_size_kb",
		.help = "each CPU's memory for instruction trace",
		.offset = KNOB(size_kb),
		.min = 64,
		.max = SZ_1M,
		.initial = 4096,
	},
	{
		.name = "el0",
		.help = "whether to trace user code",
		.offset = KNOB(el0),
		.max = 1,
		.initial = 1,
	},
	{
		.name = "el1",
		.help = "whether to trace the kernel",
		.offset = KNOB(el1),
		.max = 1,
		.initial = 1,
	},
	{
		.name = "range",
		.help = "trace only the addresses START-END, or none",
		.show = range_show,
		.store = range_store,
	},
	{
		.name = "timestamp",
		.help = "the counter in the trace: virtual, physical, guest_physical or none",
		.show = timestamp_show,
		.store = timestamp_store,
	},
	{
		.name = "trigger_address",
		.help = "the instruction that is the trigger, or none",
		.show = trigger_address_show,
		.store = trigger_address_store,
	},
	{
		.name = "trigger_mode",
		.help = "what a trigger does: stop, interrupt or ignore",
		.show = trigger_mode_show,
		.store = trigger_mode_store,
	},
	{
		.name = "trigger_bytes",
		.help = "how much trace is captured between a trigger and its effect",
		.offset = KNOB(trigger_bytes),
		.max = SZ_1G,
	},
	{
		.name = "state",
		.help = "what each CPU is doing, and why",
		.show = trbe_state_show,
	},
	{
		.name = "stats",
		.help = "each CPU's bytes, interrupts and gaps, by cause",
		.show = trbe_stats_show,
	},
	{
		.name = "registers",
		.help = "each CPU's registers now, decoded",
		.show = trbe_registers_show,
	},
	{
		.name = "units",
		.help = "what a decoder must know of each CPU's trace unit",
		.show = trbe_units_show,
	},
	{
		.name = "tasks",
		.help = "the threads that have been traced, whose code a decoder needs",
		.show = trbe_tasks_show,
	},
	{
		.name = "raw",
		.help = "a stream for each CPU: its trace, with the gaps marked",
		.read = trbe_stream_read,
	},
	{},
};
