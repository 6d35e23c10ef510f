/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_SHELL_H
#define KTRAIL_QUERY_SHELL_H

#include "print.h"

/* Take statements and commands from a terminal, until the user leaves. */
int shell_run(struct database *db, struct results *results, unsigned int top);
/* Take them from @script, which is changed, until one fails. */
int shell_run_script(struct database *db, struct results *results, unsigned int top, char *script);

#endif /* KTRAIL_QUERY_SHELL_H */
