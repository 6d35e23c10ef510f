/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's trace events. Functions need kt_mutex unless they say otherwise.
 *
 * An event reaches an instance by one of two routes. The busiest have native
 * probes, which store a compact record of our own. Any other is taken from a
 * perf counter, which hands over the kernel's own record. Readers turn both
 * into the kernel's form, so that the kernel's formats and printers apply.
 */
#ifndef _KT_EVENTS_H
#define _KT_EVENTS_H

#include <linux/trace_events.h>
#include <ktrail/probe.h>

#include "events/filter.h"
#include "text/text.h"

/* Systems and events are never freed while the core is loaded: inodes point to them. */
struct kt_system {
	struct xarray events;
	unsigned int nr_events;
	unsigned int nr_present;
	unsigned int next; /* the event that a refresh expects */
	char name[];
};

struct kt_event {
	struct kt_system *system;
	struct kt_layout *layout; /* NULL until first used */
	u32 index; /* its key in an instance's states */
	u32 position; /* its key in its system */
	bool present; /* the kernel had it when last asked */
	bool listed;
	char name[];
};

struct kt_native {
	const char *system;
	struct kt_probe probes[2]; /* one, named as the event is */
	const struct kt_field *fields;
	bool (*usable)(void);
};

/* How one field of a native record goes into the kernel's. */
struct kt_move {
	u8 op;
	u8 size;
	u16 from;
	u16 to;
};

/**
 * struct kt_layout - one version of an event, kept for as long as records may use it
 * @event: the event
 * @format: its format file
 * @module: where it comes from, or NULL
 * @stale: that module has gone, and with it what the records may point to
 * @multiline: the kernel prints it with line breaks of its own
 * @type: of its records in our rings
 * @id: of its records in the kernel's
 * @size: of the kernel's record, up to its strings
 * @kernel_fields: the fields of the kernel's record
 * @fields: the fields of ours
 * @native: its probe, or NULL for the generic route
 * @moves: a move for each of @kernel_fields and an empty one; NULL if ours is the same record
 */
struct kt_layout {
	struct kt_event *event;
	char *format;
	struct module *module;
	bool stale;
	bool multiline;
	u16 type;
	u16 id;
	u16 size;
	struct kt_field *kernel_fields;
	const struct kt_field *fields;
	const struct kt_native *native;
	struct kt_move *moves;
};

/**
 * struct kt_event_state - an event in an instance, while it is on or has a filter or trigger
 * @sink: where it is written
 * @type: its records' type
 * @special: non-zero if any of the next four is, to keep them off the usual path
 * @disabled: it is not to be recorded; triggers change this from any context
 * @filtered: it has a filter
 * @triggered: it has triggers
 * @inspected: its instance has an event PID list, or wants stacks
 * @attached: its probe or counters are in place
 * @soft_users: triggers that may enable it, and so need it attached
 * @layout: the event's layout, which cannot change while @file is held
 * @file: pins the kernel's event
 * @filter: replaced under kt_mutex, and freed after kt_synchronize()
 * @triggers: an RCU list, likewise
 * @nr_triggers: its length
 * @counters: for the generic route
 */
struct kt_event_state {
	struct kt_sink *sink;
	u16 type;
	union {
		u32 special;
		struct {
			bool disabled;
			bool filtered;
			bool triggered;
			bool inspected;
		};
	};
	bool attached;
	unsigned int soft_users;
	struct kt_layout *layout;
	struct trace_event_file *file;
	struct kt_filter *filter;
	struct list_head triggers;
	unsigned int nr_triggers;
	struct kt_counter *counters;
};

/* catalog.c */
extern struct xarray kt_systems;

#define kt_for_each_system(index, system) xa_for_each(&kt_systems, index, system)
#define kt_for_each_event(index, event, system) xa_for_each(&(system)->events, index, event)

int kt_catalog_refresh(struct kt_instance *inst, bool force);
void kt_catalog_expect(const char *system_name, const char *name);
void kt_catalog_invalidate(void);
void kt_catalog_follow_module(struct module *module);
void kt_catalog_free(void);
struct kt_system *kt_system_find(const char *name);
struct kt_event *kt_event_find(struct kt_system *system, const char *name);
char *kt_event_format(const struct kt_event *event);

/* layout.c */
struct kt_layout *kt_layout_get(struct kt_instance *inst, struct kt_event *event,
				const struct trace_event_file *file);
const struct kt_layout *kt_layout_of(u16 type); /* needs no lock */
void kt_layouts_module_going(struct module *module);
void kt_layouts_free(void);

/* expand.c */
int kt_plan_moves(struct kt_layout *layout, const struct kt_native *native);
size_t kt_event_expand(const struct kt_layout *layout, const struct kt_record *record, void *out);

/* state.c */
struct kt_event_state *kt_event_state(struct kt_instance *inst, const struct kt_event *event);
struct kt_event_state *kt_event_state_get(struct kt_instance *inst, struct kt_event *event);
int kt_event_attach(struct kt_event_state *state);
void kt_events_configure(struct kt_instance *inst);
void kt_events_settle(struct kt_instance *inst);
void kt_events_destroy(struct kt_instance *inst);

/* select.c */
struct kt_event_edit {
	struct kt_instance *inst;
	bool truncate;
	struct xarray wanted; /* by event index: the event, tagged with whether it is to be on */
};

void kt_event_edit_init(struct kt_event_edit *edit, struct kt_instance *inst, bool truncate);
int kt_event_edit_add(struct kt_event_edit *edit, struct kt_event *event, bool on);
int kt_event_edit_word(struct kt_event_edit *edit, char *word);
int kt_event_edit_commit(struct kt_event_edit *edit);
void kt_event_edit_destroy(struct kt_event_edit *edit);

/* filters.c */
struct kt_filter *kt_event_compile(struct kt_event_state *state, const char *text, int column);
int kt_events_set_filter(struct kt_instance *inst, struct kt_system *system, struct kt_event *only,
			 const char *text);

/* triggers.c */
int kt_event_trigger_write(struct kt_instance *inst, struct kt_event *event, char *text);
void kt_event_triggers_show(struct kt_event_state *state, struct seq_file *m);
void kt_event_triggers_clear(struct kt_event_state *state);

struct kt_event_trigger {
	struct list_head list;
	struct kt_trigger trigger;
	struct kt_filter *filter;
	atomic_long_t count;
};

/* generic.c */
int kt_generic_attach(struct kt_event_state *state);
void kt_generic_detach(struct kt_event_state *state);
int kt_generic_init(void); /* this and the next without kt_mutex */
void kt_generic_exit(void);

/* native/ */
extern const struct kt_native kt_sched_natives[];
extern const struct kt_native kt_irq_natives[];
extern const struct kt_native kt_memory_natives[];
extern const struct kt_native kt_system_natives[];

/* A reader's records are mostly of a few types. */
static inline const struct kt_layout **kt_recent_layout(struct kt_text *text, u16 type)
{
	return &text->layouts[type % ARRAY_SIZE(text->layouts)];
}

static inline const struct kt_layout *kt_text_layout(struct kt_text *text, u16 type)
{
	const struct kt_layout **recent = kt_recent_layout(text, type);

	if (unlikely(!*recent || (*recent)->type != type))
		*recent = kt_layout_of(type);
	return *recent;
}

/* print.c: these need no lock. */
void kt_put_event(struct kt_printer *p, const struct kt_record *record);
void kt_event_printer_free(struct kt_event_printer *printer);

#endif /* _KT_EVENTS_H */
