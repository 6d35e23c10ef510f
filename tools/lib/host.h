/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_HOST_H
#define KTRAIL_HOST_H

#include "util.h"

/* Facts about the running kernel and this process. Nothing here prints. */

enum lockdown {
	LOCKDOWN_UNKNOWN,
	LOCKDOWN_NONE,
	LOCKDOWN_INTEGRITY,
	LOCKDOWN_CONFIDENTIALITY,
};

const char *host_release(void);
/* The kernel's configuration, for the caller to free, or NULL if it cannot be found. */
char *host_config(void);
bool host_has_headers(void);
enum lockdown host_lockdown(void);
bool host_demands_signatures(void);
bool host_refuses_modules(void);
uint64_t host_available_memory(void);

bool host_capable(int capability);
bool host_in_initial_pid_namespace(void);

#endif /* KTRAIL_HOST_H */
