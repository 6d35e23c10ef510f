// SPDX-License-Identifier: GPL-2.0-only
/* Loading OpenCSD. */
#include <dlfcn.h>

#include "lib/diag.h"
#include "opencsd.h"

static_assert(OCSD_VER_MAJOR == 1, "these are not the headers of the library that is loaded");

#define FIND(library, name) (opencsd.name = dlsym(library, "ocsd_" #name))

struct opencsd opencsd;

int opencsd_load(void)
{
	void *library = dlopen("libopencsd_c_api.so.1", RTLD_LAZY);

	if (!library || !FIND(library, create_dcd_tree) || !FIND(library, destroy_dcd_tree) ||
	    !FIND(library, dt_create_decoder) || !FIND(library, dt_add_callback_mem_acc) ||
	    !FIND(library, dt_set_gen_elem_outfn) || !FIND(library, dt_process_data))
		return fail(STATUS_UNAVAILABLE,
			    "decoding needs OpenCSD (on Debian, libopencsd1): %s", dlerror());
	return STATUS_OK;
}
