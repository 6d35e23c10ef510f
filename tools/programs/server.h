/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_SERVER_H
#define KTRAIL_SERVER_H

#include "protocol.h"

/* The recorder's end of protocol.h. */

/* A connected program. It is the first member of what a server's user keeps for one. */
struct program {
	int fd;
	struct ucred peer; /* what the kernel says of it */
	bool gone; /* it has hung up, or died */
	struct program *next;
};

struct server {
	int fd;
	int events; /* readable when a program comes or goes */
	char *path;
	struct program *programs;
	size_t served;
	size_t refused;
};

/* The socket of this process's server for @source, after @earlier others. For the caller to free. */
char *server_path(const char *source, unsigned int earlier);
/* Listen for programs that have @source. Follow it with server_close(), even if it fails. */
int server_open(struct server *server, const char *source);
/* Let no more programs in. */
void server_shut(struct server *server);
/* Its programs have been removed. It says how many were refused, if any. */
void server_close(struct server *server);

/* Note which programs have gone, waiting up to @ms for news. */
void server_poll(struct server *server, int ms);
/* A new program, zeroed up to @size, or NULL if none is waiting. */
struct program *server_accept(struct server *server, size_t size);
/* Hang up, and from now on take the program to have gone only when its process has. */
void server_await_exit(struct server *server, struct program *program);
/* Frees it. */
void server_remove(struct server *server, struct program *program);

/* Send ORDER_SETUP, and close @region_fd. @config may be NULL. */
void program_set_up(const struct program *program, int region_fd, bool started, const char *config);
void program_order(const struct program *program, enum order_kind kind);

#endif /* KTRAIL_SERVER_H */
