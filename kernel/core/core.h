/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Instances, and what the files of the core share.
 *
 * Locks, outermost first:
 *   a folder's inode lock
 *   kt_mutex			all configuration, of all instances
 *   kt_instance.buffer_sem	read: readers; write: clearing and resizing
 *   the CPU hotplug lock	which rings have pages
 *   kt_instance.tail_lock	where the consumers stand
 *
 * Functions need kt_mutex unless their comment says otherwise. The module
 * notifiers take it, so nothing may request a module while holding it.
 */
#ifndef _KT_CORE_H
#define _KT_CORE_H

#include <linux/cpumask.h>
#include <linux/irq_work.h>
#include <linux/kref.h>
#include <linux/mutex.h>
#include <linux/rwsem.h>
#include <linux/wait.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>
#include <ktrail/tracer.h>

#include "core/tasks.h"
#include "core/trigger.h"
#include "functions/functions.h"
#include "ring/ring.h"

#define KT_MAX_INSTANCES 4096
#define KT_MAX_PLUGINS 64
#define KT_ALL_CPUS (-1)

/* buffer_size_kb counts in ftrace's pages. Each is one of ours. */
#define KT_NOMINAL_PAGE 4080
#define KT_INITIAL_KB 1408

struct kt_clock {
	const char *name;
	u64 (*read)(void);
	bool in_ns;
};

/* The memory behind a ring. */
struct kt_area {
	struct kt_page *pages;
	struct page **frames;
	u32 nr_pages;
};

struct kt_cpu_buffer {
	struct kt_ring ring;
	struct kt_cursor tail; /* the consumer's position, under tail_lock */
	struct kt_area area;
};

/**
 * struct kt_buffer - a ring for each CPU
 * @cpus: the rings
 * @plugins: a bit for each plugin whose records it may hold
 * @generation: changes when it is cleared, which ends its readers
 * @allocated: its online CPUs have pages
 */
struct kt_buffer {
	struct kt_cpu_buffer __percpu *cpus;
	u64 plugins;
	unsigned long generation;
	bool allocated;
};

enum kt_pid_list {
	KT_FUNCTION_PIDS,
	KT_FUNCTION_NOTRACE_PIDS,
	KT_EVENT_PIDS,
	KT_EVENT_NOTRACE_PIDS,
	KT_NR_PID_LISTS
};

/* Why the write in progress was refused, until it is logged. */
struct kt_refusal {
	char reason[200];
	const char *source; /* instead of the file's name */
	int column;
};

/**
 * struct kt_instance - a tracer, its settings and its buffers
 * @sink: what hooks read
 * @ref: inodes, and the registry, keep the struct
 * @name: its folder's name; NULL for the root
 * @id: its key in kt_instances
 * @removed: only the struct is left
 * @open_files: these keep it from being removed
 * @holders: so do these other instances, whose hooks act on it
 * @buffers: the live one and the spare, in either order
 * @buffer_sem: held to read them
 * @tail_lock: protects each &kt_cpu_buffer.tail
 * @nr_pages: the size of each CPU's rings
 * @cpumask: tracing_cpumask
 * @consumed: the CPUs that have a consuming reader
 * @clock: trace_clock
 * @on: tracing_on
 * @pauses: how many readers have paused it
 * @snapshot_ready: the spare buffer may be swapped in
 * @snapshot_users: how many tracers and triggers need the spare buffer
 * @waiters: readers waiting for records
 * @waker: wakes them, on behalf of a writer
 * @recheck: wakes them once no writer can have missed that they wait
 * @tracer: current_tracer
 * @plugin: the slot of its plugin
 * @pinned: a bit for each plugin whose module it holds
 * @kept: a bit for each plugin that has hooks beside the current tracer
 * @states: each plugin's state, once used
 * @sets: the sets of functions
 * @function_triggers: the triggers of set_ftrace_filter
 * @events: a &struct kt_event_state for each event in use, by its index
 * @following: the probes that keep the PID lists up to date are attached
 * @stack_users: how many tracers, options and triggers take stacks
 * @holds_stacks: it holds the stack table
 * @refusal: see above
 * @errors: error_log
 */
struct kt_instance {
	struct kt_sink sink;
	struct kref ref;
	const char *name;
	u32 id;
	bool removed;
	unsigned int open_files;
	unsigned int holders;

	struct kt_buffer buffers[2];
	struct rw_semaphore buffer_sem;
	spinlock_t tail_lock; /* see above */
	u32 *nr_pages;
	cpumask_var_t cpumask;
	cpumask_var_t consumed;
	const struct kt_clock *clock;
	int on;
	unsigned int pauses;
	bool snapshot_ready;
	unsigned int snapshot_users;

	wait_queue_head_t waiters;
	struct irq_work waker;
	struct work_struct recheck;

	const struct kt_tracer *tracer;
	int plugin;
	u64 pinned;
	u64 kept;
	void *states[KT_MAX_PLUGINS];

	struct kt_set sets[KT_NR_SETS];
	struct list_head function_triggers;
	struct xarray events;
	bool following;
	unsigned int stack_users;
	bool holds_stacks;

	struct kt_refusal refusal;
	struct list_head errors;
};

/* instance.c */
extern struct mutex kt_mutex;
extern struct xarray kt_instances;
extern struct kt_instance *kt_root;

/* Set on the instances that have the option copy_trace_marker. */
#define KT_COPIES_MARKERS XA_MARK_1

#define kt_for_each_instance(index, inst) xa_for_each(&kt_instances, index, inst)

struct kt_instance *kt_instance_create(const char *name);
void kt_instance_remove(struct kt_instance *inst);
void kt_instance_put(struct kt_instance *inst); /* needs no lock */

/* area.c */
int kt_area_alloc(struct kt_area *area, u32 nr_pages, int cpu);
void kt_area_free(struct kt_area *area);

/* buffer.c */
#define kt_for_each_buffer(buffer, inst) \
	for ((buffer) = (inst)->buffers; (buffer) < (inst)->buffers + 2; (buffer)++)

static inline struct kt_cpu_buffer *kt_cpu_buffer(struct kt_buffer *buffer, int cpu)
{
	return per_cpu_ptr(buffer->cpus, cpu);
}

static inline struct kt_ring *kt_buffer_ring(struct kt_buffer *buffer, int cpu)
{
	return &kt_cpu_buffer(buffer, cpu)->ring;
}

/* These two need no lock, but a trigger can swap them at any time. */
static inline struct kt_buffer *kt_live(struct kt_instance *inst)
{
	return &inst->buffers[READ_ONCE(inst->sink.rings) != &inst->buffers[0].cpus->ring];
}

static inline struct kt_buffer *kt_spare(struct kt_instance *inst)
{
	return &inst->buffers[kt_live(inst) == inst->buffers];
}

/* The CPU @which, or all for KT_ALL_CPUS. */
static inline const struct cpumask *kt_cpus(int which)
{
	return which == KT_ALL_CPUS ? cpu_possible_mask : cpumask_of(which);
}

int kt_buffers_create(struct kt_instance *inst);
void kt_buffers_destroy(struct kt_instance *inst);
void kt_buffers_configure(struct kt_instance *inst);
int kt_buffers_expand(struct kt_instance *inst);
int kt_buffers_resize(struct kt_instance *inst, int which, u32 nr_pages);
void kt_buffers_set_clock(struct kt_instance *inst, const struct kt_clock *clock);
void kt_buffer_clear(struct kt_instance *inst, struct kt_buffer *buffer, int which);
bool kt_buffer_is_used(struct kt_buffer *buffer);
int kt_snapshot_alloc(struct kt_instance *inst);
int kt_snapshot_free(struct kt_instance *inst);
int kt_buffers_cpu_prepare(unsigned int cpu);

/* write.c: these need no lock. */
void kt_wait_for_writers(void);
void kt_forget_task(struct kt_instance *inst, u32 pid);
void kt_forget_tasks(struct kt_instance *inst);

/* wait.c: these need no lock. */
void kt_wait_init(struct kt_instance *inst);
void kt_wait_destroy(struct kt_instance *inst);
bool kt_readable(struct kt_instance *inst, int which, unsigned int percent);
int kt_wait(struct kt_instance *inst, int which, unsigned int percent, const int *may_wait);

/* clock.c: these need no lock. */
extern const struct kt_clock kt_clocks[];
void kt_clock_init(void);
bool kt_clock_is_inline(const struct kt_clock *clock);
u64 kt_clock_scale(const struct kt_clock *clock);

/* options.c */
struct kt_option_info {
	const char *name;
	const char *help;
	bool initial;
};

extern const struct kt_option_info kt_options[KT_NR_OPTIONS];
u64 kt_initial_options(void);
int kt_options_set(struct kt_instance *inst, u64 options);

/* plugin.c */
#define KT_NOT_LOADED "its module is not installed for this kernel, or failed to load"

extern struct kt_plugin *kt_plugins[KT_MAX_PLUGINS];
extern u32 kt_plugin_serials[KT_MAX_PLUGINS];
extern const char *const kt_shipped_tracers[];
extern const char *const kt_shipped_folders[];

void kt_plugin_request(const char *name); /* without kt_mutex */
const struct kt_tracer *kt_tracer_find(const char *name, int *slot);
void *kt_plugin_state(struct kt_instance *inst, int slot);
void kt_plugin_release_state(struct kt_instance *inst, int slot);
const struct kt_record_type *kt_plugin_type(u16 id); /* needs only a pin */

static inline bool kt_knob_is_number(const struct kt_knob *knob)
{
	return !knob->show && !knob->set && !knob->read;
}

static inline u64 *kt_knob_value(const struct kt_knob *knob, void *state)
{
	return state + knob->offset;
}

/* tracer.c */
extern struct kt_plugin kt_nop_plugin;
int kt_tracer_select(struct kt_instance *inst, const char *name);
void kt_tracer_stop(struct kt_instance *inst);
int kt_tracer_update(struct kt_instance *inst, enum kt_change change);
int kt_functions_check(struct kt_instance *inst);
int kt_functions_changed(struct kt_instance *inst);
void kt_update_pins(struct kt_instance *inst);

/* pids.c */
unsigned long **kt_pid_list(struct kt_instance *inst, enum kt_pid_list list);
int kt_pids_set(struct kt_instance *inst, enum kt_pid_list list, unsigned long *pids);
int kt_pids_follow(struct kt_instance *inst);

/* modules.c: these take kt_mutex themselves. */
int kt_follow_modules(void);
void kt_unfollow_modules(void);

/* errors.c */
void kt_error_log(struct kt_instance *inst, const char *file, const char *command, int error);
void kt_errors_show(struct kt_instance *inst, struct seq_file *m);
void kt_errors_clear(struct kt_instance *inst);

/* borrow.c: these need no lock. */
const struct cred *kt_act_as_kernel(void);
void kt_act_as(const struct cred *user);
bool kt_kernel_file_exists(const char *fs_name, const char *path);
char *kt_read_kernel_file(const char *fs_name, const char *path);

#endif /* _KT_CORE_H */
