/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What each program of fuzz/ defines.
 */
#ifndef _FUZZER_H
#define _FUZZER_H

#include "tap.h"

/* Pieces of likely input, ended by NULL. An empty one stands for a NUL byte. */
extern const char *const fuzz_tokens[];

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif /* _FUZZER_H */
