/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_SESSION_H
#define KTRAIL_RECORD_SESSION_H

#include "seen.h"
#include "source.h"

/* One recording, from opening its sources to closing its file. */
struct session;

struct session_plan {
	const Pf__TraceConfig *config;
	const char *path;
	char **command; /* may be NULL */
	bool background;
	bool strict; /* an event that this kernel lacks is an error, and not a warning */
};

/* Returns the exit status. In the background, that is as soon as the session is running. */
int session_run(const struct session_plan *plan);

/* For sources. */

const struct session_plan *session_plan(const struct session *session);
struct pf_sink *session_buffer(struct session *session, unsigned int index);
/* The output itself, for what must not be overwritten. NULL without write_into_file. */
struct pf_sink *session_stream(struct session *session);
bool session_is_recording(const struct session *session);
/* The command's PID, or 0. */
pid_t session_command(const struct session *session);
/* Tell it of each task that is in the trace, to have that named. */
struct seen *session_seen(struct session *session);
/* Returns whether the config waits for a trigger of this @name. */
bool session_trigger(struct session *session, const char *name, const char *producer);

#endif /* KTRAIL_RECORD_SESSION_H */
