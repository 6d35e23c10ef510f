// SPDX-License-Identifier: GPL-2.0-only
/* Listening for programs. Any user's may connect, so nothing here waits for one, or reads from it. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/pidfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/diag.h"
#include "lib/file.h"
#include "lobby.h"

/* At once. Users other than the recorder's can each take only a share. */
#define MAX_PROGRAMS 512
#define MAX_PROGRAMS_OF_A_USER 128

/* Those of recorders that were killed, one of which may have had our PID. */
static void remove_stale_sockets(const char *folder)
{
	static bool done;
	struct strlist names = {};

	if (!done)
		file_list(AT_FDCWD, folder, &names);
	done = true;
	for (size_t i = 0; i < names.count; i++) {
		const char *owner = strchr(names.items[i], '@');
		char *path = xasprintf("%s/%s", folder, names.items[i]);
		pid_t pid = owner ? (pid_t)strtol(owner + 1, NULL, 10) : 0;

		if (pid == getpid() || (pid > 0 && kill(pid, 0) && errno == ESRCH))
			unlink(path);
		free(path);
	}
	strlist_free(&names);
}

static int make_folder(const char *folder)
{
	mode_t mode = geteuid() ? 0700 : 0755;
	struct stat st;

	if ((mkdir(folder, mode) ? errno != EEXIST : chmod(folder, mode)) || lstat(folder, &st))
		return fail_errno(errno, "cannot make %s", folder);
	if (!S_ISDIR(st.st_mode) || st.st_uid != geteuid() || st.st_mode & 022)
		return fail(STATUS_FAILED, "%s must be a folder that only you can write to",
			    folder);
	remove_stale_sockets(folder);
	return STATUS_OK;
}

char *lobby_path(const char *source, unsigned int earlier)
{
	char folder[PATH_MAX];

	programs_folder(folder, sizeof(folder), geteuid());
	return xasprintf("%s/%s@%d.%u", folder, source, getpid(), earlier);
}

int lobby_open(struct lobby *lobby, const char *source)
{
	struct epoll_event knock = { .events = EPOLLIN };
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	char folder[PATH_MAX];
	int status;

	*lobby = (struct lobby){
		.fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
		.events = epoll_create1(EPOLL_CLOEXEC),
	};
	programs_folder(folder, sizeof(folder), geteuid());
	status = make_folder(folder);
	if (status)
		return status;

	for (unsigned int earlier = 0; !lobby->path || !access(lobby->path, F_OK); earlier++) {
		free(lobby->path);
		lobby->path = lobby_path(source, earlier);
	}
	if (strlen(lobby->path) >= sizeof(address.sun_path))
		return fail(STATUS_FAILED, "%s is too long for the name of a socket", lobby->path);
	strcpy(address.sun_path, lobby->path);
	if (lobby->fd < 0 || bind(lobby->fd, (struct sockaddr *)&address, sizeof(address)) ||
	    chmod(lobby->path, 0666) || listen(lobby->fd, MAX_PROGRAMS) ||
	    epoll_ctl(lobby->events, EPOLL_CTL_ADD, lobby->fd, &knock))
		return fail_errno(errno, "cannot listen on %s", lobby->path);
	return STATUS_OK;
}

void lobby_shut(struct lobby *lobby)
{
	if (lobby->path)
		unlink(lobby->path);
	if (lobby->fd >= 0)
		close(lobby->fd);
	free(lobby->path);
	lobby->path = NULL;
	lobby->fd = -1;
}

void lobby_close(struct lobby *lobby)
{
	lobby_shut(lobby);
	if (lobby->events >= 0)
		close(lobby->events);
	if (lobby->refused)
		note("programs were turned away %zu times: at most %d are served at once, and %d of another user's",
		     lobby->refused, MAX_PROGRAMS, MAX_PROGRAMS_OF_A_USER);
}

void lobby_poll(struct lobby *lobby, int ms)
{
	struct epoll_event events[MAX_PROGRAMS + 1];
	int count = epoll_wait(lobby->events, events, ARRAY_SIZE(events), ms);

	for (int i = 0; i < count; i++) {
		struct program *program = events[i].data.ptr;

		if (program)
			program->gone = true;
	}
}

static bool has_room(const struct lobby *lobby, uid_t uid)
{
	size_t all = 0, own = 0;

	for (const struct program *other = lobby->programs; other; other = other->next) {
		all++;
		own += other->peer.uid == uid;
	}
	return all < MAX_PROGRAMS && (uid == geteuid() || own < MAX_PROGRAMS_OF_A_USER);
}

struct program *lobby_accept(struct lobby *lobby, size_t size)
{
	int fd = lobby->fd < 0 ? -1 : accept4(lobby->fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
	struct program *program = fd < 0 ? NULL : xzalloc(1, size);
	struct epoll_event hangup = { EPOLLRDHUP, { .ptr = program } };
	socklen_t len = sizeof(program->peer);

	if (!program)
		return NULL;
	/* A PID of 0 is one that our namespace cannot see. */
	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &program->peer, &len) || !program->peer.pid ||
	    !has_room(lobby, program->peer.uid) ||
	    epoll_ctl(lobby->events, EPOLL_CTL_ADD, fd, &hangup)) {
		lobby->refused++;
		close(fd);
		free(program);
		return NULL;
	}
	program->fd = fd;
	program->next = lobby->programs;
	lobby->programs = program;
	lobby->served++;
	return program;
}

void lobby_await_exit(struct lobby *lobby, struct program *program)
{
	struct epoll_event exit = { EPOLLIN, { .ptr = program } };

	epoll_ctl(lobby->events, EPOLL_CTL_DEL, program->fd, NULL);
	close(program->fd);
	program->fd = pidfd_open(program->peer.pid, 0);
	program->gone = epoll_ctl(lobby->events, EPOLL_CTL_ADD, program->fd, &exit);
}

void lobby_remove(struct lobby *lobby, struct program *program)
{
	struct program **link = &lobby->programs;

	while (*link != program)
		link = &(*link)->next;
	*link = program->next;
	epoll_ctl(lobby->events, EPOLL_CTL_DEL, program->fd, NULL);
	close(program->fd);
	free(program);
}

/* If it fails, the program has gone, which lobby_poll() will find. */
static void send_order(const struct program *program, struct order *order, int fd)
{
	alignas(struct cmsghdr) char room[CMSG_SPACE(sizeof(fd))] = {};
	struct iovec data = { order, offsetof(struct order, config) + strlen(order->config) };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1 };

	order->version = REGION_VERSION;
	if (fd >= 0) {
		message.msg_control = room;
		message.msg_controllen = sizeof(room);
		*(struct cmsghdr *)room = (struct cmsghdr){ .cmsg_len = CMSG_LEN(sizeof(fd)),
							    .cmsg_level = SOL_SOCKET,
							    .cmsg_type = SCM_RIGHTS };
		memcpy(CMSG_DATA((struct cmsghdr *)room), &fd, sizeof(fd));
	}
	sendmsg(program->fd, &message, MSG_NOSIGNAL);
}

void program_set_up(const struct program *program, int region_fd, bool started, const char *config)
{
	struct order order = { .kind = ORDER_SETUP, .started = started };

	snprintf(order.config, sizeof(order.config), "%s", config ?: "");
	send_order(program, &order, region_fd);
	close(region_fd);
}

void program_order(const struct program *program, enum order_kind kind)
{
	send_order(program, &(struct order){ .kind = kind }, -1);
}
