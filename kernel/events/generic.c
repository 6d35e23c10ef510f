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

#ifdef CONFIG_PERF_EVENTS

struct kt_counter {
	struct perf_event *event;
	unsigned int boot; /* which of its CPU's lives it was made in */
};

static DEFINE_PER_CPU(unsigned int, boots);
static enum cpuhp_state online_state;

static noinline void take_event(struct kt_event_state *state, const struct perf_raw_frag *raw,
				struct pt_regs *regs)
{
	const struct trace_entry *common = raw->data;
	u32 context = kt_hook_context(1);

	/* perf has disabled interrupts since it noted their state. */
	if (!(common->flags & KT_FLAG_IRQS_OFF))
		context = kt_context_unmasked(context);
	if (kt_event_is_plain(state))
		kt_write_in(state->sink, context, state->type, common + 1,
			    raw->size - sizeof(*common));
	else
		kt_emit_slow(state, common + 1, raw->size - sizeof(*common), context, KT_NO_PID,
			     instruction_pointer(regs));
}

/* The flags that most events have at most, as a head word. */
#define USUAL_FLAGS (KT_FLAG_IRQS_OFF | KT_FLAG_BH_OFF)

static __always_inline u32 usual_head(u32 flags, u32 depth)
{
	return depth << KT_HEAD_DEPTH_BIT |
	       (~flags & KT_FLAG_IRQS_OFF) * (KT_HEAD_IRQS_ON / KT_FLAG_IRQS_OFF) |
	       (flags & KT_FLAG_BH_OFF) * (KT_HEAD_SOFTIRQ * 2 / KT_FLAG_BH_OFF);
}

/*
 * perf's share leaves little to spend before ftrace would be the cheaper, so
 * the usual event is written with no call. perf has noted its context, and has
 * padded it to four bytes past a multiple of eight.
 */
static void on_overflow(struct perf_event *event, struct perf_sample_data *sample,
			struct pt_regs *regs)
{
	struct kt_event_state *state = event->overflow_handler_context;
	const struct perf_raw_frag *raw = &sample->raw->frag;
	const struct trace_entry *common = raw->data;
	u32 depth = common->preempt_count - PREEMPT_DISABLE_OFFSET;
	size_t size = raw->size - sizeof(*common);
	const void *from = common + 1;
	struct kt_slot slot;

	if (unlikely(!kt_event_is_plain(state) || common->flags & ~USUAL_FLAGS || depth > 7 ||
		     size % 8 != 4 ||
		     !kt_ring_try(kt_sink_ring(state->sink), common->pid,
				  usual_head(common->flags, depth), state->type, size, &slot))) {
		take_event(state, raw, regs);
		return;
	}
	memcpy(slot.data, from, 4);
	while (size > 4) {
		size -= 8;
		memcpy(slot.data + size, from + size, 8);
	}
	kt_commit(slot);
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
