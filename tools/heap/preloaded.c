// SPDX-License-Identifier: GPL-2.0-only
/* The profiler's end of shared.h. */
#include <errno.h>
#include <inttypes.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/diag.h"
#include "libdir.h"
#include "preloaded.h"
#include "programs/drain.h"
#include "shared.h"
#include "symbols/unwind.h"

struct profiled {
	struct program program;
	struct drain drain;
	struct preloaded *owner;
	struct heap_process *process;
	uint64_t replaced_at; /* by an exec, or 0 */
};

/* Beside the command in the tree where it was built, or else where it was installed. */
static char *find_library(void)
{
	char *command = realpath("/proc/self/exe", NULL);
	char *path = xasprintf("%s/" HEAP_LIBRARY, command ? dirname(command) : "");

	free(command);
	if (!access(path, R_OK))
		return path;
	free(path);
	return must_have(strdup(KTRAIL_LIBDIR "/ktrail/" HEAP_LIBRARY));
}

int preloaded_prepare(void)
{
	char *library = find_library(), *socket = lobby_path(HEAP_SOURCE, 0), *list;
	const char *others = getenv("LD_PRELOAD");
	int status = STATUS_OK;

	if (access(library, R_OK))
		status = fail_errno(errno, "cannot read %s", library);
	else if (strpbrk(library, " :"))
		status = fail(STATUS_FAILED,
			      "LD_PRELOAD cannot name %s, which has a space or a colon", library);
	list = xasprintf("%s%s%s", library, others ? ":" : "", others ?: "");
	setenv("LD_PRELOAD", list, true);
	setenv(HEAP_SOCKET_VARIABLE, socket, true);
	free(list);
	free(socket);
	free(library);
	return status;
}

int preloaded_open(struct preloaded *preloaded, struct ledger *ledger)
{
	preloaded->ledger = ledger;
	return lobby_open(&preloaded->lobby, HEAP_SOURCE);
}

static double poisson_chance(uint64_t size, uint64_t interval)
{
	return -expm1(-(double)size / (double)interval);
}

/* The program will follow the step without a check, so a guess is not good enough. */
static union heap_step find_step(const struct profiled *profiled, uint64_t time, uint64_t place)
{
	struct unwind_step plain;
	union heap_step step;

	if (!unwind_step(profiled->owner->ledger->spaces, profiled->process->pid, time,
			 (place & PLACE_ADDRESS) - 1, &plain) ||
	    plain.guessed || plain.base == STEP_END)
		return (union heap_step){};
	step = (union heap_step){ .cfa = plain.cfa,
				  .return_address = plain.return_address,
				  .fp = plain.fp,
				  .base = plain.base == STEP_FP ? HEAP_STEP_FP : HEAP_STEP_SP };
	return step.return_address && step.return_address == plain.return_address &&
			       step.fp == plain.fp ?
		       step :
		       (union heap_step){};
}

static void publish_step(struct region *region, uint64_t place, union heap_step step)
{
	struct heap_step_entry *set = heap_step_set(region, place);
	unsigned int way = 0;

	while (way < HEAP_STEP_WAYS && atomic_load(&set[way].step))
		way++;
	if (way == HEAP_STEP_WAYS)
		way = clock_ns(CLOCK_BOOTTIME) % HEAP_STEP_WAYS;
	atomic_store(&set[way].step, step.bits);
	atomic_store(&set[way].place_xor_step, place ^ step.bits);
}

/* Where the slow walk stopped, so can the quick one. */
static void publish_steps(const struct profiled *profiled, const struct heap_record *record)
{
	struct region *region = profiled->drain.region;

	for (uint32_t i = 0; i < record->depth; i++) {
		union heap_step step = { .base = HEAP_STEP_END };

		if (heap_step_find(region, record->places[i]).base)
			continue;
		if (i + 1 < record->depth || record->depth == HEAP_MAX_DEPTH)
			step = find_step(profiled, record->time, record->places[i]);
		if (step.base)
			publish_step(region, record->places[i], step);
	}
}

static void take_batch(void *context, const struct batch *batch)
{
	const char *next = batch->data, *end = next + batch->len;
	struct profiled *profiled = context;
	struct ledger *ledger = profiled->owner->ledger;
	uint64_t now = clock_ns(CLOCK_BOOTTIME);

	while (next < end) {
		const struct heap_record *record = (const void *)next;
		size_t left = end - next;
		struct live_object object;

		if (left < sizeof(*record) || record->depth > HEAP_MAX_DEPTH ||
		    left - sizeof(*record) < record->depth * sizeof(uint64_t)) {
			profiled->owner->lost++;
			return;
		}
		object = (struct live_object){ .address = record->address & PLACE_ADDRESS,
					       .size = record->size };
		if (record->walked_slowly)
			publish_steps(profiled, record);
		if (record->size)
			object.stack = ledger_stack(ledger, profiled->process, record->time,
						    record->places, record->depth);
		/* In a time namespace, its clock may be ahead of ours. */
		ledger_change(ledger, profiled->process, MIN(record->time, now), &object);
		next = (const char *)(record->places + record->depth);
	}
}

static void dismiss(struct profiled *profiled)
{
	struct preloaded *preloaded = profiled->owner;

	drain_new_drops(&profiled->drain);
	preloaded->lost += profiled->drain.dropped;
	if (profiled->replaced_at)
		ledger_wipe(preloaded->ledger, profiled->process, profiled->replaced_at);
	drain_abandon(&profiled->drain);
	munmap(profiled->drain.region, sizeof(struct region));
	lobby_remove(&preloaded->lobby, &profiled->program);
}

static void welcome(struct preloaded *preloaded, struct profiled *profiled)
{
	pid_t pid = profiled->program.peer.pid;
	int fd = drain_open(&profiled->drain);
	char *config;

	if (fd < 0) {
		fail_errno(errno, "cannot make a buffer for process %d", pid);
		lobby_remove(&preloaded->lobby, &profiled->program);
		return;
	}
	for (struct program *other = profiled->program.next; other; other = other->next) {
		if (other->peer.pid == pid && !other->gone) {
			((struct profiled *)other)->replaced_at = clock_ns(CLOCK_BOOTTIME);
			other->gone = true;
		}
	}
	profiled->owner = preloaded;
	profiled->process = ledger_add_process(preloaded->ledger, pid, poisson_chance);
	config = xasprintf("%" PRIu64 " %s", preloaded->ledger->interval,
			   getenv("KTRAIL_HEAP_SEED") ?: "0");
	program_set_up(&profiled->program, fd, true, config);
	lobby_await_exit(&preloaded->lobby, &profiled->program);
	free(config);
}

void preloaded_read(struct preloaded *preloaded)
{
	struct program *program, *next;

	lobby_poll(&preloaded->lobby, 0);
	while ((program = lobby_accept(&preloaded->lobby, sizeof(struct profiled))))
		welcome(preloaded, (struct profiled *)program);
	for (program = preloaded->lobby.programs; program; program = next) {
		struct profiled *profiled = (struct profiled *)program;

		next = program->next;
		drain_read(&profiled->drain, REGION_CHUNKS, take_batch, profiled);
		if (program->gone)
			dismiss(profiled);
	}
}

void preloaded_close(struct preloaded *preloaded)
{
	while (preloaded->lobby.programs)
		dismiss((struct profiled *)preloaded->lobby.programs);
	lobby_close(&preloaded->lobby);
}
