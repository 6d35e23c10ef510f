// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: ktrail-spin [STEP VALUE]...
 *
 * A program with a known profile. Its steps, which it takes in turn:
 *
 *   ratio MS    use the CPU: three quarters in spin_three(), one in spin_one()
 *   spin MS     use it in spin_plain()
 *   deep MS     the same, under DEPTH frames that fill half a megabyte
 *   varied MS   the same, under a frame whose size varies
 *   signal MS   the same, in a signal handler
 *   thread MS   the same, in a new thread, which is waited for
 *   sleep MS    sleep, in nap()
 *   settle MS   sleep until the running ktrail command has had nothing to do for that long
 *   syscalls N  make N rounds of system calls, and print the nanoseconds that they took
 *   remap N     map code, then other code in its place
 *   name TEXT   take this name
 *   policy N    take this scheduling policy
 *   nice N      take this nice value
 *   fork N      start a child that takes the next N steps, and skip them
 *   ACTION N    anything else: write N to that parameter of ktrail_hot
 */
#include <err.h>
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define DEPTH 900
#define FRAME_BYTES 600
#define LOOPS 40000
#define POLL_US 25000

#define NOINLINE __attribute__((__noinline__))
#define keep(value) __asm__ volatile("" : : "r"(value) : "memory")

static long span_us;

static long read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static long cpu_us(void)
{
	return read_clock(CLOCK_THREAD_CPUTIME_ID) / 1000;
}

#define DEFINE_SPIN(name)                               \
	static NOINLINE void name(long us)              \
	{                                               \
		long end = cpu_us() + us;               \
                                                        \
		while (cpu_us() < end) {                \
			for (int i = 0; i < LOOPS; i++) \
				keep(i);                \
		}                                       \
	}

DEFINE_SPIN(spin_three)
DEFINE_SPIN(spin_one)
DEFINE_SPIN(spin_plain)

static NOINLINE void ratio(void)
{
	spin_three(span_us * 3 / 4);
	spin_one(span_us / 4);
}

static NOINLINE void descend(int depth)
{
	char frame[FRAME_BYTES];

	keep(frame);
	if (depth > 1)
		descend(depth - 1);
	else
		spin_plain(span_us);
	keep(frame);
}

static NOINLINE void varied(size_t size)
{
	char *frame = alloca(size);

	keep(frame);
	spin_plain(span_us);
}

static NOINLINE void handler(int sig)
{
	spin_plain(span_us);
}

static NOINLINE void *thread(void *unused)
{
	spin_plain(span_us);
	return NULL;
}

static NOINLINE void nap(void)
{
	usleep(span_us);
}

/* An instance is named after the command that made it. */
static int open_status_of_ktrail(void)
{
	char text[64];
	glob_t found;

	if (glob("/sys/kernel/ktrail/instances/ktrail.*", 0, NULL, &found))
		errx(1, "no ktrail command is running");
	snprintf(text, sizeof(text), "/proc/%d/stat", atoi(strchr(found.gl_pathv[0], '.') + 1));
	globfree(&found);
	return open(text, O_RDONLY);
}

/* A fixed sleep would not do: a counted clock leaps ahead while ktrail waits for the host's files. */
static void settle(void)
{
	int fd = open_status_of_ktrail();
	char text[64] = {};

	for (long idle_us = 0; idle_us < span_us;) {
		usleep(POLL_US);
		if (pread(fd, text, sizeof(text) - 1, 0) < 0)
			err(1, "cannot watch ktrail");
		idle_us = strstr(text, ") S ") ? idle_us + POLL_US : 0;
	}
	close(fd);
}

static NOINLINE void act(const char *action, const char *value)
{
	char path[128];
	int fd;

	snprintf(path, sizeof(path), "/sys/module/ktrail_hot/parameters/%s", action);
	fd = open(path, O_WRONLY);
	if (fd < 0 || write(fd, value, strlen(value)) < 0)
		err(1, "%s", path);
	close(fd);
}

static NOINLINE void syscalls(long rounds)
{
	long start = read_clock(CLOCK_MONOTONIC);
	int fd = open("/dev/null", O_WRONLY);
	struct stat status;

	if (fd < 0)
		err(1, "/dev/null");
	while (rounds--) {
		if (getppid() < 0 || fstat(fd, &status) || write(fd, "", 1) < 0)
			err(1, "/dev/null");
	}
	close(fd);
	printf("%ld\n", read_clock(CLOCK_MONOTONIC) - start);
}

static void remap(void)
{
	int prot = PROT_READ | PROT_EXEC, fd = open("/proc/self/exe", O_RDONLY);
	void *code = mmap(NULL, 1, prot, MAP_PRIVATE, fd, 0);

	if (code == MAP_FAILED ||
	    mmap(code, 1, prot, MAP_PRIVATE | MAP_FIXED, fd, getpagesize()) == MAP_FAILED)
		err(1, "mmap");
}

static void set_policy(int policy)
{
	struct sched_param param = { .sched_priority = sched_get_priority_min(policy) };

	if (sched_setscheduler(0, policy, &param))
		err(1, "policy %d", policy);
}

static void run_thread(void)
{
	pthread_t id;

	if (pthread_create(&id, NULL, thread, NULL) || pthread_join(id, NULL))
		errx(1, "cannot run a thread");
}

static NOINLINE void step(const char *name, const char *value)
{
	span_us = 1000 * atol(value);
	if (!strcmp(name, "ratio"))
		ratio();
	else if (!strcmp(name, "spin"))
		spin_plain(span_us);
	else if (!strcmp(name, "deep"))
		descend(DEPTH);
	else if (!strcmp(name, "varied"))
		varied(span_us);
	else if (!strcmp(name, "signal"))
		raise(SIGUSR1);
	else if (!strcmp(name, "thread"))
		run_thread();
	else if (!strcmp(name, "sleep"))
		nap();
	else if (!strcmp(name, "settle"))
		settle();
	else if (!strcmp(name, "syscalls"))
		syscalls(atol(value));
	else if (!strcmp(name, "remap"))
		remap();
	else if (!strcmp(name, "name"))
		prctl(PR_SET_NAME, value);
	else if (!strcmp(name, "policy"))
		set_policy(atoi(value));
	else if (!strcmp(name, "nice"))
		setpriority(PRIO_PROCESS, 0, atoi(value));
	else
		act(name, value);
}

int main(int argc, char **argv)
{
	signal(SIGUSR1, handler);
	for (int i = 1; i + 1 < argc; i += 2) {
		int words = 2 * atoi(argv[i + 1]);

		if (strcmp(argv[i], "fork") != 0)
			step(argv[i], argv[i + 1]);
		else if (fork())
			i += words;
		else if (i + 2 + words < argc)
			argc = i + 2 + words;
	}
	while (wait(NULL) > 0)
		;
	return 0;
}
