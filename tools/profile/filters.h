/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PROFILE_FILTERS_H
#define KTRAIL_PROFILE_FILTERS_H

#include "lib/options.h"

/* The options that each set one file of profile/. The kernel judges their values. */
extern const struct opt profile_filter_options[];

int profile_filters_set(int dir);

#endif /* KTRAIL_PROFILE_FILTERS_H */
