# SPDX-License-Identifier: GPL-2.0-only

# Its call graph must be the one in the source, and be found from .eh_frame alone.
$(O)/ktrail-spin: FLAGS += -fomit-frame-pointer -fasynchronous-unwind-tables \
	-fno-optimize-sibling-calls \
	$(if $(findstring clang,$(CC)),,-fno-ipa-icf -fno-ipa-cp -fno-ipa-sra)
$(O)/ktrail-spin: helpers/ktrail-spin.mk
