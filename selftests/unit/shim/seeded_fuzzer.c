// SPDX-License-Identifier: GPL-2.0-only
/*
 * Drives a fuzzer without libFuzzer: random joins of its tokens, some bytes changed.
 */
#ifndef LIBFUZZER

#include <string.h>

#include "fuzzer.h"

#ifndef ROUNDS
#define ROUNDS 50000
#endif
#define MAX_SIZE 4096

static size_t make_input(uint8_t *input)
{
	size_t size = 0, nr_tokens = 0;
	uint32_t pieces = tap_random(tap_random(8) ? 12 : 400);

	while (fuzz_tokens[nr_tokens])
		nr_tokens++;
	while (nr_tokens && pieces--) {
		const char *token = fuzz_tokens[tap_random(nr_tokens)];
		size_t len = *token ? strlen(token) : 1;

		if (size + len > MAX_SIZE)
			break;
		memcpy(input + size, token, len);
		size += len;
	}
	while (size && !tap_random(3))
		input[tap_random(size)] = tap_random(256);
	return size;
}

static void survives_seeded_input(void)
{
	uint8_t input[MAX_SIZE];

	for (int round = 0; round < ROUNDS; round++)
		LLVMFuzzerTestOneInput(input, make_input(input));
}

TAP_MAIN(TAP_TEST(survives_seeded_input))

#endif
