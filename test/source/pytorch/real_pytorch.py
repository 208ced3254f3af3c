"""PyTorch's backward pass, in each interpreter that TEST_PYTORCH lists, against anomaly mode's tracebacks."""

import collections
import json
import os
import re
import struct
import unittest

from harness import BINDIR, HERE, SOURCE, execute, fresh, main, missing, not_empty, record
from matrix import gpu_library
from profile_file import place_of_count

PYTHONS = os.environ.get("TEST_PYTORCH", "").split()
CHECKED = [f"2.{minor}" for minor in range(7, 17)]
CASES = HERE / "cases.py"
FRAMES = 4

Launch = collections.namedtuple("Launch", "found names name case node own charged is_main has_python_caller")


def variables():
    ledger = fresh("ledger")
    ledger.write_bytes(bytes(16))
    return {"LEDGER": ledger, "NOTES": fresh("notes"), "GPU_LIBRARY": gpu_library(True)}


def run(python, *words):
    env = variables()
    return record(python, "-B", "-W", "ignore", *words, env=env), env["NOTES"]


def warnings(profile):
    return re.findall("^gpucct: (.*)", profile.result.stderr, re.M)


def contexts(profile):
    file, = profile.directory.glob("*.gpucct")
    return struct.unpack_from("=Q", file.read_bytes(), place_of_count(FRAMES))[0]


def launches_of(profile, notes):
    """Each of the oracle's notes, with the program's lines and all the names in that launch's path."""
    tree = {node["id"]: node for node in profile.json("--all")["nodes"]}
    marks = collections.defaultdict(list)
    for node in tree.values():
        marks[node["name"]].append(node)
    for note in map(json.loads, notes.read_text().splitlines()):
        node, = marks[note["name"]]
        found, names = [], []
        while node:
            names.append(node["name"])
            found += ["<backward>"] * (node["name"] == "<backward>")
            found += [node["line"]] if node.get("file") == str(CASES) else []
            node = tree.get(node.get("parent"))
        yield Launch(found[::-1], names[::-1], **note)


class Cases:
    @classmethod
    def setUpClass(cls):
        cls.profile, notes = run(cls.python, CASES)
        cls.version = cls.profile.result.stdout.strip()
        cls.is_checked = ".".join(cls.version.split(".")[:2]) in CHECKED
        cls.launches = list(launches_of(cls.profile, notes))
        charged = sum("<backward>" in x.found for x in cls.launches)
        print(f"# PyTorch {cls.version}: {len(cls.launches)} launches, {charged} under <backward>")

    def expect_paths(self, case):
        """Gives the case's launches in backward nodes."""
        launches = [x for x in self.launches if x.case == case]
        for launch in launches:
            self.assertEqual(launch.found, launch.charged if self.is_checked else launch.own, launch)
        not_empty([x for x in launches if "<backward>" in x.charged])
        return [x for x in launches if x.node]

    def expect_some_unknown(self, case):
        not_empty([x for x in self.expect_paths(case) if x.node == "SinBackward0" and x.charged == x.own])

    def test_only_an_unchecked_release_gets_a_line_and_nothing_is_lost(self):
        # The forked child ends without its exit handlers.
        self.assertEqual([x.split(":")[0] for x in warnings(self.profile)],
                         [] if self.is_checked else ["backward passes are not charged to their forward lines"])
        self.assertEqual(self.profile.losses(), {})

    def test_on_the_calling_thread(self):
        launches = self.expect_paths("calling_thread")
        self.assertGreater(len({x.node for x in launches}), 15)
        self.assertEqual({x.is_main for x in launches}, {True})

    def test_on_another_thread(self):
        self.assertEqual({x.is_main for x in self.expect_paths("other_thread")}, {False})

    def test_on_a_thread_of_the_engine(self):
        not_empty([x for x in self.expect_paths("engine_thread") if x.node == "MmBackward0" and not x.has_python_caller])

    def test_a_path_has_the_name_of_its_node(self):
        """The engine's own work on a node's results, such as adding gradients up, lies beside the node."""
        engine_work = re.compile("InputBuffer::add|validate_outputs")
        for launch in not_empty([x for x in self.launches if x.case == "other_thread" and x.node]):
            names = launch.names[launch.names.index("torch::autograd::Engine::evaluate_function"):]
            if not any(map(engine_work.search, names)):
                space = "" if "::" in launch.node else "torch::autograd::generated::"
                self.assertIn(f"{space}{launch.node}::apply", names)

    def test_accumulating_a_gradient_keeps_the_threads_own_path(self):
        for launch in not_empty([x for x in self.expect_paths("retained_graph") if x.node.endswith("AccumulateGrad")]):
            self.assertNotIn("<backward>", launch.found)

    def test_forward_threads_that_have_exited(self):
        self.expect_paths("threads_that_have_exited")

    def test_threads_that_train_at_once(self):
        self.expect_paths("concurrent_threads")

    def test_reentrant_checkpoints(self):
        self.assertEqual(max(x.charged.count("<backward>") for x in self.expect_paths("reentrant_checkpoint")), 3)

    def test_a_checkpoint_that_is_not_reentrant(self):
        self.expect_paths("plain_checkpoint")

    def test_exceptions_pass_and_leave_nothing_behind(self):
        self.expect_paths("exceptions")

    def test_higher_derivatives(self):
        self.assertEqual(max(x.charged.count("<backward>") for x in self.expect_paths("create_graph")), 3)

    def test_views_and_hooks(self):
        self.assertIn("torch::autograd::CopySlices", {x.node for x in self.expect_paths("views_and_hooks")})

    def test_a_compiled_function(self):
        self.assertIn("CompiledFunctionBackward", {x.node for x in self.expect_paths("compiled")})

    def test_a_fork_within_a_node(self):
        self.expect_some_unknown("forked")

    def test_nodes_from_before_the_first_gpu_call(self):
        self.expect_some_unknown("before_any_gpu_call")

    def test_nodes_from_a_pause(self):
        self.expect_some_unknown("paused")

    def test_nodes_that_later_ones_have_replaced(self):
        self.expect_some_unknown("forgotten")

    def test_without_a_gpu_call_there_is_no_profile(self):
        profile, _ = run(self.python, HERE / "steps.py", 1)
        self.assertEqual([x.split(":")[0] for x in warnings(profile)], ["no GPU activity was recorded"])
        self.assertEqual(list(profile.directory.glob("*.gpucct")), [])

    def test_the_hardware_kits_check(self):
        kit = fresh().parent
        (kit / "bin").symlink_to(BINDIR)
        for folder in "checks", "frameworks":
            (kit / folder).symlink_to(SOURCE / "test/gpu" / folder)
        python = kit / "python"
        python.write_text(f'#!/bin/sh\nexec {self.python} {HERE / "kit_on_cpu.py"} "$@"\n')
        python.chmod(0o755)
        env = {**variables(), "KIT": kit, "KIT_FOLDER": kit, "KIT_RESULTS": kit, "PYTHON": python}
        check = "sh", kit / "checks/torch_lines.sh"
        execute(*check, env=env, status=0 if self.is_checked else 77)
        self.assertIn("check: forward launches in project: 0",
                      execute(*check, env={**env, "GPUCCT_PYTHON": "off"}, status=1).stdout)

    def test_steps_take_little_longer_and_add_no_contexts(self):
        short, long = (run(self.python, HERE / "steps.py", rounds, gpu_library(True))[0] for rounds in (10, 200))
        print(f"# PyTorch {self.version}: a step takes {float(long.result.stdout)} times as long as in a pause")
        self.assertLess(float(long.result.stdout), 1.15)
        self.assertEqual(contexts(long), contexts(short))
        self.assertEqual(contexts(long) > 100, self.is_checked)


if not PYTHONS:
    class Nothing(unittest.TestCase):
        def test_pytorch(self):
            missing("PyTorch; run make check-pytorch")

for number, python in enumerate(PYTHONS, 1):
    globals()[f"Python{number}"] = type(f"Python{number}", (Cases, unittest.TestCase), {"python": python})

main()
