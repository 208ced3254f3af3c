# Makes the table of overheads from lines of "PROGRAM VARIANT ROUND NANOSECONDS".

BEGIN { GOAL = 1.05 }

{
    if (!($1 in rounds))
        programs[++count] = $1
    if ($3 > rounds[$1])
        rounds[$1] = $3
    ns[$1, $2, $3] = $4
}

# Also leaves the values in order.
function median(values, n,    i, j, held) {
    for (i = 2; i <= n; i++) {
        for (j = i; j > 1 && values[j - 1] > values[j]; j--) {
            held = values[j]; values[j] = values[j - 1]; values[j - 1] = held
        }
    }
    return (values[int((n + 1) / 2)] + values[int(n / 2) + 1]) / 2
}

function median_us(program, variant,    round, values) {
    for (round = 1; round <= rounds[program]; round++)
        values[round] = ns[program, variant, round] / 1000
    return median(values, rounds[program])
}

# A ratio is taken within a round, so that the machine's drift cancels.
function show(program,    n, round, ratios, ratio, standing) {
    n = rounds[program]
    for (round = 1; round <= n; round++)
        ratios[round] = ns[program, "gpucct", round] / ns[program, "empty", round]
    ratio = median(ratios, n)
    standing = ratios[n] <= GOAL ? "met" : ratios[1] > GOAL ? "missed" : "unclear"
    printf "    %-15s %9.2f %9.2f %9.2f %12.2f  %4.2f-%4.2f %6d  %s\n", program,
        median_us(program, "alone"), median_us(program, "empty"), median_us(program, "gpucct"),
        ratio, ratios[1], ratios[n], n, n == 1 ? standing ", in one round" : standing
}

END {
    printf "    %-15s %9s %9s %9s %12s  %9s %6s  goal of %.2f\n", "us a step", "alone", "empty",
        "gpucct", "gpucct/empty", "range", "rounds", GOAL
    for (i = 1; i <= count; i++)
        show(programs[i])
}
