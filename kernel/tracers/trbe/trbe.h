/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The TRBE tracers.
 *
 * A CPU's memory is a ring of segments. The hardware is given one at a time, the
 * window. When it is done with one, the extents that hold trace are queued for
 * the reader, who gives the segment back. Trace is copied only by the reader.
 *
 * Apart from the reader's end of that queue, a &struct trbe_cpu is changed only
 * by its own CPU with interrupts off, or while it is %TRBE_OFF.
 */
#ifndef _KT_TRBE_H
#define _KT_TRBE_H

#include <linux/irq_work.h>
#include <linux/mutex.h>
#include <linux/wait.h>
#include <ktrail/tracer.h>
#include <ktrail/trbe.h>

#include "hw.h"

#define TRBE_UNTESTED "never run on hardware, only on a software model"
#define TRBE_NOT_ARM "only Arm CPUs have a TRBE (" TRBE_UNTESTED ")"
#define TRBE_SET_FIRST "this cannot change while the trbe tracer runs"

/* The values of the knobs that take a word. The first of each is the default. */
enum trbe_mode {
	TRBE_AUTO,
	TRBE_FILL,
	TRBE_WRAP,
	TRBE_CIRCULAR
};

enum trbe_trigger {
	TRBE_TRIGGER_STOP,
	TRBE_TRIGGER_INTERRUPT,
	TRBE_TRIGGER_IGNORE
};

enum trbe_timestamp {
	TRBE_VIRTUAL,
	TRBE_PHYSICAL,
	TRBE_GUEST_PHYSICAL,
	TRBE_NO_TIMESTAMP
};

/* The knobs. An address of zero is none, and @range_end is exclusive. */
struct trbe_config {
	u64 size_kb;
	u64 mode;
	u64 trigger_mode;
	u64 trigger_address;
	u64 trigger_bytes;
	u64 el0;
	u64 el1;
	u64 range_start;
	u64 range_end;
	u64 timestamp;
};

enum trbe_state {
	TRBE_OFF, /* not ours: offline, not chosen, or unusable */
	TRBE_STOPPED, /* ours, with the buffer disabled and trace prohibited */
	TRBE_RUNNING, /* the only state in which either is otherwise */
	TRBE_FULL, /* until the reader gives back a segment */
	TRBE_TRIGGERED, /* until 1 is written to tracing_on */
	TRBE_FAULTED, /* likewise */
	TRBE_ASLEEP, /* in deep idle: the registers may be lost */
	TRBE_NR_STATES
};

/* What TRBSR says of an interrupt. */
enum trbe_cause {
	TRBE_SPURIOUS,
	TRBE_FILLED,
	TRBE_WRAPPED,
	TRBE_TRIGGER,
	TRBE_STAGE1_ABORT, /* from here on, faults */
	TRBE_STAGE2_ABORT,
	TRBE_GRANULE_FAULT,
	TRBE_EXTERNAL_ABORT, /* from here on, the pointer does not say what was written */
	TRBE_OTHER_FAULT,
	TRBE_NR_CAUSES
};

/**
 * struct trbe_window - the segment that the hardware has, and its registers while it is disabled
 * @base: TRBBASER; zero if there is no window
 * @limit: the limit of TRBLIMITR
 * @start: where writing began
 * @pointer: TRBPTR
 * @status: TRBSR. Its TRG flag passes from one window to the next,
 * @countdown: with TRBTRG.
 */
struct trbe_window {
	u64 base;
	u64 limit;
	u64 start;
	u64 pointer;
	u64 status;
	u64 countdown;
};

#define TRBE_SEGMENTS 8
#define TRBE_QUEUE 64

struct trbe_extent {
	struct kt_trbe_chunk chunk;
	const u8 *data;
	bool ends_segment;
};

/**
 * struct trbe_store - a CPU's memory
 * @memory: the segments, @stride bytes apart
 * @stride: a segment, and any spare page after it
 * @size: the bytes in a segment
 * @nr_segments: how many there are
 * @canary: see trbe_window_open()
 * @published: how many segments have been queued
 * @head: and how many extents
 * @last_gap: the cause of the last extent, if that was a gap
 * @queue: the extents
 * @reader: protects the rest, and keeps @memory from being freed
 * @tail: how many extents have been read
 * @returned: and how many segments
 */
struct trbe_store {
	u8 *memory;
	size_t stride;
	size_t size;
	unsigned int nr_segments;
	u64 canary[2];
	unsigned int published;
	unsigned int head;
	enum kt_trbe_gap last_gap;
	struct trbe_extent queue[TRBE_QUEUE];

	struct mutex reader; /* see above */
	unsigned int tail;
	unsigned int returned;
};

struct trbe_counts {
	u64 interrupts[TRBE_NR_CAUSES];
	u64 gaps[KT_TRBE_NR_GAPS];
	u64 bytes;
};

/* What a decoder must know of the trace unit. */
struct trbe_unit {
	u32 configr, traceidr, devarch, idr0, idr1, idr2, idr8, counter_hz;
};

/**
 * struct trbe_cpu - a CPU
 * @trbe: the instance's state
 * @hw: its back end
 * @state: see above
 * @awake_state: what @state will be after deep idle
 * @problem: why it is off or faulted, if that is known
 * @fault: TRBSR at the last fault
 * @mode: the mode in use, never %TRBE_AUTO
 * @errata: &enum trbe_erratum bits
 * @alignment: of the pointer and the trigger count
 * @unit_enabled: the trace unit is
 * @excluded: the PID lists leave out the task that is running
 * @live: more trace may come without anyone asking for it
 * @window: see above. trbe_irq keeps the last interrupt's base and end in it.
 * @store: see above
 * @counts: see above
 * @unit: see above
 * @readers: those waiting for trace
 * @waker: wakes them, which a hard interrupt may not on PREEMPT_RT
 */
struct trbe_cpu {
	struct trbe *trbe;
	const struct trbe_hw *hw;
	enum trbe_state state;
	enum trbe_state awake_state;
	const char *problem;
	u64 fault;
	enum trbe_mode mode;
	unsigned int errata;
	unsigned int alignment;
	bool unit_enabled;
	bool excluded;
	bool live;
	struct trbe_window window;
	struct trbe_store store;
	struct trbe_counts counts;
	struct trbe_unit unit;
	wait_queue_head_t readers;
	struct irq_work waker;
};

/**
 * struct trbe - an instance's state
 * @knobs: as they were written
 * @config: as they were when the tracer started
 * @inst: the instance
 * @sink: its ring
 * @hw: the back end, held while a tracer runs
 * @traits: &enum trbe_trait bits
 * @cpus: allocated when a tracer first starts, and kept
 * @tasks: trbe's bitmap of the PIDs that it has traced
 * @idle: trbe's notifier of deep idle
 * @hook: trbe_irq's hook
 * @watcher: its place among the instances that run trbe_irq
 */
struct trbe {
	struct trbe_config knobs;
	struct trbe_config config;
	struct kt_instance *inst;
	struct kt_sink *sink;
	const struct trbe_hw *hw;
	unsigned int traits;
	struct trbe_cpu __percpu *cpus;
	unsigned long *tasks;
	struct notifier_block idle;
	struct kt_hook hook;
	struct list_head watcher;
};

/* module.c */
const struct trbe_hw *trbe_hw_get(void);
void trbe_hw_put(const struct trbe_hw *hw);
int trbe_begin(struct kt_instance *inst, struct trbe *trbe);
void trbe_end(struct trbe *trbe);

/* status.c */
extern struct kt_record_type trbe_types[];
extern const char *const trbe_cause_names[TRBE_NR_CAUSES];
enum trbe_cause trbe_classify(u64 status);
void trbe_put_status(struct kt_printer *p, u64 status);
void trbe_record(struct trbe_cpu *c, enum trbe_cause cause, const struct trbe_window *window,
		 u64 bytes);

/* watch.c */
extern struct notifier_block trbe_watch_notifier;
const char *trbe_watch_unavailable(void);
int trbe_watch_start(struct kt_instance *inst, void *state);
void trbe_watch_stop(struct kt_instance *inst, void *state);

/* drive.c */
bool trbe_is_driving(const struct trbe *trbe);
const char *trbe_drive_unavailable(void);
int trbe_drive_check(struct kt_instance *inst, void *state);
int trbe_drive_start(struct kt_instance *inst, void *state);
void trbe_drive_stop(struct kt_instance *inst, void *state);
int trbe_drive_update(struct kt_instance *inst, void *state, enum kt_change change);
void trbe_drive_switched(struct kt_instance *inst, void *state);

/* machine.c: the events of a CPU's state machine. Each runs there, with interrupts off. */
extern const char *const trbe_state_names[TRBE_NR_STATES];
void trbe_cpu_take(struct trbe_cpu *c);
void trbe_cpu_release(struct trbe_cpu *c);
void trbe_cpu_switch(struct trbe_cpu *c);
bool trbe_cpu_interrupt(struct trbe_cpu *c);
void trbe_cpu_schedule(struct trbe_cpu *c, pid_t pid);
void trbe_cpu_sleep(struct trbe_cpu *c);
void trbe_cpu_wake(struct trbe_cpu *c);
void trbe_cpu_serve_reader(struct trbe_cpu *c);

/* buffer.c */
const char *trbe_buffer_missing(const struct trbe_hw *hw);
void trbe_buffer_reset(struct trbe_cpu *c);
void trbe_buffer_enable(struct trbe_cpu *c);
void trbe_buffer_disable(struct trbe_cpu *c);

/* unit.c */
const char *trbe_unit_missing(const struct trbe_hw *hw);
const char *trbe_unit_lacks(const struct trbe_cpu *c);
const char *trbe_unit_claim(struct trbe_cpu *c);
void trbe_unit_release(struct trbe_cpu *c);
bool trbe_unit_enable(struct trbe_cpu *c, bool on);
void trbe_unit_allow(struct trbe_cpu *c, bool allow);
u64 trbe_unit_counter(const struct trbe_cpu *c);

/* store.c */
void trbe_store_init(struct trbe_cpu *c);
int trbe_store_alloc(struct trbe_cpu *c);
void trbe_store_free(struct trbe_cpu *c);
void trbe_store_gap(struct trbe_cpu *c, enum kt_trbe_gap gap);
bool trbe_window_open(struct trbe_cpu *c);
bool trbe_window_is_sane(const struct trbe_window *window);
u64 trbe_window_bytes(const struct trbe_cpu *c);
void trbe_window_close(struct trbe_cpu *c);
ssize_t trbe_stream_read(void *state, int cpu, char __user *buffer, size_t count, bool nonblock);

/* knobs.c */
extern const struct kt_knob trbe_knobs[];
extern const char *const trbe_mode_names[];

/* files.c */
int trbe_state_show(struct kt_instance *inst, void *state, struct seq_file *m);
int trbe_stats_show(struct kt_instance *inst, void *state, struct seq_file *m);
int trbe_units_show(struct kt_instance *inst, void *state, struct seq_file *m);
int trbe_tasks_show(struct kt_instance *inst, void *state, struct seq_file *m);
int trbe_registers_show(struct kt_instance *inst, void *state, struct seq_file *m);

#endif /* _KT_TRBE_H */
