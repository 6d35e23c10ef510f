// SPDX-License-Identifier: GPL-2.0-only
/*
 * Return hooks on fprobe: one probe for any number of functions.
 */
#include "returns.h"

#if KT_USE_FPROBE

/* The hooked calls that a sleeping thread is within, and a running one with its interrupts. */
#define CALLS_ASLEEP 12U
#define CALLS_RUNNING 128U
#define MAX_POOL (1U << 18)

/* For twice today's threads and some. More would cost cache: the pool is used in rotation. */
static u32 pool_size(u32 functions, u32 threads)
{
	return min((2 * threads + 1024) * min(functions + 1, CALLS_ASLEEP) +
			   num_possible_cpus() * CALLS_RUNNING,
		   MAX_POOL);
}

int kt_net_check(struct kt_instance *inst, const struct kt_functions *functions)
{
	return 0;
}

int kt_net_attach(struct kt_instance *inst, struct kt_net *net, const struct kt_handlers *handlers,
		  u32 threads)
{
	const struct kt_functions *functions = &net->functions;
	bool take_all = KT_FPROBE_TAKES_ALL && functions->all;
	struct fprobe *probe = &net->fprobe;
	int err;

	probe->entry_handler = handlers->call;
	probe->exit_handler = handlers->ret;
	probe->entry_data_size = sizeof(struct kt_frame);
	kt_fprobe_set_pool(probe, pool_size(functions->count, threads));

	err = register_fprobe_ips(probe, functions->ips, take_all ? 1 : functions->count);
	if (!err && take_all) {
		err = kt_fprobe_take_all(probe);
		if (err)
			unregister_fprobe(probe);
	}
	return err ? kt_refuse(inst, err, "the kernel refused an fprobe with %pe", ERR_PTR(err)) :
		     0;
}

void kt_net_detach(struct kt_net *net)
{
	unregister_fprobe(&net->fprobe);
}

void kt_net_free(struct kt_net *net)
{
}

unsigned long kt_net_missed(const struct kt_net *net)
{
	return READ_ONCE(net->fprobe.nmissed);
}

#endif /* KT_USE_FPROBE */
