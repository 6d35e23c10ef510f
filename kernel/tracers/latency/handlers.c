// SPDX-License-Identifier: GPL-2.0-only
/*
 * Timing the handlers of interrupts, timers and tasklets.
 *
 * When a long handler is at last followed by a sample, or by the end of its
 * section, it has returned, and the stack shows only the code that it interrupted.
 */
#include <linux/hash.h>

#include "compat/irq.h"
#include "latency.h"

/* On PREEMPT_RT the rest run in threads, and do not nest. */
static __always_inline bool is_timed(void)
{
	return !IS_ENABLED(CONFIG_PREEMPT_RT) || irqs_disabled();
}

/* An interrupt can come at any point of these two, and leaves the depth as it found it. */
static void enter(struct lat *lat, unsigned long function)
{
	unsigned int depth, held = kt_probe_enter();
	struct lat_handlers *handlers = &this_cpu_ptr(lat->cpus)->handlers;

	if (is_timed()) {
		depth = handlers->depth++;
		barrier();
		if (depth < LAT_NESTING) {
			handlers->running[depth].function = function;
			handlers->running[depth].count =
				kt_preempt_count() - held * PREEMPT_DISABLE_OFFSET;
			handlers->running[depth].start = lat_now();
		}
	}
	kt_probe_exit();
}

static void consider(struct lat_handlers *handlers, struct lat_handler *handler)
{
	const struct lat_handler *longest = &handlers->longest;
	bool encloses;

	if (handler->start < handlers->since)
		return;
	handler->length = lat_now() - handler->start;
	/* The inner one has the more telling name, if it took most of the time. */
	encloses = longest->start >= handler->start;
	if (handler->length > longest->length << encloses)
		handlers->longest = *handler;
}

static void leave(struct lat *lat)
{
	struct lat_handlers *handlers;

	kt_probe_enter();
	handlers = &this_cpu_ptr(lat->cpus)->handlers;
	/* The depth is zero for a handler that was running before the probes came. */
	if (is_timed() && handlers->depth) {
		if (handlers->depth <= LAT_NESTING)
			consider(handlers, &handlers->running[handlers->depth - 1]);
		barrier();
		handlers->depth--;
	}
	kt_probe_exit();
}

void lat_blame_handler(struct lat_case *found, const struct lat_handler *handler)
{
	found->start_ip = handler->function;
	found->key = hash_long(handler->function, 32);
	found->count = handler->count;
	found->irqs_off |= !!(handler->count & HARDIRQ_MASK);
	found->stack.frames[0] = handler->function;
	found->stack.depth = 1;
}

static void on_irq(void *lat, int irq, struct irqaction *action)
{
	enter(lat, (unsigned long)action->handler);
}

static void after_irq(void *lat, int irq, struct irqaction *action, int result)
{
	leave(lat);
}

static void on_hrtimer(void *lat, struct hrtimer *timer, KT_EXPIRY_TIME now)
{
	enter(lat, (unsigned long)ACCESS_PRIVATE(timer, function));
}

static void after_hrtimer(void *lat, struct hrtimer *timer)
{
	leave(lat);
}

static void on_timer(void *lat, struct timer_list *timer, unsigned long clock)
{
	enter(lat, (unsigned long)timer->function);
}

static void after_timer(void *lat, struct timer_list *timer)
{
	leave(lat);
}

static void on_tasklet(void *lat, struct tasklet_struct *tasklet, void *function)
{
	enter(lat, (unsigned long)function);
}

static void after_tasklet(void *lat, struct tasklet_struct *tasklet, void *function)
{
	leave(lat);
}

static void on_call(void *lat, smp_call_func_t function, call_single_data_t *call)
{
	enter(lat, (unsigned long)function);
}

static void after_call(void *lat, smp_call_func_t function, call_single_data_t *call)
{
	leave(lat);
}

/* The function is not known, but the tracepoint's caller names the vector. */
static void on_vector(void *lat, int vector)
{
	enter(lat, _RET_IP_);
}

static void after_vector(void *lat, int vector)
{
	leave(lat);
}

/* The exit is attached first, so that no entry goes without one. */
#define PAIR(name, what)                                                                \
	{                                                                               \
		KT_PROBE(name##_exit, after_##what), KT_PROBE(name##_entry, on_##what), \
		{                                                                       \
		}                                                                       \
	}

static const struct kt_probe pairs[][3] = {
	PAIR(irq_handler, irq),	     PAIR(hrtimer_expire, hrtimer),	 PAIR(timer_expire, timer),
	PAIR(tasklet, tasklet),	     PAIR(csd_function, call),		 PAIR(irq_work, vector),
	PAIR(call_function, vector), PAIR(call_function_single, vector),
};

static bool exists(const struct kt_probe *pair)
{
	return pair[0].function && pair[1].function;
}

static void detach_first(struct lat *lat, unsigned int count)
{
	while (count--) {
		if (exists(pairs[count]))
			kt_probes_detach(pairs[count], lat);
	}
}

int lat_handlers_attach(struct lat *lat)
{
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(pairs); i++) {
		err = exists(pairs[i]) ? kt_probes_attach(lat->sink->instance, pairs[i], lat) : 0;
		if (err) {
			detach_first(lat, i);
			return err;
		}
	}
	return 0;
}

void lat_handlers_detach(struct lat *lat)
{
	detach_first(lat, ARRAY_SIZE(pairs));
}
