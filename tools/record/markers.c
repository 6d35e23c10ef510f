// SPDX-License-Identifier: GPL-2.0-only
/*
 * Markers as track events. Perfetto takes one that is not in its own form for an
 * error, so those become instants. And it puts graph calls and markers' slices
 * on one track, where the call that writes "B" would end the slice as it
 * returned. So beside a graph, each thread's slices get a track of their own.
 */
#include <stdio.h>

#include "markers.h"

#define PHASES "BECSFINGH"
#define THREAD_UUIDS (1ULL << 61)

/* The letter of a marker in Perfetto's form, or 0. */
static char phase_of(const char *text)
{
	if (*text == 'E' && (!text[1] || !strcmp(text + 1, "\n")))
		return 'E';
	return *text && strchr(PHASES, *text) && text[1] == '|' ? *text : 0;
}

bool markers_hold(struct markers *markers, const struct feed_record *record)
{
	const char *text = feed_text(record);
	char phase;

	if (!text)
		return false;
	phase = phase_of(text);
	if (phase && !(markers->beside_graph && (phase == 'B' || phase == 'E')))
		return false;
	buf_add(&markers->held, record, sizeof(*record));
	buf_add(&markers->held, record->common, record->size);
	return true;
}

static void write_marker(struct markers *markers, struct pf_writer *writer, uint64_t time, int tid,
			 const char *text)
{
	const struct pf_arg arg = PF_ARG_NUMBER("tid", tid);
	struct pf_event event = { PF_CATEGORY_MARKER, text, &arg, .nr_args = 1 };
	char name[sizeof("Markers of thread -2147483648")], phase = phase_of(text);
	struct pf_track track = { .name = name, .uuid = THREAD_UUIDS | tid };

	if (!phase) {
		markers->instants.name = "Markers";
		pf_instant(writer, &markers->instants, time, &event);
		return;
	}
	snprintf(name, sizeof(name), "Markers of thread %d", tid);
	if (phase == 'E') {
		pf_end(writer, &track, time);
		return;
	}
	/* "B|PID|NAME" */
	event.name = strchrnul(text + strlen("B|"), '|');
	event.name += !!*event.name;
	pf_begin(writer, &track, time, &event);
}

void markers_write(struct markers *markers, struct pf_writer *writer)
{
	struct feed_record record;

	for (size_t at = 0; at < markers->held.len; at += sizeof(record) + record.size) {
		char *text, *end;

		memcpy(&record, markers->held.data + at, sizeof(record));
		record.common = (void *)(markers->held.data + at + sizeof(record));
		text = feed_text(&record);
		end = strchr(text, '\0');
		if (end != text && end[-1] == '\n')
			end[-1] = '\0';
		write_marker(markers, writer, record.time, record.common->pid, text);
	}
	markers->held.len = 0;
}

void markers_free(struct markers *markers)
{
	buf_free(&markers->held);
}
