-- Series.

-- Orders runs where ancestry does not: the start in microseconds, raised if need be above that of
-- every run stored before. Unlike `id`, it is the same in every database that the run reaches.
ALTER TABLE runs ADD COLUMN ordinal INTEGER NOT NULL DEFAULT 0;
-- Of --shard I/N; all 0 and '' for a whole suite.
ALTER TABLE runs ADD COLUMN shard_index INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN shard_count INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN suite_size INTEGER NOT NULL DEFAULT 0;
ALTER TABLE runs ADD COLUMN shard_digest TEXT NOT NULL DEFAULT '';

ALTER TABLE benchmarks ADD COLUMN position INTEGER NOT NULL DEFAULT 0; -- in its run, from 1

-- Of all the samples, once `prune` has left only the quartiles and the middle; else NULL.
ALTER TABLE metrics ADD COLUMN pruned_count INTEGER;
ALTER TABLE metrics ADD COLUMN pruned_mean REAL;
ALTER TABLE metrics ADD COLUMN pruned_stddev REAL;

UPDATE runs SET ordinal = ranked.ordinal
FROM (SELECT id, number + max(start - number) OVER (ORDER BY id) AS ordinal
      FROM (SELECT id, row_number() OVER (ORDER BY id) AS number,
                   max(1, ifnull(strftime('%s', started), 0) * 1000000) AS start
            FROM runs)) AS ranked
WHERE ranked.id = runs.id;

UPDATE benchmarks SET position = ranked.position
FROM (SELECT id, row_number() OVER (PARTITION BY run ORDER BY id) AS position
      FROM benchmarks) AS ranked
WHERE ranked.id = benchmarks.id;

CREATE INDEX runs_by_ordinal ON runs (ordinal);
CREATE INDEX runs_by_commit ON runs (commit_hash);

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

-- The last three tables are an index, made from those above. It keeps one benchmark's points side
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
