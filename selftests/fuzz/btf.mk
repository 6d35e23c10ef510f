# SPDX-License-Identifier: GPL-2.0-only

$(O)/fuzz/btf: $(top)/kernel/core/btf_parse.c
$(O)/fuzz/btf: FLAGS += $(KERNEL_FLAGS)
