# SPDX-License-Identifier: GPL-2.0-only
#
# The compiler and the dialect of every program. The modules have their kernel's.

ifeq ($(origin CC),default)
found_compiler := $(shell $(dir $(lastword $(MAKEFILE_LIST)))../scripts/compiler)
CC = $(or $(found_compiler),$(error ktrail needs GCC 16, or else Clang 22 (on Debian 12: apt install clang-22)))
endif

DIALECT := -std=gnu23 -D_GNU_SOURCE
