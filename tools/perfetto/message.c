// SPDX-License-Identifier: GPL-2.0-only
/* The messages that protobuf-c packs. */
#include "message.h"
#include "wire.h"

void pf_put_message(struct buf *out, unsigned int field, const ProtobufCMessage *message)
{
	size_t len = protobuf_c_message_get_packed_size(message);

	wire_head(out, field, WIRE_BYTES, len);
	out->len += protobuf_c_message_pack(message, (uint8_t *)buf_reserve(out, len));
}

void pf_message(struct pf_writer *writer, uint64_t time, unsigned int field,
		const ProtobufCMessage *message)
{
	pf_put_message(pf_packet_begin(writer, time), field, message);
	pf_packet_end(writer);
}

uint64_t pf_clocks(struct pf_writer *writer)
{
	static const struct {
		Pf__ClockId id;
		clockid_t clock;
	} all[] = {
		{ PF__CLOCK_ID__MONOTONIC_COARSE, CLOCK_MONOTONIC_COARSE },
		{ PF__CLOCK_ID__MONOTONIC, CLOCK_MONOTONIC },
		{ PF__CLOCK_ID__BOOTTIME, CLOCK_BOOTTIME },
		{ PF__CLOCK_ID__MONOTONIC_RAW, CLOCK_MONOTONIC_RAW },
		{ PF__CLOCK_ID__REALTIME, CLOCK_REALTIME },
	};
	Pf__ClockSnapshot snapshot = PF__CLOCK_SNAPSHOT__INIT;
	Pf__Clock clocks[ARRAY_SIZE(all)], *list[ARRAY_SIZE(all)];

	for (size_t i = 0; i < ARRAY_SIZE(all); i++) {
		list[i] = &clocks[i];
		pf__clock__init(list[i]);
		PF_SET(list[i], clock_id, all[i].id);
		PF_SET(list[i], timestamp, clock_ns(all[i].clock));
	}
	snapshot.clocks = list;
	snapshot.n_clocks = ARRAY_SIZE(all);
	PF_SET(&snapshot, primary_trace_clock, PF__CLOCK_ID__BOOTTIME);
	pf_message(writer, 0, PF_PACKET_CLOCK_SNAPSHOT, &snapshot.base);
	return clocks[0].timestamp;
}

void *pf_message_new(const ProtobufCMessageDescriptor *descriptor)
{
	void *message = xzalloc(1, descriptor->sizeof_message);

	protobuf_c_message_init(descriptor, message);
	return message;
}

void pf_message_send(struct pf_writer *writer, uint64_t time, unsigned int field,
		     ProtobufCMessage *message)
{
	if (protobuf_c_message_get_packed_size(message))
		pf_message(writer, time, field, message);
	protobuf_c_message_free_unpacked(message, NULL);
}
