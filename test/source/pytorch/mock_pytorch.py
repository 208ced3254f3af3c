"""The hooks on PyTorch's autograd engine, in a mock of its library. `make check-pytorch` has the real one."""

import collections
import functools
import re
import signal
import unittest

from harness import build, fresh, main, record, source_file
from instrumentation import MACHINE, not_under_tsan, plain_only, skip_by_design
from matrix import gpu_library
from standin import STANDIN, on_standin

A, B = "ForwardA <backward> GradA", "ForwardB <backward> GradB"
UNHOOKED = {"Run GradA": 2, "Run GradB": 1, "Afterwards": 1}
UNCHECKED = ("gpucct: backward passes are not charged to their forward lines: this build of PyTorch{} is not one "
             "that gpucct knows (releases 2.7 to 2.16, on x86-64 and aarch64)\n")


@functools.lru_cache(maxsize=None)
def library(minor=16, intrusive=1, binding="lazy"):
    return build("g++", "-shared", "-fPIC", f"-DMINOR={minor}", f"-DINTRUSIVE={intrusive}", f"-Wl,-z,{binding}",
                 "-Wl,-soname,libtorch_cpu.so", source_file("mock_torch.cpp"), name="libtorch_cpu.so")


@functools.lru_cache(maxsize=None)
def program():
    return build("g++", "-g", "-pthread", "-Wl,-z,now", source_file("mock_training.cpp"), library(), gpu_library(True),
                 "-ldl")


def run(*scenario, options=(), on_cuda=False, status=0, **release):
    ledger = fresh("ledger")
    ledger.write_bytes(bytes(16))
    folders = f"{library(**release).parent}:{gpu_library(not on_cuda).parent}:{STANDIN}"
    return record(program(), *scenario, options=options, status=status,
                  env={**on_standin(), "LEDGER": ledger, "LD_LIBRARY_PATH": folders})


def paths(profile):
    found = collections.Counter()
    for path, count in profile.folded("syncs").items():
        names = " ".join(x for x in path.split(";") if re.fullmatch(r"[A-Z][a-zA-Z]+|<backward>|<partial.*", x))
        found[re.sub("( ?Afterwards)+", r" Afterwards", names).strip()] += count
    del found[""]
    return found


@skip_by_design(MACHINE not in ("x86_64", "aarch64"), "PyTorch is hooked only on x86-64 and aarch64")
class Hooks(unittest.TestCase):
    def expect(self, scenario, expected, stderr="", **keywords):
        profile = run(scenario, **keywords)
        self.assertEqual((paths(profile), profile.result.stderr), (expected, stderr))
        return profile

    def test_each_layout_and_way_of_binding(self):
        expected = {A: 2, B: 1, "Afterwards": 1}
        self.expect("plain", expected)
        self.expect("plain", expected, minor=7, intrusive=0, binding="now")
        self.expect("plain", expected, on_cuda=True)

    def test_with_libunwind(self):
        self.expect("exceptions", {"Catch Afterwards": 1, "ForwardA <backward> Catch Afterwards": 1, "Afterwards": 1},
                    options=["--unwinder", "libunwind"])

    def test_threads_with_equal_numbers(self):
        self.expect("exited_threads", {A: 1, B: 1})
        self.expect("racing_threads", {A: 2000, B: 2000})

    def test_nested_nodes(self):
        self.expect("nested", {B: 1, f"ForwardA <backward> Nest {B}": 1, "Run Nest Run GradB": 1,
                               "ForwardA <backward> Nest GradA": 1})

    def test_a_nest_that_is_too_deep_loses_only_its_innermost_lines(self):
        found = paths(run("very_deep"))
        self.assertEqual((found.pop("ForwardA <backward> Descend GradA"), found.pop("Afterwards")), (64, 1))
        self.assertEqual(found, {"Run Descend " * depth + "GradA": 1 for depth in range(64, 70)})

    def test_exceptions_pass_and_restore_the_outer_path(self):
        self.expect("exceptions", {"Catch Afterwards": 1, "ForwardA <backward> Catch Afterwards": 1, "Afterwards": 1})

    def test_a_thread_that_exits_within_a_node(self):
        self.expect("thread_exit", {"Afterwards": 1})

    @not_under_tsan("it allows no thread in the child of a program with threads")
    def test_a_child_has_none_of_its_parents_lines(self):
        self.expect("forked", {"ForwardB <backward> Fork GradA": 1, "Run Run Fork GradB": 1, "Afterwards": 1, B: 1})

    def test_a_pause_remembers_nothing(self):
        self.expect("paused", {A: 1, "Run GradB": 1})

    @plain_only("it measures memory")
    def test_old_nodes_are_forgotten_and_memory_stays_flat(self):
        self.assertLess(int(self.expect("many_nodes", {A: 1, "Run GradA": 1, B: 1}).result.stdout), 1000)

    def test_python_off_installs_nothing_and_says_nothing(self):
        self.expect("plain", UNHOOKED, options=["--python", "off"])
        self.expect("plain", UNHOOKED, options=["--python", "off"], minor=17)

    def test_unchecked_builds_get_one_line(self):
        self.expect("plain", UNHOOKED, UNCHECKED.format(" 2.17"), minor=17)
        self.expect("plain", UNHOOKED, UNCHECKED.format(""), minor=0, intrusive=0)
        self.expect("plain", UNHOOKED, UNCHECKED.format(" 2.13"), minor=13, intrusive=0)

    def test_a_cuda_program_gets_that_line_at_once_and_not_again(self):
        for scenario, status in ("killed", -signal.SIGKILL), ("plain", 0):
            self.assertEqual(run(scenario, on_cuda=True, status=status, minor=17).result.stderr, UNCHECKED.format(" 2.17"))

    def test_without_a_gpu_call_there_is_no_profile_and_no_word_of_pytorch(self):
        for release in {}, {"minor": 17}:
            profile = run(**release)
            self.assertRegex(profile.result.stderr, r"\Agpucct: no GPU activity was recorded[^\n]*\n\Z")
            self.assertEqual(list(profile.directory.glob("*.gpucct")), [])


main()
