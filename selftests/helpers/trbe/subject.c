// SPDX-License-Identifier: GPL-2.0-only
/*
 * An arm64 program with each kind of branch, for paths to be walked through.
 */
#define FUNCTION static __attribute__((noipa))

static long (*callback)(long value);

FUNCTION long leaf(long value)
{
	return value * value + 7;
}

FUNCTION long test_bits(long value)
{
	if (value & 8)
		return leaf(value) + 1;
	return value ? leaf(value + 2) * 3 : 0;
}

FUNCTION long tail_call(long value)
{
	return test_bits(value ^ 5);
}

FUNCTION long recurse(long value)
{
	return value > 1 ? leaf(recurse(value - 1)) ^ value : 1;
}

FUNCTION long indirect(long value)
{
	return callback(leaf(value)) + 1;
}

long work(long value, long (*function)(long value));

long work(long value, long (*function)(long value))
{
	callback = function;
	do {
		value += tail_call(value);
		value += recurse(value);
	} while (value < 1000);
	return indirect(value) + 1;
}
