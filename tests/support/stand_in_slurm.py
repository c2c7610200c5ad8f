"""Slurm's three commands, for the endings that a real cluster cannot quickly be brought to.

sbatch runs the real batch script, for one task after another, before it answers."""

SBATCH = r"""
printf '%s\0' "$@" >> "$here/sbatch.arguments"
env > "$here/sbatch.env"
if [ -e "$here/jobs" ] && rm "$here/quota" 2> /dev/null; then
    echo 'sbatch: error: QOSMaxSubmitJobPerUserLimit' >&2
    exit 1
fi
echo >> "$here/jobs"
job=$(wc -l < "$here/jobs")
while [ ! -f "$1" ]; do
    case $1 in
    --array=*-*) tasks=$(seq "${1#*-*-*-}") ;;
    --array=*) tasks=$(echo "${1#*=}" | tr , ' ') ;;
    esac
    shift
done
for task in $tasks; do
    state=$(cat "$here/fate-$job-$task" 2> /dev/null) ||
        { SLURM_ARRAY_JOB_ID=$job SLURM_ARRAY_TASK_ID=$task sh "$@" && state=COMPLETED; }
    echo "$task|${state:-FAILED}|n$task|Priority" >> "$here/queue-$job"
done
echo "A filter of the site's says hello"
echo "$job;west"
"""

SQUEUE = r"""
echo "$@" >> "$here/squeue.arguments"
if rm "$here/outage" 2> /dev/null; then
    echo 'slurm_load_jobs error: Unable to contact slurm controller' >&2
    exit 1
fi
for job; do :; done
echo 'CLUSTER: west'
cat "$here/queue-${job#*=}"
"""

SCANCEL = r"""
echo "$@" >> "$here/scancel.arguments"
for job; do :; done
sed -i 's/PENDING/CANCELLED/' "$here/queue-$job"
"""


class StandInSlurm:
    def __init__(self, project):
        self.folder = project.outside / "slurm"
        for name, body in {"sbatch": SBATCH, "squeue": SQUEUE, "scancel": SCANCEL}.items():
            project.write(self.folder / name, f'#!/bin/sh\nhere=$(dirname "$0"){body}',
                          executable=True)
        project.env["PATH"] = f"{self.folder}:{project.env['PATH']}"

    def doom(self, job, task, state):
        """That task never runs, and squeue shows it in that state."""
        (self.folder / f"fate-{job}-{task}").write_text(state)

    def told(self, what):
        path = self.folder / what
        return path.read_text() if path.exists() else ""
