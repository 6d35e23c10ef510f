/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_LOBBY_H
#define KTRAIL_LOBBY_H

#include "protocol.h"

/* The recorder's end of protocol.h. */

/* A connected program. It is the first member of what a lobby's user keeps for one. */
struct program {
	int fd;
	struct ucred peer; /* what the kernel says of it */
	bool gone; /* it has hung up, or died */
	struct program *next;
};

struct lobby {
	int fd;
	int events; /* readable when a program comes or goes */
	char *path;
	struct program *programs;
	size_t served;
	size_t refused;
};

/* The socket of this process's lobby for @source, after @earlier others. For the caller to free. */
char *lobby_path(const char *source, unsigned int earlier);
/* Listen for programs that have @source. Follow it with lobby_close(), even if it fails. */
int lobby_open(struct lobby *lobby, const char *source);
/* Let no more programs in. */
void lobby_shut(struct lobby *lobby);
/* Its programs have been removed. It says how many were refused, if any. */
void lobby_close(struct lobby *lobby);

/* Note which programs have gone, waiting up to @ms for news. */
void lobby_poll(struct lobby *lobby, int ms);
/* A new program, zeroed up to @size, or NULL if none is waiting. */
struct program *lobby_accept(struct lobby *lobby, size_t size);
/* Hang up, and from now on take the program to have gone only when its process has. */
void lobby_await_exit(struct lobby *lobby, struct program *program);
/* Frees it. */
void lobby_remove(struct lobby *lobby, struct program *program);

/* Send ORDER_SETUP, and close @region_fd. @config may be NULL. */
void program_set_up(const struct program *program, int region_fd, bool started, const char *config);
void program_order(const struct program *program, enum order_kind kind);

#endif /* KTRAIL_LOBBY_H */
