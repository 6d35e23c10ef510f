/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The latency tracers. A method (wakeup.c, exact.c or sampler.c) finds cases.
 * It gives the length of each to lat_count(), and describes the few that matter
 * to lat_report(). Times are nanoseconds of CLOCK_MONOTONIC.
 */
#ifndef _KT_LATENCY_H
#define _KT_LATENCY_H

#include <linux/hrtimer.h>
#include <linux/interrupt.h>
#include <linux/timekeeping.h>
#include <linux/workqueue.h>
#include <ktrail/probe.h>
#include <ktrail/stack.h>
#include <ktrail/tracer.h>

#define LAT_BUCKETS 32
#define LAT_CULPRITS 64
#define LAT_RUNNERS 4
#define LAT_SLICES 64
#define LAT_NESTING 6
#define LAT_ON_HOLD 8

/* What a tracer watches: the things that a section holds off, or a class of tasks. */
enum lat_kind {
	LAT_IRQS = BIT(0),
	LAT_PREEMPT = BIT(1),
	LAT_SOFTIRQS = BIT(2),
	LAT_WAKEUP = BIT(3),
	LAT_ONLY_RT = BIT(4),
	LAT_ONLY_DL = BIT(5),
};

struct lat_task {
	char name[TASK_COMM_LEN];
	pid_t pid;
	uid_t uid;
	s16 prio;
	s8 nice;
	u8 policy;
	u8 rt_priority;
	char state;
};

struct lat_stack {
	unsigned long depth;
	unsigned long frames[KT_STACK_DEPTH];
};

/**
 * struct lat_case - one section, or one wait for a CPU
 * @length: how long it took
 * @error: the most by which that can be wrong
 * @age: how long it was held before it was reported
 * @start_ip: where a section began, if that is known
 * @key: equal for cases with the same culprit
 * @cpu: where it ended
 * @count: the culprit's kt_preempt_count()
 * @irqs_off: the culprit had interrupts off
 * @waiter: the task that waited; its PID is zero for a section
 * @task: the culprit
 * @stack: the culprit's stack. A record ends with its last frame.
 */
struct lat_case {
	u64 length;
	u64 error;
	u64 age;
	unsigned long start_ip;
	u32 key;
	u32 cpu;
	u32 count;
	bool irqs_off;
	struct lat_task waiter;
	struct lat_task task;
	struct lat_stack stack;
};

/* One end of a wait: the task that ran the tracepoint. */
struct lat_event {
	u32 cpu;
	u32 count;
	struct lat_task task;
	struct lat_stack stack;
};

struct lat_runner {
	u64 time;
	struct lat_task task;
	struct lat_stack stack;
};

/* The whole story of a wait, kept only for the worst. Runners come longest first. */
struct lat_wait {
	u32 target_cpu;
	struct lat_event wake;
	struct lat_event arrival;
	struct lat_runner runners[LAT_RUNNERS];
};

struct lat_worst {
	struct lat_case found;
	struct lat_wait wait;
};

struct lat_culprit {
	u64 cases;
	u64 total;
	struct lat_case worst;
};

/* What all CPUs share, under @lock: see lat_lock(). */
struct lat_results {
	arch_spinlock_t lock;
	struct lat_worst worst;
	unsigned int nr_culprits;
	struct lat_culprit culprits[LAT_CULPRITS];
};

enum lat_counter {
	LAT_OVER,
	LAT_UNRANKED,
	LAT_UNTIMED,
	LAT_NOT_CODE,
	LAT_STOLEN,
	LAT_NR_COUNTERS
};

/* Bucket 0 is for under 1 us, and bucket n for from 2^(n-1) us. */
struct lat_counts {
	u64 buckets[LAT_BUCKETS];
	u64 counters[LAT_NR_COUNTERS];
};

struct lat_handler {
	u64 start;
	u64 length;
	unsigned long function;
	u32 count;
};

/* The handlers that are running, and the longest that has run wholly after @since. */
struct lat_handlers {
	u64 since;
	unsigned int depth;
	struct lat_handler running[LAT_NESTING];
	struct lat_handler longest;
};

/* @off has a bit of &enum lat_kind for each thing that is held off now. */
struct lat_exact {
	bool active;
	bool idle;
	u8 off;
	u64 start;
	unsigned long start_ip;
	struct lat_case found;
};

/**
 * struct lat_run - the samples so far of one section
 * @open: there is such a section
 * @has_candidate: @candidate is from the last sample
 * @pid: the task at the last sample
 * @switches: its count of context switches then
 * @samples: how many samples came on time
 * @first: the section had begun by this time
 * @slack: and had not begun this long before
 * @last: it had not ended by this time
 * @gap: the longest that it kept a sample waiting
 * @steal: lat_steal_clock() before it
 * @candidate: a description that is yet to prove to be from the section's inside
 * @found: the best description
 */
struct lat_run {
	bool open;
	bool has_candidate;
	pid_t pid;
	unsigned long switches;
	u64 samples;
	u64 first;
	u64 slack;
	u64 last;
	u64 gap;
	u64 steal;
	struct lat_case candidate;
	struct lat_case found;
};

/* What an NMI saw while the sample for @due was overdue. */
struct lat_nmi {
	struct perf_event *event;
	u64 due;
	u32 count;
	struct lat_stack stack;
};

/* Sections that wait for the kernel to account any time that was stolen during them. */
struct lat_hold {
	struct delayed_work tick;
	unsigned int head;
	unsigned int tail;
	struct lat_held {
		u64 until;
		u64 steal;
		struct lat_case found;
	} cases[LAT_ON_HOLD];
};

/* The last sample was at @last, when lat_steal_clock() was @steal. The next is for @due. */
struct lat_sampler {
	struct lat *lat;
	struct hrtimer timer;
	struct tasklet_struct tasklet;
	u64 last;
	u64 due;
	u64 steal;
	struct lat_run run;
	struct lat_nmi nmi;
	struct lat_hold hold;
};

/* A turn on a CPU. It lasts until the next starts. */
struct lat_slice {
	u64 start;
	char name[TASK_COMM_LEN];
	pid_t pid;
	u32 stack;
};

struct lat_schedule {
	unsigned int head;
	struct lat_slice slices[LAT_SLICES];
	struct lat_worst scratch;
};

/* Part of a wait: on one CPU's run queue. */
struct lat_stay {
	u64 from;
	u64 to;
	u32 cpu;
};

/* What a CPU needs to find cases. It is zero when a tracer starts. */
struct lat_cpu {
	struct lat_handlers handlers;
	union {
		struct lat_exact exact;
		struct lat_sampler sampler;
		struct lat_schedule schedule;
	};
};

/**
 * struct lat_method - a way to find cases
 * @name: for reports
 * @start: attach hooks
 * @stop: detach them
 * @cpu_up: optional: on a CPU of tracing_cpumask, after @start or when it comes up
 * @cpu_down: the reverse, on any CPU
 */
struct lat_method {
	const char *name;
	int (*start)(struct lat *lat);
	void (*stop)(struct lat *lat);
	void (*cpu_up)(struct lat *lat, struct lat_cpu *cpu);
	void (*cpu_down)(struct lat *lat, struct lat_cpu *cpu);
};

/**
 * struct lat - the plugin's state in an instance
 * @sink: the instance's
 * @cpus: see above
 * @counts: the histograms
 * @results: see above. It is allocated last, and lasts as long as this does.
 * @kind: &enum lat_kind bits of the last tracer to start
 * @method: that tracer's method
 * @running: it is still selected
 * @floor: what stands in for a tracing_thresh of zero
 * @period: the sampling period in force
 * @nmi_asked: the NMI knob in force
 * @nmi_cpus: how many CPUs have an NMI source
 * @waiters: the tasks that have been woken, and have not yet run
 * @action: what crossing the threshold does, or NULL
 * @hotplug: its entry in the CPU hotplug state
 * @mask: tracing_cpumask
 * @period_us: a knob
 * @nmi: a knob
 * @max_culprits: a knob
 * @choice: the method knob; NULL for the best there is
 */
struct lat {
	struct kt_sink *sink;
	struct lat_cpu __percpu *cpus;
	struct lat_counts __percpu *counts;
	struct lat_results *results;
	unsigned int kind;
	const struct lat_method *method;
	bool running;
	u64 floor;
	u64 period;
	bool nmi_asked;
	atomic_t nmi_cpus;
	struct lat_waiters *waiters;
	struct lat_action *action;
	struct hlist_node hotplug;
	const struct cpumask *mask;

	u64 period_us;
	u64 nmi;
	u64 max_culprits;
	const struct lat_method *choice;
};

extern const struct lat_method lat_wakeup_method, lat_exact_method, lat_sampled_method;
extern struct kt_record_type lat_types[];

static __always_inline u64 lat_now(void)
{
	return ktime_get_mono_fast_ns();
}

static __always_inline void lat_tally(struct lat *lat, enum lat_counter counter)
{
	this_cpu_inc(lat->counts->counters[counter]);
}

/* Cases this long are logged, ranked and acted on. */
static __always_inline u64 lat_threshold(const struct lat *lat)
{
	return READ_ONCE(lat->sink->thresh_ns) ?: lat->floor;
}

/* Count a case on this CPU, with preemption off. Returns whether it is worth a lat_report(). */
static __always_inline bool lat_count(struct lat *lat, u64 length)
{
	const struct kt_sink *sink = lat->sink;

	if (!kt_sink_is_open(sink))
		return false;
	this_cpu_inc(lat->counts->buckets[min(fls64(length / NSEC_PER_USEC), LAT_BUCKETS - 1)]);
	return length >= lat_threshold(lat) ||
	       (length > READ_ONCE(sink->max_latency_ns) && !READ_ONCE(sink->thresh_ns));
}

/* results.c */
int lat_results_alloc(struct lat *lat);
void lat_results_free(struct lat *lat);
void lat_results_clear(struct kt_instance *inst, void *state);
void lat_name_task(struct lat_task *out, struct task_struct *task);
u32 lat_hash_frames(const unsigned long *frames, unsigned int depth, u32 seed);
void lat_report(struct lat *lat, const struct lat_case *found, const struct lat_wait *wait);
bool lat_copy_worst(struct lat *lat, struct lat_worst *worst);
unsigned int lat_copy_culprits(struct lat *lat, struct lat_culprit *culprits);

/* action.c */
void lat_act(struct lat *lat, u64 length);
void lat_action_rearm(struct lat *lat);
void lat_action_release(struct kt_instance *inst, struct lat *lat);
int lat_action_show(struct kt_instance *inst, void *state, struct seq_file *m);
int lat_action_store(struct kt_instance *inst, void *state, char *text);

/* handlers.c */
int lat_handlers_attach(struct lat *lat);
void lat_handlers_detach(struct lat *lat);
void lat_blame_handler(struct lat_case *found, const struct lat_handler *handler);

static __always_inline void lat_handlers_restart(struct lat_handlers *handlers, u64 now)
{
	handlers->since = now;
	handlers->longest.length = 0;
}

/* The handler that took most of the last @length, or NULL. */
static inline const struct lat_handler *lat_long_handler(struct lat_handlers *handlers, u64 length)
{
	return handlers->longest.length > length / 2 ? &handlers->longest : NULL;
}

/* exact.c */
bool lat_can_be_exact(unsigned int kind);

/* sampler.c */
int lat_sampler_set_period(struct lat *lat, u64 period);

/* nmi.c */
void lat_nmi_start(struct lat_sampler *sampler);
void lat_nmi_stop(struct lat_sampler *sampler);

/* steal.c */
u64 lat_steal_clock(void);
void lat_hold_init(struct lat_hold *hold);
void lat_hold_add(struct lat_sampler *sampler, const struct lat_case *found, u64 steal);
void lat_hold_settle(struct lat_sampler *sampler, u64 now);

/* runners.c */
void lat_find_runners(struct lat *lat, const struct lat_stay *stay, struct lat_runner *runners);
void lat_load_stack(struct lat_stack *stack, u32 id);

/* report.c */
const char *lat_context_name(u32 count);
void lat_put_task(struct kt_printer *p, const struct lat_task *task);
void lat_put_method(struct kt_printer *p, const struct lat *lat);
void lat_print_header(struct kt_printer *p, void *state);

/* files.c */
int lat_summary_show(struct kt_instance *inst, void *state, struct seq_file *m);
int lat_histogram_show(struct kt_instance *inst, void *state, struct seq_file *m);
int lat_culprits_show(struct kt_instance *inst, void *state, struct seq_file *m);

#endif /* _KT_LATENCY_H */
