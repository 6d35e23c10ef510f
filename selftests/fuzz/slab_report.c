// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever text the command's parser of slab reports accepts, it loses no line of.
 */
#include <string.h>

#include "fuzzer.h"
#include "lib/slab_report.h"

const char *const fuzz_tokens[] = {
	"7 896 12 dentry f+0x1/0x2\n",
	"7 ",
	"kmalloc-8 ",
	"f",
	" [mod]",
	"[",
	"\n",
	"    ",
	"# ",
	"# untracked: 3\n",
	"18446744073709551616 ",
	NULL,
};

static size_t count_lines(const char *text, const char *except)
{
	size_t count = 0;

	for (; *(text += strspn(text, "\n")); text += strcspn(text, "\n"))
		count += !skip_prefix(text, except);
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	for (int file = SLAB_LIVE; file <= SLAB_LIFETIMES; file++) {
		char *text = strndup((const char *)data, size);
		size_t lines = count_lines(text, "    # untracked: ");
		struct slab_report report;

		if (slab_report_parse(&report, file, text)) {
			for (size_t i = 0; i < report.count; i++) {
				CHECK(!strchr(report.rows[i].cache, ' ') &&
				      !strchr(report.rows[i].site, ' '));
				lines -= 1 + report.rows[i].stack.count;
			}
			CHECK(lines == report.caveats.count);
		}
		slab_report_free(&report);
	}
	return 0;
}
