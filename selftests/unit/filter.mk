# SPDX-License-Identifier: GPL-2.0-only

filter_programs := $(addprefix $(O)/, unit/filter fuzz/filter fuzz/format)

$(filter_programs): $(addprefix $(top)/kernel/events/, format.c filter_parse.c filter_match.c)
$(filter_programs): FLAGS += $(KERNEL_FLAGS) -Wno-missing-field-initializers
