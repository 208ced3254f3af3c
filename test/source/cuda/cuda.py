"""The CUPTI source: programs built by nvcc, run against the stand-in driver."""

import re
import signal
import unittest

from emulator import HIGH, HIGH_FLAGS, SystemCalls
from harness import (LIBDIR, Profile, build, execute, fresh, gpucct, linked, main, missing, need_part, pkg_config,
                     record, source_file, until)
from instrumentation import EMULATED, RUNTIME, plain_only
from matrix import shared
from standin import (CUDA_FLAGS, SCENARIOS, SKIPPED, STANDIN, cuda_build, driver_build, expect_tree, on_standin,
                     record_cuda, tidy, waiting_cuda)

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

    @plain_only("it is slow, and others run the same code")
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

    def test_every_scenario_has_its_tree_however_records_and_ids_come(self):
        ways = "slow clone_first functions", "", "early shared_ids", "nameless"
        for options in ways[:1] if RUNTIME or EMULATED else ways:
            for scenario in SCENARIOS:
                with self.subTest(options=options, scenario=scenario):
                    self.assertEqual(expect_tree(scenario, "cupti", options).losses(), {})

    @plain_only("it is slow, and others run the same code")
    def test_per_thread_streams_give_the_same_trees(self):
        self.assertIn("cuMemcpyHtoD_v2_ptds", execute("nm", cuda_build(per_thread=True)).stdout)
        for scenario in SCENARIOS:
            with self.subTest(scenario):
                expect_tree(scenario, "cupti", per_thread=True)

    def test_a_call_with_several_records_counts_once_and_gets_all_their_time(self):
        records, copied = 7, 1000
        self.assertEqual(record_cuda("copies").totals("copies", "timed_operations", "copy_ns", "memset_ns"),
                         (5, 6, 100 * records + copied, 1050))

    def test_merged_copies_get_the_time_of_their_direction(self):
        times = expect_tree("batches", "cupti").folded("copy_ns")
        self.assertEqual([times[f"main;batches;cuMemcpyBatchAsync;<gpu {x}>"] for x in ("copyin", "copyout")],
                         [130, 140])

    def test_only_a_launch_right_after_one_that_ran_is_chained(self):
        def by_function(profile, metric):
            return {re.search(r"after_\w+|on_new_thread", path)[0]: count
                    for path, count in profile.folded(metric).items()}

        for source in "cupti", "sanitizer":
            with self.subTest(source):
                profile = record(cuda_build("chains.cu"), env=on_standin(), options=["--cuda", source])
                self.assertEqual(by_function(profile, "launches"), {
                    "after_allocation": 1, "after_launch": 3, "after_failure": 1, "after_capture": 1,
                    "after_wait": 1, "after_copy": 1, "on_new_thread": 2})
                self.assertEqual(by_function(profile, "chained_launches"), {"after_launch": 3})

    def test_devices_are_kept_apart(self):
        profile = record_cuda("two_devices")
        self.assertEqual([(x["device"], x["own_peak_bytes"], x["metrics"]["kernel_ns"])
                          for x in profile.json()["devices"]], [(0, 4596, 1000), (1, 10000, 6000)])
        self.assertRegex(profile.text(), r"GPU 1 +\S+% +5 +9.77 KiB")

    def test_a_reset_releases_memory_and_the_teardown_at_exit_does_not(self):
        self.assertEqual(record_cuda("reset_memory").totals("live_bytes", "frees"), (800, 0))
        self.assertEqual(record_cuda().totals("live_bytes"), (4096,))

    def test_releasing_a_primary_context_releases_its_memory(self):
        for source in "cupti", "sanitizer":
            self.assertEqual(record_cuda("released_contexts", source=source).totals("live_bytes", "peak_bytes"),
                             (4096, 5096))

    def test_a_pools_memory_is_where_the_pool_is(self):
        for source in "cupti", "sanitizer":
            profile = record_cuda("distant_pools", source=source)
            self.assertEqual(profile.totals("pinned_peak_bytes", "pinned_frees", "h2d_bytes"), (1000, 1, 10))
            self.assertEqual([x["own_peak_bytes"] for x in profile.json()["devices"]], [4096, 20000])

    def test_threads(self):
        profile = record_cuda("threads")
        self.assertEqual(profile.totals("launches", "kernel_ns"), (20000, 40000000))
        self.assertEqual((len(profile.folded("launches")), profile.losses()), (1, {}))

    def test_the_example_solver(self):
        profile = record(cuda_build("examples/heat_cuda.cu", static=True), 4, env=on_standin())
        self.assertEqual(tidy(profile.folded("launches")), {
            "main;solve;relax;<<<>>>;<gpu kernel>;jacobi": 100,
            "main;solve;residual;<<<>>>;<gpu kernel>;row_change": 4})
        self.assertEqual(["__device_stub" in profile.text(*options) for options in ((), ("--all",))], [False, True])


class Graphs(unittest.TestCase):
    def test_a_capture_runs_nothing(self):
        self.assertEqual(record_cuda("graph").totals("launches", "kernel_ns", "copies", "memsets", "allocs", "frees"),
                         (11, 31000, 10, 11, 1, 0))

    def test_an_unknown_node_stays_on_the_path_of_the_launch(self):
        profile = record_cuda("graph_family", standin="stray_nodes")
        self.assertEqual(profile.folded("launches"), {"main;graph_family;replay;cudaGraphLaunch;<gpu kernel>;axpy": 15})
        self.assertEqual(profile.losses(), {})

    def test_a_copy_or_fill_counts_once_whatever_records_the_driver_gives(self):
        ways = ["transfer_kernels", "fresh_sizes"] + [f"split_copies={x} {y}" for x in range(1, 5)
                                       for y in ("early", "transfer_kernels slow clone_first")]
        for options in ways[3:4] if RUNTIME or EMULATED else ways:
            for scenario in "graph", "graph_transfers", "graph_changes", "graph_update", "graph_any_node":
                with self.subTest(options=options, scenario=scenario):
                    self.assertEqual(expect_tree(scenario, "cupti", options).losses(), {})

    def test_both_records_of_a_copy_give_their_time(self):
        for options in "split_copies=1", "split_copies=3 transfer_kernels":
            self.assertEqual(record_cuda("graph_update", standin=options).totals("copy_ns", "kernel_ns", "timed_operations"),
                             (2 * (111000 + 3 * 100), 3000, 9))

    def test_each_turn_of_a_loop_counts(self):
        for options in "looped=3", "looped=3 split_copies=2 transfer_kernels":
            self.assertEqual(record_cuda("graph_update", standin=options).totals("launches", "copies", "copy_bytes"),
                             (9, 9, 333000))

    def test_a_replaced_or_updated_child_has_its_new_sizes(self):
        for scenario, copied in ("graph_new_child", 2100), ("graph_updated_child", 20100):
            for options in "", "fresh_sizes", "transfer_kernels":
                with self.subTest(scenario=scenario, options=options):
                    profile = record_cuda(scenario, standin=options)
                    self.assertEqual(profile.totals("copies", "copy_bytes", "memset_bytes"), (2, copied, copied // 2))
                    self.assertEqual((["<graph node>" in x for x in profile.folded("memsets")], profile.losses()),
                                     ([True], {}))

    def test_a_node_that_cannot_be_told_is_not_guessed(self):
        self.assertEqual(record_cuda("graph_grandchild").folded("copy_bytes"),
                         {"main;graph_grandchild;replay;cudaGraphLaunch;<gpu copy>": 200})
        self.assertEqual(record_cuda("graph_equal_fills").folded("memset_bytes"),
                         {"main;graph_equal_fills;cuGraphLaunch;<gpu memset>": 100000})

    def test_a_record_that_does_not_fit_a_childs_node_keeps_its_own_kind(self):
        profile = record_cuda("graph_transfers", standin="reversed_children")
        self.assertEqual((profile.totals("launches", "copies", "memsets"), profile.losses()), ((10, 10, 10), {}))
        self.assertEqual(profile.folded("launches")["main;graph_transfers;replay;cudaGraphLaunch;<gpu kernel>;axpy"], 2)

    def test_a_size_that_may_be_stale_is_reported(self):
        self.assertIn("out of date", record_cuda("graph_updated_grandchild").json()["warnings"][0])

    def test_the_drivers_kernels_are_known_by_name_where_their_nodes_are_not(self):
        profile = record_cuda("graph_transfers", standin="stray_nodes transfer_kernels split_copies=1")
        self.assertEqual(profile.totals("launches", "copies", "memsets", "copy_bytes"), (10, 10, 10, 0))
        self.assertRegex(profile.json()["warnings"][0], "some bytes of graphs' copies and fills are missing")

    def test_a_function_on_both_paths_counts_once(self):
        events = record_cuda("graph_family").events("--metric", "launches")
        self.assertEqual([events[f"sde:::gpucct::launches.fn.{x}"][0] for x in ("main", "replay", "build_kernel")],
                         [15, 15, 15])


class UnifiedMemory(unittest.TestCase):
    def test_late_records_reach_the_allocation_that_had_the_address(self):
        first, second = (f"main;migrations;{x}_owner;touch_managed;cudaMallocManaged;" for x in ("first", "second"))
        for options in "", "early", "late_unified":
            with self.subTest(options):
                profile = record_cuda("migrations", standin=options, options=["--unified-memory"])
                self.assertEqual(profile.folded("migration_bytes"), {
                    first + "<gpu migration in>": 8000, first + "<gpu migration out>": 8000,
                    second + "<gpu migration in>": 7000, second + "<gpu migration out>": 7000})
                self.assertEqual(profile.folded("gpu_faults"),
                                 {first + "<gpu page fault>": 3, second + "<gpu page fault>": 3})
                self.assertEqual(profile.totals("cpu_faults", "migrations", "migration_ns"), (2, 4, 30400))
                self.assertEqual((profile.losses(), profile.result.stderr), ({}, ""))

    def test_a_record_without_a_time_is_never_given_to_the_wrong_owner(self):
        moved = record_cuda("migrations", standin="untimed=5", options=["--unified-memory"]).folded("migration_bytes")
        self.assertEqual({value for path, value in moved.items() if "first_owner" in path}, {8000})
        self.assertEqual(sum(moved.values()), 30000)

    def test_only_on_request(self):
        self.assertEqual(record_cuda("migrations").totals("kernel_ns", "migrations", "gpu_faults"), (2000, 0, 0))

    def test_without_support_the_rest_is_recorded(self):
        profile = record_cuda("migrations", standin="no_unified", options=["--unified-memory"])
        self.assertRegex(profile.result.stderr, "^gpucct: unified memory will not be recorded: .*NOT_SUPPORTED.*\n$")
        self.assertEqual((profile.totals("kernel_ns"), profile.losses()), ((2000,), {"source_failures": 1}))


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

    def test_a_cupti_that_shuts_itself_down(self):
        profile = record_cuda("launches", standin="fatal=50 early")
        cause = r"from \d+\.\d{3} s on, all CUDA calls are missing: CUPTI shut itself down .*no room for a device buffer"
        self.assertRegex(profile.result.stderr, f"^gpucct: {cause}.*\n$")
        self.assertRegex(gpucct("report", profile.directory).stderr, cause)
        self.assertEqual((profile.result.stdout, profile.totals("launches"), profile.losses()),
                         ("done\n", (49,), {"source_failures": 1}))

    def test_a_cupti_without_the_state_domain(self):
        self.assertEqual(expect_tree("launches", "cupti", "no_state").losses(), {})

    def test_records_that_stop_coming(self):
        profile = record_cuda("launches", standin="stolen=100 early")
        self.assertRegex(profile.json()["warnings"][0], "s on, device times .* missing: CUPTI stopped giving records")
        self.assertEqual(profile.losses(), {"source_failures": 1, "untimed": 22})
        replays = record_cuda("graph_family", standin="stolen=5 early")
        self.assertIn("CUPTI stopped giving records", replays.json()["warnings"][0])

    def test_a_cupti_that_is_known_to_crash(self):
        self.assertIn("13.0.48 may crash", record_cuda(standin="cupti_version=130000").result.stderr)

    def test_exit_without_waiting(self):
        self.assertEqual(record_cuda("unwaited", standin="slow").losses(), {"untimed": 10})

    def test_replays_in_an_exit_handler(self):
        profile = record_cuda("graph_at_exit")
        self.assertEqual((profile.totals("launches", "memsets"), profile.losses()), ((11, 11), {}))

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
        with waiting_cuda("unwaited", "wait") as (profile, program):
            self.assertEqual(profile.totals("launches"), (10,))
            until(lambda: profile.totals("kernel_ns") == (20000,))
            self.assertFalse(profile.json()["complete"])
            program.communicate(b"\n")
        self.assertTrue(profile.json()["complete"])


class BusyDevice(unittest.TestCase):
    def test_finished_work_has_its_time_while_the_queue_is_never_empty(self):
        program = driver_build("busy_queue.c", *pkg_config())
        for way in "cold", "burst", "known", "graph", "backlog":
            with self.subTest(way):
                profile = linked(program, way, env=on_standin("busy"))
                launches, timed = (sum(value for path, value in profile.folded(x).items() if path.endswith(";long"))
                                   for x in ("launches", "timed_operations"))
                # At most half a second's work is held back, and the timer takes a quarter more.
                self.assertGreaterEqual(timed, int(profile.result.stdout) - 5)
                self.assertLess(timed, 500, "the queue ran empty, so this shows nothing")
                self.assertGreaterEqual(launches, timed)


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
        profile = record_cuda("launches", source="off")
        self.assertEqual((profile.result.stdout, list(profile.directory.iterdir())), ("done\n", []))

    def test_another_injected_tool_is_left_in_place(self):
        profile = record("printenv", "CUDA_INJECTION64_PATH", env={"CUDA_INJECTION64_PATH": "other.so"})
        self.assertEqual(profile.result.stdout, "other.so\n")
        self.assertIn("names another tool", profile.result.stderr)


class HotPath(unittest.TestCase):
    @plain_only("the sanitizer makes system calls and replaces malloc")
    def test_a_known_path_takes_no_system_call_no_lock_and_no_memory(self):
        need_part("SANITIZER")
        program = build("gcc", "-D_GNU_SOURCE", *CUDA_FLAGS, source_file("known_paths.c"),
                        STANDIN / "libcuda.so", STANDIN / "libcupti.so", *pkg_config(), "-ldl", *HIGH_FLAGS)
        calls = SystemCalls()
        hops = shared("hops.so", "test/runtime/capture/hops.c")
        profile = linked(program, hops, env={**on_standin(), **HIGH, **calls.env}, status=None)
        if profile.result.returncode == SKIPPED:
            missing("filters on system calls")
        self.assertEqual(profile.result.returncode, 0)
        if calls.env:
            self.assertEqual(set(calls.after("prctl")) - {"clock_gettime"}, {"write", "exit_group"})
        at_first, later, for_records = map(int, profile.result.stdout.split())
        self.assertEqual((at_first > 0, later), (True, 0))
        # Records go to the sweep of busy time in batches.
        self.assertLess(for_records, 1000 // 32)
        self.assertEqual(profile.totals("launches", "kernel_ns", "h2d_bytes", "memsets", "syncs"),
                         (1000, 5000, 8000, 1000, 1000))
        self.assertEqual(profile.totals("allocs", "frees", "live_bytes", "peak_bytes"), (1001, 1000, 8, 8 + 2**20 + 999))


@plain_only("they stand in front of functions that the sanitizers wrap")
class RoughStarts(unittest.TestCase):
    def expect_whole(self, *words):
        program = driver_build("rough_starts.c", "-D_GNU_SOURCE", "-pthread", "-rdynamic", *pkg_config(),
                               "-Wl,--no-as-needed", STANDIN / "libcupti.so")
        profile = record(program, *words, env=on_standin())
        self.assertEqual(profile.totals("memsets", "timed_operations"), (5, 5))
        self.assertNotIn("incomplete", profile.text())

    def test_a_thread_that_ends_the_process_while_another_opens_the_profile(self):
        self.expect_whole()

    def test_a_child_that_was_forked_while_the_loader_was_locked(self):
        self.expect_whole("fork")


main()
