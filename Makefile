# SPDX-License-Identifier: GPL-2.0-only
#
# The entry points; "make help" lists them. Kbuild describes the modules.

KDIR	?= /lib/modules/$(shell uname -r)/build
PREFIX	?= /usr/local
export DESTDIR PREFIX SUITES JOBS

STOCK_KERNELS	:= 6.12 6.1 6.12-rt 7.3 arm64
PEERS		:= bpftrace linux-perf stress-ng trace-cmd
# The TRBE tests walk through arm64 programs, and compare with OpenCSD's own reader.
TRBE_PEERS	:= gawk gcc-aarch64-linux-gnu libopencsd-bin
GUEST		:= selftests/guest
CPUS		:= $(shell nproc)

MAKEFLAGS += --no-print-directory

all: modules tools ## build the modules for KDIR, and the command

modules:
	@test -d $(KDIR) || { echo "$(KDIR): no kernel headers; install them or set KDIR" >&2; false; }
	$(MAKE) -C $(KDIR) M=$(CURDIR) modules

tools:
	$(MAKE) -C tools

install: tools ## install the command, and the modules through DKMS
	$(MAKE) -C tools install
	packaging/install

uninstall: ## undo install
	packaging/install --undo
	$(MAKE) -C tools uninstall

deb: ## build the Debian packages in build/deb
	@packaging/build-debs

demo: ## trace a workload in a guest
	@$(GUEST)/run -k $(or $(KERNEL),6.12) -- selftests/demo.sh

test: test-unit ## run the unit and host tests, then the suites on KERNEL (default: 6.12:quick)
	@scripts/need-packages trace-cmd
	@$(GUEST)/test selftests/ktrail $(or $(KERNEL),6.12:quick)
	@$(if $(SUITES),,$(if $(KERNEL),$(MAKE) test-recordings))

test-recordings: ## record in a guest, and read the files with TRACE_PROCESSOR and with ktrail
	@selftests/recordings/run $(firstword $(KERNEL) 6.12)

# What the guests need is fetched meanwhile. They wait for it, or meet its error again.
test-unit:
	@$(GUEST)/provision
	@scripts/need-packages $(TRBE_PEERS)
	@$(GUEST)/provision 6.12 source qemu >/dev/null 2>&1 &
	@$(if $(SUITES),,$(MAKE) -j $(CPUS) -C selftests unit)
	@$(MAKE) -j $(CPUS) -C selftests host

test-peers: ## compare with other tracers, on KERNEL (default: 6.12)
	@scripts/need-packages $(PEERS)
	@$(MAKE) -C selftests host-peers
	@$(GUEST)/test selftests/peers $(or $(KERNEL),6.12)

test-install: ## install, use and remove ktrail in a clean Debian guest
	@selftests/install/run

test-all: ## run the suites on every kernel, and test-install
	@selftests/all $(STOCK_KERNELS)

torture: ## everything at once, for MINUTES (10) from SEED, on KERNEL (default: debug 6.12-rt)
	@scripts/need-packages $(PEERS)
	@set -e; seconds=$$((60 * $(or $(MINUTES),10))); for kernel in $(or $(KERNEL),debug 6.12-rt); do \
		$(GUEST)/run -k $$kernel --timeout $$((seconds + 900)) -- env TORTURE_SECONDS=$$seconds \
			TORTURE_SEED=$(or $(SEED),$(shell date +%s)) selftests/ktrail/torture.sh; \
	done

build-all: ## build for every stock kernel
	@set -e; for kernel in $(STOCK_KERNELS); do $(GUEST)/build $$kernel; done

bench: ## count instructions on KERNEL (default: 6.12), then time the ring on this CPU
	@scripts/need-packages $(TRBE_PEERS)
	@$(GUEST)/bench $(or $(KERNEL),6.12)
	@$(MAKE) -C selftests bench-host

lint: ## run every static check, or those named in CHECKS
	@scripts/lint $(CHECKS)

format: ## lay out the C sources
	@scripts/lint reformat

clean: ## remove what was built, but not the cached kernels
	rm -rf build
	$(MAKE) -C tools clean
	$(MAKE) -C selftests clean
	if test -d $(KDIR); then $(MAKE) -C $(KDIR) M=$(CURDIR) clean; fi

help:
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-14s%s\n", $$1, $$2 }' Makefile

.PHONY: all modules tools install uninstall deb demo test test-recordings test-unit test-peers test-install \
	test-all torture build-all bench lint format clean help
