"""Threads that allocate and release at once keep exact accounts, and do not wait for each other."""

import functools
import unittest

from harness import SOURCE, build, linked, main, need_part, not_empty, pkg_config, source_file
from instrumentation import not_under_tsan
from standin import CUDA_FLAGS, STANDIN, on_standin


@functools.lru_cache(maxsize=None)
def program():
    need_part("SANITIZER")
    return build("gcc", "-g", "-D_GNU_SOURCE", "-pthread", f"-I{SOURCE}", *CUDA_FLAGS, source_file("memory_threads.c"),
                 STANDIN / "libcuda.so", STANDIN / "libcupti.so", *pkg_config())


class Threads(unittest.TestCase):
    def run_scenario(self, name):
        """Gives the profile, and the number of allocations that the program has counted."""
        profile = linked(program(), name, env=on_standin())
        allocations, live = map(int, profile.result.stdout.split())
        self.assertEqual((profile.totals("live_bytes"), profile.losses()), ((live,), {}))
        for part in not_empty(profile.json("--view", "memory", "--all")["memory"]):
            self.assertEqual(sum(x["peak_bytes"] for x in part["allocations"]), part["peak_bytes"])
        return profile, allocations

    def test_memory_that_passes_between_threads(self):
        profile, allocations = self.run_scenario("trade")
        allocs, live, peak, device_peaks = profile.totals("allocs", "live_bytes", "peak_bytes", "device_peak_bytes")
        self.assertEqual(allocs, allocations)
        self.assertTrue(0 < live <= peak <= device_peaks <= 2 * peak, (live, peak, device_peaks))

    def test_the_same_with_pauses(self):
        profile, allocations = self.run_scenario("pauses")
        self.assertLessEqual(profile.totals("allocs")[0], allocations)

    @not_under_tsan("it holds signals back, and a forked child cannot start a thread")
    def test_a_thread_that_is_stopped_anywhere_holds_no_other_up(self):
        profile, allocations = self.run_scenario("overtake")
        self.assertEqual(profile.totals("allocs", "frees"), (allocations, allocations))
        self.assertIn(profile.totals("peak_bytes")[0], (602, 603))


main()
