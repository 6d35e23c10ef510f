# SPDX-License-Identifier: GPL-2.0-only

flame_table = $(addprefix $(top)/tools/, lib/buf.c lib/dict.c lib/escape.c lib/util.c \
	flame/folded_write.c flame/stacks.c)

$(O)/unit/flame $(O)/fuzz/folded: FLAGS += -I$(top)/tools
$(O)/unit/flame: $(flame_table) $(addprefix $(top)/tools/flame/, hottest.c layout.c picture.c)
$(O)/fuzz/folded: $(flame_table) $(top)/tools/flame/folded_read.c
