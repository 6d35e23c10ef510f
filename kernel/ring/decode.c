// SPDX-License-Identifier: GPL-2.0-only
/*
 * The decoder's table, and its one copy for readers in general.
 */
#include "decode.h"

#define HEAD_FLAGS(head)                                                  \
	(((head)&KT_HEAD_IRQS_ON ? 0 : KT_FLAG_IRQS_OFF) |                \
	 ((head)&KT_HEAD_NEED_RESCHED ? KT_FLAG_NEED_RESCHED : 0) |       \
	 ((head)&KT_HEAD_PREEMPT_RESCHED ? KT_FLAG_PREEMPT_RESCHED : 0) | \
	 ((head)&KT_HEAD_HARDIRQ ? KT_FLAG_HARDIRQ : 0) |                 \
	 ((head)&KT_HEAD_SOFTIRQ ? KT_FLAG_SOFTIRQ : 0) |                 \
	 ((head)&KT_HEAD_BH_OFF ? KT_FLAG_BH_OFF : 0))
#define FLAGS_1(n) HEAD_FLAGS((unsigned long)(n) << KT_FLAGS_BYTE_BIT)
#define FLAGS_4(n) FLAGS_1(n), FLAGS_1((n) + 1), FLAGS_1((n) + 2), FLAGS_1((n) + 3)
#define FLAGS_16(n) FLAGS_4(n), FLAGS_4((n) + 4), FLAGS_4((n) + 8), FLAGS_4((n) + 12)
#define FLAGS_64(n) FLAGS_16(n), FLAGS_16((n) + 16), FLAGS_16((n) + 32), FLAGS_16((n) + 48)

const u8 kt_head_flags[256] = { FLAGS_64(0), FLAGS_64(64), FLAGS_64(128), FLAGS_64(192) };

void kt_decode_context(u32 context, struct kt_record *record)
{
	kt_decode_flags(context, context, record);
}

u32 kt_decode(struct kt_cursor *cursor, const struct kt_page *page, u32 end, u64 scale,
	      struct kt_record *record)
{
	return kt_decode_inline(cursor, page, end, scale, record, true);
}
