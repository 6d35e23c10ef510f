/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What both routes do with an event's record. Preemption is off.
 */
#ifndef _KT_EMIT_H
#define _KT_EMIT_H

#include "events/events.h"

/*
 * @other is a task besides the current one that the event concerns, or
 * KT_NO_PID. @site is the return address at which its stack starts.
 */
void kt_emit_slow(struct kt_event_state *state, const void *data, u32 size, u32 context, u32 other,
		  unsigned long site);

/* Whether the event is simply to be written. */
static __always_inline bool kt_event_is_plain(const struct kt_event_state *state)
{
	return !READ_ONCE(state->special);
}

#endif /* _KT_EMIT_H */
