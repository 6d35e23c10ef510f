/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Unit tests: TAP output, and random numbers that SEED in the environment repeats.
 */
#ifndef _TAP_H
#define _TAP_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

struct tap_test {
	const char *name;
	void (*run)(void);
};

#define TAP_TEST(function)          \
	{                           \
#function, function \
	}

static uint64_t tap_seed = 1, tap_state;

/* A failure ends the program, which then falls short of its plan. */
#define CHECK(condition)                                                                           \
	do {                                                                                       \
		if (!(condition)) {                                                                \
			printf("not ok - %s:%d: %s (SEED=%llu)\n", __FILE__, __LINE__, #condition, \
			       (unsigned long long)tap_seed);                                      \
			fflush(stdout);                                                            \
			_Exit(1);                                                                  \
		}                                                                                  \
	} while (0)

/* A number below @bound, from a 64-bit linear congruential generator's high bits. */
static inline uint32_t tap_random(uint32_t bound)
{
	tap_state = tap_state * 6364136223846793005ULL + 1442695040888963407ULL;
	return (tap_state >> 32) * bound >> 32;
}

static inline int tap_run(const struct tap_test *tests, size_t count)
{
	const char *seed = getenv("SEED");

	if (seed)
		tap_seed = strtoull(seed, NULL, 0);
	printf("TAP version 13\n1..%zu\n", count);
	for (size_t i = 0; i < count; i++) {
		tap_state = tap_seed;
		tests[i].run();
		printf("ok %zu %s\n", i + 1, tests[i].name);
		fflush(stdout);
	}
	return 0;
}

#define TAP_MAIN(...)                                                   \
	int main(void)                                                  \
	{                                                               \
		static const struct tap_test tests[] = { __VA_ARGS__ }; \
                                                                        \
		return tap_run(tests, sizeof(tests) / sizeof(*tests));  \
	}

#endif /* _TAP_H */
