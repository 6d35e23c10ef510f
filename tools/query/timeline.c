// SPDX-License-Identifier: GPL-2.0-only
/* Queues of events, and their merging. */
#include <stdlib.h>

#include "timeline.h"

#define FINISHED (1ULL << 63)
#define PREFETCH_DISTANCE 8

struct kept_header {
	uint32_t number, len;
};

struct timeline *timeline_new(struct trace *trace)
{
	struct timeline *timeline = xzalloc(1, sizeof(*timeline));

	timeline->trace = trace;
	timeline->stats = timeline->bases = STATS;
	timeline->interned.value_size = sizeof(uint64_t);
	timeline->tracks.value_size = sizeof(uint64_t);
	timeline->event_types.value_size = sizeof(uint64_t);
	clocks_init(&timeline->clocks);
	timeline_queue(timeline, 0);
	return timeline;
}

void timeline_free(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->nr_queues; i++)
		free(timeline->queues[i].events);
	free(timeline->queues);
	free(timeline->contexts);
	buf_free(&timeline->kept);
	clocks_free(&timeline->clocks);
	dict_free(&timeline->stats);
	dict_free(&timeline->bases);
	dict_free(&timeline->previous_tasks);
	dict_free(&timeline->sequences);
	dict_free(&timeline->interned);
	dict_free(&timeline->tracks);
	dict_free(&timeline->event_types);
	free(timeline);
}

struct queue *timeline_queue(struct timeline *timeline, size_t index)
{
	while (timeline->nr_queues <= index)
		APPEND(timeline->queues, timeline->nr_queues);
	return &timeline->queues[index];
}

void queue_grow(struct queue *queue)
{
	queue->capacity = 2 * queue->capacity ?: 64;
	queue->events = resize_large(queue->events, queue->capacity, sizeof(*queue->events));
}

uint64_t keep_field(struct timeline *timeline, const struct field *field)
{
	struct kept_header header = { field->number, span_len(field->bytes) };

	buf_add(&timeline->kept, &header, sizeof(header));
	buf_add(&timeline->kept, field->bytes.at, header.len);
	return timeline->kept.len - header.len;
}

struct field kept_field(const struct timeline *timeline, uint64_t kept)
{
	const uint8_t *at = (const uint8_t *)timeline->kept.data + kept;
	struct kept_header header;

	memcpy(&header, at - sizeof(header), sizeof(header));
	return (struct field){ header.number, WIRE_BYTES, 0, { at, at + header.len } };
}

struct field kept_in(const struct timeline *timeline, const struct dict *map, uint64_t key)
{
	uint32_t index = dict_find(map, &key, sizeof(key));

	if (index == NONE)
		return (struct field){};
	return kept_field(timeline, *(uint64_t *)dict_value(map, index));
}

/* The number of @events that are not after @ts. */
static size_t count_until(const struct event *events, size_t count, int64_t ts)
{
	size_t low = 0;

	while (low < count) {
		size_t middle = low + (count - low) / 2;

		if (events[middle].ts <= ts)
			low = middle + 1;
		else
			count = middle;
	}
	return low;
}

/*
 * A stable merge sort that moves only what overlaps. A CPU's events are out of order
 * only within a bundle, so for them the time is linear and @spare is hardly touched.
 */
static void sort_events(struct event *events, size_t count, struct event *spare)
{
	size_t half = count / 2, to, left = 0, right = half, nr_spare;

	if (count < 2)
		return;
	sort_events(events, half, spare);
	sort_events(events + half, count - half, spare);
	if (events[half - 1].ts <= events[half].ts)
		return;

	to = count_until(events, half, events[half].ts);
	nr_spare = half - to;
	memcpy(spare, events + to, nr_spare * sizeof(*events));
	while (left < nr_spare) {
		if (right < count && events[right].ts < spare[left].ts)
			events[to++] = events[right++];
		else
			events[to++] = spare[left++];
	}
}

void timeline_sort(struct timeline *timeline)
{
	for (size_t i = 0; i < timeline->nr_queues; i++) {
		struct queue *queue = &timeline->queues[i];
		struct event *spare;

		if (!queue->unsorted)
			continue;
		spare = xrealloc(NULL, queue->count / 2, sizeof(*spare));
		sort_events(queue->events, queue->count, spare);
		free(spare);
	}
}

/* Enter a queue's next event, and replay its matches. Of two at one time, the lower queue wins. */
static void enter(struct playback *playback, size_t index)
{
	const struct queue *queue = &playback->timeline->queues[index];
	size_t position = playback->positions[index];
	size_t node = playback->width + index;
	uint64_t ts = position < queue->count ? (uint64_t)queue->events[position].ts : FINISHED;

	for (; node > 1; node /= 2) {
		struct entrant rival = playback->tree[node ^ 1];
		/* Who wins is a toss-up, so a branch here would be mispredicted half the time. */
		uint64_t lost = -(uint64_t)(rival.ts < ts + (node & 1));

		playback->tree[node] = (struct entrant){ ts, index };
		ts ^= (ts ^ rival.ts) & lost;
		index ^= (index ^ rival.queue) & lost;
	}
	playback->tree[1] = (struct entrant){ ts, index };
}

void playback_start(struct playback *playback, const struct timeline *timeline)
{
	*playback = (struct playback){ timeline, .width = 1 };
	while (playback->width < timeline->nr_queues)
		playback->width *= 2;
	playback->positions = xzalloc(timeline->nr_queues, sizeof(*playback->positions));
	playback->tree = xzalloc(2 * playback->width, sizeof(*playback->tree));
	for (size_t node = 0; node < 2 * playback->width; node++)
		playback->tree[node].ts = FINISHED;
	for (size_t i = 0; i < timeline->nr_queues; i++)
		enter(playback, i);
}

const struct event *playback_next(struct playback *playback)
{
	const struct event *event;

	if (playback->tree[1].ts == FINISHED) {
		free(playback->positions);
		free(playback->tree);
		return NULL;
	}
	/* As in Perfetto, a queue goes on for as long as its time stands still. */
	if (playback->tree[playback->width + playback->queue].ts != playback->tree[1].ts)
		playback->queue = playback->tree[1].queue;
	event = &playback->timeline->queues[playback->queue]
			 .events[playback->positions[playback->queue]++];
	__builtin_prefetch(event + PREFETCH_DISTANCE);
	enter(playback, playback->queue);
	return event;
}
