// SPDX-License-Identifier: GPL-2.0-only
/*
 * Any text is a filter that runs on any record, or an error within the text.
 */
#include "filter_fixture.h"
#include "fuzzer.h"

const char *const fuzz_tokens[] = {
	"a==1",
	"b&3",
	"name~\"*\"",
	"path!=x",
	"site.function==known",
	"text.ustring",
	"comm",
	"&&",
	"&&",
	"||",
	"||",
	"!",
	"(",
	")",
	" ",
	"'",
	"==",
	"-0x8",
	"list",
	NULL,
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), *negated;
	struct kt_filter_request request;
	struct kt_filter *filter = compile(&request, text), *opposite;

	if (IS_ERR(filter)) {
		CHECK(request.error && request.column >= 0 &&
		      (size_t)request.column <= strlen(text));
		free(text);
		return 0;
	}

	/* The text itself serves as a record, and is often too short for the fields. */
	CHECK(asprintf(&negated, "!(%s)", text) > 0);
	opposite = compile(&request, negated);
	CHECK(!IS_ERR(opposite));
	CHECK(kt_filter_match(filter, &sample_context, text, strlen(text)) !=
	      kt_filter_match(opposite, &sample_context, text, strlen(text)));

	free(opposite);
	free(negated);
	free(filter);
	free(text);
	return 0;
}
