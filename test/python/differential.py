"""Paths agree with sys._getframe, frame by frame, and have a library's native frames in their places."""

import json
import os

from harness import linked, main
from instrumentation import BY_DESIGN
from interpreters import ALL, FOLDER, on_each

SEED = int(os.environ.get("TEST_SEED", 1))
ROUTES = 2500 if ALL else 400


@on_each
class Differential:
    def check(self, profile):
        figures = json.loads(profile.result.stdout)
        print("#", figures)
        self.assertFalse(figures["wrong"] or bool(profile.result.stderr), "\n" + profile.result.stderr)
        self.assertGreater(figures["captures"], figures["paths"])
        self.assertEqual(set(profile.losses()), {"partial_unwinds"} if figures["cut"] else set())
        return figures

    def compare(self, workload, seed, count, **keywords):
        return self.check(self.python.record("random_stacks.py", workload, 10 * SEED + seed, count, **keywords))

    def test_every_way_to_call(self):
        figures = self.compare("mixed", 0, ROUTES, env={"PYTHONMALLOC": "debug"})
        self.assertGreater(figures["paths"], ROUTES / 2)
        self.assertEqual(figures["unsteady"], 0)
        self.assertTrue(figures["greenlets"] or "greenlet" not in str(self.python.packages))

    def test_threads_at_once(self):
        self.assertGreater(self.compare("concurrent", 1, ROUTES)["paths"], ROUTES / 2)

    def test_libunwind_alone(self):
        self.compare("random_routes", 2, ROUTES // 4, options=["--unwinder", "libunwind"])

    def test_a_module_that_links_gpucct(self):
        self.check(linked(self.python.program, FOLDER / "programs/random_stacks.py", "random_routes", 10 * SEED + 3,
                          ROUTES // 8, env=self.python.env))

    def test_deep_recursion(self):
        self.assertGreater(self.compare("deep", 4, 900)["deepest"], 900)

    def test_a_deeper_stack_keeps_its_inner_part_and_is_counted(self):
        profile = self.python.record("situations.py", "too_deep")
        [path] = profile.folded("syncs")
        self.assertEqual(set(path.split(";work;")[0].split(";")), {"<partial call path>", "recurse"})
        self.assertEqual((path.count("recurse"), profile.losses()), (4095, {"partial_unwinds": 1}))

    def test_every_instruction_of_real_code(self):
        self.assertGreater(self.compare("every_instruction", 5, 100)["paths"], 1000)

    def test_trampolines_for_perf(self):
        if self.python.version < (3, 12):
            self.skipTest(BY_DESIGN + "-X perf came with 3.12")
        for option in ["perf", "perf_jit"][:1 + (self.python.version >= (3, 13))]:
            with self.subTest(option):
                self.assertTrue(self.compare("random_routes", 6, ROUTES // 2, flags=["-X", option])["trampolines"])

    def test_the_jit(self):
        options = self.python.config["CONFIG_ARGS"]
        if "--enable-experimental-jit=yes" not in options or "--disable-gil" in options:
            self.skipTest(BY_DESIGN + "this build has no JIT")
        self.assertGreater(self.compare("hot", 7, 8, env={"PYTHON_JIT": 1})["compiled"], 0)

    def test_a_frame_that_cannot_be_unwound_leaves_a_marked_gap(self):
        profile = self.python.record("situations.py", "blind")
        [(path, count)] = profile.folded("syncs").items()
        self.assertRegex(path, r"^(<module>;blind \[situations.py\];)?<partial call path>;blind( \[probe.so\])?;"
                               "beyond;launch;operation;clFinish;<gpu sync>$")
        self.assertEqual((count, profile.losses()), (2, {"partial_unwinds": 2}))


main()
