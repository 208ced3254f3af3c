#!/bin/sh
# Checks that includes go one way: among the folders of folders.am, and among modules.
# usage: check-includes.sh SOURCE-FOLDER
set -eu
cd "$1"

# shellcheck disable=SC2016
folders='
function folder_of(path) { sub(/\/[^\/]*$/, "", path); return path }
function module_of(path) { sub(/\.[ch]$/, "", path); return path }
function refuse(why) { print FILENAME ":" FNR ": " why >"/dev/stderr"; failed = 1 }

FNR == NR {
    if ($2 == "half:")
        current = $3
    if ($1 == "include") {
        place[folder_of($2)] = NR
        half[folder_of($2)] = current
    }
    next
}
FNR == 1 && !((from = folder_of(FILENAME)) in place) { refuse("its folder is not in folders.am") }
# Angle brackets reach our headers too, by their paths from the root.
/^[ \t]*#[ \t]*include[ \t]*("|<(\.+|cct|lib|sde|test)\/)/ && from in place {
    split($0, quoted, /["<>]/)
    to = folder_of(quoted[2])
    if (!(to in place))
        refuse(quoted[2] " is in no folder of folders.am")
    else if (place[to] > place[from])
        refuse(to " comes after " from)
    else if (half[to] != "both" && half[to] != half[from])
        refuse(to " is in the other half")
    print module_of(FILENAME), module_of(quoted[2])
}
END { exit failed }'

status=0
edges=$(find cct lib sde -name '*.[ch]' -exec awk "$folders" lib/make/folders.am {} +) || status=1
# tsort names the modules of each cycle.
echo "$edges" | tsort >/dev/null || status=1
exit $status
