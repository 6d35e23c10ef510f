/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * An event with a field of each kind, to compile filters for.
 */
#ifndef _FILTER_FIXTURE_H
#define _FILTER_FIXTURE_H

#include "events/filter.h"

struct sample {
	s32 a;
	u8 b;
	s16 c;
	u64 site;
	char name[4];
	u32 path;
	char strings[16];
};

static const char sample_format[] =
	"name: sample\nID: 77\nformat:\n"
	"\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
	"\tfield:int a;\toffset:8;\tsize:4;\tsigned:1;\n"
	"\tfield:unsigned char b;\toffset:12;\tsize:1;\tsigned:0;\n"
	"\tfield:short c;\toffset:14;\tsize:2;\tsigned:1;\n"
	"\tfield:unsigned long site;\toffset:16;\tsize:8;\tsigned:0;\n"
	"\tfield:const char * text;\toffset:16;\tsize:8;\tsigned:0;\n"
	"\tfield:u32 list[2];\toffset:16;\tsize:8;\tsigned:0;\n"
	"\tfield:char name[4];\toffset:24;\tsize:4;\tsigned:0;\n"
	"\tfield:__data_loc char[] path;\toffset:28;\tsize:4;\tsigned:0;\n"
	"\nprint fmt: \"\"\n";

static const struct kt_filter_context sample_context = { .comm = "bash", .pid = 42, .cpu = 3 };

static int find_sample_function(void *data, const char *name, u64 *start, u64 *length)
{
	*start = 0x1000;
	*length = 0x100;
	return strcmp(name, "known") ? -ENOENT : 0;
}

static inline struct kt_filter *compile(struct kt_filter_request *request, const char *text)
{
	static const struct kt_field *fields;
	u32 id;

	if (!fields)
		fields = kt_format_parse(sample_format, &id);
	*request = (struct kt_filter_request){ text, fields, find_sample_function };
	return kt_filter_compile(request);
}

#endif /* _FILTER_FIXTURE_H */
