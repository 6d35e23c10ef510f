// SPDX-License-Identifier: GPL-2.0-only
/*
 * The records as text, and the files of profile/ that show results.
 */
#include <linux/slab.h>
#include <ktrail/export.h>

#include "profile.h"

static const char *const stat_names[PROF_NR_STATS] = {
	[PROF_SAMPLES] = "samples",   [PROF_FILTERED] = "filtered",
	[PROF_COPIED] = "copied",     [PROF_UNCOUNTED] = "not_counted",
	[PROF_LOST] = "lost",	      [PROF_THROTTLED] = "throttled",
	[PROF_UNTIMED] = "not_timed",
};

static const char *const state_names[KT_PROFILE_STATES] = { "running", "runnable", "blocked" };

static const char *context_name(u8 flags)
{
	if (flags & KT_PROFILE_IN_HARDIRQ)
		return "hardirq";
	if (flags & KT_PROFILE_IN_SOFTIRQ)
		return "softirq";
	return flags & KT_PROFILE_IN_GUEST ? "guest" : NULL;
}

/* The frames that the first piece holds. The others are only of use to a program. */
static void print_piece(struct kt_printer *p, const struct kt_record *record)
{
	const struct kt_profile_piece *piece = record->data;
	size_t i, size = record->size - sizeof(*piece);
	struct kt_profile_sample sample;
	u64 address;

	if (piece->offset) {
		kt_printf(p, "%zu more bytes\n", size);
		return;
	}
	memcpy(&sample, piece->data, sizeof(sample));
	kt_printf(p, "tid=%u period=%llu id=%u mode=%s\n", sample.tid, sample.period, sample.id,
		  context_name(sample.key.flags)		?:
			  sample.key.flags & KT_PROFILE_IN_USER ? "user" :
								  "kernel");
	for (i = 0; sizeof(sample) + i * sizeof(address) < size; i++) {
		memcpy(&address, piece->data + sizeof(sample) + i * sizeof(address),
		       sizeof(address));
		kt_put(p, " => ");
		if (i < sample.key.nr_kernel)
			kt_put_symbol(p, address, KT_SYMBOL_OPTIONS);
		else
			kt_printf(p, "<%016llx>", address);
		kt_put_char(p, '\n');
	}
}

static void print_wait(struct kt_printer *p, const struct kt_record *record)
{
	struct kt_profile_wait wait;

	memcpy(&wait, record->data, sizeof(wait));
	kt_printf(p, "tid=%u %s for %llu ns\n", wait.tid, state_names[wait.state], wait.ns);
}

static size_t export(const struct kt_record *record, void *body, u16 *id)
{
	*id = KT_FTRACE_RAW_DATA;
	memcpy(body, record->data, record->size);
	return record->size;
}

struct kt_record_type prof_types[] = {
	[KT_PROFILE_TICK] = { "profile", print_piece, export },
	[KT_PROFILE_SLEEP] = { "profile_sleep", print_piece, export },
	[KT_PROFILE_WAIT] = { "profile_wait", print_wait, export },
	{},
};

int prof_summary_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	const struct prof *prof = state;
	int i, cpu;

	if (!prof->running)
		return 0;
	seq_printf(m, "source: %s\nsees_irqs_off: %d\ncpus_missed: %u\nstacks: %u\n",
		   prof_source_names[prof->source], prof_source_is_nmi(prof->source),
		   READ_ONCE(prof->cpus_missed), prof->table ? kt_table_count(prof->table) : 0);
	for (i = 0; i < PROF_NR_STATS; i++) {
		unsigned long sum = 0;

		for_each_possible_cpu(cpu)
			sum += local_read(&prof->cpus[cpu].stats[i]);
		seq_printf(m, "%s: %lu\n", stat_names[i], sum);
	}
	return 0;
}

/* Each counted stack, until the file's buffer is full: it is then asked for again. */
static u32 next_stack(const struct prof *prof, struct seq_file *m, u32 *position)
{
	return prof->table && !seq_has_overflowed(m) ? kt_table_next(prof->table, position) : 0;
}

int prof_counts_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	struct prof *prof = state;
	u32 id, position = 0;
	int i;

	while ((id = next_stack(prof, m, &position))) {
		atomic_long_t *counters = kt_table_counters(prof->table, id);

		seq_put_decimal_ull(m, "", id);
		for (i = 0; i < KT_PROFILE_STATES; i++)
			seq_put_decimal_ull(m, " ", atomic_long_read(&counters[i]));
		seq_putc(m, '\n');
	}
	return 0;
}

static void put_folded(struct kt_printer *p, const struct kt_profile_key *key, const char *state)
{
	const unsigned long *frames = (const unsigned long *)(key + 1);
	char comm[sizeof(key->comm)];
	int i;

	strscpy(comm, key->comm, sizeof(comm));
	strreplace(comm, ';', ':');
	kt_put_traced(p, comm, strlen(comm));
	if (state)
		kt_printf(p, ";[%s]", state);
	if (context_name(key->flags))
		kt_printf(p, ";[%s]", context_name(key->flags));
	for (i = key->nr_kernel + key->nr_user - 1; i >= key->nr_kernel; i--)
		kt_printf(p, ";0x%lx", frames[i]);
	for (; i >= 0; i--) {
		char *name = p->pos;

		/* A function's last call returns into the next one. */
		kt_printf(p, ";%ps", (void *)frames[i] - !!i);
		/* Drop the module's name. */
		p->pos = memchr(name, ' ', p->pos - name) ?: p->pos;
	}
}

int prof_stacks_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	char *line = kvmalloc(KT_TEXT_MAX, GFP_KERNEL);
	struct prof *prof = state;
	u32 id, position = 0;
	int i;

	if (!line)
		return -ENOMEM;
	while ((id = next_stack(prof, m, &position))) {
		for (i = 0; i < KT_PROFILE_STATES; i++) {
			u64 count = atomic_long_read(&kt_table_counters(prof->table, id)[i]);
			struct kt_printer p = { .pos = line, .end = line + KT_TEXT_MAX };

			if (prof->set.wall && i == KT_PROFILE_RUNNING)
				count *= NSEC_PER_SEC / prof->set.frequency;
			if (!count)
				continue;
			put_folded(&p, (const void *)kt_table_list(prof->table, id),
				   prof->set.wall ? state_names[i] : NULL);
			seq_printf(m, "%.*s %llu\n", (int)(p.pos - line), line, count);
		}
		cond_resched();
	}
	kvfree(line);
	return 0;
}
