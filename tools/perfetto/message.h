/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PERFETTO_MESSAGE_H
#define KTRAIL_PERFETTO_MESSAGE_H

#include "perfetto/trace.pb-c.h"
#include "writer.h"

/* Messages of trace.proto that are built on the heap, and own their strings. */

/* @type is in protobuf-c's lower case, such as sys_stats. */
#define PF_NEW(type) pf_message_new(&pf__##type##__descriptor)
void *pf_message_new(const struct ProtobufCMessageDescriptor *descriptor);

/* Add @value to a repeated field of pointers, and give it back. */
#define PF_APPEND(message, field, value)                                                        \
	((message)->field = xrealloc((message)->field, ++(message)->n_##field, sizeof(void *)), \
	 (message)->field[(message)->n_##field - 1] = (value))

/* pf_message(), unless it is empty; and then free it. */
void pf_message_send(struct pf_writer *writer, uint64_t time, unsigned int field,
		     ProtobufCMessage *message);

#endif /* KTRAIL_PERFETTO_MESSAGE_H */
