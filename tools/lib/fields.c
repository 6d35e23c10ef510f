// SPDX-License-Identifier: GPL-2.0-only
/* The fields of a record in the kernel's layout. */
#include "fields.h"

static bool is_number_size(size_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static uint64_t read_number(const void *from, size_t size, bool is_signed)
{
	unsigned int spare = 64 - 8 * size;
	uint64_t value = 0;

	memcpy(&value, from, size);
	if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
		value <<= spare;
	return is_signed ? (uint64_t)((int64_t)value >> spare) : value >> spare;
}

bool field_is_number(const struct tep_format_field *field)
{
	return !(field->flags & (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_DYNAMIC)) &&
	       is_number_size(field->size);
}

uint64_t field_number(const struct tep_format_field *field, const struct tep_record *record)
{
	if (!is_number_size(field->size) || field->offset + field->size > record->size)
		return 0;
	return read_number(record->data + field->offset, field->size,
			   field->flags & TEP_FIELD_IS_SIGNED);
}

const char *field_bytes(const struct tep_format_field *field, const struct tep_record *record,
			size_t *len)
{
	size_t offset = field->offset, size = record->size;

	/* An array of no size takes the rest of the record. */
	*len = field->size ? (size_t)field->size : size;
	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		uint32_t place = field_number(field, record);

		*len = place >> 16;
		offset = place & 0xffff;
		if (field->flags & TEP_FIELD_IS_RELATIVE)
			offset += field->offset + field->size;
	}
	if (offset > size)
		offset = size;
	if (*len > size - offset)
		*len = size - offset;
	return record->data + offset;
}

/* libtraceevent takes an array of u8, such as an address, for a string too. */
bool field_is_text(const struct tep_format_field *field)
{
	return (field->flags & TEP_FIELD_IS_STRING) && strstr(field->type, "char") &&
	       !strstr(field->type, "unsigned");
}

bool field_element(const struct tep_format_field *field, const struct tep_record *record,
		   size_t index, uint64_t *value)
{
	size_t len, step = is_number_size(field->elementsize) ? field->elementsize : 1;
	const char *bytes = field_bytes(field, record, &len);

	if ((index + 1) * step > len)
		return false;
	*value = read_number(bytes + index * step, step, field->flags & TEP_FIELD_IS_SIGNED);
	return true;
}

static void number_to_json(struct json *json, const char *key, uint64_t value, bool is_signed)
{
	if (is_signed)
		json_signed(json, key, value);
	else
		json_unsigned(json, key, value);
}

static void array_to_json(struct json *json, const struct tep_format_field *field,
			  const struct tep_record *record)
{
	uint64_t value;
	size_t len;

	if (field_is_text(field)) {
		const char *bytes = field_bytes(field, record, &len);

		json_text(json, field->name, bytes, strnlen(bytes, len));
		return;
	}
	json_begin(json, field->name, '[');
	for (size_t i = 0; field_element(field, record, i, &value); i++)
		number_to_json(json, NULL, value, field->flags & TEP_FIELD_IS_SIGNED);
	json_end(json, ']');
}

void fields_to_json(struct json *json, const char *key, const struct tep_event *event,
		    const struct tep_record *record)
{
	json_begin(json, key, '{');
	for (struct tep_format_field *field = event->format.fields; field; field = field->next) {
		if (field_is_number(field))
			number_to_json(json, field->name, field_number(field, record),
				       field->flags & TEP_FIELD_IS_SIGNED);
		else
			array_to_json(json, field, record);
	}
	json_end(json, '}');
}
