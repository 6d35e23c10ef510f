# SPDX-License-Identifier: GPL-2.0-only

obj-m += ktrail.o
ktrail-y += $(addprefix kernel/ring/, writer.o pages.o reader.o decode.o)
ktrail-y += $(addprefix kernel/core/, module.o instance.o buffer.o area.o write.o wait.o reader.o \
	clock.o options.o plugin.o tracer.o pids.o tasks.o probe.o errors.o borrow.o \
	modules.o trigger.o btf.o btf_parse.o)
ktrail-y += $(addprefix kernel/functions/, table.o match.o set.o hook.o triggers.o)
ktrail-y += $(addprefix kernel/events/, catalog.o format.o layout.o state.o select.o emit.o \
	generic.o expand.o print.o filter_parse.o filter_match.o filters.o triggers.o)
ktrail-y += $(addprefix kernel/events/native/, sched.o irq.o memory.o system.o)
ktrail-y += $(addprefix kernel/export/, records.o pages.o formats.o)
ktrail-y += $(addprefix kernel/text/, put.o symbols.o columns.o payload.o header.o text.o)
ktrail-y += $(addprefix kernel/fs/, super.o inode.o file.o split.o words.o tree.o about.o buffer_files.o \
	tracer_files.o filter_files.o pid_files.o knob_files.o trace_file.o marker.o \
	raw_file.o event_files.o format_files.o setting_files.o stat_files.o)
ktrail-y += $(addprefix kernel/stack/, table.o capture.o $(if $(CONFIG_UNWINDER_ORC),orc.o,generic.o))

obj-m += ktrail_function.o
ktrail_function-y += $(addprefix kernel/tracers/function/, module.o function.o)
ktrail_function-y += $(addprefix kernel/tracers/function/, returns.o fprobe.o kretprobe.o graph.o \
	graph_text.o profile.o slow.o)

obj-m += ktrail_latency.o
ktrail_latency-y += $(addprefix kernel/tracers/latency/, module.o results.o action.o report.o files.o \
	wakeup.o runners.o exact.o handlers.o sampler.o nmi.o steal.o)

obj-m += ktrail_slab.o
ktrail_slab-y += $(addprefix kernel/tracers/slab/, module.o layout.o caches.o aliases.o intern.o \
	objects.o patterns.o filter.o sources.o stream.o live.o report.o)

obj-m += ktrail_profile.o
ktrail_profile-y += $(addprefix kernel/tracers/profile/, module.o source.o filter.o sample.o user.o \
	wall.o report.o)

obj-m += ktrail_trbe.o
ktrail_trbe-y += $(addprefix kernel/tracers/trbe/, module.o knobs.o files.o status.o watch.o drive.o \
	machine.o buffer.o unit.o store.o $(if $(CONFIG_ARM64),native.o))

ccflags-y += -I$(src)/include -I$(src)/kernel -I$(obj)/kernel

# The tracer must not trace itself.
ccflags-remove-y += $(CC_FLAGS_FTRACE)

include $(src)/kernel/compat/Kbuild.probes

$(addprefix $(obj)/, $(foreach module, $(obj-m:.o=), $($(notdir $(module))-y))): $(probed)
