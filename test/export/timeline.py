"""run --trace and the Perfetto export, on the CUDA stand-in and on PoCL."""

import collections
import decimal
import functools
import json
import random
import resource
import signal
import struct
import time
import unittest

from harness import BUILD, GPUCCT, Profile, execute, fresh, gpucct, main, need, need_part, opencl_build, record
from instrumentation import plain_only
from profile_file import without_checksums
from standin import CUDA_FLAGS, cuda_build, driver_build, on_standin, record_cuda, waiting_cuda

Slice = collections.namedtuple("Slice", "name start end track event")
TABLE = 13


class Timeline:
    """An export, held to what viewers need: named tracks, slices that nest, and arrows between slices."""

    def __init__(self, profile, *options):
        self.text = gpucct("export", profile.directory, "--format", "perfetto", *options).stdout
        self.whole = json.loads(self.text, parse_float=lambda text: int(decimal.Decimal(text) * 1000))
        self.phases = collections.defaultdict(list)
        for event in self.whole["traceEvents"]:
            self.phases[event["ph"]].append(event)
        # Without the device's identity, which devices.py checks.
        self.tracks = {x["tid"]: x["args"]["name"].split(" (")[0] for x in self.phases["M"] if x["name"] == "thread_name"}
        self.processes = [x["args"]["name"] for x in self.phases["M"] if x["name"] == "process_name"]
        self.work = [self.slice(x, x["ts"] + x["dur"]) for x in self.phases["X"]]
        host = [self.slice(b, e["ts"]) for b, e in zip(self.phases["B"], self.phases["E"], strict=True)]
        self.calls = [x for x in host if x.event["cat"] == "call"]
        self.ranges = {x.name: x for x in host if x.event["cat"] == "range"}
        self.check_nesting(host + self.work)
        calls, work = ({(x.event["tid"], x.start): x for x in side} for side in (self.calls, self.work))
        ends = {x["id"]: work[x["tid"], x["ts"]] for x in self.phases["f"]}
        self.arrows = [(calls[x["tid"], x["ts"]], ends.pop(x["id"])) for x in self.phases["s"]]

    def slice(self, event, end):
        return Slice(event["name"], event["ts"], end, self.tracks[event["tid"]], event)

    @staticmethod
    def check_nesting(slices):
        stacks = collections.defaultdict(list)
        for each in sorted(slices, key=lambda x: (x.start, -x.end)):
            stack = stacks[each.event["tid"]]
            while stack and stack[-1].end <= each.start:
                stack.pop()
            assert not stack or (each.end <= stack[-1].end and each.event["ph"] != "X"), (each, stack[-1])
            stack.append(each)

    def ns(self, category):
        return sum(x.end - x.start for x in self.work if x.event["cat"] == category)

    def frames(self, node):
        frame = self.whole["stackFrames"][str(node)]
        return (self.frames(frame["parent"]) if "parent" in frame else []) + [frame["name"]]


def count(slices):
    return collections.Counter(x.name for x in slices)


def cuda(*scenarios, **keywords):
    return record_cuda(*scenarios, options=["--trace"], **keywords)


def opencl(*steps, options=("--trace",), **keywords):
    need_part("NVTX")
    program = opencl_build("timeline.c", *CUDA_FLAGS, "-rdynamic", "-ldl")
    return record(program, *steps, options=options, env={"POCL_MAX_PTHREAD_COUNT": 4}, **keywords)


def replay(text):
    source = fresh("recording")
    source.write_bytes(text)
    with source.open() as stdin:
        return record(driver_build("replay.c"), options=["--trace"], env=on_standin(), stdin=stdin)


def file_of(profile):
    return next(profile.directory.glob("*.gpucct"))


def trace_chunks(data):
    at, size = struct.unpack_from("=I4xQ", data, 16)
    while at < size:
        table, _, length = struct.unpack_from("=IIQ", data, at)
        if table == TABLE:
            yield at, length
        at += length


class Cuda(unittest.TestCase):
    def expect_totals(self, profile, timeline):
        launches, kernel_ns, device_ns = profile.totals("launches", "kernel_ns", "device_ns")
        self.assertEqual(sum(x.event["cat"] == "kernel" for x in timeline.work), launches)
        self.assertEqual((timeline.ns("kernel"), timeline.ns("transfer")), (kernel_ns, device_ns - kernel_ns))

    def test_each_launch_is_one_event_with_its_arrow_and_path(self):
        for options in "", "early", "slow", "nameless", "wall_clock", f"first_id={2**32 - 100}":
            with self.subTest(options):
                profile = cuda("launches", standin=options)
                timeline = Timeline(profile)
                self.assertEqual(count(timeline.work), {"axpy": 121, "physics::advect<float, 3>": 1})
                self.expect_totals(profile, timeline)
                self.assertEqual(sum(x.end - x.start for x in timeline.calls), sum(profile.totals("api_ns", "gpu_compile_ns")))
                self.assertEqual(len({call.start for call, _ in timeline.arrows}), 122)
                slack = 10**8 if options == "wall_clock" else 0
                for call, work in timeline.arrows:
                    self.assertIn("cudaLaunchKernel", call.name)
                    ends = [x.end for x in timeline.work if x.start < work.start]
                    self.assertTrue(call.start - slack <= work.start <= max([call.end + slack, *ends]))
                self.assertRegex(timeline.work[0].event["args"]["path"],
                                 r"^main \(operations.cu:\d+\);launches .*;relax [^;]*;axpy [^;]*;\w+;<gpu kernel>;axpy$")

    def test_copies_streams_devices_and_failures(self):
        profile = cuda("launches", "launch_forms", "failures", "copies", "driver_transfers", "two_devices")
        timeline = Timeline(profile)
        self.expect_totals(profile, timeline)
        self.assertLessEqual({"<gpu copyin>", "<gpu copyout>", "<gpu memset>"}, set(count(timeline.work)))
        self.assertLessEqual({"device 0 stream 7", "device 0 stream 13", "device 1 stream 7"},
                             {x.track for x in timeline.work})
        self.assertEqual(sum("<gpu failed call>" in x.event["args"]["path"] for x in timeline.calls), 2)

    def test_a_replay_points_to_each_of_its_nodes(self):
        profile = cuda("graph")
        timeline = Timeline(profile)
        self.expect_totals(profile, timeline)
        replays = collections.defaultdict(list)
        for call, work in timeline.arrows:
            if call.name == "cudaGraphLaunch":
                replays[call.start].append(work.name)
                self.assertIn("<graph node>", work.event["args"]["path"])
        self.assertEqual([sorted(x) for x in replays.values()], [["<gpu copyin>", "<gpu memset>", "axpy"]] * 10)

    def test_threads_have_tracks_and_can_be_chosen(self):
        profile = cuda("unwaited", "threads", standin="orphans=3")
        timeline = Timeline(profile)
        self.expect_totals(profile, timeline)
        self.assertEqual((len(timeline.work), len(timeline.arrows)), (20013, 20010))
        self.assertGreater(len({x.track for x in timeline.calls}), 1)
        self.assertEqual(count(Timeline(profile, "--thread", "0").work)["axpy"], 10)

    def test_the_sanitizer_api_gives_calls_only(self):
        for options in "", "no_driver_api":
            timeline = Timeline(cuda("launches", source="sanitizer", standin=options))
            self.assertEqual(sum(x.event["args"]["path"].endswith(";axpy") for x in timeline.calls), 121)
            self.assertEqual(timeline.work, [])

    def test_a_kill_keeps_every_call_and_the_times_that_had_come(self):
        timeline = Timeline(cuda("launches", "reset", "unwaited", "kill", standin="slow", status=-signal.SIGKILL))
        self.assertEqual(sum("cudaLaunchKernel" in x.name for x in timeline.calls), 132)
        self.assertEqual(len(timeline.work), 122)

    def test_a_running_program_can_be_exported(self):
        with waiting_cuda("unwaited", "reset", "wait", options=["--trace"]) as (profile, program):
            self.assertEqual(count(Timeline(profile).work), {"axpy": 10})
            self.assertIsNone(program.poll())

    def test_each_rank_is_a_process(self):
        profile = Profile(fresh())
        for rank in 1, 0:
            gpucct("run", "-o", profile.directory, cuda_build(), "unwaited",
                   env={**on_standin(), "GPUCCT_TRACE": 1, "GPUCCT_RUN_ID": "job", "PMI_RANK": rank})
        timeline = Timeline(profile)
        self.assertEqual([x.split(" (")[0] for x in timeline.processes], ["rank 0: operations", "rank 1: operations"])
        self.assertLess(timeline.work[19].start, timeline.work[0].start)
        began = int(timeline.phases["M"][0]["args"]["start_unix_ns"])
        self.assertAlmostEqual(began / 1e9, time.time(), delta=60)
        self.assertEqual((timeline.whole["metadata"]["complete"], "incomplete" in timeline.processes[0]), (True, False))
        self.check_that_a_damaged_trace_is_skipped(profile)

    def check_that_a_damaged_trace_is_skipped(self, profile):
        file_of(profile).write_bytes(without_checksums(file_of(profile).read_bytes()))
        with file_of(profile).open("r+b") as file:
            file.seek(192 + 8 * TABLE)
            file.write(b"\xff\xff\1")
        skipped = f"skipped the trace of {file_of(profile)}: damaged"
        timeline, database = Timeline(profile), fresh()
        self.assertEqual(len(timeline.work), 10)
        self.assertIn(skipped, timeline.whole["metadata"]["skipped"][0])
        self.assertIn("[the run is incomplete]", timeline.processes[0])
        for form, output in ("perfetto", fresh()), ("hpctoolkit", database):
            self.assertEqual(gpucct("export", profile.directory, "--format", form, "-o", output).stderr.count(skipped), 1)
        self.assertTrue((database / "trace.db").exists())

    def test_a_merged_file_keeps_the_traces(self):
        first, second, merged = cuda("graph", "ranges"), cuda("launches"), Profile(fresh("merged.gpucct"))
        gpucct("merge", "-o", merged.directory, first.directory, second.directory)
        timeline = Timeline(merged)
        self.assertEqual(count(timeline.work), count(Timeline(first).work + Timeline(second).work))
        self.assertEqual(len(timeline.arrows), len(timeline.work))
        self.expect_totals(merged, timeline)

    def test_a_kernel_of_days_is_exact_and_a_longer_one_is_counted(self):
        days = 3 * 86400 * 10**9 + 1
        profile = replay(f"launch 5 1 1000\nk 2000 {days} 0 0 0 0 long\nlaunch 6 1 3000\nk 4000 {2**48} 0 0 0 0 longer\n".encode())
        self.assertEqual([(x.name, x.end - x.start) for x in Timeline(profile).work], [("long", days)])
        self.assertEqual((profile.totals("kernel_ns"), profile.losses()), ((days + 2**48,), {"trace_dropped": 1}))

    def test_any_name_stays_valid_and_a_long_one_is_written_once(self):
        long = "é" * 2**18
        names = [b'a"b\\\x01\xff'] + [f"x{long}{end}".encode() for end in "12" * 20]
        timeline = Timeline(replay(b"".join(b"launch %d 1 1000\nk 2000 5 0 0 0 0 %s\n" % x for x in enumerate(names, 5))))
        self.assertEqual(timeline.work[0].name, r'a"b\\x01\xff')
        self.assertEqual(sorted(count(timeline.work).values()), [1, 20, 20])
        self.assertEqual(timeline.frames(timeline.work[1].event["sf"])[-2:], ["<gpu kernel>", f"x{long}1"])
        self.assertLess(len(timeline.text), 3 * len(long))


class OpenCL(unittest.TestCase):
    def test_device_times_lie_on_the_hosts_clock(self):
        profile = opencl("queues")
        timeline = Timeline(profile)
        self.assertEqual((timeline.ns("kernel"), timeline.ns("transfer")), profile.totals("kernel_ns", "copy_ns"))
        self.assertEqual([(x.name, x.track) for x in timeline.work],
                         [("<gpu copyin>", "device 0 stream 1")] + [("<native kernel>", "device 0 stream 2")] * 3)
        self.assertEqual(len(timeline.arrows), 4)
        for call, work in timeline.arrows:
            self.assertTrue(call.start <= work.start and work.end <= timeline.calls[-1].end)
        self.assertGreater(timeline.work[-1].start - timeline.work[1].start, 40_000_000)

    def test_compiling_is_a_call_and_the_work_adds_up_to_the_devices_busy_time(self):
        need_part("OPENCL_LOADER")
        profile = record(BUILD / "examples/heat-opencl", options=["--trace"])
        timeline = Timeline(profile)
        self.assertEqual(count(timeline.calls)["clBuildProgram"], 1)
        self.assertEqual((len(timeline.work), timeline.ns("kernel") + timeline.ns("transfer")),
                         profile.totals("timed_operations", "gpu_busy_ns"))
        self.assertIn(f'"device 0 stream 1 ({profile.json()["devices"][0]["device_name"]}', timeline.text)

    def test_an_out_of_order_queue_gets_lanes(self):
        profile = opencl("out_of_order")
        timeline = Timeline(profile)
        self.assertEqual((len(timeline.work), timeline.ns("kernel")), (8, *profile.totals("kernel_ns")))
        self.assertIn("device 0 stream 1, lane 2", {x.track for x in timeline.work})

    def test_ranges_and_marks(self):
        profile = opencl("ranges")
        timeline = Timeline(profile)
        self.assertEqual({name: x.track for name, x in timeline.ranges.items()},
                         {"[first]": "started ranges", "[second]": "started ranges, lane 2", "[step]": "thread 0",
                          "[mpi:halo]": "thread 0, lane 2"})
        first, second, step, halo = timeline.ranges.values()
        (call,), (mark,) = timeline.calls, timeline.phases["i"]
        times = [first.start, second.start, step.start, call.start, call.end, halo.start, mark["ts"], step.end,
                 first.end, halo.end, second.end]
        self.assertEqual(times, sorted(set(times)))
        self.assertEqual(mark["name"], r'["odd"\x0a\xff]')
        self.assertEqual(profile.folded("syncs", "--ranges"), opencl("ranges", options=()).folded("syncs", "--ranges"))

    def test_nothing_is_traced_in_a_pause(self):
        timeline = Timeline(opencl("paused"))
        self.assertEqual((list(timeline.ranges), count(timeline.calls)), (["[before]"], {"clFinish": 1}))
        self.assertEqual((timeline.work, timeline.phases["i"]), ([], []))
        self.assertLess(timeline.ranges["[before]"].end, timeline.calls[0].start)

    def test_launches_in_a_pause_are_in_no_configuration(self):
        def launches(*steps):
            kernels = opencl(*steps, options=()).json("--view", "kernels")["kernels"]
            return {x["name"]: sum(y["launches"] for y in x["configurations"]) for x in kernels}

        expected = launches("queues")
        self.assertTrue(expected)
        self.assertEqual(launches("queues", "paused"), expected)

    def test_a_range_stays_open_through_a_childs_pop_and_a_kill(self):
        timeline = Timeline(opencl("forked", "kill", status=-signal.SIGKILL))
        parent = timeline.ranges["[parent]"]
        self.assertEqual(parent.event["args"], {"unfinished": True})
        self.assertIn(parent.end - timeline.calls[-1].end, (1, 2))
        self.assertFalse(timeline.whole["metadata"]["complete"])
        self.assertGreater(timeline.whole["metadata"]["unfinished processes"], 0)
        self.assertNotEqual(timeline.phases["i"][0]["pid"], parent.event["pid"])


class Storage(unittest.TestCase):
    @plain_only("it is slow, and others run the same code")
    def test_an_operation_takes_one_record_and_little_room_is_unused(self):
        traced, plain = (file_of(x).read_bytes() for x in (cuda("timed_loop"), record_cuda("timed_loop")))
        used = sum(traced[x + 7] != 0 for at, length in trace_chunks(traced) for x in range(at + 64, at + length, 32))
        self.assertEqual(used, 101_003)
        self.assertLess((len(traced) - len(plain)) / used, 32 * 1.04)

    def test_past_the_limit_totals_are_exact_and_the_rest_is_counted(self):
        profile = record_cuda("many_grids", "graph", options=["--trace-limit", "16 KiB"])
        whole = cuda("many_grids", "graph")
        timeline = Timeline(profile)
        self.assertEqual(profile.result.stderr.count("the trace ends here"), 1)
        self.assertEqual(profile.folded("device_ns"), whole.folded("device_ns"))
        self.assertEqual(sum(length for _, length in trace_chunks(file_of(profile).read_bytes())), 16384)
        self.assertEqual(len(timeline.work), len(timeline.calls) - 1)
        self.assertEqual(profile.losses(), {"trace_dropped": len(Timeline(whole).calls) + 30 - len(timeline.calls)})
        self.assertIn("dropped from the trace", profile.text())
        self.assertEqual([timeline.whole["metadata"][x] for x in ("complete", "records dropped from the trace")],
                         [False, profile.losses()["trace_dropped"]])

    def test_a_file_that_cannot_grow_ends_the_trace(self):
        profile = opencl("many", preexec_fn=functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (2**20,) * 2))
        self.assertIn("the trace ends here: cannot grow", profile.result.stderr)
        self.assertEqual((profile.totals("syncs"), list(profile.losses())), ((10**6,), ["trace_dropped"]))

    @plain_only("the sanitizer has memory of its own")
    def test_readers_of_totals_do_not_grow_with_the_trace(self):
        need("time")
        small, large = opencl("ranges"), opencl("many", "many")
        for command in "report", "events":
            sizes = [int(execute("time", "-f", "%M", GPUCCT, command, x.directory).stderr) for x in (small, large)]
            self.assertLess(sizes[1] - sizes[0], 4000, "KB, with a trace of 64 MB")

    def test_damage_to_the_trace_harms_nothing_else(self):
        profile = cuda("ranges", "graph")
        totals, path, choice = profile.json()["totals"], file_of(profile), random.Random(1)
        sound = without_checksums(path.read_bytes())
        at, _ = next(trace_chunks(sound))
        warned = 0
        for _ in range(12):
            data = bytearray(sound)
            for _ in range(200):
                data[at + 64 + choice.randrange(2048)] = choice.choice([1, 2, 3, 4, 5, 127, 128, 255])
            path.write_bytes(data)
            result = gpucct("export", profile.directory, "--format", "perfetto")
            json.loads(result.stdout)
            warned += "damaged records of its trace" in result.stderr
        self.assertEqual(warned, 12)
        struct.pack_into("=Q", data, 192 + 8 * TABLE, 10**6)
        path.write_bytes(data)
        self.assertIn("damaged", gpucct("export", profile.directory, "--format", "perfetto", status=2).stderr)
        self.assertEqual(profile.json()["totals"], totals)


class Usage(unittest.TestCase):
    def test_a_run_without_a_trace_says_so(self):
        result = gpucct("export", record_cuda("launches").directory, "--format", "perfetto", status=2)
        self.assertEqual((result.stdout, result.stderr.count("\n")), ("", 1))
        self.assertIn("gpucct run --trace", result.stderr)

    def test_an_export_replaces_an_earlier_one(self):
        profile, output = cuda("unwaited"), fresh("trace.json")
        for _ in range(2):
            gpucct("export", profile.directory, "--format", "perfetto", "-o", output)
        self.assertEqual(output.read_text(), Timeline(profile).text)
        output.write_text('{"name":"gpucct"}')
        gpucct("export", profile.directory, "--format", "perfetto", "-o", output, status=2)

    def test_sizes_as_people_type_them(self):
        for size, value in ("4096", 4096), ("8k", 8192), (" 12 KB ", 12288), ("0.015625MiB", 16384), ("9000b", 9000):
            profile = record_cuda("many_grids", options=["--trace-limit", size])
            self.assertIn(f"limit of {value} bytes", profile.result.stderr)
        record("true", options=["--trace-limit", "1.5G"])
        for size in "", "0", "100", "-1M", "M", "1,5G", "1.2.3M", "5X", "1T", "9" * 400:
            self.assertIn("such as 500M", record("true", options=["--trace-limit", size], status=2).result.stderr)


main()
