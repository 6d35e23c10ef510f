// SPDX-License-Identifier: GPL-2.0-only
/* Events in full. How to write each field is worked out once, from the event's format. */
#include <stdlib.h>

#include "encoder.h"
#include "lib/dict.h"
#include "lib/fields.h"
#include "lib/file.h"
#include "lib/formats.h"
#include "perfetto/ftrace_types.h"
#include "perfetto/wire.h"
#include "symbols/kernel.h"

struct step {
	const struct tep_format_field *field;
	unsigned int number; /* in the event's own message */
	enum {
		STEP_NUMBER,
		STEP_ARRAY,
		STEP_TEXT,
		STEP_CONSTANT, /* the address of one of printk_formats' strings */
		STEP_SYMBOL,
	} kind;
};

struct plan {
	struct tep_event *event;
	unsigned int number; /* in FtraceEvent */
	size_t nr_steps;
	struct step steps[];
};

struct encoder {
	struct pf_writer *writer;
	struct formats *formats;
	struct plan **plans; /* by the kernel's ID */
	size_t nr_plans;
	bool has_symbols;
	struct dict symbols; /* from an address to its interned name, in this chunk */
	uint64_t chunk;
	char *constants_text;
	struct dict constants; /* from an address to its string in that text */
	struct buf scratch;
};

static bool names_field(const struct tep_print_arg *arg, const struct tep_format_field *field)
{
	while (arg && arg->type == TEP_PRINT_TYPE)
		arg = arg->typecast.item;
	return arg && arg->type == TEP_PRINT_FIELD && !strcmp(arg->field.name, field->name);
}

/* Whether the event prints @field with %ps or %pS. */
static bool is_code_address(const struct tep_event *event, const struct tep_format_field *field)
{
	const struct tep_print_arg *arg = event->print_fmt.args;
	const char *at = event->print_fmt.format ?: "";

	while (arg && (at = strchr(at, '%')) && *++at) {
		if (*at == '%') {
			at++;
			continue;
		}
		for (; arg && *at && strchr("-+ #.*0123456789hlLzt", *at); at++)
			arg = *at == '*' ? arg->next : arg;
		if (names_field(arg, field) && (skip_prefix(at, "ps") || skip_prefix(at, "pS")))
			return true;
		arg = arg ? arg->next : NULL;
	}
	return false;
}

static struct step plan_step(const struct tep_event *event, const struct tep_format_field *field)
{
	struct step step = { .field = field };

	if (!field_is_number(field))
		step.kind = field_is_text(field) ? STEP_TEXT : STEP_ARRAY;
	else if (!strcmp(field->type, "const char *"))
		step.kind = STEP_CONSTANT;
	else if (is_code_address(event, field))
		step.kind = STEP_SYMBOL;
	return step;
}

static void plan_typed(struct plan *plan, const struct pf_ftrace_type *type)
{
	plan->number = type->number;
	for (size_t i = 0; type->fields[i].name; i++) {
		const struct tep_format_field *field =
			tep_find_field(plan->event, type->fields[i].name);
		struct step *step = &plan->steps[plan->nr_steps];

		if (!field)
			continue;
		plan->nr_steps++;
		*step = plan_step(plan->event, field);
		step->number = i + 1;
		if (type->fields[i].kind == PF_SYMBOL)
			step->kind = STEP_SYMBOL;
		else if (step->kind == STEP_SYMBOL)
			step->kind = STEP_NUMBER;
	}
}

static struct plan *make_plan(struct tep_event *event)
{
	struct plan *plan =
		xzalloc(1, sizeof(*plan) + event->format.nr_fields * sizeof(struct step));
	const struct pf_ftrace_type *type = pf_ftrace_types;

	plan->event = event;
	while (type->name && strcmp(type->name, event->name) != 0)
		type++;
	if (type->name) {
		plan_typed(plan, type);
		return plan;
	}
	plan->number = PF_FTRACE_GENERIC;
	for (struct tep_format_field *field = event->format.fields; field; field = field->next)
		plan->steps[plan->nr_steps++] = plan_step(event, field);
	return plan;
}

static void make_plans(struct encoder *encoder)
{
	struct tep_event **events = formats_events(encoder->formats);

	for (size_t i = 0; events[i]; i++)
		encoder->nr_plans = MAX(encoder->nr_plans, (size_t)events[i]->id + 1);
	encoder->plans = xzalloc(encoder->nr_plans, sizeof(void *));
	for (; *events; events++) {
		struct plan *plan;

		/* It is always loaded, and never enabled here. */
		if (!strcmp((*events)->name, "kernel_stack"))
			continue;
		plan = encoder->plans[(*events)->id] = make_plan(*events);
		for (size_t i = 0; i < plan->nr_steps; i++)
			encoder->has_symbols |= plan->steps[i].kind == STEP_SYMBOL;
	}
}

/* Each line is: 0xADDRESS : "TEXT" */
static void read_constants(struct encoder *encoder, int root)
{
	char *rest = encoder->constants_text = file_read(root, "printk_formats"), *line;

	while ((line = strsep(&rest, "\n"))) {
		uint64_t address = strtoull(line, &line, 16);
		char *text = strchr(line, '"'), *end = strrchr(line, '"');

		if (text == end)
			continue;
		*end = '\0';
		*(char **)dict_get(&encoder->constants, &address, sizeof(address)) = text + 1;
	}
}

struct encoder *encoder_new(int root, int dir, bool graph, struct pf_writer *writer)
{
	struct formats *formats = formats_load(root, dir);
	struct encoder *encoder;

	if (!formats)
		return NULL;
	if (formats_add(formats, dir, "ftrace:print") ||
	    (graph && (formats_add(formats, dir, "ftrace:funcgraph_entry") ||
		       formats_add(formats, dir, "ftrace:funcgraph_exit")))) {
		formats_free(formats);
		return NULL;
	}

	encoder = xzalloc(1, sizeof(*encoder));
	encoder->writer = writer;
	encoder->formats = formats;
	encoder->symbols.value_size = sizeof(uint64_t);
	encoder->constants.value_size = sizeof(char *);
	make_plans(encoder);
	read_constants(encoder, root);
	encoder_refresh(encoder);
	return encoder;
}

void encoder_free(struct encoder *encoder)
{
	if (!encoder)
		return;
	for (size_t id = 0; id < encoder->nr_plans; id++)
		free(encoder->plans[id]);
	free(encoder->plans);
	formats_free(encoder->formats);
	dict_free(&encoder->symbols);
	dict_free(&encoder->constants);
	free(encoder->constants_text);
	buf_free(&encoder->scratch);
	free(encoder);
}

struct tep_event *encoder_format(const struct encoder *encoder, unsigned int number)
{
	for (size_t id = 0; id < encoder->nr_plans; id++) {
		if (encoder->plans[id] && encoder->plans[id]->number == number)
			return encoder->plans[id]->event;
	}
	return NULL;
}

void encoder_refresh(struct encoder *encoder)
{
	if (encoder->has_symbols)
		kernel_read_symbols();
	dict_free(&encoder->symbols);
}

/* The text of a field that is not a plain number. It is good until the next call. */
static const char *step_text(struct encoder *encoder, const struct step *step,
			     const struct tep_record *record, size_t *len)
{
	uint64_t value = field_number(step->field, record);
	struct buf *text = &encoder->scratch;
	struct frame frame = {};
	uint32_t constant;

	if (step->kind == STEP_TEXT) {
		const char *bytes = field_bytes(step->field, record, len);

		*len = strnlen(bytes, *len);
		return bytes;
	}

	text->len = 0;
	if (step->kind == STEP_SYMBOL)
		kernel_frame(value, false, &frame);
	constant = dict_find(&encoder->constants, &value, sizeof(value));
	if (step->kind == STEP_ARRAY) {
		for (size_t i = 0; field_element(step->field, record, i, &value); i++) {
			buf_puts(text, i ? "," : "");
			buf_signed(text, (int64_t)value);
		}
	} else if (frame.name) {
		buf_puts(text, frame.name);
		if (frame.offset && !step->number) {
			buf_puts(text, "+0x");
			buf_hex(text, frame.offset, 0, '0');
		}
	} else if (step->kind == STEP_CONSTANT && constant != DICT_NONE) {
		buf_puts(text, *(char **)dict_value(&encoder->constants, constant));
	} else {
		buf_puts(text, "0x");
		buf_hex(text, value, 0, '0');
	}
	*len = text->len;
	return buf_str(text);
}

static uint64_t intern_symbol(struct encoder *encoder, const struct step *step,
			      const struct tep_record *record)
{
	uint64_t address = field_number(step->field, record), *id;
	const char *name;
	size_t len;

	if (encoder->chunk != pf_writer_chunk(encoder->writer))
		dict_free(&encoder->symbols);
	encoder->chunk = pf_writer_chunk(encoder->writer);
	id = dict_get(&encoder->symbols, &address, sizeof(address));
	if (!*id) {
		name = step_text(encoder, step, record, &len);
		*id = pf_intern(encoder->writer, PF_INTERNED_KERNEL_SYMBOL, name, len);
	}
	return *id;
}

static void put_text(struct encoder *encoder, struct buf *out, unsigned int number,
		     const struct step *step, const struct tep_record *record)
{
	size_t len;
	const char *text = step_text(encoder, step, record, &len);

	wire_bytes(out, number, text, len);
}

static void put_typed(struct encoder *encoder, struct buf *out, const struct step *step,
		      const struct tep_record *record)
{
	uint64_t value;

	switch (step->kind) {
	case STEP_NUMBER:
		wire_number(out, step->number, field_number(step->field, record));
		break;
	case STEP_SYMBOL:
		wire_number(out, step->number, intern_symbol(encoder, step, record));
		break;
	case STEP_ARRAY:
		for (size_t i = 0; field_element(step->field, record, i, &value); i++)
			wire_number(out, step->number, value);
		break;
	default:
		put_text(encoder, out, step->number, step, record);
	}
}

static void put_generic(struct encoder *encoder, struct buf *out, const struct step *step,
			const struct tep_record *record)
{
	size_t start = wire_begin(out, PF_GENERIC_FIELD);
	bool is_signed = step->field->flags & TEP_FIELD_IS_SIGNED;

	wire_string(out, PF_FIELD_NAME, step->field->name);
	if (step->kind == STEP_NUMBER)
		wire_number(out, is_signed ? PF_FIELD_INT : PF_FIELD_UINT,
			    field_number(step->field, record));
	else
		put_text(encoder, out, PF_FIELD_STRING, step, record);
	wire_end(out, start);
}

void encoder_put(struct encoder *encoder, struct buf *out, const struct feed_record *record)
{
	const struct feed_common *common = record->common;
	const struct plan *plan = common->id < encoder->nr_plans ? encoder->plans[common->id] :
								   NULL;
	struct tep_record fields;
	size_t event, body;

	if (!plan)
		return;
	fields.data = (void *)common;
	fields.size = (int)record->size;

	event = wire_begin(out, PF_BUNDLE_EVENT);
	wire_number(out, PF_FTRACE_TIMESTAMP, record->time);
	wire_number(out, PF_FTRACE_PID, common->pid);
	body = wire_begin(out, plan->number);
	if (plan->number == PF_FTRACE_GENERIC)
		wire_string(out, PF_GENERIC_NAME, plan->event->name);
	for (const struct step *step = plan->steps; step != plan->steps + plan->nr_steps; step++) {
		if (plan->number == PF_FTRACE_GENERIC)
			put_generic(encoder, out, step, &fields);
		else
			put_typed(encoder, out, step, &fields);
	}
	wire_end(out, body);
	wire_end(out, event);
}
