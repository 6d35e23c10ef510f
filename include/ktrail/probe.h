/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Attaching to the kernel's tracepoints, exported or not.
 */
#ifndef _KTRAIL_PROBE_H
#define _KTRAIL_PROBE_H

#include <linux/mm_types.h>
#include <linux/tracepoint.h>

struct kt_instance;

struct kt_probe {
	const char *name;
	void *function;
};

/* Whether @fn has the prototype that this kernel gives the tracepoint. */
#define KT_PROBE_FITS(tracepoint, fn)                                                \
	__builtin_types_compatible_p(typeof(check_trace_callback_type_##tracepoint), \
				     void(typeof(&fn)))

/*
 * Declare a probe; include the tracepoint's header first. If the kernel has
 * changed the prototype, this still builds and attaching says why it cannot.
 */
#define KT_PROBE(tracepoint, fn)                                                              \
	{                                                                                     \
		.name = #tracepoint, .function = KT_PROBE_FITS(tracepoint, fn) ? (fn) : NULL, \
	}

/*
 * Attach or detach an array of probes that ends with an empty one. @data is
 * their first argument. Attaching is all or nothing, and gives @inst its
 * reason for refusing. Detaching does not wait: see kt_synchronize().
 */
int kt_probes_attach(struct kt_instance *inst, const struct kt_probe *probes, void *data);
void kt_probes_detach(const struct kt_probe *probes, void *data);

extern const unsigned int kt_probe_held;

/*
 * Some kernels call probes with preemption disabled and some do not, so a
 * probe runs between these two. The first returns kt_reserve()'s @held.
 */
static __always_inline unsigned int kt_probe_enter(void)
{
	preempt_disable_notrace();
	return kt_probe_held;
}

static __always_inline void kt_probe_exit(void)
{
	preempt_enable_notrace();
}

#endif /* _KTRAIL_PROBE_H */
