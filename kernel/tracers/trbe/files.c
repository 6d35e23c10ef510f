// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files of trbe/ that report.
 */
#include "trbe.h"

static void show_status(struct seq_file *m, u64 status)
{
	char text[128];
	struct kt_printer p = { .pos = text, .end = text + sizeof(text) };

	trbe_put_status(&p, status);
	seq_write(m, text, p.pos - text);
}

int trbe_state_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	const struct trbe *trbe = state;
	int cpu;

	for_each_present_cpu(cpu) {
		const struct trbe_cpu *c = trbe_is_driving(trbe) ? per_cpu_ptr(trbe->cpus, cpu) :
								   NULL;
		enum trbe_state now = c ? READ_ONCE(c->state) : TRBE_OFF;
		const char *problem = c ? READ_ONCE(c->problem) : NULL;

		seq_printf(m, "cpu%d %s", cpu, trbe_state_names[now]);
		if (now != TRBE_OFF)
			seq_printf(m, " mode=%s", trbe_mode_names[c->mode]);
		if (problem) {
			seq_printf(m, ": %s", problem);
		} else if (now == TRBE_FAULTED) {
			seq_puts(m, ": ");
			show_status(m, c->fault);
		}
		seq_putc(m, '\n');
	}
	return 0;
}

int trbe_stats_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	static const char *const gap_names[] = { KT_TRBE_GAP_NAMES };
	static const struct trbe_counts none;
	const struct trbe *trbe = state;
	int cpu, i;

	for_each_present_cpu(cpu) {
		const struct trbe_counts *counts =
			trbe->cpus ? &per_cpu_ptr(trbe->cpus, cpu)->counts : &none;

		seq_printf(m, "cpu%d bytes=%llu", cpu, READ_ONCE(counts->bytes));
		for (i = 0; i < TRBE_NR_CAUSES; i++)
			seq_printf(m, " %s=%llu", trbe_cause_names[i],
				   READ_ONCE(counts->interrupts[i]));
		for (i = KT_TRBE_NO_GAP + 1; i < KT_TRBE_NR_GAPS; i++)
			seq_printf(m, " gap_%s=%llu", gap_names[i], READ_ONCE(counts->gaps[i]));
		seq_putc(m, '\n');
	}
	return 0;
}

int trbe_units_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	const struct trbe *trbe = state;
	int cpu;

	if (!trbe_is_driving(trbe))
		return 0;
	for_each_possible_cpu(cpu) {
		const struct trbe_unit *unit = &per_cpu_ptr(trbe->cpus, cpu)->unit;

		if (!unit->devarch)
			continue;
		seq_printf(m, "cpu%d TRCCONFIGR=0x%x TRCTRACEIDR=0x%x TRCDEVARCH=0x%x", cpu,
			   unit->configr, unit->traceidr, unit->devarch);
		seq_printf(m, " TRCIDR0=0x%x TRCIDR1=0x%x TRCIDR2=0x%x TRCIDR8=0x%x CNTFRQ=%u\n",
			   unit->idr0, unit->idr1, unit->idr2, unit->idr8, unit->counter_hz);
	}
	return 0;
}

int trbe_tasks_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	const struct trbe *trbe = state;
	unsigned long pid;

	if (!trbe_is_driving(trbe))
		return 0;
	for_each_set_bit(pid, trbe->tasks, PID_MAX_LIMIT)
		seq_printf(m, "%lu\n", pid);
	return 0;
}

struct registers {
	const struct trbe_hw *hw;
	const char *missing;
	unsigned int errata;
	u64 id, limit, base, pointer, status, countdown, filter;
};

static void read_registers(void *data)
{
	struct registers *regs = data;
	const struct trbe_hw *hw = regs->hw;

	regs->missing = trbe_buffer_missing(hw);
	if (regs->missing)
		return;
	regs->errata = hw->errata();
	regs->id = hw->read(REG_TRBIDR);
	regs->limit = hw->read(REG_TRBLIMITR);
	regs->base = hw->read(REG_TRBBASER);
	regs->pointer = hw->read(REG_TRBPTR);
	regs->status = hw->read(REG_TRBSR);
	regs->countdown = (u32)hw->read(REG_TRBTRG);
	regs->filter = hw->read(REG_TRFCR);
}

static void show_registers(struct seq_file *m, int cpu, const struct registers *regs)
{
	static const char *const fill[] = { "fill", "wrap", "reserved", "circular" };
	static const char *const trigger[] = { "stop", "interrupt", "reserved", "ignore" };
	static const char *const sources[] = { "reserved", "virtual", "guest_physical",
					       "physical" };
	static const char *const errata[] = { "2119858/2139208", "2253138/2224489", "2064142",
					      "2038923", "1902691" };
	unsigned int i;

	seq_printf(m, "cpu%d TRBIDR=0x%llx Align=%llu F=%d", cpu, regs->id,
		   BIT_ULL(FIELD_GET(IDR_ALIGN, regs->id)), !!(regs->id & IDR_F));
	for (i = 0; i < ARRAY_SIZE(errata); i++) {
		if (regs->errata & BIT(i))
			seq_printf(m, " erratum=%s", errata[i]);
	}
	seq_printf(m, "\ncpu%d TRBLIMITR E=%d FM=%s TM=%s nVM=%d\n", cpu,
		   !!(regs->limit & LIMITR_E), fill[FIELD_GET(LIMITR_FM, regs->limit)],
		   trigger[FIELD_GET(LIMITR_TM, regs->limit)], !!(regs->limit & LIMITR_NVM));
	/* Otherwise these are leftovers, whose differences could give away an address. */
	if (regs->limit & LIMITR_E)
		seq_printf(m, "cpu%d TRBBASER=%p pointer=0x%llx/0x%llx TRBTRG=%llu\n", cpu,
			   (void *)(unsigned long)regs->base, regs->pointer - regs->base,
			   (regs->limit & LIMITR_LIMIT) - regs->base, regs->countdown);
	seq_printf(m, "cpu%d ", cpu);
	show_status(m, regs->status);
	seq_printf(m, "\ncpu%d TRFCR=0x%llx E0TRE=%d ExTRE=%d CX=%d TS=%s\n", cpu, regs->filter,
		   !!(regs->filter & FCR_E0TRE), !!(regs->filter & FCR_EXTRE),
		   !!(regs->filter & FCR_CX), sources[FIELD_GET(FCR_TS, regs->filter)]);
}

/* This only reads, so it works whoever drives the buffer. */
int trbe_registers_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	struct registers regs = { .hw = trbe_hw_get() };
	int cpu;

	if (!regs.hw)
		return 0;
	for_each_online_cpu(cpu) {
		if (smp_call_function_single(cpu, read_registers, &regs, true))
			continue;
		if (regs.missing)
			seq_printf(m, "cpu%d none: %s\n", cpu, regs.missing);
		else
			show_registers(m, cpu, &regs);
	}
	trbe_hw_put(regs.hw);
	return 0;
}
