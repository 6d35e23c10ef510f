/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_SYMBOLS_H
#define KTRAIL_SYMBOLS_H

#include "util.h"

/*
 * The kernel symbol that holds *@address, or NULL. *@address becomes its start,
 * and *@module its module or NULL. The first call reads /proc/kallsyms.
 * This is a tep_func_resolver_t.
 */
char *symbols_resolve(void *unused, unsigned long long *address, char **module);

#endif /* KTRAIL_SYMBOLS_H */
