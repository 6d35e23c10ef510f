/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_REGION_H
#define KTRAIL_REGION_H

#include <stdatomic.h>

#include "lib/util.h"

/*
 * The memory through which one program sends records to one collector.
 *
 * A thread claims a chunk, appends to it, and closes it when it is full. The
 * collector reads open chunks too, so nothing waits for a thread that is idle
 * or has crashed, and it frees the closed ones. The lowest free chunk is the
 * next to be claimed, so the pages that are touched follow the backlog.
 *
 * The program can write anything here. Its collector trusts none of it.
 */

/* Changes with anything in this folder that both sides rely on. */
#define REGION_VERSION 1

#define REGION_CHUNKS 4096
#define REGION_WORD_BITS 64
#define CHUNK_ROOM (16384 - 64)
#define CHUNK_CLOSED (1U << 31)
#define REGION_NAMES_SIZE (4 << 20)
#define REGION_CATEGORIES_SIZE 4096
#define THREAD_NAME_SIZE 16

/* What a chunk says of itself. It is fixed while the chunk has a ticket. */
struct chunk_label {
	uint32_t tid;
	char thread[THREAD_NAME_SIZE];
	/* Slices of the thread that it gave up, at this time, on dropping a record. */
	uint32_t abandoned;
	uint64_t abandoned_at;
};

struct shared_chunk {
	_Atomic uint64_t ticket; /* its place in the order of claims; 0 until it has its label */
	_Atomic uint32_t used; /* bytes of whole records, and CHUNK_CLOSED */
	struct chunk_label label;
	alignas(64) char data[CHUNK_ROOM];
};

struct region {
	/* The collector's. */
	bool drops; /* a thread that finds no room does not wait for it */
	_Atomic bool abandoned; /* nothing more will be read */
	_Atomic uint32_t freed; /* counts the chunks given back */
	/* Strings, each a glob after '+' or '-', up to an empty one. */
	char categories[REGION_CATEGORIES_SIZE];

	/* The program's. */
	_Atomic uint64_t tickets;
	_Atomic uint64_t dropped;
	_Atomic uint32_t stuck_at; /* one more than @freed, when a wait for room was in vain */
	_Atomic uint32_t names_used;
	_Atomic uint64_t claimed[REGION_CHUNKS / REGION_WORD_BITS];

	alignas(65536) char names[REGION_NAMES_SIZE]; /* strings that records point to */
	struct shared_chunk chunks[REGION_CHUNKS];
};

#endif /* KTRAIL_REGION_H */
