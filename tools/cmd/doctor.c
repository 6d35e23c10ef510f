// SPDX-License-Identifier: GPL-2.0-only
/* ktrail doctor: what works on this machine and, for the rest, why not. */
#include <unistd.h>

#include "commands.h"
#include "lib/checks.h"
#include "lib/diag.h"
#include "lib/escape.h"
#include "lib/json.h"
#include "lib/modules.h"
#include "lib/output.h"

#define NAME_WIDTH 16
#define VERDICT_WIDTH 4
#define DETAIL_COLUMN (2 + NAME_WIDTH + 1 + VERDICT_WIDTH + 2)

struct report {
	struct json json;
	const char *failure; /* the word for VERDICT_FAIL */
	bool failed;
};

static void print_text(struct buf *out, struct finding *f, const char *verdict)
{
	struct strlist advice = {};

	buf_printf(out, "  %-*s %s", NAME_WIDTH, f->name, verdict);
	if (f->detail.len) {
		buf_pad(out, ' ', VERDICT_WIDTH + 2 - strlen(verdict));
		escape_text(out, f->detail.data, f->detail.len);
	}
	buf_putc(out, '\n');

	strlist_split(&advice, buf_str(&f->advice), "\n");
	for (size_t i = 0; i < advice.count; i++)
		buf_printf(out, "%*s%s\n", DETAIL_COLUMN, "", advice.items[i]);
	strlist_free(&advice);
}

static void print_finding(struct finding *f, void *data)
{
	struct report *report = data;
	struct json *json = &report->json;
	const char *const verdicts[] = { "ok", "warn", report->failure };

	report->failed |= f->verdict == VERDICT_FAIL;
	if (!output_is_json()) {
		print_text(json->buf, f, verdicts[f->verdict]);
		return;
	}
	json_begin(json, NULL, '{');
	json_string(json, "name", f->name);
	json_string(json, "state", verdicts[f->verdict]);
	json_string(json, "detail", f->detail.len ? buf_str(&f->detail) : NULL);
	json_string(json, "advice", f->advice.len ? buf_str(&f->advice) : NULL);
	json_end(json, '}');
}

static void begin_section(struct report *report, const char *name, const char *failure)
{
	report->failure = failure;
	if (output_is_json())
		json_begin(&report->json, name, '[');
	else
		buf_printf(report->json.buf, "%s:\n", name);
}

static void end_section(struct report *report)
{
	if (output_is_json())
		json_end(&report->json, ']');
}

static int doctor_main(const struct args *args)
{
	struct report report = { .json.buf = output_buf() };
	struct fs_attempt attempt;
	bool usable;

	fs_try(&attempt, W_OK, plugin_modules);
	if (output_is_json())
		json_begin(&report.json, NULL, '{');

	begin_section(&report, "machine", "fail");
	checks_of_host(&attempt, print_finding, &report);
	end_section(&report);
	/* A feature that is off leaves the others working. */
	usable = !report.failed;

	begin_section(&report, "features", "off");
	if (attempt.root >= 0)
		checks_of_features(attempt.root, print_finding, &report);
	else if (!output_is_json())
		buf_puts(output_buf(), "  none works until the first failure above is put right\n");
	end_section(&report);

	if (output_is_json()) {
		json_bool(&report.json, "usable", usable);
		json_end(&report.json, '}');
	}
	return usable ? STATUS_OK : STATUS_UNAVAILABLE;
}

const struct command doctor_command = {
	.name = "doctor",
	.synopsis = "[--json]",
	.summary = "Say what works on this machine and, for the rest, why not",
	.options = { json_options },
	.main = doctor_main,
};
