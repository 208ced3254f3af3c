"""The kernels view: launch configurations, percentiles, first launches, and equal names in different modules."""

import math
import random
import signal
import struct
import time
import unittest

from harness import SOURCE, Profile, fresh, gpucct, main, pkg_config, record
from profile_file import place_of_count
from standin import driver_build, on_standin, record_cuda

DURATIONS = 20
US, MS = 1000, 1000_000


def kernel(profile, name):
    return next(x for x in profile.json("--view", "kernels")["kernels"] if x["name"] == name)


def by_module(profile):
    return sorted((x.get("module", 0), x["grid"][0], x["launches"]) for x in kernel(profile, "scale")["configurations"])


def lines(name, times, end=""):
    """They start in this order."""
    start = time.monotonic_ns()
    return [f"{name} {start + i} {ns} {end}\n" for i, ns in enumerate(times)]


def launched(*processes, **keywords):
    """One run, with a process for each list of lines."""
    files = [fresh("launches") for _ in processes]
    for file, some in zip(files, processes):
        file.write_text("".join(some))
    program = driver_build("timed_launches.c", *pkg_config())
    return record("sh", "-c", "; ".join(f"{program} <{file}" for file in files), env=on_standin(), **keywords)


def percentile(times, part):
    return sorted(times)[math.ceil(part * len(times) / 100) - 1]


class Percentiles(unittest.TestCase):
    def expect(self, profile, times):
        found = {x["name"]: x for x in profile.json("--view", "kernels")["kernels"]}
        for name, some in times.items():
            for key, part in ("median_ns", 50), ("p99_ns", 99):
                exact = percentile(some, part)
                self.assertLessEqual(abs(found[name][key] - exact), exact / 64, (name, key, exact))

    def test_are_within_a_64th_over_threads_processes_and_a_merge(self):
        chance = random.Random(15)
        shapes = [lambda: chance.randrange(1, 100), lambda: int(chance.lognormvariate(10, 0.2)),
                  lambda: int(2 ** chance.uniform(0, 40)), lambda: chance.choice([5 * US] * 60 + [80 * MS]),
                  lambda: 2 ** chance.randrange(5, 30) - chance.randrange(2)]
        times, processes = {}, [[], [], []]
        for number in range(60):
            times[f"k{number}"] = some = [shapes[number % 5]() for _ in range(chance.choice([1, 2, 3, 99, 100, 101, 700]))]
            for line in lines(f"k{number}", some):
                chance.choice(processes).append(line)
        for some in processes:
            # The flushing thread and CUPTI's each keep their own histograms.
            some += ["flush\n"] * 5
            chance.shuffle(some)
        profile = launched(*processes)
        self.expect(profile, times)
        merged = fresh("merged.gpucct")
        gpucct("merge", "-o", merged, profile.directory)
        self.assertEqual(*(x.json("--view", "kernels")["kernels"] for x in (profile, Profile(merged))))

    def test_survive_a_kill_and_take_bounded_room(self):
        times = list(range(US, 100 * US, US)) * 30
        profile = launched([*lines("axpy", times), "flush\n", "die\n"], status=None)
        self.assertIn(profile.result.returncode, (-signal.SIGKILL, 128 + signal.SIGKILL))
        self.expect(profile, {"axpy": times})
        file, = profile.directory.glob("*.gpucct")
        # The zero record, and eight octaves on each of the threads that deliver times.
        self.assertIn(struct.unpack_from("=Q", file.read_bytes(), place_of_count(DURATIONS))[0], range(1 + 8, 1 + 3 * 8 + 1))

    def test_are_absent_where_they_are_not_known(self):
        old = Profile(SOURCE / "test/fixtures/version1.gpucct")
        for profile in old, record_cuda("launches", source="sanitizer"):
            self.assertNotIn("median_ns", profile.json("--view", "kernels")["kernels"][0])
            self.assertNotIn("median", profile.text("--view", "kernels"))
        self.assertRegex(old.text("--view", "kernels"), "min +mean +max")


class FirstLaunches(unittest.TestCase):
    def test_one_that_stands_out_makes_no_kernel_the_top_one(self):
        # Its record comes last.
        profile = launched(lines("tiny", [2100 * MS] + [20 * US] * 50)[::-1] + lines("gemm", [10 * MS] * 20))
        self.assertRegex(profile.text("--view", "kernels"),
                         r"  8.7% +200 ms +20 +10.0 ms +10.0 ms +10.0 ms  gemm\n.*\n"
                         r".* 1.00 ms +50 +20.2 us +20.2 us +20.2 us  tiny\n.*\n\nFirst launches that stand out.*\n"
                         r" 91.3% +2.10 s  tiny\n +its first launch took 2.10 s, and the others typically 20.2 us\n")
        self.assertRegex(profile.text("--view", "kernels", env={"COLUMNS": 100}),
                         r"min +median +mean +p99 +max  kernel\n(.*\n)+.* 20.0 us +20.2 us +20.0 us +20.2 us +20.2 us  tiny")
        self.assertRegex(profile.text("--view", "kernels", "--metric", "launches"), r" 51 +2.10 s +20.2 us +2.10 s +2.10 s  tiny")
        tiny = kernel(profile, "tiny")
        self.assertEqual((tiny["metrics"]["kernel_ns"], tiny["slow_first"], tiny["steady"]["launches"], tiny["steady"]["kernel_ns"]),
                         (2101 * MS, {"launches": 1, "kernel_ns": 2100 * MS}, 50, MS))

    def test_each_process_has_its_own(self):
        profile = launched(*(lines("tiny", [first, *[20 * US] * 9]) for first in (300 * MS, 21 * US, 500 * MS)))
        tiny = kernel(profile, "tiny")
        self.assertEqual((tiny["first_launches"], tiny["first_launch_ns"], tiny["slow_first"]),
                         (3, 800 * MS + 21 * US, {"launches": 2, "kernel_ns": 800 * MS}))
        self.assertIn("its first launches in 2 processes took 800 ms", profile.text("--view", "kernels"))

    def test_others_do_not_stand_out(self):
        cases = {"only": [2000 * MS], "second": [20 * US, 2000 * MS, 20 * US], "brief": [900 * US, US, US],
                 "slight": [9 * MS, MS, MS], "outweighed": [20 * MS] + [MS] * 300, "recurring": [50 * MS, US, US, US] * 3}
        profile = launched([line for name, times in cases.items() for line in lines(name, times)])
        self.assertEqual({x["name"]: (x["first_launch_ns"], "slow_first" in x) for x in profile.json("--view", "kernels")["kernels"]},
                         {name: (times[0], False) for name, times in cases.items()})
        self.assertNotIn("First launches", profile.text("--view", "kernels"))

    def test_a_focus_on_some_launches_shows_no_figure_of_the_others(self):
        profile = launched(lines("both", [2000 * MS, US]) + lines("both", [3 * US] * 2, "aside") + lines("one", [7 * US], "aside"))
        text = profile.text("--view", "kernels", "--focus", "launch_aside")
        self.assertRegex(text, r" 1 +7.00 us +7.00 us +7.00 us  one\n.*\n.* 6.00 us +2 +- +- +3.00 us  both\n")
        self.assertNotIn("First launches", text)


class Configurations(unittest.TestCase):
    def test_grid_block_registers_shared_memory_and_times(self):
        profile = record_cuda("launch_forms", "launches")
        self.assertIn({"grid": [2, 3, 1], "block": [8, 4, 1], "registers": 32, "shared_bytes": 256, "launches": 1,
                       "kernel_ns": 6000, "min_ns": 6000, "mean_ns": 6000, "max_ns": 6000},
                      kernel(profile, "axpy")["configurations"])
        self.assertRegex(profile.text("--view", "kernels"),
                         r"123 +2.00 us +5.06 us +6.00 us  axpy\n"
                         r" +120 with grid 2, block 32, 32 registers, 0 B shared\n +\.\.\. 3 rarer configurations\n")
        self.assertIn("1 with grid 2x3, block 8x4, 32 registers, 256 B shared", profile.text("--view", "kernels", "--all"))

    def test_a_graphs_kernels_have_them_too(self):
        self.assertEqual([(x["grid"], x["launches"]) for x in kernel(record_cuda("graph"), "axpy")["configurations"]],
                         [([3, 1, 1], 10)])

    def test_a_grid_that_follows_the_data_takes_bounded_room(self):
        configurations = kernel(record_cuda("many_grids"), "axpy")["configurations"]
        self.assertEqual(sum(x["launches"] for x in configurations), 1000)
        self.assertLess(len(configurations), 100)
        self.assertNotIn("grid", configurations[0])


class Namesakes(unittest.TestCase):
    def test_are_told_apart_whenever_the_functions_come(self):
        for source, options in ("cupti", "functions"), ("cupti", "late_functions"), ("sanitizer", ""):
            with self.subTest(source=source, options=options):
                profile = record_cuda("namesakes", standin=options, source=source)
                (first, *one), (second, *other) = by_module(profile)
                self.assertEqual(sorted([one, other]), [[4, 3], [9, 1]])
                self.assertEqual([x["module"] for x in kernel(profile, "scale")["functions"]], [first, second])
                self.assertRegex(profile.text("--view", "kernels"), r"module \d: 3 launches.*\n +grid 4, block 32")

    def test_the_table_keeps_each_field(self):
        function, = kernel(record_cuda("launches", standin="functions"), "axpy")["functions"]
        self.assertEqual(sorted(function), ["context", "id", "index", "module"])
        self.assertEqual((function["context"], function["id"]), (1, function["index"] + 1))

    def test_are_one_kernel_if_the_functions_never_come(self):
        for options in "", "no_functions":
            profile = record_cuda("namesakes", standin=options)
            self.assertEqual(by_module(profile), [(0, 4, 3), (0, 9, 1)])
            self.assertEqual((kernel(profile, "scale")["functions"], profile.losses()), ([], {}))

    def test_are_not_guessed_at_if_their_records_look_alike(self):
        profile = record_cuda("namesakes", standin="functions pooled_names")
        self.assertEqual(by_module(profile), [(0, 4, 3), (0, 9, 1)])
        self.assertIn("not told apart: modules 1, 2", profile.text("--view", "kernels"))

    def test_one_kernel_on_two_devices_is_no_namesake(self):
        profile = record_cuda("two_devices", standin="functions")
        axpy = kernel(profile, "axpy")
        self.assertEqual(sorted(x["context"] for x in axpy["functions"]), [1, 2])
        self.assertEqual([(x.get("module"), x["launches"]) for x in axpy["configurations"]], [(None, 1)] * 2)
        text = profile.text("--view", "kernels")
        self.assertRegex(text, r" 2 .* axpy\n +1 with grid")
        self.assertNotIn("module", text)


main()
