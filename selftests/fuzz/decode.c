// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever a page holds, the decoder stays inside it and moves on.
 */
#include "fuzzer.h"
#include "ring/ring.h"

const char *const fuzz_tokens[] = {
	"", "", "", "", "\x01", "\x08", "\x80", "\xff\xff\xff\xff", NULL
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	u32 next, end = min(KT_PAGE_START + size, KT_PAGE_SIZE) & ~3;
	struct kt_cursor cursor = KT_CURSOR_START;
	struct kt_record record, again;
	u8 *page = malloc(end);

	memcpy(page + KT_PAGE_START, data, end - KT_PAGE_START);
	while ((next = kt_decode(&cursor, (struct kt_page *)page, end, 1 << 30, &record))) {
		CHECK(next > cursor.offset && next <= end);
		CHECK((const u8 *)record.data + record.size <= page + next);

		CHECK(kt_decode(&cursor, (struct kt_page *)page, end, 1 << 30, &again) == next);
		CHECK(again.time == record.time && again.pid == record.pid);
		cursor.offset = next;
	}
	free(page);
	return 0;
}
