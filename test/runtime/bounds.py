"""Memory and file size follow contexts, not operations; past the limit, totals stay exact."""

import os
import re
import struct
import unittest
from pathlib import Path

from harness import build, fresh, gpucct, main, pkg_config, source_file
from instrumentation import skip_by_design
from profile_file import size_without_times
from workloads import CUDA, OPENCL, TWO_WAYS, WAYS, Way, Workload, run_workload

LONG = bool(os.environ.get("TEST_LONG"))
MB = 2**20
FRAMES, ROWS = 4, 10


def records(run, table):
    return struct.unpack_from("Q", run.file().read_bytes(), 192 + 8 * table)[0] - 1


def footprints(way, first, second, options=None):
    """The run, and its resident bytes and file size after each list of steps."""
    sizes = []
    with Workload(way, *first, "wait", 0, *second, "wait", 0, options=options) as run:
        for _ in range(2):
            with run.waiting():
                status = Path(f"/proc/{run.process.pid}/status").read_text()
                sizes.append((int(re.search(r"VmRSS:\s*(\d+)", status)[1]) * 1024, size_without_times(run.file())))
    print(f"# {way.source}, {sum(run.expected)} operations: (resident, file) {sizes[0]} and then {sizes[1]}")
    return run, *sizes


class Flatness(unittest.TestCase):
    def expect_flat(self, way, first, second):
        run, (memory, size), (later_memory, later_size) = footprints(way, first, second)
        self.assertEqual((run.counts(), later_size), (run.expected, size))
        self.assertLess(later_memory, memory + 4 * MB)

    def test_opencl(self):
        """PoCL is slow, so most operations are waits."""
        def steps(operations):
            return "rounds", operations // 1000, "syncs", operations - operations // 200
        self.expect_flat(OPENCL, *(map(steps, (10**7, 9 * 10**7) if LONG else (10**5, 19 * 10**5))))

    def test_the_sanitizer_api(self):
        self.expect_flat(Way("sanitizer", True), ("rounds", 2000), ("rounds", 38000))

    @skip_by_design(not LONG, "only make check-bounds runs the long forms")
    def test_cupti(self):
        """The first 2^20 ids touch all of their table. On a busy machine the stand-in's records pile up."""
        self.expect_flat(Way("cupti", True), ("rounds", 250000, "syncs", 8750000), ("rounds", 750000, "syncs", 86250000))

    def test_ranges_with_ever_new_names(self):
        self.expect_flat(CUDA, ("ranges", 11000), ("ranges", 2 * 10**6 if LONG else 200000))

    def test_ever_new_paths_past_the_limit(self):
        """A thread's path cache has a bound of its own, which only the long run reaches."""
        if LONG:
            run, (memory, size), (later_memory, later_size) = footprints(
                CUDA, ("paths", 100000), ("paths", 400000), {"max-contexts": 10000})
            self.assertLess(later_memory, memory + 64 * MB)
        else:
            run, (_, size), (_, later_size) = footprints(CUDA, ("paths", 1000), ("paths", 10000), {"max-contexts": 1000})
        self.assertEqual((later_size, run.counts()), (size, run.expected))


class Overflow(unittest.TestCase):
    def expect_overflow(self, way, limit, *steps, ranges=0):
        run = run_workload(way, *steps, options={"max-contexts": limit})
        self.assertRegex("\n".join(run.warnings), f"^gpucct: .*limit of {limit} contexts.*--max-contexts.*\\Z")
        self.assertEqual(run.counts(), run.expected)
        paths = run.folded("operations")
        overflowed = sum(value for path, value in paths.items() if path.startswith("<overflow>;"))
        self.assertEqual({**run.losses(), "untimed": 0}, {"overflowed": overflowed, "untimed": 0})
        # Each thread slot adds a root and an overflow node, and a row for each call.
        self.assertLess(records(run, FRAMES), limit + 20)
        # A timed operation has a second row for its busy time, and a range one for its own time.
        self.assertLess(records(run, ROWS), 2 * limit + ranges + 20)
        return run

    def test_totals_are_those_of_a_run_without_a_limit(self):
        steps = "paths", 100, "threads", 5, "rewind", 0, "paths", 100
        for way in WAYS + [Way("sanitizer", False)]:
            with self.subTest(way):
                run, whole = self.expect_overflow(way, 200, *steps), run_workload(way, *steps)
                exact = "copy_bytes", "live_bytes", "peak_bytes", "device_peak_bytes"
                exact += ("kernel_ns", "copy_ns") if way.source == "cupti" else ()
                self.assertEqual(run.totals(*exact), whole.totals(*exact))
                self.assertRegex(run.text(), r"operations under <overflow>(.|\n)*%.*<overflow>")

    def test_known_paths_go_on_counting(self):
        run = self.expect_overflow(CUDA, 200, "rounds", 1, "paths", 300, "rounds", 99)
        self.assertEqual([value for path, value in run.folded("launches").items() if "rounds" in path], [100])

    def test_the_least_limit(self):
        for way in TWO_WAYS:
            run = self.expect_overflow(way, 1, "paths", 3)
            self.assertEqual(run.losses()["overflowed"], 16)

    def test_ever_new_kernels_on_one_path(self):
        run = self.expect_overflow(CUDA, 100, "kernels", 5000)
        self.assertEqual(run.totals("kernel_ns"), (5000 * 1000,))
        self.assertIn("<overflow>;cuLaunchKernel;<gpu kernel>;<other>", run.folded("launches"))
        self.assertEqual([name in run.file().read_bytes() for name in (b"kernel_20\0", b"kernel_200\0")], [True, False])

    def test_ever_new_pairs_of_allocations_on_one_path(self):
        for way in TWO_WAYS:
            self.assertEqual(self.expect_overflow(way, 1000, "pairs", 60).totals("live_bytes"), (61 * 64,))

    def test_ever_new_ranges_on_one_path(self):
        self.expect_overflow(CUDA, 100, "ranges", 500, ranges=500)

    def test_the_programs_own_metrics(self):
        client = build("gcc", "-shared", "-fPIC", source_file("test/api/subscriber.c"), *pkg_config(), name="libclient.so")
        run = run_workload(Way("cupti", True), "paths", 300, options={"max-contexts": 300}, faults={"LD_PRELOAD": client})
        self.assertEqual(run.totals("seen_operations", "seen_copy_bytes"), (1501, 300 * 64))
        self.assertLess(records(run, ROWS), 320 + 300 // 4)  # Every fifth row has one for its busy time.

    def test_every_view_and_export_takes_it(self):
        run = run_workload(CUDA, "paths", 50, "kernels", 200, options={"max-contexts": 100, "trace-limit": "1M"})
        for view in "tree", "callers", "flat", "kernels", "memory", "ranges", "ranks", "advice":
            self.assertIn("under <overflow>", run.text("--view", view))
        for form in "hpctoolkit", "pprof", "perfetto", "dot", "csv", "html":
            gpucct("export", run.directory, "--format", form, "-o", fresh())
        self.assertEqual(run.events()["sde:::gpucct::launches"][0], 250)

    def test_a_bad_limit(self):
        for limit in "0", "-1", "1.5", "1e10", "many", "1000000001", "":
            self.assertIn("from 1 to", gpucct("run", "-o", fresh(), "--max-contexts", limit, "true", status=2).stderr)
        run = run_workload(TWO_WAYS[1], "paths", 3, options={"max-contexts": "many"})
        self.assertRegex("\n".join(run.warnings), "^gpucct: GPUCCT_MAX_CONTEXTS=many is not .*using 10000000\\Z")
        self.assertEqual(run.losses(), {})


main()
