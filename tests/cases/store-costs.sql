-- Apply after store-format-1.sql. From 22:00 on 2023-11-14 (UTC) for four hours, with round figures.
DELETE FROM ledger;
DELETE FROM events;
CREATE TEMP VIEW start AS SELECT unixepoch('2023-11-14 22:00') AS t;
UPDATE report SET time = (SELECT t + 4 * 3600 FROM start);

-- The dedicated price doubles at 01:00. Array gpu has none.
INSERT INTO prices SELECT column1, t + column2 * 3600, column3, column4 FROM start, (VALUES
    ('htc', 0, 1.0, 0.25), ('gpu', 0, 0, 0), ('htc', 3, 2.0, 0.25));

INSERT INTO ledger SELECT column1 || '-a', column2, t, column3, column1, column4, column5,
        t + column6 * 3600, t + column7 * 3600, column8 FROM start, (VALUES
    ('htc', 'vm-1', '',      'dedicated', 'booting',   0,   0.5,  0),
    ('htc', 'vm-1', 'htc-1', 'dedicated', 'busy',      0.5, 2.5,  0),
    ('htc', 'vm-1', 'htc-2', 'dedicated', 'idle',      2.5, 3.5,  1),
    ('htc', 'vm-1', '',      'dedicated', 'leaving',   3.5, NULL, 0),
    ('htc', 'vm-2', 'htc-3', 'spot',      'busy',      0,   1,    0),
    ('htc', 'vm-2', '',      'spot',      'preempted', 1,   2,    0),
    ('gpu', 'vm-3', 'gpu-1', 'dedicated', 'busy',      0,   1,    0));

-- Job 2 shares htc-1 with job 1. Job 3 was never seen running. Job 4 lost its VM, and ran again.
INSERT INTO jobs SELECT column1, t + column2 * 3600, t + column3 * 3600, column4, column5, column6,
        column7 FROM start, (VALUES
    (1, 0.5,  2.5,  0,      'align',                    'htc-1',     1),
    (2, 1,    2,    999999, '=HYPERLINK("x"),b;-1',     'htc-1',     3),
    (3, 2.5,  2.75, 0,      'a' || CAST(x'1b5b324a0aff' AS TEXT), 'htc-2', 1),
    (4, 0,    1.5,  999999, 'render',                   'htc-[3-4]', 1),
    (4, 3,    3.25, 999999, 'render',                   'htc-2',     1),
    (5, 0,    1,    0,      'train',                    'gpu-1',     1));

INSERT INTO events SELECT NULL, t + column1 * 60, column2, column3, column4, column5
    FROM start, (VALUES
    (1,   'htc', 'htc-a',       'resize: 1 name waits',      0),
    (30,  'htc', 'vm-1',        'serves htc-1',              0),
    (31,  'htc', 'htc-[1-4,9]', 'hold: no VM can be had',    0),
    (32,  'htc', 'htc-10',      'lost its VM: it was preempted', 1),
    (61,  'htc', 'job 4',       'requeue: its VM is gone',   0),
    (62,  'htc', 'job 41',      'note: ' || CAST(x'1b5b324a0aff' AS TEXT), 0),
    (180, 'gpu', 'gpu-1',       'resume: a VM can be had',   0));
