/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PROBED_H
#define KTRAIL_PROBED_H

#include "ledger.h"

/* Samples from processes that were already running, through uprobes on their allocators. */
struct probed;

/* Returns NULL after saying why, with the exit status in *@status. */
struct probed *probed_open(struct ledger *ledger, int *status);
int probed_add(struct probed *probed, pid_t pid);
/* Readable when a buffer is filling. */
int probed_fd(const struct probed *probed);
/* Pass on every change that was made before @time. */
void probed_read(struct probed *probed, uint64_t time);
/* Take the probes out. What they have reported can still be read. */
void probed_stop(struct probed *probed);
/* Returns how many reports the kernel had no room for. */
uint64_t probed_close(struct probed *probed);

#endif /* KTRAIL_PROBED_H */
