// SPDX-License-Identifier: GPL-2.0-only
/*
 * Any bytes are either refused with a reason that is safe to print, or give a
 * config that a session can rely on, and that survives its own binary form.
 */
#include <string.h>

#include "fuzzer.h"
#include "record/config.h"

/* clang-format off */
const char *const fuzz_tokens[] = {
	"data_sources { config { name: 'linux.ftrace' } }\n",
	"data_sources{config{name:\"a\" ",
	"ftrace_config { ftrace_events: ['a', \"b\\x41\\101\"] } ",
	"sys_stats_config { vmstat_counters: [1, VMSTAT_PGFAULT] } ",
	"target_buffer: 1 ", "target_buffer_name: 'b' ", "} }\r\n",
	"buffers { size_kb: 8 name: 'b' fill_policy: DISCARD },",
	"trigger_config < trigger_mode: 2 triggers { name: 't' } >",
	"producers { a: [{ b: -1.5e3 }, 'c'] } ",
	"duration_ms: ", "write_into_file: true;", "4294967295 ", "-", "# note\n", "\xef\xbb\xbf",
	"{", "}", "[", "]", "'", "\\", "\033",
	"\x12\x05\x0a\x03\x0a\x01x", "\x0a\x02\x20\x07", "\x60\x01", "\x8a\x01\x02\x08\x01", "",
	NULL,
};
/* clang-format on */

static void check_config(const Pf__TraceConfig *config)
{
	struct config_report report = { .file = "again" };
	size_t len = pf__trace_config__get_packed_size(config);
	uint8_t *packed = malloc(len);
	Pf__TraceConfig *again;

	for (size_t i = 0; i < config->n_buffers; i++)
		CHECK(config->buffers[i]->size_kb);
	for (size_t i = 0; i < config->n_data_sources; i++) {
		const Pf__DataSourceConfig *source = config->data_sources[i]->config;

		CHECK(source->name && source->target_buffer < config->n_buffers);
	}

	pf__trace_config__pack(config, packed);
	again = config_parse((char *)packed, len, false, &report);
	CHECK(again && again->n_data_sources == config->n_data_sources);
	config_free(again);
	config_report_free(&report);
	free(packed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct config_report report = { .file = "input" };
	char *exact = memcpy(malloc(size ?: 1), data, size);
	Pf__TraceConfig *config = config_parse(exact, size, false, &report);

	CHECK(!config != !report.error);
	for (const char *at = report.error ?: ""; *at; at++)
		CHECK((uint8_t)*at >= ' ');
	if (config) {
		check_config(config);
		config_free(config);
	}
	config_report_free(&report);
	free(exact);
	return 0;
}
