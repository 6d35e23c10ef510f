/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The plugin API. Documentation/plugins.md is its guide.
 *
 * The core owns the files, the buffers and the locking. Unless a comment says
 * otherwise, it calls a plugin under one mutex, in a context that may sleep,
 * and the functions declared here are for use from those calls. <ktrail/write.h>
 * has what a hook may do, and <ktrail/text.h> what a printer may.
 */
#ifndef _KTRAIL_TRACER_H
#define _KTRAIL_TRACER_H

#include <linux/device/driver.h>
#include <linux/module.h>
#include <linux/seq_file.h>
#include <ktrail/functions.h>
#include <ktrail/text.h>
#include <ktrail/write.h>

enum kt_change {
	KT_CHANGE_OPTIONS,
	KT_CHANGE_FUNCTIONS, /* a set of functions, or the modules that it spans */
	KT_CHANGE_KNOBS, /* one of the plugin's knobs, or a number in the sink */
	KT_CHANGE_CPUS, /* tracing_cpumask */
};

/**
 * struct kt_tracer - what a write to current_tracer selects
 * @name: its name there
 * @unavailable: optional: why it cannot work on this kernel, or NULL if it can
 * @remark: optional: what the features file says of how it works here
 * @check: optional: refuse the instance's settings, before the old tracer is stopped
 * @start: attach hooks. A failure leaves nothing attached.
 * @stop: detach them. The core then waits for those still running.
 * @update: optional: settings changed while it runs. On failure, the core puts
 *	the old ones back, and the tracer must be as it was.
 * @clear: optional: the buffer has been emptied, as it also is just after @start
 * @switched: optional: tracing_on was written, for a tracer that keeps its own buffers
 * @print_header: optional: the lines of the trace file's header after the first two
 * @print_line: optional: lay out the line of every record, whatever its type
 * @reader_size: bytes of &kt_printer.cpu_state that @print_line needs
 *
 * The printing callbacks run outside the mutex.
 */
struct kt_tracer {
	const char *name;
	const char *(*unavailable)(void);
	const char *remark;
	int (*check)(struct kt_instance *inst, void *state);
	int (*start)(struct kt_instance *inst, void *state);
	void (*stop)(struct kt_instance *inst, void *state);
	int (*update)(struct kt_instance *inst, void *state, enum kt_change change);
	void (*clear)(struct kt_instance *inst, void *state);
	void (*switched)(struct kt_instance *inst, void *state);
	void (*print_header)(struct kt_printer *p, void *state);
	void (*print_line)(struct kt_printer *p, const struct kt_record *record);
	size_t reader_size;
};

/**
 * struct kt_record_type - a kind of record that a plugin writes
 * @name: what its lines are labelled with; NULL for no label
 * @print: the rest of its line, with the newline
 * @export: optional: write it to @body as a record of <ktrail/export.h>, give
 *	that record's @id, and return its size. Without this, trace_pipe_raw has its text.
 * @id: the type to give kt_reserve(); set by kt_plugin_register()
 */
struct kt_record_type {
	const char *name;
	void (*print)(struct kt_printer *p, const struct kt_record *record);
	size_t (*export)(const struct kt_record *record, void *body, u16 *id);
	u16 id;
};

/**
 * struct kt_knob - a file in the plugin's folder of each instance
 * @name: the file's name
 * @help: its line in README
 * @offset: for a number: where its u64 lies in the state
 * @min: its smallest value
 * @max: its largest value
 * @initial: its value in a new instance
 * @set: for a list of functions, other than set_ftrace_filter: which one
 * @show: for any other file: print it
 * @store: if that file is writable: take @text, which has no surrounding
 *	space, or refuse it and change nothing
 * @read: for a folder that has a stream for each CPU: read(2), outside the mutex
 */
struct kt_knob {
	const char *name;
	const char *help;
	size_t offset;
	u64 min;
	u64 max;
	u64 initial;
	enum kt_set_id set;
	int (*show)(struct kt_instance *inst, void *state, struct seq_file *m);
	int (*store)(struct kt_instance *inst, void *state, char *text);
	ssize_t (*read)(void *state, int cpu, char __user *buffer, size_t count, bool nonblock);
};

/**
 * struct kt_profiler - what serves function_profile_enabled and trace_stat/
 * @is_on: read the first
 * @set: write it
 * @show: print a CPU's file
 */
struct kt_profiler {
	bool (*is_on)(void *state);
	int (*set)(struct kt_instance *inst, void *state, bool on);
	int (*show)(struct kt_instance *inst, void *state, int cpu, struct seq_file *m);
};

/**
 * struct kt_plugin - what a module adds to ktrail
 * @name: the name of the folder that holds its knobs
 * @owner: THIS_MODULE. It is pinned while one of its tracers is selected, one
 *	of its knobs is open, or its records may be in a buffer.
 * @tracers: ends with an empty entry
 * @types: optional; ends with an empty entry
 * @knobs: optional; ends with an empty entry
 * @state_size: each instance has this many zeroed bytes for the plugin
 * @profiler: optional; only the first plugin that has one is asked
 * @functions_check: optional: refuse the sets of functions, as they now stand,
 *	if @functions_changed would. It changes nothing: they are only proposed.
 * @functions_changed: optional: %KT_CHANGE_FUNCTIONS, whichever tracer is current.
 *	If anyone refuses the change, it is called again with the old lists.
 * @release: optional: free what the state holds. No tracer of the plugin runs.
 */
struct kt_plugin {
	const char *name;
	struct module *owner;
	const struct kt_tracer *tracers;
	struct kt_record_type *types;
	const struct kt_knob *knobs;
	size_t state_size;
	const struct kt_profiler *profiler;
	int (*functions_check)(struct kt_instance *inst, void *state);
	int (*functions_changed)(struct kt_instance *inst, void *state);
	void (*release)(struct kt_instance *inst, void *state);
};

/* For a module's init and exit functions: they take the mutex themselves. */
int kt_plugin_register(struct kt_plugin *plugin);
void kt_plugin_unregister(struct kt_plugin *plugin);

#define module_ktrail_plugin(plugin) module_driver(plugin, kt_plugin_register, kt_plugin_unregister)

/* Have the module loaded when this tracer is selected, or this folder is looked up. */
#define MODULE_ALIAS_KTRAIL_TRACER(name) MODULE_ALIAS("ktrail-tracer-" name)

/* For a tracer that must tell ktrail's own code from what it traces. */
extern struct module *const kt_core_module;

/*
 * For hooks that run beside the current tracer: keep the plugin loaded and the
 * buffer ready, or cease to. Neither call nests. Drop only once the hooks have
 * been detached and waited for, and at the latest in release().
 */
int kt_plugin_keep(struct kt_instance *inst, const struct kt_plugin *plugin);
void kt_plugin_drop(struct kt_instance *inst, const struct kt_plugin *plugin);

/* Where the instance's hooks write. It lasts as long as the instance. */
struct kt_sink *kt_instance_sink(struct kt_instance *inst);

/* tracing_cpumask. It keeps still during a call from the core. */
const struct cpumask *kt_instance_cpus(struct kt_instance *inst);

/*
 * Find an instance, "/" for the root, for a hook of @inst to stop or to snapshot.
 * It cannot be removed until it is let go. Returns an error pointer, with a reason.
 */
struct kt_instance *kt_instance_hold(struct kt_instance *inst, const char *name);
void kt_instance_unhold(struct kt_instance *inst, struct kt_instance *held);

/* Give error_log the reason for a failure. Returns @error. */
__printf(3, 4) int kt_refuse(struct kt_instance *inst, int error, const char *format, ...);

/* Wait for every hook that is running, on a tracepoint or with preemption off. */
void kt_synchronize(void);

/* Allocate the spare buffer for kt_snapshot(), and keep it until the put. */
int kt_snapshot_get(struct kt_instance *inst);
void kt_snapshot_put(struct kt_instance *inst);

#endif /* _KTRAIL_TRACER_H */
