// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that show the ledger. Hooks run meanwhile, so a report is of no one
 * instant; but an object that lives all through it is counted exactly once.
 */
#include <linux/sort.h>

#include "ledger.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#define sum_tallies(ledger, counter)                                                           \
	({                                                                                     \
		u64 _sum = 0;                                                                  \
		int _cpu;                                                                      \
                                                                                               \
		for_each_possible_cpu(_cpu)                                                    \
			_sum += local_read(&(*per_cpu_ptr((ledger)->tallies, _cpu))->counter); \
		_sum;                                                                          \
	})

static u64 count_untracked(const struct kt_ledger *ledger)
{
	u64 sum = 0;
	u32 id;

	for (id = 0; id < atomic_read(&ledger->sites.used); id++)
		sum += atomic_long_read(&ledger->extras[id].untracked);
	return sum;
}

/* What the VFS has allocated to let this very file be read. */
static bool is_readers(unsigned long address, const struct seq_file *m)
{
	const void *object = (void *)address;

#ifdef CONFIG_SECURITY
	if (object == m->file->f_security)
		return true;
#endif
	return object == m || object == m->buf || object == m->file;
}

static void count_objects(struct kt_ledger *ledger, u32 nr_rows, u64 min_age,
			  const struct seq_file *m)
{
	u64 now = kt_value(0);
	u32 i, slot;

	for (i = 0; i < ledger->objects.nr_buckets; i++) {
		const struct kt_bucket *bucket = &ledger->objects.buckets[i];

		for (slot = 0; slot < KT_BUCKET_SLOTS; slot++) {
			u64 age, value = READ_ONCE(bucket->values[slot]);
			struct kt_row *row;

			if (!value || kt_value_site(value) >= nr_rows)
				continue;
			age = kt_value_age(value, now);
			if (age < min_age || is_readers(READ_ONCE(bucket->addresses[slot]), m))
				continue;
			row = &ledger->rows[kt_value_site(value)];
			row->objects++;
			row->oldest = max(row->oldest, age);
		}
		if (!(i % 4096))
			cond_resched();
	}
}

/* What @count sampled things stand for, if each was part of an object of @size. */
static u64 estimate(const struct kt_ledger *ledger, u64 count, u32 size)
{
	if (!size || ledger->sample_bytes <= size)
		return count;
	return mul_u64_u64_shr(count, div_u64(ledger->sample_bytes << 32, size) + 1, 32);
}

static void complete_row(struct kt_ledger *ledger, u32 id, u64 min_age)
{
	const struct kt_site_extra *extra = &ledger->extras[id];
	u64 since = READ_ONCE(extra->untracked_since), age = kt_value_age(since, kt_value(0));
	u64 requested = sum_tallies(ledger, sites[id].requested);
	u64 allocations = sum_tallies(ledger, sites[id].allocations);
	struct kt_row *row = &ledger->rows[id];
	u32 size;

	row->site = &kt_ledger_sites(ledger)[id];
	/* Site zero has objects of all sizes. */
	size = id ? row->site->size : div64_u64(requested, allocations ?: 1);
	if (since && age >= min_age) {
		row->untracked = atomic_long_read(&extra->untracked);
		row->objects += row->untracked;
		row->oldest = max(row->oldest, age);
	}
	row->bytes = estimate(ledger, row->objects * size, size);
	row->objects = estimate(ledger, row->objects, size);
	row->untracked = estimate(ledger, row->untracked, size);
	row->allocations = estimate(ledger, allocations, size);
	row->allocated = estimate(ledger, allocations * size, size);
	row->wasted =
		estimate(ledger, allocations * size - min(allocations * size, requested), size);
}

static int by_caller(const void *left, const void *right)
{
	const union kt_site *a = ((const struct kt_row *)left)->site;
	const union kt_site *b = ((const struct kt_row *)right)->site;

	return ORDER(a->ip, b->ip) ?: ORDER(a->cache, b->cache) ?: ORDER(a->retired, b->retired);
}

static int by_stack(const void *left, const void *right)
{
	const struct kt_row *a = left, *b = right;

	return by_caller(a, b) ?: ORDER(a->site->stack, b->site->stack);
}

static int largest_first(const void *left, const void *right)
{
	const struct kt_row *a = left, *b = right;

	return ORDER(b->bytes, a->bytes) ?: ORDER(b->allocated, a->allocated) ?: by_stack(a, b);
}

static void add_row(struct kt_row *sum, const struct kt_row *row)
{
	sum->objects += row->objects;
	sum->bytes += row->bytes;
	sum->untracked += row->untracked;
	sum->oldest = max(sum->oldest, row->oldest);
	sum->allocations += row->allocations;
	sum->allocated += row->allocated;
	sum->wasted += row->wasted;
}

/* Fill the ledger's rows, merge those that @group finds equal, and return how many are left. */
static u32 make_rows(struct kt_ledger *ledger, u64 min_age, cmp_func_t group,
		     const struct seq_file *m)
{
	u32 i, used = 0, count = 0, nr_sites = atomic_read(&ledger->sites.used);
	struct kt_row *rows = ledger->rows;

	memset(rows, 0, nr_sites * sizeof(*rows));
	count_objects(ledger, nr_sites, min_age, m);
	for (i = 0; i < nr_sites; i++) {
		complete_row(ledger, i, min_age);
		if (group == by_stack ? rows[i].objects : rows[i].allocations)
			rows[used++] = rows[i];
		cond_resched();
	}

	sort(rows, used, sizeof(*rows), group, NULL);
	for (i = 0; i < used; i++) {
		if (count && !group(&rows[count - 1], &rows[i]))
			add_row(&rows[count - 1], &rows[i]);
		else
			rows[count++] = rows[i];
	}
	sort(rows, count, sizeof(*rows), largest_first, NULL);
	return count;
}

/* Say why the figures that follow are not exact. Returns false if there are none to follow. */
static bool show_caveats(const struct kt_slab *slab, struct seq_file *m)
{
	const struct kt_ledger *ledger = slab->ledger;
	u64 count;

	if (!ledger) {
		seq_puts(m, "# slab_live is not the current tracer\n");
		return false;
	}
	if (kt_layout.missing)
		seq_printf(m, "# caches have no names: %s\n", kt_layout.missing);
	if (ledger->sample_bytes)
		seq_printf(m, "# estimated from a sample in every %llu bytes\n",
			   ledger->sample_bytes);
	kt_sources_show_gaps(slab, m, "# ");

	count = kt_sources_missed(slab);
	if (count)
		seq_printf(m, "# missed: %llu calls of bulk or nolock allocation\n", count);
	count = count_untracked(ledger);
	if (count)
		seq_printf(
			m,
			"# overflow: the object table was full: %llu stay charged, freed or not\n",
			count);
	count = sum_tallies(ledger, stackless);
	if (count)
		seq_printf(m, "# overflow: a stack table was full: %llu are by call site only\n",
			   count);
	count = sum_tallies(ledger, stale);
	if (count)
		seq_printf(m, "# stale: %llu objects were freed unseen, and others may be\n",
			   count);
	return true;
}

static void show_live_row(struct kt_ledger *ledger, const struct kt_row *row, struct seq_file *m)
{
	seq_printf(m, "%llu %llu %llu %s %s", row->objects, row->bytes,
		   div_u64(row->oldest << KT_TICK_SHIFT, NSEC_PER_MSEC),
		   kt_cache_name(row->site->cache), kt_site_text(ledger, row->site, true));
	if (row->untracked)
		seq_printf(m, "    # untracked: %llu\n", row->untracked);
}

static void show_usage_row(struct kt_ledger *ledger, const struct kt_row *row, struct seq_file *m)
{
	seq_printf(m, "%llu %llu %llu %llu %llu %s %s", row->objects, row->bytes, row->allocations,
		   row->allocated, row->wasted, kt_cache_name(row->site->cache),
		   kt_site_text(ledger, row->site, false));
}

static int show_rows(struct kt_slab *slab, struct seq_file *m, u64 min_age, cmp_func_t group,
		     void (*show)(struct kt_ledger *, const struct kt_row *, struct seq_file *))
{
	u32 i, count;

	if (!show_caveats(slab, m))
		return 0;
	mutex_lock(&kt_ledger_mutex);
	count = make_rows(slab->ledger, min_age, group, m);
	for (i = 0; i < count && !seq_has_overflowed(m); i++) {
		show(slab->ledger, &slab->ledger->rows[i], m);
		cond_resched();
	}
	mutex_unlock(&kt_ledger_mutex);
	return 0;
}

int kt_report_live(struct kt_instance *inst, void *state, struct seq_file *m)
{
	struct kt_slab *slab = state;

	return show_rows(slab, m,
			 DIV_ROUND_UP(slab->min_age_ms * NSEC_PER_MSEC, BIT(KT_TICK_SHIFT)),
			 by_stack, show_live_row);
}

int kt_report_usage(struct kt_instance *inst, void *state, struct seq_file *m)
{
	return show_rows(state, m, 0, by_caller, show_usage_row);
}

int kt_report_lifetimes(struct kt_instance *inst, void *state, struct seq_file *m)
{
	struct kt_slab *slab = state;
	int bits;

	if (!show_caveats(slab, m))
		return 0;
	for (bits = 0; bits < KT_LIFETIMES; bits++) {
		u64 count = sum_tallies(slab->ledger, lifetimes[bits]);

		if (count)
			seq_printf(m, "%llu %llu %llu\n", BIT_ULL(bits) >> 1 << KT_TICK_SHIFT,
				   BIT_ULL(bits) << KT_TICK_SHIFT, count);
	}
	return 0;
}

static void show_ledger_stats(const struct kt_ledger *ledger, struct seq_file *m)
{
	u32 i, nr_sites = atomic_read(&ledger->sites.used);
	u64 allocations = 0, frees = 0;

	for (i = 0; i < KT_LIFETIMES; i++)
		frees += sum_tallies(ledger, lifetimes[i]);
	for (i = 0; i < nr_sites; i++)
		allocations += sum_tallies(ledger, sites[i].allocations);

	seq_printf(m, "allocations: %llu\nfrees: %llu\n", allocations, frees);
	seq_printf(m, "untracked: %llu\n", count_untracked(ledger));
	seq_printf(m, "without stack: %llu\n", sum_tallies(ledger, stackless));
	seq_printf(m, "stale: %llu\n", sum_tallies(ledger, stale));
	seq_printf(m, "sites: %u\n", nr_sites - 1);
	seq_printf(m, "object table bytes: %zu\n",
		   ledger->objects.nr_buckets * sizeof(struct kt_bucket));
}

int kt_report_stats(struct kt_instance *inst, void *state, struct seq_file *m)
{
	struct kt_slab *slab = state;

	seq_printf(m, "layout: %s\n", kt_layout.missing ?: "from BTF, checked");
	kt_sources_show_gaps(slab, m, "");
	seq_printf(m, "missed calls: %lu\n", kt_sources_missed(slab));
	if (slab->ledger)
		show_ledger_stats(slab->ledger, m);
	else
		seq_printf(m, "unfollowed: %lu\n", atomic_long_read(&slab->unfollowed));
	return 0;
}
