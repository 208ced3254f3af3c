# Keeps the lines of the plan that `wanted` names, alone or by their group, and those that they need.

{ line[NR] = $0; name[NR] = $1; needs[NR] = $3 }

function choose(word,    i, found) {
    for (i = 1; i <= NR; i++) {
        if (name[i] == word || index(name[i], word "/") == 1)
            chosen[name[i]] = found = 1
    }
    if (found)
        return
    print "check-gpu: there is no check or group " word "; make list shows them" >"/dev/stderr"
    exit 1
}

END {
    count = split(wanted, words, /[ ,]+/)
    for (w = 1; w <= count; w++) {
        if (words[w] != "" && ++choices)
            choose(words[w])
    }
    # What a check needs comes before it.
    for (i = NR; i > 0; i--) {
        if (!choices || name[i] in chosen) {
            chosen[name[i]] = 1
            for (n = split(needs[i], needed, ","); n > 0; n--)
                chosen[needed[n]] = 1
        }
    }
    for (i = 1; i <= NR; i++) {
        if (name[i] in chosen)
            print line[i]
    }
}
