/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_COMMS_H
#define KTRAIL_COMMS_H

#include "util.h"

/* The names of traced tasks. */
struct comms;

struct comms *comms_new(int root);
void comms_free(struct comms *comms);

/* Tasks may have started or been renamed: read the names again when one is next wanted. */
void comms_expire(struct comms *comms);
const char *comms_find(struct comms *comms, int pid);

#endif /* KTRAIL_COMMS_H */
