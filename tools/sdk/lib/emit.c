// SPDX-License-Identifier: MIT
/* Writing an event: no lock, no allocator and, until a chunk is full, no system call. */
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>

#include "programs/lane.h"
#include "sdk.h"

/* An event, and those of signal handlers that interrupt it. Deeper ones are dropped. */
#define NESTING_LEVELS 4

/* One thread's way into one session, which it holds. */
struct outlet {
	struct ktrail_session *session;
	struct lane lane;
	uint32_t depth; /* the thread's open slices that are on record */
	uint32_t given_up; /* those below them, whose ends will be dropped */
};

struct thread_state {
	unsigned int level;
	struct outlet outlets[NESTING_LEVELS][KTRAIL_MAX_SESSIONS];
};

/* In any other model, a thread's first use of it could call malloc(). */
static thread_local struct thread_state *_Atomic this_thread
	__attribute__((tls_model("initial-exec")));
static pthread_key_t thread_key;

static void close_outlet(struct outlet *outlet)
{
	lane_close(&outlet->lane);
	session_put(outlet->session);
	*outlet = (struct outlet){};
}

static void thread_exits(void *data)
{
	struct thread_state *thread = atomic_exchange(&this_thread, NULL);

	for (int level = 0; thread && level < NESTING_LEVELS; level++) {
		for (int slot = 0; slot < KTRAIL_MAX_SESSIONS; slot++)
			close_outlet(&thread->outlets[level][slot]);
	}
	if (thread)
		munmap(thread, sizeof(*thread));
}

void threads_init(void)
{
	pthread_key_create(&thread_key, thread_exits);
}

/* A forked child finds it blank, and so never writes in its parent's chunks. */
static __attribute__((noinline)) struct thread_state *new_thread_state(void)
{
	struct thread_state *thread, *other = NULL;
	int saved = errno;

	thread = mmap(NULL, sizeof(*thread), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
		      -1, 0);
	if (thread == MAP_FAILED) {
		thread = NULL;
	} else if (madvise(thread, sizeof(*thread), MADV_WIPEONFORK) ||
		   !atomic_compare_exchange_strong(&this_thread, &other, thread)) {
		munmap(thread, sizeof(*thread));
		thread = other;
	} else {
		pthread_setspecific(thread_key, thread);
	}
	errno = saved;
	return thread;
}

static __attribute__((noinline)) bool reopen_outlet(struct outlet *outlet, int slot)
{
	close_outlet(outlet);
	outlet->session = session_get(slot);
	return outlet->session;
}

/* The size, with a NUL, of as much of @string as @room holds. It ends between characters. */
static size_t fitting_size(const char *string, size_t room)
{
	size_t len = strnlen(string, room - 1);

	while (len && (string[len] & 0xc0) == 0x80)
		len--;
	return len + 1;
}

/* Fill in the head of each detail. Returns the size of the whole record. */
static uint32_t measure_details(const struct ktrail_detail *details, struct detail_record *heads,
				struct event_record *record)
{
	size_t room = CHUNK_ROOM - sizeof(*record) -
		      KTRAIL_MAX_DETAILS * (sizeof(*heads) + MAX_NAME_SIZE + 2 * sizeof(uint64_t));
	uint32_t size = sizeof(*record);

	for (; details->type && record->nr_details < KTRAIL_MAX_DETAILS; details++) {
		struct detail_record *head = &heads[record->nr_details++];

		*head = (struct detail_record){ .value = details->value, .type = details->type };
		head->name_size = fitting_size(details->name ?: "", MAX_NAME_SIZE);
		if (details->text) {
			head->text_size = fitting_size(details->text, MIN(room + 1, MAX_TEXT_SIZE));
			room -= head->text_size - 1;
		}
		head->size = roundup(sizeof(*head) + head->name_size + head->text_size, 8);
		size += head->size;
	}
	return size;
}

static char *copy_string(char *to, const char *string, size_t size)
{
	memcpy(to, string, size - 1);
	to[size - 1] = '\0';
	return to + size;
}

static void copy_details(char *to, const struct ktrail_detail *details,
			 const struct detail_record *heads, size_t count)
{
	for (; count--; to += heads->size, heads++, details++) {
		char *text =
			copy_string(to + sizeof(*heads), details->name ?: "", heads->name_size);

		memcpy(to, heads, sizeof(*heads));
		if (heads->text_size)
			copy_string(text, details->text, heads->text_size);
	}
}

/* How the event changes the number of its thread's open slices. */
static inline int depth_change(enum ktrail_type type, const struct ktrail_detail *details)
{
	for (; details && details->type; details++) {
		if (details->type == KTRAIL_DETAIL_TRACK)
			return 0;
	}
	return (type == KTRAIL_TYPE_BEGIN) - (type == KTRAIL_TYPE_END);
}

/* After a begin or an end is dropped, a later end might otherwise close the wrong slice. */
static __attribute__((noinline)) void give_up_slices(struct outlet *outlet, uint64_t time,
						     int change)
{
	if (outlet->depth) {
		outlet->lane.abandoned = outlet->depth;
		outlet->lane.abandoned_at = time;
	}
	outlet->given_up += outlet->depth + change;
	outlet->depth = 0;
}

/* An end whose begin is not on record is left out. */
static inline struct event_record *reserve_event(struct outlet *outlet,
						 const struct event_record *record, int change)
{
	struct event_record *to;

	if (__builtin_expect(change < 0 && !outlet->depth, 0)) {
		if (outlet->given_up) {
			outlet->given_up--;
			atomic_fetch_add(&outlet->session->region->dropped, 1);
		}
		return NULL;
	}
	to = lane_reserve(&outlet->lane, outlet->session->region, record->size);
	if (__builtin_expect(!!to, 1))
		outlet->depth += change;
	else if (change)
		give_up_slices(outlet, record->time, change);
	return to;
}

static __attribute__((noinline)) void count_drops(unsigned int slots)
{
	for (; slots; slots &= slots - 1) {
		struct ktrail_session *session = session_get(__builtin_ctz(slots));

		if (session)
			atomic_fetch_add(&session->region->dropped, 1);
		session_put(session);
	}
}

/* @details is NULL if there are none, and then all that concerns them is compiled out. */
static inline __attribute__((always_inline)) void
write_event(const struct ktrail_site *site, unsigned int slots, enum ktrail_type type,
	    const struct ktrail_detail *details, struct detail_record *heads)
{
	struct thread_state *thread = atomic_load_explicit(&this_thread, memory_order_relaxed);
	struct event_record record = { .size = sizeof(record), .type = type };
	int change = depth_change(type, details);
	struct outlet *outlets;
	struct timespec now;

	thread = thread ?: new_thread_state();
	if (__builtin_expect(!thread || thread->level == NESTING_LEVELS, 0)) {
		count_drops(slots);
		return;
	}
	if (details)
		record.size = measure_details(details, heads, &record);
	outlets = thread->outlets[thread->level++];
	atomic_signal_fence(memory_order_seq_cst);

	clock_gettime(CLOCK_BOOTTIME, &now);
	record.time = now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
	for (; slots; slots &= slots - 1) {
		int slot = __builtin_ctz(slots);
		struct outlet *outlet = &outlets[slot];
		struct event_record *to;

		if (__builtin_expect(!outlet->session || outlet->session != sdk_slots[slot], 0) &&
		    !reopen_outlet(outlet, slot))
			continue;
		/* The slot may have gone to another session since @slots was read. */
		if (site && !(__atomic_load_n(&site->sessions, __ATOMIC_ACQUIRE) >> slot & 1))
			continue;
		record.names = site ? __atomic_load_n(&site->names[slot], __ATOMIC_ACQUIRE) : 0;
		to = reserve_event(outlet, &record, change);
		if (!to)
			continue;
		*to = record;
		if (details)
			copy_details((char *)(to + 1), details, heads, record.nr_details);
		lane_commit(&outlet->lane, record.size);
	}

	atomic_signal_fence(memory_order_seq_cst);
	thread->level--;
}

static __attribute__((noinline)) void write_detailed(const struct ktrail_site *site,
						     unsigned int slots, enum ktrail_type type,
						     const struct ktrail_detail *details)
{
	struct detail_record heads[KTRAIL_MAX_DETAILS];

	write_event(site, slots, type, details, heads);
}

void ktrail_emit(struct ktrail_site *site, enum ktrail_type type,
		 const struct ktrail_detail *details)
{
	unsigned int slots = __atomic_load_n(&site->sessions, __ATOMIC_RELAXED) & ~KTRAIL_UNSEEN_;

	if (!slots)
		return;
	if (details->type)
		write_detailed(site, slots, type, details);
	else
		write_event(site, slots, type, NULL, NULL);
}

void ktrail_trigger(const char *name)
{
	const struct ktrail_detail details[] = { KTRAIL_NAME(name), KTRAIL_LAST_ };
	unsigned int slots = 0;

	sdk_wake();
	for (int slot = 0; slot < KTRAIL_MAX_SESSIONS; slot++)
		slots |= !!atomic_load(&sdk_slots[slot]) << slot;
	if (slots)
		write_detailed(NULL, slots, KTRAIL_TYPE_TRIGGER, details);
}
