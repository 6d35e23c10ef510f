# SPDX-License-Identifier: GPL-2.0-only

KDIR ?= /lib/modules/$(shell uname -r)/build
# The folder that holds ktrail's include/, and its Module.symvers for that kernel.
KTRAIL_DIR ?= /var/lib/dkms/ktrail/kernel-$(shell uname -r)-$(shell uname -m)/plugin

modules clean:
	$(MAKE) -C $(KDIR) M=$(CURDIR) KTRAIL_DIR=$(abspath $(KTRAIL_DIR)) \
		KBUILD_EXTRA_SYMBOLS=$(abspath $(KTRAIL_DIR))/Module.symvers $@

.PHONY: modules clean
