-- Format 4, the first that was released. A released step is never edited: a change is a new schema-N.sql.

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
    system TEXT NOT NULL,
    -- Orders runs where ancestry does not: the start in microseconds, raised if need be above that
    -- of every run stored before. Unlike `id`, it is the same in every database the run reaches.
    ordinal INTEGER NOT NULL DEFAULT 0,
    -- Of --shard I/N; all 0 and '' for a whole suite.
    shard_index INTEGER NOT NULL DEFAULT 0,
    shard_count INTEGER NOT NULL DEFAULT 0,
    suite_size INTEGER NOT NULL DEFAULT 0,
    shard_digest TEXT NOT NULL DEFAULT ''
);

CREATE INDEX runs_by_ordinal ON runs (ordinal);
CREATE INDEX runs_by_commit ON runs (commit_hash);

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
    position INTEGER NOT NULL DEFAULT 0, -- in its run, from 1
    UNIQUE (run, name)
);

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
    -- Of all the samples, once `prune` has left only the quartiles and the middle; else NULL.
    pruned_count INTEGER,
    pruned_mean REAL,
    pruned_stddev REAL,
    PRIMARY KEY (benchmark, position)
) WITHOUT ROWID;

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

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

-- The next three tables are an index, made from those above. It keeps one benchmark's points side
-- by side, so that a series is read with no raw sample, and a run is stored by one row a benchmark.

CREATE TABLE tracks (
    id INTEGER PRIMARY KEY,
    suite TEXT NOT NULL,
    machine TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    benchmark TEXT NOT NULL,
    UNIQUE (suite, machine, fingerprint, benchmark)
);

CREATE TABLE measures (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    unit TEXT NOT NULL,
    meter TEXT NOT NULL,
    scope TEXT NOT NULL,
    higher_is_better INTEGER NOT NULL,
    exact INTEGER NOT NULL
);

-- Only of clean runs at a commit, and of benchmarks that were not throttled.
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

-- Messages for webhooks. Neither table holds a URL or a secret.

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

-- What `watch` has done. It belongs to this database alone: `export` and `merge` leave it out.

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
