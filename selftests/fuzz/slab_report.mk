# SPDX-License-Identifier: GPL-2.0-only

$(O)/fuzz/slab_report: $(addprefix $(top)/tools/lib/, slab_report.c parse.c buf.c util.c)
$(O)/fuzz/slab_report: FLAGS += -I$(top)/tools
