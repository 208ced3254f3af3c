"""A frame is known by its names and its line, and not by where its code or its script happens to lie."""

import json
import shutil

from harness import fresh, main, record
from instrumentation import BY_DESIGN, plain_only
from interpreters import ALL, FOLDER, on_each

FUNCTIONS = 3000 if ALL else 600


@on_each
class Identity:
    def figures(self, workload, count):
        result = self.python.record("freed_code.py", workload, count, flags=["-Wignore"]).result
        print("#", result.stdout.strip())
        self.assertEqual(result.stderr, "", "\n" + result.stderr)
        return json.loads(result.stdout)

    def expect_own_names(self, workload):
        figures = self.figures(workload, FUNCTIONS)
        self.assertEqual((figures["wrong"], figures["paths"], figures["handles"]), (0, FUNCTIONS, FUNCTIONS))
        self.assertGreater(figures["reused"], FUNCTIONS / 10)

    def test_freed_code_lends_no_name(self):
        self.expect_own_names("check")

    def test_nor_when_another_thread_frees_it(self):
        if self.python.config["LDVERSION"] == "3.13t":
            self.skipTest(BY_DESIGN + "this build frees no code once it has started a thread")
        self.expect_own_names("freed_by_another_thread")

    def test_nor_in_a_forked_child(self):
        self.expect_own_names("in_a_child")

    @plain_only("freed memory is kept")
    def test_memory_is_flat_over_functions_of_repeating_names(self):
        figures = self.figures("repeating_names", 1_000_000 if ALL else 20_000)
        self.assertEqual(figures["handles"], 50)
        self.assertLess(figures["grown_kb"], 300)

    def test_the_limit_on_contexts_bounds_the_names_too(self):
        profile = self.python.record("freed_code.py", "new_names", 3000, options=["--max-contexts", 100])
        file, = profile.directory.glob("*.gpucct")
        self.assertLess(file.stat().st_size, 3000 * 200 / 2)
        paths = profile.folded("syncs")
        self.assertEqual((sum(paths.values()), sum(x for path, x in paths.items() if ";known;" in path)), (6000, 3000))

    def test_a_hash_is_the_same_in_every_run_wherever_the_script_lies(self):
        names = []
        for seed, arguments in enumerate([[], ["elsewhere"]]):
            script = shutil.copy(FOLDER / "programs/hashed.py", fresh("hashed.py"))
            profile = record(self.python.program, script, *arguments, env={**self.python.env, "PYTHONHASHSEED": seed})
            names.append(profile.result.stdout.split())
        self.assertEqual(names[0], names[1])
        self.assertEqual(len(set(names[0])), 4)


main()
