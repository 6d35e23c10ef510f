// SPDX-License-Identifier: GPL-2.0-only
/*
 * events/ftrace/: the formats of the records in <ktrail/export.h> and records.c.
 */
#include "export/export.h"

#define FIELD(declaration, offset, size, is_signed) \
	"\tfield:" declaration ";\toffset:" #offset ";\tsize:" #size ";\tsigned:" #is_signed ";\n"

#define FRAME "\\t=> %ps\\n"
#define CALLER(n) ", (void *)REC->caller[" #n "]"
#define ALSO(field) ", REC->" #field

/* clang-format off */
static const char common_fields[] =
	FIELD("unsigned short common_type", 0, 2, 0)
	FIELD("unsigned char common_flags", 2, 1, 0)
	FIELD("unsigned char common_preempt_count", 3, 1, 0)
	FIELD("int common_pid", 4, 4, 1);

const struct kt_ftrace_format kt_ftrace_formats[] = {
	{
		"function", KT_FTRACE_FUNCTION,
		FIELD("unsigned long ip", 8, 8, 0)
		FIELD("unsigned long parent_ip", 16, 8, 0),
		"\" %ps <-- %ps\", (void *)REC->ip, (void *)REC->parent_ip",
	},
	{
		"kernel_stack", KT_FTRACE_STACK,
		FIELD("int size", 8, 4, 1)
		FIELD("unsigned long caller[8]", 16, 64, 0),
		"\"" FRAME FRAME FRAME FRAME FRAME FRAME FRAME FRAME "\""
		CALLER(0) CALLER(1) CALLER(2) CALLER(3) CALLER(4) CALLER(5) CALLER(6) CALLER(7),
	},
	{
		"print", KT_FTRACE_PRINT,
		FIELD("unsigned long ip", 8, 8, 0)
		FIELD("char buf[]", 16, 0, 0),
		"\"%ps: %s\", (void *)REC->ip, REC->buf",
	},
	{
		"funcgraph_entry", KT_FTRACE_GRAPH_ENTRY,
		FIELD("unsigned long func", 8, 8, 0)
		FIELD("int depth", 16, 4, 1),
		"\"--> %ps (%d)\", (void *)REC->func, REC->depth",
	},
	{
		"funcgraph_exit", KT_FTRACE_GRAPH_EXIT,
		FIELD("unsigned long func", 8, 8, 0)
		FIELD("unsigned long retval", 16, 8, 0)
		FIELD("int depth", 24, 4, 1)
		FIELD("unsigned int overrun", 28, 4, 0)
		FIELD("unsigned long long calltime", 32, 8, 0)
		FIELD("unsigned long long rettime", 40, 8, 0),
		"\"<-- %ps (%d) (start: %llx  end: %llx) over: %d retval: %lx\", (void *)REC->func"
		ALSO(depth) ALSO(calltime) ALSO(rettime) ALSO(overrun) ALSO(retval),
	},
	{
		"raw_data", KT_FTRACE_RAW_DATA,
		FIELD("unsigned int id", 8, 4, 0)
		FIELD("char buf[]", 12, 0, 0),
		"\"id:%04x\", REC->id",
	},
	{},
};

/* clang-format on */

void kt_ftrace_format_show(const struct kt_ftrace_format *format, struct seq_file *m)
{
	seq_printf(m, "name: %s\nID: %d\nformat:\n%s\n%s\nprint fmt: %s\n", format->name,
		   format->id, common_fields, format->fields, format->print);
}
