# SPDX-License-Identifier: GPL-2.0-only
#
#   make [O=DIR] [CC=...] [PKG_CONFIG=...]      build DIR/ktrail
#   make install|uninstall [DESTDIR=] [PREFIX=] the command, its manual and its completion

O		?= .
PREFIX		?= /usr/local
PKG_CONFIG	?= pkg-config
PROTOC_C	?= protoc-c
CFLAGS		?= -O2 -g
# WERROR= builds with a compiler whose warnings are newer than this code.
WERROR		?= -Werror

bindir		= $(DESTDIR)$(PREFIX)/bin
mandir		= $(DESTDIR)$(PREFIX)/share/man/man8
completiondir	= $(DESTDIR)$(PREFIX)/share/bash-completion/completions

version		:= $(shell sed -n 's/^PACKAGE_VERSION="\(.*\)"/\1/p' ../dkms.conf)
libraries	:= libdw libedit libelf libkmod libprotobuf-c libtraceevent libzstd sqlite3 zlib
sources		:= main.c $(wildcard */*.c)
# DIR/NAME.proto gives "DIR/NAME.pb-c.h", and the code behind it.
protos		:= $(patsubst %.proto,$(O)/obj/%.pb-c,$(wildcard */*.proto))
generated	:= $(protos:=.h) $(O)/obj/query/syscalls.gen.h
objects		:= $(sources:%.c=$(O)/obj/%.o) $(protos:=.o)
pages		:= $(wildcard man/*.8)

# Hidden, or a function of ours would take the place of a library's that has the same name.
FLAGS = -std=gnu11 -fvisibility=hidden -D_GNU_SOURCE -DKTRAIL_VERSION='"$(version)"' -I. -I$(O)/obj \
	-Wall -Wextra -Wmissing-prototypes -Wshadow -Wno-unused-parameter $(WERROR) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(libraries)))

all: $(O)/ktrail

$(O)/ktrail: $(objects)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(shell $(PKG_CONFIG) --libs $(libraries)) \
		-liberty $(LDLIBS)

$(O)/obj/%.o: %.c Makefile ../dkms.conf | libraries $(generated)
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(O)/obj/flame/picture.o: flame/flame.css flame/flame.js
$(O)/obj/query/database.o: query/views.sql
$(O)/obj/query/report.o: query/report.css query/report.sql
$(O)/obj/query/chrome.o: query/export.sql

$(O)/obj/%.pb-c.c $(O)/obj/%.pb-c.h: %.proto | libraries
	@mkdir -p $(@D)
	$(PROTOC_C) --c_out=$(O)/obj $<

$(O)/obj/%.pb-c.o: $(O)/obj/%.pb-c.c | $(generated)
	$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(O)/obj/query/syscalls.gen.h:
	@mkdir -p $(@D)
	echo '#include <sys/syscall.h>' | $(CC) $(CPPFLAGS) -dM -E - | \
		sed -n 's/^#define SYS_\([a-z0-9_]*\) .*/[SYS_\1] = "\1",/p' >$@

libraries:
	@$(PKG_CONFIG) --exists $(libraries) && command -v $(PROTOC_C) >/dev/null || { \
		echo >&2 "ktrail needs $(PROTOC_C) and $(libraries)" \
		"(on Debian: apt install pkgconf protobuf-c-compiler" $$(cat packages)")"; false; }

sparse: $(generated)
	@for source in $(sources); do \
		sparse -Wsparse-error $(FLAGS) $$source || exit; \
	done

install: all
	install -D -m 755 -t $(bindir) $(O)/ktrail
	install -D -m 644 -t $(mandir) $(pages)
	install -D -m 644 completion.bash $(completiondir)/ktrail

uninstall:
	rm -f $(bindir)/ktrail $(pages:man/%=$(mandir)/%) $(completiondir)/ktrail

clean:
	rm -rf $(O)/ktrail $(O)/obj

-include $(objects:.o=.d)

.SECONDARY: $(protos:=.c)
.PHONY: all libraries sparse install uninstall clean
