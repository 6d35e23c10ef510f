// SPDX-License-Identifier: GPL-2.0-only
/* All use of libiberty, whose header clashes with lib/util.h. */
#include <libiberty/demangle.h>
#include <setjmp.h>
#include <string.h>

#include "demangle.h"

struct result {
	char *text;
	size_t len;
	jmp_buf too_long;
};

static void add_piece(const char *piece, size_t len, void *context)
{
	struct result *result = context;

	if (len >= DEMANGLED_SIZE - result->len)
		longjmp(result->too_long, 1);
	memcpy(result->text + result->len, piece, len);
	result->len += len;
	result->text[result->len] = '\0';
}

bool demangle(const char *name, char text[DEMANGLED_SIZE])
{
	struct result result = { .text = text };

	if (name[0] != '_' || (name[1] != 'Z' && name[1] != 'R'))
		return false;
	if (setjmp(result.too_long))
		return false;

	/* Rust's older names are valid C++ too. */
	if (rust_demangle_callback(name, DMGL_NO_OPTS, add_piece, &result))
		return result.len;
	result.len = 0;
	return cplus_demangle_v3_callback(name, DMGL_NO_OPTS, add_piece, &result) && result.len;
}
