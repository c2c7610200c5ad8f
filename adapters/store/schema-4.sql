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
