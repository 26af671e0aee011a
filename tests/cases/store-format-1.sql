-- A store in format 1, which every later version must be able to start from. Do not edit the tables.
PRAGMA application_id = 1464880972;
PRAGMA user_version = 1;
CREATE TABLE report (position INTEGER PRIMARY KEY, cluster TEXT, time REAL, slurm_problem TEXT, store_problem TEXT);
CREATE TABLE arrays (position INTEGER PRIMARY KEY, name TEXT, names INTEGER, held INTEGER, running INTEGER, waiting INTEGER, queued INTEGER, ceiling INTEGER, target_dedicated INTEGER, target_spot INTEGER, scheduled_target_dedicated INTEGER, scheduled_target_spot INTEGER, vms_dedicated INTEGER, vms_spot INTEGER, ordered_dedicated INTEGER, ordered_spot INTEGER, stand_ins INTEGER, paused INTEGER, prewarm INTEGER, prewarm_until REAL, spent_today REAL, over_budget INTEGER, boot_seconds REAL, evaluated_at REAL, formula_error TEXT, problem TEXT);
CREATE TABLE pools (position INTEGER PRIMARY KEY, id TEXT, array TEXT, state TEXT, vms_dedicated INTEGER, vms_spot INTEGER, ordered_dedicated INTEGER, ordered_spot INTEGER, retired INTEGER, tripped INTEGER, leaving INTEGER, leaving_since REAL, leaving_seconds REAL, leaving_cost REAL, problem TEXT);
CREATE TABLE nodes (name TEXT, vm TEXT, array TEXT, pool TEXT, address TEXT, boot_id TEXT, kind TEXT, state TEXT, allocated_at REAL, since REAL, idle_since REAL, sick INTEGER, pinned INTEGER, preempted INTEGER, reason TEXT, PRIMARY KEY (pool, vm, allocated_at, name));
CREATE TABLE ledger (pool TEXT, vm TEXT, allocated_at REAL, name TEXT, array TEXT, kind TEXT, state TEXT, began REAL, ended REAL, reused INTEGER);
CREATE INDEX ledger_vm ON ledger (allocated_at, vm);
CREATE INDEX ledger_open ON ledger (pool, vm, allocated_at, name) WHERE ended IS NULL;
CREATE INDEX ledger_ended ON ledger (ended) WHERE ended IS NOT NULL;
CREATE TABLE prices (array TEXT, began REAL, dedicated REAL, spot REAL);
CREATE TABLE jobs (id INTEGER, began REAL, ended REAL, uid INTEGER, name TEXT, nodes TEXT, cpus INTEGER, UNIQUE (id, began));
CREATE INDEX jobs_ended ON jobs (ended);
CREATE TABLE runtimes (kind INTEGER UNIQUE, uid INTEGER, name TEXT, seconds REAL, runs INTEGER, seen_at REAL);
CREATE TABLE samples (time REAL, array TEXT, active_tasks REAL, running_tasks REAL, pending_tasks REAL, succeeded_tasks REAL, failed_tasks REAL, cpu_percent REAL, preempted_nodes REAL, usable_nodes REAL, needed_nodes REAL, PRIMARY KEY (time, array)) WITHOUT ROWID;
CREATE TABLE events (id INTEGER PRIMARY KEY, time REAL, array TEXT, subject TEXT, text TEXT, trouble INTEGER);
CREATE INDEX events_time ON events (time);

INSERT INTO report VALUES (0, 'demo', 1700010000, '', '');
INSERT INTO arrays (position, name, names, held, running, waiting, queued, ceiling, target_dedicated, target_spot, scheduled_target_dedicated, scheduled_target_spot, vms_dedicated, vms_spot, ordered_dedicated, ordered_spot, stand_ins, evaluated_at, formula_error, problem) VALUES
    (0, 'htc', 16, 12, 1, 1, 5, 4, 0, 4, 0, 4, 1, 2, 0, 1, 1, 1700009990, '', ''),
    (1, 'gpu', 2, 0, 1, 0, 1, 1, 2, 0, 2, 0, 1, 0, 0, 0, 0, 0, '', 'AccountCoreQuotaReached');
INSERT INTO pools (position, id, array, state, vms_dedicated, vms_spot, ordered_dedicated, ordered_spot, leaving, leaving_since, leaving_seconds, leaving_cost, problem) VALUES
    (0, 'htc-a', 'htc', 'resizing', 1, 2, 0, 1, 0, 0, 0, 0, ''),
    (1, 'htc-b', 'htc', 'resizing', 0, 0, 0, 0, 1, 1700002500, 7500, 0.71, ''),
    (2, 'gpu-a', 'gpu', 'steady', 1, 0, 0, 0, 0, 0, 0, 0, '');
INSERT INTO nodes (name, vm, array, pool, address, boot_id, kind, state, allocated_at, since, idle_since, sick, reason) VALUES
    ('htc-10', 'tvmps_3f9a1c07e5b2d8460a7c93e1f04b6d25c8e7a9013b5d4f62e0c1a8b79d3e5f41_p', 'htc', 'htc-a', '10.0.0.5', 'b1', 'spot', 'busy', 1700009000, 1700009800.5, 0, 0, ''),
    ('', 'vm-spare', 'htc', 'htc-a', '10.0.0.6', 'b2', 'spot', 'spare', 1700009000, 1700009990, 1700009990, 0, ''),
    ('htc-3', '', 'htc', '', '', '', 'dedicated', 'waiting', 0, 1700009955, 0, 0, 'a VM is on order'),
    ('htc-2', 'vm-idle', 'htc', 'htc-a', '10.0.0.4', 'b3', 'dedicated', 'idle', 1700009000, 1700009940, 1700009940, 0, ''),
    ('', 'vm-stuck', 'htc', 'htc-b', '10.0.0.7', 'b4', 'dedicated', 'leaving', 1700000000, 1700002500, 0, 0, ''),
    ('gpu-1', 'vm-gpu', 'gpu', 'gpu-a', '10.0.1.4', 'b5', 'dedicated', 'busy', 1700000000, 1700000400, 0, 0, '');
UPDATE arrays SET paused = 0, prewarm = 0, prewarm_until = 0, spent_today = 0, over_budget = 0, boot_seconds = 0;
UPDATE pools SET retired = 0, tripped = 0;
UPDATE nodes SET pinned = 0, preempted = 0;
INSERT INTO ledger SELECT pool, vm, allocated_at, name, array, kind, state, since, NULL, 0 FROM nodes WHERE vm != '';
INSERT INTO samples VALUES (1700009990, 'htc', 6, 1, 7, 0, 0, NULL, 0, 3, 7);
INSERT INTO events VALUES (1, 1700009955, 'htc', 'htc-a', 'ordered 1 Spot VM', 0);
