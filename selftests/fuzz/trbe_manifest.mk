# SPDX-License-Identifier: GPL-2.0-only

$(O)/fuzz/trbe_manifest: $(addprefix $(top)/tools/, trbe/manifest.c lib/escape.c lib/buf.c lib/util.c)
$(O)/fuzz/trbe_manifest: FLAGS += -I$(top)/tools
