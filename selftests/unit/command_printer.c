// SPDX-License-Identifier: GPL-2.0-only
/* The command's fast printer of events must agree with libtraceevent. */
#include "lib/fields.h"
#include "lib/printer.h"
#include "tap.h"

#define EVENT_ID 7

struct sample {
	uint16_t type;
	uint16_t flags;
	int32_t pid;
	int32_t small;
	uint32_t name;
	uint64_t large;
	uint8_t address[4];
	char comm[12];
	char strings[8];
};

static const char fields[] = "name: sample\nID: 7\nformat:\n"
			     "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
			     "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
			     "\tfield:int small;\toffset:8;\tsize:4;\tsigned:1;\n"
			     "\tfield:__data_loc char[] name;\toffset:12;\tsize:4;\tsigned:0;\n"
			     "\tfield:unsigned long large;\toffset:16;\tsize:8;\tsigned:0;\n"
			     "\tfield:__u8 address[4];\toffset:24;\tsize:4;\tsigned:0;\n"
			     "\tfield:char comm[12];\toffset:28;\tsize:12;\tsigned:0;\n\n";

static const char *const print_fmts[] = {
	"\"no conversions, 100%%\"",
	"\"%d %i %u %x %03d %5d %08x %hd %hhu\", REC->small, REC->small, REC->small, REC->small, REC->small, REC->small, REC->small, REC->small, REC->small",
	"\"%ld %llu %zx %016lx %p %d.\", REC->large, REC->large, REC->large, ((unsigned long)(REC->large)), REC->large, REC->large",
	"\"%-6d|%#x|%o|%.3d|%10s\", REC->small, REC->small, REC->small, REC->small, REC->comm",
	"\"comm=%s name=%s at %pI4\", REC->comm, __get_str(name), REC->address",
	"\"%s%s\", REC->small & 7 ? __print_flags(REC->small & 7, \",\", { 1, \"A\" }, { 2, \"(\" }) : \"R\", REC->small & 8 ? \"+\" : \"\"",
	"\"%s %lu\", __print_symbolic(REC->small, { 0, \"ZERO\" }, { 1, \"ONE\" }), REC->large + REC->small",
	"\"%*d\\t%d\", 5, REC->small, REC->small",
};

static uint64_t random_value(void)
{
	uint64_t value = (uint64_t)tap_random(UINT32_MAX) << 32 | tap_random(UINT32_MAX);

	value >>= tap_random(64);
	return tap_random(4) ? value : -value;
}

static struct sample random_sample(void)
{
	struct sample sample = {
		.type = EVENT_ID,
		.small = random_value(),
		.large = random_value(),
		.name = sizeof(sample.strings) << 16 | offsetof(struct sample, strings),
		.address = { 10, tap_random(256), 0, tap_random(256) },
	};

	memset(sample.comm, 'c', tap_random(sizeof(sample.comm) + 1));
	memset(sample.strings, 's', tap_random(sizeof(sample.strings)));
	return sample;
}

static struct tep_event *parse(const char *format)
{
	struct tep_handle *tep = tep_alloc();
	struct tep_event *event = NULL;

	tep_set_long_size(tep, sizeof(long));
	CHECK(!tep_parse_format(tep, &event, format, strlen(format), "test"));
	return event;
}

static void compare(const char *print_fmt)
{
	char *format = xasprintf("%sprint fmt: %s\n", fields, print_fmt);
	struct tep_event *event = parse(format);
	struct printer *printer = printer_new(event, format);
	struct trace_seq expected;
	struct buf got = {};

	CHECK(!(event->flags & TEP_EVENT_FL_FAILED));
	trace_seq_init(&expected);
	for (int i = 0; i < 5000; i++) {
		struct sample sample = random_sample();
		struct tep_record record = { .data = &sample, .size = sizeof(sample) };

		got.len = 0;
		printer_print(printer, &record, &got);
		trace_seq_reset(&expected);
		tep_print_event(event->tep, &expected, &record, "%s", TEP_PRINT_INFO);
		if (strcmp(buf_str(&got), expected.buffer))
			printf("# expected %s\n#      got %s\n", expected.buffer, got.data);
		CHECK(!strcmp(got.data, expected.buffer));
	}
	trace_seq_destroy(&expected);
	buf_free(&got);
	printer_free(printer);
	tep_free(event->tep);
	free(format);
}

static void text_equals_the_librarys(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(print_fmts); i++)
		compare(print_fmts[i]);
}

static void json_stays_inside_the_record(void)
{
	struct sample sample = { EVENT_ID, .small = -2, .large = -1ULL,
				 .address = { 10, 0, 0, 200 }, .comm = "sh" };
	struct tep_record record = { .data = &sample, .size = sizeof(sample) };
	char *format = xasprintf("%sprint fmt: \"\"\n", fields);
	struct tep_event *event = parse(format);
	struct buf buf = {};
	struct json json = { .buf = &buf };

	sample.name = 0xffffU << 16 | offsetof(struct sample, strings);
	memset(sample.strings, 's', sizeof(sample.strings));
	fields_to_json(&json, NULL, event, &record);
	CHECK(!strcmp(
		buf_str(&buf),
		"{\"small\":-2,\"name\":\"ssssssss\",\"large\":18446744073709551615,\"address\":[10,0,0,200],\"comm\":\"sh\"}\n"));
	buf_free(&buf);
	tep_free(event->tep);
	free(format);
}

TAP_MAIN(TAP_TEST(text_equals_the_librarys), TAP_TEST(json_stays_inside_the_record))
