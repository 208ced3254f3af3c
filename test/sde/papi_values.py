"""An event reads its value however late it is named, through the real libpapi and the CUDA stand-in."""

import functools
import itertools
import os
import re
import subprocess
import sys
import unittest

from harness import (GPUCCT, LIBDIR, PAPI_FLAGS, PREFIX, SOURCE, Profile, build, environment, execute, fresh, gpucct,
                     linked, main, need_part, pkg_config, record, source_file)
from instrumentation import not_under_tsan, plain_only
from standin import CUDA_FLAGS, STANDIN, on_standin

SHARED = "-lpapi", "-lsde"
STATIC = "-l:libpapi.a", "-l:libsde.a", "-l:libpfm.so.4"
ON_STANDIN = {**on_standin(), "LD_LIBRARY_PATH": ":".join(filter(None, [str(STANDIN), os.environ.get("LD_LIBRARY_PATH")]))}
EVERY_KERNEL = [f"add launches.kernel.k{i}" for i in range(1, 10_001)]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
slow = not_under_tsan("it is slow, and others run the same code")


@functools.lru_cache(maxsize=None)
def tool(*flags):
    need_part("SDE")
    return build("gcc", "-g", source_file("papi_script.c"), "-Wl,--no-as-needed", *flags, "-ldl", "-pthread", *PAPI_FLAGS)


def worker(*flags):
    need_part("SANITIZER")
    need_part("NVTX")
    return tool("-DWORK", *CUDA_FLAGS, *(x for x in pkg_config() if x.startswith("-I")), f"-I{SOURCE}",
                STANDIN / "libcuda.so", *flags)


def linked_worker():
    """libsde comes before gpucct in the order in which the loader searches."""
    return worker("-DLINKED", *SHARED, *pkg_config())


def script(*lines):
    return "".join(f"{line}\n" for line in lines)


def answer(process, *lines):
    process.stdin.write(script(*lines))
    return process.stdout.readline()


def runs(result):
    """Each value that was printed, and how many times in a row."""
    return [(int(value), len(list(group))) for value, group in itertools.groupby(result.stdout.split())]


def inside(*lines, flags=SHARED, **keywords):
    return record(worker(*flags), input=script(*lines), env=ON_STANDIN, **keywords)


def outside(profile, *lines, flags=SHARED):
    return gpucct("papi", profile.directory, "--", tool(*flags), input=script(*lines))


@functools.lru_cache(maxsize=None)
def many_kernels():
    return inside("add launches.kernel.k10000", "launch 1 10000", "read", *EVERY_KERNEL, "add launches.range.k10000",
                  "add copies.kernel.k9999")


class Inside(unittest.TestCase):
    def expect(self, profile, *lines):
        self.assertEqual((profile.result.stdout.split(), profile.result.stderr), ([str(x) for x in lines], ""))

    @slow
    def test_ten_thousand_kernels_before_and_after_their_launches(self):
        result = many_kernels().result
        self.assertEqual((runs(result), result.stderr), ([(0, 1), (1, 10_002), (0, 1)], ""))

    def test_every_scope_reads_0_before_its_first_operation(self):
        for number, name in enumerate(["launches", "launches.fn.launch", "launches.range.k2", "syncs.fn.main"]):
            self.expect(inside(f"add {name}", f"launch {number} {number}", "read"), 0, 1)

    def test_a_read_after_a_wait_has_the_times_and_the_graphs_work(self):
        self.expect(inside("launch 1 2", "add kernel_ns", "launch 3 5", "read"), 2000, 5000)
        self.expect(inside("block", "launch 1 2", "add kernel_ns", "launch 3 5", "read"), 2000, 5000)
        self.expect(inside("launch 1 1", "add memset_bytes", "replay", "read", "replay", "read"), 0, 64, 128)

    def test_a_launch_registers_nothing_while_another_thread_reads(self):
        self.expect(inside("add launches.fn.launch", "race 1 500", "registered launches.kernel.k1"), 0, 500, 0)

    def test_an_enumeration_has_what_has_appeared_by_then(self):
        listed = "listed launches.kernel.k1"
        self.expect(inside(listed, "launch 1 1", listed, "add launches.kernel.k1"), 0, 1, 1)

    def test_a_name_that_no_event_can_have_is_refused(self):
        result = inside("add launches.kernels.k1", "add launches.kernel.k<1>", "launch 1 1").result
        self.assertEqual(result.stdout.split(), ["refused"] * 2)
        self.assertRegex(result.stderr, r"^(gpucct: no event can be named \S+; write METRIC[^\n]*\n){2}$")

    def test_one_that_never_appears_is_reported_at_exit(self):
        result = inside("add launches.kernel.kk1", "add lunches", "add copies.kernel.k1", "launch 1 1").result
        self.assertEqual(result.stdout.split(), ["0"] * 3)
        self.assertRegex(result.stderr, f"^gpucct: 2 of the program's PAPI events never appeared, and read 0: unknown "
                                        f"event {PREFIX}launches.kernel.kk1; the nearest is {PREFIX}launches.kernel.k1,.*\n$")

    def test_naming_an_extra_turns_it_on(self):
        self.expect(inside("registered launches.counter", "add launches.counter", "launch 1 3", "read",
                           "add kernel_ns.samples:CNT"), 0, 0, 3, 0)

    def test_a_static_papi(self):
        self.expect(inside("add launches.kernel.k1", "launch 1 1", "read", flags=STATIC), 0, 1)

    def test_libsde_may_be_linked_first(self):
        self.expect(linked(linked_worker(), input=script("add launches.kernel.k1", "launch 1 1", "read"), env=ON_STANDIN), 0, 1)

    def test_papi_may_have_started_and_been_asked_before_gpucct_attaches(self):
        lines = "add launches.kernel.k1", "attach", "read", "launch 1 1", "read", "add launches.kernel.k2", "launch 2 2", "read"
        self.expect(linked(linked_worker(), input=script(*lines), env={**ON_STANDIN, "GPUCCT_PAPI": "off"}), -1, 0, 1, 0, 1)

    @plain_only("Python is not instrumented")
    def test_a_papi_that_python_loads_before_or_after_the_first_call(self):
        need_part("SDE")
        version = execute("papi_version").stdout.split()[-1]
        # A PAPI that comes with its own C library needs a Python that runs on that.
        loader = re.findall(r"--dynamic-linker=([^,]+)", " ".join(PAPI_FLAGS))
        if loader:
            loader += "--library-path", f"{os.path.dirname(loader[0])}:{ON_STANDIN['LD_LIBRARY_PATH']}"
        for before in 0, 2:
            profile = record(*loader, sys.executable, source_file("papi_late.py"), "libpapi.so", version, before, env=ON_STANDIN)
            self.assertEqual((profile.result.stdout, profile.result.stderr), (f"{before}\n{before + 1}\n", ""))

    def test_own_values_outlast_the_file(self):
        for command in "move {}", "remove {}/*.gpucct":
            for first in "read", "total launches":
                directory = fresh()
                lines = ("launch 1 1", "add launches", first, command.format(directory), "launch 2 1000",
                         "read", "total launches", "add launches.kernel.k1000")
                result = execute(linked_worker(), input=script(*lines), env={**ON_STANDIN, "GPUCCT_OUTPUT": directory})
                self.assertEqual(result.stdout.split(), ["1", "1", "1000", "1000", "1"])
                self.assertNotIn("PAPI", result.stderr)


class Outside(unittest.TestCase):
    @slow
    def test_ten_thousand_kernels(self):
        result = outside(many_kernels(), *EVERY_KERNEL, "add device_ns.kernel.k10000", "add copies.kernel.k5")
        self.assertEqual((runs(result), result.stderr), ([(1, 10_000), (1000, 1), (0, 1)], ""))

    @slow
    def test_a_static_tool(self):
        self.assertEqual(outside(many_kernels(), "add device_ns.kernel.k10000", flags=STATIC).stdout, "1000\n")

    @slow
    def test_a_family_of_ranges_has_one_event_and_its_members_can_still_be_read(self):
        [name] = [x for x in many_kernels().events("--metric", "launches") if ".range." in x]
        self.assertEqual(outside(many_kernels(), "add " + name[len(PREFIX):], "add launches.range.k77").stdout, "10000\n1\n")

    def test_what_a_finished_run_lacks_is_refused(self):
        result = outside(inside("launch 1 1"), "add launches.kernel.kk1", "add launches.counter", "add copy_bytes.bus")
        self.assertEqual(result.stdout.split(), ["refused", "refused", "0"])
        self.assertRegex(result.stderr, f"^gpucct: unknown event [^\n]*nearest is {PREFIX}launches.kernel.k1,[^\n]*\n"
                                        "gpucct: [^\n]*only inside the profiled process[^\n]*\n$")

    @plain_only("the library needs the sanitizer's runtime before it")
    def test_so_is_everything_if_the_run_cannot_be_read(self):
        result = execute(tool(*SHARED), input=script("add launches"),
                         env={"LD_PRELOAD": LIBDIR / "libgpucct-papi.so", "GPUCCT_PROFILE": fresh()})
        self.assertEqual(result.stdout, "refused\n")

    def test_in_a_running_job_an_event_reads_0_until_its_first_operation(self):
        profile = Profile(fresh())
        with subprocess.Popen([GPUCCT, "run", "-o", profile.directory, worker(*SHARED)], env=environment(ON_STANDIN), **PIPES) as job:
            answer(job, "launch 1 1", "add launches")
            named = gpucct("papi", profile.directory, "--", "papi_command_line", PREFIX + "launches.kernel.k2")
            self.assertIn("launches.kernel.k2 : \t0 ", named.stdout)
            self.assertIn("the job is running, so it reads 0 until it appears", named.stderr)
            gpucct("papi", profile.directory, "--", "true", PREFIX + "lunches", status=2)
            with subprocess.Popen([GPUCCT, "papi", profile.directory, tool(*SHARED)], env=environment(),
                                  stderr=subprocess.DEVNULL, **PIPES) as reader:
                self.assertEqual(answer(reader, "add launches.kernel.k2"), "0\n")
                answer(job, "launch 2 3", "read")
                self.assertEqual(answer(reader, "read"), "1\n")
                answer(job, "launch 4 4", "read")
                self.assertEqual(answer(reader, "add launches.kernel.k4"), "1\n")

    def test_so_it_does_before_the_job_has_a_profile(self):
        directory = fresh()
        directory.mkdir()
        with subprocess.Popen([GPUCCT, "papi", directory, tool(*SHARED)], env=environment(), stderr=subprocess.PIPE, **PIPES) as reader:
            self.assertEqual(answer(reader, "add launches.kernel.k2"), "0\n")
            gpucct("run", "-o", directory, worker(*SHARED), input=script("launch 1 3"), env=ON_STANDIN)
            self.assertEqual([answer(reader, "read"), answer(reader, "add launches")], ["1\n", "3\n"])
            self.assertRegex(reader.communicate()[1], "^gpucct: [^\n]*holds no profile, so events read 0[^\n]*\n$")

    def test_so_it_does_for_a_job_that_has_only_left_its_marks(self):
        for rank in {}, {"GPUCCT_RUN_ID": "job", "PMI_RANK": 0, "PMI_SIZE": 2}:
            directory = fresh()
            with subprocess.Popen([GPUCCT, "run", "-o", directory, worker(*SHARED)], env=environment({**ON_STANDIN, **rank}),
                                  **PIPES) as job:
                answer(job, "add launches")
                self.assertEqual({x.suffix for x in directory.iterdir()}, {".running", ".started"} if rank else {".running"})
                with subprocess.Popen([GPUCCT, "papi", directory, tool(*SHARED)], env=environment(),
                                      stderr=subprocess.DEVNULL, **PIPES) as reader:
                    self.assertEqual(answer(reader, "add launches"), "0\n")
                    answer(job, "launch 1 3", "read")
                    self.assertEqual(answer(reader, "read"), "3\n")


main()
