"""What a terminal's size takes from `report` and `diff`, and that a pipe loses no part of a name."""

import functools
import json
import re
import time
import unittest

from harness import fresh, gpucct, main, opencl_build, pkg_config, record
from standin import driver_build, on_standin, record_cuda

LOW = {"LINES": 24, "COLUMNS": 80}
LONG = "a_name_that_is_far_too_long_for_any_line_of_a_terminal_with_eighty_columns_or_so"


def timed(*launches):
    """Each is a kernel's name and its time."""
    script = fresh("launches")
    script.write_text("".join(f"{name} {time.monotonic_ns()} {ns} \n" for name, ns in launches))
    with script.open() as stdin:
        return record(driver_build("test/analysis/timed_launches.c", *pkg_config()), env=on_standin(), stdin=stdin)


@functools.lru_cache(maxsize=None)
def crowded():
    return record_cuda("launches", "copies", "memory", "failures")


@functools.lru_cache(maxsize=None)
def long_names():
    source = fresh("long_names.c")
    source.write_text(f"""#include "test/support/programs/kernel_setup.h"
#include <unistd.h>
static void {LONG}_1(void) {{ LAUNCH(); DOWNLOAD(); }}
static void {LONG}_2(void) {{ for (int i = 0; i < 20; i++) {{ {LONG}_1(); usleep(10000); UPLOAD(); }} }}
int main(void) {{ open_kernel(); {LONG}_2(); return 0; }}
""")
    return record(opencl_build(source), "first", LONG, "last")


class Height(unittest.TestCase):
    def fits(self, text):
        self.assertLess(len(text.splitlines()), LOW["LINES"], text)
        self.assertLessEqual(max(map(len, text.splitlines())), LOW["COLUMNS"], text)
        return text

    def test_the_totals_give_way_to_the_tree_and_no_warning_does(self):
        whole, low = crowded().text(), self.fits(crowded().text(env=LOW))
        self.assertRegex(low, r"\nalso +copies \d+")
        self.assertGreaterEqual(len(low[low.index("\n100.0%"):low.index("\n--")].strip().splitlines()), 7, low)
        kept = r"(?m)^(?:failed|warning|launches|waiting) .*"
        self.assertIn("\nfailed ", whole)
        self.assertEqual(re.findall(kept, low), re.findall(kept, whole))
        self.assertNotIn("\nalso ", whole + crowded().text("--all", env=LOW))

    def test_a_small_tree_leaves_the_summary_whole(self):
        profile = timed(("only", 1000))
        self.assertEqual(profile.text(env=LOW).split(" share ")[0], profile.text(env={"COLUMNS": 80}).split(" share ")[0])

    def test_long_names_fit(self):
        self.assertRegex(self.fits(long_names().text(env=LOW)), r"\nbusy .*\nidle ")

    def test_each_diff_fits(self):
        for old, new in (crowded(), long_names()), (long_names(), crowded()):
            for options in (), ("--view", "kernels"), ("--fail-on", "copies:0"):
                self.fits(gpucct("diff", old.directory, new.directory, *options, env=LOW, status=None).stdout)


class Names(unittest.TestCase):
    def test_a_pipe_gets_them_whole(self):
        kernels = timed((LONG, 2_000_000_000), *[(LONG, 20_000)] * 9)
        for profile in long_names(), kernels:
            texts = [profile.text("--view", view) for view in ("tree", "callers", "flat", "idle", "kernels", "memory", "advice")]
            texts += [gpucct("diff", crowded().directory, profile.directory, "--view", view).stdout for view in ("paths", "kernels")]
            for text in texts:
                self.assertNotRegex(text, r"\w\.\.\.\w")
        self.assertIn(f"{LONG}_2", long_names().text("--view", "idle"))
        self.assertRegex(long_names().text(), rf"^/\S+ first {LONG} last  \(1 process\)\n")

    def test_the_heading_loses_the_programs_folder_first(self):
        self.assertRegex(long_names().text(env={"COLUMNS": 140}), rf"^[^/]+ first {LONG} last  \(1 process\)\n")


class FirstLaunches(unittest.TestCase):
    def test_diff_sets_them_apart(self):
        old = timed(*[("ka", 10_000_000)] * 20).directory
        new = timed(("ka", 500_000_000), *[("ka", 20_000)] * 200).directory
        self.assertRegex(gpucct("diff", old, new, "--view", "kernels").stdout,
                         r"-196 ms  old +200 ms +20 .* ka\n +-98.0%  new +4.00 ms +200 +20.0 us .*\n\n"
                         r"First launches .*\n +\+500 ms +- -> 500 ms +ka\n$")
        self.assertRegex(gpucct("diff", old, new, "--view", "kernels", "--metric", "launches").stdout, r"new +504 ms +201 .*\n$")
        row, = json.loads(gpucct("diff", old, new, "--view", "kernels", "--json").stdout)["kernels"]
        self.assertEqual((row["kernel_ns"]["new"], row["slow_first_ns"]["new"]), (504_000_000, 500_000_000))


main()
