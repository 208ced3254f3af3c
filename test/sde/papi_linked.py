"""A process's own events, read through the real libpapi."""

import functools
import json
import re
import unittest

from harness import (LIBDIR, PAPI_FLAGS, PREFIX, build, execute, fresh, gpucct, linked, main, need, need_part,
                     opencl_build, pkg_config, record, source_file, with_operation)
from instrumentation import not_under_tsan
from standin import CUDA_FLAGS


@functools.lru_cache(maxsize=None)
def client():
    need_part("SDE")
    need_part("NVTX")
    return opencl_build("papi_client.c", *CUDA_FLAGS, *pkg_config(), "-lpapi", "-lsde", *PAPI_FLAGS)


@functools.lru_cache(maxsize=None)
def unmodified(*flags):
    need_part("SDE")
    return with_operation("papi_monitor.c", "-g", "-DWORK", "-lpapi", *flags, *PAPI_FLAGS)


def output(*words, **keywords):
    result = linked(client(), *words, **keywords).result
    assert result.stderr == "", result.stderr
    return result.stdout.splitlines()


class Metrics(unittest.TestCase):
    def test_events_of_every_scope_can_be_named_before_their_first_operation(self):
        self.assertEqual(output("named_early"), ["5 3 5 3 0 11", "9 7 9 3 0 11"])

    def test_the_high_level_api(self):
        place = fresh().parent
        names = [PREFIX + x for x in ("launches", "launches.fn.solve", "launches.kernel.tick")]
        output("high_level", env={"PAPI_EVENTS": ", ".join(names), "PAPI_OUTPUT_DIRECTORY": place})
        regions = json.loads(next(place.glob("*/rank_*.json")).read_text())["threads"]["0"]["regions"]
        self.assertEqual([[int(x[name]) for name in names] for x in regions.values()], [[4, 3, 4]] * 2)

    def test_a_misspelt_name_in_the_variable_is_explained_at_exit(self):
        result = linked(client(), "groups", env={"PAPI_EVENTS": PREFIX + "copeis"}).result
        self.assertIn(f"unknown event {PREFIX}copeis; the nearest is {PREFIX}copies,", result.stderr)

    def test_a_name_from_the_source_reads_0_until_there_is_work(self):
        self.assertEqual(output("source_names"), ["0", "2"])

    def test_reads_sum_over_threads_while_they_work(self):
        self.assertEqual(output("threads"), ["800 800", "800"])

    def test_a_call_path_past_the_cap_of_listings(self):
        name, *by_handle = output("past_the_cap")
        self.assertEqual(by_handle, ["1", "1"])
        self.assertEqual(output("past_the_cap", "early", name), ["1", "1"])
        self.assertEqual(output("past_the_cap", "late", name), ["1", "1"])

    @not_under_tsan("a forked child cannot start a thread")
    def test_a_forked_child_has_its_own_values(self):
        self.assertEqual(output("forked"), ["0 0", "0 5", "3 100"])

    def test_a_launched_program_that_knows_nothing_of_gpucct(self):
        result = record(unmodified(), PREFIX + "syncs", PREFIX + "syncs.fn.operation", input="\n\n").result
        self.assertEqual((result.stdout, result.stderr), ("1 1\n2 2\n", ""))

    def test_they_can_be_turned_off(self):
        record(unmodified(), PREFIX + "syncs", options=["--papi", "off"], status=3)
        self.assertIn("unknown PAPI setting", gpucct("run", "--papi", "off,counters", "true", status=2).stderr)


class Objects(unittest.TestCase):
    def test_groups(self):
        self.assertEqual(output("groups"), ["42 100 30"])

    def test_counters_overflow_and_a_phase_resets_them(self):
        self.assertEqual(output("overflow", env={"GPUCCT_PAPI": " Counters, "}), ["105 300 10", "2 0 10"])

    def test_the_recorder_is_bounded(self):
        self.assertEqual(output("durations"), ["7", "2048", "3"])

    def test_the_set_of_live_allocations(self):
        self.assertEqual(output("live_set"), [])


class Tables(unittest.TestCase):
    def test_a_host_gives_its_own_instead_of_libsdes_or_beside_it(self):
        for setting, expected in ("off", "6 4 -1\n"), ("auto", "6 4 4\n"):
            result = linked(client(), "host_table", env={"GPUCCT_PAPI": setting}).result
            self.assertEqual((result.stdout, result.stderr),
                             (expected, "gpucct: cannot attach to PAPI: the table's entry init is null\n"))

    def test_one_that_wraps_libsde_takes_over(self):
        self.assertEqual(output("wrapped_table", env={"PAPI_EVENTS": PREFIX + "launches.kernel.tick"}), ["4 4"])

    def test_every_call_to_libsde_goes_through_the_table(self):
        need_part("SDE")
        for library in "libgpucct.so", "libgpucct-papi.so":
            imports = execute("nm", "-D", "--undefined-only", LIBDIR / library).stdout
            self.assertIn("@GLIBC", imports)
            self.assertNotRegex(imports, "sde|PAPI")

    @not_under_tsan("PAPI's listing hook does not work with its preload")
    def test_papi_native_avail_lists_a_linked_programs_events(self):
        need("papi_native_avail")
        for path in LIBDIR / "libgpucct.so", client():
            listing = execute("papi_native_avail", "-sde", path, "-i", "sde:::", env={"GPUCCT_PAPI": "allocations"}).stdout
            self.assertRegex(listing, PREFIX + r"launches +\|\n\| +whole run: kernels launched")
            self.assertLessEqual({"allocs.live", "copy_bytes.busier_way"}, set(re.findall(PREFIX + r"(\S+)", listing)))

    @not_under_tsan("PAPI's listing hook does not work with its preload")
    def test_another_librarys_hook_still_runs(self):
        need_part("SDE")
        other = build("gcc", "-shared", "-fPIC", source_file("papi_other_library.c"), "-lsde", *PAPI_FLAGS,
                      name="libother.so")
        self.assertEqual(record(unmodified("-Wl,--no-as-needed", other), "sde:::other::answer", PREFIX + "syncs", input="\n").result.stdout,
                         "42 1\n")


main()
