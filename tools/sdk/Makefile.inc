# SPDX-License-Identifier: GPL-2.0-only
#
# libktrail. Both libraries are built from the amalgamation, so that all three are one code.

sdk		:= $(O)/libktrail
sdk_soname	:= libktrail.so.0
sdk_sources	:= $(addprefix lib/, util.c buf.c dict.c) \
	$(addprefix perfetto/, wire.c writer.c tracks.c) \
	$(addprefix programs/, categories.c convert.c drain.c lane.c protocol.c) $(wildcard sdk/lib/*.c)
sdk_headers	:= ../include/ktrail/sdk.h $(wildcard sdk/*.h sdk/lib/*.h programs/*.h) \
	$(addprefix lib/, util.h buf.h dict.h) $(addprefix perfetto/, fields.h wire.h writer.h)

libdir		= $(DESTDIR)$(LIBDIR)
includedir	= $(DESTDIR)$(PREFIX)/include/ktrail
amalgamationdir	= $(DESTDIR)$(PREFIX)/share/ktrail

sdk: $(sdk)/$(sdk_soname) $(sdk)/libktrail.a

$(sdk)/ktrail.c: sdk/amalgamate $(sdk_sources) $(sdk_headers)
	@mkdir -p $(@D)
	cp ../include/ktrail/sdk.h $(sdk)/ktrail.h
	sdk/amalgamate $(sdk_sources) >$@.new
	mv $@.new $@

$(sdk)/ktrail.o: $(sdk)/ktrail.c
	$(CC) $(DIALECT) -Wall -Wextra $(WERROR) -fPIC -fno-semantic-interposition \
		$(CPPFLAGS) $(CFLAGS) -c -o $@ $<

# Its thread and its hooks on fork() and on threads' exits outlast any dlclose().
$(sdk)/$(sdk_soname): $(sdk)/ktrail.o sdk/libktrail.map
	$(CC) -shared -pthread $(CFLAGS) $(LDFLAGS) -o $@ $< \
		-Wl,-soname,$(sdk_soname),--version-script,sdk/libktrail.map,-z,nodelete,-z,now,-z,defs
	ln -sf $(sdk_soname) $(sdk)/libktrail.so

$(sdk)/libktrail.a: $(sdk)/ktrail.o
	$(AR) rcsD $@ $<

install-sdk: sdk
	install -D -m 644 -t $(libdir) $(sdk)/$(sdk_soname) $(sdk)/libktrail.a
	ln -sf $(sdk_soname) $(libdir)/libktrail.so
	install -D -m 644 -t $(includedir) ../include/ktrail/sdk.h
	install -D -m 644 -t $(amalgamationdir) $(sdk)/ktrail.c $(sdk)/ktrail.h
	install -d $(libdir)/pkgconfig
	sed 's|@PREFIX@|$(PREFIX)|; s|@LIBDIR@|$(LIBDIR)|; s|@VERSION@|$(version)|' sdk/ktrail.pc.in \
		>$(libdir)/pkgconfig/ktrail.pc
	ln -sf ktrail.pc $(libdir)/pkgconfig/libktrail.pc
	$(refresh_libraries)

uninstall-sdk:
	rm -f $(addprefix $(libdir)/, $(sdk_soname) libktrail.so libktrail.a pkgconfig/ktrail.pc \
		pkgconfig/libktrail.pc)
	rm -rf $(includedir) $(amalgamationdir)
	$(refresh_libraries)

refresh_libraries = $(if $(DESTDIR),,[ "$$(id -u)" != 0 ] || /sbin/ldconfig)

.PHONY: sdk install-sdk uninstall-sdk
