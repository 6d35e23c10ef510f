/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_TEXT_H
#define KTRAIL_TEXT_H

#include "run.h"

/* A reader that passes on the text of the instance's trace_pipe. */
struct reader *text_reader_open(int root, int dir);

#endif /* KTRAIL_TEXT_H */
