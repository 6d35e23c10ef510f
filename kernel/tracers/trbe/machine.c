// SPDX-License-Identifier: GPL-2.0-only
/*
 * A CPU's state machine.
 *
 * Every event has the same shape: quiesce() takes the hardware out of RUNNING and
 * deals with whatever TRBSR then says, the event does its own work, and settle()
 * runs again if it should. So an interrupt that is still pending at a stop, a
 * sleep or an unplugging needs no case of its own.
 */
#include "trbe.h"

const char *const trbe_state_names[TRBE_NR_STATES] = {
	[TRBE_OFF] = "off",	  [TRBE_STOPPED] = "stopped",	  [TRBE_RUNNING] = "running",
	[TRBE_FULL] = "full",	  [TRBE_TRIGGERED] = "triggered", [TRBE_FAULTED] = "faulted",
	[TRBE_ASLEEP] = "asleep",
};

#define TO(state) BIT(TRBE_##state)

static const u8 successors[TRBE_NR_STATES] = {
	[TRBE_OFF] = TO(STOPPED),
	[TRBE_STOPPED] = TO(RUNNING) | TO(FULL) | TO(ASLEEP) | TO(OFF),
	[TRBE_RUNNING] = TO(STOPPED) | TO(TRIGGERED) | TO(FAULTED),
	[TRBE_FULL] = TO(STOPPED),
	[TRBE_TRIGGERED] = TO(STOPPED) | TO(ASLEEP) | TO(OFF),
	[TRBE_FAULTED] = TO(STOPPED) | TO(ASLEEP) | TO(OFF),
	[TRBE_ASLEEP] = TO(STOPPED) | TO(TRIGGERED) | TO(FAULTED) | TO(OFF),
};

static void enter(struct trbe_cpu *c, enum trbe_state state)
{
	lockdep_assert_irqs_disabled();
	WARN_ONCE(!(successors[c->state] & BIT(state)), "ktrail: TRBE went from %s to %s\n",
		  trbe_state_names[c->state], trbe_state_names[state]);
	WRITE_ONCE(c->state, state);
}

static void set_live(struct trbe_cpu *c, bool live)
{
	if (c->live == live)
		return;
	/* [end] pairs with [ended]. */
	smp_store_release(&c->live, live);
	irq_work_queue(&c->waker);
}

/* Disabling the unit makes the trace after a gap start with what a decoder needs to resume. */
static void mark_gap(struct trbe_cpu *c, enum kt_trbe_gap gap)
{
	trbe_store_gap(c, gap);
	if (c->unit_enabled)
		trbe_unit_enable(c, false);
}

static void arm_trigger(struct trbe_cpu *c)
{
	c->window.status &= ~SR_TRG;
	c->window.countdown = round_up(c->trbe->config.trigger_bytes, c->alignment);
}

/* TRG is set as the countdown starts, and WRAP is no news in circular mode. */
static enum trbe_cause find_cause(const struct trbe_cpu *c)
{
	const struct trbe_window *window = &c->window;
	u64 status = window->status;

	if (window->countdown || c->trbe->config.trigger_mode == TRBE_TRIGGER_IGNORE)
		status &= ~SR_TRG;
	if (c->mode == TRBE_CIRCULAR)
		status &= ~SR_WRAP;
	return trbe_window_is_sane(window) ? trbe_classify(status) : TRBE_OTHER_FAULT;
}

/* Act on the registers that were saved in the window. Returns the state that they lead to. */
static enum trbe_state examine(struct trbe_cpu *c)
{
	struct trbe_window *window = &c->window;
	enum trbe_cause cause = find_cause(c);
	bool trusted = cause < TRBE_EXTERNAL_ABORT;

	if (cause != TRBE_SPURIOUS || window->status & SR_IRQ)
		trbe_record(c, cause, window, trusted ? trbe_window_bytes(c) : 0);

	if (cause >= TRBE_STAGE1_ABORT) {
		if (trusted)
			trbe_window_close(c);
		window->base = 0;
		c->fault = window->status;
		mark_gap(c, KT_TRBE_GAP_FAULT);
		return TRBE_FAULTED;
	}
	if (cause == TRBE_TRIGGER) {
		arm_trigger(c);
		if (c->trbe->config.trigger_mode == TRBE_TRIGGER_STOP) {
			trbe_window_close(c);
			mark_gap(c, KT_TRBE_GAP_TRIGGER);
			return TRBE_TRIGGERED;
		}
	}
	if (window->status & SR_WRAP && c->mode != TRBE_CIRCULAR) {
		trbe_window_close(c);
		if (c->mode == TRBE_FILL)
			mark_gap(c, KT_TRBE_GAP_FILLED);
	}
	return TRBE_STOPPED;
}

static void stop_hardware(struct trbe_cpu *c)
{
	trbe_unit_allow(c, false);
	trbe_buffer_disable(c);
}

static void quiesce(struct trbe_cpu *c)
{
	if (c->state == TRBE_RUNNING) {
		stop_hardware(c);
		enter(c, examine(c));
	} else if (c->state == TRBE_FULL) {
		enter(c, TRBE_STOPPED);
	}
}

/* The pointers, then the buffer, then the source: trace must have somewhere to go. */
static void run(struct trbe_cpu *c)
{
	trbe_buffer_enable(c);
	trbe_unit_allow(c, !c->excluded);
	enter(c, TRBE_RUNNING);
	if (c->unit_enabled || trbe_unit_enable(c, true))
		return;

	stop_hardware(c);
	trbe_window_close(c);
	mark_gap(c, KT_TRBE_GAP_FAULT);
	c->problem = "the trace unit does not start";
	enter(c, TRBE_FAULTED);
}

static void settle(struct trbe_cpu *c)
{
	if (c->state == TRBE_STOPPED && kt_is_tracing(c->trbe->inst)) {
		if (c->window.base || trbe_window_open(c)) {
			run(c);
		} else {
			mark_gap(c, KT_TRBE_GAP_FULL);
			enter(c, TRBE_FULL);
		}
	}
	set_live(c, c->state == TRBE_RUNNING || c->state == TRBE_FULL);
}

/* Nothing is assumed of the registers. */
static bool acquire_hardware(struct trbe_cpu *c)
{
	const char *problem = trbe_unit_claim(c);

	if (problem)
		c->problem = problem;
	else
		trbe_buffer_reset(c);
	return !problem;
}

static void turn_off(struct trbe_cpu *c)
{
	c->hw->unmask(false);
	if (c->window.base)
		trbe_window_close(c);
	enter(c, TRBE_OFF);
}

/* On failure, the state stays %TRBE_OFF and @c has the problem. */
void trbe_cpu_take(struct trbe_cpu *c)
{
	if (!acquire_hardware(c))
		return;
	arm_trigger(c);
	c->hw->unmask(true);
	enter(c, TRBE_STOPPED);
	trbe_cpu_switch(c);
}

void trbe_cpu_release(struct trbe_cpu *c)
{
	if (c->state == TRBE_OFF)
		return;
	quiesce(c);
	trbe_unit_release(c);
	turn_off(c);
	settle(c);
}

/* tracing_on has been written. */
void trbe_cpu_switch(struct trbe_cpu *c)
{
	if (c->state == TRBE_OFF)
		return;
	quiesce(c);
	if (c->state != TRBE_STOPPED && kt_is_tracing(c->trbe->inst)) {
		c->problem = NULL;
		enter(c, TRBE_STOPPED);
	}
	trbe_cpu_schedule(c, current->pid);
	settle(c);
}

/* Returns whether the buffer had asked for it. */
bool trbe_cpu_interrupt(struct trbe_cpu *c)
{
	if (c->state != TRBE_RUNNING || !(c->hw->read(REG_TRBSR) & SR_IRQ)) {
		c->counts.interrupts[TRBE_SPURIOUS]++;
		return false;
	}
	quiesce(c);
	settle(c);
	return true;
}

/* Task @pid is about to run. The buffer can stay enabled while trace is prohibited. */
void trbe_cpu_schedule(struct trbe_cpu *c, pid_t pid)
{
	bool excluded;

	if (c->state == TRBE_OFF)
		return;
	excluded = !kt_pid_passes(&c->trbe->sink->function_pids, pid);
	if (c->state == TRBE_RUNNING && excluded != c->excluded)
		trbe_unit_allow(c, !excluded);
	c->excluded = excluded;
	if (!excluded && kt_is_tracing(c->trbe->inst) && !test_bit(pid, c->trbe->tasks))
		set_bit(pid, c->trbe->tasks);
}

/* The window stays open, so no trace is lost and no room is wasted. */
void trbe_cpu_sleep(struct trbe_cpu *c)
{
	if (c->state == TRBE_OFF)
		return;
	quiesce(c);
	trbe_unit_release(c);
	c->awake_state = c->state;
	enter(c, TRBE_ASLEEP);
}

void trbe_cpu_wake(struct trbe_cpu *c)
{
	if (c->state != TRBE_ASLEEP)
		return;
	if (acquire_hardware(c)) {
		enter(c, c->awake_state);
	} else {
		turn_off(c);
		trbe_store_gap(c, KT_TRBE_GAP_FAULT);
	}
	settle(c);
}

/* The reader has given back a segment, or wants what a stopped window holds. */
void trbe_cpu_serve_reader(struct trbe_cpu *c)
{
	if (c->state == TRBE_STOPPED && c->window.base) {
		trbe_window_close(c);
	} else if (c->state == TRBE_FULL) {
		quiesce(c);
		settle(c);
	}
}
