-- SPDX-License-Identifier: GPL-2.0-only
--
-- The parts of the report. The first column is a picture's title; report.c says what the others are.

CREATE VIEW losses AS
SELECT 'What the trace lacks', description, sum(value) AS count, name FROM stats
WHERE value AND severity != 'info' GROUP BY name;

CREATE VIEW busy AS
SELECT 'Time busy', 'All CPUs', ts,
	100.0 * (utid != 0) / (SELECT count(*) FROM (SELECT 1 FROM sched_slice GROUP BY cpu)), dur
FROM _running;

CREATE VIEW idle_tracks AS SELECT id FROM cpu_counter_track WHERE name = 'cpu.times.idle_ns';

CREATE VIEW busy_polled AS
SELECT 'Time busy, from /proc/stat', 'All CPUs', ts - dur,
	max(0, 100 - 100 * idle / dur) / (SELECT count(*) FROM idle_tracks), dur
FROM (SELECT ts, ts - lag(ts) OVER w AS dur, value - lag(value) OVER w AS idle
	FROM counter WHERE track_id IN idle_tracks WINDOW w AS (PARTITION BY track_id ORDER BY ts))
WHERE dur AND NOT EXISTS (SELECT 1 FROM sched_slice);

CREATE VIEW cpus AS SELECT 'CPUs', * FROM cpu_by_cpu;
CREATE VIEW busiest_processes AS SELECT 'Top processes', * FROM cpu_by_process LIMIT 15;
CREATE VIEW busiest_threads AS SELECT 'Top threads', * FROM cpu_by_thread LIMIT 15;

-- A counter is written only when it changes. The last value has no next_ts.
CREATE VIEW counter_steps AS
SELECT track_id, ts, value,
	(SELECT ts FROM counter WHERE track_id = c.track_id AND ts > c.ts ORDER BY ts LIMIT 1) AS next_ts
FROM counter c;

CREATE VIEW system_levels AS
SELECT 'System', name, ts, value, coalesce(next_ts, trace_end()) - ts
FROM counter_track t CROSS JOIN counter_steps ON track_id = t.id
WHERE name IN ('MemAvailable', 'MemFree', 'Cached', 'AnonPages', 'Slab');

CREATE VIEW process_levels AS
SELECT 'Largest processes, resident', label, ts, value, coalesce(next_ts, end_ts, trace_end()) - ts
FROM (SELECT c.id, p.end_ts, coalesce(p.name, '') || ' ' || pid AS label
	FROM _counter_summary c JOIN process p USING (upid)
	WHERE c.name = 'mem.rss' ORDER BY most DESC LIMIT 8) t
CROSS JOIN counter_steps ON track_id = t.id;

CREATE VIEW largest_processes AS SELECT 'Top processes', * FROM memory_by_process LIMIT 15;

CREATE VIEW slab_levels AS
SELECT 'Live bytes', iif(name = 'slab.bytes', 'All caches', substr(name, length('slab.bytes.') + 1)), ts, value,
	coalesce(next_ts, trace_end()) - ts
FROM (SELECT id, name FROM _counter_summary WHERE name GLOB 'slab.bytes*' ORDER BY most DESC, name LIMIT 8) t
CROSS JOIN counter_steps ON track_id = t.id;

CREATE VIEW largest_caches AS SELECT 'Top caches', * FROM slab_by_cache LIMIT 15;
CREATE VIEW largest_callers AS SELECT 'Top callers', * FROM slab_by_caller LIMIT 15;

CREATE VIEW waits AS SELECT 'Waits for a CPU', dur FROM _waits;
CREATE VIEW longest_waits AS SELECT 'Longest waits', * FROM sched_latency_by_thread LIMIT 15;
CREATE VIEW stalls AS SELECT 'Stalls: ' || tracer, dur FROM latency WHERE dur >= 0 ORDER BY tracer;
CREATE VIEW culprits AS SELECT 'Worst culprits', * FROM latency_by_culprit LIMIT 15;

CREATE VIEW sample_stacks AS
SELECT 'Samples', coalesce(name, tid), count(*), callsite_id
FROM perf_sample JOIN thread USING (utid) GROUP BY perf_sample.utid, callsite_id;

CREATE VIEW heap_stacks AS
SELECT 'Live at the end: ' || heap_name, '', sum(size) AS live, callsite_id
FROM heap_profile_allocation GROUP BY heap_name, callsite_id HAVING live > 0;

CREATE VIEW slice_stacks AS
SELECT 'Calls and slices', coalesce(t.name, tid),
	max(0, dur - (SELECT total(dur) FROM slice WHERE parent_id = s.id AND dur > 0)), s.id
FROM slice s CROSS JOIN all_tracks k ON k.id = track_id CROSS JOIN thread t USING (utid) WHERE dur > 0;

CREATE VIEW stall_stacks AS
SELECT 'Stalls', tracer, dur, stack FROM latency WHERE dur > 0 AND stack IS NOT NULL;
