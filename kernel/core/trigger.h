/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a trigger does, whether it is on a function or on an event. All under
 * kt_mutex, but for kt_trigger_fire().
 */
#ifndef _KT_TRIGGER_H
#define _KT_TRIGGER_H

#include <linux/atomic.h>
#include <linux/seq_file.h>

struct kt_event;
struct kt_event_state;
struct kt_instance;

/* From KT_TRIGGER_OFF on, an event's trigger fires after the event is recorded. */
enum kt_action {
	KT_TRIGGER_ON,
	KT_TRIGGER_ENABLE_EVENT,
	KT_TRIGGER_DISABLE_EVENT,
	KT_TRIGGER_OFF,
	KT_TRIGGER_STACKTRACE,
	KT_TRIGGER_SNAPSHOT,
	KT_NR_ACTIONS
};

#define KT_UNLIMITED (-1L)

/**
 * struct kt_trigger - an action
 * @inst: the instance that it acts on
 * @action: what it does
 * @event: the event to enable or disable
 * @target: that event's state, once held
 * @limit: how many times it is to act, or %KT_UNLIMITED
 */
struct kt_trigger {
	struct kt_instance *inst;
	enum kt_action action;
	struct kt_event *event;
	struct kt_event_state *target;
	long limit;
};

static inline bool kt_trigger_is_late(const struct kt_trigger *trigger)
{
	return trigger->action >= KT_TRIGGER_OFF;
}

static inline bool kt_trigger_same(const struct kt_trigger *a, const struct kt_trigger *b)
{
	return a->action == b->action && a->event == b->event;
}

int kt_trigger_parse(struct kt_instance *inst, char *text, struct kt_trigger *trigger);
int kt_trigger_hold(struct kt_trigger *trigger);
void kt_trigger_release(struct kt_trigger *trigger);
void kt_trigger_fire(const struct kt_trigger *trigger, atomic_long_t *count, u32 context,
		     unsigned long top, unsigned long site);
void kt_trigger_show(const struct kt_trigger *trigger, long count, struct seq_file *m);
void kt_trigger_show_actions(struct seq_file *m);

#endif /* _KT_TRIGGER_H */
