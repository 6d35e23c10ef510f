// SPDX-License-Identifier: GPL-2.0-only
/* What the command makes of numbers, units, CPU lists and the names of events. */
#include <string.h>

#include "lib/events.h"
#include "lib/parse.h"
#include "tap.h"

static bool lasts(const char *str, uint64_t expected)
{
	uint64_t ns = 0;

	return !parse_duration(str, false, &ns) && ns == expected;
}

static bool is_no_duration(const char *str, const char *reason)
{
	uint64_t ns = 7;
	const char *problem = parse_duration(str, true, &ns);

	return problem && strstr(problem, reason) && ns == 7;
}

static void durations(void)
{
	static const char *const junk[] = { "",	   "ms",    "-1s", "+1s",    " 1s",  "1 s", "1.s",
					    ".5s", "1..2s", "1e3", "1.2.3s", "0x10", "5sec" };
	uint64_t ns;

	CHECK(lasts("1ns", 1) && lasts("250us", 250000) && lasts("5ms", 5000000));
	CHECK(lasts("1.5s", 1500000000) && lasts("2m", 120000000000) &&
	      lasts("0.5h", 1800000000000));
	CHECK(lasts("0.000000001999999999999999999999s", 1));
	CHECK(lasts("9223372036854775807ns", INT64_MAX));
	CHECK(!parse_duration("3", true, &ns) && ns == 3 * NSEC_PER_SEC);
	CHECK(parse_duration("3", false, &ns));

	for (size_t i = 0; i < ARRAY_SIZE(junk); i++)
		CHECK(is_no_duration(junk[i], "expected a number"));
	CHECK(is_no_duration("0s", "more than zero") && is_no_duration("0.4ns", "more than zero"));
	CHECK(is_no_duration("9223372036854775808ns", "too large"));
	CHECK(is_no_duration("18446744073709551617ns", "too large"));
	CHECK(is_no_duration("18446744074s", "too large"));
}

static void fractions_are_exact(void)
{
	for (int i = 0; i < 10000; i++) {
		uint32_t whole = 1 + tap_random(1000000), part = tap_random(1000000000);
		char str[32];

		snprintf(str, sizeof(str), "%u.%09us", whole, part);
		CHECK(lasts(str, whole * NSEC_PER_SEC + part));
	}
}

static void sizes_and_numbers(void)
{
	uint64_t value;

	CHECK(!parse_size("16k", &value) && value == 16384);
	CHECK(!parse_size("1.5G", &value) && value == 3ULL << 29);
	CHECK(parse_size("4096", &value) && parse_size("1T", &value) && parse_size("0M", &value));
	CHECK(!parse_number("010", 10, &value) && value == 10);
	CHECK(parse_number("11", 10, &value) && parse_number("1x", 10, &value));
	CHECK(parse_number("", 10, &value) && parse_number("-1", UINT64_MAX, &value));
}

static bool is_mask(const char *list, const char *expected)
{
	struct cpumask mask;
	char *text;
	bool same;

	if (parse_cpus(list, &mask))
		return false;
	text = cpumask_format(&mask);
	same = !strcmp(text, expected);
	free(text);
	return same;
}

static void cpu_lists(void)
{
	static const char *const junk[] = { "",	  ",",	  "1,",	 ",1",
					    "1-", "-1",	  "3-1", "1-2-3",
					    "a",  "8192", "0 1", "0-99999999999999999999" };
	struct cpumask mask;

	CHECK(is_mask("0", "1") && is_mask("0,2-5", "3d") && is_mask("3,3,1-3", "e"));
	CHECK(is_mask("31-32", "1,80000000") && is_mask("64", "1,00000000,00000000"));
	CHECK(!parse_cpus("8191", &mask) && cpumask_test(&mask, 8191) && !cpumask_test(&mask, 0));
	for (size_t i = 0; i < ARRAY_SIZE(junk); i++)
		CHECK(parse_cpus(junk[i], &mask));
}

static void event_names(void)
{
	static const char *const yes[] = { "sched",   "sched_switch", "sched:sched_switch",
					   "sched/*", "sched:",	      ":sched_switch",
					   "*_switch" };
	static const char *const no[] = { "switch", "irq:sched_switch",
					  "sched_switch:", "sched:sched" };

	for (size_t i = 0; i < ARRAY_SIZE(yes); i++)
		CHECK(event_matches(yes[i], "sched:sched_switch"));
	for (size_t i = 0; i < ARRAY_SIZE(no); i++)
		CHECK(!event_matches(no[i], "sched:sched_switch"));
}

TAP_MAIN(TAP_TEST(durations), TAP_TEST(fractions_are_exact), TAP_TEST(sizes_and_numbers),
	 TAP_TEST(cpu_lists), TAP_TEST(event_names))
