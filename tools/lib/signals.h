/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_SIGNALS_H
#define KTRAIL_SIGNALS_H

#include "util.h"

/*
 * From now on, a signal that asks the program to end only switches recording
 * off, through the descriptor @tracing_on, and is remembered.
 */
void signals_catch(int tracing_on);
/* Do the same after @ns. It counts as SIGALRM. */
void signals_set_deadline(uint64_t ns);
/* Forget the descriptor, which is about to be closed. */
void signals_detach(void);
/* Go back to what the program inherited. */
void signals_restore(void);

/* The first such signal, or 0. */
int signals_caught(void);
/* Whether it came from the terminal, and so reached our child too. */
bool signals_from_terminal(void);
/* Whether the user has since asked again, and wants no more output. */
bool signals_insistent(void);

#endif /* KTRAIL_SIGNALS_H */
