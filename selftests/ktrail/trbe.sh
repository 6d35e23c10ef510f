#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The trbe and trbe_irq tracers, on the model of modules/trbe/. "check" fails
# unless the streams are what the model produced, apart from their marked gaps,
# and prints each as a list of its runs and gaps.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/ktrail/trbe-lib.sh
. "$suite_dir/trbe-lib.sh"

prepare()
{
	load_model
}

# drive [KNOB VALUE]...: start afresh. A segment is 8 KiB, which is about 800 jumps.
drive()
{
	rules_were_kept
	machine reset 1
	knobs buffer_size_kb 64 "$@"
	put tracing_on 1
	put current_tracer trbe
}

# yields PATTERN WORD...: run the helper's program, then match CPU 0's runs and gaps
yields()
{
	local result

	result=$(ktrail-trbe "${@:2}" check) || fail "$result"
	[[ ${result%%$'\n'*} =~ :\ ?$1$ ]] || fail "${*:2}: expected /$1/, got: $result"
}

# cannot_start REASON: selecting the tracer is refused, and no register is written
cannot_start()
{
	machine reset 1
	refused current_tracer trbe "Invalid argument" "$1"
	reads "$model/writes" 0
	reads "$model/violation" ""
}

test_wrap_mode_loses_nothing()
{
	drive
	has '^cpu0 running mode=wrap$' trbe/state
	yields '[0-9]{6}' latency 50 stream 20000
	has '^cpu0 bytes=[0-9]{6} spurious=0 filled=0 wrapped=2[0-9] .*gap_overwritten=0 gap_full=0 ' trbe/stats
	has 'trbe_irq: wrapped bytes=7[0-9]{3} pointer=0x[0-9a-f]+/0x2000 .* IRQ WRAP EC=0x00' trace
	reads "$model/traced" 20000
	rules_were_kept
}

test_a_late_interrupt_in_wrap_mode_is_a_gap()
{
	drive
	yields 'overwritten [0-9]+' latency 300 run 1300
	# A whole lap more leaves the pointer where a prompt interrupt would have found it.
	drive
	yields 'overwritten [0-9]+' latency 860 run 2000
	has 'wrapped .* pointer=0x[1-3]?[0-9a-f]{2}/' trace
	rules_were_kept
}

test_fill_mode_marks_each_fill()
{
	drive mode fill
	yields '8192 filled 8192 filled [0-9]+' latency 20 run 2000
	has 'trbe_irq: filled bytes=8192 pointer=0x0/0x2000 .* IRQ WRAP S EC=0x00 BSC=1 \(filled\)' trace
	rules_were_kept
}

test_circular_mode_keeps_the_last_without_interrupts()
{
	drive mode circular
	yields '[0-9]+' run 1000 read off on run 1000
	drive mode circular
	yields 'overwritten 65536' run 20000 read
	lacks trbe_irq trace
	rules_were_kept
}

test_unread_trace_is_never_overwritten()
{
	drive
	ktrail-trbe run 10000
	has '^cpu0 full ' trbe/state
	yields '[0-9]+ full [0-9]+' run 100 read run 100
	rules_were_kept
}

test_triggers()
{
	local before

	drive mode circular trigger_address 7000 trigger_bytes 0
	before=$(ktrail-trbe run 100 at 0x7000 run 2000 check)
	[[ $before =~ :\ ([0-9]+)\ trigger ]] || fail "$before"
	before=${BASH_REMATCH[1]}
	has '^cpu0 triggered ' trbe/state
	has 'trbe_irq: trigger .* IRQ TRG S EC=0x00 BSC=2 \(trigger\)' trace

	# The count is rounded up to the alignment, and outlasts an interruption.
	drive trigger_bytes 1000
	yields "$((before + 1024)) trigger" run 100 at 0x7000 run 20 idle 1 off on run 2000
	drive mode wrap trigger_bytes 20480
	yields "$((before + 20480)) trigger [0-9]+" run 100 at 0x7000 run 4000 on run 100

	drive trigger_mode interrupt trigger_bytes 64
	yields '[0-9]+' at 0x7000 run 100 at 0x7000 run 100
	has '^cpu0 .* trigger=2 ' trbe/stats
	drive trigger_mode ignore
	yields '[0-9]+' at 0x7000 run 2000
	has '^cpu0 .* trigger=0 ' trbe/stats
	rules_were_kept
}

test_faults_stop_until_restarted()
{
	drive
	ktrail-trbe run 100 fault $((0x24 << 26 | 7)) run 100
	has '^cpu0 faulted .*EC=0x24 FSC=0x07 \(translation, level 3\)' trbe/state
	yields '[0-9]+ fault [0-9]+' run 100 on run 100
	# After an external abort, nothing in the segment can be trusted.
	drive
	yields 'fault' run 100 fault $((1 << 18)) run 100
	has '^cpu0 bytes=0 .* external_abort=1 ' trbe/stats
	drive
	yields '[0-9]+' run 100 spurious run 100
	has '^cpu0 bytes=[0-9]+ spurious=1 ' trbe/stats
	rules_were_kept
}

test_a_trace_unit_that_does_not_follow()
{
	machine stuck 2
	refused current_tracer trbe "Invalid argument" "does not become idle"
	machine stuck 1
	drive
	has '^cpu0 faulted .*does not start' trbe/state
	machine stuck 0
	yields 'fault [0-9]+' on run 100
	rules_were_kept
}

test_deep_idle_loses_nothing()
{
	drive
	# The second finds an interrupt pending, and the third is called off.
	yields '[0-9]+' run 101 idle 1 latency 5000 run 650 idle 1 run 100 idle 0 run 100
	reads "$model/traced" 951
	has '^cpu0 .* wrapped=1 ' trbe/stats

	drive
	ktrail-trbe run 100
	machine claimed 1
	yields '[0-9]+ fault' idle 1 run 100
	has '^cpu0 off: a debugger' trbe/state
}

test_hotplug_and_the_cpu_mask()
{
	need_cpus 2
	[ -w /sys/devices/system/cpu/cpu1/online ] || skip "CPU 1 cannot go offline"
	put /sys/devices/system/cpu/cpu1/online 0
	drive
	has '^cpu1 off$' trbe/state
	put /sys/devices/system/cpu/cpu1/online 1
	ktrail-trbe cpu 1 run 300 unplug cpu 1 run 300 check >"$tmp/out"
	has '^cpu1 produced=([0-9]+) read=\1: \1$' "$tmp/out"
	reads "$model/traced" 600

	drive
	put tracing_cpumask 2
	ktrail-trbe run 10 cpu 1 run 5
	reads "$model/traced" 5
	has '^cpu0 off$' trbe/state
	put tracing_cpumask 3
	has '^cpu1 bytes=0 ' trbe/stats
	yields '[0-9]+' run 10
	reads "$model/traced" 15
	rules_were_kept
}

test_filters()
{
	drive el1 0
	yields '[0-9]+' run 3 kernel 40
	reads "$model/traced" 3
	drive el0 0 el1 1
	yields '[0-9]+' run 3 kernel 40
	reads "$model/traced" 40
	drive el0 1 range ' 0x1000 - 1008'
	yields '[0-9]+' at 0xffc at 0x1000 at 0x1004 at 0x1008
	reads "$model/traced" 2

	drive range none
	put set_ftrace_pid "$BASHPID"
	yields '' run 100
	put options/function-fork 1
	put tracing_on 1
	yields '[0-9]+' run 7
	reads "$model/traced" 7
	lacks '^1$' trbe/tasks
	rules_were_kept
}

test_timestamps_convert_to_the_instances_clock()
{
	local source

	put trace_clock mono_raw
	for source in virtual:7 physical:2304 guest_physical:2304; do
		drive timestamp "${source%:*}"
		ktrail-trbe time >"$tmp/out"
		# Each of the model's counters starts at its own multiple of 2^40.
		[[ $(<"$tmp/out") =~ counter=([0-9]+)\ converts ]] || fail "$source: $(<"$tmp/out")"
		within "${source#*:}" $((${source#*:} + 100)) "${BASH_REMATCH[1]}" "$source"
		has "TS=${source%:*}\$" trbe/registers
	done
	drive timestamp none
	ktrail-trbe time >"$tmp/out"
	has 'no timestamp' "$tmp/out"
	rules_were_kept
}

test_errata()
{
	machine errata 15 traits 2
	drive
	has '^cpu0 running mode=fill$' trbe/state
	has 'erratum=2119858/2139208 erratum=2253138/2224489 erratum=2064142 erratum=2038923' trbe/registers
	has 'TRFCR=0x2b E0TRE=1 ExTRE=1 CX=1' trbe/registers
	yields '(7936 filled ){8}full' run 10000
	rules_were_kept
	knobs mode wrap
	cannot_start "only fill mode is safe"
	machine errata 16
	cannot_start "erratum 1902691"
}

test_random_sequences()
{
	local words=run,run,run,cpu,switch,read,read,read,latency,trigger,fault,spurious,idle
	local seed=0 setting mode action errata trbidr

	[ ! -w /sys/devices/system/cpu/cpu1/online ] || words+=,unplug
	for setting in {fill,wrap,circular}:{stop,interrupt,ignore}:0:0x26 fill:stop:15:0x2b wrap:stop:13:0x20; do
		IFS=: read -r mode action errata trbidr <<<"$setting"
		rules_were_kept
		machine errata "$errata" trbidr "$trbidr"
		drive mode "$mode" trigger_mode "$action" trigger_address 7000 trigger_bytes $((++seed * 300))
		ktrail-trbe random "$seed" 400 "$words" check >>"$tmp/out" || fail "$setting: $(<"$tmp/out")"
	done
	rules_were_kept
	for action in filled overwritten full trigger fault; do
		has "[0-9] $action [0-9]" "$tmp/out"
	done
}

# The model is told to overlook one kind of barrier, as if the driver had left it out.
test_the_model_notices_a_missing_barrier()
{
	local barrier

	for barrier in 1:'under the OS lock' {2,4}:'before trace has drained'; do
		machine reset 1 lose_barriers "${barrier%:*}"
		put current_tracer trbe 2>/dev/null || :
		ktrail-trbe run 10
		put current_tracer nop
		has "${barrier#*:}" "$model/violation"
	done
}

test_refusals_give_the_reason_and_write_nothing()
{
	machine dfr0 0x10000000010
	cannot_start "the CPU has no TRBE"
	machine dfr0 0x110000000010 trbidr 0x36
	cannot_start "firmware or a hypervisor owns the TRBE"
	has '^cpu0 none: firmware' trbe/registers
	machine trbidr 0x26 dfr0 0x100000000000
	cannot_start "no ETE"
	machine dfr0 0x110000000010 traits 1
	cannot_start "KPTI"
	machine traits 4
	cannot_start "unload coresight_trbe"
	machine traits 8
	cannot_start "unload coresight_etm4x"
	machine traits 0 wiring 1
	refused current_tracer trbe "No such device" "gives the TRBE no interrupt"
	machine wiring 2
	refused current_tracer trbe "busy" "another driver has the TRBE's interrupt"
	machine wiring 3
	cannot_start "gives this CPU no TRBE interrupt"

	machine wiring 0 mmfr0 0 trcidr4 0
	knobs timestamp guest_physical
	cannot_start "FEAT_ECV"
	knobs timestamp virtual range 1000-2000
	cannot_start "no comparators for trbe/range"
	knobs range none trigger_address 1000
	cannot_start "no comparator for trbe/trigger_address"
	knobs trigger_address none el0 0 el1 0
	cannot_start "both 0"
	knobs el0 1
	machine claimed 1
	refused current_tracer trbe "Invalid argument" "a debugger"

	# A unit with no optional registers at all.
	machine claimed 0
	drive
	yields '[0-9]+' run 10
	mkdir "$PWD.2"
	(cd "$PWD.2" && refused current_tracer trbe "busy" "another instance")
	rules_were_kept
}

test_knobs()
{
	refused trbe/mode trigger "Invalid argument" "expected auto, fill, wrap or circular"
	refused trbe/range 2000-1000 "Invalid argument" "START-END"
	refused trbe/range 2000 "Invalid argument" "START-END"
	refused trbe/trigger_address 1001 "Invalid argument" "an instruction's address"
	refused trbe/buffer_size_kb 63 "Invalid argument" "from 64"
	reads trbe/raw/cpu0 ""

	drive range 1000-2000
	reads trbe/range 0x1000-0x2000
	refused trbe/mode fill busy "while the trbe tracer runs"
	refused trbe/range 1000-3000 busy "while the trbe tracer runs"
	refused trbe/el0 0 busy "while the trbe tracer runs"
	has '^cpu0 TRBLIMITR E=1 FM=wrap TM=stop nVM=0$' trbe/registers
	fails_with "Invalid argument" dd if=trbe/raw/cpu0 bs=24
	fails_with "in use" rmmod ktrail_trbe_model
	rules_were_kept
}

test_a_reader_waits_until_tracing_stops()
{
	drive
	cat trbe/raw/cpu0 >"$tmp/raw" &
	ktrail-trbe run 1000
	wait_for test -s "$tmp/raw"
	put tracing_on 0
	wait $!
	# Two segments, of which the first wrapped: three chunks.
	has "^cpu0 bytes=$(($(stat -c %s "$tmp/raw") - 3 * 24)) " trbe/stats

	put tracing_on 1
	cat trbe/raw/cpu0 &
	rules_were_kept
	wait $!
}

test_watching_a_driver()
{
	local irq=$((1 << 22)) trg=$((1 << 21)) wrap=$((1 << 20)) s=$((1 << 17))

	refused current_tracer trbe_irq "Invalid argument" "not loaded"
	machine traits 4
	put current_tracer trbe_irq
	ktrail-trbe raise $((irq | wrap | s | 1)) 0 raise $((irq | wrap)) 0x40 raise 0 0 \
		raise $((irq | trg | s | 2)) 0x1000 raise $((irq | s | 0x24 << 26 | 0xf)) 0x1800 \
		raise $((irq | s | 0x25 << 26 | 5)) 0x2000 raise $((irq | s | 0x1e << 26)) 0x100 \
		raise $((irq | s | 1 << 18)) 0x200 raise $((irq | s | 0x1f << 26)) 0x300
	equal "filled bytes=65536 pointer=0x0/0x10000 TRBSR=0x520001 IRQ WRAP S EC=0x00 BSC=1 (filled)
wrapped bytes=65536 pointer=0x40/0x10000 TRBSR=0x500000 IRQ WRAP EC=0x00 BSC=0 (not stopped)
spurious bytes=0 pointer=0x0/0x10000 TRBSR=0x0 EC=0x00 BSC=0 (not stopped)
trigger bytes=4096 pointer=0x1000/0x10000 TRBSR=0x620002 IRQ TRG S EC=0x00 BSC=2 (trigger)
stage1_abort bytes=2048 pointer=0x1800/0x10000 TRBSR=0x9042000f IRQ S EC=0x24 FSC=0x0f (permission, level 3)
stage2_abort bytes=2048 pointer=0x2000/0x10000 TRBSR=0x94420005 IRQ S EC=0x25 FSC=0x05 (translation, level 1)
granule_fault bytes=256 pointer=0x100/0x10000 TRBSR=0x78420000 IRQ S EC=0x1e
external_abort bytes=256 pointer=0x200/0x10000 TRBSR=0x460000 IRQ EA S EC=0x00 BSC=0 (not stopped)
other_fault bytes=256 pointer=0x300/0x10000 TRBSR=0x7c420000 IRQ S EC=0x1f" \
		"$(sed -n 's/.* \[000\] .* trbe_irq: //p' trace)" records
	has '^cpu0 bytes=140032( [a-z12_]+=1){9} gap' trbe/stats
	reads "$model/writes" 0
	rules_were_kept
}

test_the_real_machine()
{
	local hooks=$tracefs/enabled_functions

	unload_model
	if [ "$(uname -m)" != aarch64 ]; then
		refused current_tracer trbe "Invalid argument" "only Arm CPUs"
		refused current_tracer trbe_irq "Invalid argument" "only Arm CPUs"
		return
	fi
	[ -n "${KTRAIL_KERNEL-}" ] || skip "this is for the emulated CPU; see trbe-hardware.sh"
	modprobe coresight_trbe
	put current_tracer trbe_irq
	has '^arm_trbe_irq_handler \[coresight_trbe\]' "$hooks"
	refused current_tracer trbe "Invalid argument" "the CPU has no TRBE"
	has '^cpu0 none: the CPU has no TRBE' trbe/registers

	rmmod coresight_trbe
	modprobe coresight_trbe
	has '^arm_trbe_irq_handler ' "$hooks"
	put current_tracer nop
	lacks arm_trbe "$hooks"
	modprobe -r coresight_trbe
}

trap unload_model EXIT
run_tests
