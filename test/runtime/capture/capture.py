"""Call paths are exact on hard stacks, under both unwinders."""

import functools
import os
import re
import unittest
from pathlib import Path

from emulator import HIGH, HIGH_FLAGS, PAGE_SIZE, PROCESSORS
from harness import (BUILD, build, execute, fresh, linked, main, missing, need, pkg_config, record, source_file, stacks,
                     with_operation)
from instrumentation import BY_DESIGN, EMULATED, MACHINE, aarch64_only, plain_only

END = "operation;clFinish;<gpu sync>"
POISON = "0xdeaddeaddeaddead"
PROTECTIONS = [f"-mbranch-protection={kind}" for kind in ("standard", "pac-ret+b-key", "pac-ret+leaf", "pac-ret",
                                                          "pac-ret+leaf+b-key")]
# With larger pages, qemu's mincore denies one that libunwind asks about.
REFERENCE = "libgcc" if EMULATED and PAGE_SIZE > 4096 else "libunwind"
SEED = int(os.environ.get("TEST_SEED", 0))


def stack_count(native, emulated):
    """One walk of libunwind's takes milliseconds under qemu."""
    return (emulated if EMULATED else native) * int(os.environ.get("TEST_SCALE", 1))


@functools.lru_cache(maxsize=None)
def hop_libraries(signed=False):
    builds = [("gcc", "hops.c", "-O2"), ("gcc", "hops.c", "-O0"),
              ("gcc", "hops.c", "-Os", "-fno-omit-frame-pointer"), ("gcc", "hops.c", "-O3", "-fomit-frame-pointer"),
              ("clang", "hops.c", "-O2"), ("clang", "hops.c", "-O0"),
              ("gfortran", "hops.f90", "-O2", "-fstack-arrays"), ("gfortran", "hops.f90", "-O0")]
    if signed:
        builds = [(*words, PROTECTIONS[i % len(PROTECTIONS)]) for i, words in enumerate(builds)]
    return [build(compiler, source_file(source), *flags, "-shared", "-fPIC",
                  "-Wl,-Bsymbolic", name="libhops.so") for compiler, source, *flags in builds]


def figures_of(result):
    print("#", result.stdout.strip())
    return {name: int(value) for name, value in (x.split("=") for x in result.stdout.split())}


@functools.lru_cache(maxsize=None)
def odd_frames(*flags):
    return with_operation("odd_frames.c", "-O2", "-g", *flags, *pkg_config())


@functools.lru_cache(maxsize=None)
def scrambled():
    """An optimiser would give whole and damaged stacks different calls."""
    return build("gcc", "-O0", source_file("scrambled.c"), "-pthread", "-ldl", *pkg_config())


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
    def compare(self, seed, count, reference=REFERENCE, signed=False, program="differential", **env):
        figures = figures_of(execute(BUILD / "test/runtime/capture" / program, reference, SEED + seed, count,
                                     *hop_libraries(signed), env={"GPUCCT_OUTPUT": fresh(), **env}))
        self.assertEqual((figures["stacks"], figures["wrong"]), (3 * count, 0))
        self.assertGreater(figures["signal_stacks"], count / 20)
        return figures

    def compare_fast(self, seed, **keywords):
        """Nearly every stack must have come from the path cache."""
        figures = self.compare(seed, stack_count(12000, 1500), **keywords)
        self.assertLess(figures["libunwind_walks"], figures["signal_stacks"])
        self.assertLess(figures["walks"] - figures["signal_stacks"], figures["stacks"] / 20)
        return figures

    def test_fast_path_through_loaded_libraries(self):
        self.compare_fast(1)

    @plain_only("it is slow, and others run the same code")
    def test_fast_path_through_start_up_libraries(self):
        self.compare_fast(2, reference="libgcc", LD_PRELOAD=":".join(map(str, hop_libraries())))

    def test_libunwind_alone(self):
        figures = self.compare(3, stack_count(1000, 100), GPUCCT_UNWINDER="libunwind")
        self.assertGreaterEqual(figures["libunwind_walks"], figures["stacks"])

    @aarch64_only
    def test_signed_return_addresses(self):
        for processor in PROCESSORS:
            with self.subTest(processor):
                self.compare_fast(4, reference="libgcc", signed=True, QEMU_CPU=processor)

    @aarch64_only
    def test_signed_return_addresses_with_libunwind_alone(self):
        self.compare(5, stack_count(1000, 100), reference="libgcc", signed=True, GPUCCT_UNWINDER="libunwind")

    @aarch64_only
    def test_libraries_and_stacks_at_addresses_of_48_bits(self):
        figures = self.compare_fast(6, reference="libgcc", signed=True, program="high-differential", **HIGH)
        self.assertEqual(figures["address_bits"], 48)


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

    @plain_only("a sanitizer must be told of each switch of stacks")
    def test_a_fiber_is_whole_however_it_starts_and_is_walked_once(self):
        for start, thread in ("0", "main"), ("0", "thread"), ("function", "thread"), (POISON, "main"), ("call", "main"):
            with self.subTest(start=start, thread=thread):
                profile = self.record(start, thread, program=fiber_starts())
                top = "call_on_stack;" * (start == "call")
                self.expect(profile, {f"main;{END}": 1, f"{top}fiber_main;scheduler;task;{END}": 3})
                self.assertEqual(profile.result.stdout, f"walks={1 if self.unwinder == 'fast' else 3}\n")

    @plain_only("a sanitizer must be told of each switch of stacks")
    def test_damage_that_looks_like_the_start_of_a_fiber_is_partial(self):
        for words in ("0", "main", "0"), ("0", "thread", "function"), (POISON, "main", POISON), \
                ("none", "main", "0"), ("none", "thread", "0"):
            with self.subTest(words):
                profile = self.record(*words, program=fiber_starts())
                [path] = profile.folded("syncs").keys() - {f"main;{END}"}
                self.assertRegex(path, f"^<partial call path>;(.*;)?task;{END}$")

    @plain_only("a sanitizer must be told of each switch of stacks")
    def test_a_fiber_of_boost_is_whole_unless_it_is_damaged(self):
        paths = self.record(program=boost_fiber()).folded("syncs")
        self.assertEqual({re.sub("<boost.*;task", ";task", path): count for path, count in paths.items()},
                         {f"main;{END}": 1, f"boost::context::detail::fiber_entry;task;{END}": 3,
                          f"<partial call path>;task;{END}": 1})

    def test_a_fiber_whose_first_stack_is_gone_is_partial_and_harmless(self):
        profile = self.record(program=with_operation("fiber.c", "-g"))
        paths = profile.folded("syncs")
        self.assertEqual((paths[f"starter;call_on_stack;fiber;{END}"], sum(paths.values())), (2, 4))
        self.assertEqual(profile.losses(), {"partial_unwinds": 1})

    def expect_odd_frames(self, *flags, **env):
        """Gives "signed" or "plain"."""
        profile = linked(odd_frames(*flags), env={"GPUCCT_UNWINDER": self.unwinder, **env})
        found = {re.sub(r"(?<=stack;).*(?=handler)|(?<=leaf;).*(?=handler)", "", path): count
                 for path, count in profile.folded("syncs").items()}
        self.assertEqual(found, {f"{path};inner;{END}": 3 for path in [
            "main;resized", "main;megabyte;kilobytes_40", "main;with_vectors", "main;on_alternate_stack;handler",
            "main;after_a_fault;faulting_leaf;handler", "coroutine;resized",
            "in_thread;megabytes_40;megabyte;kilobytes_40"]})
        self.assertEqual(profile.losses(), {})
        return profile.result.stdout.strip()

    @plain_only("a sanitizer must be told of each switch of stacks")
    def test_huge_frames_signal_frames_and_coroutines_are_whole(self):
        self.expect_odd_frames("-fomit-frame-pointer")

    @aarch64_only
    def test_the_same_with_either_key_on_a_processor_that_signs_and_on_one_that_does_not(self):
        for protection in PROTECTIONS:
            for processor, signs in PROCESSORS.items():
                with self.subTest(protection=protection, processor=processor):
                    frames = self.expect_odd_frames(protection, QEMU_CPU=processor)
                    self.assertIn(signs, (frames == "signed", None))

    @aarch64_only
    def test_the_same_at_addresses_of_48_bits(self):
        self.expect_odd_frames(PROTECTIONS[0], *HIGH_FLAGS, **HIGH)

    @aarch64_only
    def test_the_same_with_a_frame_that_holds_scalable_vectors(self):
        if not EMULATED and " sve " not in Path("/proc/cpuinfo").read_text():
            self.skipTest(BY_DESIGN + "this processor has no SVE")
        self.expect_odd_frames("-march=armv8.3-a+sve", PROTECTIONS[0], "-fomit-frame-pointer", QEMU_CPU=next(iter(PROCESSORS)))

    @plain_only("a sanitizer must be told of each switch of stacks")
    def test_no_garbage_in_a_stack_harms_the_program_or_a_later_path(self):
        count = stack_count(3000, 300 if self.unwinder == "fast" else 30)
        for signed in {False, MACHINE == "aarch64"}:
            with self.subTest(signed=signed):
                figures = figures_of(linked(scrambled(), SEED + signed, count, *hop_libraries(signed),
                                            env={"GPUCCT_UNWINDER": self.unwinder}).result)
                self.assertEqual(figures["stacks"], 3 * count)
                self.assertTrue(count < figures["changed"] < 3 * count)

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
