"""Programs built by nvcc, run against the stand-in driver."""

import re
import signal
import subprocess
import time
import unittest

from harness import (GPUCCT, LIBDIR, Profile, cuda_build, environment, execute, fresh, gpucct, main,
                     on_standin, record, record_cuda)


def tidy(paths):
    """Leaves out the functions that nvcc puts between a <<<>>> and the call that it becomes."""
    stubs = r"[^;]+;([^;]*__device_stub_[^;]+;)+(__cudaLaunchKernel_helper;)?(__)?cudaLaunchKernel"
    return {re.sub(stubs, "<<<>>>", path): value for path, value in paths.items()}


RELAX = "main;launches;relax;<<<>>>;<gpu kernel>;axpy"
ADVECT = "main;launches;<<<>>>;<gpu kernel>;physics::advect<float, 3>"
DIRECT = "main;launches;cudaLaunchKernel;<gpu kernel>;axpy"


class Operations(unittest.TestCase):
    def expect_launches(self, profile):
        self.assertEqual(tidy(profile.folded("launches")), {RELAX: 120, ADVECT: 1, DIRECT: 1})
        self.assertEqual(tidy(profile.folded("kernel_ns")), {RELAX: 240000, ADVECT: 7000, DIRECT: 5000})
        self.assertEqual(profile.losses(), {})

    def test_launches_however_records_and_ids_come(self):
        for options in "", "early", "slow", "shared_ids", f"first_id={2**32 - 100}":
            with self.subTest(options):
                profile = record_cuda("launches", standin=options)
                self.expect_launches(profile)
                self.assertEqual((profile.result.stdout, profile.result.stderr), ("done\n", ""))

    def test_a_static_runtime_gives_the_same_paths(self):
        program = cuda_build(static=True)
        self.assertNotIn("libcudart", execute("readelf", "-d", program).stdout)
        self.expect_launches(record(program, "launches", env=on_standin()))

    def test_injection_alone_is_enough(self):
        directory = fresh()
        execute(cuda_build(static=True), "launches",
                env={**on_standin(), "GPUCCT_OUTPUT": directory,
                     "CUDA_INJECTION64_PATH": LIBDIR / "libgpucct.so.0"})
        self.expect_launches(Profile(directory))

    def test_copies_fills_and_waits(self):
        profile = record_cuda("copies")
        self.assertEqual(profile.folded("copy_bytes"), {
            "main;copies;cudaMemcpy;<gpu copyin>": 400,
            "main;copies;cudaMemcpyAsync;<gpu copyin>": 40,
            "main;copies;cudaMemcpy2D;<gpu copyin>": 60,
            "main;copies;cudaMemcpy;<gpu copyout>": 300,
            "main;copies;cudaMemcpy;<gpu copy>": 200,
            "main;copies;cudaMemcpyPeer;<gpu copy>": 90})
        self.assertEqual(profile.totals("copies", "h2d_bytes", "d2h_bytes", "d2d_bytes", "p2p_bytes"),
                         (6, 500, 300, 200, 90))
        records = 8
        self.assertEqual(profile.totals("copy_ns", "memsets", "memset_bytes", "memset_ns"),
                         (100 * records + 1090, 1, 1000, 1050))
        self.assertEqual(profile.folded("syncs"), {"main;copies;cudaStreamSynchronize;<gpu sync>": 1})
        self.assertEqual(profile.losses(), {})

    def test_unified_copies_find_their_direction(self):
        self.assertEqual(record_cuda("unified").totals("h2d_bytes", "d2h_bytes", "d2d_bytes", "h2h_bytes"),
                         (1, 2, 4, 8))

    def test_memory(self):
        profile = record_cuda("memory")
        first = "main;cudaMallocLogged;cudaMalloc;<gpu alloc>"
        self.assertEqual(profile.folded("peak_bytes"), {
            first: 4096, "main;memory;cudaMallocManaged;<gpu alloc>": 10000,
            "main;memory;cudaMallocPitch;<gpu alloc>": 2048})
        self.assertEqual(profile.folded("live_bytes"),
                         {first: 4096, "main;memory;cudaMalloc;<gpu alloc>": 500})
        self.assertEqual(profile.folded("frees"), {"main;memory;cudaFree;<gpu delete>": 2})
        self.assertEqual(profile.folded("pinned_peak_bytes"), {"main;memory;cudaMallocHost;<gpu alloc>": 777})
        self.assertEqual(profile.totals("allocs", "alloc_bytes", "pinned_frees", "pinned_live_bytes"),
                         (4, 16644, 1, 0))

    def test_failed_calls_are_counted_apart(self):
        profile = record_cuda("failures")
        self.assertEqual(profile.totals("launches", "allocs"), (0, 1))
        self.assertEqual(tidy(profile.folded("failed_calls")), {
            "main;failures;cudaMalloc;<gpu failed call>": 1, "main;failures;<<<>>>;<gpu failed call>": 1})

    def test_a_driver_call_is_named_by_its_callback(self):
        self.assertEqual(record_cuda("driver").folded("copies"),
                         {"main;driver_calls;cuMemcpyHtoD;<gpu copyin>": 1})

    def test_a_batch_counts_each_copy(self):
        if "cuMemcpyBatchAsync" not in execute("nm", cuda_build()).stdout:
            self.skipTest("this form of batched copy needs CUDA 13")
        profile = record_cuda("batch")
        self.assertEqual(profile.folded("copies"), {"main;batch;cuMemcpyBatchAsync;<gpu copyin>": 3})
        self.assertEqual((profile.totals("h2d_bytes"), profile.losses()), ((60,), {}))

    def test_a_graph_counts_its_replays_and_not_its_capture(self):
        profile = record_cuda("graph")
        self.assertEqual(profile.folded("launches"), {"main;graph;cudaGraphLaunch;<gpu kernel>;axpy": 10})
        self.assertEqual(profile.folded("memset_bytes"), {"main;graph;cudaGraphLaunch;<gpu memset>": 640})
        self.assertEqual((profile.totals("graph_launches", "kernel_ns"), profile.losses()), ((10, 30000), {}))

    def test_threads(self):
        profile = record_cuda("threads")
        self.assertEqual(profile.totals("launches", "kernel_ns"), (20000, 40000000))
        self.assertEqual((len(profile.folded("launches")), profile.losses()), (1, {}))

    def test_the_example_solver(self):
        profile = record(cuda_build("examples/heat_cuda.cu", static=True), 4, env=on_standin())
        self.assertEqual(tidy(profile.folded("launches")), {
            "main;solve;relax;<<<>>>;<gpu kernel>;jacobi": 100,
            "main;solve;residual;<<<>>>;<gpu kernel>;row_change": 4})
        self.assertNotIn("__device_stub", profile.text())


class Losses(unittest.TestCase):
    def test_untimed_and_dropped_records(self):
        for options, losses in (("untimed=10", {"untimed": 12}),
                                ("dropped=10", {"untimed": 12, "dropped_records": 12})):
            with self.subTest(options):
                profile = record_cuda("launches", standin=options)
                self.assertEqual((profile.totals("launches"), profile.losses()), ((122,), losses))
                self.assertRegex(profile.text(), r"12  operations untimed")

    def test_orphans_are_visible(self):
        profile = record_cuda(standin="orphans=3")
        self.assertEqual(profile.folded("launches"), {"<unattributed>;<gpu kernel>;orphan": 3})
        self.assertEqual(profile.losses(), {"unattributed": 3})

    def test_exit_without_waiting(self):
        self.assertEqual(record_cuda("unwaited", standin="slow").losses(), {"untimed": 10})

    def test_a_reset_flushes(self):
        profile = record_cuda("unwaited", "reset", "kill", status=-signal.SIGKILL)
        self.assertEqual(profile.totals("kernel_ns"), (20000,))

    def test_a_killed_run_keeps_every_call(self):
        profile = record_cuda("unwaited", "kill", standin="slow", status=-signal.SIGKILL)
        self.assertEqual((profile.totals("launches"), profile.losses()), ((10,), {"untimed": 10}))
        self.assertFalse(profile.json()["complete"])
        self.assertIn("incomplete", gpucct("report", profile.directory).stderr)

    def test_a_forked_child_neither_flushes_nor_writes(self):
        profile = record_cuda("unwaited", "fork", "kill", status=-signal.SIGKILL)
        report = profile.json()
        self.assertEqual((report["processes"], report["complete"]), (1, False))

    def test_a_running_program_can_be_read_with_its_times(self):
        profile = Profile(fresh())
        with subprocess.Popen([GPUCCT, "run", "-o", profile.directory, cuda_build(), "unwaited", "wait"],
                              env=environment(on_standin()), stdin=subprocess.PIPE,
                              stdout=subprocess.PIPE) as program:
            program.stdout.readline()
            self.assertEqual(profile.totals("launches"), (10,))
            deadline = time.monotonic() + 60
            while profile.totals("kernel_ns") != (20000,):
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.05)
            self.assertFalse(profile.json()["complete"])
            program.communicate(b"\n")
        self.assertTrue(profile.json()["complete"])


class Attaching(unittest.TestCase):
    def expect_unrecorded(self, profile, cause):
        self.assertEqual(profile.result.stdout, "done\n")
        self.assertRegex(profile.result.stderr, f"^gpucct: CUDA calls will not be recorded: .*{cause}.*\n$")
        self.assertEqual(profile.losses(), {"source_failures": 1})
        self.assertIn(cause, profile.json()["warnings"][0])

    def test_another_subscriber(self):
        self.expect_unrecorded(record_cuda("launches", standin="rival"), "another tool")

    def test_no_cupti(self):
        self.expect_unrecorded(record(cuda_build(), "launches",
                                      env={**on_standin(), "GPUCCT_CUPTI_LIBRARY": "absent.so"}), "absent.so")

    def test_cuda_off(self):
        profile = record_cuda("launches", options=["--cuda", "off"])
        self.assertEqual(list(profile.directory.iterdir()), [])

    def test_another_injected_tool_is_left_in_place(self):
        profile = record("printenv", "CUDA_INJECTION64_PATH", env={"CUDA_INJECTION64_PATH": "other.so"})
        self.assertEqual(profile.result.stdout, "other.so\n")
        self.assertIn("names another tool", profile.result.stderr)


main()
