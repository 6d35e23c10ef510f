// SPDX-License-Identifier: GPL-2.0-only
/* generic_file_splice_read() became copy_splice_read() (Linux 6.5). */
#include <linux/fs.h>

static_assert(sizeof(&copy_splice_read));
