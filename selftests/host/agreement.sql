-- SPDX-License-Identifier: GPL-2.0-only
--
-- Queries that give the same rows in ktrail and in Perfetto's trace processor, on any trace.
-- Each is named by the comment before it, and has one column. None shows a utid, a upid or
-- the id of a track, which mean nothing outside one reader.
--
-- They step round the quirks of version 47: it mixes up "int" and "uint" between equal sets of
-- arguments, takes an event's flags for a nameless event, and knows neither steal time nor the
-- function of a work item that ends or is activated, nor the name of a work queue. Its interrupts'
-- counters all have one name.

-- processes
SELECT json_array(p.pid, p.name, p.cmdline, p.uid, p.start_ts, p.end_ts, parent.pid)
FROM process p LEFT JOIN process parent ON parent.upid = p.parent_upid

-- threads
SELECT json_array(tid, t.name, t.start_ts, t.end_ts, is_main_thread, pid, p.start_ts)
FROM thread t LEFT JOIN process p USING (upid)

-- sched_slices
SELECT json_array(ts, dur, cpu, tid, start_ts, end_state, priority)
FROM sched_slice JOIN thread USING (utid)

-- time_by_cpu
SELECT json_array(cpu, count(*), sum(dur), max(ts_end)) FROM sched GROUP BY cpu

-- time_by_name
SELECT json_array(name, count(*), sum(dur)) FROM sched_slice JOIN thread USING (utid) GROUP BY name

-- time_by_process
SELECT json_array(pid, sum(dur)) FROM sched_slice JOIN thread USING (utid) JOIN process USING (upid)
GROUP BY upid

-- longest_runs
SELECT json_array(ts, dur) FROM sched_slice WHERE utid != 0 ORDER BY dur DESC, ts LIMIT 10

-- thread_states
SELECT json_array(ts, dur, cpu, t.tid, state, io_wait, blocked_function, waker.tid, irq_context)
FROM thread_state s JOIN thread t USING (utid) LEFT JOIN thread waker ON waker.utid = waker_utid

-- wakers_states
SELECT json_array(s.ts, waker.ts, waker.state)
FROM thread_state s JOIN thread_state waker ON waker.id = s.waker_id

-- time_by_state
SELECT json_array(state, count(*), sum(dur)) FROM thread_state GROUP BY state

-- slices
SELECT json_array(s.ts, s.dur, s.category, s.name, s.depth, parent.ts, parent.name)
FROM slice s LEFT JOIN slice parent ON parent.id = s.parent_id

-- slices_of_threads
SELECT json_array(ts, s.name, tid)
FROM slice s JOIN thread_track t ON t.id = track_id JOIN thread USING (utid)

-- slices_of_processes
SELECT json_array(ts, s.name, t.name, pid)
FROM slice s JOIN process_track t ON t.id = track_id JOIN process USING (upid)

-- slices_of_cpus
SELECT json_array(ts, s.name, t.name, cpu) FROM slice s JOIN cpu_track t ON t.id = track_id

-- slices_by_track
SELECT json_array(t.name, count(*), sum(dur)) FROM slice JOIN track t ON t.id = track_id
GROUP BY t.name

-- arguments_of_slices
SELECT json_array(ts, name, flat_key, key, int_value, string_value, real_value,
	replace(value_type, 'uint', 'int'), display_value)
FROM slice JOIN args USING (arg_set_id) WHERE key NOT GLOB 'legacy_*'

-- flows
SELECT json_array(source.ts, source.name, target.ts, target.name)
FROM flow JOIN slice source ON source.id = slice_out JOIN slice target ON target.id = slice_in

-- counters
SELECT json_array(ts, substr(name, 1, instr(name || ' (id: ', ' (id: ') - 1), unit, value)
FROM counter JOIN counter_track t ON t.id = track_id WHERE name != 'cpu.times.steal_ns'

-- counters_of_processes
SELECT json_array(pid, t.name, count(*), min(value), max(value))
FROM counter JOIN process_counter_track t ON t.id = track_id JOIN process USING (upid) GROUP BY t.id

-- counters_of_threads
SELECT json_array(tid, t.name, count(*), max(value))
FROM counter JOIN thread_counter_track t ON t.id = track_id JOIN thread USING (utid) GROUP BY t.id

-- counters_of_cpus
SELECT json_array(cpu, name, count(*), max(value))
FROM counter JOIN cpu_counter_track t ON t.id = track_id
WHERE name != 'cpu.times.steal_ns' GROUP BY t.id

-- samples
SELECT json_array(ts, tid, cpu, cpu_mode, unwind_error, depth, f.name)
FROM perf_sample JOIN thread USING (utid)
LEFT JOIN stack_profile_callsite c ON c.id = callsite_id
LEFT JOIN stack_profile_frame f ON f.id = frame_id

-- stacks_of_samples
WITH RECURSIVE path(id, text) AS (
	SELECT c.id, name FROM stack_profile_callsite c JOIN stack_profile_frame f ON f.id = frame_id
	WHERE parent_id IS NULL
	UNION ALL
	SELECT c.id, text || '/' || name FROM path
	JOIN stack_profile_callsite c ON parent_id = path.id
	JOIN stack_profile_frame f ON f.id = frame_id)
SELECT json_array(text, count(*)) FROM perf_sample JOIN path ON path.id = callsite_id GROUP BY text

-- frames
SELECT DISTINCT json_array(f.name, rel_pc, m.name, build_id, start, "end", exact_offset)
FROM stack_profile_frame f JOIN stack_profile_mapping m ON m.id = mapping

-- heap
SELECT json_array(ts, pid, heap_name, f.name, depth, sum(count), sum(size))
FROM heap_profile_allocation JOIN process USING (upid)
JOIN stack_profile_callsite c ON c.id = callsite_id JOIN stack_profile_frame f ON f.id = frame_id
GROUP BY ts, pid, heap_name, f.name, depth, size > 0

-- kernel_events
SELECT json_array(ts, e.name, cpu, tid, common_flags) FROM ftrace_event e JOIN thread USING (utid)
WHERE e.name IS NOT NULL

-- arguments_of_events
SELECT json_array(name, key, int_value, string_value, count(*))
FROM ftrace_event JOIN args USING (arg_set_id)
WHERE name NOT IN ('workqueue_execute_end', 'workqueue_activate_work') AND key != 'workqueue'
GROUP BY name, key, int_value, string_value

-- extracted_arguments
SELECT json_array(extract_arg(arg_set_id, 'next_comm'), count(*))
FROM ftrace_event WHERE name = 'sched_switch' GROUP BY extract_arg(arg_set_id, 'next_comm')

-- stats
SELECT json_array(name, idx, value) FROM stats
WHERE value AND name IN ('compact_sched_switch_skipped', 'compact_sched_waking_skipped',
	'ftrace_packet_before_tracing_start', 'ftrace_cpu_has_data_loss', 'ftrace_cpu_overrun_delta',
	'ftrace_cpu_read_events_delta', 'mismatched_sched_switch_tids', 'misplaced_end_event',
	'perf_cpu_lost_records', 'systrace_parse_failure', 'traced_buf_chunks_overwritten')

-- bounds
SELECT json_array(start_ts, end_ts) FROM trace_bounds
