/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hooking the functions that an instance's filter files select. For use from
 * a tracer's callbacks.
 */
#ifndef _KTRAIL_FUNCTIONS_H
#define _KTRAIL_FUNCTIONS_H

#include <linux/ftrace.h>

struct kt_instance;

/* An instance's lists of functions. */
enum kt_set_id {
	KT_SET_FILTER, /* set_ftrace_filter */
	KT_SET_NOTRACE, /* set_ftrace_notrace */
	KT_SET_GRAPH, /* set_graph_function */
	KT_SET_GRAPH_NOTRACE, /* set_graph_notrace */
	KT_SET_SLOW, /* function/slow_functions */
	KT_NR_SETS
};

/**
 * struct kt_functions - some of the traceable functions
 * @ips: the addresses that ftrace knows them by, sorted
 * @count: how many
 * @all: every function is meant, those of modules yet to be loaded too
 */
struct kt_functions {
	unsigned long *ips;
	u32 count;
	bool all;
};

/*
 * What set_ftrace_filter allows and set_ftrace_notrace does not forbid. If
 * that is all functions, they are listed only if @list_all.
 */
int kt_functions_selected(struct kt_instance *inst, bool list_all, struct kt_functions *functions);
/* Whether a list has been given anything, if only a pattern that waits for its module. */
bool kt_set_in_use(struct kt_instance *inst, enum kt_set_id id);
/* A copy of the functions that a list has now. */
int kt_functions_listed(struct kt_instance *inst, enum kt_set_id id,
			struct kt_functions *functions);
bool kt_functions_contain(const struct kt_functions *functions, unsigned long ip);
void kt_functions_free(struct kt_functions *functions);

/* On a kernel that has no ftrace, hooks still compile, and setting one is refused. */
#ifndef CONFIG_FUNCTION_TRACER
struct ftrace_regs;

struct ftrace_ops {
	unsigned long flags;
	void (*func)(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
		     struct ftrace_regs *regs);
	void *private;
};
#endif

/* An ftrace_ops and whether it is registered. Zero it, then set ops.func and ops.private. */
struct kt_hook {
	struct ftrace_ops ops;
	bool registered;
};

/* Hook exactly these functions, even if they are none. A failure changes nothing. */
int kt_hook_set(struct kt_instance *inst, struct kt_hook *hook,
		const struct kt_functions *functions);
/* Unhook, and wait for the callback to finish. The hook can then be freed or set again. */
void kt_hook_release(struct kt_hook *hook);

#endif /* _KTRAIL_FUNCTIONS_H */
