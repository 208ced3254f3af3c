"""The hardware kit, unpacked elsewhere and run on the stand-in, with mocks of the libraries that need a GPU."""

import contextlib
import functools
import gzip
import json
import os
import re
import signal
import subprocess
import sys
import time
import unittest
from pathlib import Path

from harness import BUILD, GPUCCT, build, environment, execute, fresh, gpucct, main, missing, need_part, not_empty
from instrumentation import BY_DESIGN
from replay import recording, replay
from standin import CUDA_FLAGS, GPU, SCENARIOS, STANDIN

TOOLKIT = Path(os.environ["TEST_NVCC"]).parent.parent


def archive():
    need_part("KIT")
    need_part("NVCC")
    return next(BUILD.glob("gpucct-kit-*.tar.gz"))


@functools.lru_cache(maxsize=None)
def unpacked():
    place = fresh().parent
    execute("tar", "-xf", archive(), "-C", place)
    return next(place.iterdir())


def build_mock(source, *flags, name):
    return build("gcc", *CUDA_FLAGS, GPU / "mocks" / source, *flags, STANDIN / "libcuda.so", "-ldl",
                 name=name)


@functools.lru_cache(maxsize=None)
def standin_with_mocks():
    folder = fresh().parent
    mocks = [build_mock(f"{x}.c", "-shared", "-fPIC", name=f"lib{x}.so") for x in ("nccl", "cufft")]
    for library in *STANDIN.glob("*.so*"), *mocks:
        (folder / library.name).symlink_to(library)
    return folder


def script(text):
    file = fresh("python")
    file.write_text(f"#!/bin/sh\n{text}\n")
    file.chmod(0o755)
    return file


@functools.lru_cache(maxsize=None)
def bare_python():
    return script(f'exec {sys.executable} -S "$@"')


@functools.lru_cache(maxsize=None)
def python_with_mocks():
    return script(f'case $1 in *_steps.py) exec {build_mock("framework.c", name="framework")} "$@";; esac\n'
                  f'exec {bare_python()} "$@"')


def hanging_python(pid_file):
    """In place of JAX's program, it starts a child that only SIGKILL ends."""
    return script(f'case $1 in *jax_steps.py) (trap "" TERM; exec sleep 100) & echo $! >{pid_file}; wait;; esac\n'
                  f'exec {python_with_mocks()} "$@"')


def has_ended(pid_file):
    for _ in range(100):
        try:
            if ") Z " in Path(f"/proc/{int(pid_file.read_text())}/stat").read_text():
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.05)
    return False


@contextlib.contextmanager
def edited(name, pattern, replacement):
    file = unpacked() / name
    original = file.read_text()
    text, count = re.subn(pattern, replacement, original, flags=re.M)
    assert count == 1
    file.write_text(text)
    try:
        yield
    finally:
        file.write_text(original)


def variables(**changes):
    return {"CUDA_HOME": TOOLKIT, "MAKEFLAGS": "", "PYTHON": python_with_mocks(), "BUDGET": 1000, **changes}


class Run:
    """All runs share a results folder, so that each program is compiled once."""

    def __init__(self, checks="", status=0, **changes):
        self.result = execute("make", "-s", "-C", unpacked(), "check-gpu", f"STANDIN_DIR={standin_with_mocks()}",
                              f"CHECKS={checks}", env=variables(**changes), status=status)
        lines = re.findall(r"^(ok|FAILED|skipped|measured|logged|ready) +([^:\n]+):? ?(.*)", self.result.stdout, re.M)
        self.verdicts = {name: verdict for verdict, name, _ in lines if verdict != "ready"}
        self.remarks = {name: remark for _, name, remark in lines}
        self.summary = (unpacked() / "results/summary.txt").read_text()


def need_header(name):
    if not (TOOLKIT / "include" / name).exists():
        missing(f"the toolkit's {name}")


class Whole(unittest.TestCase):
    def test_is_small_and_needs_only_the_hosts_c_library(self):
        self.assertLess(archive().stat().st_size, 40e6)
        for file in unpacked() / "bin/gpucct", *(unpacked() / "lib").glob("*.so*"):
            outside = [x for x in not_empty(re.findall(r"=> (.*?)(?: \(|$)", execute("ldd", file).stdout, re.M))
                       if not x.startswith(str(unpacked())) and not re.search(r"/lib(c|m|dl|rt|pthread)\.so", x)]
            self.assertEqual(outside, [], file)

    def test_passes_on_the_stand_in_and_says_that_it_is_one(self):
        run = Run(ROUNDS=2)
        self.assertEqual(list(run.remarks), ["doctor", *execute("make", "-s", "-C", unpacked(), "list").stdout.split()])
        self.assertLessEqual({f"{source}/{x}" for source in ("cupti", "sanitizer") for x in SCENARIOS}, set(run.verdicts))
        skipped = {name: run.remarks[name] for name in run.verdicts if run.verdicts[name] == "skipped"}
        # No mock can take PyTorch's place in these checks.
        for name in "torch/late-import", "torch/lines":
            self.assertIn("has no torch", skipped.pop(name, "has no torch"))
        self.assertRegex(run.result.stdout, r"\d+ passed, 0 failed, \d+ skipped, on the stand-in\n$")
        self.assertRegex(run.summary, r"(?s)nvcc: .*release 1.*GPU: .*STAND-IN.*\nok +CUPTI.*Overheads ON THE STAND-IN")
        self.assertRegex(run.summary, r"\n +launches( +[\d.]+){4} .* 2  (met|missed|unclear)\n")
        self.assertRegex(run.summary, r"\n +torch/eager +1.00 +2.00 +2.20 +1.10 +1.10-1.10 +2  missed\n")
        logs = {x.name: (x / "log").read_text() for x in (unpacked() / "results/checks/callbacks").iterdir()}
        self.assertRegex(logs["nested-ids"], r"(?s)driver enter \d+ cuLaunchKernelEx id=(\d+)\n.*record kernel id=\1 ")
        self.assertIn("fill width=5 height=3 element=4", logs["offsets-and-fill-widths"])
        self.assertRegex(logs["graphs-cupti"], r"resource 20 node=\w+ original=[1-9]")
        for name, remark in skipped.items():
            self.assertRegex(remark, r"nvcc finds no (nccl|cufft)\.h|needs CUDA 13", name)
        if skipped:
            missing(f"what these checks need: {skipped}")

    def test_a_ratio_is_taken_within_each_round(self):
        rounds = {"drifting": [(100, 104), (400, 400), (200, 204)], "noisy": [(100, 100), (100, 120)]}
        table = execute("awk", "-f", GPU / "overhead.awk", input="".join(
            f"{name} {variant} {number} {ns * 1000}\n" for name in rounds for number, pair in enumerate(rounds[name], 1)
            for variant, ns in zip(("alone", "empty", "gpucct"), (50, *pair)))).stdout
        self.assertEqual([x.split() for x in table.splitlines()[1:]],
                         ["drifting 50.00 200.00 204.00 1.02 1.00-1.04 3 met".split(),
                          "noisy 50.00 100.00 110.00 1.10 1.00-1.20 2 unclear".split()])

    def test_programs_link_with_nvidias_own_libraries(self):
        for name, soname in ("nccl", r"libnccl\.so\.2"), ("cufft", r"libcufft\.so\.1\d"):
            need_header(f"{name}.h")
            if not (TOOLKIT / "lib64/stubs/libcuda.so").exists():
                missing("the toolkit's stub of the driver")
            results = fresh().parent
            (results / "programs").mkdir()
            (results / "machine.log").touch()
            execute("sh", unpacked() / "checks/build.sh", name, env={
                "KIT": unpacked(), "KIT_RESULTS": results, "KIT_FOLDER": results, "KIT_STANDIN": "",
                "KIT_TOOLKIT": TOOLKIT})
            self.assertRegex(execute("readelf", "-d", results / "programs" / name).stdout, soname)

    def test_with_no_gpu_it_says_so_and_does_not_pass(self):
        if re.search("^ok +CUDA driver", gpucct("doctor").stdout, re.M):
            self.skipTest(BY_DESIGN + "this machine has a GPU")
        result = execute("make", "-s", "-C", unpacked(), "check-gpu", f"RESULTS={fresh()}", env=variables(), status=2)
        self.assertIn("no GPU answers, so nothing was checked", result.stderr)
        self.assertEqual(result.stdout, "")

    def test_bad_choices_are_refused(self):
        for choice, complaint in ("CHECKS=cupti torc", "no check or group torc"), ("LIMIT=soon", "not soon"):
            result = execute("make", "-s", "-C", unpacked(), "check-gpu", choice, env=variables(), status=2)
            self.assertIn(complaint, result.stderr)


class TimeLimits(unittest.TestCase):
    def test_a_hang_is_killed_whole_and_spoils_nothing_else(self):
        pid_file = fresh("pid")
        with edited("plan.sh", r"^jax +\d+", "jax 2"):
            run = Run("cupy jax torch/compile", status=2, PYTHON=hanging_python(pid_file))
        self.assertEqual(run.verdicts, {"cupy": "ok", "jax": "FAILED", "torch/compile": "ok"})
        self.assertIn("jax: it was killed at its limit of 2 s", run.summary)
        self.assertTrue(has_ended(pid_file))

    def test_an_interrupted_run_leaves_a_summary_and_no_process(self):
        pid_file, results = fresh("pid"), fresh()
        changes = variables(PYTHON=hanging_python(pid_file), CHECKS="cupy jax", RESULTS=results)
        with subprocess.Popen(["sh", unpacked() / "check.sh", STANDIN], env=environment(changes),
                              stdout=subprocess.DEVNULL) as kit:
            while kit.poll() is None and not (pid_file.exists() and pid_file.read_text()):
                time.sleep(0.05)
            kit.send_signal(signal.SIGTERM)
        self.assertEqual(kit.returncode, 130)
        self.assertRegex((results / "summary.txt").read_text(), r"skipped +jax: the run was interrupted\nok +cupy\n")
        self.assertTrue(has_ended(pid_file))

    def test_no_check_starts_after_the_budget(self):
        slow = script(f'case $1 in *cupy_steps.py) sleep 0.5;; esac\nexec {python_with_mocks()} "$@"')
        run = Run("cupy jax", status=None, BUDGET=1, PYTHON=slow)
        self.assertEqual(run.verdicts["jax"], "skipped")
        self.assertIn("raise BUDGET", run.remarks["jax"])


class Skips(unittest.TestCase):
    def test_a_missing_or_silent_sanitizer_library(self):
        for change, reason in ({"GPUCCT_SANITIZER_LIBRARY": "absent.so"}, "absent.so"), ({"STANDIN": "silent"}, ""):
            run = Run("cupti/copies sanitizer/copies overhead/sanitizer", **change)
            self.assertEqual(run.verdicts, {"cupti/copies": "ok", "sanitizer/start": "skipped",
                                            "sanitizer/copies": "skipped", "overhead/sanitizer": "skipped"})
            self.assertRegex(run.remarks["sanitizer/copies"], f"Sanitizer API.*{reason}")

    def test_a_missing_cupti_fails_once(self):
        run = Run("cupti/copies sanitizer/copies", status=2, GPUCCT_CUPTI_LIBRARY="absent.so")
        self.assertEqual(run.verdicts, {"cupti/start": "FAILED", "cupti/copies": "skipped", "sanitizer/copies": "ok"})
        self.assertRegex(run.summary, r"(?s)The end of checks/cupti/start/log:.*absent.so")

    def test_no_unified_memory_counters(self):
        run = Run("report", STANDIN="no_unified")
        self.assertEqual(run.verdicts, {"report/times": "ok", "report/grids": "ok", "report/migrations": "skipped"})
        self.assertIn("no unified-memory counters", run.remarks["report/migrations"])

    def test_no_nvcc(self):
        toolkit = fresh().parent
        for file in "include/cuda.h", "include/cupti.h", "lib/libcupti.so.13":
            (toolkit / file).parent.mkdir(exist_ok=True)
            (toolkit / file).touch()
        run = Run("cupti/copies cupy", CUDA_HOME=toolkit)
        self.assertEqual((run.verdicts["cupti/copies"], run.verdicts["cupy"]), ("skipped", "ok"))
        self.assertIn("no CUDA toolkit with nvcc", run.remarks["cupti/copies"])

    def test_without_frameworks_their_checks_prove_nothing(self):
        run = Run("torch cupy jax overhead/jax", status=2, PYTHON=bare_python())
        self.assertEqual(set(run.verdicts.values()), {"skipped"})
        for name in "torch/eager", "cupy", "jax":
            self.assertIn(f"has no {name.split('/')[0]}", run.remarks[name])
        self.assertIn("every check was skipped", run.result.stderr)

    def test_one_gpu(self):
        need_header("nccl.h")
        source = fresh("one.c")
        source.write_text("int cudaGetDeviceCount(int *count) { *count = 1; return 0; }\n")
        run = Run("nccl cupti/two_devices", LD_PRELOAD=build("gcc", "-shared", "-fPIC", source, name="one.so"))
        self.assertEqual(run.verdicts, {"nccl/one-gpu": "ok", "nccl/two-gpus": "skipped", "cupti/two_devices": "skipped"})
        self.assertEqual(run.remarks["nccl/two-gpus"], "there is only one GPU")


class Failures(unittest.TestCase):
    def expect_failure(self, name, remark, **changes):
        run = Run(name, status=2, **changes)
        self.assertEqual(run.verdicts, {name: "FAILED"})
        self.assertIn(remark, run.remarks[name])

    def test_a_wrong_count_spoils_nothing_else(self):
        with edited("expected/launches.txt", "axpy 120", "axpy 121"):
            run = Run("cupti/launches cupti/copies", status=2)
        self.assertEqual(run.verdicts, {"cupti/launches": "FAILED", "cupti/copies": "ok"})
        self.assertRegex(run.summary, r"(?s)1 passed, 1 failed.*The end of .*< launches .*axpy 121.*> launches .*axpy 120")

    def test_a_failed_compile_spoils_only_what_needs_it(self):
        with edited("standalone/busy.cu", "^#include <unistd.h>", "#error broken"):
            run = Run("live/steady cupti/pools", status=2)
        self.assertEqual(run.verdicts, {"build/busy": "FAILED", "live/steady": "skipped", "cupti/pools": "ok"})
        self.assertIn("#error broken", run.summary)

    def test_device_times_on_a_device_that_is_really_busy(self):
        self.assertEqual(Run("live/steady", STANDIN="busy").verdicts["live/steady"], "ok")

    def test_device_times_that_do_not_arrive(self):
        self.expect_failure("live/after-burst", "ended a second ago", STANDIN="untimed=2")

    def test_nccls_ranges_and_frees(self):
        need_header("nccl.h")
        self.expect_failure("nccl/one-gpu", "in no range: 0, not 4", MOCK="open_range")
        self.expect_failure("nccl/one-gpu", "frees of the program's buffers: 4, not 2", MOCK="second_release")

    def test_an_unattributed_kernel(self):
        need_header("cufft.h")
        self.expect_failure("cufft", "unattributed=1", STANDIN="orphans=1")

    def test_a_frameworks_wrong_count(self):
        self.expect_failure("jax", "102, not 100", MOCK="extra_launch")
        self.expect_failure("torch/eager", "differs from torch.profiler's trace in launches", MOCK="extra_launch")

    def test_a_program_that_fails_only_under_gpucct_is_not_skipped(self):
        self.expect_failure("cupy", "under gpucct, and with 0 alone", MOCK="crash")

    def test_a_run_that_was_not_recorded_gives_no_overhead(self):
        self.expect_failure("overhead/jax", "did not record", CUDA_INJECTION64_PATH="other.so")

    def test_beside_torch_profiler(self):
        name = "torch/beside-profiler"
        self.expect_failure(name, "the program's trace under gpucct differs", MOCK="empty_trace")
        self.expect_failure(name, "kernels with a time", STANDIN="untimed=2")
        self.expect_failure(name, "source_failures=1", STANDIN="rival")
        # The warning quotes this name, and so reads as if gpucct had given way.
        self.assertIn("gpucct gave way", Run(name, GPUCCT_CUPTI_LIBRARY="gave way").remarks[name])


class Kineto(unittest.TestCase):
    """Real traces, against gpucct's profiles of their replays."""

    def compare(self, trace, profile, *options, status):
        return execute(sys.executable, "-B", GPU / "frameworks/compare_kineto.py", trace, "--gpucct", GPUCCT,
                       "--profile", profile.directory, *options, status=status).stdout

    def test_each_recording_agrees_with_its_replay(self):
        for name, launches, copied in (("a100_alexnet", 79, 244_403_360), ("h100_bert_small", 60, 1),
                                       ("a100_graphs_rank0", 6080, 16_890_869_512)):
            profile = replay(name)
            self.assertIn(f"{launches} launches, {copied} bytes copied, and 1.000 of",
                          self.compare(recording(name), profile, status=0))

    def test_a_changed_recording_agrees_only_where_the_driver_may_change_it(self):
        profile = replay("a100_graphs_rank0")
        with gzip.open(recording("a100_graphs_rank0")) as file:
            events = [x for x in json.load(file)["traceEvents"]
                      if x.get("cat", "").startswith(("kernel", "gpu_")) or x.get("name") == "cudaGraphLaunch"]
        replays = {x["args"]["correlation"] for x in events if x["name"] == "cudaGraphLaunch"}

        def differences(category, in_graph, change, *options):
            trace = fresh("trace.json")
            trace.write_text(json.dumps({"traceEvents": [
                y for x in events for y in
                (change(x) if (x["cat"], x["args"]["correlation"] in replays) == (category, in_graph) else [x])]}))
            verdict = re.search("^check: (?:.* trace in (.*))?", self.compare(trace, profile, *options, status=None), re.M)
            return verdict[1]

        def as_kernel(event):
            return [{**event, "cat": "kernel", "name": "memset32"}]

        self.assertEqual(differences("gpu_memset", True, as_kernel), None)
        self.assertEqual(differences("gpu_memset", True, lambda x: [x, x]), None)
        self.assertEqual(differences("gpu_memset", True, lambda x: []), "graph memsets, graph memset_bytes")
        self.assertEqual(differences("kernel", True, as_kernel), "graph launches, graph kernel_ns")
        self.assertEqual(differences("kernel", False, lambda x: [{**x, "dur": 2 * x["dur"]}]), "kernel_ns")
        self.assertEqual(differences("gpu_memcpy", False, lambda x: [x, x]),
                         "copies, copy_bytes, h2d_bytes, d2h_bytes, d2d_bytes")
        self.assertEqual(differences("kernel", True, lambda x: [x], "--graph-copy-bytes", 4), "graph d2d_bytes")


main()
