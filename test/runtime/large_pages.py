"""With pages of 64 KiB, as on Grace, a profile has the same contents, and is larger by a bounded amount."""

import os
import unittest
from unittest import mock

from harness import BUILD, Profile, execute, fresh, gpucct, main
from instrumentation import EMULATED, skip_by_design
from workloads import CUDA, Way, run_workload

SMALL, LARGE = 4096, 65536
# Each table starts with a page, and so does the file.
EXTRA_PAGES = 24


def pages_of(size):
    return mock.patch.dict(os.environ, QEMU_PAGESIZE=str(size))


def with_each_size(*words, **keywords):
    runs = []
    for size in SMALL, LARGE:
        with pages_of(size):
            runs.append(run_workload(*words, **keywords))
    return runs


@skip_by_design(not EMULATED, "only qemu can change the size of a page")
class LargePages(unittest.TestCase):
    def test_a_small_profile_takes_a_page_for_each_table(self):
        small, large = with_each_size(CUDA, "rounds", 10, "threads", 2)
        sizes = [run.file().stat().st_size for run in (small, large)]
        print("# bytes:", *sizes)
        self.assertEqual((large.warnings, large.losses(), large.counts()), ([], {}, large.expected))
        self.assertEqual((sizes[1] % LARGE, sizes[0] < sizes[1] <= EXTRA_PAGES * LARGE), (0, True))

    def test_a_profile_that_grows_is_the_same_to_readers_with_either_size(self):
        small, large = with_each_size(Way("cupti", True), "paths", 1000)
        sizes = [run.file().stat().st_size for run in (small, large)]
        print("# bytes:", *sizes)
        self.assertTrue(EXTRA_PAGES * LARGE < sizes[1] < sizes[0] + EXTRA_PAGES * LARGE)
        expected = large.folded("launches")
        self.assertEqual((sum(expected.values()), large.losses()), (1000, {}))
        merged = Profile(fresh("merged.gpucct"))
        gpucct("merge", "-o", merged.directory, small.directory)
        with pages_of(LARGE):
            self.assertEqual([small.folded("launches"), merged.folded("launches")], [expected] * 2)

    def test_a_staged_timeline_ends_at_its_limit_or_after_one_page(self):
        for limit, pages in ("4096", 1), ("150k", 2):
            with self.subTest(limit), pages_of(LARGE):
                run = run_workload(CUDA, "syncs", 6000, options={"trace-limit": limit, "stage": fresh().parent})
                self.assertRegex("\n".join(run.warnings), r"^gpucct: the trace ends here[^\n]*\Z")
                self.assertEqual(run.counts(), run.expected)
                self.assertAlmostEqual(6000 - run.losses()["trace_dropped"], pages * LARGE // 32, delta=10)

    def test_the_suites_of_the_writer_and_the_reader(self):
        for suite in "writer", "reader":
            with self.subTest(suite), pages_of(LARGE):
                self.assertIn("\nok 2 ", execute(BUILD / "test/unit/suites", env={"CK_RUN_SUITE": suite}).stdout)


main()
