// SPDX-License-Identifier: MIT
/* What both ends of a connection must agree on, and the program's end of one. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol.h"

#define ORDER_PATIENCE_NS (10 * NSEC_PER_SEC)

/* A program's environment need not be its recorder's, so XDG_RUNTIME_DIR plays no part. */
void programs_folder(char *path, size_t size, unsigned int uid)
{
	const char *chosen = secure_getenv("KTRAIL_RUNTIME_DIR");

	if (chosen)
		snprintf(path, size, "%s-programs", chosen);
	else if (uid)
		snprintf(path, size, "/tmp/ktrail-programs-%u", uid);
	else
		snprintf(path, size, "/run/ktrail-programs");
}

bool is_source_name(const char *name)
{
	size_t len = strspn(name, SOURCE_NAME_CHARS);

	return len && len <= MAX_SOURCE_NAME && !name[len];
}

struct region *region_map(int fd)
{
	void *map = mmap(NULL, sizeof(struct region), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (map == MAP_FAILED)
		return NULL;
	madvise(map, sizeof(struct region), MADV_DONTDUMP);
	return map;
}

/* Anyone may have made the socket. Only root and our own user may read what we write. */
int recorder_connect(const struct sockaddr_un *address)
{
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct ucred peer;
	socklen_t len = sizeof(peer);

	if (fd < 0)
		return -1;
	if (!connect(fd, (const struct sockaddr *)address, sizeof(*address)) &&
	    !getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &len) &&
	    (!peer.uid || peer.uid == geteuid()))
		return fd;
	close(fd);
	return -1;
}

void order_await(int socket)
{
	uint64_t now = clock_ns(CLOCK_MONOTONIC), deadline = now + ORDER_PATIENCE_NS;
	struct pollfd news = { socket, POLLIN, 0 };

	while (now < deadline && poll(&news, 1, (int)((deadline - now) / NSEC_PER_MSEC)) < 0 &&
	       errno == EINTR)
		now = clock_ns(CLOCK_MONOTONIC);
}

int order_receive(int socket, struct order *order, int *fd)
{
	alignas(struct cmsghdr) char room[CMSG_SPACE(sizeof(*fd))];
	struct iovec data = { order, sizeof(*order) - 1 };
	struct msghdr message = { .msg_iov = &data,
				  .msg_iovlen = 1,
				  .msg_control = room,
				  .msg_controllen = sizeof(room) };
	ssize_t len = recvmsg(socket, &message, MSG_CMSG_CLOEXEC);

	*fd = -1;
	if (len < 0)
		return errno == EAGAIN ? 0 : -1;
	if (CMSG_FIRSTHDR(&message))
		memcpy(fd, CMSG_DATA(CMSG_FIRSTHDR(&message)), sizeof(*fd));
	((char *)order)[len] = '\0';
	return (size_t)len >= offsetof(struct order, config) && order->version == REGION_VERSION ?
		       1 :
		       -1;
}
