/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PRELOADED_H
#define KTRAIL_PRELOADED_H

#include "ledger.h"
#include "programs/lobby.h"

#define HEAP_LIBRARY "libktrail-heap.so"

/* Samples from the programs that we start, which have the library preloaded. */
struct preloaded {
	struct lobby lobby;
	struct ledger *ledger;
	uint64_t lost; /* records of the programs that have been dismissed */
};

/* Set the environment that has the programs started from now on preload it. */
int preloaded_prepare(void);
/* Follow it with preloaded_close(), even if it fails. */
int preloaded_open(struct preloaded *preloaded, struct ledger *ledger);
/* Pass on every change that was made before the call. */
void preloaded_read(struct preloaded *preloaded);
void preloaded_close(struct preloaded *preloaded);

#endif /* KTRAIL_PRELOADED_H */
