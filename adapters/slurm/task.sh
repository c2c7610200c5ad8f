#!/bin/sh
# One task of `benchreg submit`: task.sh FOLDER REPOSITORY SHARDS PROGRAM COMMAND [ARGUMENT...]
# It works on the node's own disk, and writes JOB-SHARD.log, .json and, last, .status into FOLDER.
set -u
folder=$1 repository=$2 shard=$SLURM_ARRAY_TASK_ID/$3 program=$4 command=$5
shift 5
stem=$folder/$SLURM_ARRAY_JOB_ID-$SLURM_ARRAY_TASK_ID
exec >"$stem.log" 2>&1

scratch=$(mktemp -d "${TMPDIR:-/tmp}/benchreg-task-XXXXXX") || exit
trap 'exec 9>&-; cd / && chmod -R u+w "$scratch"; rm -rf "$scratch"' EXIT
# After SIGKILL the lock is free, and the node's next benchreg removes the folder.
exec 9>"$scratch/lock"
flock 9 2>/dev/null && mv "$scratch/lock" "$scratch/~benchreg.lock"
# The signal reaches the benchmarks too, so no status after it can be believed.
trap 'exit 143' HUP INT TERM

if [ -d "$folder/tree" ]; then
    repository=$scratch/tree
    cp -RPp "$folder/tree" "$repository" || exit
fi
if [ -f "$folder/history.db" ]; then
    cp "$folder/history.db" "$scratch/history.db" || exit
fi
cd "$repository" || exit

# A build that another kind of node had cached could be made for another CPU.
case ${BENCHREG_CACHE:-} in
/*) ;;
*)
    [ -z "${BENCHREG_CACHE:-}" ] ||
        echo 'benchreg: warning: BENCHREG_CACHE is not an absolute path, so no build is kept'
    export BENCHREG_CACHE="$scratch/cache"
    ;;
esac
"$program" "$command" --shard="$shard" --db="$scratch/history.db" --format=json --color=never \
    "$@" >"$stem.json" 9>&-
status=$?
[ $status -le 128 ] || exit $status
echo $status >"$stem.new" && mv "$stem.new" "$stem.status"
