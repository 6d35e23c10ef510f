# SPDX-License-Identifier: GPL-2.0-only

libktrail := $(abspath $(O)/../tools)/libktrail/libktrail.a

$(libktrail): FORCE
	@$(MAKE) -s -C $(top)/tools O=$(abspath $(O)/../tools) sdk

$(O)/ktrail-tracked: $(libktrail)
$(O)/ktrail-tracked: FLAGS += -I$(top)/include -I$(top)/tools
$(O)/ktrail-tracked: LDLIBS += $(libktrail)

$(O)/ktrail-allocs: FLAGS += -fomit-frame-pointer -fno-optimize-sibling-calls -fno-builtin \
	$(if $(findstring clang,$(CC)),,-fno-ipa-icf -fno-ipa-cp -fno-ipa-sra)

$(O)/fuzz/program_records $(O)/unit/categories: FLAGS += -I$(top)/include -I$(top)/tools
$(O)/fuzz/program_records: $(addprefix $(top)/tools/, lib/buf.c lib/dict.c lib/util.c \
	perfetto/tracks.c perfetto/wire.c perfetto/writer.c programs/convert.c programs/drain.c \
	programs/protocol.c)
$(O)/unit/categories: $(top)/tools/programs/categories.c

.PHONY: FORCE
