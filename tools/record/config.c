// SPDX-License-Identifier: GPL-2.0-only
/* Reading a TraceConfig, and checking what does not depend on the machine. */
#include <ctype.h>
#include <stdlib.h>

#include "config.h"
#include "lib/escape.h"

#define DEFAULT_BUFFER_KB (32 << 10)
#define MIN_BUFFER_KB 64
#define MIN_WRITE_PERIOD_MS 100

static __printf(2, 0) char *format(const struct config_report *report, const char *fmt,
				   va_list args)
{
	struct buf raw = {}, message = {};

	buf_printf(&raw, "%s: ", report->file);
	buf_vprintf(&raw, fmt, args);
	escape_text(&message, raw.data, raw.len);
	buf_free(&raw);
	return buf_str(&message);
}

/* The first error stands. */
static __printf(2, 3) void refuse(struct config_report *report, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	report->error = report->error ?: format(report, fmt, args);
	va_end(args);
}

static __printf(2, 3) void warn(struct config_report *report, const char *fmt, ...)
{
	va_list args;
	char *warning;

	va_start(args, fmt);
	warning = format(report, fmt, args);
	va_end(args);
	strlist_add(&report->warnings, warning);
	free(warning);
}

/* The values of an optional or repeated field, which lie in a row. */
static const void *values_of(const ProtobufCMessage *message, const ProtobufCFieldDescriptor *field,
			     size_t *count)
{
	const void *member = (const char *)message + field->offset;
	const void *quantity = (const char *)message + field->quantifier_offset;

	if (field->label == PROTOBUF_C_LABEL_REPEATED) {
		*count = *(const size_t *)quantity;
		return *(const void *const *)member;
	}
	if (field->type == PROTOBUF_C_TYPE_MESSAGE)
		*count = !!*(const void *const *)member;
	else
		*count = !!*(const protobuf_c_boolean *)quantity;
	return member;
}

/* The binary form can hold fields and values that the schema has not. */
static void check_schema(const ProtobufCMessage *message, struct config_report *report)
{
	const ProtobufCMessageDescriptor *type = message->descriptor;

	for (size_t i = 0; i < message->n_unknown_fields; i++) {
		char *name = config_lacking_field(type, message->unknown_fields[i].tag);

		warn(report, "%s is not supported, and is ignored", name);
		free(name);
	}
	for (const ProtobufCFieldDescriptor *field = type->fields;
	     field != type->fields + type->n_fields; field++) {
		bool nests = field->type == PROTOBUF_C_TYPE_MESSAGE;
		const void *values;
		size_t count;

		if (!nests && field->type != PROTOBUF_C_TYPE_ENUM)
			continue;
		values = values_of(message, field, &count);
		for (size_t i = 0; i < count; i++) {
			if (nests)
				check_schema(((ProtobufCMessage *const *)values)[i], report);
			else if (!protobuf_c_enum_descriptor_get_value(field->descriptor,
								       ((const int *)values)[i]))
				refuse(report, "%s has no value %d", field->name,
				       ((const int *)values)[i]);
		}
	}
}

static void check_buffers(Pf__TraceConfig *config, struct config_report *report)
{
	if (!config->n_buffers) {
		config->buffers = xrealloc(config->buffers, ++config->n_buffers, sizeof(void *));
		config->buffers[0] = xzalloc(1, sizeof(Pf__BufferConfig));
		pf__buffer_config__init(config->buffers[0]);
	}
	for (size_t i = 0; i < config->n_buffers; i++) {
		Pf__BufferConfig *buffer = config->buffers[i];

		if (!buffer->has_size_kb) {
			buffer->size_kb = DEFAULT_BUFFER_KB;
		} else if (buffer->size_kb < MIN_BUFFER_KB) {
			warn(report, "buffer %zu gets the least size, %d KB", i, MIN_BUFFER_KB);
			buffer->size_kb = MIN_BUFFER_KB;
		}
		buffer->has_size_kb = true;
	}
}

/* Leaves the answer in target_buffer. */
static void find_target(const Pf__TraceConfig *config, Pf__DataSourceConfig *source,
			struct config_report *report)
{
	const char *name = source->target_buffer_name;
	size_t i = 0;

	if (!name) {
		if (source->target_buffer >= config->n_buffers)
			refuse(report, "%s: target_buffer is %u, but the last buffer is number %zu",
			       source->name, source->target_buffer, config->n_buffers - 1);
		return;
	}
	while (i < config->n_buffers && strcmp(config->buffers[i]->name ?: "", name) != 0)
		i++;
	if (i == config->n_buffers)
		refuse(report, "%s: no buffer is named '%s'", source->name, name);
	else if (source->has_target_buffer && source->target_buffer != i)
		refuse(report, "%s: target_buffer and target_buffer_name differ", source->name);
	source->target_buffer = i;
}

static void check_sources(Pf__TraceConfig *config, struct config_report *report)
{
	if (!config->n_data_sources && !config->n_activate_triggers)
		refuse(report, "there are no data_sources");
	if (config->n_data_sources && config->n_activate_triggers)
		refuse(report, "a config has data_sources or activate_triggers, not both");
	for (size_t i = 0; i < config->n_data_sources; i++) {
		Pf__DataSourceConfig *source = config->data_sources[i]->config;

		if (source && source->name)
			find_target(config, source, report);
		else
			refuse(report, "data source %zu lacks config { name: \"...\" }", i + 1);
	}
}

Pf__TriggerConfig__Mode config_trigger_mode(const Pf__TraceConfig *config)
{
	const Pf__TriggerConfig *triggers = config->trigger_config;

	if (!triggers)
		return PF__TRIGGER_CONFIG__MODE__UNSPECIFIED;
	if (triggers->trigger_mode == PF__TRIGGER_CONFIG__MODE__STOP_TRACING &&
	    triggers->use_clone_snapshot_if_available)
		return PF__TRIGGER_CONFIG__MODE__CLONE_SNAPSHOT;
	return triggers->trigger_mode;
}

static void check_triggers(const Pf__TraceConfig *config, struct config_report *report)
{
	const Pf__TriggerConfig *triggers = config->trigger_config;

	if (!triggers->trigger_mode)
		refuse(report, "trigger_config lacks its trigger_mode");
	if (!triggers->n_triggers)
		refuse(report, "trigger_config lacks triggers");
	for (size_t i = 0; i < triggers->n_triggers; i++) {
		if (!triggers->triggers[i]->name || !*triggers->triggers[i]->name)
			refuse(report, "trigger %zu lacks its name", i + 1);
	}
	if (config->duration_ms)
		refuse(report, "with triggers, use trigger_timeout_ms and not duration_ms");
	if (config->write_into_file &&
	    triggers->trigger_mode != PF__TRIGGER_CONFIG__MODE__START_TRACING)
		refuse(report, "triggers that stop or clone need a ring, and not write_into_file");
}

static void check_file(Pf__TraceConfig *config, struct config_report *report)
{
	if (config->file_write_period_ms < MIN_WRITE_PERIOD_MS) {
		warn(report, "file_write_period_ms gets its least value, %d", MIN_WRITE_PERIOD_MS);
		config->file_write_period_ms = MIN_WRITE_PERIOD_MS;
	}
}

/* Every binary config has a tag or a length that is a control character. */
static bool looks_like_text(const char *data, size_t len)
{
	if (len >= 2 && (uint8_t)data[0] >= 0xfe && (uint8_t)data[1] >= 0xfe)
		return true; /* UTF-16, which earns its own message */
	while (len && ((uint8_t)*data >= ' ' || isspace((uint8_t)*data)))
		data++, len--;
	return !len;
}

static Pf__TraceConfig *decode(const char *data, size_t len, bool is_text,
			       struct config_report *report)
{
	Pf__TraceConfig *config = NULL;
	struct buf binary = {};

	if (len > CONFIG_MAX_SIZE)
		refuse(report, "a config has at most %d bytes", CONFIG_MAX_SIZE);
	else if (!is_text && !looks_like_text(data, len))
		config = pf__trace_config__unpack(NULL, len, (const uint8_t *)data);
	else if (config_encode(data, len, &binary, report))
		config = pf__trace_config__unpack(NULL, binary.len, (uint8_t *)buf_str(&binary));
	if (!config)
		refuse(report, "this is neither text nor a whole binary TraceConfig");
	buf_free(&binary);
	return config;
}

Pf__TraceConfig *config_parse(const char *data, size_t len, bool is_text,
			      struct config_report *report)
{
	Pf__TraceConfig *config = decode(data, len, is_text, report);

	if (!config)
		return NULL;
	check_schema(&config->base, report);
	check_buffers(config, report);
	check_sources(config, report);
	check_file(config, report);
	if (config->trigger_config)
		check_triggers(config, report);
	if (!report->error)
		return config;
	config_free(config);
	return NULL;
}

void config_free(Pf__TraceConfig *config)
{
	pf__trace_config__free_unpacked(config, NULL);
}

void config_report_free(struct config_report *report)
{
	free(report->error);
	strlist_free(&report->warnings);
}
