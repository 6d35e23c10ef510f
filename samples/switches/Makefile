# SPDX-License-Identifier: GPL-2.0-only

KERNEL_RELEASE ?= $(shell uname -r)
KDIR ?= /lib/modules/$(KERNEL_RELEASE)/build
# The folder that holds include/ktrail/, and the core's symbols for that kernel.
KTRAIL_DIR ?= /usr/src/ktrail
KTRAIL_SYMBOLS ?= $(KTRAIL_DIR)/Module.symvers

modules clean:
	$(MAKE) -C $(KDIR) M=$(CURDIR) KTRAIL_DIR=$(abspath $(KTRAIL_DIR)) \
		KBUILD_EXTRA_SYMBOLS=$(abspath $(KTRAIL_SYMBOLS)) $@

.PHONY: modules clean
