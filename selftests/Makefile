# SPDX-License-Identifier: GPL-2.0-only
#
#   make unit         run the unit and property tests on this machine, under sanitizers
#   make host         run the suites of host/ on this machine: they load and mount nothing
#   make host-peers   those of host/peers/, which need other people's tools
#   make run_tests    run the suites in the running kernel: for a test machine only
#   make fuzz         run each fuzzer for FUZZ_SECONDS, under libFuzzer
#   make bench-host   run the benchmarks that time this machine's CPU
#
# Each C file of helpers/, unit/, fuzz/ and bench/ is a program. One that needs
# more than itself and libc says so in a fragment beside it, NAME.mk.

top	:= $(abspath ..)
include $(top)/tools/compiler.mk

O	?= $(top)/build/selftests
KDIR	?= /lib/modules/$(shell uname -r)/build
FUZZ_SECONDS ?= 60

CFLAGS	?= -O2 -g
FLAGS	= $(DIALECT) -Wall -Wextra -Werror -Wno-unused-parameter -pthread \
	-I$(top)/selftests/unit
SANITIZE = -fsanitize=address,undefined -fno-sanitize-recover=all

# For kernel sources: unit/shim/ stands in for the kernel, and its headers are empty files.
KERNEL_FLAGS = -include $(top)/selftests/unit/shim/kernel.h -I$(top)/selftests/unit/shim \
	-I$(O)/shim -I$(top)/include -I$(top)/kernel -fno-strict-aliasing -Wno-pointer-sign
RING	:= $(wildcard $(top)/kernel/ring/*.c)

programs = $(patsubst $(1)/%.c,$(O)/$(2)%,$(wildcard $(1)/*.c))
helpers	:= $(call programs,helpers,)
units	:= $(call programs,unit,unit/)
fuzzers	:= $(call programs,fuzz,fuzz/)
benches	:= $(call programs,bench,bench/)
headers	:= $(wildcard helpers/*.h unit/*.h unit/shim/*.h unit/shim/*/*.h $(top)/include/ktrail/*.h \
	$(top)/kernel/*/*.h $(top)/kernel/*/*/*.h $(top)/tools/*.h $(top)/tools/*/*.h)

all: helpers modules

helpers: $(helpers)

programs: $(helpers) $(units) $(fuzzers) $(benches)

-include $(wildcard */*.mk)

compile = mkdir -p $(@D) && $(CC) $(CFLAGS) $(FLAGS) $(1) -o $@ $(filter %.c,$^) $(LDLIBS)

$(O)/%: helpers/%.c $(wildcard helpers/*.h)
	@$(call compile)

$(O)/unit/%: unit/%.c $(headers) | $(O)/shim
	@$(call compile,$(SANITIZE))

# Without libFuzzer, a fuzzer is a property test on seeded input.
$(O)/fuzz/%: fuzz/%.c unit/shim/seeded_fuzzer.c $(headers) | $(O)/shim
	@$(call compile,$(SANITIZE))

$(O)/bench/%: bench/%.c $(headers) | $(O)/shim
	@$(call compile)

$(O)/shim: $(shell grep -rl 'include <' $(top)/kernel $(top)/include)
	@mkdir -p $@/linux/sched $@/asm
	@cd $@ && grep -rhoP '^#include <\K(linux|asm)/(sched/)?\w+\.h' $(top)/kernel $(top)/include | \
		grep -vxE 'linux/(errno|limits|stddef|types)\.h' | xargs touch .

unit: $(units) $(fuzzers)
	@./run $^

# The scripts under host/ find the command and the helpers on PATH. SUITES picks some.
PROGRAMS ?= $(or $(KTRAIL_OUT),$(top)/build)/$(shell uname -m)-programs
on_host	= PATH=$(PROGRAMS)/tools:$(PROGRAMS)/helpers:$$PATH
scripts	= $(filter-out %lib.sh,$(wildcard $(patsubst %,$(1)/%.sh,$(or $(SUITES),*))))

host-programs:
	@mkdir -p $(PROGRAMS)/tools
	@flock $(PROGRAMS).lock $(MAKE) -s -C $(top)/tools O=$(PROGRAMS)/tools
	@flock $(PROGRAMS).lock $(MAKE) -s O=$(PROGRAMS)/helpers helpers

host: $(if $(call scripts,host),host-programs)
	@$(if $^,$(on_host) ./run $(call scripts,host))

host-peers: $(if $(call scripts,host/peers),host-programs)
	@$(if $^,$(on_host) ./run $(call scripts,host/peers))

# RECORDINGS is the folder that recordings/run has had a guest fill.
host-recordings: host-programs
	@$(on_host) ./run recordings/judge.sh

fuzz:
	@$(top)/scripts/need-packages clang-22 libclang-rt-22-dev
	@$(MAKE) O=$(O)/libfuzzer CC=clang-22 CFLAGS='-O2 -g -w -fsanitize=fuzzer -DLIBFUZZER' run-fuzzers

run-fuzzers: $(fuzzers)
	@set -e; cd $(O); for fuzzer in $^; do $$fuzzer -max_total_time=$(FUZZ_SECONDS) -verbosity=0; done

bench-host: $(if $(SUITES),$(filter $(SUITES:%=$(O)/bench/%),$(benches)),$(benches)) | host-programs
	@set -e; for bench in $^ $(call scripts,host/bench); do $(on_host) $$bench; done

modules:
	$(MAKE) -C $(top) KDIR=$(KDIR) all
	set -e; for dir in modules $(top)/samples/*; do \
		$(MAKE) -C $(KDIR) M=$$(realpath $$dir) KTRAIL_DIR=$(top) \
			KBUILD_EXTRA_SYMBOLS=$(top)/Module.symvers modules; \
	done

# Suites that name their guest or their kernels are for the throw-away guests only.
run_tests: all
	@PATH=$(O):$(top)/tools:$$PATH JOBS=1 ./run \
		$$(grep -LE '^# (guest|kernels):' $(call scripts,ktrail))

clean:
	rm -rf $(O)

.PHONY: all helpers programs unit host-programs host host-peers host-recordings fuzz run-fuzzers bench-host modules \
	run_tests clean
