// SPDX-License-Identifier: MIT
/* Taking records out of a region. Each value is read once, and checked before it is used. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "drain.h"
#include "protocol.h"

struct ticketed {
	uint64_t ticket;
	size_t index;
};

int drain_open(struct drain *drain)
{
	int err, fd = memfd_create("ktrail", MFD_CLOEXEC | MFD_ALLOW_SEALING);

	*drain = (struct drain){};
	if (fd < 0)
		return -1;
	if (!ftruncate(fd, sizeof(struct region)) &&
	    !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL))
		drain->region = region_map(fd);
	if (drain->region)
		return fd;
	err = errno;
	close(fd);
	errno = err;
	return -1;
}

void drain_abandon(struct drain *drain)
{
	struct region *region = drain->region;

	atomic_store(&region->abandoned, true);
	madvise(region->names, (char *)(region + 1) - region->names, MADV_REMOVE);
}

static int earlier_ticket(const void *left, const void *right)
{
	return COMPARE(((const struct ticketed *)left)->ticket,
		       ((const struct ticketed *)right)->ticket);
}

/*
 * The chunks with news, in the order of their claims. A thread finishes one
 * chunk before it takes the next ticket, so none of its earlier ones is missed.
 */
static size_t list_chunks(const struct drain *drain, struct ticketed *list)
{
	struct region *region = drain->region;
	uint64_t newest = atomic_load(&region->tickets);
	size_t count = 0;

	for (size_t word = 0; word < ARRAY_SIZE(region->claimed); word++) {
		for (uint64_t bits = atomic_load(&region->claimed[word]); bits; bits &= bits - 1) {
			size_t index = word * REGION_WORD_BITS + __builtin_ctzll(bits);
			uint64_t ticket = atomic_load(&region->chunks[index].ticket);

			if (ticket && ticket <= newest &&
			    atomic_load(&region->chunks[index].used) != drain->read[index])
				list[count++] = (struct ticketed){ ticket, index };
		}
	}
	qsort(list, count, sizeof(*list), earlier_ticket);
	return count;
}

static void free_chunk(struct drain *drain, size_t index)
{
	struct region *region = drain->region;

	drain->read[index] = 0;
	atomic_store(&region->chunks[index].ticket, 0);
	atomic_fetch_and(&region->claimed[index / REGION_WORD_BITS],
			 ~(1ULL << index % REGION_WORD_BITS));
	atomic_fetch_add(&region->freed, 1);
}

static void read_chunk(struct drain *drain, size_t index, struct batch *batch)
{
	struct shared_chunk *chunk = &drain->region->chunks[index];
	uint32_t used = atomic_load_explicit(&chunk->used, memory_order_acquire);
	uint32_t start = drain->read[index], end = used & ~CHUNK_CLOSED;

	batch->len = 0;
	if (start < end && end <= CHUNK_ROOM) {
		batch->label = chunk->label;
		batch->label.thread[THREAD_NAME_SIZE - 1] = '\0';
		if (start)
			batch->label.abandoned = 0;
		batch->len = end - start;
		memcpy(batch->data, chunk->data + start, batch->len);
		drain->read[index] = end;
	}
	if (used & CHUNK_CLOSED)
		free_chunk(drain, index);
}

bool drain_read(struct drain *drain, size_t limit, batch_fn *take, void *context)
{
	struct ticketed list[REGION_CHUNKS];
	size_t count = list_chunks(drain, list);
	struct batch batch;

	for (size_t i = 0; i < count && i < limit; i++) {
		read_chunk(drain, list[i].index, &batch);
		if (batch.len)
			take(context, &batch);
	}
	return count > limit;
}

uint64_t drain_new_drops(struct drain *drain)
{
	uint64_t before = drain->dropped, now = atomic_load(&drain->region->dropped);

	if (now > before)
		drain->dropped = now;
	return drain->dropped - before;
}
