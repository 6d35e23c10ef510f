/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_SERVER_H
#define KTRAIL_QUERY_SERVER_H

#include "lib/util.h"

/* Serves one file, once, on the loopback interface, to the pages of one origin. */
struct server {
	int file;
	const char *name; /* the last part of the path */
	const char *origin;
	unsigned int port; /* 0 for any that is free */
	bool own_user_only;
	/* Set by server_listen() */
	int socket;
	char *path; /* which cannot be guessed */
};

int server_listen(struct server *server);
/* Returns when the file has been delivered. */
int server_run(struct server *server);
void server_close(struct server *server);

#endif /* KTRAIL_QUERY_SERVER_H */
