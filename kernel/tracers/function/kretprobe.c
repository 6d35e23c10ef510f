// SPDX-License-Identifier: GPL-2.0-only
/*
 * Return hooks on kretprobes, for kernels without fprobe: one for each function.
 */
#include <linux/kallsyms.h>
#include <linux/slab.h>

#include "returns.h"

#if !KT_USE_FPROBE

/* The calls in progress that all the pools of a net hold together. */
#define POOL_BUDGET (128U * KT_MAX_KRETPROBES)

int kt_net_check(struct kt_instance *inst, const struct kt_functions *functions)
{
	if (functions->count <= KT_MAX_KRETPROBES)
		return 0;
	return kt_refuse(
		inst, -E2BIG,
		"%u functions are chosen, but without fprobe this kernel can time only %d: choose fewer, as with set_ftrace_filter",
		functions->count, KT_MAX_KRETPROBES);
}

/* ftrace's address can lie some way into a function, and a kretprobe wants its start. */
static unsigned long offset_in_function(unsigned long ip)
{
	char symbol[KSYM_SYMBOL_LEN];
	unsigned long offset;

	sprint_symbol(symbol, ip);
	return sscanf(strchrnul(symbol, '+'), "+%lx/", &offset) == 1 ? offset : 0;
}

static int add_probe(struct kt_net *net, const struct kt_handlers *handlers, unsigned long ip,
		     u32 pool)
{
	struct kt_kretprobe *hook = kzalloc(sizeof(*hook), GFP_KERNEL);
	int err;

	if (!hook)
		return -ENOMEM;
	hook->net = net;
	hook->ip = ip;
	hook->probe.kp.addr = (void *)(ip - offset_in_function(ip));
	hook->probe.entry_handler = handlers->call;
	hook->probe.handler = handlers->ret;
	hook->probe.data_size = sizeof(struct kt_frame);
	hook->probe.maxactive = pool;

	err = register_kretprobe(&hook->probe);
	if (err)
		kfree(hook);
	else
		net->kretprobes[net->nr_kretprobes++] = &hook->probe;
	return err;
}

int kt_net_attach(struct kt_instance *inst, struct kt_net *net, const struct kt_handlers *handlers,
		  u32 threads)
{
	const struct kt_functions *functions = &net->functions;
	/* Every thread may sleep within the same function. */
	u32 i, pool = min(2 * threads + 1024, POOL_BUDGET / functions->count);

	net->kretprobes = kcalloc(functions->count, sizeof(*net->kretprobes), GFP_KERNEL);
	if (!net->kretprobes)
		return -ENOMEM;

	for (i = 0; i < functions->count; i++) {
		int err = add_probe(net, handlers, functions->ips[i], pool);

		/* kprobes bars the functions that it runs on itself. */
		if (err == -EINVAL) {
			net->unhooked++;
		} else if (err) {
			kt_net_detach(net);
			return kt_refuse(inst, err,
					 "the kernel refused a kretprobe on %ps with %pe",
					 (void *)functions->ips[i], ERR_PTR(err));
		}
		cond_resched();
	}
	if (!net->nr_kretprobes)
		return kt_refuse(inst, -EINVAL, "the kernel bars kretprobes from these functions");
	return 0;
}

void kt_net_detach(struct kt_net *net)
{
	unregister_kretprobes(net->kretprobes, net->nr_kretprobes);
}

void kt_net_free(struct kt_net *net)
{
	while (net->nr_kretprobes)
		kfree(container_of(net->kretprobes[--net->nr_kretprobes], struct kt_kretprobe,
				   probe));
	kfree(net->kretprobes);
}

/* A pool was empty, or an interrupt called the function while a handler ran. */
unsigned long kt_net_missed(const struct kt_net *net)
{
	unsigned long missed = 0;
	u32 i;

	for (i = 0; i < net->nr_kretprobes; i++)
		missed += READ_ONCE(net->kretprobes[i]->nmissed) +
			  READ_ONCE(net->kretprobes[i]->kp.nmissed);
	return missed;
}

#endif /* !KT_USE_FPROBE */
