# SPDX-License-Identifier: GPL-2.0-only

PKG_CONFIG ?= pkg-config

$(O)/ktrail-unwinder: $(wildcard $(top)/tools/symbols/*.[ch]) \
	$(addprefix $(top)/tools/lib/, buf.c diag.c dict.c escape.c file.c util.c)
$(O)/ktrail-unwinder: FLAGS += -I$(top)/tools
$(O)/ktrail-unwinder: LDLIBS += $(shell $(PKG_CONFIG) --libs libdw libelf zlib) -liberty

$(O)/ktrail-frames: FLAGS += -fomit-frame-pointer -fno-optimize-sibling-calls -Wl,-z,lazy
