// SPDX-License-Identifier: GPL-2.0-only
/*
 * The model as a back end of ktrail_trbe, and the files that tests work it through:
 *
 *   parameters/		what kind of machine it is; see &struct machine
 *   parameters/violation	the first rule that was broken
 *   parameters/reset	write to clear that, reset every CPU and empty its log
 *   debugfs: run		takes an array of &struct model_op
 *   debugfs: log		what the reader's CPU has produced
 */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/debugfs.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "../action.h"
#include "model.h"

#define MAX_OPS 4096

struct machine machine = {
	.dfr0 = 1ULL << 44 | 1ULL << 40 | 1 << 4,
	.mmfr0 = 2ULL << 60,
	.trbidr = BIT(5) | 6,
	.trcidr4 = 7 << 16 | 4,
};
module_param_named(dfr0, machine.dfr0, ullong, 0600);
module_param_named(mmfr0, machine.mmfr0, ullong, 0600);
module_param_named(trbidr, machine.trbidr, ullong, 0600);
module_param_named(trcidr4, machine.trcidr4, ullong, 0600);
module_param_named(traits, machine.traits, uint, 0600);
module_param_named(errata, machine.errata, uint, 0600);
module_param_named(claimed, machine.claimed, uint, 0600);
module_param_named(stuck, machine.stuck, uint, 0600);
module_param_named(wiring, machine.wiring, uint, 0600);
module_param_named(lose_barriers, machine.lose_barriers, uint, 0600);
module_param_named(writes, machine.writes, ulong, 0600);
module_param_named(traced, machine.traced, ulong, 0600);

static char violation[128];
module_param_string(violation, violation, sizeof(violation), 0400);

/* For the benchmark. */
static unsigned long interrupts, handler_ns, model_ns;
static bool benchmark;
module_param(benchmark, bool, 0600);
module_param(interrupts, ulong, 0600);
module_param(handler_ns, ulong, 0600);
module_param(model_ns, ulong, 0600);

struct pe __percpu *pes;

static irq_handler_t handler;
static void __percpu *handler_data;
static struct notifier_block *idle_notifier;
static enum cpuhp_state dead_state;
static struct dentry *folder;

bool violated(bool condition, const char *format, ...)
{
	va_list args;

	if (condition && !violation[0]) {
		va_start(args, format);
		vscnprintf(violation, sizeof(violation), format, args);
		va_end(args);
	}
	return condition;
}

static unsigned int model_traits(void)
{
	return machine.traits;
}

static unsigned int model_errata(void)
{
	violated(preemptible(), "errata are asked for with preemption on");
	return machine.errata;
}

static int model_attach(irq_handler_t function, void __percpu *data, struct notifier_block *idle)
{
	if (machine.wiring == IRQ_NOT_DESCRIBED)
		return -ENXIO;
	if (handler || machine.wiring == IRQ_TAKEN)
		return -EBUSY;
	handler = function;
	handler_data = data;
	WRITE_ONCE(idle_notifier, idle);
	return 0;
}

static void model_detach(void __percpu *data, struct notifier_block *idle)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct pe *pe = per_cpu_ptr(pes, cpu);

		violated(pe->unmasked, "the interrupt is freed while it is enabled");
		violated(buffer_enabled(pe) || unit_enabled(pe) || trace_allowed(pe) ||
				 pe->active[REG_TRCCLAIMCLR],
			 "the hardware is left enabled or claimed");
	}
	handler = NULL;
	WRITE_ONCE(idle_notifier, NULL);
}

static bool model_has_irq(void)
{
	return machine.wiring != IRQ_ELSEWHERE;
}

static void model_unmask(bool on)
{
	struct pe *pe = this_cpu_ptr(pes);

	violated(on && pe->written[REG_TRBSR] & ASSERTED, "a stale interrupt is let in");
	pe->unmasked = on;
}

static void model_tell_kvm(bool enabled)
{
	this_cpu_ptr(pes)->kvm_knows = enabled;
}

/* The benchmark takes the model's own time out of the handler's. */
static bool timing;

#define TIMED(call)                                        \
	do {                                               \
		u64 start = timing ? sched_clock() : 0;    \
                                                           \
		call;                                      \
		if (timing)                                \
			model_ns += sched_clock() - start; \
	} while (0)

static u64 model_read(enum trbe_reg reg)
{
	u64 value;

	TIMED(value = pe_read(reg));
	return value;
}

static void model_write(enum trbe_reg reg, u64 value)
{
	TIMED(pe_write(reg, value));
}

static void model_barrier(enum trbe_barrier barrier)
{
	TIMED(pe_barrier(barrier));
}

static const struct trbe_hw model = {
	.owner = THIS_MODULE,
	.driver = KBUILD_MODNAME,
	.handler = "stand_in_irq_handler",
	.traits = model_traits,
	.attach = model_attach,
	.detach = model_detach,
	.errata = model_errata,
	.has_irq = model_has_irq,
	.unmask = model_unmask,
	.read = model_read,
	.write = model_write,
	.fence = model_barrier,
	.tell_kvm = model_tell_kvm,
};

/* Like the kernel's own handler, it destroys what a hook at its entry must see. */
static noinline void stand_in_irq_handler(struct pe *pe)
{
	barrier();
	pe->written[REG_TRBSR] = 0;
	pe->written[REG_TRBPTR] = pe->written[REG_TRBBASER];
}

/* The stand-in driver has 64 KiB, which are never touched. */
static void raise_stand_in(struct pe *pe, const struct model_op *op)
{
	pe->written[REG_TRBBASER] = 0xffff800012340000;
	pe->written[REG_TRBLIMITR] = 0xffff800012350000 | 3 << 3;
	pe->written[REG_TRBPTR] = pe->written[REG_TRBBASER] + op->next;
	pe->written[REG_TRBSR] = op->value;
	stand_in_irq_handler(pe);
}

static void take_interrupt(struct pe *pe)
{
	bool asserted = pe->written[REG_TRBSR] & ASSERTED;
	irqreturn_t result;
	u64 start;

	if (!pe->unmasked)
		return;
	timing = benchmark;
	start = sched_clock();
	result = handler(0, this_cpu_ptr(handler_data));
	handler_ns += sched_clock() - start;
	timing = false;
	interrupts++;

	violated(result != IRQ_RETVAL(asserted), "the handler's result is wrong");
	violated(pe->written[REG_TRBSR] & ASSERTED, "the handler leaves the interrupt asserted");
	pe->waited = 0;
}

static void idle(struct pe *pe, bool cut_power)
{
	struct notifier_block *block = READ_ONCE(idle_notifier);

	if (block)
		block->notifier_call(block, CPU_PM_ENTER, NULL);
	if (cut_power)
		pe_power_down(pe);
	if (block)
		block->notifier_call(block, cut_power ? CPU_PM_EXIT : CPU_PM_ENTER_FAILED, NULL);
}

static void perform(struct pe *pe, const struct model_op *op)
{
	switch (op->kind) {
	case OP_EXECUTE:
		unit_execute(pe, op);
		if (pe->written[REG_TRBSR] & ASSERTED && pe->waited++ >= pe->latency)
			take_interrupt(pe);
		break;
	case OP_LATENCY:
		pe->latency = op->value;
		break;
	case OP_FAULT:
		pe->fault = op->value;
		break;
	case OP_SPURIOUS:
		take_interrupt(pe);
		break;
	case OP_IDLE:
		idle(pe, op->value);
		break;
	case OP_RAISE:
		raise_stand_in(pe, op);
		break;
	}
}

static ssize_t run_write(struct file *file, const char __user *buffer, size_t size, loff_t *pos)
{
	size_t count = min_t(size_t, size / sizeof(struct model_op), MAX_OPS);
	struct model_op *ops = vmemdup_user(buffer, count * sizeof(*ops));

	if (IS_ERR(ops))
		return PTR_ERR(ops);
	/* Between batches, the driver's calls from other CPUs and its task switches get in. */
	for (size_t i = 0; i < count;) {
		local_irq_disable();
		do {
			perform(this_cpu_ptr(pes), &ops[i++]);
		} while (i < count && i % 64);
		local_irq_enable();
	}
	kvfree(ops);
	return count ? count * sizeof(*ops) : -EINVAL;
}

static ssize_t log_read(struct file *file, char __user *buffer, size_t size, loff_t *pos)
{
	struct pe *pe = raw_cpu_ptr(pes);

	return simple_read_from_buffer(buffer, size, pos, pe->log, READ_ONCE(pe->logged));
}

static const struct file_operations run_fops = { .owner = THIS_MODULE, .write = run_write };
static const struct file_operations log_fops = { .owner = THIS_MODULE, .read = log_read };

/* With no tracer selected. */
static int reset_all(unsigned long unused)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct pe *pe = per_cpu_ptr(pes, cpu);

		*pe = (struct pe){ .log = pe->log };
		pe_reset(pe);
	}
	violation[0] = '\0';
	machine.writes = 0;
	machine.traced = 0;
	return 0;
}
DEFINE_ACTION(reset, reset_all);

static int cpu_is_dead(unsigned int cpu)
{
	struct pe *pe = per_cpu_ptr(pes, cpu);

	violated(pe->unmasked, "a CPU goes offline with the interrupt enabled");
	pe_power_down(pe);
	return 0;
}

static void free_pes(void)
{
	int cpu;

	for_each_possible_cpu(cpu)
		vfree(per_cpu_ptr(pes, cpu)->log);
	free_percpu(pes);
}

static int __init model_init(void)
{
	int cpu, state = 0;

	pes = alloc_percpu(struct pe);
	if (!pes)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		per_cpu_ptr(pes, cpu)->log = vmalloc(LOG_BYTES);
		if (!per_cpu_ptr(pes, cpu)->log)
			state = -ENOMEM;
	}
	reset_all(0);
	state = state ?:
			cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "ktrail/trbe_model:dead",
						  NULL, cpu_is_dead);
	if (state < 0) {
		free_pes();
		return state;
	}
	dead_state = state;

	folder = debugfs_create_dir(MODEL_DIR, NULL);
	debugfs_create_file("run", 0200, folder, NULL, &run_fops);
	debugfs_create_file("log", 0400, folder, NULL, &log_fops);
	kt_trbe_substitute(&model);
	return 0;
}

static void __exit model_exit(void)
{
	kt_trbe_substitute(NULL);
	debugfs_remove(folder);
	cpuhp_remove_state_nocalls(dead_state);
	free_pes();
}

module_init(model_init);
module_exit(model_exit);

MODULE_DESCRIPTION("ktrail: a model of Arm's trace unit and trace buffer, for tests");
MODULE_LICENSE("GPL");
