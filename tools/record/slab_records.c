// SPDX-License-Identifier: GPL-2.0-only
/*
 * The slab tracer's records come as their text, in which the kernel has named
 * the code and hashed the addresses:
 *
 *	TRACE CACHE alloc 0xOBJECT inuse=32 fp=0x0
 *	 via=bulk call_site=SITE [MODULE] bytes_req=100 bytes_alloc=128 gfp_flags=FLAGS node=-1
 *	 => FRAME
 */
#include <stdlib.h>

#include "lib/diag.h"
#include "slab_records.h"

/* If @line has @key, end the line there and return the value. So take the last key first. */
static char *take_last(char *line, const char *key)
{
	char *at = strstr(line, key);

	if (!at)
		return NULL;
	*at = '\0';
	return at + strlen(key);
}

static uint64_t number(const char *text, int base)
{
	return text ? strtoull(text, NULL, base) : 0;
}

static void write_record(struct slab_records *records, unsigned int cpu,
			 const struct feed_record *record, char *head, char *details, char *rest)
{
	const char *kind = strsep(&head, " "), *cache = strsep(&head, " ");
	const char *verb = strsep(&head, " "), *object = strsep(&head, " ");
	const char *node = take_last(details, " node=");
	const char *flags = take_last(details, " gfp_flags=");
	const char *allocated = take_last(details, " bytes_alloc=");
	const char *requested = take_last(details, " bytes_req=");
	const char *site = take_last(details, " call_site=");
	const struct pf_arg args[] = {
		PF_ARG_NUMBER("cpu", cpu),
		PF_ARG_NUMBER("tid", record->common->pid),
		PF_ARG_TEXT("cache", cache),
		PF_ARG_NUMBER("object", number(object, 16)),
		PF_ARG_TEXT("call_site", site),
		PF_ARG_TEXT("via", take_last(details, " via=")),
		PF_ARG_TEXT("stack", feed_stack(rest)),
		PF_ARG_TEXT("gfp_flags", flags),
		PF_ARG_NUMBER("bytes_req", number(requested, 10)),
		PF_ARG_NUMBER("bytes_alloc", number(allocated, 10)),
	};
	const struct pf_event event = { .category = PF_CATEGORY_SLAB,
					.name = strcmp(kind, "DEFER") ? verb : "defer",
					.args = args,
					.nr_args = ARRAY_SIZE(args) - (node ? 0 : 2) };

	if (object)
		pf_instant(records->writer, &records->cpus[cpu], record->time, &event);
}

static void take_page(struct feed_page *page, void *records)
{
	struct feed_record record;

	while (feed_next(page, &record)) {
		char *text = feed_text(&record);
		char *head = strsep(&text, "\n"), *details = strsep(&text, "\n");

		if (details)
			write_record(records, page->cpu, &record, head, details, text);
	}
}

int slab_records_open(struct slab_records *records, struct source *source, int dir)
{
	int status = feed_open(&records->feed, source, dir, 0);

	records->writer = source->writer;
	records->cpus = xzalloc(feed_cpus(records->feed), sizeof(*records->cpus));
	for (unsigned int cpu = 0; cpu < feed_cpus(records->feed); cpu++)
		records->cpus[cpu].name = xasprintf("slab on CPU %u", cpu);
	return status;
}

int slab_records_read(struct slab_records *records)
{
	int status;

	if (!records->feed)
		return STATUS_OK;
	status = feed_read(records->feed, take_page, records);
	feed_mark_losses(records->feed);
	return status;
}

void slab_records_close(struct slab_records *records)
{
	for (unsigned int cpu = 0; records->feed && cpu < feed_cpus(records->feed); cpu++)
		free((char *)records->cpus[cpu].name);
	free(records->cpus);
	feed_close(records->feed);
}
