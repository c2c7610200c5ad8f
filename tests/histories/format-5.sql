-- A history in format 5, with toolchains and a run that used an untracked file. format-5.json is its export.
PRAGMA application_id = 1112687943;
PRAGMA user_version = 5;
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
, ordinal INTEGER NOT NULL DEFAULT 0, shard_index INTEGER NOT NULL DEFAULT 0, shard_count INTEGER NOT NULL DEFAULT 0, suite_size INTEGER NOT NULL DEFAULT 0, shard_digest TEXT NOT NULL DEFAULT '', toolchain TEXT, dirty_reason TEXT);
INSERT INTO runs VALUES(1,'de48cea4feea657ed93e2e6412883f36','5195c89dbe49317afb2e0d95cc749e7d','five','fc05fde4a763cdc4080e67ecfe45a5028b1b15e9','','Start',0,0,'2026-12-30T03:51:18Z','box','91be9e0bdcb9849a','Some CPU','Linux 6.1 x86_64',1798602678000000,0,0,0,'',replace('$CFLAGS=-O2\n$LIBRARY_PATH=/usr/local/cuda/lib64/stubs\nc++=c++ (Debian 12.2.0-14+deb12u1) 12.2.0\ncc=cc (Debian 12.2.0-14+deb12u1) 12.2.0\nlibc=glibc 2.36','\n',char(10)),NULL);
INSERT INTO runs VALUES(2,'9a0177def9bee9f88868a3446a48467b','1f4af9b62d7bc098a3380701b219589e','five','fc05fde4a763cdc4080e67ecfe45a5028b1b15e9','','Start',1,0,'2026-12-30T03:51:18Z','box','91be9e0bdcb9849a','Some CPU','Linux 6.1 x86_64',1798602678000001,0,0,0,'',replace('$CFLAGS=-O2\n$LIBRARY_PATH=/usr/local/cuda/lib64/stubs\nc++=c++ (Debian 12.2.0-14+deb12u1) 12.2.0\ncc=cc (Debian 12.2.0-14+deb12u1) 12.2.0\nlibc=glibc 2.36','\n',char(10)),'it used the untracked file src/extra; commit that, ignore it, or list it under `inputs`');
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
INSERT INTO benchmarks VALUES(1,1,'b','true','070c797e3230d0e5','pipe',NULL,'ok',NULL,'fixed',0.012363894000145592144,1,'92945d6565a2c8b2');
INSERT INTO benchmarks VALUES(2,2,'b','true','070c797e3230d0e5','pipe',NULL,'ok',NULL,'fixed',0.0052547350001077575143,1,'92945d6565a2c8b2');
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
    samples TEXT NOT NULL, pruned_count INTEGER, pruned_mean REAL, pruned_stddev REAL,      -- a JSON array, in the order of the rounds
    PRIMARY KEY (benchmark, position)
) WITHOUT ROWID;
INSERT INTO metrics VALUES(1,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000575233,0.000532029]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(1,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000568,0.000518]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(1,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000568,0.000518]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(1,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(1,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1273856,1273856]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(1,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[51,49]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(1,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1,1]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(1,7,'size','bytes','file_size','product','solo',0,1,'ok',NULL,0.0,'[2,2]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(2,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000626646,0.002255046]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(2,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000608,0.000585]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(2,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000608,0.000585]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(2,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(2,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1486848,1486848]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(2,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[51,50]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(2,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[2,1]',NULL,NULL,NULL);
INSERT INTO metrics VALUES(2,7,'size','bytes','file_size','product','solo',0,1,'ok',NULL,0.0,'[4,4]',NULL,NULL,NULL);
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO settings VALUES('config','benchreg.yaml');
INSERT INTO settings VALUES('untracked inputs','src/extra');
INSERT INTO settings VALUES('untracked products','product	4 1798602678.772260835 100644');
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
CREATE TABLE tracks (
    id INTEGER PRIMARY KEY,
    suite TEXT NOT NULL,
    machine TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    benchmark TEXT NOT NULL,
    UNIQUE (suite, machine, fingerprint, benchmark)
);
INSERT INTO tracks VALUES(1,'five','box','91be9e0bdcb9849a','b');
CREATE TABLE measures (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    meter TEXT NOT NULL,
    scope TEXT NOT NULL,
    higher_is_better INTEGER NOT NULL,
    exact INTEGER NOT NULL
);
INSERT INTO measures VALUES(1,'wall_time','s','rusage','',0,0);
INSERT INTO measures VALUES(2,'cpu_time','s','rusage','',0,0);
INSERT INTO measures VALUES(3,'user_time','s','rusage','',0,0);
INSERT INTO measures VALUES(4,'sys_time','s','rusage','',0,0);
INSERT INTO measures VALUES(5,'max_rss','bytes','rusage','',0,0);
INSERT INTO measures VALUES(6,'page_faults','count','rusage','',0,0);
INSERT INTO measures VALUES(7,'context_switches','count','rusage','',0,0);
INSERT INTO measures VALUES(8,'size','bytes','file_size','product',0,1);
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
INSERT INTO points VALUES(1,1,1,'070c797e3230d0e5','ok',X'01000000020000000aa6ff843124423f6232e893fb6e413fb319177667d9423f020000000200000070f1f09e03cb413f560f98874cf9403f89d349b6ba9c423f030000000200000070f1f09e03cb413f560f98874cf9403f89d349b6ba9c423f0400000002000000000000000000000000000000000000000000000000000000050000000200000000000000007033410000000000703341000000000070334106000000020000000000000000004940000000000080484000000000008049400700000002000000000000000000f03f000000000000f03f000000000000f03f0800000002000000000000000000004000000000000000400000000000000040','92945d6565a2c8b2');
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
CREATE INDEX runs_by_ordinal ON runs (ordinal);
CREATE INDEX runs_by_commit ON runs (commit_hash);
COMMIT;
