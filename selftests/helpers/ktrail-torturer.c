// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: ktrail-torturer SEED SECONDS INSTANCE...
 *
 * In two threads for each instance: read its control files, write likely and
 * unlikely things to them, kill their readers, and remove and make it again.
 * Files are found by walking the tree, so a new one needs nothing added here.
 */
#include <dirent.h>
#include <err.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <limits.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MAX_THREADS 32
#define NARROW_FUNCTIONS "ktrail_test_*|vfs_read vfs_write|ksys_*|!vfs_read|*:mod:ktrail_visitor"

/* What to write to the files that match, between bars. The first row that matches counts. */
static const struct {
	const char *glob;
	const char *texts;
} menus[] = {
	{ "*/current_tracer",
	  "nop|function|function_graph|slab|slab_live|wakeup|wakeup_rt|irqsoff|preemptoff|softirqsoff|profile|trbe|trbe_irq|switches|none" },
	{ "*/set_ftrace_filter", NARROW_FUNCTIONS
	  "|vfs_read:snapshot:3|vfs_write:stacktrace|ksys_read:enable_event:irq:softirq_exit|!vfs_write:stacktrace" },
	{ "*/set_*_function", NARROW_FUNCTIONS },
	{ "*/set_*_notrace", NARROW_FUNCTIONS },
	{ "*/slow_functions", NARROW_FUNCTIONS },
	{ "*/set_event",
	  "sched:sched_switch kmem:kfree|irq timer:hrtimer_start|ktrail_visitor|!irq| " },
	{ "*/filter", "0|common_pid > 1|comm ~ \"s*\" && !(cpu == 1)|((cpu" },
	{ "*/trigger",
	  "traceon|traceoff:1|snapshot:2 if cpu == 0|stacktrace|!stacktrace|!traceon" },
	{ "*/trace_clock", "local|mono|boot|counter|global" },
	{ "*/trace_options", "stacktrace|nostacktrace|nooverwrite|overwrite|latency-format" },
	{ "*/action", "none|stop /|snapshot /" },
	{ "*/method", "auto|exact|sampled" },
	{ "*/caches", "kmalloc-*|dentry filp| " },
	/* At the highest rates that real CPUs can take, an emulated one does nothing else. */
	{ "*/period_us", "0|5000|20000" },
	{ "*/frequency", "0|10|50" },
	{ "*", "0|1|1|2|3|16|100|1000|-1|99999999999999999999| " },
};

static time_t deadline;
static atomic_long taken, refused, reads, removals;

struct torturer {
	const char *instance;
	unsigned int seed;
};

static unsigned int below(struct torturer *self, size_t bound)
{
	return rand_r(&self->seed) % bound;
}

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.' && strcmp(entry->d_name, "instances") != 0;
}

/* Extend @path to a file, by a random entry of each folder. */
static bool pick_file(struct torturer *self, char *path)
{
	struct dirent **entries;
	int count;

	while ((count = scandir(path, &entries, is_visible, NULL)) > 0) {
		size_t len = strlen(path);

		snprintf(path + len, PATH_MAX - len, "/%s", entries[below(self, count)]->d_name);
		while (count)
			free(entries[--count]);
		free(entries);
	}
	return count < 0;
}

/* One of the menu's texts, and one time in five with a byte changed. */
static size_t pick_text(struct torturer *self, const char *path, char *text)
{
	const char *chosen = "", *next;
	size_t row = 0, len = 0, seen = 0;

	while (fnmatch(menus[row].glob, path, 0))
		row++;
	for (next = menus[row].texts; *next; next += strspn(next, "|")) {
		size_t own = strcspn(next, "|");

		if (!below(self, ++seen)) {
			chosen = next;
			len = own;
		}
		next += own;
	}
	memcpy(text, chosen, len);
	if (len && !below(self, 5))
		text[below(self, len)] = "\0\r\n\033:!(\"\\\xff"[below(self, 10)];
	return len;
}

/* Switching on every function or every event would leave an emulator no time for the rest. */
static void write_file(struct torturer *self, const char *path)
{
	bool keep = !fnmatch("*/set_ftrace_filter", path, 0) || !below(self, 3);
	char text[256];
	size_t len = pick_text(self, path, text);
	int fd;

	if (!fnmatch("*/events/enable", path, 0) || !fnmatch("*/events/syscalls/enable", path, 0))
		return;
	fd = open(path, O_WRONLY | (keep ? O_APPEND : O_TRUNC));
	if (fd < 0)
		return;
	if ((write(fd, text, len) < 0) | close(fd))
		refused++;
	else
		taken++;
}

static void read_file(struct torturer *self, const char *path, int flags)
{
	int fd = open(path, O_RDONLY | flags);
	char buffer[8192];

	for (int i = 0; fd >= 0 && (!flags || i < 8); i++) {
		if (read(fd, buffer, 1 + below(self, sizeof(buffer))) <= 0)
			break;
		reads++;
	}
	if (fd >= 0)
		close(fd);
}

static void kill_a_reader(struct torturer *self, const char *path)
{
	pid_t reader = fork();

	if (!reader) {
		close_range(STDERR_FILENO + 1, ~0U, 0);
		read_file(self, path, 0);
		_exit(0);
	}
	usleep(below(self, 50000));
	if (reader > 0 && !kill(reader, SIGKILL))
		waitpid(reader, NULL, 0);
}

/* Two functions stay in the filter, whatever is taken out of it. */
static void make_instance(const char *instance)
{
	char path[PATH_MAX];
	int fd;

	mkdir(instance, 0700);
	snprintf(path, sizeof(path), "%s/set_ftrace_filter", instance);
	fd = open(path, O_WRONLY | O_APPEND);
	if (fd >= 0) {
		dprintf(fd, "vfs_statx ksys_dup3\n");
		close(fd);
	}
}

static void *torture(void *data)
{
	static const char *const favourites[] = { "current_tracer", "set_event",  "buffer_size_kb",
						  "snapshot",	    "trace_pipe", "trace" };
	struct torturer *self = data;
	char path[PATH_MAX];

	while (time(NULL) < deadline) {
		unsigned int choice = below(self, 100);

		snprintf(path, sizeof(path), "%s/%s", self->instance,
			 below(self, 3) ? "." : favourites[below(self, 6)]);
		if (!choice || !pick_file(self, path)) {
			removals += !rmdir(self->instance);
			make_instance(self->instance);
		} else if (choice < 55) {
			write_file(self, path);
		} else if (choice < 95) {
			read_file(self, path, O_NONBLOCK);
		} else {
			kill_a_reader(self, path);
		}
	}
	return NULL;
}

int main(int argc, char **argv)
{
	struct torturer torturers[MAX_THREADS];
	pthread_t threads[MAX_THREADS];
	int count = 2 * (argc - 3);

	if (count < 1 || count > MAX_THREADS)
		errx(2, "usage: ktrail-torturer SEED SECONDS INSTANCE...");
	deadline = time(NULL) + strtol(argv[2], NULL, 10);
	for (int i = 0; i < count; i++) {
		torturers[i] = (struct torturer){ argv[3 + i / 2],
						  strtol(argv[1], NULL, 10) * MAX_THREADS + i };
		make_instance(torturers[i].instance);
		pthread_create(&threads[i], NULL, torture, &torturers[i]);
	}
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
	printf("%ld writes taken, %ld refused, %ld reads, %ld removals\n", taken, refused, reads,
	       removals);
	return 0;
}
