# Puts the verdicts, the overheads and the machine on one page. A part of check.sh.
# shellcheck shell=sh disable=SC2154

count() {
    grep -c "^$1 " "$results/verdicts" || true
}

totals() {
    echo "$(count ok) passed, $(count FAILED) failed, $(count skipped) skipped${standin:+, on the stand-in}"
}

# A framework's call paths can be thousands of characters long.
tail_of() {
    grep -v '^check: ' "$results/checks/$1/log" | tail -n 20 | cut -c 1-300 | sed 's/^/    /'
}

show_overheads() {
    measured=$(awk '$1 == "measured" { print $2 }' "$results/verdicts")
    [ -n "$measured" ] || return 0
    echo "Overheads${standin:+ ON THE STAND-IN, which says nothing of a GPU}; medians of interleaved rounds:"
    for each in $measured; do
        cat "$results/checks/$each/times.txt"
    done | awk -f "$kit/overhead.awk"
}

# Checks with the same verdict and remark share a line.
show_verdicts() {
    for verdict in FAILED skipped ok ready logged; do
        awk -v verdict=$verdict '$1 == verdict {
            name = $2
            sub(/^[^ ]* [^ ]* ?/, "")
            if (!($0 in names))
                remarks[++count] = $0
            names[$0] = names[$0] " " name
        }
        END {
            for (i = 1; i <= count; i++)
                printf "%-7s %s%s\n", verdict, names[remarks[i]], remarks[i] == "" ? "" : ": " remarks[i]
        }' "$results/verdicts"
    done | fold -s -w 120 | sed 's/ $//'
}

write_summary() {
    echo "The hardware kit, $(date -u +%Y-%m-%d), in $spent s${CHECKS:+ with CHECKS=$CHECKS}: $(totals)"
    echo
    cat "$results/machine.log"
    grep -E '^gpucct|^(ok|missing) +(CUDA driver|CUPTI|Sanitizer API)' "$results/checks/doctor/log" || true
    echo
    show_verdicts
    echo
    show_overheads
    awk '$1 == "FAILED" { print $2 }' "$results/verdicts" | while read -r each; do
        printf '\nThe end of checks/%s/log:\n' "$each"
        tail_of "$each"
    done
}
