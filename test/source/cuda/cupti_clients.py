"""Programs that have a CUPTI client of their own, as torch.profiler is, on the stand-in."""

import re
import unittest

from harness import LIBDIR, Profile, execute, fresh, gpucct, main, missing, record
from instrumentation import plain_only
from standin import STANDIN, driver_build, on_standin

SHARING = "cupti_version=130300 driver_version=13030"
LAZY = ("-DLINKED", STANDIN / "libcupti.so")
BOUND = (*LAZY, "-Wl,-z,now,-z,relro", "-fno-plt")
LOADED = ()
ALL_MISSING = "all CUDA calls are missing: gpucct gave way to client, which called "
TIMES_MISSING = "device times and the work inside graphs are missing: gpucct gave way to "


def client(*flags):
    return driver_build("cupti_client.c", *flags, "-ldl", name="client")


def need_sharing():
    if "cuptiActivityEnable_v2" not in execute("nm", "-D", STANDIN / "libcupti.so").stdout:
        missing("a stand-in of CUDA 13, which takes several subscribers")


class Clients(unittest.TestCase):
    def run_both(self, flags, steps, standin=""):
        """The client gets just what it gets alone, which is one step's launches."""
        words = client(*flags), *steps.split()
        alone = execute(*words, env=on_standin(standin)).stdout
        self.assertRegex(alone, r"^(\w+ 0\n)+10 kernels, \d+ callbacks, 0 strange records, 0 strange buffers\n")
        profile = record(*words, env=on_standin(standin))
        self.assertEqual(profile.result.stdout, alone)
        return profile

    def expect(self, profile, launches, timed, *causes):
        self.assertEqual(profile.totals("launches", "kernel_ns"), (launches, 1000 * timed))
        self.assertEqual(profile.losses().get("source_failures", 0), len(causes))
        for lines in profile.json()["warnings"], profile.result.stderr.splitlines():
            self.assertEqual(len(lines), len(causes), lines)
            for line, cause in zip(lines, causes):
                self.assertRegex(line, r"from \d+\.\d{3} s on, " + re.escape(cause))

    def test_one_that_takes_only_the_records_leaves_us_the_counts(self):
        for flags, first in (LAZY, ""), (BOUND, ""), (LOADED, "load"):
            for standin in "", SHARING:
                with self.subTest(flags=flags, standin=standin):
                    self.expect(self.run_both(flags, f"{first} launch records launch report", standin), 20, 10,
                                TIMES_MISSING + "client, which called cuptiActivityRegisterCallbacks")

    def test_one_that_subscribes_gets_everything(self):
        for flags in LAZY, BOUND:
            self.expect(self.run_both(flags, "launch subscribe records launch report finalize launch"), 10, 10,
                        ALL_MISSING + "cuptiSubscribe")

    def test_one_that_subscribes_later_adds_a_second_gap(self):
        self.expect(self.run_both(LAZY, "launch records launch report subscribe launch"), 20, 10,
                    TIMES_MISSING, ALL_MISSING)

    def test_one_that_loads_its_copy_after_ours(self):
        for steps in "records", "subscribe records":
            self.expect(self.run_both(LOADED, f"launch {steps} launch report"), 10, 10, ALL_MISSING)

    @plain_only("gprof's signal is not expected")
    def test_a_late_copy_in_a_program_that_is_built_for_gprof(self):
        profile = record(client(*LOADED, "-pg"), "launch", "records", "launch", "report", env=on_standin(),
                         cwd=fresh().parent)
        self.assertIn("10 kernels", profile.result.stdout)
        self.expect(profile, 10, 10, ALL_MISSING)

    def test_one_that_has_the_records_before_cuda_starts(self):
        for flags in LAZY, LOADED:
            self.expect(self.run_both(flags, "records launch report"), 10, 0, TIMES_MISSING + "a client")

    def test_one_that_subscribes_before_cuda_starts(self):
        profile = self.run_both(LAZY, "subscribe records launch report")
        self.assertRegex(profile.result.stderr, "^gpucct: CUDA calls will not be recorded: gpucct gave way .*\n$")
        self.assertEqual(profile.losses(), {"source_failures": 1})

    def test_one_that_only_starts_the_counters_needs_only_the_same_copy(self):
        for flags, launches, causes in (LAZY, 20, ()), (LOADED, 10, (ALL_MISSING,)):
            profile = record(client(*flags), "launch", "counters", "launch", env=on_standin())
            self.assertEqual(profile.result.stdout, "counters 0\n")
            self.expect(profile, launches, launches, *causes)

    def test_with_injection_alone(self):
        directory = fresh()
        result = execute(client(*BOUND), *"launch subscribe records launch report".split(), env={
            **on_standin(), "GPUCCT_OUTPUT": directory, "CUDA_INJECTION64_PATH": LIBDIR / "libgpucct.so.0"})
        self.assertIn("10 kernels, 20 callbacks, 0 strange records", result.stdout)
        self.expect(Profile(directory, result), 10, 10, ALL_MISSING)

    def test_sharing_with_one_that_comes_later(self):
        need_sharing()
        self.expect(self.run_both(LAZY, "launch share launch report launch", SHARING), 30, 30,
                    "a moment's calls of other threads may be missing: gpucct restarted CUPTI to share it with client")

    def test_sharing_with_one_that_came_first_loses_nothing(self):
        need_sharing()
        profile = self.run_both(LAZY, "share launch report launch", SHARING)
        self.expect(profile, 20, 20)
        self.assertEqual(profile.losses(), {})

    def test_one_that_shares_may_still_finalize(self):
        need_sharing()
        self.expect(self.run_both(LAZY, "share launch report finalize launch", SHARING), 10, 10,
                    ALL_MISSING + "cuptiFinalize")

    def test_many_processes_give_one_warning_with_the_earliest_time(self):
        profile = record("sh", "-c", 'for i in 1 2 3; do "$0" $(yes launch | head -n ${i}00) subscribe; done',
                         client(*LAZY), env=on_standin())
        earliest = min(re.findall(r"from ([\d.]+) s on", profile.result.stderr), key=float)
        expected = [f"not all was recorded: from {earliest} s on, {ALL_MISSING}cuptiSubscribe"]
        self.assertEqual((profile.json()["warnings"], profile.losses()), (expected, {"source_failures": 3}))
        merged = Profile(fresh("merged.gpucct"))
        gpucct("merge", "-o", merged.directory, profile.directory)
        self.assertEqual(merged.json()["warnings"], expected)

    def test_diff_says_that_a_side_has_a_gap(self):
        whole, cut = (record(client(*LAZY), "launch", *x, "launch", env=on_standin()) for x in ([], ["subscribe"]))
        self.assertIn(f"{cut.directory} was not all recorded", gpucct("diff", whole.directory, cut.directory).stderr)


main()
