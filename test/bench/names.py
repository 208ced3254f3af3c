"""What keeping the names adds to the exit of 64 ranks of a program with 500 MB of debug information."""

import concurrent.futures
import statistics
import subprocess
import sys
import time

from harness import GPUCCT, Profile, build, environment, execute, fresh, with_operation

SIZE = 500 * 10**6
MAIN = """#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <stdlib.h>
void operation(void);
__attribute__((noinline)) static void solve(void) { operation(); __asm__ volatile(""); }
int main(int count, char **words)
{
    struct timespec now;
    solve();
    sleep(atoi(words[1]));
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%ld.%09ld\\n", now.tv_sec, now.tv_nsec);
}
"""


def large_program():
    """One unit of 1,000 static functions with a type each, linked again and again."""
    filler, main = fresh("filler.c"), fresh("main.c")
    fields = " ".join(f"int field_{i};" for i in range(40))
    filler.write_text("".join(f"struct s{i} {{ {fields} }};\n__attribute__((used)) static int f{i}(struct s{i} *s) "
                              f"{{ return s->field_1 * {i}; }}\n" for i in range(1000)))
    main.write_text(MAIN)
    unit = build("gcc", "-g", "-c", filler, name="filler.o")
    each = with_operation(main, "-g", *[unit] * 11).stat().st_size - with_operation(main, "-g", unit).stat().st_size
    return with_operation(main, "-g", "-O1", *[unit] * (SIZE * 10 // each + 1))


def exit_ms(words, variables):
    output = subprocess.run(words, env=environment(variables), stdout=subprocess.PIPE, check=True).stdout
    return (time.monotonic() - float(output)) * 1000


def job(gpucct, program, ranks, seconds):
    directory = fresh()
    words = [gpucct, "run", "-o", directory, "--", program, str(seconds)]
    with concurrent.futures.ThreadPoolExecutor(ranks) as pool:
        times = list(pool.map(lambda rank: exit_ms(words, {"GPUCCT_RUN_ID": "job", "PMI_RANK": rank}), range(ranks)))
    return directory, statistics.median(times), max(times)


program = large_program()
compressed = fresh("compressed")
execute("objcopy", "--compress-debug-sections=zlib", program, compressed)
print(f"{program.stat().st_size / 1e6:.0f} MB; from the end of main to the process's end, median of 3 jobs")
for binary, ranks, seconds in (program, 1, 0), (program, 1, 3), (program, 64, 0), (program, 64, 3), (compressed, 1, 0):
    # Another install to compare with may be named.
    for gpucct in *sys.argv[1:], GPUCCT:
        directories, middles, slowest = zip(*(job(gpucct, binary, ranks, seconds) for _ in range(3)))
        sizes = [file.stat().st_size for file in directories[0].glob("*.gpucct-names")]
        print(f"{binary.name}, {ranks} ranks, {seconds} s: median rank {statistics.median(middles):.0f} ms, slowest "
              f"{statistics.median(slowest):.0f} ms, files of names {sizes} ({gpucct})", flush=True)
    binary.rename(hidden := binary.with_name("hidden"))
    assert Profile(directories[0]).folded("syncs") == {"main;solve;operation;clFinish;<gpu sync>": ranks}
    hidden.rename(binary)
