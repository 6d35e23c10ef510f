# SPDX-License-Identifier: GPL-2.0-only
#
#   make [O=DIR] [CC=...] [PKG_CONFIG=...]      build DIR/ktrail and DIR/libktrail/
#   make install|uninstall [DESTDIR=] [PREFIX=] the command, the library and their manuals

include compiler.mk

O		?= .
PREFIX		?= /usr/local
LIBDIR		?= $(PREFIX)/lib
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
preloaded	:= $(wildcard heap/preload/*.c) programs/lane.c programs/protocol.c
# DIR/NAME.proto gives "DIR/NAME.pb-c.h", and the code behind it.
protos		:= $(patsubst %.proto,$(O)/obj/%.pb-c,$(wildcard */*.proto))
generated	:= $(protos:=.h) $(O)/obj/query/syscalls.gen.h $(O)/obj/libdir.h
objects		:= $(sources:%.c=$(O)/obj/%.o) $(protos:=.o)
pages		:= $(wildcard man/*.8)

# Hidden, or a function of ours would take the place of a library's that has the same name.
FLAGS = $(DIALECT) -fvisibility=hidden -DKTRAIL_VERSION='"$(version)"' -I. -I../include \
	-I$(O)/obj -Wall -Wextra -Wmissing-prototypes -Wshadow -Wno-unused-parameter $(WERROR) \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(libraries)))

all: $(O)/ktrail $(O)/libktrail-heap.so sdk

include sdk/Makefile.inc

$(O)/ktrail: $(objects)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(shell $(PKG_CONFIG) --libs $(libraries)) \
		-liberty -lm $(LDLIBS)

$(O)/obj/%.o: %.c Makefile ../dkms.conf | libraries $(generated)
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# It has its own libgcc, whose unwinder then shares no lock with the program's.
$(O)/libktrail-heap.so: $(preloaded:%.c=$(O)/obj/%.pic.o)
	$(CC) -shared -static-libgcc $(CFLAGS) $(LDFLAGS) -Wl,-z,now,-z,defs -o $@ $^ -lm

$(O)/obj/%.pic.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(FLAGS) $(CPPFLAGS) $(CFLAGS) -fPIC -fasynchronous-unwind-tables -MMD -MP -c -o $@ $<

# "make install" may be given another LIBDIR than "make" was.
$(O)/obj/libdir.h: FORCE
	@mkdir -p $(@D)
	@echo '#define KTRAIL_LIBDIR "$(LIBDIR)"' >$@.new
	@cmp -s $@.new $@ && rm $@.new || mv $@.new $@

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

install: all install-sdk
	install -D -m 755 -t $(bindir) $(O)/ktrail
	install -D -m 644 -t $(libdir)/ktrail $(O)/libktrail-heap.so
	install -D -m 644 -t $(mandir) $(pages)
	install -D -m 644 completion.bash $(completiondir)/ktrail

uninstall: uninstall-sdk
	rm -f $(bindir)/ktrail $(pages:man/%=$(mandir)/%) $(completiondir)/ktrail
	rm -rf $(libdir)/ktrail

clean:
	rm -rf $(O)/ktrail $(O)/obj $(O)/libktrail $(O)/libktrail-heap.so

-include $(objects:.o=.d) $(preloaded:%.c=$(O)/obj/%.pic.d)

.SECONDARY: $(protos:=.c)
.PHONY: FORCE all libraries install uninstall clean
