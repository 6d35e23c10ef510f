// SPDX-License-Identifier: MIT
/* The sessions, and keeping each one's memory for as long as any thread may write to it. */
#include <errno.h>
#include <sched.h>
#include <sys/mman.h>

#include "sdk.h"

struct ktrail_session *_Atomic sdk_slots[KTRAIL_MAX_SESSIONS];

/* Threads that may have read a slot, and have yet to count themselves as holders. */
static _Atomic unsigned int slot_readers;

/* It is mapped, not allocated, because its last holder may be a signal handler. */
struct ktrail_session *session_open(struct region *region)
{
	struct ktrail_session *session;
	int slot = 0;

	while (slot < KTRAIL_MAX_SESSIONS && atomic_load(&sdk_slots[slot]))
		slot++;
	if (slot == KTRAIL_MAX_SESSIONS) {
		errno = EBUSY;
		return NULL;
	}
	session = mmap(NULL, sizeof(*session), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		       -1, 0);
	if (session == MAP_FAILED)
		return NULL;
	*session = (struct ktrail_session){ .region = region, .holders = 1, .slot = slot };
	atomic_store(&sdk_slots[slot], session);
	return session;
}

void session_close(struct ktrail_session *session)
{
	sites_stop(session);
	atomic_store(&sdk_slots[session->slot], NULL);
	while (atomic_load(&slot_readers))
		sched_yield();
}

struct ktrail_session *session_get(int slot)
{
	struct ktrail_session *session;

	atomic_fetch_add(&slot_readers, 1);
	session = atomic_load(&sdk_slots[slot]);
	if (session)
		atomic_fetch_add(&session->holders, 1);
	atomic_fetch_sub(&slot_readers, 1);
	return session;
}

void session_put(struct ktrail_session *session)
{
	if (!session || atomic_fetch_sub(&session->holders, 1) > 1)
		return;
	munmap(session->region, sizeof(*session->region));
	munmap(session, sizeof(*session));
}

/* In a forked child, which must not see what its parent goes on to write. */
void slots_forget(void)
{
	atomic_store(&slot_readers, 0);
	for (int slot = 0; slot < KTRAIL_MAX_SESSIONS; slot++) {
		struct ktrail_session *session = atomic_exchange(&sdk_slots[slot], NULL);

		if (!session)
			continue;
		munmap(session->region, sizeof(*session->region));
		/* The program may still pass it to ktrail_stop(). */
		*session = (struct ktrail_session){};
	}
}
