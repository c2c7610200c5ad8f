-- A history in format 4, with rows from `watch`, `accept` and a webhook. format-4.json is its export.
PRAGMA application_id = 1112687943;
PRAGMA user_version = 4;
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
INSERT INTO "acceptances" VALUES('','pack','','','6eeca23861966fdc7620d34e6d7357ef1da41fcc','it holds more',1798229556);
INSERT INTO "acceptances" VALUES('sizes','pack','size','','6eeca23861966fdc7620d34e6d7357ef1da41fcc','it holds more',1798229557);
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
INSERT INTO "announcements" VALUES(1,'HOOK mattermost','sizes','box','pack','size','regression','6eeca23861966fdc7620d34e6d7357ef1da41fcc',0,0,100.0,150.0,0.5,0.5,NULL);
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
    seconds REAL NOT NULL, position INTEGER NOT NULL DEFAULT 0,
    UNIQUE (run, name)
);
INSERT INTO "benchmarks" VALUES(1,1,'pack','true','d2d33f54074e0cc6','pipe',NULL,'ok',NULL,'fixed',1.55336079997141496278e-02,1);
INSERT INTO "benchmarks" VALUES(2,2,'pack','true','d2d33f54074e0cc6','pipe',NULL,'ok',NULL,'fixed',1.69090559998039680067e-02,1);
INSERT INTO "benchmarks" VALUES(3,3,'pack','true','d2d33f54074e0cc6','pipe',NULL,'ok',NULL,'fixed',1.58360890000039944425e-02,1);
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
INSERT INTO "measures" VALUES(8,'task-clock','s','perf','',0,0);
INSERT INTO "measures" VALUES(9,'context-switches','count','perf','',0,0);
INSERT INTO "measures" VALUES(10,'cpu-migrations','count','perf','',0,0);
INSERT INTO "measures" VALUES(11,'page-faults','count','perf','',0,0);
INSERT INTO "measures" VALUES(12,'size','bytes','file_size','data',0,1);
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
INSERT INTO "metrics" VALUES(1,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000923552,0.000873494,0.001510225,0.000907409]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.00092,0.000819,0.000831,0.000863]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.00092,0.000819,0.000831,0.000863]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0,0,0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1409024,1409024,1409024,1409024]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[53,51,50,50]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1,2,2,1]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,7,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.000693525,0.000607116,0.000631693,0.000695318]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,8,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0,0,0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,9,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0,0,0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,10,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[51,50,49,49]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,11,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,12,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,13,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,14,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(1,15,'size','bytes','file_size','data','solo',0,1,'ok',NULL,0.0,'[100,100,100,100]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000751578,0.000799153,0.001834579,0.004024002]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.00073,0.000739,0.000636,0.001102]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.00073,0.000739,0.000636,0.001102]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0,0,0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1363968,1363968,1363968,1363968]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[51,49,51,50]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1,2,1,1]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,7,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.000561168,0.000595388,0.000527067,0.000876869]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,8,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,1,0,0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,9,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0,0,0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,10,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[49,48,50,49]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,11,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,12,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,13,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,14,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(2,15,'size','bytes','file_size','data','solo',0,1,'ok',NULL,0.0,'[150,150,150,150]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,0,'wall_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000842878,0.000796679,0.00079039,0.000812563]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,1,'cpu_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000827,0.000777,0.000774,0.000795]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,2,'user_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0.000827,0.000777,0.000774,0.000795]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,3,'sys_time','s','rusage','','solo',0,0,'ok',NULL,0.0,'[0,0,0,0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,4,'max_rss','bytes','rusage','','solo',0,0,'ok',NULL,0.0,'[1335296,1335296,1335296,1335296]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,5,'page_faults','count','rusage','','solo',0,0,'ok',NULL,0.0,'[50,52,49,50]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,6,'context_switches','count','rusage','','solo',0,0,'ok',NULL,0.0,'[1,1,1,1]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,7,'task-clock','s','perf','','solo',0,0,'ok',NULL,0.0,'[0.000655518,0.000639024,0.000634748,0.000647958]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,8,'context-switches','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0,0,0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,9,'cpu-migrations','count','perf','','solo',0,0,'ok',NULL,0.0,'[0,0,0,0]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,10,'page-faults','count','perf','','solo',0,0,'ok',NULL,0.0,'[48,51,48,49]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,11,'cycles','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,12,'instructions','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,13,'branches','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,14,'branch-misses','count','perf','','solo',0,0,'unsupported','this machine exposes no PMU',0.0,'[]',NULL,NULL,NULL);
INSERT INTO "metrics" VALUES(3,15,'size','bytes','file_size','data','solo',0,1,'ok',NULL,0.0,'[150,150,150,150]',NULL,NULL,NULL);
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
INSERT INTO "outbox" VALUES(1,'msg_8cded54feddeaf9c','HOOK','d35bf3d14593e142','sizes','mattermost',0,'regression in sizes at 6eeca23861',1798229556,1798230156,170,'{"text":"#### benchreg: regression (1 regressed)\n`sizes` on `box`\nCulprit: `6eeca23861`\n`Grow é`\n\n🔴 **regression** `pack` `size` **+50.0%**, `100 B → 150 B`"}
');
CREATE TABLE points (
    track INTEGER NOT NULL,
    run INTEGER NOT NULL,
    benchmark INTEGER NOT NULL UNIQUE REFERENCES benchmarks (id) ON DELETE CASCADE,
    definition TEXT NOT NULL,
    status TEXT NOT NULL,
    -- For each solo metric, 32 little-endian bytes: its measure and its sample count (whose top bit
    -- means multiplexed) in 32 bits each, then the median and the two quartiles as doubles.
    packed BLOB NOT NULL,
    PRIMARY KEY (track, run)
) WITHOUT ROWID;
INSERT INTO "points" VALUES(1,1,1,'d2d33f54074e0cc6','ok',X'0100000004000000A44760679BFF4D3FEA72E514669F4C3F6EB603BF57BE583F02000000040000007CF65CA626C14B3F7D03931B45D64A3FDAE6C6F484254E3F03000000040000007CF65CA626C14B3F7D03931B45D64A3FDAE6C6F484254E3F040000000400000000000000000000000000000000000000000000000000000005000000040000000000000000803541000000000080354100000000008035410600000004000000000000000040494000000000000049400000000000804A400700000004000000000000000000F83F000000000000F03F00000000000000400800000004000000B2A215FE5DB6453F5455B4AEDBE4433FFD3F0009C0C8463F09000000040000000000000000000000000000000000000000000000000000000A000000040000000000000000000000000000000000000000000000000000000B000000040000000000000000C04840000000000080484000000000008049400C00000004000000000000000000594000000000000059400000000000005940');
INSERT INTO "points" VALUES(1,2,2,'d2d33f54074e0cc6','ok',X'01000000040000008143CE195693553FE71E1777B1A0483F211AD3CF787B703F020000000400000008FD4CBD6E11483F15FDA19927D7443F25C9737D1F0E523F030000000400000008FD4CBD6E11483F15FDA19927D7443F25C9737D1F0E523F040000000400000000000000000000000000000000000000000000000000000005000000040000000000000000D034410000000000D034410000000000D0344106000000040000000000000000404940000000000080484000000000008049400700000004000000000000000000F03F000000000000F03F0000000000000040080000000400000072248B8CF2F2423F48FA8EC35B45413FEAA5C4D6B5BB4C3F090000000400000000000000000000000000000000000000000000000000F03F0A000000040000000000000000000000000000000000000000000000000000000B000000040000000000000000804840000000000000484000000000000049400C000000040000000000000000C062400000000000C062400000000000C06240');
INSERT INTO "points" VALUES(1,3,3,'d2d33f54074e0cc6','ok',X'0100000004000000CEF3B970A65D4A3FEE2ABD9945E6493F50F6E5B8929E4B3F0200000004000000AE49B72572C1493F1C06F357C85C493F34DB15FA60194B3F0300000004000000AE49B72572C1493F1C06F357C85C493F34DB15FA60194B3F040000000400000000000000000000000000000000000000000000000000000005000000040000000000000000603441000000000060344100000000006034410600000004000000000000000000494000000000008048400000000000004A400700000004000000000000000000F03F000000000000F03F000000000000F03F080000000400000024426F66FE15453F57915AF3A6CC443F39B59B2FE27A453F09000000040000000000000000000000000000000000000000000000000000000A000000040000000000000000000000000000000000000000000000000000000B000000040000000000000000404840000000000000484000000000008049400C000000040000000000000000C062400000000000C062400000000000C06240');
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
, ordinal INTEGER NOT NULL DEFAULT 0, shard_index INTEGER NOT NULL DEFAULT 0, shard_count INTEGER NOT NULL DEFAULT 0, suite_size INTEGER NOT NULL DEFAULT 0, shard_digest TEXT NOT NULL DEFAULT '');
INSERT INTO "runs" VALUES(1,'929b7330535fb3ea210d89da1a274ef6','3291685fdf6217f49eb838eca7e0eccf','sizes','f677e685c68d4a7180d0a7b9ae0e7e0ea445967c','','Start',0,0,'2026-12-25T20:12:34Z','box','91be9e0bdcb9849a','AMD EPYC','Linux 7.3.0-fc-v793 x86_64',1798229554000000,0,0,0,'');
INSERT INTO "runs" VALUES(2,'eea09793b8da245633e8132d457e4cbe','72735fcb46d003e11251dac6186b65f3','sizes','6eeca23861966fdc7620d34e6d7357ef1da41fcc','f677e685c68d4a7180d0a7b9ae0e7e0ea445967c','Grow é',0,0,'2026-12-25T20:12:35Z','box','91be9e0bdcb9849a','AMD EPYC','Linux 7.3.0-fc-v793 x86_64',1798229555000000,0,0,0,'');
INSERT INTO "runs" VALUES(3,'54120373c87f1c53074353c19b18d961','6a4f6ed72c49197e03cf75164b487d61','sizes','6eeca23861966fdc7620d34e6d7357ef1da41fcc','f677e685c68d4a7180d0a7b9ae0e7e0ea445967c','Grow é',0,0,'2026-12-25T20:12:36Z','box','91be9e0bdcb9849a','AMD EPYC','Linux 7.3.0-fc-v793 x86_64',1798229556000000,1,1,1,'081750d7da3ef983');
CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
INSERT INTO "settings" VALUES('config','benchreg.yaml');
CREATE TABLE tracks (
    id INTEGER PRIMARY KEY,
    suite TEXT NOT NULL,
    machine TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    benchmark TEXT NOT NULL,
    UNIQUE (suite, machine, fingerprint, benchmark)
);
INSERT INTO "tracks" VALUES(1,'sizes','box','91be9e0bdcb9849a','pack');
CREATE TABLE watch_checks (
    scope TEXT NOT NULL,        -- a hash of the suite, its benchmarks and the machine
    commit_hash TEXT NOT NULL,
    against TEXT NOT NULL,      -- a hash of the ancestors that it was held against
    PRIMARY KEY (scope, commit_hash)
) WITHOUT ROWID;
INSERT INTO "watch_checks" VALUES('2e95461ef05b202e','6eeca23861966fdc7620d34e6d7357ef1da41fcc','6998f1463c7f9536');
INSERT INTO "watch_checks" VALUES('2e95461ef05b202e','f677e685c68d4a7180d0a7b9ae0e7e0ea445967c','e3b0c44298fc1c14');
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
INSERT INTO "watch_findings" VALUES(1,'sizes','box','pack','size','regression','f677e685c68d4a7180d0a7b9ae0e7e0ea445967c','6eeca23861966fdc7620d34e6d7357ef1da41fcc','Grow é','culprit',0.5,NULL);
CREATE TABLE watch_published (
    destination TEXT NOT NULL,  -- a hash
    run TEXT NOT NULL,          -- its uid
    PRIMARY KEY (destination, run)
) WITHOUT ROWID;
INSERT INTO "watch_published" VALUES('e8a5945bb75459f6','929b7330535fb3ea210d89da1a274ef6');
INSERT INTO "watch_published" VALUES('e8a5945bb75459f6','eea09793b8da245633e8132d457e4cbe');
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
INSERT INTO "watchers" VALUES('9b67511c32748e25','sizes','box','main of origin','6eeca23861966fdc7620d34e6d7357ef1da41fcc',0,0,'2026-12-25T20:12:36Z','6eeca23861966fdc7620d34e6d7357ef1da41fcc',NULL,NULL,0);
CREATE INDEX runs_by_ordinal ON runs (ordinal);
CREATE INDEX runs_by_commit ON runs (commit_hash);
COMMIT;
