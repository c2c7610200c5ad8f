-- What a run was built with, and how far it stands for its commit.

-- Sorted lines of NAME=VALUE: programs with their versions, and variables as $NAME. NULL: unknown.
ALTER TABLE runs ADD COLUMN toolchain TEXT;
-- Why a run that began with no tracked file changed is dirty all the same; else NULL.
ALTER TABLE runs ADD COLUMN dirty_reason TEXT;

-- Where the commit has a config: a hash that stays the same when commits change its `build` or
-- `env`, or the definition itself if the run did not use the commit's. Else NULL.
ALTER TABLE benchmarks ADD COLUMN series TEXT;
ALTER TABLE points ADD COLUMN series TEXT;

-- The code layouts that it was measured in; 0: as built. Block i of rounds ran layout i modulo this.
ALTER TABLE benchmarks ADD COLUMN layouts INTEGER NOT NULL DEFAULT 0;
ALTER TABLE points ADD COLUMN layouts INTEGER NOT NULL DEFAULT 0;
-- As fractions, or NULL: the standard deviation of its time over layouts, how much slower it is as
-- built than in the average one, and its change from the base with both as built.
ALTER TABLE benchmarks ADD COLUMN layout_spread REAL;
ALTER TABLE benchmarks ADD COLUMN layout_luck REAL;
ALTER TABLE benchmarks ADD COLUMN change_as_built REAL;
-- Whether a head ran the same as its base: files, code, no or unknown; NULL if that was not checked.
ALTER TABLE benchmarks ADD COLUMN same TEXT;
ALTER TABLE benchmarks ADD COLUMN same_reason TEXT;
ALTER TABLE benchmarks ADD COLUMN code_moved INTEGER NOT NULL DEFAULT 0;
-- So many samples in a row share a layout or a server process; 0: each stands alone.
ALTER TABLE metrics ADD COLUMN block_rounds INTEGER NOT NULL DEFAULT 0;

-- What a run was to its sitting: single, base or head.
ALTER TABLE runs ADD COLUMN role TEXT NOT NULL DEFAULT 'single';
-- The name of a base or a head, unique in its sitting. NULL if it is single, or was not recorded.
ALTER TABLE runs ADD COLUMN side TEXT;
CREATE INDEX runs_by_sitting ON runs (sitting, role);
-- In format 4, a comparison stored its base first.
UPDATE runs SET role = CASE WHEN EXISTS (
        SELECT 1 FROM runs AS other WHERE other.sitting = runs.sitting
        AND (other.ordinal, other.uid) < (runs.ordinal, runs.uid)) THEN 'head' ELSE 'base' END
    WHERE sitting != '' AND EXISTS (
        SELECT 1 FROM runs AS other WHERE other.sitting = runs.sitting AND other.id != runs.id);

-- The functions that --explain found behind the change of a metric.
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
