# SPDX-License-Identifier: GPL-2.0-only

$(O)/ktrail-tracegen: $(addprefix $(top)/tools/, perfetto/wire.c lib/buf.c lib/util.c)
$(O)/ktrail-tracegen: FLAGS += -I$(top)/tools
$(O)/ktrail-tracegen: LDLIBS += $(shell $(or $(PKG_CONFIG),pkg-config) --libs libzstd zlib)
