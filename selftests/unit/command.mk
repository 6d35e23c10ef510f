# SPDX-License-Identifier: GPL-2.0-only

command_programs := $(addprefix $(O)/unit/command_, parse text printer)
command_lib = $(addprefix $(top)/tools/lib/, buf.c util.c $(1))

$(command_programs): FLAGS += -I$(top)/tools
$(O)/unit/command_parse: $(call command_lib, parse.c events.c)
$(O)/unit/command_text: $(call command_lib, escape.c json.c)
$(O)/unit/command_printer: $(call command_lib, escape.c json.c fields.c printer.c)
$(O)/unit/command_printer: FLAGS += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags libtraceevent))
$(O)/unit/command_printer: LDLIBS += $(shell pkg-config --libs libtraceevent)
