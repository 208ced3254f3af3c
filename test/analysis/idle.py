"""Wall, busy and idle time as the summary, the idle view, advice and `top` show them."""

import functools
import json
import shutil
import signal
import time
import unittest

from harness import SOURCE, Profile, fresh, gpucct, line_of, main, need, need_part, opencl_build, record, source_file
from standin import CUDA_FLAGS, record_cuda, waiting_cuda

SLEPT_NS = 10 * 30_000_000
BEFORE, AFTER = (line_of(source_file("late_host.c"), f"// {side}") for side in ("before", "after"))
CAUSE = f"in step, between late_host.c:{BEFORE} and late_host.c:{AFTER}; 10 gaps"
OLD = Profile(SOURCE / "test/fixtures/version1.gpucct")
NEW_METRICS = "gpu_busy_ns", "gpu_idle_ns", "gpu_host_late_ns", "gpu_blocked_ns", "gpu_compile_ns"


def program():
    need_part("NVTX")
    return opencl_build("late_host.c", *CUDA_FLAGS)


@functools.lru_cache(maxsize=None)
def late(*words, repeat=0):
    start_ns = time.monotonic_ns()
    profile = record(program(), *words, status=-signal.SIGKILL if words else 0)
    profile.taken_ns = time.monotonic_ns() - start_ns
    return profile


def flowing(text):
    return " ".join(text.split())


def merged(*profiles):
    path = fresh("job.gpucct")
    gpucct("merge", "-o", path, *(x.directory for x in profiles))
    return Profile(path)


class Summary(unittest.TestCase):
    def test_the_wall_time_is_the_processes_and_the_buckets_hold_the_busy_time(self):
        report = late().json()
        (device,) = report["devices"]
        share = report["totals"]["gpu_busy_ns"] / report["wall_ns"]
        # The kernel gives a process's start in hundredths of a second.
        self.assertTrue(SLEPT_NS < report["wall_ns"] < late().taken_ns + 20_000_000, report["wall_ns"])
        self.assertAlmostEqual(device["busy_share"], share, places=5)
        self.assertAlmostEqual(sum(device["utilisation"]) / 128, share, delta=share / 10)
        self.assertEqual((report["wall_is_lower_bound"], "idle_is_upper_bound" in report), (False, False))

    def test_it_opens_with_wall_time_the_device_and_its_strip(self):
        for locale, marks in ("C", "[ .1-9#]"), ("C.UTF-8", "[ ▁-█]"):
            lines = late().text(env={"LC_ALL": locale, "COLUMNS": 80}).splitlines()
            self.assertRegex("\n".join(lines[1:4]), rf"^wall +[\d.]+ m?s\nGPU 0 .*\nbusy +<?[\d.]+%  \|{marks}{{57}}\|$")
            self.assertNotRegex(lines[3], r"\| +\|")

    def test_it_names_the_cause_and_the_next_view(self):
        text = flowing(late().text())
        view = late().json("--view", "idle")
        # On a loaded machine, start-up and compiling can outweigh the sleeps.
        if view["causes"][0]["ns"] > view["time"]["whole_ns"] / 4:
            self.assertIn(view["causes"][0]["text"], text)
        self.assertRegex(text, r" idle [\d.]+% .* next --view \w+ .* waiting [\d.]+ .?s for the device, in calls that block")

    def test_a_killed_process_took_at_least_so_long_and_its_errors_have_names(self):
        self.assertRegex(late("kill").text(), r"\nwall .* at least\n(.*\n)*failed +2  2 CL_INVALID_VALUE\n")
        self.assertEqual(late("kill").json()["errors"], {"CL_INVALID_VALUE": 2})

    def test_merged_runs_do_not_count_the_time_between_them(self):
        first = late().json()["wall_ns"]
        time.sleep(0.05)
        self.assertEqual(merged(late(), late(repeat=1)).json()["wall_ns"], first + late(repeat=1).json()["wall_ns"])

    def test_processes_that_share_a_device_give_bounds(self):
        with waiting_cuda("launches", "wait", "launches") as (outer, _):
            inner = record_cuda("launches")
        both = merged(outer, inner)
        report = both.json()
        (device,) = report["devices"]
        largest, = outer.totals("gpu_busy_ns")
        self.assertAlmostEqual(device["busy_share"], largest / report["wall_ns"], places=5)
        self.assertAlmostEqual(device["busy_share_at_most"], report["totals"]["gpu_busy_ns"] / report["wall_ns"], places=5)
        self.assertRegex(flowing(both.text()), "shared 2 processes use one device at once: .* idle time is an upper bound")

    def test_top_and_the_ranks_view_agree_with_it(self):
        report = late().json("--view", "ranks")
        top = json.loads(gpucct("top", late().directory, "--json").stdout)
        for share in top["busy_share"], report["ranks"][0]["busy_share"]:
            self.assertAlmostEqual(share, report["devices"][0]["busy_share"], places=5)
        self.assertEqual(report["ranks"][0]["blocked_ns"], report["totals"]["gpu_blocked_ns"])


class Causes(unittest.TestCase):
    def cause(self, *options):
        (cause,) = [x for x in late().json("--view", "idle", *options)["causes"] if x["text"].startswith(CAUSE)]
        return cause

    def test_the_sleep_lies_between_its_two_lines(self):
        for options in (), ("--focus", "bump"):
            cause = self.cause(*options)
            self.assertGreater(cause["host_late_ns"], 0.9 * SLEPT_NS)
            self.assertEqual([(cause[x]["line"], cause[x]["place"]["function"]) for x in ("before", "after")],
                             [(BEFORE, "fetch"), (AFTER, "step")])
        self.assertRegex(flowing(late().text("--view", "idle")), rf"% idle: {CAUSE}.* from clEnqueueReadBuffer .* ranges \[step\]")

    def test_a_graphs_gaps_lie_at_its_launch(self):
        causes = record_cuda("graph").json("--view", "idle")["causes"]
        launch = line_of(SOURCE / "test/gpu/programs/graphs.cuh", "cudaGraphLaunch")
        self.assertIn(("replay", launch), [(x["after"]["function"], x["after"]["line"]) for x in causes if x["relation"] == "same_line"])

    def test_the_parts_add_up_to_the_wall_time(self):
        view = late().json("--view", "idle")
        parts = view["time"]
        self.assertEqual(sum(parts.values()) - parts["whole_ns"], view["wall_ns"])
        self.assertEqual(sum(x["ns"] for x in view["causes"]), parts["host_late_ns"] + parts["queued_ns"])

    def test_findings_have_their_ranges_and_minor_ones_need_all(self):
        findings = late().json("--view", "advice")["findings"]
        self.assertEqual([x["ranges"] for x in findings if x["rule"] == "tiny_copies"], [["[step]"]])
        self.assertTrue(any(x["rule"].startswith("idle_") or x["rule"] in ("startup", "compiling") for x in findings))
        self.assertEqual(late().text("--view", "advice").count(" at stake: "), sum(not x["minor"] for x in findings))
        self.assertRegex(flowing(late().text("--view", "advice", "--all")), r"tiny copies call .* ranges \[step\] evidence 100 copies")


class Absent(unittest.TestCase):
    def assert_absent(self, profile, metrics, reason):
        report = profile.json()
        self.assertEqual([x for x in metrics if x in report["totals"]], [])
        self.assertEqual([x for x in report["devices"] if "busy_share" in x], [])
        self.assertNotIn("busy_share", json.loads(gpucct("top", profile.directory, "--json").stdout))
        self.assertEqual([x for x in profile.events() if x.split("::")[-1].split(".")[0] in metrics], [])
        self.assertIn("Idle time was not recorded", profile.text("--view", "advice"))
        for command in ("report", profile.directory, "--view", "idle"), ("top", profile.directory, "--metric", "gpu_busy_ns"):
            self.assertIn(reason, gpucct(*command, status=2).stderr)
        self.assertIn("gpu_idle_ns", gpucct("diff", profile.directory, profile.directory, "--fail-on", "gpu_idle_ns:+5%", status=2).stderr)

    def test_an_old_profile(self):
        self.assert_absent(OLD, NEW_METRICS, "an older gpucct recorded it")
        self.assertRegex(OLD.text(), r"\nwall .* at least\n(.*\n)*busy +absent")

    def test_a_run_with_an_old_process_has_no_partial_sums(self):
        mixed = merged(late(), OLD)
        self.assert_absent(mixed, NEW_METRICS, "some of its processes")
        self.assertIn("an older gpucct recorded 1 of the 2 processes", "".join(mixed.json()["warnings"]))

    def test_the_sanitizer_has_no_busy_time(self):
        self.assert_absent(record_cuda("launches", source="sanitizer"), NEW_METRICS[:3], "no device times")

    def test_papi_has_no_event_for_them(self):
        need_part("SDE")
        need("papi_command_line")
        old = shutil.copy(OLD.directory, fresh("old.gpucct"))
        for profile, is_there in (old, False), (late().directory, True):
            output = gpucct("papi", profile, "papi_command_line", "sde:::gpucct::gpu_busy_ns", status=None).stdout
            self.assertEqual("gpu_busy_ns : \t" in output, is_there, output)


main()
