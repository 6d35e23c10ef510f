/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records, as the decoder hands them to printers.
 */
#ifndef _KTRAIL_RECORD_H
#define _KTRAIL_RECORD_H

#include <linux/types.h>

/* The largest payload: what fits a page of ftrace's beside its headers. */
#define KT_RECORD_MAX 4064

/* Payloads are aligned to four bytes only. Declare their structs with this. */
#define __kt_payload __packed __aligned(4)

enum kt_type {
	KT_TYPE_ANCHOR, /* private to the ring */
	KT_TYPE_LOST, /* no payload: it only carries @lost */
	KT_TYPE_CALL, /* struct kt_call */
	KT_TYPE_FAR_CALL, /* struct kt_far_call */
	KT_TYPE_MARKER, /* text, not terminated */
	KT_TYPE_STACK_ID, /* a u32 that names an entry of the stack table */
	KT_TYPE_STACK, /* return addresses, innermost first */
	KT_TYPE_PLUGIN = 0x100, /* from here, assigned by kt_plugin_register() */
	KT_TYPE_EVENT = 0x1000, /* from here, one for each trace event */
};

/* The bits of ftrace's common_flags field. */
enum kt_flag {
	KT_FLAG_IRQS_OFF = 0x01,
	KT_FLAG_LAZY_RESCHED = 0x02,
	KT_FLAG_NEED_RESCHED = 0x04,
	KT_FLAG_HARDIRQ = 0x08,
	KT_FLAG_SOFTIRQ = 0x10,
	KT_FLAG_PREEMPT_RESCHED = 0x20,
	KT_FLAG_NMI = 0x40,
	KT_FLAG_BH_OFF = 0x80,
};

/**
 * struct kt_record - a decoded record
 * @time: on the instance's clock
 * @lost: records that this CPU lost just before this one
 * @data: the payload, valid until the next record is decoded
 * @size: bytes in @data
 * @pid: the task that was running
 * @cpu: the CPU that wrote it
 * @type: an &enum kt_type
 * @flags: &enum kt_flag bits
 * @depth: preempt-disable depth in the low nibble, migrate-disable depth in the high one
 */
struct kt_record {
	u64 time;
	u64 lost;
	const void *data;
	u32 size;
	int pid;
	u16 cpu;
	u16 type;
	u8 flags;
	u8 depth;
};

/* A function entry, in kt_text_pack() form. */
struct kt_call {
	s32 ip;
	s32 parent;
};

struct kt_far_call {
	u64 ip;
	u64 parent;
} __kt_payload;

#endif /* _KTRAIL_RECORD_H */
