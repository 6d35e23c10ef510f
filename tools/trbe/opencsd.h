/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_TRBE_OPENCSD_H
#define KTRAIL_TRBE_OPENCSD_H

#include <opencsd/c_api/opencsd_c_api.h>

/*
 * OpenCSD brings the C++ runtime with it, which would slow the start of every
 * subcommand. So it is not linked, but loaded by the one that decodes.
 */
struct opencsd {
	typeof(&ocsd_create_dcd_tree) create_dcd_tree;
	typeof(&ocsd_destroy_dcd_tree) destroy_dcd_tree;
	typeof(&ocsd_dt_create_decoder) dt_create_decoder;
	typeof(&ocsd_dt_add_callback_mem_acc) dt_add_callback_mem_acc;
	typeof(&ocsd_dt_set_gen_elem_outfn) dt_set_gen_elem_outfn;
	typeof(&ocsd_dt_process_data) dt_process_data;
};

extern struct opencsd opencsd;

int opencsd_load(void);

#endif /* KTRAIL_TRBE_OPENCSD_H */
