# SPDX-License-Identifier: GPL-2.0-only

$(O)/trace/perfetto/trace.pb-c.c: $(top)/tools/perfetto/trace.proto
	@mkdir -p $(@D) && cd $(top)/tools && protoc-c --c_out=$(O)/trace perfetto/trace.proto

$(O)/fuzz/trace: $(O)/trace/perfetto/trace.pb-c.c $(wildcard helpers/*.h) \
	$(addprefix $(top)/tools/query/, args.c bundles.c clocks.c decode.c ftrace.c import.c index.c \
		input.c markers.c packets.c profiles.c progress.c sched.c schema.c stats.c store.c \
		system.c table.c threads.c timeline.c track_events.c tracks.c) \
	$(addprefix $(top)/tools/, perfetto/ftrace_types.c perfetto/wire.c) \
	$(addprefix $(top)/tools/lib/, buf.c diag.c dict.c escape.c util.c)
# Optimising so many files would take longer than running them does.
$(O)/fuzz/trace: FLAGS += -I$(top)/tools -I$(O)/trace -DROUNDS=1500 $(if $(findstring LIBFUZZER,$(CFLAGS)),,-O0)
$(O)/fuzz/trace: LDLIBS += -lprotobuf-c -lz -lzstd
