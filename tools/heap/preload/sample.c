// SPDX-License-Identifier: GPL-2.0-only
/*
 * Choosing samples, and sending them.
 *
 * Each byte that is allocated has the same chance of being picked, so the gaps
 * between samples are exponential, and no pattern of sizes can hide in them.
 */
#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "lib/dict.h"
#include "preload.h"
#include "programs/lane.h"
#include "programs/protocol.h"

#define LONGEST_RECORD (sizeof(struct heap_record) + HEAP_MAX_DEPTH * sizeof(uint64_t))

THREAD_LOCAL size_t bytes_to_sample;

static THREAD_LOCAL struct {
	uint64_t random; /* 0 until its first gap has been drawn */
	struct lane lane;
	bool busy; /* so this is a signal handler, or the C library on our behalf */
	bool exiting;
} self;

static struct {
	pthread_once_t joined;
	struct sockaddr_un socket;
	struct region *region; /* NULL if there is no profiler */
	double interval;
	uint64_t seed;
	_Atomic uint64_t nr_threads;
	pthread_key_t thread_key;
	bool forked;
} process;

static void thread_exits(void *unused)
{
	self.exiting = true;
	lane_close(&self.lane);
}

/* The child is a new program to the profiler, from its first allocation. */
static void in_child(void)
{
	if (process.region)
		munmap(process.region, sizeof(*process.region));
	process.region = NULL;
	process.joined = (pthread_once_t)PTHREAD_ONCE_INIT;
	process.forked = true;
	self = (typeof(self)){};
	bytes_to_sample = 0;
}

/* The order's config is the interval, and then any seed. */
static void join_profiler(void)
{
	static struct order order;
	int socket, fd = -1;
	char *seed;

	if (!process.forked) {
		pthread_key_create(&process.thread_key, thread_exits);
		pthread_atfork(NULL, NULL, in_child);
	}
	socket = recorder_connect(&process.socket);
	if (socket < 0)
		return;
	order_await(socket);
	if (order_receive(socket, &order, &fd) > 0)
		process.region = region_map(fd);
	close(socket);
	if (fd >= 0)
		close(fd);
	process.interval = (double)strtoull(order.config, &seed, 10);
	process.seed = strtoull(seed, NULL, 10);
	if (!process.seed && getrandom(&process.seed, sizeof(process.seed), GRND_INSECURE) < 0)
		process.seed = clock_ns(CLOCK_BOOTTIME);
}

/* Before the program can change its environment. An earlier allocation comes here too. */
static __attribute__((constructor)) void find_socket(void)
{
	const char *path = getenv(HEAP_SOCKET_VARIABLE);

	if (process.socket.sun_family || !path || strlen(path) >= sizeof(process.socket.sun_path))
		return;
	process.socket.sun_family = AF_UNIX;
	strcpy(process.socket.sun_path, path);
}

static size_t draw_gap(void)
{
	uint64_t bits = dict_mix(dict_mix(0, self.random += 0x9e3779b97f4a7c15ULL), 0);

	return (size_t)(-log((double)((bits >> 11) + 1) * 0x1p-53) * process.interval) + 1;
}

static bool is_profiled(void)
{
	return process.region &&
	       !atomic_load_explicit(&process.region->abandoned, memory_order_relaxed);
}

static void start_thread(void)
{
	int saved = errno, cancel;

	self.busy = true;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel);
	find_socket();
	pthread_once(&process.joined, join_profiler);
	pthread_setspecific(process.thread_key, &self);
	pthread_setcancelstate(cancel, NULL);
	self.random = dict_mix(process.seed, atomic_fetch_add(&process.nr_threads, 1)) | 1;
	bytes_to_sample = draw_gap();
	self.busy = false;
	errno = saved;
}

bool is_sample(size_t size)
{
	if (self.busy || !environ)
		return false;
	if (!self.random)
		start_thread();
	if (size < bytes_to_sample) {
		bytes_to_sample -= size;
		return false;
	}
	bytes_to_sample = is_profiled() ? draw_gap() : SIZE_MAX;
	return is_profiled();
}

static inline __attribute__((always_inline)) void send_record(void *address, size_t size)
{
	struct heap_record *record;

	self.busy = true;
	atomic_signal_fence(memory_order_seq_cst);
	record = lane_reserve(&self.lane, process.region, size ? LONGEST_RECORD : sizeof(*record));
	if (record) {
		*record = (struct heap_record){ .time = clock_ns(CLOCK_BOOTTIME),
						.address = (uintptr_t)address,
						.size = size };
		if (size)
			record->depth =
				walk_stack(process.region, record->places, &record->walked_slowly);
		lane_commit(&self.lane, sizeof(*record) + record->depth * sizeof(uint64_t));
	}
	if (self.exiting)
		lane_close(&self.lane);
	atomic_signal_fence(memory_order_seq_cst);
	self.busy = false;
}

void record_allocation(void *address, size_t size)
{
	int saved = errno;

	if (address && mark(address))
		send_record(address, size);
	errno = saved;
}

void record_free(void *address)
{
	unmark(address);
	if (!self.random && !self.busy)
		start_thread();
	if (is_profiled() && self.busy)
		atomic_fetch_add(&process.region->dropped, 1);
	else if (is_profiled())
		send_record(address, 0);
}
