/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PERFETTO_FRAMES_H
#define KTRAIL_PERFETTO_FRAMES_H

#include "symbols/frame.h"
#include "writer.h"

static inline struct pf_frame pf_frame_of(const struct frame *frame)
{
	const struct mapping *mapping = frame->mapping;
	bool in_kernel = mapping && mapping->kind == MAPPING_KERNEL;

	return (struct pf_frame){
		.function = frame->name,
		.file = mapping ? mapping->path : "[unknown]",
		.offset = in_kernel && frame->name ? frame->offset : frame->relative,
		.build_id = mapping ? mapping->build_id : NULL,
		.build_id_len = mapping ? mapping->build_id_len : 0,
	};
}

#endif /* KTRAIL_PERFETTO_FRAMES_H */
