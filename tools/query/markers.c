// SPDX-License-Identifier: GPL-2.0-only
/* What programs write to trace_marker in Android's form: "B|PID|NAME", "E", "C|PID|NAME|VALUE"... */
#include <stdlib.h>

#include "import.h"

#define CLOCK_SYNC "trace_event_clock_sync:"

struct marker {
	struct import *import;
	struct span rest;
	uint32_t tid, pid;
};

static struct span next_part(struct marker *marker)
{
	struct span part = { marker->rest.at, marker->rest.at };

	while (part.end < marker->rest.end && *part.end && *part.end != '|')
		part.end++;
	marker->rest.at = part.end + (part.end < marker->rest.end);
	return part;
}

static bool next_number(struct marker *marker, int64_t *number)
{
	struct span part = next_part(marker);
	char digits[24] = {}, *end;

	if (!span_len(part) || span_len(part) >= sizeof(digits))
		return false;
	memcpy(digits, part.at, span_len(part));
	*number = strtoll(digits, &end, 10);
	return !*end;
}

static bool next_name(struct marker *marker, uint32_t *name)
{
	struct span part = next_part(marker);

	*name = span_string(marker->import->trace, part);
	return span_len(part);
}

static uint32_t own_track(const struct marker *marker)
{
	struct import *import = marker->import;

	return thread_track(import, marker->pid ? thread_get_in(import, marker->tid, marker->pid) :
						  thread_get(import, marker->tid));
}

/* Slices that may overlap are told apart by a cookie. Each has a track. */
static uint32_t async_track(const struct marker *marker, uint32_t name, int64_t cookie)
{
	struct import *import = marker->import;
	uint32_t upid = process_get(import, marker->pid);
	uint32_t *track = id_slot(&import->ids, ID_ASYNC, (uint64_t)upid << 32 | name, cookie);

	if (*track == NONE)
		*track = track_new(import, TRACK_PROCESS, upid, name);
	return *track;
}

static bool apply(struct marker *marker, char phase)
{
	struct import *import = marker->import;
	uint32_t name, track;
	int64_t number;

	if (phase == 'B') {
		name = span_len(marker->rest) ? span_string(import->trace, marker->rest) :
						trace_string(import->trace, "[empty slice name]");
		slice_begin(import, own_track(marker), NONE, name);
		return true;
	}
	if (!next_name(marker, &track))
		return false;
	name = track;
	if (strchr("GN", phase) && !next_name(marker, &name))
		return false;
	/* The end of a slice on a named track may repeat the slice's name. */
	if (phase == 'H' && memchr(marker->rest.at, '|', span_len(marker->rest)))
		next_part(marker);
	number = 0;
	if (!strchr("IN", phase) && !next_number(marker, &number))
		return false;

	switch (phase) {
	case 'I':
		slice_instant(import, own_track(marker), NONE, name);
		return true;
	case 'N':
		slice_instant(import, async_track(marker, track, INT64_MIN), NONE, name);
		return true;
	case 'S':
		arg_add_named(import, "cookie", ARG_INT, number);
		slice_begin(import, async_track(marker, track, number), NONE, name);
		return true;
	case 'G':
		slice_begin(import, async_track(marker, track, number), NONE, name);
		return true;
	case 'F':
	case 'H':
		slice_end(import, async_track(marker, track, number), NONE, NONE);
		return true;
	case 'C':
		track = track_get(import, COUNTER_PROCESS, process_get(import, marker->pid), name);
		counter_add(import, track, number);
		return true;
	default:
		return false;
	}
}

void import_marker(struct import *import, uint32_t tid, struct span text)
{
	struct marker marker = { import, text, tid, 0 };
	struct span phase;
	bool has_pid;
	int64_t pid;

	while (span_len(marker.rest) && (marker.rest.end[-1] == '\n' || !marker.rest.end[-1]))
		marker.rest.end--;
	if (span_len(text) >= strlen(CLOCK_SYNC) &&
	    !memcmp(text.at, CLOCK_SYNC, strlen(CLOCK_SYNC)))
		return;
	phase = span_len(marker.rest) ? next_part(&marker) : marker.rest;
	has_pid = span_len(phase) && next_number(&marker, &pid);
	marker.pid = has_pid ? pid : 0;

	if (span_len(phase) == 1 && *phase.at == 'E')
		slice_end(import, own_track(&marker), NONE, NONE);
	else if (span_len(phase) != 1 || !has_pid || !apply(&marker, *phase.at))
		count_stat(import, STAT_BAD_MARKER);
}
