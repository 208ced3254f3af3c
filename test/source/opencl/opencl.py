"""The OpenCL layer on PoCL: real programs against PoCL's own log, and each kind of call."""

import collections
import functools
import signal
import subprocess
import unittest

from harness import (GPUCCT, Profile, build, environment, execute, fresh, gpucct, main, need, need_part, opencl_build,
                     pkg_config, record, source_file, until)
from instrumentation import not_under_tsan, plain_only
from opencl_common import read_pocl_log

SWEPT = "gpu_busy_ns", "gpu_idle_ns", "gpu_gaps", "gpu_host_late_ns"
TWO_DEVICES = {"POCL_DEVICES": "pthread pthread"}


def sweep(commands):
    busy = idle = gaps = late = latest = 0
    for start, queued, end in sorted((x["running"], x["queued"], x["complete"]) for x in commands):
        if latest and start > latest:
            idle, gaps, late = idle + start - latest, gaps + 1, late + max(queued - latest, 0)
        busy += max(end - max(start, latest), 0)
        latest = max(latest, end)
    return busy, idle, gaps, late


def swept_log(path):
    """The values of SWEPT for each device, in no order of devices."""
    devices = collections.defaultdict(lambda: collections.defaultdict(dict))
    for line in path.read_text().splitlines():
        if not line.startswith("DEP"):
            time, event, device, _, command, state, *_ = (field.strip() for field in line.split("|"))
            if command.endswith(("_kernel", "_buffer")):
                devices[device][event][state] = int(time)
    return sorted(sweep(commands.values()) for commands in devices.values())


def swept_profile(profile):
    return sorted(tuple(device["metrics"].get(name, 0) for name in SWEPT) for device in profile.json()["devices"])


def logging_to(log):
    return {"POCL_TRACING": "text", "POCL_TRACING_OPT": log}


@functools.lru_cache(maxsize=None)
def odd_driver():
    return {"OPENCL_LAYERS": build("gcc", "-shared", "-fPIC", source_file("odd_driver_layer.c"), name="libodd.so")}


@plain_only("they take minutes")
class RealPrograms(unittest.TestCase):
    def compare(self, command, kernels, reads, writes, buffers):
        need_part("OPENCL")
        need(command[0])
        log = fresh("pocl.log")
        profile = record(*command, env=logging_to(log))
        counts, sizes, times = read_pocl_log(log)
        self.assertEqual(counts, +collections.Counter(ndrange_kernel=kernels, read_buffer=reads,
                                                      write_buffer=writes))
        self.assertEqual(
            profile.totals("launches", "kernel_ns", "copies", "copy_ns", "d2h_bytes", "h2d_bytes"),
            (kernels, times["ndrange_kernel"], reads + writes, times["read_buffer"] + times["write_buffer"],
             sizes["read_buffer"], sizes["write_buffer"]))
        self.assertEqual(profile.totals("allocs", "frees", "live_bytes"), (buffers, buffers, 0))
        self.assertEqual(swept_profile(profile), swept_log(log))
        self.assertEqual(profile.losses(), {})
        print(f"# {command[0]}: {kernels} kernels in {times['ndrange_kernel']} ns, by both counts")

    def test_clpeak(self):
        self.compare(["clpeak", "--kernel-latency"], 20002, 0, 0, 2)

    def test_clblast(self):
        self.compare(["clblast_test_xaxpy", "-q"], 144, 576, 2160, 2016)


def queues():
    return opencl_build("opencl_queues.c", *pkg_config())


class BusyTime(unittest.TestCase):
    def assert_all_ten_are_charged(self, profile):
        timed, kernel_ns, busy_ns, gaps = profile.totals("timed_operations", "kernel_ns", "gpu_busy_ns", "gpu_gaps")
        self.assertEqual((timed, busy_ns, gaps), (10, kernel_ns, 9))

    def test_threads_that_share_the_queues_of_two_devices(self):
        log = fresh("pocl.log")
        profile = record(queues(), "crowd", env={**TWO_DEVICES, **logging_to(log)})
        self.assertEqual((swept_profile(profile), profile.losses()), (swept_log(log), {}))
        self.assertEqual(len(swept_log(log)), 2)
        # The driver's threads take no numbers.
        self.assertEqual(profile.json("--thread", "0-4")["totals"]["operations"], *profile.totals("operations"))

    def test_a_command_that_never_runs_holds_nothing_back_while_the_program_sleeps(self):
        for scenario in "asleep", "cancelled":
            profile = Profile(fresh())
            command = GPUCCT, "run", "-o", profile.directory, "--", queues(), scenario
            with subprocess.Popen(command, env=environment(words=command)) as program:
                try:
                    until(lambda: list(profile.directory.glob("*.gpucct")) and profile.totals("gpu_gaps") == (9,))
                finally:
                    program.kill()
            self.assert_all_ten_are_charged(profile)

    def test_nor_after_a_flush(self):
        self.assert_all_ten_are_charged(record(queues(), "flushed", status=-signal.SIGKILL))

    def test_a_clock_that_drifts_times_the_gaps_and_compiling_is_still_found_in_them(self):
        log = fresh("pocl.log")
        profile = record(queues(), "late_build", env={**odd_driver(), **logging_to(log)})
        [(busy, idle, gaps, late)] = swept_log(log)
        self.assertEqual(profile.totals(*SWEPT), (2 * busy, 2 * idle, gaps, 2 * late))
        compiling, in_gaps = profile.totals("gpu_compile_ns", "gpu_idle_compile_ns")
        self.assertTrue(0 < compiling <= in_gaps < late, (compiling, in_gaps, late))


def calls(scenario, **env):
    return record(opencl_build("opencl_calls.c"), scenario, env=env)


def by_call(profile, metric):
    return {path.split(";", 2)[2]: value for path, value in profile.folded(metric).items()}


class Calls(unittest.TestCase):
    def test_a_failed_launch_breaks_a_chain(self):
        self.assertEqual(calls("chains").totals("launches", "chained_launches", "failed_calls"), (4, 2, 1))

    def test_kernels_and_waits(self):
        profile = calls("kernels")
        self.assertEqual(profile.folded("launches"), {
            "main;kernels;clEnqueueNDRangeKernel;<gpu kernel>;bump": 30,
            "main;kernels;clEnqueueTask;<gpu kernel>;bump": 1,
            "main;kernels;clEnqueueNativeKernel;<gpu kernel>;<native kernel>": 1})
        self.assertEqual(profile.folded("syncs"),
                         {"main;kernels;clWaitForEvents;<gpu sync>": 1, "main;clFinish;<gpu sync>": 1})
        self.assertEqual(by_call(profile, "failed_calls"), 
                         {"clEnqueueNDRangeKernel;<gpu failed call>;CL_INVALID_WORK_DIMENSION": 1})
        self.assertEqual(profile.losses(), {})

    def test_work_sizes(self):
        profile = calls("sizes", **odd_driver())
        text = profile.text("--view", "kernels")
        for line in ("3 with global 4, local 4", "1 with global 4, local left to the driver",
                     "1 with global 8x3x2, local 4", "1 with global 4294967295+x2, local 3"):
            self.assertIn(f" {line}\n", text)
        [flat] = (x for x in profile.json("--view", "kernels")["kernels"] if x["name"] == "flat")
        self.assertEqual([(x["global"], x.get("local"), x["launches"]) for x in flat["configurations"]],
                         [([4, 1, 1], [4, 1, 1], 3), ([4, 1, 1], None, 1)])
        self.assertGreater(flat["median_ns"], 0)

    def test_compiling_is_no_operation_and_ends_when_the_program_is_notified(self):
        profile = calls("programs")
        self.assertEqual(by_call(profile, "gpu_compiles"), {
            "clBuildProgram;<gpu compile>": 1, "clCompileProgram;<gpu compile>": 1, "clLinkProgram;<gpu compile>": 1,
            "clBuildProgram;<gpu compile>;CL_BUILD_PROGRAM_FAILURE": 1,
            "clCreateProgramWithBinary;<gpu compile>;CL_INVALID_VALUE": 1})
        built_ns = by_call(profile, "gpu_compile_ns")["clBuildProgram;<gpu compile>"]
        self.assertTrue(0 < built_ns <= int(profile.result.stdout), built_ns)
        self.assertEqual(profile.totals("operations", "api_ns"), profile.totals("syncs", "sync_ns"))

    def test_errors_have_their_names_and_one_event_for_each_path(self):
        profile = calls("errors", **odd_driver())
        self.assertEqual(by_call(profile, "failed_calls"), {
            "clEnqueueReadBuffer;<gpu failed call>;CL_INVALID_MEM_OBJECT": 1,
            "clEnqueueReadBuffer;<gpu failed call>;CL_INVALID_VALUE": 2,
            "clCreateBuffer;<gpu failed call>;CL_INVALID_BUFFER_SIZE": 1, "clSVMAlloc;<gpu failed call>": 1,
            "clEnqueueWriteBuffer;<gpu failed call>;error -9999": 1})
        self.assertEqual(profile.json("--view", "kernels")["kernels"], [])
        events = profile.events("--metric", "failed_calls")
        self.assertIn((3, "main;errors;clEnqueueReadBuffer;<gpu failed call>"), events.values())
        self.assertNotIn("CL_", str(events))
        self.assertIn("CL_INVALID_BUFFER_SIZE", gpucct("report", profile.directory, "--metric", "failed_calls").stdout)

    def test_only_calls_that_block_are_waiting(self):
        self.assertEqual(list(calls("blocking").folded("gpu_blocked_ns")), ["main;clFinish;<gpu sync>"])
        profile = calls("blocking", BLOCKS=1)
        self.assertEqual(profile.folded("gpu_blocked_ns"),
                         {path: ns for path, ns in profile.folded("api_ns").items() if "alloc>" not in path})
        self.assertEqual(len(profile.folded("gpu_blocked_ns")), 6)

    def test_memory_is_on_its_contexts_device_if_there_is_just_one(self):
        profile = calls("contexts", **TWO_DEVICES)
        self.assertEqual([(x["own_peak_bytes"], x["metrics"].get("live_bytes", 0)) for x in profile.json()["devices"]],
                         [(1000, 0), (230, 230)])
        text = profile.text("--view", "memory")
        for heading in "GPU 0: 0.98 KiB at the peak", "GPU 1: 230 B at the peak", "device memory: 0 B at the peak, 4 B":
            self.assertIn(heading, text)

    def test_buffers(self):
        profile = calls("buffers")
        self.assertEqual(by_call(profile, "copy_bytes"), {
            "clEnqueueWriteBuffer;<gpu copyin>": 100, "clEnqueueReadBuffer;<gpu copyout>": 200,
            "clEnqueueCopyBuffer;<gpu copy>": 300, "clEnqueueWriteBufferRect;<gpu copyin>": 48,
            "clEnqueueReadBufferRect;<gpu copyout>": 48, "clEnqueueCopyBufferRect;<gpu copy>": 48})
        self.assertEqual(profile.totals("copies", "memset_bytes", "maps", "map_bytes", "unmaps",
                                        "prefetch_bytes", "failed_calls", "timed_operations"),
                         (6, 400, 1, 500, 1, 1024, 1, 9))

    def test_images(self):
        profile = calls("images")
        self.assertEqual(by_call(profile, "copy_bytes"), {
            "clEnqueueWriteImage;<gpu copyin>": 96, "clEnqueueReadImage;<gpu copyout>": 96,
            "clEnqueueCopyImage;<gpu copy>": 96, "clEnqueueCopyImageToBuffer;<gpu copy>": 96,
            "clEnqueueCopyBufferToImage;<gpu copy>": 96})
        self.assertEqual(profile.totals("memset_bytes", "map_bytes", "allocs", "alloc_bytes"),
                         (96, 96, 4, 512 + 1024 + 256 + 128))
        self.assertEqual(profile.losses(), {})

    def test_shared_virtual_memory(self):
        profile = calls("svm")
        self.assertEqual(profile.totals("h2d_bytes", "d2h_bytes", "d2d_bytes", "memset_bytes", "map_bytes"),
                         (10, 20, 40, 80, 160))
        self.assertEqual(profile.totals("allocs", "frees", "peak_bytes", "live_bytes"), (2, 2, 3072, 0))
        self.assertEqual(profile.losses(), {})

    def test_the_vendors_extensions_for_memory(self):
        layer = build("gcc", "-shared", "-fPIC", source_file("extension_layer.c"), name="libextensions.so")
        profile = record(opencl_build("opencl_extensions.c"), env={"OPENCL_LAYERS": layer})
        self.assertEqual(profile.folded("alloc_bytes"), {
            "main;unified_memory;clDeviceMemAllocINTEL;<gpu alloc>": 1024, "main;clCreateBufferNV;<gpu alloc>": 100,
            "main;unified_memory;clSharedMemAllocINTEL;<gpu alloc>": 2048,
            "main;clCreateBufferWithPropertiesINTEL;<gpu alloc>": 200})
        self.assertEqual(profile.totals("h2d_bytes", "d2h_bytes", "d2d_bytes", "memset_bytes", "prefetch_bytes"),
                         (10, 20, 40, 240, 320))
        self.assertEqual((profile.totals("frees", "live_bytes"), profile.losses()), ((3, 200), {}))

    def test_a_free_is_the_last_release_and_a_sub_buffer_holds_nothing(self):
        profile = calls("references")
        self.assertEqual(by_call(profile, "frees"), {"last_release;clReleaseMemObject;<gpu delete>": 1})
        self.assertEqual(profile.totals("allocs", "peak_bytes", "live_bytes", "host_ptr_bytes", "copies",
                                        "failed_calls"), (2, 4096, 100, 4096, 0, 1))

    @not_under_tsan("this program crashes even without gpucct")
    def test_queues_are_timed_and_look_as_they_were_asked_for(self):
        profile = calls("queues")
        self.assertEqual(profile.result.stdout, execute(opencl_build("opencl_calls.c"), "queues").stdout)
        self.assertEqual(profile.totals("copies", "timed_operations"), (7, 7))

    def test_a_command_that_never_runs_does_not_hold_up_exit(self):
        self.assertEqual(calls("blocked").losses(), {"untimed": 1})

    def test_the_wait_at_exit_is_over_before_a_handler_can_destroy_what_the_driver_uses(self):
        for way in "return", "thread":
            profile = record(opencl_build("queued_at_exit.c"), way)
            self.assertGreaterEqual(int(profile.result.stdout), 100, way)
            self.assertEqual(profile.losses(), {"untimed": 1})


main()
