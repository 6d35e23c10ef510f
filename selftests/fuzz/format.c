// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever a format file says, its fields stay inside the record.
 */
#include "events/field.h"
#include "fuzzer.h"

const char *const fuzz_tokens[] = {
	"\n\tfield:int a;\toffset:8;\tsize:4;\tsigned:1;",
	"\n\tfield:__data_loc char[] b;\toffset:12;\tsize:4;\tsigned:0;",
	"\n\tfield:__rel_loc char[] c;\toffset:9;\tsize:4;\tsigned:0;",
	"\n\tfield:char d[];\toffset:40;\tsize:0;\tsigned:0;",
	"\n\tfield:",
	";\toffset:65535;\tsize:8;\tsigned:0;",
	"[",
	"]",
	" ",
	"\n",
	NULL,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kt_field *fields, *field;
	const char *bytes;
	char *format;
	u32 id;

	CHECK(asprintf(&format, "\nID: 5%.*s\nprint fmt:", (int)size, data) > 0);
	fields = kt_format_parse(format, &id);
	free(format);
	if (IS_ERR(fields))
		return 0;

	for (field = fields; field->name; field++) {
		size_t len = kt_field_bytes(field, data, size, &bytes);

		CHECK(*field->name && kt_field_find(fields, field->name, strlen(field->name)));
		CHECK(bytes >= (const char *)data && bytes + len <= (const char *)data + size);
		if (field->kind == KT_FIELD_NUMBER)
			kt_field_number(field, data, size);
	}
	free(fields);
	return 0;
}
