// SPDX-License-Identifier: GPL-2.0-only
/*
 * The generic route: a perf counter on each CPU, which overflows at each event
 * and hands over the record that the kernel made of it.
 *
 * A counter dies when its CPU goes down. A new one cannot be made in a hotplug
 * callback, since that takes event_mutex, whose holders wait for the hotplug
 * lock. So a work item makes it, as soon as the CPU is up.
 */
#include <linux/cpuhotplug.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "events/emit.h"
#include "ring/decode.h"

#ifdef CONFIG_PERF_EVENTS

struct kt_counter {
	struct perf_event *event;
	unsigned int boot; /* which of its CPU's lives it was made in */
};

static DEFINE_PER_CPU(unsigned int, boots);
static enum cpuhp_state online_state;

/* The top byte of a head word for each value of the kernel's flags, if there is one. */
#define NO_HEAD U8_MAX
static u8 heads[256] __ro_after_init;

static void __init invert_head_flags(void)
{
	int head;

	memset(heads, NO_HEAD, sizeof(heads));
	/* The lowest of those with the same flags says nothing else. */
	for (head = U8_MAX; head >= 0; head--)
		heads[kt_head_flags[head]] = head;
}

/* @regs is needed only by an event that is not plain. */
static noinline void take_event(struct kt_event_state *state, const struct perf_raw_frag *raw,
				struct pt_regs *regs)
{
	const struct trace_entry *common = raw->data;
	u32 context = kt_hook_context(1);

	/* perf has disabled interrupts since it noted their state. */
	if (!(common->flags & KT_FLAG_IRQS_OFF))
		context = kt_context_unmasked(context);
	if (regs)
		kt_emit_slow(state, common + 1, raw->size - sizeof(*common), context, KT_NO_PID,
			     instruction_pointer(regs));
	else
		kt_write_in(state->sink, context, state->type, common + 1,
			    raw->size - sizeof(*common));
}

/*
 * perf's share leaves little to spend before ftrace would be the cheaper, so
 * the usual event is written with no call. perf has noted its context, and has
 * padded it to four bytes past a multiple of eight.
 */
static noinline void take_plain(struct kt_event_state *state, const struct perf_raw_frag *raw)
{
	const struct trace_entry *common = raw->data;
	u32 depth = common->preempt_count - PREEMPT_DISABLE_OFFSET, head = heads[common->flags];
	size_t size = ALIGN_DOWN(raw->size, 4) - sizeof(*common);
	const void *from = common + 1;
	struct kt_slot slot;

	if (unlikely(head == NO_HEAD || depth > 7 ||
		     !kt_ring_try(kt_sink_ring(state->sink), common->pid,
				  head << KT_FLAGS_BYTE_BIT | depth << KT_HEAD_DEPTH_BIT,
				  state->type, size, &slot))) {
		take_event(state, raw, NULL);
		return;
	}
	memcpy(slot.data, from, 4);
	while (size > 4) {
		size -= 8;
		memcpy(slot.data + size, from + size, 8);
	}
	kt_commit(slot);
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *sample,
			struct pt_regs *regs)
{
	struct kt_event_state *state = event->overflow_handler_context;

	if (likely(kt_event_is_plain(state)))
		take_plain(state, &sample->raw->frag);
	else
		take_event(state, &sample->raw->frag, regs);
}

static struct perf_event *create_counter(struct kt_event_state *state, int cpu)
{
	/* Without PERF_SAMPLE_PERIOD, an event that carries a count overflows that many times. */
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = state->layout->id,
		.sample_period = 1,
		.sample_type = PERF_SAMPLE_RAW | PERF_SAMPLE_PERIOD,
	};
	const struct cred *user = kt_act_as_kernel();
	struct perf_event *event;

	if (!user)
		return ERR_PTR(-ENOMEM);
	event = perf_event_create_kernel_counter(&attr, cpu, NULL, on_overflow, state);
	kt_act_as(user);
	return event;
}

/* Give each CPU that is up a counter of this life. */
static int renew_counters(struct kt_event_state *state)
{
	int cpu;

	for_each_online_cpu(cpu) {
		struct kt_counter *counter = &state->counters[cpu];
		unsigned int boot = READ_ONCE(per_cpu(boots, cpu));
		struct perf_event *event;

		if (counter->event && counter->boot == boot)
			continue;
		event = create_counter(state, cpu);
		/* It is on its way down, or on its way up and will come back here. */
		if (PTR_ERR(event) == -ENODEV)
			continue;
		if (IS_ERR(event))
			return PTR_ERR(event);
		if (counter->event)
			perf_event_release_kernel(counter->event);
		*counter = (struct kt_counter){ event, boot };
	}
	return 0;
}

void kt_generic_detach(struct kt_event_state *state)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		if (state->counters[cpu].event)
			perf_event_release_kernel(state->counters[cpu].event);
	}
	kfree(state->counters);
	state->counters = NULL;
}

int kt_generic_attach(struct kt_event_state *state)
{
	int err;

	state->counters = kcalloc(nr_cpu_ids, sizeof(*state->counters), GFP_KERNEL);
	if (!state->counters)
		return -ENOMEM;
	err = renew_counters(state);
	if (err)
		kt_generic_detach(state);
	if (err && err != -ENOMEM)
		kt_refuse(state->sink->instance, err, "the kernel refused a counter for %s: %pe",
			  state->layout->event->name, ERR_PTR(err));
	return err;
}

static void renew_all(struct work_struct *work)
{
	struct kt_event_state *state;
	struct kt_instance *inst;
	unsigned long i, j;

	mutex_lock(&kt_mutex);
	kt_for_each_instance(i, inst) {
		xa_for_each(&inst->events, j, state) {
			if (state->counters)
				kt_error_log(inst, "events", state->layout->event->name,
					     renew_counters(state));
		}
	}
	mutex_unlock(&kt_mutex);
}

static DECLARE_WORK(renew_work, renew_all);

static int cpu_came_up(unsigned int cpu)
{
	WRITE_ONCE(per_cpu(boots, cpu), per_cpu(boots, cpu) + 1);
	queue_work_on(cpu, system_highpri_wq, &renew_work);
	return 0;
}

int __init kt_generic_init(void)
{
	int state =
		cpuhp_setup_state_nocalls(CPUHP_AP_ONLINE_DYN, "ktrail:online", cpu_came_up, NULL);

	invert_head_flags();
	online_state = state;
	return min(state, 0);
}

void kt_generic_exit(void)
{
	cpuhp_remove_state_nocalls(online_state);
	cancel_work_sync(&renew_work);
}

#else /* !CONFIG_PERF_EVENTS */

int kt_generic_attach(struct kt_event_state *state)
{
	return kt_refuse(state->sink->instance, -ENODEV, "%s needs CONFIG_PERF_EVENTS",
			 state->layout->event->name);
}

void kt_generic_detach(struct kt_event_state *state)
{
}

int __init kt_generic_init(void)
{
	return 0;
}

void kt_generic_exit(void)
{
}

#endif
