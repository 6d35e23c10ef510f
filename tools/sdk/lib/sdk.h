/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_SDK_INSIDE_H
#define KTRAIL_SDK_INSIDE_H

#include <pthread.h>

#include "programs/records.h"
#include "sdk/types.h"

/*
 * The inside of libktrail. Events take no lock. The rest takes these, outermost first:
 *   sdk_lock		sessions and sources; held, recursively, over sources' callbacks
 *   sites_lock		the modules, and the sessions that their sites write to
 */
extern pthread_mutex_t sdk_lock;

/* One recording that this process writes to. It lasts until the last thread has let go of it. */
struct ktrail_session {
	struct region *region;
	_Atomic unsigned int holders;
	int slot;
	struct output *output; /* if it is recorded in this process */
};

/* slots.c: only the last two are for signal handlers. */
extern struct ktrail_session *_Atomic sdk_slots[KTRAIL_MAX_SESSIONS];
/* Takes @region over, unless it returns NULL with errno set. It takes only triggers as yet. */
struct ktrail_session *session_open(struct region *region);
/* No event starts to write to it after this. Follow it with session_put(). */
void session_close(struct ktrail_session *session);
void slots_forget(void);
struct ktrail_session *session_get(int slot);
void session_put(struct ktrail_session *session);

/* sites.c */
void sites_start(const struct ktrail_session *session);
void sites_stop(const struct ktrail_session *session);
void sites_lock_for_fork(void);
void sites_unlock_after_fork(bool in_child);

/* emit.c */
void threads_init(void);

/* output.c: recording in this process. */
void outputs_start_sources(void);
void output_from_environment(void);
void outputs_finish(void);
void outputs_forget(void);

/* client.c: recording by "ktrail record". */
void client_start(void);
void client_look_around(void);
void client_forget(void);

/* sources.c */
struct ktrail_source *source_find(const char *name);
void source_setup(struct ktrail_source *source, const struct ktrail_session *session,
		  const char *config);
/* Set up each source whose name is a category of @session's. */
void sources_setup_wanted(const struct ktrail_session *session);
/* These act on the sources that have been set up for @session. */
void sources_start_all(const struct ktrail_session *session);
void sources_stop_all(const struct ktrail_session *session);
void sources_forget(void);

/* life.c */
/* Start the library, if it has not started in this process. */
void sdk_wake(void);
/* As pthread_create(), for a thread that takes no signal. */
int sdk_thread(pthread_t *thread, const char *name, void *(*run)(void *), void *data);

#endif /* KTRAIL_SDK_INSIDE_H */
