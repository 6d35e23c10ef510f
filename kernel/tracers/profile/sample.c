// SPDX-License-Identifier: GPL-2.0-only
/*
 * Taking a sample, and keeping it.
 *
 * When counting, a stack goes to the ring once, with its id, so that the reader
 * can name its frames while the process is still there. After that it is only
 * a counter. What cannot be counted goes to the ring each time.
 */
#include <linux/hash.h>
#include <linux/ptrace.h>

#include "profile.h"

#define MAX_PIECE 4032
#define KEY_WORDS (sizeof(struct kt_profile_key) / sizeof(long))
#define REGS_BYTES (KT_PROFILE_REGS * sizeof(long))

/* The key and the frames are one list of words. */
static_assert(offsetof(struct prof_draft, frames) == offsetofend(struct prof_draft, sample.key));
static_assert(sizeof(struct pt_regs) >= REGS_BYTES);

/* It differs between processes, even with one PID, and changes with an exec or a "forget". */
static __always_inline u64 space_of(const struct prof *prof, const struct task_struct *task)
{
	u64 space = task->group_leader->start_time * GOLDEN_RATIO_64 + task->tgid;

	space = space * GOLDEN_RATIO_64 + task->self_exec_id;
	space = space * GOLDEN_RATIO_64 + READ_ONCE(prof->epochs[(u32)task->tgid % PROF_EPOCHS]);
	return space * GOLDEN_RATIO_64;
}

/* Start a sample that has no frames. Call with preemption off, or under RCU. */
void prof_begin(const struct prof *prof, struct prof_draft *draft, struct task_struct *task)
{
	draft->sample = (struct kt_profile_sample){
		.tid = task->pid,
		/* A task that has let go of its memory may outlive its leader. */
		.key.space = task->mm ? space_of(prof, task) : 0,
		.key.pid = task->tgid,
	};
	memcpy(draft->sample.key.comm, task->comm, sizeof(draft->sample.key.comm));
}

/* Write @size more bytes of a sample: those at @data or, without that, at @user. */
static bool write_part(const struct prof *prof, struct kt_profile_piece *next, const void *data,
		       unsigned long user, size_t size)
{
	size_t done, part;

	for (done = 0; done < size; done += part) {
		struct kt_profile_piece *piece;
		struct kt_slot slot;

		part = min_t(size_t, size - done, MAX_PIECE);
		slot = kt_reserve(prof->sink, 0, prof_types[next->kind].id, sizeof(*piece) + part);
		if (!slot.data)
			return false;
		piece = slot.data;
		*piece = *next;
		if (data)
			memcpy(piece->data, data + done, part);
		else
			prof_user_read(piece->data, user + done, part);
		kt_commit(slot);
		next->offset += part;
	}
	return true;
}

static noinline bool write_sample(const struct prof *prof, const struct prof_draft *draft,
				  enum kt_profile_kind kind, const void *copy)
{
	const struct kt_profile_sample *sample = &draft->sample;
	size_t nr_frames = sample->key.nr_kernel + sample->key.nr_user;
	struct kt_profile_piece next = { .kind = kind };

	return write_part(prof, &next, draft, 0, sizeof(*sample) + nr_frames * sizeof(long)) &&
	       (!sample->copied || (write_part(prof, &next, &draft->regs, 0, REGS_BYTES) &&
				    write_part(prof, &next, copy, draft->from, sample->copied)));
}

/*
 * Keep the draft. If its user stack is to be copied, that is done from @copy or
 * else from the current task. Call with preemption off.
 *
 * Return: the stack's id; zero if it has none, and went to the ring; or -ENOSPC.
 */
int prof_submit(struct prof *prof, struct prof_draft *draft, enum kt_profile_kind kind,
		const void *copy)
{
	struct kt_profile_sample *sample = &draft->sample;
	atomic_long_t *counters;

	if (prof->table && !sample->copied)
		sample->id =
			kt_table_intern(prof->table, (unsigned long *)&sample->key,
					KEY_WORDS + sample->key.nr_kernel + sample->key.nr_user);
	if (!sample->id) {
		local_t *stats = prof_this_cpu(prof)->stats;

		if (!write_sample(prof, draft, kind, copy)) {
			local_inc(&stats[PROF_LOST]);
			return -ENOSPC;
		}
		if (sample->copied || prof->table)
			local_inc(&stats[sample->copied ? PROF_COPIED : PROF_UNCOUNTED]);
		return 0;
	}

	counters = kt_table_counters(prof->table, sample->id);
	if (kind == KT_PROFILE_TICK)
		atomic_long_inc(&counters[KT_PROFILE_RUNNING]);
	if (unlikely(!atomic_long_read(&counters[PROF_ANNOUNCED])) &&
	    write_sample(prof, draft, kind, NULL))
		atomic_long_set(&counters[PROF_ANNOUNCED], true);
	return sample->id;
}

/* What the counter's interrupt broke into. It is one level of hard interrupt itself. */
static __always_inline u8 context_of(struct pt_regs *regs)
{
	if (user_mode(regs))
		return KT_PROFILE_IN_USER;
	if (hardirq_count() > HARDIRQ_OFFSET)
		return KT_PROFILE_IN_HARDIRQ;
	if (in_serving_softirq())
		return KT_PROFILE_IN_SOFTIRQ;
	/* KVM leaves this set until it has taken the interrupt that made the guest exit. */
	return current->flags & PF_VCPU ? KT_PROFILE_IN_GUEST : 0;
}

void prof_tick(struct prof_cpu *cpu, struct pt_regs *regs, u64 period)
{
	struct prof_draft *draft = &cpu->drafts[KT_PROFILE_TICK];
	struct kt_profile_key *key = &draft->sample.key;
	struct prof *prof = cpu->prof;
	u8 flags = context_of(regs);

	/* An idle CPU's interrupts are work like any other. */
	if ((is_idle_task(current) && !flags) || !prof_is_open(prof))
		return;
	if (!prof_task_passes(prof, current) ||
	    (prof->filters_moments && !prof_moment_matches(prof, regs, flags))) {
		local_inc(&cpu->stats[PROF_FILTERED]);
		return;
	}

	prof_begin(prof, draft, current);
	draft->sample.period = period;
	key->flags = flags;
	if (prof->set.call_graph) {
		if (!user_mode(regs))
			key->nr_kernel = kt_stack_unwind_regs(regs, draft->frames);
		prof_user_stack(prof, draft);
	} else {
		draft->frames[0] = instruction_pointer(regs);
		key->nr_user = !!user_mode(regs);
		key->nr_kernel = !user_mode(regs);
	}
	local_inc(&cpu->stats[PROF_SAMPLES]);
	prof_submit(prof, draft, KT_PROFILE_TICK, NULL);
}
