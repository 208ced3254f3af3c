"""Kokkos's labels, regions and Views, alone and beside a user's tool; and the folding of Kokkos and Thrust."""

import fcntl
import functools
import os
import re
import unittest
from pathlib import Path

from harness import (PREFIX, SHARED_BUILD, build, execute, gpucct, line_of, main, missing, need, need_part,
                     not_empty, record, source_file, with_operation)
from standin import CUDA_FLAGS, STANDIN, on_standin

INCLUDES = Path("/usr/include/trilinos")
PROGRAM = source_file("views.cpp")
KERNELS = {"axpy": 3, "dot": 1, "offsets": 1, "plain": 2, "own": 2, "app::Scale": 1, "app::Scale/app::Tag": 1}

for variable in [x for x in os.environ if x.startswith("KOKKOS_")]:
    del os.environ[variable]


def shared_build(source, *flags):
    """Kept beside the staged install, so that CI's other builds need not compile it again."""
    need("g++")
    need_part("SANITIZER")
    path = SHARED_BUILD / "stage/programs" / source.stem
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            execute("g++", "-g1", "-w", source, "-o", path, *flags, *CUDA_FLAGS, STANDIN / "libcuda.so")
    return path


def program():
    if not (INCLUDES / "Kokkos_Core.hpp").exists():
        missing("Kokkos (libtrilinos-kokkos-dev)")
    return shared_build(PROGRAM, f"-I{INCLUDES}", "-ltrilinos_kokkoscore")


@functools.lru_cache(maxsize=None)
def library(source, *flags):
    return build("gcc", "-shared", "-fPIC", source_file(source), *flags, name="libtool.so")


@functools.lru_cache(maxsize=None)
def run(*words, options=()):
    return record(program(), *words, env=on_standin(), options=options)


def ends(profile, metric, *options):
    """Each path's last name, with its sum."""
    sums = {}
    for path, value in profile.folded(metric, *options).items():
        sums[path.split(";")[-1]] = sums.get(path.split(";")[-1], 0) + value
    return sums


def kernels(profile):
    return {kernel["name"]: kernel for kernel in profile.json("--view", "kernels")["kernels"]}


def allocations(profile):
    (pool,) = profile.json("--view", "memory")["memory"]
    return {x["label"]: x for x in pool["allocations"] if "scratch" not in x["label"]}


class Labels(unittest.TestCase):
    def test_kernels_have_their_labels_or_their_functors_names(self):
        for options in (), ("--cuda", "sanitizer"):
            profile = run("all", options=options)
            self.assertEqual((profile.result.stdout, profile.result.stderr, profile.losses()), ("done\n", "", {}))
            self.assertEqual(ends(profile, "launches"), KERNELS)
        self.assertEqual({name: x["configurations"][0]["launches"] for name, x in kernels(run("all")).items()}, KERNELS)
        self.assertIn("<gpu kernel> axpy", run("all").text())

    def test_papi_and_diff_know_them(self):
        need("papi_command_line")
        need_part("SDE")
        events = [PREFIX + "launches.kernel.axpy", PREFIX + "launches.range.solve"]
        output = gpucct("papi", run("all").directory, "--", "papi_command_line", *events).stdout
        self.assertEqual(re.findall(r" : \s*(\d+)", output), ["3", "5"])
        before, after = run("labels", "v.1", "v.2"), run("labels", "v.1", "v.2", "v.2", "v.2")
        for view in "kernels", "paths":
            text = gpucct("diff", before.directory, after.directory, "--view", view, "--metric", "launches").stdout
            self.assertIn("v.2", text)
            self.assertIn("+200.0%", text)
            self.assertNotIn("together", text)

    def test_a_label_stays_text(self):
        labels = ["a < b; \"c\"", "größe %s", "2dx", "i", "3app_x", "N", "two\nlines", "long " + "é" * 600]
        shown = [*labels[:-2], "two\\x0alines", "long " + "é" * 509]
        self.assertEqual(set(kernels(run("labels", *labels))), set(shown))

    def test_wrappers_are_taken_off_a_functor(self):
        wrapper = "__nv_hdl_wrapper_t<false, false, false, __nv_dl_tag<void (*)(V<int *>, int), {}, 2U>, void (int), V<int *>>"
        names = {wrapper.format("&app::solve"): "app::solve::{lambda#2}",
                 wrapper.format("&(step(V<int*>, int))") + "/Tag": "step::{lambda#2}/Tag",
                 f"CombinedFunctorReducer<{wrapper.format('&main')}, A<B, C>::Reducer, void>": "main::{lambda#2}",
                 "Kokkos::Impl::CombinedFunctorReducer<Sum<int, 2>, R, void>": "Sum<int, 2>",
                 "__nv_dl_tag<": "__nv_dl_tag<"}
        self.assertEqual(set(kernels(run("labels", *names))), set(names.values()))

    def test_a_loops_numbers_take_one_name_and_no_more_room(self):
        short, long = run("steps", "400"), run("steps", "4000")
        self.assertEqual({name: x["configurations"][0]["launches"] for name, x in kernels(long).items()},
                         {"step <n>, level 0": 2000, "step <n>, level 1": 2000})
        self.assertEqual({name: x["allocs"] for name, x in allocations(long).items()}, {"work <n>": 4000})
        for profile in short, long:
            (file,) = profile.directory.glob("*.gpucct")
            self.assertEqual([name in file.read_bytes() for name in (b"work 100", b"work 399")], [True, False])
        self.assertEqual(len(kernels(run("steps", "100"))), 100)

    def test_a_captured_launch_and_copy_keep_their_labels_in_each_replay(self):
        self.assertEqual((ends(run("graph"), "launches"), ends(run("graph"), "copies")), ({"captured": 2}, {"from -> to": 2}))

    def test_they_can_be_turned_off(self):
        profile = run("all", options=("--kokkos", "off"))
        self.assertEqual(ends(profile, "launches"), {"Kokkos::Impl::launch<app::Scale>": 7, "plain": 2, "own": 2})


class Ranges(unittest.TestCase):
    def test_regions_sections_and_host_loops_with_gpu_calls_are_ranges(self):
        found = {}
        for path, value in run("all").folded("launches", "--ranges").items():
            found[tuple(re.findall(r"\[(.*?)\];", path)), path.split(";")[-1]] = value
        self.assertLessEqual({(("solve", "axpy"), "axpy"): 3, (("output",), "plain"): 2, (("on the host",), "own"): 2}.items(),
                             found.items())
        self.assertIn(((), "app::Scale"), found)
        counts = run("all").folded("gpu_ranges", "--ranges")
        self.assertEqual([counts[f"[{name}];<nvtx range>"] for name in ("solve", "output", "on the host")], [1, 2, 1])

    def test_a_program_without_gpu_work_leaves_no_profile(self):
        profile = run("host")
        self.assertEqual((profile.result.stdout, list(profile.directory.glob("*.gpucct"))), ("done\n", []))


class Views(unittest.TestCase):
    def test_one_line_allocates_under_many_names(self):
        header = 128
        for options in (), ("--cuda", "sanitizer"), ("--trace",):
            found = allocations(run("all", options=options))
            self.assertEqual({name: (x["allocs"], x["peak_bytes"], x["live_bytes"], x["reallocs"]) for name, x in found.items()},
                             {"x": (1, 1000 + header, 0, 0), "y": (1, 1000 + header, 0, 0),
                              "temporary": (3, 3000 + header, 0, 2), "leaked": (1, 0, 504 + header, 0)})
            self.assertEqual({x["place"]["line"] for x in found.values()}, {line_of(PROGRAM, "// make")})
        self.assertRegex(run("all").text("--view", "memory"), r'leaked .*\n.* "leaked"\n')
        self.assertIn('for "leaked"', run("all").text("--view", "advice", "--all"))
        timeline = gpucct("export", run("all", options=("--trace",)).directory, "--format", "perfetto", "-o", "-").stdout
        self.assertIn("temporary", timeline)

    def test_a_copy_names_both_views(self):
        self.assertEqual(ends(run("all"), "copy_bytes"), {"x -> y": 1000})
        transfers = run("all").json("--view", "memory")["transfers"]
        self.assertEqual({(x["allocation_label"], x["kind"], x["label"]) for x in transfers},
                         {("x", "read", "x -> y"), ("y", "write", "x -> y")})
        self.assertIn('buffer "y" allocated at', run("all").text("--view", "memory"))


class BesideATool(unittest.TestCase):
    def compare(self, *words, **variables):
        """Gives the output, which has each callback and each fence, and is as without gpucct."""
        command = ["sh", "-c", f'LD_PRELOAD="$LD_PRELOAD {library("fences.c")}" exec "$@"', "sh", program(), *words]
        alone = execute(*command, env={**on_standin(), **variables})
        profile = record(*command, env={**on_standin(), **variables})
        self.assertEqual((profile.result.stdout, profile.result.stderr), (alone.stdout, alone.stderr))
        self.assertEqual(ends(profile, "launches"), KERNELS)
        return alone.stdout

    def test_a_tool_gets_its_callbacks_and_only_its_own_fences(self):
        tool = library("tool.c")
        own_fences = self.compare("all").count("fence\n")
        for output in (self.compare("all", KOKKOS_PROFILE_LIBRARY=tool), self.compare("all", f"--kokkos-tools-library={tool}"),
                       self.compare("own library", tool)):
            for line in "fence\nbegin parallel_for axpy", "stop_profile_section 7", "copy x y 1000", "finalize":
                self.assertIn(line + "\n", output)
            self.assertGreater(output.count("fence\n"), own_fences)
        unfenced = self.compare("all", KOKKOS_PROFILE_LIBRARY=library("tool.c", "-DUNFENCED"))
        self.assertEqual((unfenced.count("fence\n"), unfenced.count("axpy")), (own_fences, 3))

    def test_a_callback_that_the_program_has_set_is_kept(self):
        self.assertIn("own solve\n", self.compare("own callback"))

    def test_a_tool_that_cannot_be_loaded_leaves_the_labels(self):
        self.compare("all", KOKKOS_PROFILE_LIBRARY="/nonexistent.so")


class StaticKokkos(unittest.TestCase):
    def compare(self, static, *words, **variables):
        alone = execute(static, *words, env=variables)
        profile = record(static, *words, env=variables)
        self.assertEqual(profile.result.stdout, alone.stdout)
        return profile

    def test_it_is_joined_with_or_without_symbols_whatever_is_set(self):
        tool = library("tool.c")
        for flags in (), ("-s",):
            static = with_operation("static_kokkos.c", "-D_GNU_SOURCE", *flags)
            for words, variables in (((), {}), ((tool,), {}), ((), {"KOKKOS_TOOLS_LIBS": tool}), ((), {"KOKKOS_PROFILE_LIBRARY": tool}),
                                     ((), {"KOKKOS_PROFILE_LIBRARY": tool, "KOKKOS_TOOLS_LIBS": tool}), ((), {"KOKKOS_PROFILE_LIBRARY": ""})):
                with self.subTest(flags=flags, words=words, variables=variables):
                    profile = self.compare(static, *words, **variables)
                    self.assertEqual((profile.result.stderr, "[region]" in profile.text("--view", "ranges")), ("", True))

    def test_one_that_would_print_is_joined_only_by_its_symbols(self):
        self.assertIn("[region]", self.compare(with_operation("static_kokkos.c", "-D_GNU_SOURCE", "-DPRINTS")).text("--view", "ranges"))
        stripped = self.compare(with_operation("static_kokkos.c", "-D_GNU_SOURCE", "-DPRINTS", "-s"))
        self.assertRegex(stripped.result.stderr, "^gpucct: Kokkos's labels and regions will not be recorded[^\n]*\n$")


class Folding(unittest.TestCase):
    def functions(self, profile, *options):
        return not_empty({x["name"] for x in profile.json(*options)["nodes"] if x["kind"] == "function"})

    def test_real_kokkos_leaves_only_the_programs_own_functions(self):
        own = self.functions(run("all"))
        self.assertEqual({x for x in own if "lambda" not in x and "operator()" not in x},
                         {"main", "kernels", "views", "loop", "make", "launch"})
        self.assertGreater(len(self.functions(run("all"), "--all")), len(own) + 10)
        (copy,) = [x for x in run("all").json()["nodes"] if x["name"] == "cuMemcpyAsync"]
        self.assertEqual(copy["line"], line_of(PROGRAM, "// copy"))

    def test_real_thrust_leaves_the_programs_own_lines(self):
        folders = [Path(x.removeprefix("-isystem").removeprefix("-I")) for x in CUDA_FLAGS]
        found = [x for folder in folders for x in (folder / "cccl", folder) if (x / "thrust").is_dir()]
        if not found:
            missing("Thrust")
        profile = record(shared_build(source_file("thrust.cpp"), f"-I{found[0]}", STANDIN / "libcudart.so"), env=on_standin())
        self.assertEqual(self.functions(profile), {"main"})
        self.assertIn("thrust", {x.split("::")[0] for x in self.functions(profile, "--all")})
        for word in "cudaMalloc", "cudaMemcpy", "cudaFree":
            self.assertEqual([x["line"] for x in profile.json()["nodes"] if x["kind"] == "api" and word in x["name"]],
                             [line_of(source_file("thrust.cpp"), "// " + word)])


main()
