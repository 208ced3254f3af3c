# Runs each check of the plan apart from the others, and gives it a verdict. A part of check.sh.
# A line of $results/verdicts has a verdict, a check's name and a remark.
# shellcheck shell=sh disable=SC2154

running=
spent=0

kill_running() {
    [ -z "$running" ] || kill -s KILL -- "-$running" 2>/dev/null || true
    running=
}

# timeout leads a process group of its own, so nothing that the command started outlives it.
# usage: limited SECONDS LOG COMMAND...
limited() {
    seconds=$1 output=$2
    shift 2
    timeout -k 1 "$seconds" "$@" </dev/null >"$output" 2>&1 &
    running=$!
    ended=0
    wait "$running" 2>/dev/null || ended=$?
    kill_running
    return "$ended"
}

# usage: give VERDICT NAME REMARK
give() {
    printf '%s %s %s\n' "$1" "$2" "$3" >>"$results/verdicts"
    printf '%-8s %s%s\n' "$1" "$2" "${3:+: $3}"
}

# Only what holds gpucct to an expectation is "ok".
success_of() {
    case $1 in
    doctor | build/* | */start) echo ready ;;
    overhead/*) echo measured ;;
    callbacks/*) echo logged ;;
    *) echo ok ;;
    esac
}

# usage: run_check NAME SECONDS SCRIPT ARGUMENT...
run_check() {
    name=$1 limit=${LIMIT:-$2} script=$3 folder=$results/checks/$1
    shift 3
    mkdir -p "$folder"
    began=$(date +%s)
    status=0
    limited "$limit" "$folder/log" env KIT_FOLDER="$folder" sh "$kit/checks/$script" "$@" || status=$?
    taken=$(($(date +%s) - began))
    remark=$(sed -n 's/^check: //p' "$folder/log" | tail -n 1)
    case $status in
    0) give "$(success_of "$name")" "$name" "$remark" ;;
    77) give skipped "$name" "$remark" ;;
    *)
        if [ "$taken" -ge "$limit" ] && { [ $status = 124 ] || [ $status = 137 ]; }; then
            # A hang must not use up the time of the checks after it.
            remark="it was killed at its limit of $limit s" taken=0
        fi
        give FAILED "$name" "${remark:-it exited with $status}"
        tail_of "$name"
        ;;
    esac
    spent=$((spent + taken))
}

# Prints why a check cannot run, or nothing.
# usage: obstacle NEEDED,NEEDED...
obstacle() {
    awk -v needs=",$1," 'index(needs, "," $2 ",") {
        if ($1 == "FAILED") { print "it needs " $2 ", which failed"; exit }
        if ($1 == "skipped") { sub(/^[^ ]* [^ ]* /, ""); print; exit }
    }' "$results/verdicts"
}

run_plan() {
    while read -r next allowed needs command; do
        reason=$(obstacle "$needs")
        if [ -n "$reason" ]; then
            give skipped "$next" "$reason"
        elif [ "$spent" -ge "$budget" ]; then
            give skipped "$next" "the $budget s are spent; raise BUDGET, or name it in CHECKS"
        else
            # shellcheck disable=SC2086
            run_check "$next" "$allowed" $command
        fi
    done <<EOF
$plan
EOF
}

# usage: skip_the_rest REASON
skip_the_rest() {
    for next in $(echo "$plan" | cut -d ' ' -f 1); do
        grep -q "^[^ ]* $next " "$results/verdicts" || echo "skipped $next $1" >>"$results/verdicts"
    done
}
