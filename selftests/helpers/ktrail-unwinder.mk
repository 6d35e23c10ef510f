# SPDX-License-Identifier: GPL-2.0-only

PKG_CONFIG ?= pkg-config
symbols_programs := $(O)/ktrail-unwinder $(O)/unit/symbols

$(symbols_programs): $(wildcard $(top)/tools/symbols/*.[ch]) \
	$(addprefix $(top)/tools/lib/, buf.c diag.c dict.c escape.c file.c perf_ring.c util.c)
$(symbols_programs): FLAGS += -I$(top)/tools
$(symbols_programs): LDLIBS += $(shell $(PKG_CONFIG) --libs libdw libelf zlib) -liberty

$(O)/ktrail-frames: FLAGS += -fomit-frame-pointer -fno-optimize-sibling-calls -Wl,-z,lazy
