// SPDX-License-Identifier: GPL-2.0-only
/* Bringing both sources of samples to one ledger. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/epoll.h>

#include "lib/diag.h"
#include "profiler.h"
#include "symbols/untrusted.h"

static void wake_on(struct heap_profiler *profiler, int fd)
{
	epoll_ctl(profiler->fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ .events = EPOLLIN });
}

int heap_open(struct heap_profiler *profiler, uint64_t interval, pid_t command)
{
	int status;

	*profiler = (struct heap_profiler){ .ledger.interval = interval,
					    .fd = epoll_create1(EPOLL_CLOEXEC) };
	if (!interval || interval > HEAP_MAX_INTERVAL)
		return fail(STATUS_USAGE, "the sampling interval is from 1 byte to 1G");
	if (!command)
		return STATUS_OK;

	profiler->ledger.spaces = spaces_open(command, CLOCK_BOOTTIME);
	profiler->preloaded = xzalloc(1, sizeof(*profiler->preloaded));
	status = preloaded_open(profiler->preloaded, &profiler->ledger);
	wake_on(profiler, profiler->preloaded->lobby.events);
	return status;
}

int heap_attach(struct heap_profiler *profiler, pid_t pid)
{
	struct ledger *ledger = &profiler->ledger;
	int status = STATUS_OK;

	if (!profiler->probed) {
		profiler->probed = probed_open(ledger, &status);
		if (status)
			return status;
		wake_on(profiler, probed_fd(profiler->probed));
	}
	ledger->spaces = ledger->spaces ?: spaces_open(pid, CLOCK_BOOTTIME);
	return probed_add(profiler->probed, pid);
}

/*
 * An allocation is on record before its call returns, and a free before its
 * call begins. So whatever led to a change from before now can be read now.
 */
void heap_read(struct heap_profiler *profiler, bool last)
{
	uint64_t now;

	if (last && profiler->probed)
		probed_stop(profiler->probed);
	now = clock_ns(CLOCK_BOOTTIME);
	if (profiler->ledger.spaces)
		spaces_update(profiler->ledger.spaces);
	if (profiler->preloaded)
		preloaded_read(profiler->preloaded);
	if (profiler->probed)
		probed_read(profiler->probed, now);
	ledger_settle(&profiler->ledger, last ? UINT64_MAX : now);
}

void heap_close(struct heap_profiler *profiler)
{
	uint64_t lost = profiler->probed ? probed_close(profiler->probed) : 0;

	if (profiler->preloaded) {
		preloaded_close(profiler->preloaded);
		lost += profiler->preloaded->lost;
		free(profiler->preloaded);
	}
	if (lost)
		note("%" PRIu64
		     " allocations and frees were lost, so the heap profile is off; sample less often",
		     lost);
	ledger_free(&profiler->ledger);
	spaces_close(profiler->ledger.spaces);
	close_if_open(profiler->fd);
}
