#!/bin/sh
# Times a program alone, under an empty CUPTI subscriber and under gpucct, in interleaved rounds.
# usage: overhead.sh launches|torch|cupy|jax|nccl|cufft SOURCE
. "$KIT/checks/common.sh"

# Unless ROUNDS is set, a program that is slow to start gets fewer.
MOST_ROUNDS=5
ENOUGH_SECONDS=12

label=$1
[ "$2" = cupti ] || label=$2
export GPUCCT_CUDA="$2"
case $1 in
launches) use_toolkit && set -- "$programs/legacy" timed_loop ;;
nccl) use_nccl && set -- "$programs/nccl" time ;;
cufft) use_toolkit && set -- "$programs/cufft" time ;;
torch) use_python && set -- "$PYTHON" "$frameworks/torch_steps.py" eager compile graphs --time ;;
*) use_python && set -- "$PYTHON" "$frameworks/$1_steps.py" --time ;;
esac

# A program prints a step's nanoseconds on a line of their own, or after the name of a mode.
# usage: time_variant VARIANT COMMAND...
time_variant() {
    variant=$1
    shift
    case $variant in
    alone) alone "$@" && mv alone.out step.out ;;
    empty)
        PROBE=empty CUDA_INJECTION64_PATH=$probe "$@" >step.out ||
            fail "the program exits with $? under the empty subscriber"
        ;;
    gpucct)
        recorded "$@" && mv recorded.out step.out
        if losses | grep -q '^source_failures=' || [ "$(total operations)" = 0 ]; then
            fail "gpucct did not record the run, so its time says nothing"
        fi
        ;;
    esac
    awk -v label="$label" -v rest="$variant $round" \
        'NF <= 2 && $NF ~ /^[1-9][0-9]*$/ { print label (NF == 2 ? "/" $1 : ""), rest, $NF }' step.out >>times.txt
}

began=$(date +%s)
round=1
while :; do
    # No variant always follows the same other.
    order="alone empty gpucct"
    [ $((round % 2)) = 1 ] || order="alone gpucct empty"
    for each in $order; do
        time_variant "$each" "$@"
    done
    [ $round -lt "${ROUNDS:-$MOST_ROUNDS}" ] || break
    [ -n "${ROUNDS:-}" ] || [ $(($(date +%s) - began)) -lt $ENOUGH_SECONDS ] || break
    round=$((round + 1))
done
cat times.txt
awk -v runs=$((3 * round)) '{ seen[$1]++ } END { for (p in seen) if (seen[p] != runs) exit 1; exit NR == 0 }' times.txt ||
    fail "a run printed no time"
