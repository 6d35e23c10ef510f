// SPDX-License-Identifier: GPL-2.0-only
/* Which thread and process a tid and a pid stand for, as they are used again and again. */
#include <stdlib.h>

#include "import.h"

/* Only a damaged trace has more living threads with one tid. */
#define MAX_NAMESAKES 8

static uint32_t newest_with(struct import *import, uint32_t tid)
{
	typeof(&import->tid_cache[0]) cached = &import->tid_cache[tid % TID_CACHE_SIZE];

	if (cached->tid != tid) {
		cached->tid = tid;
		cached->utid = id_find(&import->ids, ID_TID, tid, 0);
	}
	return cached->utid;
}

/* With a @pid other than NONE, a thread of another process will not do. */
static uint32_t find_living(struct import *import, uint32_t tid, uint32_t pid)
{
	const struct trace *trace = import->trace;
	uint32_t utid = newest_with(import, tid);

	for (int i = 0; i < MAX_NAMESAKES && utid != NONE; i++) {
		const struct thread *thread = thread_of(import, utid);

		if (!thread->gone && (pid == NONE || trace->thread.upid[utid] == NONE ||
				      trace->process.pid[trace->thread.upid[utid]] == pid))
			return utid;
		utid = thread->older;
	}
	return NONE;
}

uint32_t thread_find(struct import *import, uint32_t tid)
{
	return find_living(import, tid, NONE);
}

uint32_t thread_start(struct import *import, uint32_t tid, int64_t ts)
{
	struct thread_table *threads = &import->trace->thread;
	uint32_t utid = table_add(&threads->table), older = newest_with(import, tid);

	threads->tid[utid] = tid;
	threads->start_ts[utid] = ts;
	threads->is_idle[utid] = !tid;
	*APPEND(import->threads, import->nr_threads) = (struct thread){
		.older = older,
		.sibling = utid,
		.state_row = NONE,
		.blocked_row = NONE,
		.track = NONE,
	};
	*id_slot(&import->ids, ID_TID, tid, 0) = utid;
	import->tid_cache[tid % TID_CACHE_SIZE].utid = utid;
	return utid;
}

uint32_t thread_get(struct import *import, uint32_t tid)
{
	uint32_t utid = find_living(import, tid, NONE);

	return utid != NONE ? utid : thread_start(import, tid, NO_TIME);
}

/* Make one ring of the two that hold these threads. */
static void splice(struct import *import, uint32_t a, uint32_t b)
{
	uint32_t sibling = thread_of(import, a)->sibling;

	thread_of(import, a)->sibling = thread_of(import, b)->sibling;
	thread_of(import, b)->sibling = sibling;
}

/* Put a thread whose process was unknown in this one, and its siblings too. */
static void adopt(struct import *import, uint32_t first, uint32_t upid)
{
	struct process *process = process_of(import, upid);
	struct trace *trace = import->trace;
	uint32_t utid = first;

	do {
		trace->thread.upid[utid] = upid;
		trace->thread.is_main_thread[utid] = trace->thread.tid[utid] ==
						     trace->process.pid[upid];
		utid = thread_of(import, utid)->sibling;
	} while (utid != first);

	if (process->first_thread == NONE)
		process->first_thread = first;
	else
		splice(import, process->first_thread, first);
}

void thread_join_process_of(struct import *import, uint32_t new_utid, uint32_t utid)
{
	uint32_t upid = import->trace->thread.upid[utid];

	if (upid != NONE)
		adopt(import, new_utid, upid);
	else
		splice(import, new_utid, utid);
}

uint32_t thread_get_in(struct import *import, uint32_t tid, uint32_t pid)
{
	uint32_t utid = find_living(import, tid, pid), upid;

	if (utid == NONE)
		utid = thread_start(import, tid, NO_TIME);
	if (import->trace->thread.upid[utid] != NONE)
		return utid;
	/* A new process takes in its main thread, and so perhaps this one. */
	upid = process_get(import, pid);
	if (import->trace->thread.upid[utid] == NONE)
		adopt(import, utid, upid);
	return utid;
}

uint32_t process_get(struct import *import, uint32_t pid)
{
	uint32_t *slot = id_slot(&import->ids, ID_PID, pid, 0), upid = *slot;

	if (upid != NONE)
		return upid;
	upid = table_add(&import->trace->process.table);
	*slot = upid;
	import->trace->process.pid[upid] = pid;
	*APPEND(import->processes, import->nr_processes) = (struct process){ NONE, NONE, false };
	thread_get_in(import, pid, pid);
	return upid;
}

/* The pid, and the tids of the process's threads, will mean others from now on. */
static void forget_process(struct import *import, uint32_t upid)
{
	uint32_t first = process_of(import, upid)->first_thread, utid = first;

	*id_slot(&import->ids, ID_PID, import->trace->process.pid[upid], 0) = NONE;
	if (first == NONE)
		return;
	do {
		thread_of(import, utid)->gone = true;
		utid = thread_of(import, utid)->sibling;
	} while (utid != first);
}

uint32_t process_start(struct import *import, uint32_t pid, int64_t ts, uint32_t parent_utid)
{
	uint32_t upid = id_find(&import->ids, ID_PID, pid, 0);

	if (upid != NONE)
		forget_process(import, upid);
	thread_start(import, pid, ts);
	upid = process_get(import, pid);
	import->trace->process.start_ts[upid] = ts;
	process_of(import, upid)->parent_utid = parent_utid;
	return upid;
}

uint32_t process_parent(const struct import *import, uint32_t upid)
{
	uint32_t parent = import->trace->process.parent_upid[upid];
	uint32_t utid = process_of(import, upid)->parent_utid;

	return parent == NONE && utid != NONE ? import->trace->thread.upid[utid] : parent;
}

void thread_end(struct import *import, uint32_t tid)
{
	struct trace *trace = import->trace;
	uint32_t utid = thread_find(import, tid);

	if (utid == NONE)
		return;
	trace->thread.end_ts[utid] = import->ts;
	thread_of(import, utid)->gone = true;
	if (trace->thread.is_main_thread[utid] == true) {
		trace->process.end_ts[trace->thread.upid[utid]] = import->ts;
		forget_process(import, trace->thread.upid[utid]);
	}
}

void threads_begin(struct import *import)
{
	struct trace *trace = import->trace;

	/* An entry of zeroes matches no tid but in the first slot. */
	import->tid_cache[0].utid = NONE;
	import->idle_utid = trace->thread.table.count;
	import->idle_upid = trace->process.table.count;
	process_get(import, 0);
	thread_name(import, import->idle_utid, trace_string(trace, "swapper"), NAMED_FOR_GOOD);
}

void threads_end(struct import *import)
{
	struct process_table *processes = &import->trace->process;

	for (uint32_t upid = import->idle_upid; upid < processes->table.count; upid++)
		processes->parent_upid[upid] = process_parent(import, upid);
	free(import->threads);
	free(import->processes);
}
