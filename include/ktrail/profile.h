/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the profile tracer puts in trace_pipe_raw, as raw_data records. The
 * command includes this too.
 */
#ifndef _KTRAIL_PROFILE_H
#define _KTRAIL_PROFILE_H

#include <linux/types.h>

/* The most user frames in a stack. */
#define KT_PROFILE_USER_DEPTH 1024

/* How many words of struct pt_regs are copied, and how many bytes below the stack pointer. */
#ifdef __x86_64__
#define KT_PROFILE_REGS 21
#define KT_PROFILE_RED_ZONE 128
#else
#define KT_PROFILE_REGS 34
#define KT_PROFILE_RED_ZONE 0
#endif

enum kt_profile_kind {
	KT_PROFILE_TICK, /* a piece of a sample of a running task */
	KT_PROFILE_SLEEP, /* a piece of a sample of a task that has stopped running */
	KT_PROFILE_WAIT, /* struct kt_profile_wait */
};

enum kt_profile_state {
	KT_PROFILE_RUNNING,
	KT_PROFILE_RUNNABLE,
	KT_PROFILE_BLOCKED,
	KT_PROFILE_STATES
};

/* Bytes of a sample. On a CPU, the pieces of each kind come in order, a sample at a time. */
struct kt_profile_piece {
	__u32 kind;
	__u32 offset;
	__u8 data[];
};

/* Time that a thread spent in its last KT_PROFILE_SLEEP stack, which had no id. */
struct kt_profile_wait {
	__u32 kind;
	__u32 tid;
	__u32 state;
	__u32 unused;
	__u64 ns;
};

enum kt_profile_flag {
	KT_PROFILE_IN_USER = 0x01,
	KT_PROFILE_IN_SOFTIRQ = 0x02,
	KT_PROFILE_IN_HARDIRQ = 0x04,
	KT_PROFILE_IN_GUEST = 0x08,
	KT_PROFILE_TRUNCATED = 0x10, /* the user stack lacks its outermost frames */
};

/**
 * struct kt_profile_key - with the frames, what makes a stack distinct
 * @space: stands for the process's code as it is mapped now; see profile/rules
 * @comm: the task's name
 * @pid: its process
 * @nr_user: how many user frames follow the kernel's
 * @nr_kernel: how many of those there are
 * @flags: &enum kt_profile_flag bits
 */
struct kt_profile_key {
	__u64 space;
	char comm[16];
	__u32 pid;
	__u16 nr_user;
	__u8 nr_kernel;
	__u8 flags;
};

/**
 * struct kt_profile_sample - a sample
 * @period: the counter's advance since the last one
 * @id: unless zero, this only tells which stack has that id in profile/counts
 * @tid: the thread
 * @copied: unless zero, the reader must unwind the user stack from its last
 *	frame on. That frame's registers follow, then this many bytes of stack.
 * @key: see above
 *
 * The frames follow, each a __u64, innermost first.
 */
struct kt_profile_sample {
	__u64 period;
	__u32 id;
	__u32 tid;
	__u64 copied;
	struct kt_profile_key key;
};

#endif /* _KTRAIL_PROFILE_H */
