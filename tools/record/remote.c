// SPDX-License-Identifier: GPL-2.0-only
/* The sessions' sockets. A request is one datagram, and its answer one byte: an exit status. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "lib/diag.h"
#include "lib/file.h"
#include "remote.h"

#define MAX_NAME 64
#define BACKLOG 64
/* A session waits this long for a request, and a trigger for a session: either may be stopped. */
#define REQUEST_PATIENCE_S 2
#define TRIGGER_PATIENCE_S 30

struct datagram {
	int kind;
	char text[PATH_MAX];
};

/* Its descriptors: the asker's standard error, and any file. */
union attachment {
	struct cmsghdr header;
	char room[CMSG_SPACE(2 * sizeof(int))];
};

static const char *folder(void)
{
	static char *path;
	const char *own = getenv("XDG_RUNTIME_DIR");

	path = path ?: getenv("KTRAIL_RUNTIME_DIR");
	if (!path)
		path = xasprintf("%s/ktrail", geteuid() && own ? own : "/run");
	return path;
}

/* Returns a descriptor, or a negative errno. */
static int open_folder(void)
{
	int fd = open(folder(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct stat st;

	if (fd < 0)
		return -errno;
	if (!fstat(fd, &st) && st.st_uid == geteuid() && !(st.st_mode & 077))
		return fd;
	close(fd);
	return -EPERM;
}

static int bad_folder(int err)
{
	if (err == -EPERM)
		return fail(STATUS_FAILED, "%s must be yours, and closed to others", folder());
	return fail_errno(err, "cannot use %s", folder());
}

static int check_name(const char *name)
{
	if (!*name || *name == '.' || strchr(name, '/') || strlen(name) > MAX_NAME)
		return fail(STATUS_USAGE,
			    "a session's name has 1 to %d bytes, no '/' and no leading '.'",
			    MAX_NAME);
	return STATUS_OK;
}

/* @join is bind() or connect(). Going through @dir keeps the path short enough for a socket. */
static int open_socket(int dir, const char *name, typeof(connect) *join)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	int err, fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);

	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d/%s", dir, name);
	if (fd >= 0 && !join(fd, (struct sockaddr *)&address, sizeof(address)))
		return fd;
	err = -errno;
	if (fd >= 0)
		close(fd);
	return err;
}

/* From now on it blocks, for at most @seconds unless that is 0. */
static void set_patience(int fd, int seconds)
{
	const struct timeval patience = { .tv_sec = seconds };

	fcntl(fd, F_SETFL, 0);
	setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience));
}

/* Remove the sockets of sessions that were killed, and list the others. */
static void list_sessions(int dir, struct strlist *live)
{
	struct strlist names = {};

	file_list(dir, ".", &names);
	for (size_t i = 0; i < names.count; i++) {
		struct stat st;
		int fd;

		if (fstatat(dir, names.items[i], &st, 0) || !S_ISSOCK(st.st_mode))
			continue;
		fd = open_socket(dir, names.items[i], connect);
		if (fd == -ECONNREFUSED)
			unlinkat(dir, names.items[i], 0);
		else
			strlist_add(live, names.items[i]);
		if (fd >= 0)
			close(fd);
	}
	strlist_free(&names);
}

/* Under the lock, a socket that refuses is dead, and not just about to listen. */
static int open_locked_folder(struct strlist *live)
{
	int dir = open_folder();

	if (dir >= 0) {
		TEMP_FAILURE_RETRY(flock(dir, LOCK_EX));
		list_sessions(dir, live);
	}
	return dir;
}

int remote_listen(struct listener *listener, const char *name)
{
	struct strlist live = {};
	char pid[sizeof("2147483647")];
	int dir, fd;

	*listener = (struct listener){ .fd = -1 };
	if (name && check_name(name))
		return STATUS_USAGE;
	snprintf(pid, sizeof(pid), "%d", getpid());
	mkdir(folder(), 0700);
	dir = open_locked_folder(&live);
	strlist_free(&live);
	if (dir < 0)
		return name ? bad_folder(dir) : STATUS_OK;

	fd = open_socket(dir, name ?: pid, bind);
	if (fd >= 0) {
		listen(fd, BACKLOG);
		*listener = (struct listener){ fd, xasprintf("%s/%s", folder(), name ?: pid) };
	}
	close(dir);
	if (fd == -EADDRINUSE)
		return fail(STATUS_FAILED, "a session named %s is already running", name ?: pid);
	return fd < 0 && name ? bad_folder(fd) : STATUS_OK;
}

void remote_close(struct listener *listener, int status)
{
	struct request request;

	if (listener->fd < 0)
		return;
	unlink(listener->path);
	while (poll(&(struct pollfd){ listener->fd, POLLIN, 0 }, 1, 0) > 0) {
		if (!remote_accept(listener, &request))
			continue;
		if (request.kind == REQUEST_CLONE) {
			dprintf(request.messages, "ktrail: the session has just ended\n");
			close(request.file);
		}
		remote_answer(&request, request.kind == REQUEST_STOP ? status : STATUS_FAILED);
	}
	close(listener->fd);
	free(listener->path);
	listener->fd = -1;
}

bool remote_accept(const struct listener *listener, struct request *request)
{
	union attachment attachment = {};
	struct datagram datagram;
	struct iovec iov = { &datagram, sizeof(datagram) };
	struct msghdr message = { .msg_iov = &iov,
				  .msg_iovlen = 1,
				  .msg_control = &attachment,
				  .msg_controllen = sizeof(attachment) };
	int fds[2] = { -1, -1 }, connection = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);
	ssize_t len;

	if (connection < 0)
		return false;
	set_patience(connection, REQUEST_PATIENCE_S);
	len = recvmsg(connection, &message, MSG_CMSG_CLOEXEC);
	if (len > 0 && attachment.header.cmsg_type == SCM_RIGHTS)
		memcpy(fds, CMSG_DATA(&attachment.header),
		       attachment.header.cmsg_len - CMSG_LEN(0));

	*request = (struct request){ .messages = fds[0], .file = fds[1], .connection = connection };
	if (len == sizeof(datagram) && fds[0] >= 0 &&
	    (datagram.kind == REQUEST_CLONE) == (fds[1] >= 0)) {
		request->kind = datagram.kind;
		memcpy(request->text, datagram.text, sizeof(request->text) - 1);
		return true;
	}
	if (request->file >= 0)
		close(request->file);
	remote_answer(request, STATUS_USAGE);
	return false;
}

void remote_answer(const struct request *request, int status)
{
	if (request->messages >= 0)
		close(request->messages);
	send(request->connection, &(unsigned char){ status }, 1, MSG_NOSIGNAL);
	close(request->connection);
}

/* Returns the connection, or a negative errno. */
static int send_request(int dir, const char *session, const struct request *request)
{
	const int fds[] = { STDERR_FILENO, request->file };
	size_t fds_len = sizeof(int) * (1 + (request->file >= 0));
	union attachment attachment = { .header = { .cmsg_len = CMSG_LEN(fds_len),
						    .cmsg_level = SOL_SOCKET,
						    .cmsg_type = SCM_RIGHTS } };
	struct datagram datagram = { .kind = request->kind };
	struct iovec iov = { &datagram, sizeof(datagram) };
	struct msghdr message = { .msg_iov = &iov,
				  .msg_iovlen = 1,
				  .msg_control = &attachment,
				  .msg_controllen = CMSG_SPACE(fds_len) };
	int fd = open_socket(dir, session, connect);

	if (fd < 0)
		return fd;
	memcpy(datagram.text, request->text, sizeof(datagram.text));
	memcpy(CMSG_DATA(&attachment.header), fds, fds_len);
	set_patience(fd, request->kind == REQUEST_TRIGGER ? TRIGGER_PATIENCE_S : 0);
	/* A failure shows as the lack of an answer. */
	sendmsg(fd, &message, MSG_NOSIGNAL);
	return fd;
}

/* Returns the answer, or a negative errno. */
static int await_answer(int fd)
{
	unsigned char status;
	ssize_t len;
	int err;

	if (fd < 0)
		return fd;
	len = TEMP_FAILURE_RETRY(recv(fd, &status, 1, 0));
	err = len ? errno : ECONNRESET;
	close(fd);
	return len == 1 ? status : -err;
}

/* The same, with the lock released. Where there is no folder, there is no session. */
static int find_sessions(struct strlist *live, int *dir)
{
	*dir = open_locked_folder(live);
	if (*dir >= 0)
		flock(*dir, LOCK_UN);
	return *dir >= 0 || *dir == -ENOENT ? STATUS_OK : bad_folder(*dir);
}

int remote_ask(const char *session, const struct request *request)
{
	struct strlist live = {};
	int dir = -1, status = check_name(session) ?: find_sessions(&live, &dir);

	if (!status && !strlist_sorted_has(&live, session)) {
		char *names = strlist_join(&live, ", ");

		status = fail(STATUS_FAILED, "no session is named %s; %s%s", session,
			      live.count ? "there are: " : "none is running", names);
		free(names);
	}
	status = status ?: await_answer(send_request(dir, session, request));
	if (status < 0)
		status = fail_errno(status, "session %s did not answer", session);
	if (dir >= 0)
		close(dir);
	strlist_free(&live);
	return status;
}

int remote_trigger(const char *name)
{
	struct request request = { .kind = REQUEST_TRIGGER, .file = -1 };
	struct strlist live = {};
	int dir, *connections, status = find_sessions(&live, &dir);
	bool taken = false;

	snprintf(request.text, sizeof(request.text), "%s", name);
	/* Tell them all first: one that is slow to answer must not make the others late. */
	connections = xzalloc(live.count, sizeof(*connections));
	for (size_t i = 0; i < live.count; i++)
		connections[i] = send_request(dir, live.items[i], &request);
	for (size_t i = 0; i < live.count; i++)
		taken |= await_answer(connections[i]) == STATUS_OK;
	free(connections);
	if (dir >= 0)
		close(dir);
	strlist_free(&live);
	if (!status && !taken)
		return fail(STATUS_FAILED, "no session is waiting for the trigger '%s'", name);
	return status;
}
