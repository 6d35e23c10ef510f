/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_CONFIG_H
#define KTRAIL_RECORD_CONFIG_H

#include "lib/buf.h"
#include "lib/options.h"
#include "record/config.pb-c.h"

#define CONFIG_MAX_SIZE (1 << 20)

/* What is wrong with a config. Each message starts with the file's name. All zeroes is nothing. */
struct config_report {
	const char *file;
	char *error;
	struct strlist warnings;
};

/*
 * Parse a TraceConfig, as text if @is_text or if it looks so, and check it.
 * Returns NULL if @report has an error. Prints nothing.
 */
Pf__TraceConfig *config_parse(const char *data, size_t len, bool is_text,
			      struct config_report *report);
void config_free(Pf__TraceConfig *config);
void config_report_free(struct config_report *report);

/* With use_clone_snapshot_if_available taken into account. */
Pf__TriggerConfig__Mode config_trigger_mode(const Pf__TraceConfig *config);

/* config_text.c: from the text form to the binary one. */
bool config_encode(const char *text, size_t len, struct buf *out, struct config_report *report);

struct lacking_field {
	const char *name;
	unsigned int number;
};

/* config_lacking.c: Perfetto's other fields of @message, and then one that has no name. */
const struct lacking_field *config_lacking_fields(const ProtobufCMessageDescriptor *message);
/* A name for one of them, for the caller to free. */
char *config_lacking_field(const ProtobufCMessageDescriptor *message, unsigned int number);

/* config_flags.c: the config that the short options stand for. */
extern const struct opt config_source_options[], config_session_options[];

bool config_flags_given(void);
int config_from_flags(struct buf *text);

#endif /* KTRAIL_RECORD_CONFIG_H */
