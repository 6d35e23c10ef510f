/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_PROTOCOL_H
#define KTRAIL_PROTOCOL_H

#include <sys/socket.h>
#include <sys/un.h>

#include "region.h"

/*
 * How programs and recorders find each other.
 *
 * For each data source that it wants from programs, a recorder listens on a
 * SOCK_SEQPACKET socket named SOURCE@ANYTHING. A program that has the source
 * connects, if the recorder is root or its own user. Only the recorder speaks.
 * The program hangs up to say that it has written all that it will.
 */

#define TRACK_EVENT_SOURCE "track_event"
#define SOURCE_NAME_CHARS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-"
#define MAX_SOURCE_NAME 60
#define MAX_SOURCE_CONFIG 16384

enum order_kind {
	ORDER_SETUP, /* the first, with the region's descriptor */
	ORDER_START,
	ORDER_STOP,
};

struct order {
	uint32_t version; /* REGION_VERSION */
	uint32_t kind;
	uint32_t started; /* ORDER_SETUP serves as ORDER_START too */
	char config[MAX_SOURCE_CONFIG]; /* sent up to its NUL */
};

/* Where the recorders of user @uid listen. */
void programs_folder(char *path, size_t size, unsigned int uid);
bool is_source_name(const char *name);
/* Map the region behind a descriptor. NULL, with errno set, if that fails. */
struct region *region_map(int fd);

/* The program's end. None of these allocates. */

/* Returns a socket that does not block, or -1. */
int recorder_connect(const struct sockaddr_un *address);
/* Hold still for a while, so that the program's first events are not missed. */
void order_await(int socket);
/*
 * Returns 1 for an order, and in *@fd any descriptor that came with it; 0 if
 * none has come; -1 if the recorder has gone, or is of another version.
 */
int order_receive(int socket, struct order *order, int *fd);

#endif /* KTRAIL_PROTOCOL_H */
