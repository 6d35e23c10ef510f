// SPDX-License-Identifier: GPL-2.0-only
/*
 * Memory for a ring: contiguous in address, on its CPU's node, and never worth
 * waking the OOM killer for. No vmalloc call that modules have offers all three.
 */
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/vmalloc.h>

#include "core/core.h"

#define AREA_GFP (GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

static size_t nr_frames(const struct kt_area *area)
{
	return PFN_UP((size_t)area->nr_pages * KT_PAGE_SIZE);
}

int kt_area_alloc(struct kt_area *area, u32 nr_pages, int cpu)
{
	size_t i;

	*area = (struct kt_area){ .nr_pages = nr_pages };
	area->frames = kvcalloc(nr_frames(area), sizeof(*area->frames), AREA_GFP);
	if (!area->frames)
		goto fail;

	for (i = 0; i < nr_frames(area); i++) {
		area->frames[i] = alloc_pages_node(cpu_to_node(cpu), AREA_GFP, 0);
		if (!area->frames[i] || fatal_signal_pending(current))
			goto fail;
		cond_resched();
	}

	area->pages = vmap(area->frames, nr_frames(area), VM_MAP, PAGE_KERNEL);
	if (area->pages)
		return 0;
fail:
	kt_area_free(area);
	return -ENOMEM;
}

void kt_area_free(struct kt_area *area)
{
	size_t i;

	vunmap(area->pages);
	for (i = 0; area->frames && i < nr_frames(area) && area->frames[i]; i++) {
		__free_page(area->frames[i]);
		cond_resched();
	}
	kvfree(area->frames);
	*area = (struct kt_area){};
}
