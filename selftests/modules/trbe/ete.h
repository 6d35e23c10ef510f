/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An encoder of ETE's instruction trace, for A64 code without speculation. The
 * model uses it, and so does the helper that makes captures on the build machine.
 */
#ifndef _TRBE_MODEL_ETE_H
#define _TRBE_MODEL_ETE_H

#include <linux/types.h>

/* 64-bit timestamps and addresses, and 32-bit context IDs and VMIDs. */
#define ETE_IDR0 0x28000ca1
#define ETE_IDR1 0x4100fff0
#define ETE_IDR2 0x40001088

#define ETE_EXCEPTION_CALL 0x02
#define ETE_EXCEPTION_IRQ 0x0e

enum a64_kind {
	A64_PLAIN,
	A64_ISB,
	A64_CONDITIONAL,
	A64_JUMP,
	A64_CALL,
	A64_INDIRECT_JUMP, /* from here on, the code does not give the target */
	A64_INDIRECT_CALL,
	A64_RETURN,
};

static inline enum a64_kind a64_kind(__u32 opcode)
{
	if ((opcode & 0x7c000000) == 0x14000000)
		return opcode >> 31 ? A64_CALL : A64_JUMP;
	/* B.cond; CBZ, CBNZ, TBZ and TBNZ */
	if (opcode >> 24 == 0x54 || (opcode & 0x7c000000) == 0x34000000)
		return A64_CONDITIONAL;
	if ((opcode & 0xfe000000) == 0xd6000000) {
		unsigned int type = opcode >> 21 & 7;

		return type == 0 ? A64_INDIRECT_JUMP : type == 1 ? A64_INDIRECT_CALL : A64_RETURN;
	}
	return (opcode & 0xfffff0ff) == 0xd50330df ? A64_ISB : A64_PLAIN;
}

struct ete {
	void (*put)(struct ete *ete, __u8 byte);
	/* Set these as they change. */
	__u32 sync_period;
	bool timestamps;
	bool pid_is_vmid;
	__u64 now;

	bool synced;
	bool on;
	bool needs_address;
	bool needs_context;
	__u32 since_sync;
	__u32 pid;
	__u8 el;
	__u8 atoms;
	__u8 nr_atoms;
	__u64 pc; /* of the next instruction */
	__u64 last_address;
};

static inline void ete_bytes(struct ete *ete, __u64 value, int count)
{
	for (; count--; value >>= 8) {
		ete->since_sync++;
		ete->put(ete, value);
	}
}

/* Atoms wait to be packed, up to three in a byte. */
static inline void ete_flush(struct ete *ete)
{
	static const __u8 formats[] = { 0, 0xf6, 0xd8, 0xf8 };

	if (ete->nr_atoms)
		ete_bytes(ete, formats[ete->nr_atoms] | ete->atoms, 1);
	ete->nr_atoms = 0;
	ete->atoms = 0;
}

static inline void ete_header(struct ete *ete, __u8 header)
{
	ete_flush(ete);
	ete_bytes(ete, header, 1);
}

static inline void ete_timestamp(struct ete *ete)
{
	if (!ete->timestamps)
		return;
	ete_header(ete, 0x02);
	for (int shift = 0; shift < 56; shift += 7)
		ete_bytes(ete, ete->now >> shift | 0x80, 1);
	ete_bytes(ete, ete->now >> 56, 1);
}

static inline void ete_long_address(struct ete *ete, __u8 header, __u64 address, int bytes)
{
	ete_header(ete, header);
	ete_bytes(ete, (address >> 2 & 0x7f) | (address >> 9 & 0x7f) << 8, 2);
	ete_bytes(ete, address >> 16, bytes - 2);
}

/* Only the bits that differ from the last address are sent. */
static inline void ete_address(struct ete *ete, __u64 address)
{
	__u64 changed = address ^ ete->last_address;

	if (changed >> 32) {
		ete_long_address(ete, 0x9d, address, 8);
	} else if (changed >> 17) {
		ete_long_address(ete, 0x9a, address, 4);
	} else {
		ete_header(ete, 0x95);
		ete_bytes(ete, (address >> 2 & 0x7f) | (changed >> 9 ? 0x80 : 0), 1);
		ete_bytes(ete, address >> 9, changed >> 9 ? 1 : 0);
	}
	ete->last_address = address;
}

/* Say where execution is, if the decoder cannot know. */
static inline void ete_locate(struct ete *ete)
{
	if (ete->needs_context) {
		ete_long_address(ete, 0x85, ete->pc, 8);
		/* AArch64, Non-secure */
		ete_bytes(ete, ete->el | 0x30 | (ete->pid_is_vmid ? 0x40 : 0x80), 1);
		ete_bytes(ete, ete->pid, 4);
		ete->last_address = ete->pc;
	} else if (ete->needs_address) {
		ete_address(ete, ete->pc);
	}
	ete->needs_context = false;
	ete->needs_address = false;
}

static inline void ete_sync(struct ete *ete)
{
	ete_flush(ete);
	ete->since_sync = 0;
	ete_bytes(ete, 0, 11);
	ete_bytes(ete, 0x80, 1);
	ete_bytes(ete, 0x000101, 3); /* Trace Info */
	ete->last_address = 0;
	ete->needs_context = true;
	ete->synced = true;
}

/* An exception, which would return to the next instruction. */
static inline void ete_exception(struct ete *ete, __u8 type)
{
	if (!ete->on)
		return;
	ete_locate(ete);
	ete_header(ete, 0x06);
	ete_bytes(ete, type << 1 | 1, 1);
	ete_address(ete, ete->pc);
	ete_timestamp(ete);
	ete->needs_address = true;
}

/* An interrupt takes execution to where it is not traced. */
static inline void ete_leave(struct ete *ete)
{
	ete_exception(ete, ETE_EXCEPTION_IRQ);
	ete->on = false;
}

static inline void ete_event(struct ete *ete)
{
	ete_header(ete, 0x71);
}

static inline void ete_execute(struct ete *ete, __u32 pid, __u8 el, __u64 pc, __u32 opcode,
			       __u64 next)
{
	enum a64_kind kind = a64_kind(opcode);
	bool syncs = !ete->synced;

	if (ete->on && !ete->needs_address && (pc != ete->pc || pid != ete->pid))
		ete_leave(ete);
	if (syncs)
		ete_sync(ete);
	if (!ete->on)
		ete_header(ete, 0x04); /* Trace On */
	if (syncs || !ete->on)
		ete_timestamp(ete);
	ete->needs_context |= !ete->on || pid != ete->pid || el != ete->el;
	ete->on = true;
	ete->pid = pid;
	ete->el = el;
	ete->pc = pc;
	ete_locate(ete);

	ete->pc = next;
	if (kind == A64_PLAIN)
		return;
	ete->atoms |= (kind != A64_CONDITIONAL || next != pc + 4) << ete->nr_atoms;
	if (++ete->nr_atoms == 3)
		ete_flush(ete);
	ete->needs_address = kind >= A64_INDIRECT_JUMP;
	ete->synced = ete->since_sync < ete->sync_period;
}

#endif /* _TRBE_MODEL_ETE_H */
