# Stands in for a program that a build tool is about to start, and notes how it would have run.
set -e
folder=$(mktemp -d "$BENCHREG_CAPTURE/XXXXXX")
program=$1
shift
case $program in /*) ;; *) program=$PWD/$program ;; esac
if [ -n "$BENCHREG_CAPTURE_COPY" ]; then
    cp "$program" "$folder/"
    program=$folder/${program##*/}
fi
printf '%s\0' "$PWD" "LD_LIBRARY_PATH=${LD_LIBRARY_PATH-}" "$program" "$@" >"$folder/words"
