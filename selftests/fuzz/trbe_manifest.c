// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever lines of a TRBE capture are accepted print as lines that mean the same.
 */
#include "fuzzer.h"
#include "trbe/snapshot.h"

const char *const fuzz_tokens[] = {
	"cpu1 TRCCONFIGR=1 TRCTRACEIDR=2 TRCDEVARCH=3 TRCIDR0=4 TRCIDR1=5 TRCIDR2=6 TRCIDR8=7 CNTFRQ=8",
	"task 1 2 ",
	"map 1 2 3 4 ",
	"map kernel 0 0 ",
	"trace 1 2 3 ",
	"gap full ",
	"0x10 ",
	"7",
	"99 0 1 ",
	"18446744073709551616 ",
	"\x1b",
	" ",
	"\n",
	NULL,
};

static void check_piece(const char *line)
{
	struct piece piece, again;
	struct buf text = {};

	if (!piece_parse(&piece, line))
		return;
	piece_print(&text, &piece);
	text.len--;
	CHECK(piece_parse(&again, buf_str(&text)) && !memcmp(&piece, &again, sizeof(piece)));
	buf_free(&text);
}

/* Print the manifest of the lines of @text, and return how many were not valid. */
static size_t reprint(struct buf *out, char *text)
{
	struct manifest manifest = {};
	size_t invalid = 0;

	for (char *line; (line = strsep(&text, "\n"));) {
		check_piece(line);
		invalid += *line && !manifest_parse(&manifest, line);
	}
	manifest_print(out, &manifest);
	manifest_free(&manifest);
	return invalid;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct buf first = {}, second = {};

	reprint(&first, text);
	free(text);
	text = strdup(buf_str(&first));
	CHECK(!reprint(&second, text + strlen(SNAPSHOT_VERSION)));
	CHECK(!strcmp(first.data, buf_str(&second)) && !strchr(first.data, '\x1b'));
	free(text);
	buf_free(&first);
	buf_free(&second);
	return 0;
}
