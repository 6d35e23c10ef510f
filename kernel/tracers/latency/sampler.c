// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding sections with a timer on each CPU, on a kernel that does not trace them.
 *
 * A section with interrupts off makes a sample late, and takes the interrupt
 * as it ends, while it is still on the stack. One with preemption or softirqs
 * off shows in the state that the samples interrupt. But a row of such samples
 * may be a row of short sections, so each asks for what is being held off, a
 * reschedule or a tasklet, and the next checks that it has not yet happened.
 */
#include <linux/jhash.h>
#include <linux/kallsyms.h>
#include <asm/irq_regs.h>

#include "compat/hrtimer.h"
#include "latency.h"

/* Samples a second on each CPU, for all instances together. */
#define MAX_RATE 40000

/* Under the core's mutex. */
static u64 total_rate;

/**
 * struct sample - what one interrupt of the timer found
 * @now: when it came
 * @regs: what it interrupted
 * @count: the kt_preempt_count() of that
 * @inside: that is within a section
 * @gap: how long a section kept it waiting, or zero
 * @handler: the handler that did so, or NULL
 */
struct sample {
	u64 now;
	struct pt_regs *regs;
	u32 count;
	bool inside;
	u64 gap;
	const struct lat_handler *handler;
};

/* Neither a user's program nor the idle loop, both of which are late through no fault of theirs. */
static bool in_kernel_work(const struct sample *sample)
{
	return !user_mode(sample->regs) && (current->pid || sample->count & SOFTIRQ_MASK);
}

static bool is_inside(unsigned int kind, const struct sample *sample)
{
	if (kind == LAT_IRQS || !in_kernel_work(sample))
		return false;
	if (kind == LAT_SOFTIRQS)
		return sample->count & SOFTIRQ_MASK;
	return !IS_ENABLED(CONFIG_PREEMPT_COUNT) || preempt_count() != HARDIRQ_OFFSET;
}

static void find_gap(struct lat_sampler *sampler, struct sample *sample)
{
	struct lat_cpu *cpu = container_of(sampler, struct lat_cpu, sampler);
	u64 gap = sample->now - sampler->due;
	struct lat *lat = sampler->lat;

	sample->handler = lat_long_handler(&cpu->handlers, gap);
	if (!sample->handler && !in_kernel_work(sample)) {
		if (kt_sink_is_open(lat->sink))
			lat_tally(lat, LAT_NOT_CODE);
	} else if (sample->handler || sample->inside || lat->kind & LAT_IRQS) {
		sample->gap = gap;
	}
}

static unsigned long switch_count(void)
{
	return current->nvcsw + current->nivcsw;
}

/* Make due what the section holds off. RCU asks for a reschedule in the same way. */
static void ask(struct lat_sampler *sampler)
{
	sampler->run.pid = current->pid;
	sampler->run.switches = switch_count();
	if (sampler->lat->kind == LAT_SOFTIRQS) {
		tasklet_hi_schedule(&sampler->tasklet);
	} else {
		set_tsk_need_resched(current);
		set_preempt_need_resched();
	}
}

static bool is_still_due(struct lat_sampler *sampler)
{
	if (sampler->lat->kind == LAT_SOFTIRQS)
		return test_bit(TASKLET_STATE_SCHED, &sampler->tasklet.state);
	return current->pid == sampler->run.pid && switch_count() == sampler->run.switches &&
	       tif_need_resched();
}

/* On PREEMPT_RT, a task can be preempted while it holds softirqs off. */
static bool is_holder_away(struct lat_sampler *sampler)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) && sampler->lat->kind == LAT_SOFTIRQS &&
	       current->pid != sampler->run.pid;
}

static void describe(struct lat_sampler *sampler, const struct sample *sample,
		     struct lat_case *found)
{
	found->start_ip = 0;
	found->count = sample->count;
	found->irqs_off = sample->gap;
	lat_name_task(&found->task, current);

	if (sample->gap && READ_ONCE(sampler->nmi.due) == sampler->due) {
		barrier(); /* the NMI fills these first, and only once for each sample */
		found->count = sampler->nmi.count;
		found->stack = sampler->nmi.stack;
	} else if (sample->gap && sample->handler) {
		lat_blame_handler(found, sample->handler);
	} else {
		found->stack.depth = kt_stack_unwind_regs(sample->regs, found->stack.frames);
	}
}

/* Samples of one culprit land all over its function, so that counts by its name. */
static u32 key_of(const struct lat_stack *stack)
{
	char name[KSYM_SYMBOL_LEN];
	int len = sprint_symbol_no_offset(name, stack->frames[0]);

	return lat_hash_frames(stack->frames + 1, stack->depth - 1, jhash(name, len, 0));
}

static void open_run(struct lat_sampler *sampler, const struct sample *sample)
{
	struct lat_run *run = &sampler->run;

	run->open = true;
	run->has_candidate = false;
	run->samples = 0;
	run->gap = 0;
	run->first = sample->now - sample->gap;
	run->slack = run->first - sampler->last;
	run->steal = sampler->steal;
	run->found.stack.depth = 0;
}

/*
 * The culprit is whoever made the longest gap or, if more of the time passed
 * with interrupts on, whoever ran at the last of samples 2, 4, 8... that had
 * another after it. So it takes a gap, or three samples, to make a case.
 */
static void extend_run(struct lat_sampler *sampler, const struct sample *sample)
{
	struct lat_run *run = &sampler->run;

	run->last = sample->now;
	if (run->has_candidate && run->samples * sampler->lat->period > run->gap)
		run->found = run->candidate;
	run->has_candidate = false;

	if (sample->gap > run->gap) {
		run->gap = sample->gap;
		describe(sampler, sample, &run->found);
	} else if (!sample->gap && ++run->samples > 1 && is_power_of_2(run->samples)) {
		run->has_candidate = true;
		describe(sampler, sample, &run->candidate);
	}
}

/* The section ended within @slack of its last sample. */
static noinline void close_run(struct lat_sampler *sampler, u64 slack)
{
	struct lat_run *run = &sampler->run;
	struct lat_case *found = &run->found;

	run->open = false;
	if (!found->stack.depth)
		return;
	found->error = (run->slack + slack) / 2;
	found->length = run->last - run->first + found->error;
	found->cpu = smp_processor_id();
	found->key = key_of(&found->stack);
	lat_hold_add(sampler, found, run->steal);
}

static void take(struct lat_sampler *sampler, struct sample *sample)
{
	struct lat_run *run = &sampler->run;
	u64 period = sampler->lat->period;

	sample->inside = is_inside(sampler->lat->kind, sample);
	if (unlikely(sample->now > sampler->due + period))
		find_gap(sampler, sample);

	if (run->open) {
		bool unbroken = is_still_due(sampler);

		if (unbroken && is_holder_away(sampler))
			return;
		if (!unbroken || !(sample->inside || sample->gap))
			close_run(sampler, sampler->due - sampler->last);
	}
	if (!sample->inside && !sample->gap)
		return;

	if (!run->open)
		open_run(sampler, sample);
	extend_run(sampler, sample);
	if (sample->inside)
		ask(sampler);
	else
		close_run(sampler, 0);
}

/* A whole period follows the work of each sample, so that sampling cannot take all the time. */
static u64 next_due(struct lat_sampler *sampler)
{
	struct lat_cpu *cpu = container_of(sampler, struct lat_cpu, sampler);
	u64 now = lat_now();

	lat_handlers_restart(&cpu->handlers, now);
	sampler->steal = lat_steal_clock();
	WRITE_ONCE(sampler->due, now + READ_ONCE(sampler->lat->period));
	return sampler->due;
}

static enum hrtimer_restart take_sample(struct hrtimer *timer)
{
	struct lat_sampler *sampler = container_of(timer, struct lat_sampler, timer);
	struct sample sample = {
		.now = lat_now(),
		.regs = get_irq_regs(),
		.count = kt_preempt_count() - HARDIRQ_OFFSET,
	};

	if (sample.regs)
		take(sampler, &sample);
	lat_hold_settle(sampler, sample.now);
	sampler->last = sample.now;
	hrtimer_set_expires(timer, next_due(sampler));
	return HRTIMER_RESTART;
}

/* That it is no longer scheduled is all that it has to say. */
static void on_tasklet(struct tasklet_struct *tasklet)
{
}

static void sampler_cpu_up(struct lat *lat, struct lat_cpu *cpu)
{
	struct lat_sampler *sampler = &cpu->sampler;

	sampler->lat = lat;
	sampler->run.open = false;
	sampler->due = S64_MAX;
	lat_hold_init(&sampler->hold);
	tasklet_setup(&sampler->tasklet, on_tasklet);
	hrtimer_setup(&sampler->timer, take_sample, CLOCK_MONOTONIC, HRTIMER_MODE_ABS_PINNED_HARD);
	lat_nmi_start(sampler);

	/* Being preempted here would make the first sample late. */
	local_irq_disable();
	sampler->last = lat_now();
	hrtimer_start(&sampler->timer, next_due(sampler), HRTIMER_MODE_ABS_PINNED_HARD);
	local_irq_enable();
}

static void sampler_cpu_down(struct lat *lat, struct lat_cpu *cpu)
{
	struct lat_sampler *sampler = &cpu->sampler;

	if (!sampler->lat)
		return;
	lat_nmi_stop(sampler);
	hrtimer_cancel(&sampler->timer);
	tasklet_kill(&sampler->tasklet);

	local_irq_disable();
	lat_hold_settle(sampler, U64_MAX);
	local_irq_enable();
	cancel_delayed_work_sync(&sampler->hold.tick);
	sampler->lat = NULL;
}

static u64 rate_of(u64 period)
{
	return period ? NSEC_PER_SEC / period : 0;
}

/* Zero gives up the instance's share of the rate. */
int lat_sampler_set_period(struct lat *lat, u64 period)
{
	u64 rate = total_rate - rate_of(lat->period) + rate_of(period);

	if (rate > MAX_RATE)
		return kt_refuse(lat->sink->instance, -EBUSY,
				 "with the other instances, that makes over %d samples a second",
				 MAX_RATE);
	total_rate = rate;
	WRITE_ONCE(lat->period, period);
	return 0;
}

static int sampler_start(struct lat *lat)
{
	int err;

	if (hrtimer_resolution > NSEC_PER_USEC)
		return kt_refuse(lat->sink->instance, -ENODEV,
				 "sampling needs high-resolution timers, and they are off");
	err = lat_sampler_set_period(lat, lat->period_us * NSEC_PER_USEC) ?:
									    lat_handlers_attach(lat);
	if (err)
		lat_sampler_set_period(lat, 0);
	return err;
}

static void sampler_stop(struct lat *lat)
{
	lat_handlers_detach(lat);
	lat_sampler_set_period(lat, 0);
}

const struct lat_method lat_sampled_method = {
	.name = "sampled",
	.start = sampler_start,
	.stop = sampler_stop,
	.cpu_up = sampler_cpu_up,
	.cpu_down = sampler_cpu_down,
};
