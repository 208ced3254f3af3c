#!/bin/sh
# Proves gpucct on this machine's driver, and leaves a summary for a bug report.
# usage: check.sh [STAND-IN-FOLDER]     from an unpacked kit; README.md explains the variables
set -eu

kit=$(cd "$(dirname "$0")" && pwd)
standin=${1:+$(cd "$1" && pwd)}
results=${RESULTS:-$kit/results}
budget=${BUDGET:-300}

stop() {
    echo "check-gpu: $*" >&2
    exit 1
}

. "$kit/machine.sh"
. "$kit/runner.sh"
. "$kit/summary.sh"

finish() {
    write_summary >"$results/summary.txt"
    show_overheads
    echo "check-gpu: for a bug report, paste $results/summary.txt"
    echo "check-gpu: $(totals)"
    [ "$(count FAILED)" = 0 ] || exit 1
    [ "$(count ok)$(count measured)$(count logged)" != 000 ] || stop "every check was skipped"
}

interrupt() {
    trap '' HUP INT TERM
    kill_running
    skip_the_rest "the run was interrupted"
    (finish) || true
    exit 130
}

for number in "$budget" "${LIMIT:-1}" "${ROUNDS:-1}"; do
    case $number in
    *[!0-9]* | 0*) stop "BUDGET, LIMIT and ROUNDS take a whole number above 0, not $number" ;;
    esac
done
command -v timeout >/dev/null || stop "the time limits need the timeout command"
plan=$(sh "$kit/plan.sh" | awk -v wanted="${CHECKS:-}" -f "$kit/select.awk")

mkdir -p "$results"
results=$(cd "$results" && pwd)
rm -rf "$results/checks" "$results/summary.txt"
mkdir -p "$results/checks" "$results/programs"
: >"$results/verdicts"
: >"$results/machine.log"
# Each check runs in a folder of its own.
case ${PYTHON:=python3} in
[!/]*/*) PYTHON=$PWD/$PYTHON ;;
esac
export KIT="$kit" KIT_RESULTS="$results" KIT_STANDIN="$standin" PYTHON

trap interrupt HUP INT TERM
find_toolkit
ask_doctor
describe_machine
run_plan
finish
