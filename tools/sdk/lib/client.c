// SPDX-License-Identifier: MIT
/* Finding recorders, and doing as they say. sdk_lock covers everything here but the waiting. */
#include <dirent.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "programs/protocol.h"
#include "sdk.h"

/* How soon a running program finds a new recorder. */
#define LOOK_PERIOD_MS 250

static struct link {
	struct sockaddr_un address; /* empty if the entry is free */
	char source[MAX_SOURCE_NAME + 1];
	int fd; /* -1 once it has ended; the entry stays until the socket goes */
	ino_t inode;
	struct ktrail_session *session;
} links[2 * KTRAIL_MAX_SESSIONS];

static char recorder_folders[2][sizeof(links->address.sun_path)];
static bool client_runs;

#define for_each_link(link) \
	for (struct link *link = links; link < links + ARRAY_SIZE(links); link++)

static bool link_is_open(const struct link *link)
{
	return link->address.sun_family && link->fd >= 0;
}

/* A program that closes every descriptor may since have given ours to something else. */
static bool link_is_ours(const struct link *link)
{
	struct stat st;

	return !fstat(link->fd, &st) && S_ISSOCK(st.st_mode) && st.st_ino == link->inode;
}

static void end_link(struct link *link)
{
	if (link->session) {
		sources_stop_all(link->session);
		session_close(link->session);
		session_put(link->session);
	}
	link->session = NULL;
	if (link_is_ours(link))
		close(link->fd);
	else /* The recorder may still be there. */
		link->address.sun_family = 0;
	link->fd = -1;
}

static bool set_up_link(struct link *link, const struct order *order, int fd)
{
	struct ktrail_source *source = source_find(link->source);
	struct region *region = region_map(fd);

	link->session = region ? session_open(region) : NULL;
	if (region && !link->session)
		munmap(region, sizeof(*region));
	if (link->session && source)
		source_setup(source, link->session, order->config);
	return link->session;
}

/* Returns whether the link goes on. */
static bool obey(struct link *link, const struct order *order, int fd)
{
	if (order->kind == ORDER_STOP)
		return false;
	if (!link->session && (order->kind != ORDER_SETUP || !set_up_link(link, order, fd)))
		return false;
	if (order->kind == ORDER_START || order->started) {
		sites_start(link->session);
		sources_start_all(link->session);
	}
	return true;
}

static void serve_link(struct link *link)
{
	static struct order order;
	int fd = -1, got = link_is_ours(link) ? order_receive(link->fd, &order, &fd) : -1;

	if (got < 0 || (got && !obey(link, &order, fd)))
		end_link(link);
	if (fd >= 0)
		close(fd);
}

static void try_socket(const char *folder, const char *name)
{
	struct link *unused = NULL, found = { .address.sun_family = AF_UNIX };
	size_t len = strcspn(name, "@"), room = sizeof(found.address.sun_path);
	struct stat st;

	if (!name[len] || len > MAX_SOURCE_NAME ||
	    (size_t)snprintf(found.address.sun_path, room, "%s/%s", folder, name) >= room)
		return;
	memcpy(found.source, name, len);
	if (strcmp(found.source, TRACK_EVENT_SOURCE) != 0 && !source_find(found.source))
		return;
	for_each_link(link) {
		if (!link->address.sun_family)
			unused = link;
		else if (!strcmp(link->address.sun_path, found.address.sun_path))
			return;
	}
	found.fd = unused ? recorder_connect(&found.address) : -1;
	if (found.fd < 0 || fstat(found.fd, &st))
		return;
	found.inode = st.st_ino;
	*unused = found;
	order_await(found.fd);
	serve_link(unused);
}

void client_look_around(void)
{
	for_each_link(link) {
		if (link->address.sun_family && link->fd < 0 &&
		    access(link->address.sun_path, F_OK))
			link->address.sun_family = 0;
	}
	for (size_t i = 0; client_runs && i < ARRAY_SIZE(recorder_folders); i++) {
		DIR *dir = *recorder_folders[i] ? opendir(recorder_folders[i]) : NULL;
		const struct dirent *entry;

		while (dir && (entry = readdir(dir)))
			try_socket(recorder_folders[i], entry->d_name);
		if (dir)
			closedir(dir);
	}
}

static void *run_client(void *unused)
{
	struct pollfd fds[ARRAY_SIZE(links)];

	for (;;) {
		size_t count = 0;

		pthread_mutex_lock(&sdk_lock);
		for_each_link(link) {
			if (link_is_open(link))
				serve_link(link);
		}
		client_look_around();
		for_each_link(link) {
			if (link_is_open(link))
				fds[count++] = (struct pollfd){ link->fd, POLLIN, 0 };
		}
		pthread_mutex_unlock(&sdk_lock);
		poll(fds, count, LOOK_PERIOD_MS);
	}
	return NULL;
}

void client_start(void)
{
	const char *wanted = getenv("KTRAIL_SYSTEM");
	pthread_t thread;

	if (wanted && !strcmp(wanted, "0"))
		return;
	programs_folder(recorder_folders[0], sizeof(recorder_folders[0]), 0);
	programs_folder(recorder_folders[1], sizeof(recorder_folders[1]), geteuid());
	if (!strcmp(recorder_folders[0], recorder_folders[1]))
		*recorder_folders[1] = '\0';
	client_runs = !sdk_thread(&thread, "ktrail", run_client, NULL);
	if (client_runs)
		pthread_detach(thread);
	client_look_around();
}

void client_forget(void)
{
	for_each_link(link) {
		if (link_is_open(link) && link_is_ours(link))
			close(link->fd);
		*link = (struct link){};
	}
	client_runs = false;
}
