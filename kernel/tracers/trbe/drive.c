// SPDX-License-Identifier: GPL-2.0-only
/*
 * trbe: decide whether the hardware can be ours, and feed each CPU's state
 * machine with interrupts, task switches, deep idle and hotplug.
 */
#include <linux/cpu.h>
#include <linux/cpu_pm.h>
#include <linux/cpuhotplug.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/workqueue.h>
#include <ktrail/probe.h>
#include <trace/events/sched.h>

#include "trbe.h"

/* The one instance that has the hardware. */
static struct trbe *driver;
static int online_state;

bool trbe_is_driving(const struct trbe *trbe)
{
	return driver == trbe;
}

/* Why this CPU can never trace, or NULL. Nothing is written. */
static const char *cpu_unfit(const struct trbe_hw *hw)
{
	const char *problem = trbe_buffer_missing(hw) ?: trbe_unit_missing(hw);

	if (problem)
		return problem;
	if (hw->errata() & TRBE_CORRUPTS)
		return "the CPU has erratum 1902691, which corrupts trace";
	if (BIT(FIELD_GET(IDR_ALIGN, hw->read(REG_TRBIDR))) > SZ_2K)
		return "the TRBE asks for an alignment that the architecture reserves";
	return NULL;
}

struct survey {
	const struct trbe_hw *hw;
	const char *problem;
};

static void survey_cpu(void *data)
{
	struct survey *survey = data;

	survey->problem = cpu_unfit(survey->hw);
}

/* Why no CPU can trace, or NULL. */
static const char *machine_unfit(const struct trbe_hw *hw)
{
	struct survey survey = { .hw = hw };
	unsigned int traits = hw->traits();
	int cpu;

	for_each_online_cpu(cpu) {
		if (!smp_call_function_single(cpu, survey_cpu, &survey, true) && !survey.problem)
			break;
	}
	if (survey.problem)
		return survey.problem;
	if (traits & TRBE_KPTI)
		return "KPTI unmaps the buffer at EL0: boot with kpti=off";
	if (traits & TRBE_DRIVER_LOADED)
		return "the kernel's own driver owns the TRBE: unload coresight_trbe";
	if (traits & TRBE_UNIT_DRIVER_LOADED)
		return "the kernel's own driver owns the trace unit: unload coresight_etm4x";
	return NULL;
}

const char *trbe_drive_unavailable(void)
{
	static char reason[160]; /* under the core's mutex */
	const struct trbe_hw *hw = trbe_hw_get();
	const char *problem;

	if (!hw)
		return TRBE_NOT_ARM;
	problem = machine_unfit(hw);
	trbe_hw_put(hw);
	if (!problem)
		return NULL;
	snprintf(reason, sizeof(reason), "%s (" TRBE_UNTESTED ")", problem);
	return reason;
}

/* Learn what this CPU is. Returns why it cannot do as the knobs say, or NULL. */
static const char *probe_cpu(struct trbe_cpu *c)
{
	const char *problem = cpu_unfit(c->hw);
	bool can_wrap;

	if (problem)
		return problem;
	if (!c->hw->has_irq())
		return "firmware gives this CPU no TRBE interrupt";
	c->errata = c->hw->errata();
	c->alignment = BIT(FIELD_GET(IDR_ALIGN, c->hw->read(REG_TRBIDR)));

	/* Trace that belongs at the base would be elsewhere, and nothing would say so. */
	can_wrap = !(c->errata & TRBE_WRITES_PAST_LIMIT);
	c->mode = c->trbe->config.mode ?: can_wrap ? TRBE_WRAP : TRBE_FILL;
	if (c->mode != TRBE_FILL && !can_wrap)
		return "the CPU has erratum 2253138 or 2224489, so only fill mode is safe";
	return trbe_unit_lacks(c);
}

/* A CPU that cannot trace still comes online. trbe/state says what is wrong with it. */
static int cpu_arrives(unsigned int cpu)
{
	struct trbe_cpu *c = per_cpu_ptr(driver->cpus, cpu);

	c->problem = NULL;
	if (!cpumask_test_cpu(cpu, kt_instance_cpus(driver->inst)))
		return 0;

	preempt_disable();
	c->problem = probe_cpu(c);
	preempt_enable();
	if (!c->problem && trbe_store_alloc(c))
		c->problem = "there is no memory for trbe/buffer_size_kb";

	local_irq_disable();
	if (!c->problem)
		trbe_cpu_take(c);
	local_irq_enable();
	return 0;
}

static int cpu_leaves(unsigned int cpu)
{
	local_irq_disable();
	trbe_cpu_release(per_cpu_ptr(driver->cpus, cpu));
	local_irq_enable();
	return 0;
}

/* A CPU that stays in tracing_cpumask is not disturbed. */
static long follow_cpumask(void *unused)
{
	unsigned int cpu = raw_smp_processor_id();

	if (!cpumask_test_cpu(cpu, kt_instance_cpus(driver->inst)))
		return cpu_leaves(cpu);
	return READ_ONCE(per_cpu_ptr(driver->cpus, cpu)->state) == TRBE_OFF ? cpu_arrives(cpu) : 0;
}

static irqreturn_t on_interrupt(int irq, void *c)
{
	return IRQ_RETVAL(trbe_cpu_interrupt(c));
}

static int on_idle(struct notifier_block *block, unsigned long event, void *unused)
{
	struct trbe_cpu *c = this_cpu_ptr(container_of(block, struct trbe, idle)->cpus);

	if (event == CPU_PM_ENTER)
		trbe_cpu_sleep(c);
	else if (event == CPU_PM_EXIT || event == CPU_PM_ENTER_FAILED)
		trbe_cpu_wake(c);
	return NOTIFY_OK;
}

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct trbe *trbe = data;

	trbe_cpu_schedule(this_cpu_ptr(trbe->cpus), next->pid);
}

static const struct kt_probe probes[] = { KT_PROBE(sched_switch, on_switch), {} };

/* CPUs may differ, so those that can trace do. But if none can, and one says why, refuse. */
static int require_a_cpu(struct trbe *trbe)
{
	const char *problem = NULL;
	int cpu;

	for_each_possible_cpu(cpu) {
		struct trbe_cpu *c = per_cpu_ptr(trbe->cpus, cpu);

		if (READ_ONCE(c->state) != TRBE_OFF)
			return 0;
		problem = problem ?: c->problem;
	}
	return problem ? kt_refuse(trbe->inst, -EINVAL, "%s", problem) : 0;
}

static int attach(struct trbe *trbe)
{
	int err;

	trbe->idle.notifier_call = on_idle;
	err = trbe->hw->attach(on_interrupt, trbe->cpus, &trbe->idle);
	if (err == -ENXIO)
		return kt_refuse(trbe->inst, err,
				 "the device tree or ACPI gives the TRBE no interrupt");
	if (err == -EBUSY)
		return kt_refuse(trbe->inst, err, "another driver has the TRBE's interrupt");
	return err;
}

int trbe_drive_check(struct kt_instance *inst, void *state)
{
	const struct trbe *trbe = state;

	if (driver && driver != trbe)
		return kt_refuse(inst, -EBUSY, "another instance has the TRBE");
	if (!trbe->knobs.el0 && !trbe->knobs.el1)
		return kt_refuse(inst, -EINVAL, "trbe/el0 and trbe/el1 are both 0");
	return 0;
}

int trbe_drive_start(struct kt_instance *inst, void *state)
{
	struct trbe *trbe = state;
	int err = trbe_begin(inst, trbe);

	if (err)
		return err;
	trbe->tasks = kvzalloc(BITS_TO_BYTES(PID_MAX_LIMIT), GFP_KERNEL);
	err = trbe->tasks ? attach(trbe) : -ENOMEM;
	if (err)
		goto err_end;
	err = kt_probes_attach(inst, probes, trbe);
	if (err)
		goto err_detach;

	driver = trbe;
	online_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "ktrail/trbe:online", cpu_arrives,
					 cpu_leaves);
	err = online_state < 0 ? online_state : require_a_cpu(trbe);
	if (err)
		trbe_drive_stop(inst, trbe);
	return err;

err_detach:
	trbe->hw->detach(trbe->cpus, &trbe->idle);
err_end:
	kvfree(trbe->tasks);
	trbe_end(trbe);
	return err;
}

void trbe_drive_stop(struct kt_instance *inst, void *state)
{
	struct trbe *trbe = state;
	int cpu;

	if (online_state > 0)
		cpuhp_remove_state(online_state);
	driver = NULL;
	kt_probes_detach(probes, trbe);
	trbe->hw->detach(trbe->cpus, &trbe->idle);
	for_each_possible_cpu(cpu)
		trbe_store_free(per_cpu_ptr(trbe->cpus, cpu));
	kvfree(trbe->tasks);
	trbe_end(trbe);
}

int trbe_drive_update(struct kt_instance *inst, void *state, enum kt_change change)
{
	struct trbe *trbe = state;
	int cpu;

	if (memcmp(&trbe->knobs, &trbe->config, sizeof(trbe->config)) != 0)
		return kt_refuse(inst, -EBUSY, TRBE_SET_FIRST);
	if (change != KT_CHANGE_CPUS)
		return 0;

	cpus_read_lock();
	for_each_online_cpu(cpu)
		work_on_cpu(cpu, follow_cpumask, NULL);
	cpus_read_unlock();
	return 0;
}

static void switch_cpu(void *data)
{
	struct trbe *trbe = data;

	trbe_cpu_switch(this_cpu_ptr(trbe->cpus));
}

void trbe_drive_switched(struct kt_instance *inst, void *state)
{
	on_each_cpu(switch_cpu, state, true);
}
