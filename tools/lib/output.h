/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_OUTPUT_H
#define KTRAIL_OUTPUT_H

#include "buf.h"
#include "options.h"

extern const struct opt output_options[]; /* -o */
extern const struct opt json_options[]; /* --json */

bool output_is_json(void);
bool output_is_terminal(void);

/* Results are added to this buffer. What is left in it is written when the program ends. */
struct buf *output_buf(void);

/* For an option of another name that stands for -o. */
const char *opt_output(const char *arg, void *unused);
/* Fail if the output would replace the file @input. */
int output_spare(const char *input);
/* Switch to the file that -o names, if any. */
int output_open(void);

/*
 * Write the buffer out. Call it between lines, so that a traced command's
 * own output never lands inside one. It returns false once output has ended:
 * the reader has gone, the user has lost patience, or a write has failed.
 */
bool output_flush(void);

/* Fails if any write did. */
int output_close(void);

#endif /* KTRAIL_OUTPUT_H */
