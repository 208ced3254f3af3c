"""What `gpucct diff` leads with, its views of kernels and ranges, and ranges and copies in the memory view."""

import functools
import json
import unittest

from harness import SOURCE, gpucct, main, need_part, opencl_build, record
from standin import CUDA_FLAGS
from steps import run_steps

MIB = 1 << 20


@functools.lru_cache(maxsize=None)
def steps(words):
    return run_steps(*words.split()).directory


@functools.lru_cache(maxsize=None)
def uploads(count):
    need_part("NVTX")
    return record(opencl_build("diff_uploads.c", *CUDA_FLAGS, "-ldl"), count, options=["--cuda", "off"])


def rows(view, old, new, *options):
    found = json.loads(gpucct("diff", old, new, "--view", view, "--json", *options).stdout)[view]
    return {row.pop("name"): row for row in found}


def pair(row, key):
    return row[key].get("old"), row[key].get("new")


class Views(unittest.TestCase):
    OLD = "range outer launch same launch gone range inner launch more"
    NEW = "range outer launch same range inner" + " launch more" * 4 + " range added launch new"

    def test_kernels(self):
        found = rows("kernels", steps(self.OLD), steps(self.NEW))
        self.assertEqual({name: (x["status"], *pair(x, "launches")) for name, x in found.items()},
                         {"more": ("both", 1, 4), "gone": ("gone", 1, 0), "new": ("new", 0, 1), "same": ("both", 1, 1)})
        changes = [abs(x["kernel_ns"]["change"]) for x in found.values()]
        self.assertEqual(changes, sorted(changes, reverse=True))
        more = found["more"]
        self.assertEqual(more["mean_ns"]["new"], more["kernel_ns"]["new"] // 4)
        self.assertAlmostEqual(more["median_ns"]["old"], more["kernel_ns"]["old"], delta=more["kernel_ns"]["old"] / 64)
        self.assertEqual(list(found["gone"]["mean_ns"]), ["old"])
        self.assertRegex(gpucct("diff", steps(self.OLD), steps(self.NEW), "--view", "Kernels").stdout,
                         r"launches +mean +median  kernel\n.* old .* 1 .*  more\n.* new .* 4 ")

    def test_a_focus_leaves_no_median_of_other_launches(self):
        run = steps("launch k range inner launch k")
        row, = rows("kernels", run, run, "--focus", "inner").values()
        self.assertEqual((pair(row, "launches"), "median_ns" in row), ((1, 1), False))

    def test_ranges(self):
        found = rows("ranges", steps(self.OLD), steps(self.NEW), "--metric", "launches")
        self.assertEqual({name: (*pair(x, "count"), *pair(x, "launches")) for name, x in found.items()},
                         {"[outer]": (1, 1, 3, 6), "[inner]": (1, 1, 1, 5), "[added]": (0, 1, 0, 1)})
        self.assertEqual(list(found), ["[inner]", "[outer]", "[added]"])

    def test_an_older_profile_has_no_range_times(self):
        found = rows("ranges", SOURCE / "test/fixtures/version1.gpucct", steps(self.NEW))
        self.assertEqual((list(found["[outer]"]["host_ns"]), found["[outer]"]["count"]), (["new"], {"new": 1}))

    def test_bad_usage(self):
        run = steps(self.OLD)
        self.assertIn("choose paths, kernels or ranges", gpucct("diff", run, run, "--view", "tree", status=2).stderr)
        self.assertIn("paths have no wall_ns", gpucct("diff", run, run, "--metric", "wall_ns", status=2).stderr)

    def test_each_view_fits_the_screen(self):
        many = steps("".join(f"range r{x} launch k{x} " for x in "abcdefghijklmnopqrstuvwxyz"))
        for view in "paths", "kernels", "ranges":
            for height in 24, 50:
                text = gpucct("diff", steps(self.OLD), many, "--view", view, env={"LINES": height}).stdout
                self.assertLess(len(text.splitlines()), height)
                self.assertRegex(text, r"^Times.*\nwall +wall_ns (.*\n)+and \d+ more; --all lists them\n$")
        text = gpucct("diff", steps(self.OLD), many, "--fail-on", "launches:0", status=1).stdout
        self.assertLess(len(text.splitlines()), 50)


class Memory(unittest.TestCase):
    def test_copied_bytes_are_called_so(self):
        self.assertIn("300 MiB copied in all, 1.00 MiB at a time, in ", uploads(300).text("--view", "memory"))
        self.assertRegex(gpucct("diff", uploads(100).directory, uploads(300).directory).stdout,
                         r"  copied h2d_bytes +100 MiB -> 300 MiB .*\n +in each copy +1.00 MiB -> 1.00 MiB")

    def test_waiting_is_compared(self):
        self.assertRegex(gpucct("diff", uploads(100).directory, uploads(300).directory).stdout, r"\nwaiting +gpu_blocked_ns ")

    def test_rows_of_busy_time_add_no_entry(self):
        view = uploads(300).json("--view", "memory")
        self.assertGreater(view["totals"]["gpu_gaps"], 0)
        self.assertEqual([(x["kind"], x["count"], x["bytes"]) for x in view["transfers"]], [("upload", 300, 300 * MIB)])

    def test_allocations_name_their_ranges(self):
        view = uploads(300).json("--view", "memory")
        allocation, = view["memory"][0]["allocations"]
        self.assertEqual({tuple(x["ranges"]): x["peak_bytes"] for x in allocation["by_range"]},
                         {(): MIB, ("[setup]",): 2 * MIB, ("[setup]", "[mesh]"): 3 * MIB})
        self.assertEqual([x["ranges"] for x in view["failed"]], [["[setup]", "[mesh]"]])
        self.assertRegex(uploads(300).text("--view", "memory"),
                         r"3.00 MiB in \[setup\] \[mesh\]\n +2.00 MiB in \[setup\]\n +1.00 MiB in no range\n")


main()
