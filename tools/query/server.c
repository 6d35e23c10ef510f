// SPDX-License-Identifier: GPL-2.0-only
/* Just enough HTTP to hand a trace to a web page. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/buf.h"
#include "lib/diag.h"
#include "lib/file.h"
#include "progress.h"
#include "server.h"

/* A browser opens connections that it may never use, so they are all waited for at once. */
#define MAX_CLIENTS 16
#define MAX_REQUEST 16384
#define SEND_TIMEOUT_S 60

struct client {
	char request[MAX_REQUEST];
	size_t len;
	unsigned int port;
};

int server_listen(struct server *server)
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(server->port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	socklen_t len = sizeof(address);
	struct buf path = {};
	uint64_t secret[2];
	int on = 1;

	server->socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (server->socket < 0 ||
	    setsockopt(server->socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) ||
	    bind(server->socket, (struct sockaddr *)&address, len) ||
	    listen(server->socket, MAX_CLIENTS) ||
	    getsockname(server->socket, (struct sockaddr *)&address, &len))
		return fail_errno(errno, "cannot listen on 127.0.0.1:%u", server->port);
	server->port = ntohs(address.sin_port);

	if (getrandom(secret, sizeof(secret), 0) != sizeof(secret))
		return fail_errno(errno, "cannot get random numbers");
	buf_putc(&path, '/');
	for (size_t i = 0; i < ARRAY_SIZE(secret); i++)
		buf_hex(&path, secret[i], 16, '0');
	buf_putc(&path, '/');
	for (const char *c = server->name; *c; c++)
		buf_putc(&path, isalnum((unsigned char)*c) || *c == '.' || *c == '-' ? *c : '_');
	server->path = buf_str(&path);
	return STATUS_OK;
}

void server_close(struct server *server)
{
	if (server->socket >= 0)
		close(server->socket);
	free(server->path);
}

static bool send_all(int fd, const char *data, size_t len)
{
	while (len) {
		ssize_t sent = send(fd, data, len, MSG_NOSIGNAL);

		if (sent <= 0)
			return false;
		data += sent;
		len -= sent;
	}
	return true;
}

/* Only a @trusted client's page may read the answer. */
static bool send_head(const struct server *server, int fd, const char *status, bool trusted,
		      uint64_t length)
{
	struct buf head = {};
	bool sent;

	buf_printf(&head, "HTTP/1.1 %s\r\nContent-Length: %llu\r\n", status,
		   (unsigned long long)length);
	if (trusted)
		buf_printf(&head, "Access-Control-Allow-Origin: %s\r\n%s", server->origin,
			   "Access-Control-Allow-Private-Network: true\r\n");
	buf_puts(&head, "Content-Type: application/octet-stream\r\nCache-Control: no-store\r\n");
	buf_puts(&head, "X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n");
	sent = send_all(fd, head.data, head.len);
	buf_free(&head);
	return sent;
}

static bool send_file(const struct server *server, int fd)
{
	static char block[1 << 16];
	struct stat status;
	off_t done = 0;

	if (fstat(server->file, &status) || !send_head(server, fd, "200 OK", true, status.st_size))
		return false;
	while (done < status.st_size) {
		size_t left = status.st_size - done;
		ssize_t len = pread(server->file, block,
				    left < sizeof(block) ? left : sizeof(block), done);

		if (len <= 0 || !send_all(fd, block, len))
			break;
		done += len;
		progress_show("Sending", done, status.st_size);
	}
	progress_end();
	return done == status.st_size;
}

static bool has_header(const char *request, const char *name, const char *value)
{
	char *line = xasprintf("\r\n%s: %s\r\n", name, value);
	bool found = strcasestr(request, line);

	free(line);
	return found;
}

/* Another name for this machine could be anybody's: that is how DNS rebinding works. */
static bool is_for_us(const struct server *server, const char *request)
{
	char host[32];

	snprintf(host, sizeof(host), "127.0.0.1:%u", server->port);
	return has_header(request, "Host", host) && has_header(request, "Origin", server->origin);
}

/* The kernel lists the other end of a connection too, with its owner. */
static bool is_own_user(const struct server *server, unsigned int port)
{
	char *sockets = file_read(AT_FDCWD, "/proc/net/tcp"), ends[32];
	unsigned int uid = -1;
	const char *line;

	snprintf(ends, sizeof(ends), ":%04X %08X:%04X 01 ", port, htonl(INADDR_LOOPBACK),
		 server->port);
	line = sockets ? strstr(sockets, ends) : NULL;
	if (line && sscanf(line + strlen(ends), "%*s %*s %*s %u", &uid) != 1)
		uid = -1;
	free(sockets);
	return uid == geteuid();
}

/* Returns whether the file has been delivered. */
static bool answer(const struct server *server, int fd, const struct client *client)
{
	const char *request = client->request, *target = request + strcspn(request, " ");
	const char *rest = *target ? skip_prefix(target + 1, server->path) : NULL;
	bool delivered = false;

	if (!rest || *rest != ' ') {
		send_head(server, fd, "404 Not Found", false, 0);
	} else if (!is_for_us(server, request) ||
		   (server->own_user_only && !is_own_user(server, client->port))) {
		note("refused a request that did not come from %s in your browser", server->origin);
		send_head(server, fd, "403 Forbidden", false, 0);
	} else if (skip_prefix(request, "OPTIONS ")) {
		send_head(server, fd, "200 OK", true, 0);
	} else if (!skip_prefix(request, "GET ")) {
		send_head(server, fd, "405 Method Not Allowed", false, 0);
	} else {
		delivered = send_file(server, fd);
		if (!delivered)
			note("the transfer broke off; waiting for another try");
	}
	return delivered;
}

/* Returns whether the file has been delivered. */
static bool attend(const struct server *server, struct pollfd *poller, struct client *client)
{
	size_t room = sizeof(client->request) - 1 - client->len;
	ssize_t len = recv(poller->fd, client->request + client->len, room, MSG_DONTWAIT);
	bool whole, delivered;

	client->len += len > 0 ? len : 0;
	client->request[client->len] = '\0';
	whole = strstr(client->request, "\r\n\r\n");
	if (!whole && len > 0 && (size_t)len < room)
		return false;
	delivered = whole && answer(server, poller->fd, client);
	close(poller->fd);
	poller->fd = -1;
	return delivered;
}

/* A new client takes a free place, or else that of each old one in turn. */
static void admit(const struct server *server, struct pollfd *pollers, struct client *clients)
{
	struct timeval timeout = { .tv_sec = SEND_TIMEOUT_S };
	struct sockaddr_in address = {};
	socklen_t len = sizeof(address);
	int fd = accept4(server->socket, (struct sockaddr *)&address, &len, SOCK_CLOEXEC);
	static size_t turn;
	size_t place = 0;

	if (fd < 0)
		return;
	while (place < MAX_CLIENTS && pollers[place].fd >= 0)
		place++;
	if (place == MAX_CLIENTS) {
		place = turn++ % MAX_CLIENTS;
		close(pollers[place].fd);
	}
	setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout, sizeof(timeout));
	pollers[place].fd = fd;
	clients[place].len = 0;
	clients[place].port = ntohs(address.sin_port);
}

int server_run(struct server *server)
{
	struct client *clients = xzalloc(MAX_CLIENTS, sizeof(*clients));
	struct pollfd pollers[MAX_CLIENTS + 1];
	bool delivered = false;
	int status = STATUS_OK;

	for (size_t i = 0; i <= MAX_CLIENTS; i++)
		pollers[i] = (struct pollfd){ i < MAX_CLIENTS ? -1 : server->socket, POLLIN, 0 };
	while (!delivered && !status) {
		if (poll(pollers, ARRAY_SIZE(pollers), -1) < 0) {
			status = errno == EINTR ? STATUS_OK : fail_errno(errno, "cannot wait");
			continue;
		}
		for (size_t i = 0; i < MAX_CLIENTS && !delivered; i++)
			delivered = pollers[i].revents && attend(server, &pollers[i], &clients[i]);
		if (pollers[MAX_CLIENTS].revents)
			admit(server, pollers, clients);
	}
	for (size_t i = 0; i < MAX_CLIENTS; i++) {
		if (pollers[i].fd >= 0)
			close(pollers[i].fd);
	}
	free(clients);
	return status;
}
