// SPDX-License-Identifier: GPL-2.0-only
/* Numbers, units and CPU lists, as the user writes them. */
#include <ctype.h>
#include <stdckdint.h>
#include <strings.h>

#include "buf.h"
#include "parse.h"

struct unit {
	const char *name;
	uint64_t scale;
};

static const struct unit time_units[] = {
	{ "ns", 1 },
	{ "us", NSEC_PER_USEC },
	{ "ms", NSEC_PER_MSEC },
	{ "s", NSEC_PER_SEC },
	{ "m", 60 * NSEC_PER_SEC },
	{ "h", 3600 * NSEC_PER_SEC },
	{},
};

static const struct unit size_units[] = {
	{ "K", 1ULL << 10 },
	{ "M", 1ULL << 20 },
	{ "G", 1ULL << 30 },
	{},
};

static const char digits[] = "0123456789";
static const char not_a_number[] = "expected a number";
static const char too_large[] = "too large";

/* Read the digits at *@str, and move past them. */
static const char *take_number(const char **str, uint64_t max, uint64_t *value)
{
	if (!isdigit((unsigned char)**str))
		return not_a_number;
	for (*value = 0; isdigit((unsigned char)**str); ++*str) {
		if (ckd_mul(value, *value, 10) || ckd_add(value, *value, **str - '0') ||
		    *value > max)
			return too_large;
	}
	return NULL;
}

const char *parse_number(const char *str, uint64_t max, uint64_t *value)
{
	const char *problem;
	uint64_t number;

	problem = take_number(&str, max, &number);
	if (problem)
		return problem;
	if (*str)
		return not_a_number;
	*value = number;
	return NULL;
}

/* The scale of the unit that ends @str: @plain if there is none, 0 if it is unknown. */
static uint64_t find_scale(const char *str, const struct unit *unit, uint64_t plain)
{
	str += strspn(str, "0123456789.");
	if (!*str)
		return plain;
	while (unit->name && strcasecmp(str, unit->name))
		unit++;
	return unit->scale;
}

/* Multiply the decimal fraction at the start of @str by @scale, exactly, rounding down. */
static const char *parse_scaled(const char *str, uint64_t scale, uint64_t *result)
{
	uint64_t value, fraction = 0;
	const char *problem;

	problem = take_number(&str, UINT64_MAX, &value);
	if (problem)
		return problem;
	if (*str == '.') {
		size_t len = strspn(++str, digits);

		if (!len || str[len] == '.')
			return not_a_number;
		while (len--)
			fraction = (fraction + (str[len] - '0') * scale) / 10;
	}
	if (ckd_mul(&value, value, scale) || ckd_add(&value, value, fraction) || value > INT64_MAX)
		return too_large;
	if (!value)
		return "must be more than zero";
	*result = value;
	return NULL;
}

const char *parse_duration(const char *str, bool plain_seconds, uint64_t *ns)
{
	uint64_t scale = find_scale(str, time_units, plain_seconds ? NSEC_PER_SEC : 0);

	if (!scale)
		return "expected a number and one of ns, us, ms, s, m and h, such as 5ms";
	return parse_scaled(str, scale, ns);
}

const char *parse_size(const char *str, uint64_t *bytes)
{
	uint64_t scale = find_scale(str, size_units, 0);

	if (!scale)
		return "expected a number and one of K, M and G, such as 16M";
	return parse_scaled(str, scale, bytes);
}

const char *parse_bytes(const char *str, uint64_t *bytes)
{
	return find_scale(str, size_units, 1) == 1 ? parse_scaled(str, 1, bytes) :
						     parse_size(str, bytes);
}

const char *parse_cpus(const char *str, struct cpumask *mask)
{
	static const char not_a_list[] = "expected a list of CPUs, such as 0,2-5";
	struct cpumask cpus = {};

	do {
		uint64_t first = 0, last;
		const char *problem;

		problem = take_number(&str, MAX_CPUS - 1, &first);
		last = first;
		if (!problem && *str == '-') {
			str++;
			problem = take_number(&str, MAX_CPUS - 1, &last);
		}
		if (problem)
			return problem == too_large ? too_large : not_a_list;
		if (first > last)
			return "a range runs backwards";
		for (; first <= last; first++)
			cpus.words[first / 32] |= 1U << (first % 32);
	} while (*str++ == ',');

	if (str[-1])
		return not_a_list;
	*mask = cpus;
	return NULL;
}

char *cpumask_format(const struct cpumask *mask)
{
	size_t word = ARRAY_SIZE(mask->words) - 1;
	struct buf buf = {};

	while (word && !mask->words[word])
		word--;
	buf_hex(&buf, mask->words[word], 0, 0);
	while (word--)
		buf_printf(&buf, ",%08x", mask->words[word]);
	return buf_str(&buf);
}
