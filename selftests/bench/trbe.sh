#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The TRBE interrupt handler on the model, for buffers of very different sizes.
# The model's own instructions are left out, but not the calls to it, nor the waits that it causes.

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/ktrail/trbe-lib.sh
. "$suite_dir/trbe-lib.sh"

# cost MODE KB: instructions for each interrupt, over about three segments
cost()
{
	knobs mode "$1" buffer_size_kb "$2"
	machine reset 1
	put current_tracer trbe
	machine interrupts 0 handler_ns 0 model_ns 0 benchmark 1
	ktrail-trbe run $(($2 * 48))
	echo $((($(<"$model/handler_ns") - $(<"$model/model_ns")) / $(<"$model/interrupts")))
	machine benchmark 0
	rules_were_kept
}

load_model
cd "$ktrail"
printf '\n%-46s %10s %10s %7s  %s\n' "instructions for each interrupt" "64 KB" "8192 KB" ratio target
for mode in wrap fill; do
	small=$(cost "$mode" 64)
	large=$(cost "$mode" 8192)
	awk -v mode="$mode" -v small="$small" -v large="$large" 'BEGIN {
		printf "%-46s %10d %10d %6.2fx  no growth%s\n", mode " mode", small, large, large / small,
			(large > 1.1 * small ? "  MISSED" : "")
	}'
done
