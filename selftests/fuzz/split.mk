# SPDX-License-Identifier: GPL-2.0-only

$(O)/fuzz/split: $(top)/kernel/fs/split.c
$(O)/fuzz/split: FLAGS += $(KERNEL_FLAGS)
