// SPDX-License-Identifier: GPL-2.0-only
/* What Perfetto 58 has in its configs and ktrail has not, so that it is not taken for a mistake. */
#include "config.h"

/* clang-format off */
#define F(name, number) { #name, number }
#define FIELDS(...) (const struct lacking_field[]){ __VA_ARGS__, {} }

/* A field that config.proto has is found there first. */
static const struct {
	const ProtobufCMessageDescriptor *message;
	const struct lacking_field *fields;
} lacking[] = {
	{ &pf__trace_config__descriptor, FIELDS(
		F(enable_extra_guardrails, 4), F(lockdown_mode, 5), F(producers, 6),
		F(statsd_metadata, 7), F(guardrail_overrides, 11), F(deferred_start, 12),
		F(flush_timeout_ms, 14), F(notify_traceur, 16), F(allow_user_build_tracing, 19),
		F(builtin_data_sources, 20), F(data_source_stop_timeout_ms, 23),
		F(incident_report_config, 25), F(trace_uuid_msb, 27), F(trace_uuid_lsb, 28),
		F(bugreport_score, 30), F(statsd_logging, 31), F(trace_filter, 33),
		F(android_report_config, 34), F(cmd_trace_start_delay, 35),
		F(prefer_suspend_clock_for_duration, 36), F(bugreport_filename, 38),
		F(session_semaphores, 39), F(priority_boost, 40), F(exclusive_prio, 41),
		F(trace_all_machines, 43), F(write_flush_mode, 44), F(fflush_post_write, 45),
		F(trace_attributes, 48)) },
	{ &pf__buffer_config__descriptor, FIELDS(
		F(transfer_on_clone, 5), F(clear_before_clone, 6), F(experimental_mode, 8)) },
	{ &pf__trigger_rule__descriptor, FIELDS(
		F(producer_name_regex, 2), F(skip_probability, 5)) },
	{ &pf__data_source__descriptor, FIELDS(
		F(producer_name_filter, 2), F(producer_name_regex_filter, 3),
		F(machine_name_filter, 4)) },
	{ &pf__data_source_config__descriptor, FIELDS(
		F(trace_duration_ms, 3), F(tracing_session_id, 4), F(enable_extra_guardrails, 6),
		F(stop_timeout_ms, 7), F(session_initiator, 8), F(priority_boost, 10),
		F(protovm_config, 12), F(chrome_config, 101), F(inode_file_config, 102),
		F(android_power_config, 106), F(android_log_config, 107),
		F(gpu_counter_config, 108), F(packages_list_config, 109), F(java_hprof_config, 110),
		F(vulkan_memory_config, 112), F(android_polled_state_config, 114),
		F(interceptor_config, 115), F(android_game_intervention_list_config, 116),
		F(statsd_tracing_config, 117), F(android_system_property_config, 118),
		F(system_info_config, 119), F(network_packet_trace_config, 120),
		F(surfaceflinger_layers_config, 121), F(prefer_suspend_clock_for_duration, 122),
		F(surfaceflinger_transactions_config, 123),
		F(android_sdk_sysprop_guard_config, 124), F(etw_config, 125),
		F(protolog_config, 126), F(v8_config, 127), F(android_input_event_config, 128),
		F(pixel_modem_config, 129), F(windowmanager_config, 130),
		F(chromium_system_metrics, 131), F(kernel_wakelocks_config, 132),
		F(gpu_renderstages_config, 133), F(chromium_histogram_samples, 134),
		F(app_wakelocks_config, 135), F(frozen_ftrace_config, 136),
		F(cpu_per_uid_config, 137), F(user_list_config, 138), F(inputmethod_config, 139),
		F(android_aflags_config, 140), F(journald_config, 141),
		F(display_video_config, 142), F(chromium_stack_sampling_profiler, 143),
		F(chromium_sampling_heap_profiler, 144), F(qnx_config, 150),
		F(for_testing, 1001)) },
	{ &pf__ftrace_config__descriptor, FIELDS(
		F(atrace_categories, 2), F(atrace_apps, 3),
		F(initialize_ksyms_synchronously_for_testing, 14), F(throttle_rss_stat, 15),
		F(disable_generic_events, 16), F(ksyms_mem_policy, 17), F(syscall_events, 18),
		F(print_filter, 22), F(preserve_ftrace_buffer, 23), F(use_monotonic_raw_clock, 24),
		F(instance_name, 25), F(atrace_categories_prefer_sdk, 28), F(kprobe_events, 30),
		F(debug_ftrace_abi, 31), F(denser_generic_event_encoding, 32),
		F(atrace_userspace_only, 34), F(tracefs_options, 36)) },
	{ &pf__process_stats_config__descriptor, FIELDS(
		F(quirks, 1), F(proc_stats_cache_ttl_ms, 6), F(resolve_process_fds, 9),
		F(scan_smaps_rollup, 10), F(record_process_age, 11),
		F(record_process_dmabuf_rss, 13), F(skip_main_thread_message, 14)) },
	{ &pf__sys_stats_config__descriptor, FIELDS(
		F(devfreq_period_ms, 7), F(cpufreq_period_ms, 8), F(buddyinfo_period_ms, 9),
		F(diskstat_period_ms, 10), F(psi_period_ms, 11), F(thermal_period_ms, 12),
		F(cpuidle_period_ms, 13), F(gpufreq_period_ms, 14), F(slab_period_ms, 15)) },
	{ &pf__perf_event_config__descriptor, FIELDS(
		F(all_cpus, 1), F(sampling_frequency, 2), F(ring_buffer_pages, 3), F(target_pid, 4),
		F(target_cmdline, 5), F(exclude_pid, 6), F(exclude_cmdline, 7),
		F(ring_buffer_read_period_ms, 8), F(remote_descriptor_timeout_ms, 9),
		F(unwind_state_clear_period_ms, 10), F(additional_cmdline_count, 11),
		F(kernel_frames, 12), F(max_daemon_memory_kb, 13), F(max_enqueued_footprint_kb, 17),
		F(target_installed_by, 18), F(followers, 19), F(target_cpu, 20),
		F(ignore_open_failure, 21), F(cpuid, 22)) },
	{ &pf__track_event_config__descriptor, FIELDS(
		F(disabled_tags, 3), F(enabled_tags, 4), F(disable_incremental_timestamps, 5),
		F(timestamp_unit_multiplier, 6), F(filter_debug_annotations, 7),
		F(enable_thread_time_sampling, 8), F(filter_dynamic_event_names, 9),
		F(thread_time_subsampling_ns, 10)) },
	{ &pf__heapprofd_config__descriptor, FIELDS(
		F(all, 5), F(skip_symbol_prefix, 7), F(shmem_size_bytes, 8), F(block_client, 9),
		F(no_startup, 10), F(no_running, 11), F(dump_at_max, 13),
		F(block_client_timeout_us, 14), F(min_anonymous_memory_kb, 15),
		F(max_heapprofd_memory_kb, 16), F(max_heapprofd_cpu_secs, 17),
		F(disable_fork_teardown, 18), F(disable_vfork_detection, 19), F(heaps, 20),
		F(all_heaps, 21), F(heap_sampling_intervals, 22), F(stream_allocations, 23),
		F(adaptive_sampling_shmem_threshold, 24),
		F(adaptive_sampling_max_sampling_interval_bytes, 25), F(target_installed_by, 26),
		F(exclude_heaps, 27)) },
	{ &pf__continuous_dump_config__descriptor, FIELDS(
		F(dump_phase_ms, 5)) },
	{ &pf__timebase__descriptor, FIELDS(
		F(tracepoint, 3), F(raw_event, 5), F(poll_period_ms, 6), F(name, 10),
		F(timestamp_clock, 11), F(modifiers, 12)) },
	{ &pf__scope__descriptor, FIELDS(
		F(exclude_pid, 3), F(exclude_cmdline, 4), F(additional_cmdline_count, 5),
		F(process_shard_count, 6)) },
};

/* clang-format on */

const struct lacking_field *config_lacking_fields(const ProtobufCMessageDescriptor *message)
{
	static const struct lacking_field none;

	for (size_t i = 0; i < ARRAY_SIZE(lacking); i++) {
		if (lacking[i].message == message)
			return lacking[i].fields;
	}
	return &none;
}

char *config_lacking_field(const ProtobufCMessageDescriptor *message, unsigned int number)
{
	for (const struct lacking_field *field = config_lacking_fields(message); field->name;
	     field++) {
		if (field->number == number)
			return xasprintf("%s", field->name);
	}
	return xasprintf("field %u of %s", number, message->short_name);
}
