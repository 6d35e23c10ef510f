/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORDS_H
#define KTRAIL_RECORDS_H

#include "run.h"

/* A reader that decodes the instance's binary records, to text or to JSON. */
struct reader *record_reader_open(int root, int dir);

#endif /* KTRAIL_RECORDS_H */
