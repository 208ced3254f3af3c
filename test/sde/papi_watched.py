"""An event that is read again and again looks at no row, and still has what the rows add up to."""

import functools
import signal
import unittest

from harness import PAPI_FLAGS, PREFIX, SOURCE, build, gpucct, linked, main, missing, need_part, pkg_config, source_file
from instrumentation import plain_only
from standin import CUDA_FLAGS, SKIPPED, STANDIN, on_standin

# Of each author of changes, and each way of combining.
NOT_ZERO = ("launches", "kernel_ns", "kernel_min_ns", "kernel_max_ns", "pageable_bytes", "gpu_blocked_ns", "gpu_busy_ns",
            "gpu_idle_ns", "live_bytes", "peak_bytes", "device_peak_bytes", "reallocs", "pinned_peak_bytes",
            "suballoc_peak_bytes", "failed_max_bytes", "gpu_ranges", "gpu_range_ns", "own_sum", "own_min", "own_max",
            "launches.kernel.even", "device_ns.range.outer", "gpu_range_ns.range.outer", "launches.fn.descend")


@functools.lru_cache(maxsize=None)
def program():
    for part in "SDE", "SANITIZER", "NVTX":
        need_part(part)
    return build("gcc", "-g", "-D_GNU_SOURCE", "-pthread", f"-I{SOURCE}", *CUDA_FLAGS, source_file("papi_watched.c"),
                 STANDIN / "libcuda.so", *pkg_config(), "-lpapi", "-ldl", *PAPI_FLAGS)


class Watched(unittest.TestCase):
    def expect_exact(self, *words, **env):
        profile = linked(program(), *words, env={**on_standin(), **env}, status=None)
        if profile.result.returncode == SKIPPED:
            missing("filters on system calls")
        self.assertEqual(profile.result.returncode, -signal.SIGKILL, profile.result.stderr)
        lines = [line.split() for line in profile.result.stdout.splitlines()]
        read = {name: int(value) for name, value, _ in lines}
        self.assertEqual({name: int(by_api) for name, _, by_api in lines}, read)
        largest = max(profile.directory.glob("*.gpucct"), key=lambda x: x.stat().st_size)
        listed = [line.split("\t") for line in gpucct("events", largest, *(PREFIX + x for x in read)).stdout.splitlines()]
        self.assertEqual(read, {name[len(PREFIX):]: int(value) for name, value, _ in listed})
        self.assertEqual([name for name in NOT_ZERO if not read[name]], [])
        return profile

    def test_every_metric_of_every_scope_beside_threads_and_pauses(self):
        self.expect_exact()

    @plain_only("others run the same code")
    def test_past_the_limit_of_contexts_and_in_a_child(self):
        profile = self.expect_exact("fork", GPUCCT_MAX_CONTEXTS=700)
        self.assertIn("<overflow>", profile.text("--depth", "99"))

    @plain_only("others run the same code")
    def test_a_kernel_that_refuses_the_barrier(self):
        self.expect_exact("refused")


main()
