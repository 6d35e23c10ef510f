# SPDX-License-Identifier: GPL-2.0-only

$(O)/ktrail-trbe $(O)/ktrail-trbe-path: $(wildcard modules/trbe/*.h)
$(O)/ktrail-trbe-path: $(addprefix $(top)/tools/, trbe/snapshot.c trbe/manifest.c lib/buf.c \
	lib/util.c lib/escape.c lib/diag.c)
$(O)/ktrail-trbe-path: FLAGS += -I$(top)/tools

# Real arm64 programs, which are walked through and never run. Without a compiler, tests skip.
ifneq ($(shell command -v aarch64-linux-gnu-gcc),)
helpers: $(O)/ktrail-trbe-O1 $(O)/ktrail-trbe-O2 $(O)/ktrail-trbe-detours
endif

$(O)/ktrail-trbe-O%: helpers/trbe/subject.c
	@mkdir -p $(@D)
	@aarch64-linux-gnu-gcc -O$* -fno-inline -fno-ipa-icf -static -nostdlib -e work -o $@ $<

$(O)/ktrail-trbe-detours: helpers/trbe/detours.s
	@mkdir -p $(@D)
	@aarch64-linux-gnu-gcc -static -nostdlib -e main -o $@ $<
