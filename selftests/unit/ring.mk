# SPDX-License-Identifier: GPL-2.0-only

ring_programs := $(addprefix $(O)/, unit/ring_model unit/ring_race unit/ring_step fuzz/decode \
	bench/ring)

$(ring_programs): $(RING)
$(ring_programs): FLAGS += $(KERNEL_FLAGS)
$(O)/unit/ring_model $(O)/unit/ring_step: FLAGS += -DFAKE_CYCLES
# The sanitizers' own instructions would be stepped through too.
$(O)/unit/ring_step: SANITIZE =
