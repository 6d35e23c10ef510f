/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_REMOTE_H
#define KTRAIL_RECORD_REMOTE_H

#include <limits.h>

#include "lib/util.h"

/*
 * Asking a running session for something. Each listens on a socket of its name,
 * in a folder that only its user can enter.
 */

enum request_kind {
	REQUEST_TRIGGER,
	REQUEST_CLONE,
	REQUEST_STOP,
};

struct request {
	enum request_kind kind;
	char text[PATH_MAX]; /* the trigger's name, or the clone's */
	int file; /* the clone; otherwise -1 */
	/* For the session only. */
	int messages; /* the asker's standard error */
	int connection;
};

struct listener {
	int fd; /* -1 if nobody can ask */
	char *path;
};

/* A session with no @name is known by its PID, and can do without a socket. */
int remote_listen(struct listener *listener, const char *name);
/* Those who have asked too late for a stop get the session's @status. */
void remote_close(struct listener *listener, int status);
/* False if there is no proper request. The caller closes its file. */
bool remote_accept(const struct listener *listener, struct request *request);
void remote_answer(const struct request *request, int status);

/* These return the session's answer, or a failure after saying why. */
int remote_ask(const char *session, const struct request *request);
/* Send a trigger to every session. It fails if none takes it. */
int remote_trigger(const char *name);

#endif /* KTRAIL_RECORD_REMOTE_H */
