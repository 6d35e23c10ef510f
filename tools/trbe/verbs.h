/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_TRBE_VERBS_H
#define KTRAIL_TRBE_VERBS_H

#include "lib/options.h"

#define DEFAULT_CAPTURE "trbe.snapshot"

extern const struct command trbe_record_command, trbe_decode_command;

#endif /* KTRAIL_TRBE_VERBS_H */
