// SPDX-License-Identifier: GPL-2.0-only
/*
 * A CPU's segments: lending them to the hardware, finding the trace in them, and reading it.
 */
#include <linux/random.h>
#include <linux/sizes.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "trbe.h"

/* What a CPU with %TRBE_OVERWRITES_BASE may spoil. */
#define SPOILED_BYTES 256

/* The share of a segment that, in wrap mode, takes the trace until the interrupt is handled. */
#define OVERFLOW_SHARE 8

/* A segment queues at most a gap, two runs of trace and another gap. */
#define QUEUE_RESERVE (4 * TRBE_SEGMENTS)

static void wake_readers(struct irq_work *work)
{
	wake_up_all(&container_of(work, struct trbe_cpu, waker)->readers);
}

void trbe_store_init(struct trbe_cpu *c)
{
	mutex_init(&c->store.reader);
	init_waitqueue_head(&c->readers);
	init_irq_work(&c->waker, wake_readers);
}

/* Call on the CPU, for its node's memory. It keeps that, and unread trace, while it is offline. */
int trbe_store_alloc(struct trbe_cpu *c)
{
	struct trbe_store *store = &c->store;

	if (store->memory)
		return 0;
	store->nr_segments = c->mode == TRBE_CIRCULAR ? 1 : TRBE_SEGMENTS;
	store->size = PAGE_ALIGN(c->trbe->config.size_kb * SZ_1K / store->nr_segments);
	store->stride = store->size + (c->errata & TRBE_WRITES_PAST_LIMIT ? PAGE_SIZE : 0);
	get_random_bytes(store->canary, sizeof(store->canary));
	store->memory = __vmalloc(store->nr_segments * store->stride,
				  GFP_KERNEL | __GFP_ZERO | __GFP_RETRY_MAYFAIL | __GFP_NOWARN);
	return store->memory ? 0 : -ENOMEM;
}

void trbe_store_free(struct trbe_cpu *c)
{
	struct trbe_store *store = &c->store;

	irq_work_sync(&c->waker);
	mutex_lock(&store->reader);
	vfree(store->memory);
	store->memory = NULL;
	store->tail = store->head;
	store->returned = store->published;
	store->last_gap = KT_TRBE_NO_GAP;
	mutex_unlock(&store->reader);
}

static void push(struct trbe_cpu *c, u64 from, u64 to, enum kt_trbe_gap gap, bool ends_segment)
{
	struct trbe_store *store = &c->store;

	store->queue[store->head % TRBE_QUEUE] = (struct trbe_extent){
		.chunk = { to - from, gap, trbe_unit_counter(c), kt_instance_time(c->trbe->inst) },
		.data = (const u8 *)(unsigned long)from,
		.ends_segment = ends_segment,
	};
	store->last_gap = gap;
	store->published += ends_segment;
	c->counts.bytes += to - from;
	/* [publish] pairs with [observe]: the reader sees the extent, and the drained trace. */
	smp_store_release(&store->head, store->head + 1);
	irq_work_queue(&c->waker);
}

/* Gaps that touch are one gap. Each cause is still shown, while the queue has room to spare. */
void trbe_store_gap(struct trbe_cpu *c, enum kt_trbe_gap gap)
{
	struct trbe_store *store = &c->store;
	/* [consumed] pairs with [consume]: the reader is done with the slots that it has passed. */
	unsigned int queued = store->head - smp_load_acquire(&store->tail);

	if (gap == store->last_gap)
		return;
	c->counts.gaps[gap]++;
	if (!store->last_gap || queued < TRBE_QUEUE - QUEUE_RESERVE)
		push(c, 0, 0, gap, false);
}

static void *canary_of(const struct trbe_cpu *c)
{
	return (void *)(unsigned long)c->window.start - sizeof(c->store.canary);
}

/*
 * Make the next segment the window, if the reader has given it back.
 *
 * In wrap mode, writing starts some way in, so that what comes between the wrap
 * and its interrupt lands on nothing of value. The hardware does not count its
 * laps, but it cannot reach the start again without crossing the canary.
 */
bool trbe_window_open(struct trbe_cpu *c)
{
	struct trbe_window *window = &c->window;
	struct trbe_store *store = &c->store;

	/* [reuse] pairs with [return]: the reader has copied what will now be overwritten. */
	if (store->published - smp_load_acquire(&store->returned) == store->nr_segments)
		return false;

	window->base = (unsigned long)store->memory +
		       store->published % store->nr_segments * store->stride;
	window->limit = window->base + store->size;
	window->start = window->base;
	if (c->mode == TRBE_WRAP) {
		window->start += round_up(store->size / OVERFLOW_SHARE, c->alignment);
		memcpy(canary_of(c), store->canary, sizeof(store->canary));
	} else if (c->mode == TRBE_FILL && c->errata & TRBE_OVERWRITES_BASE) {
		window->start += round_up(SPOILED_BYTES, c->alignment);
	}
	window->pointer = window->start;
	window->status &= SR_TRG;
	return true;
}

/* Whether the pointer is one that the hardware could have reached. */
bool trbe_window_is_sane(const struct trbe_window *window)
{
	return window->pointer >= (window->status & SR_WRAP ? window->base : window->start) &&
	       window->pointer < window->limit;
}

/* The window's trace, oldest first: from @from to @to, then from its base to @wrapped_to. */
struct runs {
	u64 from;
	u64 to;
	u64 wrapped_to;
};

static struct runs find_runs(const struct trbe_cpu *c)
{
	const struct trbe_window *w = &c->window;

	if (!(w->status & SR_WRAP))
		return (struct runs){ w->start, w->pointer, w->base };
	if (c->mode == TRBE_FILL)
		return (struct runs){ w->start, w->limit, w->base };
	return (struct runs){ max(w->start, w->pointer), w->limit, w->pointer };
}

u64 trbe_window_bytes(const struct trbe_cpu *c)
{
	struct runs runs = find_runs(c);

	return runs.to - runs.from + runs.wrapped_to - c->window.base;
}

static bool was_overwritten(const struct trbe_cpu *c)
{
	if (!(c->window.status & SR_WRAP) || c->mode == TRBE_FILL)
		return false;
	return c->mode == TRBE_CIRCULAR ||
	       memcmp(canary_of(c), c->store.canary, sizeof(c->store.canary)) != 0;
}

/* Queue the window's trace for the reader. The buffer is disabled. */
void trbe_window_close(struct trbe_cpu *c)
{
	struct runs runs = find_runs(c);
	bool wrapped = runs.wrapped_to > c->window.base;

	if (was_overwritten(c))
		trbe_store_gap(c, KT_TRBE_GAP_OVERWRITTEN);
	if (runs.to > runs.from)
		push(c, runs.from, runs.to, KT_TRBE_NO_GAP, !wrapped);
	if (wrapped)
		push(c, c->window.base, runs.wrapped_to, KT_TRBE_NO_GAP, true);
	c->window.base = 0;
}

static bool has_extent(struct trbe_store *store)
{
	/* [observe] pairs with [publish]. */
	return smp_load_acquire(&store->head) != READ_ONCE(store->tail);
}

/* Copy as much of the first extent as fits, which is at least a byte. */
static ssize_t copy_extent(struct trbe_store *store, char __user *buffer, size_t room)
{
	struct trbe_extent *extent = &store->queue[store->tail % TRBE_QUEUE];
	struct kt_trbe_chunk chunk = extent->chunk;

	chunk.size = min_t(size_t, chunk.size, room - sizeof(chunk));
	if (copy_to_user(buffer, &chunk, sizeof(chunk)) ||
	    copy_to_user(buffer + sizeof(chunk), extent->data, chunk.size))
		return -EFAULT;
	extent->data += chunk.size;
	extent->chunk.size -= chunk.size;

	if (!extent->chunk.size) {
		unsigned int returned = store->returned + extent->ends_segment;

		/* [consume] pairs with [consumed]. */
		smp_store_release(&store->tail, store->tail + 1);
		/* [return] pairs with [reuse]. */
		smp_store_release(&store->returned, returned);
	}
	return sizeof(chunk) + chunk.size;
}

static void serve_reader(void *c)
{
	trbe_cpu_serve_reader(c);
}

/* The calls to the CPU fail if it is offline, when it has no window and needs none. */
static ssize_t take(struct trbe_cpu *c, int cpu, bool live, char __user *buffer, size_t count)
{
	struct trbe_store *store = &c->store;
	unsigned int returned;
	ssize_t len = 0;
	size_t done = 0;

	if (mutex_lock_interruptible(&store->reader))
		return -ERESTARTSYS;
	returned = store->returned;
	if (!live && !has_extent(store))
		smp_call_function_single(cpu, serve_reader, c, true);

	while (len >= 0 && count - done > sizeof(struct kt_trbe_chunk) && has_extent(store)) {
		len = copy_extent(store, buffer + done, count - done);
		done += max_t(ssize_t, len, 0);
	}
	if (store->returned != returned)
		smp_call_function_single(cpu, serve_reader, c, true);
	mutex_unlock(&store->reader);
	return done ?: len;
}

/* Blocks while the CPU captures, and ends once it has stopped and all is read. */
ssize_t trbe_stream_read(void *state, int cpu, char __user *buffer, size_t count, bool nonblock)
{
	/* [ready] pairs with the release in allocate_cpus(). */
	struct trbe_cpu __percpu *cpus = smp_load_acquire(&((struct trbe *)state)->cpus);
	struct trbe_cpu *c;

	if (!cpus || !count)
		return 0;
	if (count <= sizeof(struct kt_trbe_chunk))
		return -EINVAL;

	for (c = per_cpu_ptr(cpus, cpu);;) {
		/* [ended] pairs with [end]: whoever sees that sees the last extents too. */
		bool live = smp_load_acquire(&c->live);
		ssize_t len = take(c, cpu, live, buffer, count);

		if (len || !live)
			return len;
		if (nonblock)
			return -EAGAIN;
		if (wait_event_interruptible(c->readers,
					     has_extent(&c->store) || !READ_ONCE(c->live)))
			return -ERESTARTSYS;
	}
}
