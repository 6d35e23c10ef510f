// SPDX-License-Identifier: GPL-2.0-only
/* Handing event formats to libtraceevent. */
#include <errno.h>
#include <stdlib.h>

#include "control.h"
#include "diag.h"
#include "events.h"
#include "file.h"
#include "formats.h"
#include "symbols/kernel.h"

struct formats {
	struct tep_handle *tep;
	struct format *by_id[UINT16_MAX + 1];
};

static struct tep_handle *new_handle(int root)
{
	struct tep_handle *tep = must_have(tep_alloc());
	enum tep_endian endian = tep_is_bigendian() ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN;
	char *strings = file_read(root, "printk_formats");

	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_file_bigendian(tep, endian);
	tep_set_local_bigendian(tep, endian);
	tep_set_long_size(tep, sizeof(long));
	tep_set_function_resolver(tep, symbols_resolve, NULL);
	/* Some events record a constant string by its address. */
	if (strings)
		tep_parse_printk_formats(tep, strings);
	free(strings);
	return tep;
}

/* Takes over @text. */
static int add_format(struct formats *formats, const char *name, char *text)
{
	char *system = must_have(strndup(name, strcspn(name, ":")));
	struct tep_event *event = NULL;
	struct format *format;

	tep_parse_format(formats->tep, &event, text, strlen(text), system);
	free(system);
	if (!event || event->id < 0 || event->id > UINT16_MAX || formats->by_id[event->id]) {
		free(text);
		return fail(STATUS_FAILED, "cannot parse the format of %s", name);
	}

	format = xzalloc(1, sizeof(*format));
	*format = (struct format){ .name = xasprintf("%s", name), .text = text, .event = event };
	formats->by_id[event->id] = format;
	return STATUS_OK;
}

int formats_add(struct formats *formats, int dir, const char *name)
{
	char *path = event_path(name, "format");
	char *text = file_read(dir, path);
	int status = text ? add_format(formats, name, text) :
			    fail_errno(errno, "cannot read %s", path);

	free(path);
	return status;
}

struct formats *formats_load(int root, int dir)
{
	struct formats *formats = xzalloc(1, sizeof(*formats));
	struct strlist names = {};
	int status;

	formats->tep = new_handle(root);
	status = control_get_list(dir, "set_event", "\n", &names);
	strlist_add(&names, STACK_EVENT);
	for (size_t i = 0; !status && i < names.count; i++)
		status = formats_add(formats, dir, names.items[i]);
	strlist_free(&names);

	if (!status)
		return formats;
	formats_free(formats);
	return NULL;
}

struct tep_event **formats_events(const struct formats *formats)
{
	return must_have(tep_list_events(formats->tep, TEP_EVENT_SORT_ID));
}

void formats_free(struct formats *formats)
{
	for (size_t id = 0; id < ARRAY_SIZE(formats->by_id); id++) {
		struct format *format = formats->by_id[id];

		if (!format)
			continue;
		if (format->printer)
			printer_free(format->printer);
		free(format->text);
		free(format->name);
		free(format);
	}
	tep_free(formats->tep);
	free(formats);
}

struct format *formats_find(const struct formats *formats, const struct tep_record *record)
{
	uint16_t id;

	memcpy(&id, record->data, sizeof(id));
	return formats->by_id[id];
}

void format_print(struct format *format, struct tep_record *record, struct buf *out)
{
	if (!format->printer)
		format->printer = printer_new(format->event, format->text);
	printer_print(format->printer, record, out);
}
