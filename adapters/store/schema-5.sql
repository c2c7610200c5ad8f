-- What a run was built with, and how far it stands for its commit.

-- Sorted lines of NAME=VALUE: programs with their versions, and variables as $NAME. NULL: unknown.
ALTER TABLE runs ADD COLUMN toolchain TEXT;
-- Why a run that began with no tracked file changed is dirty all the same; else NULL.
ALTER TABLE runs ADD COLUMN dirty_reason TEXT;

-- Where the commit has a config: a hash that stays the same when commits change its `build` or
-- `env`, or the definition itself if the run did not use the commit's. Else NULL.
ALTER TABLE benchmarks ADD COLUMN series TEXT;
ALTER TABLE points ADD COLUMN series TEXT;
