-- SPDX-License-Identifier: GPL-2.0-only

-- Perfetto's

CREATE VIEW sched AS SELECT *, ts + dur AS ts_end FROM sched_slice;
CREATE VIEW trace_bounds AS SELECT trace_start() AS start_ts, trace_end() AS end_ts;

CREATE VIEW thread_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, utid, file_id
FROM all_tracks WHERE type = 'thread_track';

CREATE VIEW process_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, upid, file_id
FROM all_tracks WHERE type = 'process_track';

CREATE VIEW cpu_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, cpu, file_id
FROM all_tracks WHERE type = 'cpu_track';

CREATE VIEW track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, file_id FROM all_tracks;

CREATE VIEW counter_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, unit, description, file_id
FROM all_tracks WHERE type GLOB '*counter_track';

CREATE VIEW thread_counter_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, unit, description, utid, file_id
FROM all_tracks WHERE type = 'thread_counter_track';

CREATE VIEW process_counter_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, unit, description, upid, file_id
FROM all_tracks WHERE type = 'process_counter_track';

CREATE VIEW cpu_counter_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, unit, description, cpu, file_id
FROM all_tracks WHERE type = 'cpu_counter_track';

CREATE VIEW perf_counter_track AS
SELECT id, name, type, parent_id, source_arg_set_id, machine_id, unit, description,
	perf_session_id, cpu, 1 AS is_timebase, file_id
FROM all_tracks WHERE type = 'perf_counter_track';

-- What only ktrail records

CREATE VIEW latency AS
SELECT id, ts, dur, name AS tracer,
	extract_arg(arg_set_id, 'debug.cpu') AS cpu,
	extract_arg(arg_set_id, 'debug.error_ns') AS error_ns,
	extract_arg(arg_set_id, 'debug.tid') AS tid,
	extract_arg(arg_set_id, 'debug.comm') AS comm,
	extract_arg(arg_set_id, 'debug.function') AS function,
	extract_arg(arg_set_id, 'debug.context') AS context,
	extract_arg(arg_set_id, 'debug.waiter_tid') AS waiter_tid,
	extract_arg(arg_set_id, 'debug.waiter_comm') AS waiter_comm,
	extract_arg(arg_set_id, 'debug.stack') AS stack, file_id
FROM slice WHERE category = 'ktrail.latency';

CREATE VIEW slow_call AS
SELECT id, ts, dur, name AS function,
	extract_arg(arg_set_id, 'debug.cpu') AS cpu,
	extract_arg(arg_set_id, 'debug.tid') AS tid, file_id
FROM slice WHERE category = 'ktrail.slow';

CREATE VIEW slab_event AS
SELECT id, ts, name AS kind,
	extract_arg(arg_set_id, 'debug.cpu') AS cpu,
	extract_arg(arg_set_id, 'debug.tid') AS tid,
	extract_arg(arg_set_id, 'debug.cache') AS cache,
	extract_arg(arg_set_id, 'debug.object') AS object,
	extract_arg(arg_set_id, 'debug.call_site') AS call_site,
	extract_arg(arg_set_id, 'debug.bytes_req') AS bytes_req,
	extract_arg(arg_set_id, 'debug.bytes_alloc') AS bytes_alloc,
	extract_arg(arg_set_id, 'debug.gfp_flags') AS gfp_flags,
	extract_arg(arg_set_id, 'debug.via') AS via,
	extract_arg(arg_set_id, 'debug.stack') AS stack, file_id
FROM slice WHERE category = 'ktrail.slab';

CREATE VIEW slab_usage AS
SELECT c.ts, substr(t.name, length('slab.bytes.') + 1) AS cache, CAST(c.value AS INTEGER) AS bytes,
	(SELECT CAST(value AS INTEGER) FROM counter
	 WHERE track_id = o.id AND ts <= c.ts ORDER BY ts DESC LIMIT 1) AS objects, t.file_id
FROM all_tracks t
CROSS JOIN counter c ON c.track_id = t.id
LEFT JOIN all_tracks o ON o.file_id = t.file_id AND
	o.name = 'slab.objects.' || substr(t.name, length('slab.bytes.') + 1)
WHERE t.name GLOB 'slab.bytes.*';

CREATE VIEW slab_allocation AS
SELECT h.id, h.ts, cache.name AS cache, caller.name AS function,
	substr(m.name, 2) AS module, h.callsite_id, h.count, h.size, h.file_id
FROM heap_profile_allocation h
JOIN stack_profile_callsite inner_site ON inner_site.id = h.callsite_id
JOIN stack_profile_frame cache ON cache.id = inner_site.frame_id
LEFT JOIN stack_profile_callsite site ON site.id = inner_site.parent_id
LEFT JOIN stack_profile_frame caller ON caller.id = site.frame_id
LEFT JOIN stack_profile_mapping m ON m.id = caller.mapping
WHERE h.heap_name = 'slab';

-- What --metric and the report are made of. A name that starts with "_" is not listed.

-- What is on a CPU at the end of the trace has run until then. Other slices that have no end were cut by a loss.
CREATE VIEW _running AS
SELECT ts, cpu, utid, file_id, CASE
	WHEN dur >= 0 THEN dur
	WHEN EXISTS (SELECT 1 FROM sched_slice WHERE cpu = s.cpu AND file_id = s.file_id AND id > s.id) THEN 0
	ELSE (SELECT end_ts FROM trace_file WHERE id = s.file_id) - ts END AS dur
FROM sched_slice s;

CREATE VIEW _thread_time AS SELECT utid, sum(dur) AS dur, count(*) AS runs FROM _running GROUP BY utid;

CREATE VIEW cpu_by_cpu AS
SELECT cpu, round(busy / 1e6, 3) AS busy_ms, round(100.0 * busy / total, 1) AS busy_percent, switches, file_id
FROM (SELECT cpu, file_id, sum(dur) AS total, count(*) AS switches,
		sum(iif(utid IN (SELECT utid FROM thread WHERE is_idle), 0, dur)) AS busy
	FROM _running GROUP BY file_id, cpu);

CREATE VIEW cpu_by_thread AS
SELECT t.tid, t.name AS thread, p.pid, p.name AS process, round(r.dur / 1e6, 3) AS cpu_ms,
	round(100.0 * r.dur / (f.end_ts - f.start_ts), 1) AS cpu_percent, r.runs, t.file_id
FROM _thread_time r JOIN thread t USING (utid) JOIN trace_file f ON f.id = t.file_id
LEFT JOIN process p USING (upid)
WHERE NOT t.is_idle ORDER BY r.dur DESC, t.tid;

CREATE VIEW cpu_by_process AS
SELECT p.pid, coalesce(p.name, max(iif(t.is_main_thread, t.name, NULL))) AS process,
	round(sum(r.dur) / 1e6, 3) AS cpu_ms,
	round(100.0 * sum(r.dur) / (f.end_ts - f.start_ts), 1) AS cpu_percent,
	count(*) AS threads, p.file_id
FROM _thread_time r JOIN thread t USING (utid) JOIN process p USING (upid)
JOIN trace_file f ON f.id = p.file_id
WHERE NOT t.is_idle GROUP BY p.upid ORDER BY sum(r.dur) DESC, p.pid;

CREATE VIEW _counter_summary AS
SELECT t.*,
	(SELECT value FROM counter WHERE track_id = t.id ORDER BY id LIMIT 1) AS first,
	(SELECT value FROM counter WHERE track_id = t.id ORDER BY id DESC LIMIT 1) AS last,
	(SELECT min(value) FROM counter WHERE track_id = t.id) AS least,
	(SELECT max(value) FROM counter WHERE track_id = t.id) AS most
FROM all_tracks t;

CREATE VIEW memory_of_system AS
SELECT name, CAST(first / 1024 AS INTEGER) AS first_kb, CAST(last / 1024 AS INTEGER) AS last_kb,
	CAST(least / 1024 AS INTEGER) AS min_kb, CAST(most / 1024 AS INTEGER) AS max_kb, file_id
FROM _counter_summary
WHERE type = 'counter_track' AND name IN ('MemTotal', 'MemFree', 'MemAvailable', 'Buffers', 'Cached',
	'SwapFree', 'Dirty', 'AnonPages', 'Shmem', 'Slab', 'SUnreclaim', 'KernelStack', 'PageTables')
ORDER BY id;

CREATE VIEW memory_by_process AS
SELECT p.pid, p.name AS process, CAST(most / 1024 AS INTEGER) AS max_rss_kb,
	CAST(last / 1024 AS INTEGER) AS last_rss_kb,
	CAST((last - first) / 1024 AS INTEGER) AS growth_kb, p.file_id
FROM _counter_summary c JOIN process p USING (upid)
WHERE c.name = 'mem.rss' ORDER BY most DESC, p.pid;

CREATE VIEW _waits AS
SELECT utid, dur, file_id FROM thread_state WHERE +state IN ('R', 'R+') AND dur >= 0;

CREATE VIEW sched_latency_overall AS
SELECT count(*) AS waits, round(avg(dur) / 1e3, 1) AS mean_us,
	round(percentile(dur, 50) / 1e3, 1) AS p50_us, round(percentile(dur, 99) / 1e3, 1) AS p99_us,
	round(max(dur) / 1e3, 1) AS max_us, file_id
FROM _waits GROUP BY file_id;

CREATE VIEW sched_latency_by_thread AS
SELECT t.tid, t.name AS thread, waits, round(total / 1e6, 3) AS total_ms,
	round(total / 1e3 / waits, 1) AS mean_us, round(p99 / 1e3, 1) AS p99_us,
	round(worst / 1e3, 1) AS max_us, t.file_id
FROM (SELECT utid, count(*) AS waits, sum(dur) AS total, percentile(dur, 99) AS p99, max(dur) AS worst
	FROM _waits GROUP BY utid)
JOIN thread t USING (utid) ORDER BY worst DESC, t.tid;

CREATE VIEW slab_by_cache AS
SELECT substr(b.name, length('slab.bytes.') + 1) AS cache, CAST(o.last AS INTEGER) AS live_objects,
	CAST(b.last AS INTEGER) AS live_bytes, CAST(b.most AS INTEGER) AS max_bytes, b.file_id
FROM _counter_summary b
LEFT JOIN (SELECT name, last, file_id FROM _counter_summary WHERE name GLOB 'slab.objects.*') o
	ON o.file_id = b.file_id AND o.name = 'slab.objects.' || substr(b.name, length('slab.bytes.') + 1)
WHERE b.name GLOB 'slab.bytes.*' ORDER BY b.last DESC, b.name;

CREATE VIEW slab_by_caller AS
SELECT function, module, cache, sum(count) AS live_objects, sum(size) AS live_bytes, file_id
FROM slab_allocation GROUP BY file_id, function, module, cache HAVING live_bytes > 0
ORDER BY live_bytes DESC, function;

CREATE VIEW latency_by_culprit AS
SELECT tracer, comm, function, count(*) AS cases, round(sum(dur) / 1e6, 3) AS total_ms,
	round(max(dur) / 1e3, 1) AS max_us, file_id
FROM latency GROUP BY file_id, tracer, comm, function ORDER BY max(dur) DESC;
