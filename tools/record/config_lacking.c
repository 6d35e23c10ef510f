// SPDX-License-Identifier: GPL-2.0-only
/* What Perfetto 58 has in its configs and ktrail has not, so that it is not taken for a mistake. */
#include <stdlib.h>
#include <string.h>

#include "config.h"

/* A field that config.proto has is found there first. */
/* clang-format off */
static const struct {
	const ProtobufCMessageDescriptor *message;
	const char *fields; /* "NAME=NUMBER ", for each */
} lacking[] = {
	{ &pf__trace_config__descriptor,
	  "enable_extra_guardrails=4 lockdown_mode=5 producers=6 statsd_metadata=7 "
	  "guardrail_overrides=11 deferred_start=12 flush_timeout_ms=14 notify_traceur=16 "
	  "allow_user_build_tracing=19 builtin_data_sources=20 data_source_stop_timeout_ms=23 "
	  "incident_report_config=25 trace_uuid_msb=27 trace_uuid_lsb=28 bugreport_score=30 "
	  "statsd_logging=31 trace_filter=33 android_report_config=34 cmd_trace_start_delay=35 "
	  "prefer_suspend_clock_for_duration=36 bugreport_filename=38 session_semaphores=39 "
	  "priority_boost=40 exclusive_prio=41 trace_all_machines=43 write_flush_mode=44 "
	  "fflush_post_write=45 trace_attributes=48 " },
	{ &pf__buffer_config__descriptor,
	  "transfer_on_clone=5 clear_before_clone=6 experimental_mode=8 " },
	{ &pf__trigger_rule__descriptor,
	  "producer_name_regex=2 skip_probability=5 " },
	{ &pf__data_source__descriptor,
	  "producer_name_filter=2 producer_name_regex_filter=3 machine_name_filter=4 " },
	{ &pf__data_source_config__descriptor,
	  "trace_duration_ms=3 tracing_session_id=4 enable_extra_guardrails=6 stop_timeout_ms=7 "
	  "session_initiator=8 priority_boost=10 protovm_config=12 "
	  "chrome_config=101 inode_file_config=102 "
	  "android_power_config=106 android_log_config=107 gpu_counter_config=108 "
	  "packages_list_config=109 java_hprof_config=110 vulkan_memory_config=112 "
	  "android_polled_state_config=114 interceptor_config=115 "
	  "android_game_intervention_list_config=116 statsd_tracing_config=117 "
	  "android_system_property_config=118 system_info_config=119 "
	  "network_packet_trace_config=120 surfaceflinger_layers_config=121 "
	  "prefer_suspend_clock_for_duration=122 surfaceflinger_transactions_config=123 "
	  "android_sdk_sysprop_guard_config=124 etw_config=125 protolog_config=126 "
	  "v8_config=127 android_input_event_config=128 pixel_modem_config=129 "
	  "windowmanager_config=130 chromium_system_metrics=131 kernel_wakelocks_config=132 "
	  "gpu_renderstages_config=133 chromium_histogram_samples=134 app_wakelocks_config=135 "
	  "frozen_ftrace_config=136 cpu_per_uid_config=137 user_list_config=138 "
	  "inputmethod_config=139 android_aflags_config=140 journald_config=141 "
	  "display_video_config=142 chromium_stack_sampling_profiler=143 "
	  "chromium_sampling_heap_profiler=144 qnx_config=150 "
	  "for_testing=1001 " },
	{ &pf__ftrace_config__descriptor,
	  "atrace_categories=2 atrace_apps=3 initialize_ksyms_synchronously_for_testing=14 "
	  "throttle_rss_stat=15 disable_generic_events=16 ksyms_mem_policy=17 syscall_events=18 "
	  "print_filter=22 preserve_ftrace_buffer=23 use_monotonic_raw_clock=24 "
	  "instance_name=25 atrace_categories_prefer_sdk=28 kprobe_events=30 "
	  "debug_ftrace_abi=31 denser_generic_event_encoding=32 atrace_userspace_only=34 "
	  "tracefs_options=36 " },
	{ &pf__process_stats_config__descriptor,
	  "quirks=1 proc_stats_cache_ttl_ms=6 resolve_process_fds=9 scan_smaps_rollup=10 "
	  "record_process_age=11 record_process_dmabuf_rss=13 skip_main_thread_message=14 " },
	{ &pf__sys_stats_config__descriptor,
	  "devfreq_period_ms=7 cpufreq_period_ms=8 buddyinfo_period_ms=9 diskstat_period_ms=10 "
	  "psi_period_ms=11 thermal_period_ms=12 cpuidle_period_ms=13 gpufreq_period_ms=14 "
	  "slab_period_ms=15 " },
	{ &pf__perf_event_config__descriptor,
	  "all_cpus=1 sampling_frequency=2 ring_buffer_pages=3 target_pid=4 target_cmdline=5 "
	  "exclude_pid=6 exclude_cmdline=7 ring_buffer_read_period_ms=8 "
	  "remote_descriptor_timeout_ms=9 unwind_state_clear_period_ms=10 "
	  "additional_cmdline_count=11 kernel_frames=12 max_daemon_memory_kb=13 "
	  "max_enqueued_footprint_kb=17 target_installed_by=18 followers=19 target_cpu=20 "
	  "ignore_open_failure=21 cpuid=22 " },
	{ &pf__track_event_config__descriptor,
	  "disabled_tags=3 enabled_tags=4 disable_incremental_timestamps=5 "
	  "timestamp_unit_multiplier=6 filter_debug_annotations=7 enable_thread_time_sampling=8 "
	  "filter_dynamic_event_names=9 thread_time_subsampling_ns=10 " },
	{ &pf__heapprofd_config__descriptor,
	  "all=5 skip_symbol_prefix=7 shmem_size_bytes=8 block_client=9 no_startup=10 "
	  "no_running=11 dump_at_max=13 block_client_timeout_us=14 min_anonymous_memory_kb=15 "
	  "max_heapprofd_memory_kb=16 max_heapprofd_cpu_secs=17 disable_fork_teardown=18 "
	  "disable_vfork_detection=19 heaps=20 all_heaps=21 heap_sampling_intervals=22 "
	  "stream_allocations=23 adaptive_sampling_shmem_threshold=24 "
	  "adaptive_sampling_max_sampling_interval_bytes=25 target_installed_by=26 "
	  "exclude_heaps=27 " },
	{ &pf__continuous_dump_config__descriptor,
	  "dump_phase_ms=5 " },
	{ &pf__timebase__descriptor,
	  "tracepoint=3 raw_event=5 poll_period_ms=6 name=10 timestamp_clock=11 modifiers=12 " },
	{ &pf__scope__descriptor,
	  "exclude_pid=3 exclude_cmdline=4 additional_cmdline_count=5 process_shard_count=6 " },
};

/* clang-format on */

void config_lacking_fields(const ProtobufCMessageDescriptor *message, struct strlist *fields)
{
	for (size_t i = 0; i < ARRAY_SIZE(lacking); i++) {
		if (lacking[i].message == message)
			strlist_split(fields, lacking[i].fields, " ");
	}
}

char *config_lacking_field(const ProtobufCMessageDescriptor *message, unsigned int number)
{
	struct strlist fields = {};
	char *name = NULL;

	config_lacking_fields(message, &fields);
	for (size_t i = 0; !name && i < fields.count; i++) {
		const char *field = fields.items[i], *equals = strchr(field, '=');

		if (strtoul(equals + 1, NULL, 10) == number)
			name = xasprintf("%.*s", (int)(equals - field), field);
	}
	strlist_free(&fields);
	return name ?: xasprintf("field %u of %s", number, message->short_name);
}
