// SPDX-License-Identifier: GPL-2.0-only
/*
 * Attaching the programs of bpf.h, and pairing each call with its return.
 *
 * A uprobe that is opened for one thread stops every thread of its process, and
 * runs its program for each. Threads that start later are therefore covered.
 */
#include <asm/perf_regs.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "allocator.h"
#include "backlog.h"
#include "bpf.h"
#include "lib/diag.h"
#include "lib/file.h"
#include "lib/perf_ring.h"
#include "probed.h"
#include "shared.h"
#include "symbols/untrusted.h"
#include "symbols/unwind.h"

#define UPROBE_TYPE_FILE "/sys/bus/event_source/devices/uprobe/type"
#define UPROBE_ON_RETURN 1
#define REPORT_RING_SIZE (8 << 20)
#define SAMPLE_RING_SIZE (32 << 20)
/* The most that perf can copy, less the rest of a record. */
#define STACK_COPY_SIZE (63 << 10)
#define NO_STACK UINT32_MAX

static const struct allocator_call calls[] = {
	/* The frees go first, so that no sampled object can be freed unseen. */
	{ "free", .freed = 1 },
	{ "realloc", .size = 2, .freed = 1 },
	{ "malloc", .size = 1 },
	{ "calloc", .size = 2, .count = 1 },
	{ "memalign", .size = 2 },
	{ "aligned_alloc", .size = 2 },
	{ "posix_memalign", .size = 3, .result = 1 },
	{ "valloc", .size = 1 },
	{ "pvalloc", .size = 1 },
};

/* In perf's order. The unwinder needs no others. */
#if defined(__x86_64__)
#define SAMPLED_REGISTERS \
	(1 << PERF_REG_X86_BX | 1 << PERF_REG_X86_BP | 1 << PERF_REG_X86_SP | 1 << PERF_REG_X86_IP)
#define REGISTERS_FROM(r) \
	((struct user_regs_struct){ .rbx = (r)[0], .rbp = (r)[1], .rsp = (r)[2], .rip = (r)[3] })
#else
#define SAMPLED_REGISTERS (0xfULL << PERF_REG_ARM64_X29)
#define REGISTERS_FROM(r)           \
	((struct user_regs_struct){ \
		.regs[29] = (r)[0], .regs[30] = (r)[1], .sp = (r)[2], .pc = (r)[3] })
#endif

struct call_event {
	uint64_t time;
	uint32_t pid, tid;
	struct call_report report;
	uint32_t stack; /* NO_STACK unless it is a sample */
};

/* An allocator's functions call one another. Only the outermost counts. */
struct thread_call {
	unsigned int depth;
	struct live_object sample;
};

struct probed {
	struct ledger *ledger;
	int uprobe_type;
	struct probe_maps maps;
	int ready; /* an epoll descriptor */
	struct perf_ring *rings; /* two for each CPU: reports, then samples */
	size_t nr_rings;
	struct backlog *backlog;
	uint64_t lost;
	struct buf probes; /* descriptors */
	struct dict processes; /* struct heap_process *, by PID */
	struct dict threads; /* struct thread_call, by thread */
	struct buf records;
	struct buf events; /* struct call_event, yet to be put in order */
};

static double linear_chance(uint64_t size, uint64_t interval)
{
	return MIN((double)size / (double)interval, 1);
}

static int open_rings(struct probed *probed)
{
	for (size_t i = 0; i < probed->nr_rings; i++) {
		size_t size = i % 2 ? SAMPLE_RING_SIZE : REPORT_RING_SIZE;
		struct perf_event_attr attr = {
			.type = PERF_TYPE_SOFTWARE,
			.config = PERF_COUNT_SW_BPF_OUTPUT,
			.sample_period = 1,
			.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW |
				       (i % 2 ? PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER : 0),
			.sample_regs_user = i % 2 ? SAMPLED_REGISTERS : 0,
			.sample_stack_user = i % 2 ? STACK_COPY_SIZE : 0,
			.use_clockid = 1,
			.clockid = CLOCK_BOOTTIME,
			.watermark = 1,
			.wakeup_watermark = size / 16,
		};
		struct perf_ring *ring = &probed->rings[i];
		int err = perf_ring_open(ring, &attr, -1, (int)(i / 2), size, probed->ready);

		if (!err && probe_map_set(i % 2 ? probed->maps.samples : probed->maps.reports,
					  i / 2, ring->fd))
			err = errno;
		if (err && err != ENODEV)
			return fail_errno(err, "cannot make a perf buffer");
	}
	probed->backlog = backlog_open(probed->rings, probed->nr_rings, probed->ready);
	return probed->backlog ? STATUS_OK : STATUS_FAILED;
}

struct probed *probed_open(struct ledger *ledger, int *status)
{
	struct probed *probed = xzalloc(1, sizeof(*probed));
	unsigned int nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	char *type = file_read(AT_FDCWD, UPROBE_TYPE_FILE);

	*probed = (struct probed){
		.ledger = ledger,
		.uprobe_type = type ? (int)strtol(type, NULL, 10) : 0,
		.ready = epoll_create1(EPOLL_CLOEXEC),
		.rings = xzalloc(2 * nr_cpus, sizeof(*probed->rings)),
		.nr_rings = 2 * nr_cpus,
		.processes.value_size = sizeof(struct heap_process *),
		.threads.value_size = sizeof(struct thread_call),
	};
	probed->maps = (struct probe_maps){ probe_map_of_events(nr_cpus),
					    probe_map_of_events(nr_cpus), probe_map_of_threads() };
	if (!type)
		*status = fail(STATUS_UNAVAILABLE,
			       "a running process needs a kernel with CONFIG_UPROBE_EVENTS");
	else if (probed->maps.reports < 0 || probed->maps.samples < 0 || probed->maps.results < 0)
		*status = fail(STATUS_UNAVAILABLE,
			       "a running process needs root, and a kernel that allows BPF: %s",
			       strerror(errno));
	else
		*status = open_rings(probed);
	free(type);
	if (!*status)
		return probed;
	probed_close(probed);
	return NULL;
}

/* Closes @program. Returns 0 or an errno. */
static int attach(struct probed *probed, pid_t pid, const char *path, uint64_t offset,
		  uint64_t config, int program)
{
	struct perf_event_attr attr = { .type = probed->uprobe_type,
					.config = config,
					.uprobe_path = (uintptr_t)path,
					.probe_offset = offset };
	int fd = program < 0 ? -1 : perf_open(&attr, pid, -1);
	int err = fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_BPF, program) ? errno : 0;

	if (fd >= 0)
		buf_add(&probed->probes, &fd, sizeof(fd));
	close_if_open(program);
	return err;
}

/* A return probe goes in first, so that each call that is seen to start is seen to end. */
static int attach_calls(struct probed *probed, pid_t pid, const struct allocator *allocator)
{
	char *path = xasprintf("/proc/self/fd/%d", allocator->fd);
	uint64_t offsets[ARRAY_SIZE(calls)];
	int err = 0;

	for (size_t i = 0; !err && i < ARRAY_SIZE(calls); i++) {
		size_t alias = 0;

		offsets[i] = allocator_offset(allocator, calls[i].name);
		while (offsets[alias] != offsets[i])
			alias++;
		if (!offsets[i] || alias < i)
			continue;
		if (calls[i].size)
			err = attach(probed, pid, path, offsets[i], UPROBE_ON_RETURN,
				     probe_return_program(&calls[i], &probed->maps));
		err = err   ?:
			      attach(probed, pid, path, offsets[i], 0,
				     probe_entry_program(&calls[i], &probed->maps,
							 probed->ledger->interval));
	}
	free(path);
	return err ? fail_errno(err, "cannot put a uprobe on process %d", pid) : STATUS_OK;
}

int probed_add(struct probed *probed, pid_t pid)
{
	struct heap_process **process = dict_get(&probed->processes, &pid, sizeof(pid));
	struct allocator allocator;
	int status;

	if (*process)
		return STATUS_OK;
	*process = ledger_add_process(probed->ledger, pid, linear_chance);
	status = allocator_find(&allocator, pid) ?: attach_calls(probed, pid, &allocator);
	allocator_close(&allocator);
	return status;
}

int probed_fd(const struct probed *probed)
{
	return backlog_fd(probed->backlog);
}

static struct heap_process *process_of(struct probed *probed, pid_t pid)
{
	return *(struct heap_process **)dict_get(&probed->processes, &pid, sizeof(pid));
}

/* The innermost frame is the allocator's own, and is left out. */
static uint32_t unwind_sample(struct probed *probed, const struct sample_record *sample)
{
	struct user_stack stack = { .regs = REGISTERS_FROM(sample->registers),
				    .data = sample->stack,
				    .size = sample->stack_size };
	const struct report_record *common = &sample->common;
	uint64_t places[HEAP_MAX_DEPTH];
	size_t depth;

	depth = unwind_user(probed->ledger->spaces, common->pid, common->time, &stack, places,
			    ARRAY_SIZE(places), NULL);
	return ledger_stack(probed->ledger, process_of(probed, common->pid), common->time,
			    places + 1, depth - !!depth);
}

static void read_records(struct probed *probed)
{
	const struct report_record *record;

	backlog_take(probed->backlog, &probed->records);
	for (size_t at = 0; at < probed->records.len; at += record->header.size) {
		struct call_event event;

		record = (const void *)(probed->records.data + at);
		if (!process_of(probed, record->pid))
			continue;
		event = (struct call_event){ record->time, record->pid, record->tid, record->report,
					     NO_STACK };
		if (record->header.size > sizeof(*record))
			event.stack = unwind_sample(probed, (const void *)record);
		buf_add(&probed->events, &event, sizeof(event));
	}
}

static void follow_call(struct probed *probed, const struct call_event *event)
{
	struct thread_call *call = dict_get(&probed->threads, &event->tid, sizeof(event->tid));
	struct heap_process *process = process_of(probed, event->pid);

	if (event->report.kind != CALL_RETURNS && !call->depth)
		ledger_change(probed->ledger, process, event->time,
			      &(struct live_object){ .address = event->report.address });
	if (event->report.kind == CALL_ENTERS && !call->depth++)
		call->sample = (struct live_object){ 0, event->report.size, event->stack };
	if (event->report.kind == CALL_RETURNS && call->depth && !--call->depth &&
	    call->sample.stack != NO_STACK) {
		call->sample.address = event->report.address;
		ledger_change(probed->ledger, process, event->time, &call->sample);
	}
}

/* On a coarse clock, one thread's call and return can have the same time. */
static int earlier_event(const void *left, const void *right)
{
	const struct call_event *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->report.kind, b->report.kind);
}

static uint64_t count_losses(struct probed *probed)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < probed->nr_rings; i++)
		lost += perf_ring_counts(&probed->rings[i]).lost;
	return lost;
}

void probed_read(struct probed *probed, uint64_t time)
{
	struct call_event *events;
	size_t count, done = 0;
	uint64_t lost;

	read_records(probed);
	events = (struct call_event *)probed->events.data;
	count = probed->events.len / sizeof(*events);
	if (count)
		qsort(events, count, sizeof(*events), earlier_event);
	for (; done < count && events[done].time < time; done++)
		follow_call(probed, &events[done]);
	probed->events.len = (count - done) * sizeof(*events);
	if (done)
		memmove(events, events + done, probed->events.len);

	/* A thread whose return was lost would seem to be in its allocator for ever. */
	lost = count_losses(probed);
	if (lost != probed->lost)
		dict_free(&probed->threads);
	probed->lost = lost;
}

void probed_stop(struct probed *probed)
{
	const int *probes = (const int *)probed->probes.data;

	for (size_t i = probed->probes.len / sizeof(*probes); i-- > 0;)
		close(probes[i]);
	buf_free(&probed->probes);
}

uint64_t probed_close(struct probed *probed)
{
	uint64_t lost = count_losses(probed);

	probed_stop(probed);
	backlog_close(probed->backlog);
	for (size_t i = 0; i < probed->nr_rings; i++)
		perf_ring_close(&probed->rings[i]);
	close_if_open(probed->maps.reports);
	close_if_open(probed->maps.samples);
	close_if_open(probed->maps.results);
	close_if_open(probed->ready);
	dict_free(&probed->processes);
	dict_free(&probed->threads);
	buf_free(&probed->records);
	buf_free(&probed->events);
	free(probed->rings);
	free(probed);
	return lost;
}
