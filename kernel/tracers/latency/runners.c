// SPDX-License-Identifier: GPL-2.0-only
/*
 * Who ran in a waiting task's place, from each CPU's log of its last turns.
 */
#include "latency.h"

void lat_load_stack(struct lat_stack *stack, u32 id)
{
	const unsigned long *frames;

	stack->depth = kt_stack_entries(id, &frames);
	memcpy(stack->frames, frames, stack->depth * sizeof(*frames));
}

static void swap_runners(struct lat_runner *a, struct lat_runner *b)
{
	unsigned long *left = (unsigned long *)a, *right = (unsigned long *)b;
	size_t i;

	/* Word by word: a whole runner is too much for the scheduler's stack. */
	for (i = 0; i < sizeof(*a) / sizeof(*left); i++)
		swap(left[i], right[i]);
}

/* @runners stay in order. A task that has no place takes the last one's, if it ran longer. */
static void credit(struct lat_runner *runners, const struct lat_slice *slice, u64 time)
{
	struct lat_runner *runner = runners, *last = runners + LAT_RUNNERS - 1;

	while (runner < last && runner->time && runner->task.pid != slice->pid)
		runner++;
	if (!runner->time || runner->task.pid != slice->pid) {
		if (time <= runner->time)
			return;
		runner->time = 0;
		runner->stack.depth = 0;
		runner->task.pid = slice->pid;
		memcpy(runner->task.name, slice->name, TASK_COMM_LEN);
	}

	if (slice->stack && (time > runner->time || !runner->stack.depth))
		lat_load_stack(&runner->stack, slice->stack);
	runner->time += time;
	for (; runner > runners && runner->time > runner[-1].time; runner--)
		swap_runners(runner, runner - 1);
}

/* Another CPU goes on writing its log, so the walk ends where the times are out of order. */
void lat_find_runners(struct lat *lat, const struct lat_stay *stay, struct lat_runner *runners)
{
	const struct lat_schedule *schedule = &per_cpu_ptr(lat->cpus, stay->cpu)->schedule;
	/* [logged] */
	unsigned int i, head = smp_load_acquire(&schedule->head);
	u64 end = U64_MAX;

	for (i = 0; i < LAT_SLICES - 1 && end > stay->from; i++) {
		/* At worst, a slice that is being reused is misnamed. */
		struct lat_slice slice = data_race(schedule->slices[(head - i) % LAT_SLICES]);
		u64 from = max(slice.start, stay->from), to = min(end, stay->to);

		if (slice.start > end)
			break;
		if (from < to)
			credit(runners, &slice, to - from);
		end = slice.start;
	}
}
