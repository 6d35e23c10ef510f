// SPDX-License-Identifier: GPL-2.0-only
/*
 * trbe_irq: watch the interrupts of the kernel's own driver. At the entry to its
 * handler, the registers still say why it was called. None is written.
 */
#include "trbe.h"

#define MAX_HANDLER_NAME 64

/* The instances that run this tracer. The lock covers their hooks too. */
static LIST_HEAD(watchers);
static DEFINE_MUTEX(watchers_lock);

/*
 * No register says where the driver began to write. It takes up where it left
 * off, so that is the end of the last interrupt's trace, or else the base.
 */
static u64 count_bytes(struct trbe_window *last, const struct trbe_window *now)
{
	u64 end = now->status & SR_WRAP ? now->limit : now->pointer;
	u64 start = last->base == now->base && last->pointer < end ? last->pointer : now->base;

	last->base = now->base;
	last->pointer = end;
	return end > start ? end - start : 0;
}

static void on_handler(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
		       struct ftrace_regs *regs)
{
	struct trbe *trbe = ops->private;
	struct trbe_cpu *c = this_cpu_ptr(trbe->cpus);
	struct trbe_window now = {
		.status = c->hw->read(REG_TRBSR),
		.pointer = c->hw->read(REG_TRBPTR),
		.base = c->hw->read(REG_TRBBASER),
		.limit = c->hw->read(REG_TRBLIMITR) & LIMITR_LIMIT,
	};
	enum trbe_cause cause = now.status & SR_IRQ ? trbe_classify(now.status) : TRBE_SPURIOUS;
	u64 bytes = cause == TRBE_SPURIOUS ? 0 : count_bytes(&c->window, &now);

	c->counts.bytes += bytes;
	trbe_record(c, cause, &now, bytes);
}

static int hook(struct trbe *trbe)
{
	char name[MAX_HANDLER_NAME];
	int err;

	if (trbe->hook.registered)
		return 0;
	/* ftrace writes to the pattern. If that matches nothing, it fails. */
	strscpy(name, trbe->hw->handler, sizeof(name));
	err = ftrace_set_filter(&trbe->hook.ops, (unsigned char *)name, strlen(name), 1) ?:
		      register_ftrace_function(&trbe->hook.ops);
	trbe->hook.registered = !err;
	if (err)
		kt_hook_release(&trbe->hook);
	return err;
}

/* ftrace would keep the address of a driver that has gone, and hook whatever is there next. */
static int follow_driver(struct notifier_block *block, unsigned long event, void *data)
{
	const struct module *module = data;
	struct trbe *trbe;

	mutex_lock(&watchers_lock);
	list_for_each_entry(trbe, &watchers, watcher) {
		if (strcmp(module->name, trbe->hw->driver) != 0)
			continue;
		if (event == MODULE_STATE_GOING)
			kt_hook_release(&trbe->hook);
		else if (event == MODULE_STATE_LIVE && hook(trbe))
			pr_notice("ktrail: trbe_irq cannot hook %s again\n", trbe->hw->handler);
	}
	mutex_unlock(&watchers_lock);
	return NOTIFY_DONE;
}

/* It cannot be registered by start(): the core's own notifier takes the mutex held there. */
struct notifier_block trbe_watch_notifier = { .notifier_call = follow_driver };

const char *trbe_watch_unavailable(void)
{
	const struct trbe_hw *hw = trbe_hw_get();
	const char *reason = NULL;

	if (!hw)
		return TRBE_NOT_ARM;
	if (!(hw->traits() & TRBE_DRIVER_LOADED))
		reason = "it watches the coresight_trbe module, which is not loaded (" TRBE_UNTESTED
			 ")";
	trbe_hw_put(hw);
	return reason;
}

int trbe_watch_start(struct kt_instance *inst, void *state)
{
	struct trbe *trbe = state;
	int err = trbe_begin(inst, trbe);

	if (err)
		return err;
	trbe->hook.ops.func = on_handler;
	trbe->hook.ops.private = trbe;

	mutex_lock(&watchers_lock);
	err = hook(trbe);
	if (!err)
		list_add(&trbe->watcher, &watchers);
	mutex_unlock(&watchers_lock);
	if (err) {
		kt_refuse(inst, err, "ftrace cannot hook %s()", trbe->hw->handler);
		trbe_end(trbe);
	}
	return err;
}

void trbe_watch_stop(struct kt_instance *inst, void *state)
{
	struct trbe *trbe = state;

	mutex_lock(&watchers_lock);
	list_del(&trbe->watcher);
	kt_hook_release(&trbe->hook);
	mutex_unlock(&watchers_lock);
	trbe_end(trbe);
}
