/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hooking calls together with their returns: for function_graph, the profiler
 * and the watch for slow calls. Each has its own hooks in each instance.
 *
 * A user's code is inlined into the handlers that the kernel calls. It masks
 * interrupts, so that what it notes for a task and what it writes to the ring
 * change as one.
 */
#ifndef _KT_RETURNS_H
#define _KT_RETURNS_H

#include <linux/hash.h>
#include <ktrail/functions.h>
#include <ktrail/stopwatch.h>
#include <ktrail/tracer.h>

#include "compat/returns.h"

/**
 * struct kt_caller - what is kept for a task, since task_struct has no room
 * @task: whose it is, from its first hooked call until it is freed
 * @value: the user's; it starts as zero
 * @open: calls that have yet to return
 * @overruns: kt_shadow_overruns(), as far as it has been accounted for
 */
struct kt_caller {
	struct task_struct *task;
	u64 value;
	u32 open;
	u32 overruns;
};

/**
 * struct kt_frame - what the kernel keeps for us from a call until its return
 * @caller: the task's entry
 * @start: from kt_stopwatch_start()
 * @saved: the user's
 */
struct kt_frame {
	struct kt_caller *caller;
	u64 start;
	u64 saved;
};

/**
 * struct kt_net - the hooks on one list of functions. A new list gets a new net.
 * @live: it takes new calls
 * @shift: brings a 64-bit hash down to an index of @callers
 * @sink: the instance's
 * @owner: its user
 * @callers: a hash table
 * @functions: the list
 * @unhooked: how many of those the kernel does not let us probe
 * @fprobe: the hook, or else
 * @kretprobes: the hooks
 * @nr_kretprobes: and how many they are
 */
struct kt_net {
	bool live;
	u32 shift;
	struct kt_sink *sink;
	struct kt_returns *owner;
	struct kt_caller *callers;
	struct kt_functions functions;
	u32 unhooked;
#if KT_USE_FPROBE
	struct fprobe fprobe;
#else
	struct kretprobe **kretprobes;
	u32 nr_kretprobes;
#endif
};

/**
 * struct kt_returns - a user of return hooks. It starts zeroed.
 * @net: its hooks, if it has any. Outside the mutex, read it under RCU.
 * @missed: calls and returns that were not seen, but for those that the kernel counts in @net
 */
struct kt_returns {
	struct kt_net *net;
	atomic_long_t missed;
};

struct kt_handlers;

/* returns.c: all but the last two need the core's mutex. */
const char *kt_returns_unavailable(void);
int kt_returns_selected(struct kt_instance *inst, struct kt_functions *functions);
int kt_returns_set(struct kt_instance *inst, struct kt_returns *returns,
		   const struct kt_handlers *handlers, struct kt_functions *functions);
void kt_returns_release(struct kt_returns *returns);
void kt_returns_losses(struct kt_returns *returns, unsigned long *missed, u32 *unhooked);
struct kt_caller *kt_caller_claim(struct kt_net *net);

/* fprobe.c or kretprobe.c. The kernel may still be in a handler after a detach. */
int kt_net_check(struct kt_instance *inst, const struct kt_functions *functions);
int kt_net_attach(struct kt_instance *inst, struct kt_net *net, const struct kt_handlers *handlers,
		  u32 threads);
void kt_net_detach(struct kt_net *net);
void kt_net_free(struct kt_net *net);
unsigned long kt_net_missed(const struct kt_net *net);

/*
 * A handler brackets with these whatever may call a hooked function, such as
 * a clock or a wake-up. Those calls are ours: they are neither shown nor missed.
 */
DECLARE_PER_CPU(u8, kt_own_level);

static __always_inline u8 kt_level(void)
{
	return in_nmi() ? 2 : 1;
}

static __always_inline u8 kt_own_calls_begin(void)
{
	u8 outer = raw_cpu_read(kt_own_level);

	raw_cpu_write(kt_own_level, kt_level());
	barrier();
	return outer;
}

static __always_inline void kt_own_calls_end(u8 outer)
{
	barrier();
	raw_cpu_write(kt_own_level, outer);
}

static __always_inline bool kt_is_own_call(void)
{
	return unlikely(raw_cpu_read(kt_own_level)) && raw_cpu_read(kt_own_level) == kt_level();
}

/* The preempt count that the hooked function has, given KT_ENTRY_HELD or KT_RETURN_HELD. */
static __always_inline u32 kt_callers_count(unsigned int held)
{
	return kt_preempt_count() - held * PREEMPT_DISABLE_OFFSET;
}

static __always_inline struct kt_caller *kt_caller_home(const struct kt_net *net,
							const struct task_struct *task)
{
	return &net->callers[(unsigned long)task * GOLDEN_RATIO_64 >> net->shift];
}

/* The running task's entry. NULL if the table is full, which counts as a missed call. */
static __always_inline struct kt_caller *kt_caller_get(struct kt_net *net)
{
	struct kt_caller *caller = kt_caller_home(net, current);

	return likely(READ_ONCE(caller->task) == current) ? caller : kt_caller_claim(net);
}

static __always_inline bool kt_net_takes_call(const struct kt_net *net, unsigned long ip)
{
	/* [live] pairs with the release in replace_net(): the user is ready for calls. */
	return likely(smp_load_acquire(&net->live)) && !kt_is_own_call() &&
	       !kt_is_called_on_return(ip) &&
	       kt_pid_passes(&net->sink->function_pids, current->pid);
}

/* A user opens the frame of each call whose return it wants, and closes it at that return. */
static __always_inline void kt_frame_open(struct kt_frame *frame, struct kt_caller *caller,
					  u64 start, u64 saved)
{
	*frame = (struct kt_frame){ caller, start, saved };
	if (KT_HAS_SHADOW_STACK && !caller->open)
		caller->overruns = kt_shadow_overruns();
	caller->open++;
}

static __always_inline void kt_count_overruns(struct kt_net *net, const struct kt_frame *frame)
{
	u32 overruns = kt_shadow_overruns();

	if (KT_HAS_SHADOW_STACK && unlikely(overruns != frame->caller->overruns))
		atomic_long_add(overruns - xchg(&frame->caller->overruns, overruns),
				&net->owner->missed);
}

static __always_inline void kt_frame_close(const struct kt_frame *frame, u64 value)
{
	frame->caller->value = value;
	frame->caller->open--;
}

/*
 * KT_DEFINE_HANDLERS(name, on_call, on_return) makes a struct kt_handlers of
 *   bool on_call(struct kt_net *net, unsigned long ip, struct kt_frame *frame);
 *   void on_return(struct kt_net *net, unsigned long ip, struct kt_frame *frame, u64 result);
 * The first returns whether it opened the frame. The second runs only if it did.
 */

#if KT_USE_FPROBE

#define KT_RETURNS_REMARK "on fprobe"

struct kt_handlers {
	typeof_member(struct fprobe, entry_handler) call;
	typeof_member(struct fprobe, exit_handler) ret;
};

#define KT_DEFINE_HANDLERS(name, on_call, on_return)                                         \
	static int name##_call(struct fprobe *probe, unsigned long ip, unsigned long parent, \
			       struct kt_fprobe_regs *regs, void *frame)                     \
	{                                                                                    \
		struct kt_net *net = container_of(probe, struct kt_net, fprobe);             \
                                                                                             \
		return !kt_net_takes_call(net, ip) || !on_call(net, ip, frame);              \
	}                                                                                    \
	static void name##_ret(struct fprobe *probe, unsigned long ip, unsigned long parent, \
			       struct kt_fprobe_regs *regs, void *frame)                     \
	{                                                                                    \
		struct kt_net *net = container_of(probe, struct kt_net, fprobe);             \
                                                                                             \
		kt_count_overruns(net, frame);                                               \
		on_return(net, ip, frame, kt_fprobe_value(regs));                            \
	}                                                                                    \
	static const struct kt_handlers name = { name##_call, name##_ret }

#else

/* Each is registered by itself, has its own pool, and lengthens the kernel's search for the rest. */
#define KT_MAX_KRETPROBES 1024
#define KT_RETURNS_REMARK "on kretprobes, for at most " __stringify(KT_MAX_KRETPROBES) " functions"

struct kt_handlers {
	kretprobe_handler_t call;
	kretprobe_handler_t ret;
};

struct kt_kretprobe {
	struct kretprobe probe;
	struct kt_net *net;
	unsigned long ip;
};

/* NULL if it is being unregistered. */
static __always_inline struct kt_kretprobe *kt_kretprobe_of(struct kretprobe_instance *instance)
{
	return container_of(get_kretprobe(instance), struct kt_kretprobe, probe);
}

#define KT_DEFINE_HANDLERS(name, on_call, on_return)                                      \
	static int name##_call(struct kretprobe_instance *instance, struct pt_regs *regs) \
	{                                                                                 \
		struct kt_kretprobe *hook = kt_kretprobe_of(instance);                    \
                                                                                          \
		return !hook || !kt_net_takes_call(hook->net, hook->ip) ||                \
		       !on_call(hook->net, hook->ip, (void *)instance->data);             \
	}                                                                                 \
	static int name##_ret(struct kretprobe_instance *instance, struct pt_regs *regs)  \
	{                                                                                 \
		struct kt_kretprobe *hook = kt_kretprobe_of(instance);                    \
                                                                                          \
		if (hook)                                                                 \
			on_return(hook->net, hook->ip, (void *)instance->data,            \
				  regs_return_value(regs));                               \
		return 0;                                                                 \
	}                                                                                 \
	static const struct kt_handlers name = { name##_call, name##_ret }

#endif /* KT_USE_FPROBE */

#endif /* _KT_RETURNS_H */
