"""Busy, idle, blocked and compile time on the stand-in."""

import collections
import os
import random
import unittest
from pathlib import Path

from harness import main, missing, pkg_config, record
from replay import play, script_of
from standin import driver_build, on_standin, record_cuda

SEED = int(os.environ.get("TEST_SEED", 1))
METRICS = "gpu_busy_ns", "gpu_idle_ns", "gpu_host_late_ns", "gpu_gaps"
MAX_PENDING = 2 ** 16
NAP_NS = 20_000_000

Kernel = collections.namedtuple("Kernel", "start number ns device call name")


def made_up(seed, count):
    """Kernels on streams of two devices. Times are coarse, so that many touch or start together."""
    rng = random.Random(seed)
    step = rng.choice((1, 1000, 100_000))
    ends = [0] * rng.choice((1, 3, 40))
    now = 0
    for number in range(1, count + 1):
        now += step * rng.choice((0, 0, 1, 2, 30))
        stream = rng.randrange(len(ends))
        start = max(now + step * rng.choice((0, 1, 5)), ends[stream])
        ns = step * rng.choices((0, 1, 4, 300), (1, 20, 20, 0.3))[0]
        ends[stream] = start + ns
        yield Kernel(start, number, ns, stream % 2, now, f"k{rng.randrange(5)}")


def swept(kernels):
    """Each metric by kernel. Overlap belongs to what started first."""
    values = {metric: collections.Counter() for metric in METRICS}
    ends = {}
    for kernel in sorted(kernels):
        end = ends.get(kernel.device, kernel.start)
        gap = max(kernel.start - end, 0)
        ends[kernel.device] = max(end, kernel.start + kernel.ns)
        for metric, value in zip(METRICS, (ends[kernel.device] - end - gap, gap, max(kernel.call - end, 0), gap > 0)):
            values[metric][kernel.name] += value
    return {metric: +by_name for metric, by_name in values.items()}


def found(profile):
    return {metric: {path.split(";")[-1]: value for path, value in profile.folded(metric).items()} for metric in METRICS}


def record_of(kernel):
    return "kernel", kernel.start, kernel.ns, kernel.device, 0, 0, 0, kernel.name


def in_call_order(kernels):
    return "".join(script_of("launch", x.number, x.call, [record_of(x)]) for x in kernels)


def with_records_last(kernels, order):
    """A graph's launch leaves the names to its records. The clock goes back, so that nothing is settled."""
    return ("".join(script_of("graph", x.number, x.call, []) for x in kernels) +
            "".join(script_of("none", x.number, 0, [record_of(x)]) for x in order))


class Sweep(unittest.TestCase):
    def expect(self, profile, kernels):
        self.assertEqual(profile.losses(), {})
        self.assertEqual(found(profile), swept(kernels))

    def test_it_is_exact_by_path_while_records_trail_their_calls(self):
        for seed in range(SEED, SEED + 8):
            with self.subTest(seed=seed):
                kernels = list(made_up(seed, 2000))
                self.expect(play(in_call_order(kernels), "early" * (seed % 2)), kernels)

    def test_the_order_of_records_does_not_matter(self):
        for seed in range(SEED, SEED + 8):
            with self.subTest(seed=seed):
                kernels = list(made_up(seed, 2000))
                self.expect(play(with_records_last(kernels, random.Random(seed).sample(kernels, len(kernels)))), kernels)

    def test_a_record_behind_more_work_than_can_wait_is_a_loss_and_only_overstates_idle_time(self):
        short = [Kernel(10 * i, i, 4, 0, 0, "short") for i in range(1, MAX_PENDING + 1000)]
        long = Kernel(5, len(short) + 1, 10 * len(short), 0, 0, "long")
        graph = script_of("graph", 1, 0, [])
        records = [script_of("none", 1, 0, [record_of(x) for x in short[i:i + 64]]) for i in range(0, len(short), 64)]
        profile = play(graph + "".join(records) + script_of("none", 1, 0, [record_of(long)]), "early")
        self.assertEqual(profile.losses(), {"late_records": 1})
        busy, idle = profile.totals("gpu_busy_ns", "gpu_idle_ns")
        self.assertEqual((busy + idle, idle), (long.start + long.ns - short[0].start, 6 * 999))


def waits(*words, **keywords):
    return record(driver_build("waits.c", "-D_GNU_SOURCE", *pkg_config(), "-ldl", "-pthread"), *words,
                  env=on_standin("busy"), **keywords)


def by_function(profile, metric):
    values = collections.Counter()
    for path, value in profile.folded(metric).items():
        values[path.split(";")[1]] += value
    return values


class Host(unittest.TestCase):
    def test_calls_that_wait_for_the_device_are_blocked_time_and_no_others(self):
        for source in "cupti", "sanitizer":
            profile = waits("copies", options=["--cuda", source])
            in_calls = by_function(profile, "api_ns")
            self.assertEqual(sum(name.startswith(("blocks_", "returns_")) for name in in_calls), 10)
            self.assertEqual(by_function(profile, "gpu_blocked_ns"),
                             {name: ns for name, ns in in_calls.items() if name.startswith("blocks_")})

    def test_a_gap_is_compiling_for_as_long_as_the_host_compiled(self):
        toolkit = Path(os.environ["TEST_NVCC"]).parent.parent
        nvrtc = min(toolkit.glob("lib*/libnvrtc.so.*"), default=None) or missing("NVRTC")
        profile = waits("compile", nvrtc)
        self.assertEqual(by_function(profile, "gpu_compiles"), {"compile": 1, "load": 1, "launch": 1})
        self.assertEqual(profile.totals("operations"), (2,))
        late, compiling, compiled = profile.totals("gpu_host_late_ns", "gpu_idle_compile_ns", "gpu_compile_ns")
        self.assertLess(abs(compiling - compiled), compiled / 2)
        self.assertGreaterEqual(late - compiling, NAP_NS - 1000)
        self.assertIn("start-up, before the first operation", profile.text("--view", "idle"))
        self.assertIn("no GPU activity", waits("compile", nvrtc, options=["--cuda", "off"]).result.stderr)

    def test_a_module_that_a_launch_loads_is_compiling(self):
        for source in "sanitizer", "cupti":
            profile = record_cuda("copies", "launches", source=source, standin="load_ms=100")
            launches, loads, loading, in_calls = profile.totals("launches", "gpu_compiles", "gpu_compile_ns", "api_ns")
            self.assertEqual((launches, loads), (122, 2))
            self.assertGreaterEqual(loading, 200_000_000)
            self.assertLess(in_calls, loading / 2)
        self.assertGreaterEqual(profile.totals("gpu_idle_compile_ns")[0], 200_000_000)
        self.assertRegex(profile.text(), r"compiling, between operations; longest compile:\s+launches.cuh")

    def test_what_lies_in_a_pause_is_left_out(self):
        profile = waits("pause")
        self.assertEqual(profile.totals("launches", "gpu_busy_ns"), (4, 4000))
        parts = profile.json("--view", "idle")["time"]
        self.assertEqual((parts.pop("whole_ns"), sum(parts.values())), (profile.json()["wall_ns"],) * 2)

    def test_work_that_was_queued_in_a_pause_keeps_the_device_busy_after_it(self):
        profile = waits("behind")
        parts = profile.json("--view", "idle")["time"]
        self.assertEqual(profile.folded("gpu_busy_ns"), {"<unrecorded gpu work>": parts["whole_ns"] - parts["startup_ns"]})
        self.assertEqual(profile.totals("launches", "gpu_idle_ns"), (0, 0))
        self.assertGreaterEqual(parts["busy_ns"], NAP_NS)

    def test_a_handler_may_pause_and_resume_at_any_moment(self):
        self.assertEqual(waits("signals").result.stdout, "done\n")

    def test_the_program_sees_them_after_a_flush_and_without_one(self):
        self.assertEqual(waits("live").result.stdout, "2000 1\n3000 2\n")


if __name__ == "__main__":
    main()
