// SPDX-License-Identifier: GPL-2.0-only
/* Parsing slab/live, slab/usage and slab/lifetimes. */
#include <stdlib.h>
#include <string.h>

#include "parse.h"
#include "slab_report.h"

#define INDENT "    "

static bool take_number(char **line, uint64_t *value)
{
	const char *word = strsep(line, " ");

	return word && !parse_number(word, UINT64_MAX, value);
}

/* "CACHE SITE" or "CACHE SITE [MODULE]" */
static bool take_names(char *line, struct slab_row *row)
{
	size_t len;

	row->cache = strsep(&line, " ");
	row->site = strsep(&line, " ");
	if (!line)
		return row->site;

	len = strlen(line);
	if (line[0] != '[' || line[len - 1] != ']')
		return false;
	line[len - 1] = '\0';
	row->module = line + 1;
	return true;
}

static bool parse_row(char *line, enum slab_file file, struct slab_row *row)
{
	*row = (struct slab_row){ .cache = "", .site = "", .module = "" };
	if (file == SLAB_LIFETIMES)
		return take_number(&line, &row->from_ns) && take_number(&line, &row->to_ns) &&
		       take_number(&line, &row->objects) && !line;

	if (!take_number(&line, &row->objects) || !take_number(&line, &row->bytes))
		return false;
	if (file == SLAB_LIVE)
		return take_number(&line, &row->oldest_ms) && take_names(line, row);
	return take_number(&line, &row->allocations) && take_number(&line, &row->allocated) &&
	       take_number(&line, &row->wasted) && take_names(line, row);
}

static bool parse_line(struct slab_report *report, enum slab_file file, char *line)
{
	const char *caveat = skip_prefix(line, "# "), *frame = skip_prefix(line, INDENT);
	const char *untracked = skip_prefix(line, INDENT "# untracked: ");

	if (caveat) {
		strlist_add(&report->caveats, caveat);
		return true;
	}
	if (!frame) {
		report->rows = xrealloc(report->rows, report->count + 1, sizeof(*report->rows));
		return parse_row(line, file, &report->rows[report->count++]);
	}

	if (!report->count)
		return false;
	if (untracked)
		return !parse_number(untracked, UINT64_MAX,
				     &report->rows[report->count - 1].untracked);
	strlist_add(&report->rows[report->count - 1].stack, frame);
	return true;
}

bool slab_report_parse(struct slab_report *report, enum slab_file file, char *text)
{
	char *line;

	*report = (struct slab_report){ .text = text };
	while ((line = strsep(&text, "\n"))) {
		if (*line && !parse_line(report, file, line))
			return false;
	}
	return true;
}

void slab_report_free(struct slab_report *report)
{
	for (size_t i = 0; i < report->count; i++)
		strlist_free(&report->rows[i].stack);
	strlist_free(&report->caveats);
	free(report->rows);
	free(report->text);
	*report = (struct slab_report){};
}
