"""`diff --fail-on` gives no pass to a run that lacks the data for it."""

import functools
import json
import shutil
import struct
import unittest

from steps import run_steps
from harness import SOURCE, fresh, gpucct, main, record
from profile_file import without_checksums
from standin import on_standin
from workloads import program

LAUNCHES = ("launch", "k") * 4
STATUS = {"passed": 0, "failed": 1, "undecided": 2}
OF_GAPS = "gpu_idle_ns", "gpu_host_late_ns", "gpu_gaps"
LATE_RECORDS = 64 + 8 * 8


@functools.lru_cache(maxsize=None)
def whole():
    return run_steps(*LAUNCHES).directory


def workload(*steps, standin="", options=(), on_cuda=True):
    return record(program(on_cuda, False), *steps, env=on_standin(standin), options=options, status=3).directory


def with_late_record(run):
    path, = shutil.copytree(run, fresh()).glob("*.gpucct")
    data = without_checksums(path.read_bytes())
    struct.pack_into("=Q", data, LATE_RECORDS, 1)
    path.write_bytes(data)
    return path.parent


def job(*ranks):
    directory = fresh()
    for rank in ranks:
        run_steps(*LAUNCHES, env={"GPUCCT_OUTPUT": directory, "GPUCCT_RUN_ID": "job", "PMI_RANK": rank})
    return directory


class Verdicts(unittest.TestCase):
    def expect(self, verdict, old, new, metric, *options, cause=""):
        words = "diff", old, new, "--fail-on", f"{metric}:+5%", *options
        text = gpucct(*words, status=STATUS[verdict])
        [rule] = json.loads(gpucct(*words, "--json", status=STATUS[verdict]).stdout)["rules"]
        self.assertEqual((rule["verdict"], rule["failed"]), (verdict, verdict != "passed"))
        self.assertIn(f"\n{verdict} {metric}:", text.stdout.lower())
        for said in (rule.get("missing", ""), text.stdout, text.stderr) if cause else ():
            self.assertIn(cause, said)

    def lacks(self, run, metric, cause, *options, beside=None):
        """On either side, and in a merged file too."""
        gpucct("merge", "-o", merged := fresh("merged.gpucct"), run)
        other = beside or whole()
        for pair in (other, run), (run, other), (other, merged):
            self.expect("undecided", *pair, metric, *options, cause=cause)

    def test_untimed_work_spoils_only_its_own_times(self):
        untimed = run_steps(*LAUNCHES, standin="untimed=2").directory
        for metric in "kernel_ns", "kernel_max_ns", "kernel_min_ns", "device_ns", "timed_operations":
            self.lacks(untimed, metric, "without a device time")
        for metric in "launches", "copy_ns":
            self.expect("passed", whole(), untimed, metric)
        self.lacks(workload("rounds", 2, standin="untimed=1"), "copy_ns", "without a device time", beside=workload("rounds", 2))

    def test_a_process_without_times_beside_one_with_them(self):
        mixed, timed = fresh(), job(0, 1)
        for rank, source in enumerate(("cupti", "sanitizer")):
            run_steps(*LAUNCHES, env={"GPUCCT_OUTPUT": mixed, "GPUCCT_RUN_ID": "job", "PMI_RANK": rank, "GPUCCT_CUDA": source})
        self.lacks(mixed, "kernel_ns", "without a device time", beside=timed)
        self.expect("passed", timed, mixed, "launches")

    def test_busy_and_idle_time_need_every_record(self):
        late, untimed = with_late_record(whole()), run_steps(*LAUNCHES, standin="untimed=2").directory
        for metric in "gpu_busy_ns", "gpu_idle_ns":
            self.expect("passed", whole(), whole(), metric)
            self.lacks(late, metric, "came too late")
            self.lacks(untimed, metric, "without a device time")
        self.expect("passed", late, late, "gpu_blocked_ns")

    def test_idle_time_that_may_be_overstated_never_fails(self):
        one = run_steps("launch", "k").directory
        for metric in OF_GAPS:
            self.expect("failed", one, whole(), metric)
            self.expect("undecided", one, with_late_record(whole()), metric)
        self.expect("failed", one, with_late_record(whole()), "gpu_busy_ns")

    def test_an_older_profile_has_none_of_the_newer_metrics(self):
        old = SOURCE / "test/fixtures/version1.gpucct"
        for metric in "gpu_idle_ns", "gpu_blocked_ns", "gpu_compile_ns", "gpu_range_ns", "wall_ns":
            self.expect("undecided", old, whole(), metric, cause="older gpucct")
            self.assertNotIn(metric, json.loads(gpucct("diff", whole(), old, "--json").stdout)["totals"])
        self.assertNotRegex(gpucct("diff", old, whole()).stdout, "gpu_|wall_ns")

    def test_a_killed_run(self):
        self.lacks(run_steps(*LAUNCHES, "die", status=-9).directory, "launches", "is incomplete")

    def test_a_damaged_file(self):
        damaged = shutil.copytree(whole(), fresh())
        (damaged / "other.gpucct").write_text("no profile")
        self.lacks(damaged, "launches", "is incomplete")

    def test_dropped_records_and_a_gap(self):
        self.lacks(run_steps(*LAUNCHES, standin="dropped=2").directory, "launches", "has dropped")
        self.lacks(run_steps(*LAUNCHES, standin="fatal=2").directory, "launches", "not all recorded")

    def test_a_run_without_gpu_calls(self):
        self.lacks(run_steps("metric", "cells").directory, "launches", "no GPU call")
        self.expect("undecided", whole(), whole(), "launches", "--thread", "5", cause="recorded nothing")
        (empty := fresh()).mkdir()
        gpucct("diff", whole(), empty, "--fail-on", "launches:+5%", status=2)

    def test_a_pause_in_one_run(self):
        paused = run_steps(*LAUNCHES, "pause", *LAUNCHES).directory
        self.lacks(paused, "launches", "was paused")
        self.expect("passed", paused, paused, "launches")

    def test_a_metric_that_one_run_lacks(self):
        own = run_steps(*LAUNCHES, "metric", "cells", "least", "step").directory
        self.lacks(whole(), "cells", "does not have this metric", beside=own)
        self.expect("undecided", own, own, "step", cause="no value")
        self.expect("passed", own, own, "cells")

    def test_a_metric_that_was_not_being_recorded(self):
        unified = run_steps(*LAUNCHES, env={"GPUCCT_UNIFIED_MEMORY": 1}).directory
        self.lacks(whole(), "migration_bytes", "without --unified-memory", beside=unified)
        self.expect("passed", unified, unified, "migration_bytes")
        self.lacks(whole(), "driver_events", "without --cuda sanitizer",
                   beside=run_steps(*LAUNCHES, env={"GPUCCT_CUDA": "sanitizer"}).directory)
        opencl = workload("rounds", 1, on_cuda=False)
        self.expect("passed", opencl, opencl, "device_peak_bytes")
        self.expect("undecided", whole(), opencl, "launches", cause="no CUDA device")

    def test_processes_ranks_and_threads(self):
        self.expect("undecided", job(0, 1), job(0), "launches", cause="fewer processes")
        self.expect("failed", job(0), job(0, 1), "launches")
        self.expect("undecided", job(0, 1), job(0, 1), "launches", "--rank", "0,7", cause="lacks a rank")
        self.expect("passed", job(0, 1), job(0, 1), "launches", "--rank", "1-99")
        self.expect("undecided", whole(), whole(), "launches", "--thread", "0,9", cause="lacks a thread")
        self.expect("passed", whole(), whole(), "launches", "--thread", "0-9")
        self.expect("undecided", whole(), job(0, 1), "launches", "--thread", "0", "--thread", "9", cause="lacks a thread")
        orphans = run_steps(*LAUNCHES, standin="orphans=1").directory
        self.expect("undecided", whole(), orphans, "launches", "--thread", "0", cause="thread is not known")
        self.expect("passed", orphans, orphans, "launches")

    def test_a_name_in_focus_that_neither_run_has(self):
        for names in ("nothing",), ("main", "nothing"):
            result = gpucct("diff", whole(), whole(), "--fail-on", "launches:0", *(f"--focus={x}" for x in names), status=2)
            self.assertRegex(result.stderr, "^gpucct: .*nothing")
            self.assertNotIn("passed", result.stdout)

    def test_growth_that_is_certain_still_fails(self):
        killed = run_steps(*LAUNCHES * 2, "die", status=-9).directory
        self.expect("failed", whole(), killed, "launches")
        gpucct("diff", whole(), killed, "--fail-on", "copies:0,launches:0,memsets:0", status=1)
        self.expect("undecided", run_steps("launch", "k", "die", status=-9).directory, whole(), "launches")

    def test_losses_that_leave_the_totals_exact(self):
        self.expect("passed", workload("paths", 50), workload("paths", 50, options=("--max-contexts", 100, "--trace-limit", "4K")),
                    "launches")


main()
