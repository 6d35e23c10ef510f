// SPDX-License-Identifier: GPL-2.0-only
/*
 * error_log. The code that refuses something knows why, and the file knows
 * what was written, so the reason waits in the instance until the file logs it.
 */
#include <linux/ctype.h>
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "core/core.h"

#define MAX_ERRORS 8
#define MAX_COMMAND 1024

struct kt_error {
	struct list_head list;
	char *text;
};

/* @inst may be NULL, for a failure that nobody is to hear of. */
int kt_refuse(struct kt_instance *inst, int error, const char *format, ...)
{
	va_list args;

	lockdep_assert_held(&kt_mutex);
	if (!inst || inst->refusal.reason[0])
		return error;

	va_start(args, format);
	vscnprintf(inst->refusal.reason, sizeof(inst->refusal.reason), format, args);
	va_end(args);
	return error;
}
EXPORT_SYMBOL_GPL(kt_refuse);

static void free_error(struct kt_error *error)
{
	list_del(&error->list);
	kfree(error->text);
	kfree(error);
}

/* One byte for each, so that the caret stays in place. */
static void make_printable(char *text)
{
	for (; *text; text++) {
		if (!isascii(*text) || !isprint(*text))
			*text = isspace(*text) ? ' ' : '?';
	}
}

static char *format_error(struct kt_refusal *refusal, const char *file, const char *command)
{
	int skipped = max(refusal->column - MAX_COMMAND / 2, 0);
	char *shown = kstrndup(command + strnlen(command, skipped), MAX_COMMAND, GFP_KERNEL);
	u64 now = local_clock();
	char *text;

	if (!shown)
		return NULL;
	make_printable(shown);
	make_printable(refusal->reason);
	text = kasprintf(GFP_KERNEL, "[%5llu.%06llu] %s: error: %s\n  Command: %s\n%*s^\n",
			 now / NSEC_PER_SEC, now % NSEC_PER_SEC / NSEC_PER_USEC,
			 refusal->source ?: file, refusal->reason, shown,
			 (int)strlen("  Command: ") + refusal->column - skipped, "");
	kfree(shown);
	return text;
}

/* Log the failure of @command in @file. Without a failure, forget any reason given. */
void kt_error_log(struct kt_instance *inst, const char *file, const char *command, int error)
{
	struct kt_error *entry, *next;
	int kept = 0;

	lockdep_assert_held(&kt_mutex);
	entry = error ? kzalloc(sizeof(*entry), GFP_KERNEL) : NULL;
	if (entry) {
		if (error == -ENOMEM)
			kt_refuse(inst, error, "out of memory");
		kt_refuse(inst, error, "the kernel refused with %pe", ERR_PTR(error));
		list_add_tail(&entry->list, &inst->errors);
		entry->text = format_error(&inst->refusal, file, command);
		if (!entry->text)
			free_error(entry);

		list_for_each_entry_safe_reverse(entry, next, &inst->errors, list) {
			if (++kept > MAX_ERRORS)
				free_error(entry);
		}
	}
	inst->refusal = (struct kt_refusal){};
}

void kt_errors_show(struct kt_instance *inst, struct seq_file *m)
{
	struct kt_error *error;

	list_for_each_entry(error, &inst->errors, list)
		seq_puts(m, error->text);
}

void kt_errors_clear(struct kt_instance *inst)
{
	struct kt_error *error, *next;

	list_for_each_entry_safe(error, next, &inst->errors, list)
		free_error(error);
}
