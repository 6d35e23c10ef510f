/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_FIELDS_H
#define KTRAIL_FIELDS_H

#include <event-parse.h>

#include "json.h"

/* A record's fields. Nothing here reads past the record's end. */

/* Whether the field is one number, of 1, 2, 4 or 8 bytes. */
bool field_is_number(const struct tep_format_field *field);
/* Its value, sign-extended if it is signed. */
uint64_t field_number(const struct tep_format_field *field, const struct tep_record *record);
/* The bytes of an array, of fixed size or not. */
const char *field_bytes(const struct tep_format_field *field, const struct tep_record *record,
			size_t *len);

/* Whether the array holds text. */
bool field_is_text(const struct tep_format_field *field);
/* One of an array's numbers. False if it has no more. */
bool field_element(const struct tep_format_field *field, const struct tep_record *record,
		   size_t index, uint64_t *value);

/* Write @event's own fields as an object. */
void fields_to_json(struct json *json, const char *key, const struct tep_event *event,
		    const struct tep_record *record);

#endif /* KTRAIL_FIELDS_H */
