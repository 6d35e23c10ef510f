-- SPDX-License-Identifier: GPL-2.0-only
--
-- Each row is an event of Chrome's format, and each column that is not NULL a member.
-- "ts" and "dur" are in ns here. "args" is a set of arguments, and "args.X" is one.
--
-- The format has only processes and threads, so the rest get ids that the kernel never gives out:
-- 5000000 is the CPUs, 5000001 the system, 5000002 on each CPU, and 6000000 on each track.

CREATE TEMP TABLE lane (id INTEGER PRIMARY KEY, pid, tid, name);

INSERT INTO lane
SELECT k.id, coalesce(p.pid, t.tid, 5000001),
	iif(t.tid AND k.id = (SELECT min(id) FROM all_tracks WHERE utid = k.utid AND name IS NULL),
		t.tid, 6000000 + k.id),
	k.name
FROM all_tracks k LEFT JOIN thread t USING (utid)
LEFT JOIN process p ON p.upid = coalesce(k.upid, t.upid);

SELECT 'M' AS ph, 'process_name' AS name, pid, name AS "args.name" FROM process WHERE name IS NOT NULL
UNION ALL VALUES ('M', 'process_name', 5000000, 'CPUs'), ('M', 'process_name', 5000001, 'System');

SELECT 'M' AS ph, 'thread_name' AS name, coalesce(p.pid, tid) AS pid, tid, t.name AS "args.name"
FROM thread t LEFT JOIN process p USING (upid) WHERE tid AND t.name IS NOT NULL
UNION ALL SELECT 'M', 'thread_name', pid, tid, name FROM lane
WHERE tid >= 6000000 AND name IS NOT NULL AND EXISTS (SELECT 1 FROM slice WHERE track_id = lane.id)
UNION ALL SELECT 'M', 'thread_name', 5000000, 5000002 + cpu, 'CPU ' || cpu FROM ftrace_event GROUP BY cpu;

SELECT CASE WHEN dur < 0 THEN 'B' WHEN dur THEN 'X' ELSE 'i' END AS ph, coalesce(s.name, '') AS name,
	category AS cat, pid, tid, ts, iif(dur > 0, dur, NULL) AS dur, arg_set_id AS args
FROM slice s CROSS JOIN lane ON lane.id = track_id;

SELECT 'X' AS ph, coalesce(t.name, '') AS name, 'sched' AS cat, 5000000 AS pid, 5000002 + cpu AS tid,
	ts, dur, t.tid AS "args.tid"
FROM _running CROSS JOIN thread t USING (utid) WHERE NOT is_idle;

SELECT 'C' AS ph, coalesce(k.name, 'counter') || coalesce(' on CPU ' || cpu, '') ||
		coalesce(' of ' || (SELECT tid FROM thread WHERE utid = k.utid), '') AS name,
	pid, ts, value AS "args.value"
FROM counter CROSS JOIN all_tracks k ON k.id = track_id CROSS JOIN lane ON lane.id = k.id
WHERE abs(value) < 1e999;

SELECT ph, 'flow' AS name, 'flow' AS cat, f.id, iif(ph = 'f', 'e', NULL) AS bp, pid, tid, ts
FROM flow f CROSS JOIN (SELECT 's' AS ph UNION ALL SELECT 'f')
CROSS JOIN slice s ON s.id = iif(ph = 's', slice_out, slice_in) CROSS JOIN lane ON lane.id = track_id;

SELECT 'i' AS ph, 'sample' AS name, 'perf_sample' AS cat, coalesce(p.pid, tid) AS pid, tid, ts,
	cpu AS "args.cpu", callstack(callsite_id) AS "args.stack"
FROM perf_sample CROSS JOIN thread USING (utid) LEFT JOIN process p USING (upid);

-- Those left out are slices or counters already.
SELECT 'i' AS ph, name, 'ftrace' AS cat, 5000000 AS pid, 5000002 + cpu AS tid, ts, arg_set_id AS args
FROM ftrace_event
WHERE name NOT IN ('sched_switch', 'funcgraph_entry', 'funcgraph_exit', 'irq_handler_entry',
	'irq_handler_exit', 'softirq_entry', 'softirq_exit', 'sys_enter', 'sys_exit', 'cpu_frequency',
	'cpu_idle');
