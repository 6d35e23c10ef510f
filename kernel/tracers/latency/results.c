// SPDX-License-Identifier: GPL-2.0-only
/*
 * What is kept of the cases: the worst, the worst of each culprit, and a log.
 */
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/jhash.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "latency.h"

/*
 * Hooks take this lock from inside the kernel's tracing of interrupts,
 * preemption and locks, so taking it must be invisible to all three.
 */
static unsigned long lat_lock(struct lat_results *results)
{
	unsigned long flags;

	raw_local_irq_save(flags);
	arch_spin_lock(&results->lock);
	return flags;
}

static void lat_unlock(struct lat_results *results, unsigned long flags)
{
	arch_spin_unlock(&results->lock);
	raw_local_irq_restore(flags);
}

/* After a failure too, lat_results_free() frees what there is. */
int lat_results_alloc(struct lat *lat)
{
	struct lat_results *results;

	if (lat->results)
		return 0;
	lat->cpus = lat->cpus ?: alloc_percpu(struct lat_cpu);
	lat->counts = lat->counts ?: alloc_percpu(struct lat_counts);
	results = lat->cpus && lat->counts ? kvzalloc(sizeof(*results), GFP_KERNEL) : NULL;
	if (!results)
		return -ENOMEM;

	results->lock = (arch_spinlock_t)__ARCH_SPIN_LOCK_UNLOCKED;
	/* [results] pairs with the acquire in lat_print_header(): the sink and method are set. */
	smp_store_release(&lat->results, results);
	return 0;
}

void lat_results_free(struct lat *lat)
{
	kvfree(lat->results);
	free_percpu(lat->counts);
	free_percpu(lat->cpus);
}

static void clear_counts(void *counts)
{
	memset(counts, 0, sizeof(struct lat_counts));
}

void lat_results_clear(struct kt_instance *inst, void *state)
{
	struct lat *lat = state;
	unsigned long flags;
	int cpu;

	/* An increment on another CPU could undo the clearing, so each does its own. */
	cpus_read_lock();
	for_each_possible_cpu(cpu) {
		struct lat_counts *counts = per_cpu_ptr(lat->counts, cpu);

		if (!memchr_inv(counts, 0, sizeof(*counts)))
			continue;
		if (smp_call_function_single(cpu, clear_counts, counts, true))
			clear_counts(counts);
	}
	cpus_read_unlock();

	flags = lat_lock(lat->results);
	lat->results->worst.found.length = 0;
	lat->results->nr_culprits = 0;
	WRITE_ONCE(lat->sink->max_latency_ns, 0);
	lat_unlock(lat->results, flags);
	lat_action_rearm(lat);
}

/* The task must be current, or about to be, so that its credentials keep still. */
void lat_name_task(struct lat_task *out, struct task_struct *task)
{
	*out = (struct lat_task){
		.pid = task->pid,
		.uid = __kuid_val(rcu_dereference_protected(task->real_cred, true)->uid),
		.prio = task->prio,
		.nice = task_nice(task),
		.policy = task->policy,
		.rt_priority = task->rt_priority,
		.state = task_state_to_char(task),
	};
	memcpy(out->name, task->comm, TASK_COMM_LEN);
}

u32 lat_hash_frames(const unsigned long *frames, unsigned int depth, u32 seed)
{
	return jhash2((const u32 *)frames, depth * (sizeof(*frames) / sizeof(u32)), seed);
}

/* A new culprit that finds the table full takes the place of the mildest, if it is worse. */
static void rank(struct lat *lat, const struct lat_case *found)
{
	struct lat_results *results = lat->results;
	struct lat_culprit *end = results->culprits + results->nr_culprits;
	struct lat_culprit *culprit, *mildest = results->culprits;

	for (culprit = mildest; culprit < end && culprit->worst.key != found->key; culprit++) {
		if (culprit->worst.length < mildest->worst.length)
			mildest = culprit;
	}

	if (culprit == end) {
		if (results->nr_culprits < LAT_CULPRITS) {
			results->nr_culprits++;
		} else if (found->length > mildest->worst.length) {
			this_cpu_add(lat->counts->counters[LAT_UNRANKED], mildest->cases);
			culprit = mildest;
		} else {
			lat_tally(lat, LAT_UNRANKED);
			return;
		}
		culprit->cases = 0;
		culprit->total = 0;
	}

	if (!culprit->cases++ || found->length > culprit->worst.length)
		culprit->worst = *found;
	culprit->total += found->length;
}

/* For a case that lat_count() has picked out, with preemption still off. */
void lat_report(struct lat *lat, const struct lat_case *found, const struct lat_wait *wait)
{
	bool over = found->length >= lat_threshold(lat);
	struct lat_results *results = lat->results;
	unsigned long flags = lat_lock(results);

	if (found->length > READ_ONCE(lat->sink->max_latency_ns)) {
		WRITE_ONCE(lat->sink->max_latency_ns, found->length);
		results->worst.found = *found;
		if (wait)
			results->worst.wait = *wait;
	}
	if (over)
		rank(lat, found);
	lat_unlock(results, flags);
	if (!over)
		return;

	lat_tally(lat, LAT_OVER);
	kt_write(lat->sink, 0, lat_types[0].id, found,
		 offsetof(struct lat_case, stack.frames[found->stack.depth]));
	lat_act(lat, found->length);
}

/* Returns whether there has been a case. */
bool lat_copy_worst(struct lat *lat, struct lat_worst *worst)
{
	unsigned long flags = lat_lock(lat->results);

	*worst = lat->results->worst;
	lat_unlock(lat->results, flags);
	return worst->found.length;
}

static int worse_first(const void *left, const void *right)
{
	const struct lat_culprit *a = left, *b = right;

	return (a->worst.length < b->worst.length) - (a->worst.length > b->worst.length);
}

/* Fill up to LAT_CULPRITS @culprits, worst first. Interrupts are off for one at a time. */
unsigned int lat_copy_culprits(struct lat *lat, struct lat_culprit *culprits)
{
	unsigned int i, count = READ_ONCE(lat->results->nr_culprits);

	for (i = 0; i < count; i++) {
		unsigned long flags = lat_lock(lat->results);

		culprits[i] = lat->results->culprits[i];
		lat_unlock(lat->results, flags);
	}
	sort(culprits, count, sizeof(*culprits), worse_first, NULL);
	return count;
}
