# SPDX-License-Identifier: GPL-2.0-only

config_schema := $(addprefix $(O)/config-schema/, perfetto/trace.pb-c.c record/config.pb-c.c)

$(config_schema): $(O)/config-schema/%.pb-c.c: $(top)/tools/%.proto
	@mkdir -p $(@D) && cd $(top)/tools && protoc-c --c_out=$(O)/config-schema $*.proto

$(O)/fuzz/trace_config: $(config_schema) $(addprefix $(top)/tools/, perfetto/wire.c \
	$(addprefix record/, config.c config_lacking.c config_text.c) \
	$(addprefix lib/, buf.c escape.c spelling.c util.c))
$(O)/fuzz/trace_config: FLAGS += -I$(top)/tools -I$(O)/config-schema
$(O)/fuzz/trace_config: LDLIBS += -lprotobuf-c
