// SPDX-License-Identifier: GPL-2.0-only
/* Messages on the heap. */
#include "message.h"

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
