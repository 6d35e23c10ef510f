/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KT_SLOW_H
#define _KT_SLOW_H

#include "returns.h"

struct kt_function_state;

/**
 * struct kt_slow - the watch for slow calls in an instance
 * @returns: its hooks
 * @on: slow_functions has something
 * @snapshot: slow_action is "snapshot", and the spare buffer is held for it
 * @limit_us: slow_us
 * @snapshots: slow_snapshots; hooks count it down
 * @calls: how many calls were slow
 */
struct kt_slow {
	struct kt_returns returns;
	bool on;
	bool snapshot;
	u64 limit_us;
	u64 snapshots;
	atomic_long_t calls;
};

int kt_slow_check(struct kt_instance *inst);
int kt_slow_update(struct kt_instance *inst, struct kt_function_state *function);
void kt_slow_release(struct kt_instance *inst, struct kt_slow *slow);
int kt_slow_action_show(struct kt_instance *inst, void *state, struct seq_file *m);
int kt_slow_action_store(struct kt_instance *inst, void *state, char *text);
void kt_slow_print(struct kt_printer *p, const struct kt_record *record);

#endif /* _KT_SLOW_H */
