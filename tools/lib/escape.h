/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_ESCAPE_H
#define KTRAIL_ESCAPE_H

#include "buf.h"

/*
 * Any user can choose a task's or a file's name, and root reads the trace. Add
 * @text with each byte that a terminal might obey written as \xNN.
 * escape_lines() lets newlines and tabs through.
 */
void escape_text(struct buf *buf, const char *text, size_t len);
void escape_lines(struct buf *buf, const char *text, size_t len);

/* Decode one character. Returns its length, or 0 if @text does not start with valid UTF-8. */
size_t utf8_decode(const char *text, size_t len, uint32_t *code);
/* False for controls, and for the characters that reorder text. */
bool is_harmless(uint32_t code);

#endif /* KTRAIL_ESCAPE_H */
