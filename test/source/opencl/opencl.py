"""The OpenCL layer on PoCL: real programs against PoCL's own log, and each kind of call."""

import collections
import unittest

from harness import build, execute, fresh, main, need, need_part, opencl_build, record, source_file
from instrumentation import not_under_tsan, plain_only
from opencl_common import read_pocl_log


@plain_only("they take minutes")
class RealPrograms(unittest.TestCase):
    def compare(self, command, kernels, reads, writes, buffers):
        need_part("OPENCL")
        need(command[0])
        log = fresh("pocl.log")
        profile = record(*command, env={"POCL_TRACING": "text", "POCL_TRACING_OPT": log})
        counts, sizes, times = read_pocl_log(log)
        self.assertEqual(counts, +collections.Counter(ndrange_kernel=kernels, read_buffer=reads,
                                                      write_buffer=writes))
        self.assertEqual(
            profile.totals("launches", "kernel_ns", "copies", "copy_ns", "d2h_bytes", "h2d_bytes"),
            (kernels, times["ndrange_kernel"], reads + writes, times["read_buffer"] + times["write_buffer"],
             sizes["read_buffer"], sizes["write_buffer"]))
        self.assertEqual(profile.totals("allocs", "frees", "live_bytes"), (buffers, buffers, 0))
        self.assertEqual(profile.losses(), {})
        print(f"# {command[0]}: {kernels} kernels in {times['ndrange_kernel']} ns, by both counts")

    def test_clpeak(self):
        self.compare(["clpeak", "--kernel-latency"], 20002, 0, 0, 2)

    def test_clblast(self):
        self.compare(["clblast_test_xaxpy", "-q"], 144, 576, 2160, 2016)


def calls(scenario):
    return record(opencl_build("opencl_calls.c"), scenario)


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
        self.assertEqual(by_call(profile, "failed_calls"), {"clEnqueueNDRangeKernel;<gpu failed call>": 1})
        self.assertEqual(profile.losses(), {})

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
