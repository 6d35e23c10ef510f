// SPDX-License-Identifier: GPL-2.0-only
/*
 * Draining trace_pipe_raw.
 *
 * Instances stay on the "local" clock, which alone costs a hook no call. Times
 * are converted here, between readings of clock_snapshot, one for each read.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "feed.h"
#include "lib/diag.h"
#include "lib/file.h"

#define DEFAULT_PERIOD_MS 100

#define PRINT_ID 5
#define PRINT_TEXT_OFFSET 16
#define FRAME_PREFIX " => "

#define COMMIT_BYTES(commit) ((commit)&0xffff)
#define MISSED_EVENTS (1U << 31)
#define MISSED_STORED (1U << 30)

/* NTP slews a clock by far less than one part in this. More is a step, such as a suspend. */
#define MAX_DRIFT_DIVISOR 500
#define MIN_BASELINE_NS NSEC_PER_MSEC

struct raw_page {
	uint64_t timestamp;
	uint64_t commit;
	uint32_t data[(FEED_PAGE_SIZE - 16) / 4];
};

struct feed_cpu {
	int fd;
	uint64_t last;
	uint64_t lost; /* and not yet marked */
	uint64_t lost_at;
};

struct feed {
	struct source *source;
	struct feed_cpu *cpus;
	unsigned int nr_cpus;
	int dir;
	struct period period;
	struct feed_clock clock;
	struct raw_page raw;
};

static int read_clocks(const struct feed *feed, struct feed_clock *now)
{
	char *text = file_read(feed->dir, "clock_snapshot");

	if (!text)
		return fail_errno(errno, "cannot read clock_snapshot");
	*now = (struct feed_clock){ find_number(text, "trace:"), find_number(text, "boot:"), 0 };
	free(text);
	return STATUS_OK;
}

/* Returns the line for what has happened since the last reading, and keeps @now for the next. */
static struct feed_clock follow_clock(struct feed *feed, struct feed_clock now)
{
	struct feed_clock before = feed->clock;
	int64_t span = now.local - before.local, gain = now.boot - before.boot - span;
	bool stepped = llabs(gain) > span / MAX_DRIFT_DIVISOR;

	if (before.boot && span < (int64_t)MIN_BASELINE_NS)
		return before;
	if (before.boot && !stepped)
		now.drift = (int64_t)((double)gain / (double)span * (1ULL << 32));
	feed->clock = now;
	return before.boot && stepped ? before : now;
}

static int open_cpu(struct feed *feed, const char *name)
{
	char *path = xasprintf("per_cpu/%s/trace_pipe_raw", name);
	int fd = openat(feed->dir, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	int status = fd < 0 ? fail_errno(errno, "cannot open %s", path) : STATUS_OK;
	unsigned int cpu = strtoul(name + strlen("cpu"), NULL, 10);

	free(path);
	if (status)
		return status;
	feed->cpus = xrealloc(feed->cpus, cpu + 1, sizeof(*feed->cpus));
	while (feed->nr_cpus <= cpu)
		feed->cpus[feed->nr_cpus++] = (struct feed_cpu){ .fd = -1 };
	feed->cpus[cpu].fd = fd;
	source_poll(feed->source, fd);
	return STATUS_OK;
}

int feed_open(struct feed **result, struct source *source, int dir, uint32_t period_ms)
{
	struct feed *feed = *result = xzalloc(1, sizeof(*feed));
	struct strlist cpus = {};
	int err = file_list(dir, "per_cpu", &cpus);
	int status = err ? fail_errno(err, "cannot list the CPUs") : STATUS_OK;

	feed->source = source;
	feed->dir = dir;
	source_add_period(source, &feed->period, period_ms ?: DEFAULT_PERIOD_MS);
	for (size_t i = 0; !status && i < cpus.count; i++)
		status = open_cpu(feed, cpus.items[i]);
	strlist_free(&cpus);
	/* Only to see that it can be read: recording may begin much later. */
	return status ?: read_clocks(feed, &(struct feed_clock){});
}

void feed_close(struct feed *feed)
{
	if (!feed)
		return;
	for (unsigned int cpu = 0; cpu < feed->nr_cpus; cpu++) {
		if (feed->cpus[cpu].fd >= 0)
			close(feed->cpus[cpu].fd);
	}
	free(feed->cpus);
	free(feed);
}

unsigned int feed_cpus(const struct feed *feed)
{
	return feed->nr_cpus;
}

char *feed_text(const struct feed_record *record)
{
	return record->common->id == PRINT_ID ? (char *)record->common + PRINT_TEXT_OFFSET : NULL;
}

char *feed_stack(char *text)
{
	char *start = text, *to = text, *line;

	while ((line = strsep(&text, "\n"))) {
		const char *frame = skip_prefix(line, FRAME_PREFIX);
		size_t len = frame ? strlen(frame) : 0;

		if (!len)
			continue;
		memmove(to, frame, len);
		to += len;
		*to++ = '\n';
	}
	if (to == start)
		return NULL;
	to[-1] = '\0';
	return start;
}

/* A loss that no record follows comes with a record that only says so: step over that. */
static void take_loss(struct feed_cpu *own, struct feed_page *page, uint64_t commit)
{
	struct feed_page rest = *page;
	struct feed_record first;
	char notice[40];

	page->lost = 1;
	if (commit & MISSED_STORED)
		memcpy(&page->lost, page->end, sizeof(page->lost));
	own->lost += page->lost;
	if (!feed_next(&rest, &first))
		return;
	own->lost_at = first.time;
	snprintf(notice, sizeof(notice), "%" PRIu64 " events lost\n", page->lost);
	if (!strcmp(feed_text(&first) ?: "", notice)) {
		rest.lost = page->lost;
		*page = rest;
	}
}

int feed_read(struct feed *feed, void (*take)(struct feed_page *page, void *data), void *data)
{
	struct raw_page *raw = &feed->raw;
	struct feed_clock now = {}, line;
	int status = read_clocks(feed, &now);

	if (status)
		return status;
	period_is_due(&feed->period, true);
	line = follow_clock(feed, now);
	for (unsigned int cpu = 0; cpu < feed->nr_cpus; cpu++) {
		struct feed_cpu *own = &feed->cpus[cpu];

		for (raw->timestamp = 0; own->fd >= 0 && raw->timestamp <= now.local;) {
			ssize_t len = TEMP_FAILURE_RETRY(read(own->fd, raw, sizeof(*raw)));
			struct feed_page page = { .cpu = cpu, .last = own->last, .clock = line };

			/* ENODEV is a CPU that has never been online. */
			if (!len || (len < 0 && (errno == EAGAIN || errno == ENODEV)))
				break;
			if (len < 0)
				return fail_errno(errno, "cannot read the events of CPU %u", cpu);
			page.next = raw->data;
			page.end = raw->data + COMMIT_BYTES(raw->commit) / sizeof(*raw->data);
			page.local = raw->timestamp;
			if (raw->commit & MISSED_EVENTS)
				take_loss(own, &page, raw->commit);
			take(&page, data);
			own->last = page.last;
		}
	}
	return STATUS_OK;
}

void feed_mark_losses(struct feed *feed)
{
	for (unsigned int cpu = 0; cpu < feed->nr_cpus; cpu++) {
		struct feed_cpu *own = &feed->cpus[cpu];

		if (own->lost)
			source_mark_loss(feed->source, own->lost_at, (int)cpu, own->lost);
		own->lost = 0;
	}
}
