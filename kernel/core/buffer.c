// SPDX-License-Identifier: GPL-2.0-only
/*
 * An instance's two buffers: allocating, resizing and clearing them.
 *
 * A ring has no pages until tracing is first used and its CPU has been online.
 * To change a ring, hold it, wait for its writers, change it and let it go.
 */
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "core/core.h"

/* Make a ring's gate say what the instance's settings do, and @extra. */
static void set_hold(struct kt_instance *inst, struct kt_ring *ring, int cpu, u8 extra)
{
	u8 held = extra;

	held |= cpumask_test_cpu(cpu, inst->cpumask) ? 0 : KT_HOLD_MASKED;
	held |= inst->pauses ? KT_HOLD_PAUSED : 0;
	held |= ring->pages ? 0 : KT_HOLD_NO_PAGES;
	held |= ring->clock ? KT_HOLD_SLOW_CLOCK : 0;

	WRITE_ONCE(ring->overwrite, kt_option(&inst->sink, KT_OPT_OVERWRITE));
	/* [unhold] pairs with the acquire in pass_gate(): the pages are set up. */
	smp_store_release(&ring->gate.held, held);
}

/* Under the hotplug lock, since a CPU that comes up changes its ring's hold. */
static void hold(struct kt_instance *inst, struct kt_buffer *buffer, int which, u8 extra)
{
	int cpu;

	for_each_cpu(cpu, kt_cpus(which))
		set_hold(inst, kt_buffer_ring(buffer, cpu), cpu, extra);
}

/* Pass a change of the options, the CPU mask or the pause count on to the rings. */
void kt_buffers_configure(struct kt_instance *inst)
{
	struct kt_buffer *buffer;

	cpus_read_lock();
	kt_for_each_buffer(buffer, inst)
		hold(inst, buffer, KT_ALL_CPUS, 0);
	cpus_read_unlock();
}

static void begin_change(struct kt_instance *inst)
{
	lockdep_assert_held(&kt_mutex);
	down_write(&inst->buffer_sem);
	cpus_read_lock();
}

static void end_change(struct kt_instance *inst)
{
	struct kt_buffer *buffer;

	kt_for_each_buffer(buffer, inst)
		hold(inst, buffer, KT_ALL_CPUS, 0);
	cpus_read_unlock();
	up_write(&inst->buffer_sem);
}

/* Give a held ring the pages of @area, which takes the old ones in exchange. */
static void exchange_area(struct kt_cpu_buffer *cpu_buffer, struct kt_area *area)
{
	kt_ring_move(&cpu_buffer->ring, area->pages, area->nr_pages);
	swap(cpu_buffer->area, *area);
	/* The next record gets an anchor, which marks any that were dropped meanwhile. */
	cpu_buffer->ring.anchored -= KT_ANCHOR_REACH;
	cpu_buffer->ring.pid = KT_NO_PID;
	cpu_buffer->ring.gate.admitted = KT_NO_PID;
}

static bool needs_area(struct kt_cpu_buffer *cpu_buffer, int cpu, u32 nr_pages)
{
	return (cpu_online(cpu) || cpu_buffer->area.pages) && cpu_buffer->area.nr_pages != nr_pages;
}

/*
 * Bring the rings of the buffers in the bit mask @wanted to their sizes in
 * @inst->nr_pages, all or none. Records that come during the move count as dropped.
 */
static int fit_rings(struct kt_instance *inst, unsigned long wanted)
{
	struct kt_area *areas = kvcalloc(2 * nr_cpu_ids, sizeof(*areas), GFP_KERNEL);
	u64 needed = 0, available = (u64)si_mem_available() * PAGE_SIZE;
	bool written = false;
	int b, cpu, err = 0;
	unsigned int i;

	if (!areas)
		return -ENOMEM;

	for_each_set_bit(b, &wanted, 2) {
		for_each_possible_cpu(cpu) {
			if (needs_area(kt_cpu_buffer(&inst->buffers[b], cpu), cpu,
				       inst->nr_pages[cpu]))
				areas[b * nr_cpu_ids + cpu].nr_pages = inst->nr_pages[cpu];
			needed += (u64)areas[b * nr_cpu_ids + cpu].nr_pages * KT_PAGE_SIZE;
		}
	}
	/* Leave a margin, or the next allocation that anyone makes would wake the OOM killer. */
	if (needed > available - available / 8)
		err = kt_refuse(inst, -ENOMEM,
				"the buffers need %llu KB, and %llu KB can be spared", needed >> 10,
				(available - available / 8) >> 10);
	for (i = 0; !err && i < 2 * nr_cpu_ids; i++) {
		if (areas[i].nr_pages)
			err = kt_area_alloc(&areas[i], areas[i].nr_pages, i % nr_cpu_ids);
	}
	if (err)
		goto out;

	for (i = 0; i < 2 * nr_cpu_ids; i++) {
		if (!areas[i].pages)
			continue;
		written |= inst->buffers[i / nr_cpu_ids].allocated;
		hold(inst, &inst->buffers[i / nr_cpu_ids], i % nr_cpu_ids, KT_HOLD_NO_PAGES);
	}
	if (written)
		kt_wait_for_writers();
	for (i = 0; i < 2 * nr_cpu_ids; i++) {
		struct kt_buffer *buffer = &inst->buffers[i / nr_cpu_ids];

		if (!areas[i].pages)
			continue;
		exchange_area(kt_cpu_buffer(buffer, i % nr_cpu_ids), &areas[i]);
		hold(inst, buffer, i % nr_cpu_ids, 0);
		buffer->allocated = true;
	}
out:
	for (i = 0; i < 2 * nr_cpu_ids; i++)
		kt_area_free(&areas[i]);
	kvfree(areas);
	return err;
}

static unsigned long bit_of(struct kt_instance *inst, struct kt_buffer *buffer)
{
	return BIT(buffer - inst->buffers);
}

static int allocate(struct kt_instance *inst, unsigned long wanted)
{
	int err = kt_tasks_alloc();

	if (err)
		return err;
	begin_change(inst);
	err = fit_rings(inst, wanted);
	end_change(inst);
	return err;
}

/* Call before anything can write. */
int kt_buffers_expand(struct kt_instance *inst)
{
	return kt_live(inst)->allocated ? 0 : allocate(inst, bit_of(inst, kt_live(inst)));
}

int kt_buffers_resize(struct kt_instance *inst, int which, u32 nr_pages)
{
	u32 *sizes = kmemdup(inst->nr_pages, nr_cpu_ids * sizeof(*sizes), GFP_KERNEL);
	int cpu, err = sizes ? kt_tasks_alloc() : -ENOMEM;

	if (err)
		goto out;
	for_each_cpu(cpu, kt_cpus(which))
		sizes[cpu] = nr_pages;

	begin_change(inst);
	swap(inst->nr_pages, sizes);
	err = fit_rings(inst, inst->snapshot_ready ? BIT(0) | BIT(1) : bit_of(inst, kt_live(inst)));
	if (err)
		swap(inst->nr_pages, sizes);
	end_change(inst);
out:
	kfree(sizes);
	return err;
}

/* A CPU that gets no pages still comes up. Its records are counted as dropped. */
int kt_buffers_cpu_prepare(unsigned int cpu)
{
	struct kt_instance *inst;
	struct kt_buffer *buffer;
	unsigned long index;

	kt_for_each_instance(index, inst) {
		kt_for_each_buffer(buffer, inst) {
			struct kt_cpu_buffer *cpu_buffer = kt_cpu_buffer(buffer, cpu);
			struct kt_area area;

			if (!buffer->allocated || cpu_buffer->area.pages ||
			    kt_area_alloc(&area, inst->nr_pages[cpu], cpu))
				continue;
			exchange_area(cpu_buffer, &area);
			set_hold(inst, &cpu_buffer->ring, cpu, 0);
		}
	}
	return 0;
}

static bool is_blank(struct kt_buffer *buffer, int which)
{
	u32 sequence;
	int cpu;

	for_each_cpu(cpu, kt_cpus(which)) {
		struct kt_ring *ring = kt_buffer_ring(buffer, cpu);

		if (kt_ring_head(ring, &sequence) || kt_ring_dropped(ring))
			return false;
	}
	return true;
}

/* Leaves the rings held, with no writer in them. */
static void wipe(struct kt_instance *inst, struct kt_buffer *buffer, int which)
{
	int cpu;

	hold(inst, buffer, which, KT_HOLD_PAUSED);
	if (buffer->allocated)
		kt_wait_for_writers();
	for_each_cpu(cpu, kt_cpus(which)) {
		kt_ring_reset(kt_buffer_ring(buffer, cpu));
		spin_lock(&inst->tail_lock);
		kt_cpu_buffer(buffer, cpu)->tail = KT_CURSOR_START;
		spin_unlock(&inst->tail_lock);
	}
	buffer->generation++;
}

void kt_buffer_clear(struct kt_instance *inst, struct kt_buffer *buffer, int which)
{
	bool live = buffer == kt_live(inst);

	begin_change(inst);
	if (!is_blank(buffer, which))
		wipe(inst, buffer, which);
	if (which == KT_ALL_CPUS)
		buffer->plugins = 0;
	end_change(inst);
	if (which == KT_ALL_CPUS && live && inst->tracer->clear)
		inst->tracer->clear(inst, inst->states[inst->plugin]);
	kt_update_pins(inst);
}

/* Whether the buffer has taken a record since it was last cleared. */
bool kt_buffer_is_used(struct kt_buffer *buffer)
{
	return !is_blank(buffer, KT_ALL_CPUS);
}

static void set_ring_clocks(struct kt_instance *inst, struct kt_buffer *buffer)
{
	int cpu;

	for_each_possible_cpu(cpu)
		kt_buffer_ring(buffer, cpu)->clock =
			kt_clock_is_inline(inst->clock) ? NULL : inst->clock->read;
}

/* Times on two clocks do not compare, so both buffers start afresh. */
void kt_buffers_set_clock(struct kt_instance *inst, const struct kt_clock *clock)
{
	struct kt_buffer *buffer;

	begin_change(inst);
	inst->clock = clock;
	kt_for_each_buffer(buffer, inst) {
		wipe(inst, buffer, KT_ALL_CPUS);
		set_ring_clocks(inst, buffer);
		buffer->plugins = 0;
	}
	end_change(inst);
	kt_update_pins(inst);
}

static void free_pages_of(struct kt_buffer *buffer)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct kt_area area = {};

		exchange_area(kt_cpu_buffer(buffer, cpu), &area);
		kt_area_free(&area);
	}
	buffer->allocated = false;
	buffer->plugins = 0;
}

int kt_snapshot_alloc(struct kt_instance *inst)
{
	int err = inst->snapshot_ready ? 0 : allocate(inst, BIT(0) | BIT(1));

	if (err)
		return err;
	/* [ready] pairs with the acquire in kt_snapshot(): both buffers have pages. */
	smp_store_release(&inst->snapshot_ready, true);
	return 0;
}

int kt_snapshot_free(struct kt_instance *inst)
{
	if (inst->snapshot_users)
		return kt_refuse(inst, -EBUSY, "a tracer or a trigger needs the snapshot buffer");
	if (!inst->snapshot_ready)
		return 0;

	begin_change(inst);
	WRITE_ONCE(inst->snapshot_ready, false);
	kt_wait_for_writers();
	wipe(inst, kt_spare(inst), KT_ALL_CPUS);
	free_pages_of(kt_spare(inst));
	end_change(inst);
	kt_update_pins(inst);
	return 0;
}

int kt_snapshot_get(struct kt_instance *inst)
{
	int err = kt_snapshot_alloc(inst);

	inst->snapshot_users += !err;
	return err;
}
EXPORT_SYMBOL_GPL(kt_snapshot_get);

void kt_snapshot_put(struct kt_instance *inst)
{
	lockdep_assert_held(&kt_mutex);
	inst->snapshot_users--;
}
EXPORT_SYMBOL_GPL(kt_snapshot_put);

/* After a failure too, kt_buffers_destroy() frees what there is. */
int kt_buffers_create(struct kt_instance *inst)
{
	struct kt_buffer *buffer;
	int cpu;

	init_rwsem(&inst->buffer_sem);
	spin_lock_init(&inst->tail_lock);
	inst->nr_pages = kcalloc(nr_cpu_ids, sizeof(*inst->nr_pages), GFP_KERNEL);
	if (!inst->nr_pages || !zalloc_cpumask_var(&inst->cpumask, GFP_KERNEL) ||
	    !zalloc_cpumask_var(&inst->consumed, GFP_KERNEL))
		return -ENOMEM;
	cpumask_copy(inst->cpumask, cpu_possible_mask);

	kt_for_each_buffer(buffer, inst) {
		buffer->cpus = alloc_percpu(struct kt_cpu_buffer);
		if (!buffer->cpus)
			return -ENOMEM;
		for_each_possible_cpu(cpu) {
			inst->nr_pages[cpu] = DIV_ROUND_UP(KT_INITIAL_KB * 1024, KT_NOMINAL_PAGE);
			kt_ring_reset(kt_buffer_ring(buffer, cpu));
			kt_buffer_ring(buffer, cpu)->waker = &inst->waker;
			kt_cpu_buffer(buffer, cpu)->tail = KT_CURSOR_START;
		}
		set_ring_clocks(inst, buffer);
	}
	inst->sink.rings = &inst->buffers[0].cpus->ring;
	kt_buffers_configure(inst);
	return 0;
}

/* Nothing writes or reads any more. */
void kt_buffers_destroy(struct kt_instance *inst)
{
	struct kt_buffer *buffer;

	kt_for_each_buffer(buffer, inst) {
		if (buffer->cpus)
			free_pages_of(buffer);
		free_percpu(buffer->cpus);
	}
	free_cpumask_var(inst->consumed);
	free_cpumask_var(inst->cpumask);
	kfree(inst->nr_pages);
}
