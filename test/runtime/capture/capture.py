"""Call paths are exact on hard stacks, under both unwinders."""

import functools
import re
import unittest

from harness import BUILD, build, execute, fresh, main, missing, need, record, source_file, stacks, with_operation
from instrumentation import EMULATED, plain_only, x86_only

END = "operation;clFinish;<gpu sync>"
POISON = "0xdeaddeaddeaddead"


@functools.lru_cache(maxsize=None)
def hop_libraries():
    builds = [("gcc", "hops.c", "-O2"), ("gcc", "hops.c", "-O0"),
              ("gcc", "hops.c", "-Os", "-fno-omit-frame-pointer"), ("gcc", "hops.c", "-O3"),
              ("clang", "hops.c", "-O2"), ("clang", "hops.c", "-O0"),
              ("gfortran", "hops.f90", "-O2", "-fstack-arrays"), ("gfortran", "hops.f90", "-O0")]
    return [build(compiler, source_file(source), *flags, "-shared", "-fPIC",
                  "-Wl,-Bsymbolic", name="libhops.so") for compiler, source, *flags in builds]


@functools.lru_cache(maxsize=None)
def fiber_starts():
    return with_operation("fiber_starts.c", "-O2", "-g", "-D_GNU_SOURCE", "-rdynamic")


@functools.lru_cache(maxsize=None)
def boost_fiber():
    need("g++")
    if execute("g++", "-print-file-name=libboost_context.so").stdout.strip() == "libboost_context.so":
        missing("Boost.Context")
    return with_operation("boost_fiber.cpp", "-O1", "-g", "-lboost_context", compiler="g++")


class Differential(unittest.TestCase):
    def compare(self, seed, count, **env):
        result = execute(BUILD / "test/runtime/capture/differential", "libunwind", seed, count, *hop_libraries(),
                         env={"GPUCCT_OUTPUT": fresh(), **env})
        print("#", result.stdout.strip())
        figures = {name: int(value) for name, value in (x.split("=") for x in result.stdout.split())}
        self.assertEqual((figures["stacks"], figures["wrong"]), (3 * count, 0))
        self.assertGreater(figures["signal_stacks"], count / 20)
        return figures

    def compare_fast(self, seed, **env):
        figures = self.compare(seed, 300 if EMULATED else 12000, **env)
        self.assertLess(figures["libunwind_walks"], figures["signal_stacks"])
        self.assertLess(figures["walks"] - figures["signal_stacks"], figures["stacks"] / 20)

    def test_fast_path_through_loaded_libraries(self):
        self.compare_fast(1)

    @plain_only("it is slow, and others run the same code")
    def test_fast_path_through_start_up_libraries(self):
        self.compare_fast(2, LD_PRELOAD=":".join(map(str, hop_libraries())))

    def test_libunwind_alone(self):
        figures = self.compare(3, 150 if EMULATED else 1000, GPUCCT_UNWINDER="libunwind")
        self.assertGreaterEqual(figures["libunwind_walks"], figures["stacks"])


class Fast(unittest.TestCase):
    unwinder = "fast"

    def record(self, *arguments, program=None):
        return record(program or stacks(), *arguments, options=["--unwinder", self.unwinder])

    def expect(self, profile, paths, losses=None):
        self.assertEqual(profile.folded("syncs"), paths)
        self.assertEqual(profile.losses(), losses or {})

    def test_4000_frames_are_whole(self):
        self.expect(self.record("deep", 4000), {"main;deep;" + "recurse;" * 4000 + END: 1})

    def test_a_deeper_stack_is_partial_and_counted(self):
        profile = self.record("deep", 20000)
        self.expect(profile, {"<partial call path>;" + "recurse;" * 4095 + END: 1},
                    {"partial_unwinds": 1})
        self.assertIn("partial unwinds", profile.text())

    def test_a_signal_handler_keeps_the_interrupted_path(self):
        profile = self.record("signal")
        [path] = profile.folded("syncs")
        self.assertRegex(path, f"^main;signalled;.*;on_signal;{END}$")
        self.assertEqual(profile.losses(), {})

    @x86_only
    @plain_only("a sanitizer must be told of each switch of stacks")
    def test_a_fiber_is_whole_however_it_starts_and_is_walked_once(self):
        for start, thread in ("0", "main"), ("0", "thread"), ("function", "thread"), (POISON, "main"), ("call", "main"):
            with self.subTest(start=start, thread=thread):
                profile = self.record(start, thread, program=fiber_starts())
                top = "call_on_stack;" * (start == "call")
                self.expect(profile, {f"main;{END}": 1, f"{top}fiber_main;scheduler;task;{END}": 3})
                self.assertEqual(profile.result.stdout, f"walks={1 if self.unwinder == 'fast' else 3}\n")

    @x86_only
    @plain_only("a sanitizer must be told of each switch of stacks")
    def test_damage_that_looks_like_the_start_of_a_fiber_is_partial(self):
        for words in ("0", "main", "0"), ("0", "thread", "function"), (POISON, "main", POISON), \
                ("none", "main", "0"), ("none", "thread", "0"):
            with self.subTest(words):
                profile = self.record(*words, program=fiber_starts())
                [path] = profile.folded("syncs").keys() - {f"main;{END}"}
                self.assertRegex(path, f"^<partial call path>;(.*;)?task;{END}$")

    @x86_only
    @plain_only("a sanitizer must be told of each switch of stacks")
    def test_a_fiber_of_boost_is_whole_unless_it_is_damaged(self):
        paths = self.record(program=boost_fiber()).folded("syncs")
        self.assertEqual({re.sub("<boost.*;task", ";task", path): count for path, count in paths.items()},
                         {f"main;{END}": 1, f"boost::context::detail::fiber_entry;task;{END}": 3,
                          f"<partial call path>;task;{END}": 1})

    @x86_only
    def test_a_fiber_whose_first_stack_is_gone_is_partial_and_harmless(self):
        profile = self.record(program=with_operation("fiber.c", "-g"))
        paths = profile.folded("syncs")
        self.assertEqual((paths[f"starter;call_on_stack;fiber;{END}"], sum(paths.values())), (2, 4))
        self.assertEqual(profile.losses(), {"partial_unwinds": 1})

    def test_a_broken_stack_is_partial_and_harmless(self):
        for word in 0, 1:
            for value in "0", "0x10", "0x4141414141414141", "0x7ffffffff000":
                with self.subTest(word=word, value=value):
                    profile = self.record("broken", word, value,
                                          program=stacks("-fno-omit-frame-pointer"))
                    paths = profile.folded("syncs")
                    self.assertEqual(paths.pop(f"main;broken;damage;{END}"), 1)
                    [path] = paths
                    self.assertRegex(path, f"^<partial call path>;(.*;)?damage;{END}$")
                    self.assertEqual(profile.losses(), {"partial_unwinds": 1})


class Libunwind(Fast):
    unwinder = "libunwind"


main()
