// SPDX-License-Identifier: GPL-2.0-only
/* Merging the CPUs' pages of records. */
#include <errno.h>
#include <fcntl.h>
#include <kbuffer.h>
#include <stdlib.h>
#include <unistd.h>

#include "diag.h"
#include "file.h"
#include "pages.h"

/* Longer than a writer takes from reading the clock to finishing its record. */
#define SETTLE_NS (20 * NSEC_PER_MSEC)

struct cursor {
	int fd;
	void *page;
	struct kbuffer *kbuffer;
	struct tep_record record; /* the CPU's oldest; ->data is NULL if none has been read */
};

struct pages {
	int dir;
	size_t page_size;
	struct cursor *cursors;
	size_t nr_cursors;
	struct cursor **heap; /* the cursors that have a record, oldest first */
	size_t heap_size;
	bool top_used; /* heap[0]'s record has been handed out */
	uint64_t horizon;
};

static void take_record(struct cursor *cursor, void *data)
{
	cursor->record.data = data;
	if (data) {
		cursor->record.size = kbuffer_event_size(cursor->kbuffer);
		cursor->record.missed_events = 0;
	}
}

/* Read pages until the cursor has a record, or its CPU has no more for now. */
static int refill(const struct pages *pages, struct cursor *cursor)
{
	while (!cursor->record.data) {
		ssize_t len = TEMP_FAILURE_RETRY(read(cursor->fd, cursor->page, pages->page_size));

		/* ENODEV is a CPU that has never been online. */
		if (!len || (len < 0 && (errno == EAGAIN || errno == ENODEV)))
			break;
		if (len < 0)
			return fail_errno(errno, "cannot read the events of CPU %d",
					  cursor->record.cpu);

		kbuffer_load_subbuffer(cursor->kbuffer, cursor->page);
		take_record(cursor, kbuffer_read_event(cursor->kbuffer, &cursor->record.ts));
		cursor->record.missed_events = kbuffer_missed_events(cursor->kbuffer);
	}
	return STATUS_OK;
}

static void sift_down(struct pages *pages, size_t at)
{
	struct cursor **heap = pages->heap, *moving = heap[at];

	for (size_t child; (child = 2 * at + 1) < pages->heap_size; at = child) {
		if (child + 1 < pages->heap_size &&
		    heap[child + 1]->record.ts < heap[child]->record.ts)
			child++;
		if (moving->record.ts <= heap[child]->record.ts)
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

/* Move past the record that was handed out last. */
static int advance(struct pages *pages)
{
	struct cursor *cursor = pages->heap[0];
	int status;

	if (!pages->top_used)
		return STATUS_OK;
	pages->top_used = false;

	take_record(cursor, kbuffer_next_event(cursor->kbuffer, &cursor->record.ts));
	status = refill(pages, cursor);
	if (!cursor->record.data)
		pages->heap[0] = pages->heap[--pages->heap_size];
	sift_down(pages, 0);
	return status;
}

/* Only the kernel can read the trace's clock. */
static int set_horizon(struct pages *pages)
{
	char *stats = file_read(pages->dir, "per_cpu/cpu0/stats");
	const char *now;
	uint64_t ns;

	if (!stats)
		return fail_errno(errno, "cannot read per_cpu/cpu0/stats");
	now = find_line(stats, "now ts:");
	ns = now ? strtod(now, NULL) * NSEC_PER_SEC : 0;
	pages->horizon = ns > SETTLE_NS ? ns - SETTLE_NS : 0;
	free(stats);
	return STATUS_OK;
}

int pages_begin_round(struct pages *pages, bool last)
{
	int status = advance(pages);

	pages->horizon = UINT64_MAX;
	if (!status && !last)
		status = set_horizon(pages);

	pages->heap_size = 0;
	for (size_t i = 0; !status && i < pages->nr_cursors; i++) {
		struct cursor *cursor = &pages->cursors[i];

		status = refill(pages, cursor);
		if (cursor->record.data)
			pages->heap[pages->heap_size++] = cursor;
	}
	for (size_t i = pages->heap_size / 2; i--;)
		sift_down(pages, i);
	return status;
}

int pages_next(struct pages *pages, struct tep_record **record)
{
	int status = advance(pages);

	pages->top_used = !status && pages->heap_size &&
			  pages->heap[0]->record.ts <= pages->horizon;
	*record = pages->top_used ? &pages->heap[0]->record : NULL;
	return status;
}

static int add_cursor(struct pages *pages, const char *cpu)
{
	struct cursor *cursor = &pages->cursors[pages->nr_cursors];
	char *path = xasprintf("per_cpu/%s/trace_pipe_raw", cpu);
	int status = STATUS_OK;

	cursor->fd = openat(pages->dir, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (cursor->fd < 0) {
		status = fail_errno(errno, "cannot open %s", path);
	} else {
		pages->nr_cursors++;
		cursor->record.cpu = atoi(cpu + strlen("cpu"));
		cursor->page = xzalloc(1, pages->page_size);
		cursor->kbuffer = must_have(
			kbuffer_alloc(KBUFFER_LSIZE_SAME_AS_HOST, KBUFFER_ENDIAN_SAME_AS_HOST));
	}
	free(path);
	return status;
}

struct pages *pages_open(int dir)
{
	struct strlist cpus = {};
	struct pages *pages = xzalloc(1, sizeof(*pages));
	int err = file_list(dir, "per_cpu", &cpus);
	int status = err ? fail_errno(err, "cannot list the CPUs") : STATUS_OK;

	pages->dir = dir;
	pages->page_size = getpagesize();
	pages->cursors = xzalloc(cpus.count, sizeof(*pages->cursors));
	pages->heap = xzalloc(cpus.count, sizeof(*pages->heap));
	for (size_t i = 0; !status && i < cpus.count; i++)
		status = add_cursor(pages, cpus.items[i]);
	strlist_free(&cpus);

	if (!status)
		return pages;
	pages_close(pages);
	return NULL;
}

void pages_close(struct pages *pages)
{
	for (size_t i = 0; i < pages->nr_cursors; i++) {
		kbuffer_free(pages->cursors[i].kbuffer);
		free(pages->cursors[i].page);
		close(pages->cursors[i].fd);
	}
	free(pages->heap);
	free(pages->cursors);
	free(pages);
}
