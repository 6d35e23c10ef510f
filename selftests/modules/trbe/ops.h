/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a test writes to the model's "run" file, to happen on the writer's CPU.
 */
#ifndef _TRBE_MODEL_OPS_H
#define _TRBE_MODEL_OPS_H

#include <linux/types.h>

#define MODEL_DIR "ktrail_trbe_model"

enum model_op_kind {
	OP_EXECUTE, /* the instruction @opcode at @value, and go on to @next */
	OP_LATENCY, /* from now on, take an interrupt @value instructions after it is raised */
	OP_FAULT, /* fail the next write to memory, with the syndrome @value */
	OP_SPURIOUS, /* call the handler for no reason */
	OP_IDLE, /* deep idle. If @value is 0, the power is not cut after all. */
	OP_RAISE, /* interrupt the stand-in driver: TRBSR is @value, and the pointer's offset @next */
};

struct model_op {
	__u64 value;
	__u64 next;
	__u32 opcode;
	__u16 kind;
	__u16 el;
};

#endif /* _TRBE_MODEL_OPS_H */
