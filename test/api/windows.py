"""--delay, --duration and --from-profiler-start, with pauses, wall time and the memory that is held."""

import time
import unittest

from harness import fresh, gpucct, linked, main, pkg_config, record, until
from standin import driver_build, on_standin, waiting_cuda

MS = 1000_000


def program():
    return driver_build("windowed.c", *pkg_config())


def run(options, words, env=None):
    return record(program(), *words.split(), options=options.split(), env={**on_standin(), **(env or {})})


def kernels(profile):
    return sorted(x["name"] for x in profile.json("--view", "kernels")["kernels"])


def remarks(profile):
    return gpucct("report", profile.directory).stderr


def timed(function, *arguments, **keywords):
    """The result, and a time that the run cannot have exceeded."""
    program()
    start = time.monotonic_ns()
    return function(*arguments, **keywords), time.monotonic_ns() - start


class WallTime(unittest.TestCase):
    def expect(self, words, least_ms, left_out_ms):
        profile, most = timed(run, "", words)
        self.assertTrue(least_ms * MS <= profile.json()["wall_ns"] <= most - left_out_ms * MS, (profile.json()["wall_ns"], most))

    def test_counts_from_the_start_and_not_in_pauses_which_do_not_nest(self):
        self.expect("sleep=100 pause pause sleep=150 resume sleep=50 a pause sleep=150 resume resume b pause sleep=50", 150, 350)

    def test_a_forked_child_counts_from_its_fork(self):
        self.expect("sleep=200 fork sleep=50 a", 50, 200)

    def test_a_runtime_that_the_driver_loads_counts_from_the_start_too(self):
        late = driver_build("workload.c", "-DON_CUDA", "-pthread")
        script = f"sleep 0.2; unset LD_PRELOAD; exec {late} kernels 1"
        profile, most = timed(record, "sh", "-c", script, env=on_standin(), status=3)
        self.assertTrue(190 * MS <= profile.json()["wall_ns"] <= most, (profile.json()["wall_ns"], most))

    def test_the_time_between_a_scripts_programs_counts(self):
        profile = record("sh", "-c", f"{program()} a; sleep 0.2; {program()} b", env=on_standin())
        report = profile.json("--view", "idle")
        self.assertGreater(min(report["wall_ns"], report["time"]["startup_ns"]), 200 * MS)
        self.assertEqual(report["time"]["whole_ns"], report["wall_ns"])

    def test_a_process_that_hangs_grows_older_and_less_busy(self):
        with waiting_cuda("launches", "wait") as (profile, _):
            until(lambda: profile.json("--view", "idle")["time"]["tail_ns"] > 300 * MS)
            self.assertIn("idle_is_upper_bound", profile.json())


class Times(unittest.TestCase):
    def test_a_delay_leaves_out_the_start(self):
        profile, most = timed(run, "--delay 300ms", "until_recorded inside")
        self.assertEqual((kernels(profile), profile.totals("syncs"), profile.result.stderr), (["inside"], (1,), ""))
        self.assertTrue(0 < profile.json()["wall_ns"] <= most - 300 * MS)
        self.assertEqual(remarks(profile), "gpucct: the recording has a window: from 300 ms after the start\n")

    def test_the_first_call_may_come_after_an_edge(self):
        self.assertEqual(kernels(run("--delay 0.02", "sleep=40 inside")), ["inside"])
        profile = run("--duration 20ms", "sleep=40 after")
        self.assertEqual(kernels(profile), [])
        self.assertIn("lay outside the time that was recorded", remarks(profile))

    def test_the_program_runs_on_after_the_duration(self):
        profile = run("--duration 0.1", "until_unrecorded after sleep=10 after")
        self.assertEqual((kernels(profile), profile.losses()), ([], {}))
        self.assertIn("a window: from the start, for 100 ms\n", remarks(profile))
        self.assertNotIn("paused", remarks(profile))

    def test_children_count_from_the_launch(self):
        script = f"sleep 0.2; {program()} inside"
        for options, expected in (["--delay", "150 ms"], ["inside"]), (["--duration", "150 ms"], []):
            self.assertEqual(kernels(record("sh", "-c", script, options=options, env=on_standin())), expected)
        self.assertEqual(kernels(run("--delay 50ms", "sleep=60 fork inside")), ["inside"])

    def test_a_linked_program_takes_variables_and_warns_of_bad_ones(self):
        for variables, expected in ({"GPUCCT_DELAY": "1h"}, []), ({"GPUCCT_DURATION": " 2M\r\n"}, ["a", "b"]), \
                ({"GPUCCT_FROM_PROFILER_START": "Yes"}, ["b"]), ({"GPUCCT_DELAY": "soon"}, ["a", "b"]):
            profile = linked(program(), "a", "start", "b", env={**on_standin(), **variables})
            self.assertEqual(kernels(profile), expected)
        self.assertIn("GPUCCT_DELAY=soon is not a time", profile.result.stderr)

    def test_a_program_that_ends_before_the_delay_says_so(self):
        profile = run("--delay 2min", "early=100 before")
        self.assertRegex(profile.result.stderr, r"^gpucct: nothing was recorded: .* before the delay of 120 s was over; .*\n$")
        self.assertEqual(profile.totals("operations", "live_bytes", "peak_bytes"), (0, 0, 0))
        self.assertIn("nothing was recorded of a process that ran only before the delay was over", remarks(profile))
        self.assertNotIn("doctor", remarks(profile))

    def test_bad_times_are_refused(self):
        for option, value in ("delay", "-1"), ("delay", "5 parsecs"), ("duration", "0"), ("duration", "400d"):
            result = gpucct("run", "-o", fresh(), f"--{option}={value}", "--", "true", status=2)
            self.assertIn(f"the {option} cannot be '{value}'; give a time", result.stderr)


class ProfilerStart(unittest.TestCase):
    WORDS = "a start b start c stop d stop start e stop f"

    def test_is_followed_each_time_under_both_sources(self):
        for source in "cupti", "sanitizer":
            profile = run(f"--from-profiler-start --cuda {source}", self.WORDS)
            self.assertEqual((kernels(profile), profile.result.stderr), (["b", "c", "e"], ""))
            self.assertEqual(remarks(profile), "gpucct: the recording has a window: between cudaProfilerStart and cudaProfilerStop\n")

    def test_does_nothing_without_the_option(self):
        profile = run("", self.WORDS)
        self.assertEqual((kernels(profile), remarks(profile)), (list("abcdef"), ""))

    def test_neither_it_nor_a_resume_overrides_the_other(self):
        profile = run("--from-profiler-start", "resume a pause start b resume c stop resume d")
        self.assertEqual(kernels(profile), ["c"])
        self.assertIn("the program paused the recording", remarks(profile))
        self.assertEqual(kernels(run("--from-profiler-start --delay 1h", "start a")), [])

    def test_the_duration_counts_from_the_first(self):
        profile = run("--from-profiler-start --duration 200ms", "a sleep=250 start until_unrecorded stop start b")
        self.assertEqual(kernels(profile), [])
        self.assertGreaterEqual(profile.json()["wall_ns"], 199 * MS)

    def test_a_program_that_never_calls_it_says_so(self):
        profile = run("--from-profiler-start", "a")
        self.assertIn("it never called cudaProfilerStart", profile.result.stderr)
        self.assertIn("a process that did not call cudaProfilerStart", remarks(profile))


class Memory(unittest.TestCase):
    def holders(self, profile):
        pool = next(x for x in profile.json("--view", "memory")["memory"] if x["kind"] == "device")
        return {x["place"]["function"]: (x["allocs"], x["peak_bytes"], x["live_bytes"]) for x in pool["allocations"]}

    def test_counts_while_it_is_held_in_a_window_or_between_pauses(self):
        # Before: a large one that is gone again, and two that stay. After: one larger than all.
        words = "early=90000 free early=1000 early=200 {0} late=30 copy free {1} free late=70000"
        for options, text in ("--from-profiler-start", words.format("start", "stop")), ("", "pause " + words.format("resume", "pause")):
            profile = run(options, text)
            self.assertEqual(profile.totals("allocs", "alloc_bytes", "frees", "reallocs", "peak_bytes", "live_bytes"), (1, 30, 1, 0, 1230, 30))
            self.assertEqual(self.holders(profile), {"early": (0, 1200, 0), "late": (1, 30, 30)})
            transfer, = profile.json("--view", "memory")["transfers"]
            self.assertEqual(transfer["allocation"]["function"], "early")

    def test_what_is_released_after_the_window_is_no_leak(self):
        for words, leaks in ("early=1000 start late=30 stop free free", []), ("late=30 early=1000 start stop free", ["early"]):
            findings = run("--from-profiler-start", words).json("--view", "advice", "--all")["findings"]
            self.assertEqual([x["place"]["function"] for x in findings if x["rule"] == "leak"], leaks)

    def test_is_there_as_soon_as_the_delay_is_over(self):
        profile = run("--delay 200ms", "early=1000 pinned=300 block=20 until_recorded")
        self.assertEqual(profile.totals("peak_bytes", "pinned_peak_bytes", "suballoc_peak_bytes"), (1000, 300, 20))
        self.assertRegex(profile.text(), r"pinned +[01]  300 B at the peak")


main()
