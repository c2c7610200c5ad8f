-- Format 1. A released step is never edited: a change is a new schema-N.sql.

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

CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;
