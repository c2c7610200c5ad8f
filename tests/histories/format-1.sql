-- A history in format 1. format-1.json is what its `history` printed.
PRAGMA application_id = 1112687943;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,     -- the order of storing; clocks can be wrong
    uid TEXT NOT NULL UNIQUE,   -- globally unique
    sitting TEXT NOT NULL,      -- shared by the two sides of a comparison
    suite TEXT NOT NULL,
    commit_hash TEXT,           -- NULL outside git
    parents TEXT NOT NULL,      -- hashes, separated by spaces
    subject TEXT,
    dirty INTEGER NOT NULL,
    partial INTEGER NOT NULL,   -- the suite was cut short
    started TEXT NOT NULL,      -- UTC, ISO 8601
    machine TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    cpu TEXT NOT NULL,
    system TEXT NOT NULL
);
INSERT INTO runs VALUES(1,'337b39c6aec6f91e2d343227428c6d7d','1dc72ec12b80b8460d39b2a70cf144ee','parser','4008a7b37bdd9e3307ecef84f5436981b68b314b','','Change 1, it''s "é"',0,0,'2026-12-25T17:33:33Z','lab','57ccaf9307729b89','AMD EPYC','Linux x86_64');
INSERT INTO runs VALUES(2,'599e8abfd9421e26b87343ded1cd8111','7cdf089643530511b354870ae6a67b15','parser','535b69e8371bfbedd98740437675a64a378b4e44','4008a7b37bdd9e3307ecef84f5436981b68b314b','Change 2, it''s "é"',0,0,'2026-12-25T17:33:33Z','lab','57ccaf9307729b89','AMD EPYC','Linux x86_64');
INSERT INTO runs VALUES(3,'6341c6783393e6211147f0ee93aeb52e','1f4ef5a69a48395f829ca931a6475b51','parser','d192ca19f025fd252e902305f490d76e875dd5b0','535b69e8371bfbedd98740437675a64a378b4e44','Change 3, it''s "é"',0,0,'2026-12-25T17:33:34Z','lab','57ccaf9307729b89','AMD EPYC','Linux x86_64');
INSERT INTO runs VALUES(6,'20ec5e012c738b0532c6a89bf68883cd','645e9d9147a3f222a41bbba84e6c895e','parser','d192ca19f025fd252e902305f490d76e875dd5b0','535b69e8371bfbedd98740437675a64a378b4e44','Change 3, it''s "é"',0,0,'2026-12-25T17:33:34Z','lab','57ccaf9307729b89','AMD EPYC','Linux x86_64');
INSERT INTO runs VALUES(7,'28c861eed72f6d6f7855201779aab1af','645e9d9147a3f222a41bbba84e6c895e','parser','025462c78213c5d7cd05ec9887c224e293ea7049','d192ca19f025fd252e902305f490d76e875dd5b0','Change 4, it''s "é"',0,0,'2026-12-25T17:33:34Z','lab','57ccaf9307729b89','AMD EPYC','Linux x86_64');
INSERT INTO runs VALUES(8,'62a322f5b90a2fa28532ba9a4bee9d21','abb0bf4c0602a2560526fc4061484aea','parser','75f0335071e5ed498ea43c9913c9d051cb9939ce','025462c78213c5d7cd05ec9887c224e293ea7049','Change 5, it''s "é"',0,0,'2026-12-25T17:33:34Z','lab','57ccaf9307729b89','AMD EPYC','Linux x86_64');
INSERT INTO runs VALUES(9,'880b3cc3cb1cb01b6452f39698129c8e','3065cfa846fa152a46a5831e232a2b30','parser','54c206b9c24fcc0884ea20e87e952582d07e8a31','75f0335071e5ed498ea43c9913c9d051cb9939ce','Change 6, it''s "é"',0,0,'2026-12-25T17:33:35Z','lab','57ccaf9307729b89','AMD EPYC','Linux x86_64');
INSERT INTO runs VALUES(10,'bd62f64696968e57571674411775e02a','d5361e77398c57e6f7317d31c6dd9b66','parser','5abb36b989287c05795170d103ab6bf818f268ee','54c206b9c24fcc0884ea20e87e952582d07e8a31','Change 7, it''s "é"',0,0,'2026-12-25T17:33:35Z','lab','57ccaf9307729b89','AMD EPYC','Linux x86_64');
INSERT INTO runs VALUES(11,'b99028a3de63ebf72f15b0727ac4e8b9','5542771d2c3f2285bbe5f5b988b09832','parser','5abb36b989287c05795170d103ab6bf818f268ee','54c206b9c24fcc0884ea20e87e952582d07e8a31','Change 7, it''s "é"',1,0,'2026-12-25T17:33:35Z','lab','57ccaf9307729b89','AMD EPYC','Linux x86_64');
CREATE TABLE benchmarks (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    command TEXT,
    definition TEXT NOT NULL,   -- a hash; another one starts another series
    sink TEXT,                  -- where standard output went
    method TEXT,                -- how the sides of a comparison were run, and why
    status TEXT NOT NULL,       -- ok, failed, timeout
    failure TEXT,
    stop TEXT NOT NULL,         -- early, budget, fixed
    seconds REAL NOT NULL,
    UNIQUE (run, name)
);
INSERT INTO benchmarks VALUES(1,1,'parse','test ! -e broken','81d4e98772d3cc2d','pipe',NULL,'ok',NULL,'fixed',0.019225706999350222758);
INSERT INTO benchmarks VALUES(2,2,'parse','test ! -e broken','81d4e98772d3cc2d','pipe',NULL,'ok',NULL,'fixed',0.019535966999683296307);
INSERT INTO benchmarks VALUES(3,3,'parse','test ! -e broken','81d4e98772d3cc2d','pipe',NULL,'ok',NULL,'fixed',0.016408323001087410375);
INSERT INTO benchmarks VALUES(6,6,'parse','test ! -e broken','81d4e98772d3cc2d','pipe','tandem: as asked','ok',NULL,'fixed',0.022431768000387819483);
INSERT INTO benchmarks VALUES(7,7,'parse','test ! -e broken','81d4e98772d3cc2d','pipe','tandem: as asked','ok',NULL,'fixed',0.022431768000387819483);
INSERT INTO benchmarks VALUES(8,8,'parse','test ! -e broken','81d4e98772d3cc2d','pipe',NULL,'ok',NULL,'fixed',0.0063460989986197091639);
INSERT INTO benchmarks VALUES(9,9,'parse','test ! -e broken','81d4e98772d3cc2d','pipe',NULL,'ok',NULL,'fixed',0.011615752000579959712);
INSERT INTO benchmarks VALUES(10,10,'parse','test ! -e broken','81d4e98772d3cc2d','pipe',NULL,'failed','`test ! -e broken` exited with status 1','early',4.8100082494784146547e-07);
INSERT INTO benchmarks VALUES(11,11,'parse','test ! -e broken','81d4e98772d3cc2d','pipe',NULL,'ok',NULL,'fixed',0.0034493370003474410623);
CREATE TABLE caveats (
    benchmark INTEGER NOT NULL REFERENCES benchmarks (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (benchmark, position)
) WITHOUT ROWID;
CREATE TABLE metrics (
    benchmark INTEGER NOT NULL REFERENCES benchmarks (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    meter TEXT NOT NULL,
    scope TEXT NOT NULL,        -- what the meter looked at; '' is everything
    mode TEXT NOT NULL,         -- solo, tandem
    higher_is_better INTEGER NOT NULL,
    exact INTEGER NOT NULL,
    status TEXT NOT NULL,       -- ok, unsupported, not_counted, missing
    reason TEXT,
    uncounted_share REAL NOT NULL,
    samples TEXT NOT NULL,      -- a JSON array, in the order of the rounds
    PRIMARY KEY (benchmark, position)
) WITHOUT ROWID;
INSERT INTO metrics VALUES(1,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000920593,0.000768068]');
INSERT INTO metrics VALUES(1,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000889,0.00075]');
INSERT INTO metrics VALUES(1,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000889,0.00075]');
INSERT INTO metrics VALUES(1,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(1,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1486848,1601536]');
INSERT INTO metrics VALUES(1,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[64,64]');
INSERT INTO metrics VALUES(1,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[2,1]');
INSERT INTO metrics VALUES(1,7,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.000625181,0.000579245]');
INSERT INTO metrics VALUES(1,8,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(1,9,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(1,10,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[61,63]');
INSERT INTO metrics VALUES(1,11,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(1,12,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(1,13,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(1,14,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(1,15,'size','bytes','file_size','data','solo',0,1,'ok',NULL,0.0,'[100,100]');
INSERT INTO metrics VALUES(2,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.002732846,0.000905485]');
INSERT INTO metrics VALUES(2,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000986,0.000887]');
INSERT INTO metrics VALUES(2,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000986,0.000887]');
INSERT INTO metrics VALUES(2,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(2,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1581056,1593344]');
INSERT INTO metrics VALUES(2,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[65,65]');
INSERT INTO metrics VALUES(2,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1,1]');
INSERT INTO metrics VALUES(2,7,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.00072626,0.00068415]');
INSERT INTO metrics VALUES(2,8,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(2,9,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(2,10,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[62,64]');
INSERT INTO metrics VALUES(2,11,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(2,12,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(2,13,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(2,14,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(2,15,'size','bytes','file_size','data','solo',0,1,'ok',NULL,0.0,'[100,100]');
INSERT INTO metrics VALUES(3,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000953785,0.002079472]');
INSERT INTO metrics VALUES(3,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000894,0.00148]');
INSERT INTO metrics VALUES(3,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000894,0.00148]');
INSERT INTO metrics VALUES(3,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(3,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1503232,1503232]');
INSERT INTO metrics VALUES(3,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[65,63]');
INSERT INTO metrics VALUES(3,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1,2]');
INSERT INTO metrics VALUES(3,7,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.000677579,0.001134684]');
INSERT INTO metrics VALUES(3,8,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(3,9,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(3,10,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[63,62]');
INSERT INTO metrics VALUES(3,11,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(3,12,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(3,13,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(3,14,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(3,15,'size','bytes','file_size','data','solo',0,1,'ok',NULL,0.0,'[100,100]');
INSERT INTO metrics VALUES(6,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.001399139,0.000816629]');
INSERT INTO metrics VALUES(6,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.001382,0.000792]');
INSERT INTO metrics VALUES(6,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.001382,0.000792]');
INSERT INTO metrics VALUES(6,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(6,4,'queue_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(6,5,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1527808,1515520]');
INSERT INTO metrics VALUES(6,6,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[64,64]');
INSERT INTO metrics VALUES(6,7,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1,1]');
INSERT INTO metrics VALUES(6,8,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.00107331,0.000613569]');
INSERT INTO metrics VALUES(6,9,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(6,10,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(6,11,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[60,62]');
INSERT INTO metrics VALUES(6,12,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(6,13,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(6,14,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(6,15,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(6,16,'size','bytes','file_size','data','solo',0,1,'ok',NULL,0.0,'[100,100]');
INSERT INTO metrics VALUES(6,17,'cpu_time','s','rusage','','tandem',0,0,'ok',NULL,0.0,'[0.000743,0.001213]');
INSERT INTO metrics VALUES(6,18,'user_time','s','rusage','','tandem',0,0,'ok',NULL,0.0,'[0.000743,0]');
INSERT INTO metrics VALUES(6,19,'sys_time','s','rusage','','tandem',0,0,'ok',NULL,0.0,'[0,0.001213]');
INSERT INTO metrics VALUES(6,20,'max_rss','bytes','rusage','','tandem',0,0,'ok',NULL,0.0,'[1609728,1536000]');
INSERT INTO metrics VALUES(6,21,'page_faults','count','rusage','','tandem',0,0,'ok',NULL,0.0,'[65,64]');
INSERT INTO metrics VALUES(6,22,'task-clock','s','perf','','tandem',0,0,'ok',NULL,0.0,'[0.000589664,0.000963714]');
INSERT INTO metrics VALUES(6,23,'page-faults','count','perf','','tandem',0,0,'ok',NULL,0.0,'[64,62]');
INSERT INTO metrics VALUES(6,24,'size','bytes','file_size','data','tandem',0,1,'ok',NULL,0.0,'[100,100]');
INSERT INTO metrics VALUES(7,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.00352567,0.000796901]');
INSERT INTO metrics VALUES(7,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.001511,0.000775]');
INSERT INTO metrics VALUES(7,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.001511,0.000775]');
INSERT INTO metrics VALUES(7,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(7,4,'queue_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[8.196e-06,0]');
INSERT INTO metrics VALUES(7,5,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1552384,1536000]');
INSERT INTO metrics VALUES(7,6,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[66,65]');
INSERT INTO metrics VALUES(7,7,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[2,1]');
INSERT INTO metrics VALUES(7,8,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.001088848,0.000616714]');
INSERT INTO metrics VALUES(7,9,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(7,10,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(7,11,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[63,63]');
INSERT INTO metrics VALUES(7,12,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(7,13,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(7,14,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(7,15,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(7,16,'size','bytes','file_size','data','solo',0,1,'ok',NULL,0.0,'[200,200]');
INSERT INTO metrics VALUES(7,17,'cpu_time','s','rusage','','tandem',0,0,'ok',NULL,0.0,'[0.001192,0.000982]');
INSERT INTO metrics VALUES(7,18,'user_time','s','rusage','','tandem',0,0,'ok',NULL,0.0,'[0,0.000982]');
INSERT INTO metrics VALUES(7,19,'sys_time','s','rusage','','tandem',0,0,'ok',NULL,0.0,'[0.001192,0]');
INSERT INTO metrics VALUES(7,20,'max_rss','bytes','rusage','','tandem',0,0,'ok',NULL,0.0,'[1609728,1536000]');
INSERT INTO metrics VALUES(7,21,'page_faults','count','rusage','','tandem',0,0,'ok',NULL,0.0,'[66,65]');
INSERT INTO metrics VALUES(7,22,'task-clock','s','perf','','tandem',0,0,'ok',NULL,0.0,'[0.000834071,0.000783918]');
INSERT INTO metrics VALUES(7,23,'page-faults','count','perf','','tandem',0,0,'ok',NULL,0.0,'[65,63]');
INSERT INTO metrics VALUES(7,24,'size','bytes','file_size','data','tandem',0,1,'ok',NULL,0.0,'[200,200]');
INSERT INTO metrics VALUES(8,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000893903,0.00070505]');
INSERT INTO metrics VALUES(8,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000878,0.000691]');
INSERT INTO metrics VALUES(8,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000878,0.000691]');
INSERT INTO metrics VALUES(8,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(8,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1490944,1511424]');
INSERT INTO metrics VALUES(8,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[63,63]');
INSERT INTO metrics VALUES(8,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1,1]');
INSERT INTO metrics VALUES(8,7,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.000706282,0.0005611]');
INSERT INTO metrics VALUES(8,8,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(8,9,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(8,10,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[61,62]');
INSERT INTO metrics VALUES(8,11,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(8,12,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(8,13,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(8,14,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(8,15,'size','bytes','file_size','data','solo',0,1,'ok',NULL,0.0,'[200,200]');
INSERT INTO metrics VALUES(9,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.001182302,0.000970867]');
INSERT INTO metrics VALUES(9,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.001166,0.000954]');
INSERT INTO metrics VALUES(9,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.001166,0.000954]');
INSERT INTO metrics VALUES(9,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(9,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1515520,1593344]');
INSERT INTO metrics VALUES(9,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[65,66]');
INSERT INTO metrics VALUES(9,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1,1]');
INSERT INTO metrics VALUES(9,7,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.000880778,0.000707624]');
INSERT INTO metrics VALUES(9,8,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(9,9,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(9,10,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[62,65]');
INSERT INTO metrics VALUES(9,11,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(9,12,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(9,13,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(9,14,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(9,15,'size','bytes','file_size','data','solo',0,1,'ok',NULL,0.0,'[200,200]');
INSERT INTO metrics VALUES(11,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000935371,0.000983501]');
INSERT INTO metrics VALUES(11,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000916,0.00095]');
INSERT INTO metrics VALUES(11,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000916,0.00095]');
INSERT INTO metrics VALUES(11,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(11,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1703936,1593344]');
INSERT INTO metrics VALUES(11,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[67,65]');
INSERT INTO metrics VALUES(11,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1,1]');
INSERT INTO metrics VALUES(11,7,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.000734284,0.000719557]');
INSERT INTO metrics VALUES(11,8,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(11,9,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0]');
INSERT INTO metrics VALUES(11,10,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[65,64]');
INSERT INTO metrics VALUES(11,11,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(11,12,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(11,13,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(11,14,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]');
INSERT INTO metrics VALUES(11,15,'size','bytes','file_size','data','solo',0,1,'ok',NULL,0.0,'[200,200]');
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO settings VALUES('config','benchreg.yaml');
COMMIT;
