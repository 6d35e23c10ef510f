// SPDX-License-Identifier: GPL-2.0-only
/* Showing that long work is going on. */
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "progress.h"

#define DELAY_MS 500
#define PERIOD_MS 100

static uint64_t started_ms, shown_ms;

bool progress_wanted(void)
{
	static int wanted = -1;

	if (wanted < 0)
		wanted = isatty(STDERR_FILENO);
	return wanted;
}

void progress_show(const char *what, uint64_t done, uint64_t total)
{
	struct timespec now;
	uint64_t ms;

	if (!progress_wanted())
		return;
	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	ms = now.tv_sec * 1000 + now.tv_nsec / NSEC_PER_MSEC;
	started_ms = started_ms ?: ms;
	if (ms < started_ms + DELAY_MS || ms < shown_ms + PERIOD_MS)
		return;
	shown_ms = ms;
	if (total)
		fprintf(stderr, "\r%s: %.0f%%\033[K", what, 100.0 * done / total);
	else
		fprintf(stderr, "\r%s: %.1f s\033[K", what, (ms - started_ms) / 1000.0);
}

void progress_end(void)
{
	if (shown_ms)
		fputs("\r\033[K", stderr);
	started_ms = shown_ms = 0;
}
