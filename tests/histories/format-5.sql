-- A history in format 5, with toolchains, a run that used an untracked file, and three sides of one sitting. format-5.json is its export.
PRAGMA application_id = 1112687943;
PRAGMA user_version = 5;
BEGIN TRANSACTION;
CREATE TABLE acceptances (
    suite TEXT NOT NULL,        -- '' is any, for the metric and the machine too
    benchmark TEXT NOT NULL,    -- a name or a glob
    metric TEXT NOT NULL,
    machine TEXT NOT NULL,
    commit_hash TEXT NOT NULL,
    reason TEXT,                -- NULL: it was withdrawn
    revision INTEGER NOT NULL,  -- in a merge, the higher wins
    PRIMARY KEY (suite, benchmark, metric, machine, commit_hash)
) WITHOUT ROWID;
CREATE TABLE announcements (
    id INTEGER PRIMARY KEY,
    webhook TEXT NOT NULL,       -- its variable's name or its URL's digest, and its format
    suite TEXT NOT NULL,
    machine TEXT NOT NULL,
    benchmark TEXT NOT NULL,
    metric TEXT NOT NULL,
    news TEXT NOT NULL,          -- failed, regression, accepted, improvement
    commit_hash TEXT NOT NULL,
    dirty INTEGER NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0, -- a later commit no longer had it
    base REAL,
    head REAL,
    low REAL,
    high REAL,
    message TEXT                 -- if this is dropped undelivered, the step was not announced
);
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
    seconds REAL NOT NULL, position INTEGER NOT NULL DEFAULT 0, series TEXT,
    UNIQUE (run, name)
);
INSERT INTO "benchmarks" VALUES(1,1,'b','true','070c797e3230d0e5','pipe',NULL,'ok',NULL,'fixed',1.23638940001455921446e-02,1,'92945d6565a2c8b2');
INSERT INTO "benchmarks" VALUES(2,2,'b','true','070c797e3230d0e5','pipe',NULL,'ok',NULL,'fixed',5.25473500010775751434e-03,1,'92945d6565a2c8b2');
INSERT INTO "benchmarks" VALUES(6,3,'command','true','d2d33f54074e0cc6','pipe','taking turns: as asked','ok',NULL,'fixed',6.03267149999737739562e-02,1,NULL);
INSERT INTO "benchmarks" VALUES(7,4,'command','true 1','5f06409f61cbd0ef','pipe','taking turns: as asked','ok',NULL,'fixed',6.03267149999737739562e-02,1,NULL);
INSERT INTO "benchmarks" VALUES(8,5,'command','true 2','06015283e304a393','pipe','taking turns: as asked','ok',NULL,'fixed',6.03267149999737739562e-02,1,NULL);
CREATE TABLE causes (
    benchmark INTEGER NOT NULL REFERENCES benchmarks (id) ON DELETE CASCADE, -- the head's
    position INTEGER NOT NULL,  -- a metric's causes are in a row, the greatest first
    metric TEXT NOT NULL,
    against TEXT NOT NULL,      -- the base's commit
    function TEXT NOT NULL,
    caller TEXT,
    event TEXT NOT NULL,        -- that was sampled
    unit TEXT NOT NULL,
    delta REAL NOT NULL,        -- below 0 for a saving
    change REAL,                -- the same, as a share of the base's whole cost
    file TEXT,
    line INTEGER NOT NULL,      -- 0 with no file
    touched INTEGER,            -- whether the diff changes the function; NULL if not known
    touched_caller TEXT,
    PRIMARY KEY (benchmark, position)
) WITHOUT ROWID;
CREATE TABLE caveats (
    benchmark INTEGER NOT NULL REFERENCES benchmarks (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    message TEXT NOT NULL,
    PRIMARY KEY (benchmark, position)
) WITHOUT ROWID;
CREATE TABLE measures (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    meter TEXT NOT NULL,
    scope TEXT NOT NULL,
    higher_is_better INTEGER NOT NULL,
    exact INTEGER NOT NULL
);
INSERT INTO "measures" VALUES(1,'wall_time','s','rusage','',0,0);
INSERT INTO "measures" VALUES(2,'cpu_time','s','rusage','',0,0);
INSERT INTO "measures" VALUES(3,'user_time','s','rusage','',0,0);
INSERT INTO "measures" VALUES(4,'sys_time','s','rusage','',0,0);
INSERT INTO "measures" VALUES(5,'max_rss','bytes','rusage','',0,0);
INSERT INTO "measures" VALUES(6,'page_faults','count','rusage','',0,0);
INSERT INTO "measures" VALUES(7,'context_switches','count','rusage','',0,0);
INSERT INTO "measures" VALUES(8,'size','bytes','file_size','product',0,1);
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
    samples TEXT NOT NULL, pruned_count INTEGER, pruned_mean REAL, pruned_stddev REAL,      -- a JSON array, in the order of the rounds
    PRIMARY KEY (benchmark, position)
) WITHOUT ROWID;
INSERT INTO "metrics" VALUES(1,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000575233,0.000532029]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000568,0.000518]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000568,0.000518]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1273856,1273856]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[51,49]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1,1]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,7,'size','bytes','file_size','product','solo',0,1,'ok',NULL,0.0,'[2,2]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000626646,0.002255046]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000608,0.000585]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000608,0.000585]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1486848,1486848]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[51,50]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[2,1]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,7,'size','bytes','file_size','product','solo',0,1,'ok',NULL,0.0,'[4,4]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.0006463]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000633]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000633]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,4,'queue_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,5,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1376256]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,6,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[51]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,7,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,8,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.000492245]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,9,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,10,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,11,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[49]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,12,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,13,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,14,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(6,15,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000872748]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000859]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000859]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,4,'queue_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,5,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1589248]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,6,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[75]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,7,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,8,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.000695678]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,9,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,10,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,11,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[73]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,12,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,13,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,14,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(7,15,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000871667]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000865]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000865]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,4,'queue_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,5,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1474560]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,6,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[74]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,7,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,8,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.000712223]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,9,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,10,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,11,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[72]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,12,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,13,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,14,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(8,15,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
CREATE TABLE outbox (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,     -- the webhook-id of every attempt
    variable TEXT,               -- the name of the one that held the URL, if any
    url_digest TEXT NOT NULL,
    suite TEXT NOT NULL,
    format TEXT NOT NULL,
    signed INTEGER NOT NULL,     -- it must not go out unsigned
    summary TEXT NOT NULL,       -- for people
    created INTEGER NOT NULL,    -- Unix seconds
    not_before INTEGER NOT NULL DEFAULT 0, -- as Retry-After asked
    bytes INTEGER NOT NULL,
    body TEXT NOT NULL
);
CREATE TABLE points (
    track INTEGER NOT NULL,
    run INTEGER NOT NULL,
    benchmark INTEGER NOT NULL UNIQUE REFERENCES benchmarks (id) ON DELETE CASCADE,
    definition TEXT NOT NULL,
    status TEXT NOT NULL,
    -- For each solo metric, 32 little-endian bytes: its measure and its sample count (whose top bit
    -- means multiplexed) in 32 bits each, then the median and the two quartiles as doubles.
    packed BLOB NOT NULL, series TEXT,
    PRIMARY KEY (track, run)
) WITHOUT ROWID;
INSERT INTO "points" VALUES(1,1,1,'070c797e3230d0e5','ok',X'01000000020000000AA6FF843124423F6232E893FB6E413FB319177667D9423F020000000200000070F1F09E03CB413F560F98874CF9403F89D349B6BA9C423F030000000200000070F1F09E03CB413F560F98874CF9403F89D349B6BA9C423F0400000002000000000000000000000000000000000000000000000000000000050000000200000000000000007033410000000000703341000000000070334106000000020000000000000000004940000000000080484000000000008049400700000002000000000000000000F03F000000000000F03F000000000000F03F0800000002000000000000000000004000000000000000400000000000000040','92945d6565a2c8b2');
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
, ordinal INTEGER NOT NULL DEFAULT 0, shard_index INTEGER NOT NULL DEFAULT 0, shard_count INTEGER NOT NULL DEFAULT 0, suite_size INTEGER NOT NULL DEFAULT 0, shard_digest TEXT NOT NULL DEFAULT '', toolchain TEXT, dirty_reason TEXT, role TEXT NOT NULL DEFAULT 'single', side TEXT);
INSERT INTO "runs" VALUES(1,'de48cea4feea657ed93e2e6412883f36','5195c89dbe49317afb2e0d95cc749e7d','five','fc05fde4a763cdc4080e67ecfe45a5028b1b15e9','','Start',0,0,'2026-12-30T03:51:18Z','box','91be9e0bdcb9849a','Some CPU','Linux 6.1 x86_64',1798602678000000,0,0,0,'','$CFLAGS=-O2
$LIBRARY_PATH=/usr/local/cuda/lib64/stubs
c++=c++ (Debian 12.2.0-14+deb12u1) 12.2.0
cc=cc (Debian 12.2.0-14+deb12u1) 12.2.0
libc=glibc 2.36',NULL,'single',NULL);
INSERT INTO "runs" VALUES(2,'9a0177def9bee9f88868a3446a48467b','1f4af9b62d7bc098a3380701b219589e','five','fc05fde4a763cdc4080e67ecfe45a5028b1b15e9','','Start',1,0,'2026-12-30T03:51:18Z','box','91be9e0bdcb9849a','Some CPU','Linux 6.1 x86_64',1798602678000001,0,0,0,'','$CFLAGS=-O2
$LIBRARY_PATH=/usr/local/cuda/lib64/stubs
c++=c++ (Debian 12.2.0-14+deb12u1) 12.2.0
cc=cc (Debian 12.2.0-14+deb12u1) 12.2.0
libc=glibc 2.36','it used the untracked file src/extra; commit that, ignore it, or list it under `inputs`','single',NULL);
INSERT INTO "runs" VALUES(3,'6bb8da42e883af3487b2baa09ae32f17','2c8852bcf8dea640c669105b95f07f16','versus',NULL,'',NULL,0,0,'2026-12-30T04:41:45Z','box','91be9e0bdcb9849a','Some CPU','Linux 6.1 x86_64',1798605705000000,0,0,0,'',NULL,NULL,'base','true');
INSERT INTO "runs" VALUES(4,'e8e24dd40aec202114fc4aa18a6eae2b','2c8852bcf8dea640c669105b95f07f16','versus',NULL,'',NULL,0,0,'2026-12-30T04:41:45Z','box','91be9e0bdcb9849a','Some CPU','Linux 6.1 x86_64',1798605705000001,0,0,0,'',NULL,NULL,'head','true 1');
INSERT INTO "runs" VALUES(5,'5f6bf6fc1069f684852a1e8d9126c9e8','2c8852bcf8dea640c669105b95f07f16','versus',NULL,'',NULL,0,0,'2026-12-30T04:41:45Z','box','91be9e0bdcb9849a','Some CPU','Linux 6.1 x86_64',1798605705000002,0,0,0,'',NULL,NULL,'head','true 2');
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "settings" VALUES('config','benchreg.yaml');
INSERT INTO "settings" VALUES('untracked inputs','src/extra');
INSERT INTO "settings" VALUES('untracked products','product	4 1798602678.772260835 100644');
CREATE TABLE tracks (
    id INTEGER PRIMARY KEY,
    suite TEXT NOT NULL,
    machine TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    benchmark TEXT NOT NULL,
    UNIQUE (suite, machine, fingerprint, benchmark)
);
INSERT INTO "tracks" VALUES(1,'five','box','91be9e0bdcb9849a','b');
INSERT INTO "tracks" VALUES(2,'versus','box','91be9e0bdcb9849a','command');
CREATE TABLE watch_checks (
    scope TEXT NOT NULL,        -- a hash of the suite, its benchmarks and the machine
    commit_hash TEXT NOT NULL,
    against TEXT NOT NULL,      -- a hash of the ancestors that it was held against
    PRIMARY KEY (scope, commit_hash)
) WITHOUT ROWID;
CREATE TABLE watch_findings (
    id INTEGER PRIMARY KEY,
    suite TEXT NOT NULL,
    machine TEXT NOT NULL,
    benchmark TEXT NOT NULL,
    metric TEXT NOT NULL,
    verdict TEXT NOT NULL,      -- regression, improvement, failed; unchanged if it was not real
    after_hash TEXT NOT NULL,   -- it came in after this commit,
    commit_hash TEXT NOT NULL,  -- and by this one
    subject TEXT NOT NULL,
    outcome TEXT NOT NULL,      -- as that of `bisect`
    change REAL,
    accepted TEXT,
    UNIQUE (suite, machine, benchmark, metric, verdict, outcome, commit_hash)
);
CREATE TABLE watch_published (
    destination TEXT NOT NULL,  -- a hash
    run TEXT NOT NULL,          -- its uid
    PRIMARY KEY (destination, run)
) WITHOUT ROWID;
CREATE TABLE watchers (
    id TEXT PRIMARY KEY,        -- a hash of what it measures and follows
    suite TEXT NOT NULL,
    machine TEXT NOT NULL,
    source TEXT NOT NULL,       -- the remote and its branch
    tip TEXT,
    backlog INTEGER NOT NULL,   -- commits that are yet to be measured
    broken INTEGER NOT NULL,    -- commits that were tried, and failed
    succeeded TEXT,             -- times are UTC, and are only ever shown
    measured TEXT,              -- the commit that was stored last
    error TEXT,
    erred TEXT,
    failing INTEGER NOT NULL    -- the error has not passed
) WITHOUT ROWID;
CREATE INDEX runs_by_ordinal ON runs (ordinal);
CREATE INDEX runs_by_commit ON runs (commit_hash);
CREATE INDEX runs_by_sitting ON runs (sitting, role);
ALTER TABLE benchmarks ADD COLUMN layouts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE points ADD COLUMN layouts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE benchmarks ADD COLUMN layout_spread REAL;
ALTER TABLE benchmarks ADD COLUMN layout_luck REAL;
ALTER TABLE benchmarks ADD COLUMN change_as_built REAL;
ALTER TABLE benchmarks ADD COLUMN same TEXT;
ALTER TABLE benchmarks ADD COLUMN same_reason TEXT;
ALTER TABLE benchmarks ADD COLUMN code_moved INTEGER NOT NULL DEFAULT 0;
ALTER TABLE metrics ADD COLUMN block_rounds INTEGER NOT NULL DEFAULT 0;
COMMIT;
