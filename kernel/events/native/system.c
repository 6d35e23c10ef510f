// SPDX-License-Identifier: GPL-2.0-only
/*
 * Native probes of raw system calls, and of the CPUs' power states.
 */
#include "events/native/native.h"

#include <asm/syscall.h>
#include <trace/events/power.h>
#include <trace/events/syscalls.h>

#define SYSCALL_HELD (KT_FAULTABLE_SYSCALL_TRACEPOINTS ? 0 : KT_TRACEPOINT_HELD)

struct called {
	s64 id;
	unsigned long args[6];
};

static const struct kt_field called_fields[] = { NUMBER(called, id), ARRAY(called, args), {} };

static void on_enter(void *state, struct pt_regs *regs, long id)
{
	struct called record __uninitialized;

	record.id = id;
	syscall_get_arguments(current, regs, record.args);
	emit_held(state, SYSCALL_HELD, &record, sizeof(record), KT_NO_PID);
}

struct returned {
	s32 id;
	s64 ret;
} __kt_payload;

static const struct kt_field returned_fields[] = { NUMBER(returned, id),
						   NUMBER(returned, ret),
						   {} };

static void on_return(void *state, struct pt_regs *regs, long ret)
{
	struct returned record = { syscall_get_nr(current, regs), ret };

	emit_held(state, SYSCALL_HELD, &record, sizeof(record), KT_NO_PID);
}

struct powered {
	u32 state;
	u32 cpu_id;
};

static const struct kt_field powered_fields[] = { NUMBER(powered, state),
						  NUMBER(powered, cpu_id),
						  {} };

static void on_power(void *state, unsigned int power_state, unsigned int cpu)
{
	struct powered record = { power_state, cpu };

	emit(state, &record);
}

const struct kt_native kt_system_natives[] = {
	NATIVE(raw_syscalls, sys_enter, on_enter, called_fields),
	NATIVE(raw_syscalls, sys_exit, on_return, returned_fields),
	NATIVE(power, cpu_idle, on_power, powered_fields),
	NATIVE(power, cpu_frequency, on_power, powered_fields),
	{},
};
