"""`gpucct diff` on a program that is edited and rebuilt between its runs."""

import functools
import json
import shutil
import unittest

from harness import SOURCE, execute, fresh, gpucct, main, need, need_part, record, source_file
from instrumentation import plain_only
from standin import cuda_build, on_standin, record_cuda

ORIGINAL = source_file("revised.cpp").read_text()
# Moves every line, by different amounts, and renumbers the lambda and the parallel region.
MOVED = (("static void relax", "\n\n\nvoid unused()\n{\n#pragma omp parallel\n    DOWNLOAD();\n}\n\nstatic void relax"),
         ("    relax(60)", "\n\n    relax(60)"),
         ("    auto smooth", "    auto idle = [](int) {};\n    idle(0);\n        auto smooth"))
SLOWER = MOVED + (("relax(60)", "relax(70)"),)
RESHAPED = MOVED + (("    relax(40)", "    relax(5); // third call\n    relax(40)"),
                    ("    checkpoint();", "    DOWNLOAD(); // added"))


class Build:
    """Each has its own directory and its own name for the program."""

    def __init__(self, edits, flags):
        need_part("OPENCL_LOADER")
        need("g++")
        self.text = ORIGINAL
        for before, after in edits:
            assert before in self.text
            self.text = self.text.replace(before, after)
        source = fresh("revised.cpp")
        source.write_text(self.text)
        self.program = source.with_name(source.parent.name)
        execute("g++", "-fopenmp", f"-I{SOURCE}", *flags.split(), "-o", self.program, source, "-lOpenCL")
        self.run = record(self.program).directory

    def line(self, words):
        return self.text[:self.text.index(words)].count("\n") + 1


@functools.lru_cache(maxsize=None)
def built(edits=(), flags="-g -O0"):
    return Build(edits, flags)


@functools.lru_cache(maxsize=None)
def overwritten():
    """A baseline without kept names whose program has been replaced, and the file merged from it before that."""
    program, merged = fresh("program"), fresh("base.gpucct")
    shutil.copy(built((), "-g -O0 -Wl,--build-id=0x0123456789abcdef").program, program)
    run = record(program).directory
    gpucct("merge", "-o", merged, run)
    for names in run.glob("*.gpucct-names"):
        names.unlink()
    shutil.copy(built(SLOWER).program, program)
    return run, merged


def compare(old, new, *options, status=0):
    return json.loads(gpucct("diff", old, new, "--json", *options, status=status).stdout)


def lines(change):
    return [frame["line"] for frame in change["paths"][0] if "line" in frame]


def launches(change):
    return change["metrics"]["launches"]["old"], change["metrics"]["launches"]["new"]


class Matching(unittest.TestCase):
    def test_clean_twins_are_silent(self):
        for flags in "-g -O0", "-g -O3", "-O2":
            with self.subTest(flags=flags):
                old, new = built().run, built(MOVED, flags).run
                self.assertEqual(compare(old, new)["changes"], [])
                result = gpucct("diff", old, new, "--fail-on", "launches:+0%")
                self.assertIn("All counts and sizes are identical.", result.stdout)
                self.assertEqual(result.stderr, "")

    def test_names_alone_match_moved_lambdas_and_parallel_regions(self):
        edits = MOVED + (("smooth(70)", "smooth(71)"), ("relax(30)", "relax(32)"))
        changes = compare(built().run, built(edits, "-g -O2").run)["changes"]
        self.assertEqual([(launches(x), x["by_operation"]) for x in changes],
                         [((30, 32), False), ((70, 71), False)])

    def test_regression_ends_at_the_second_call_in_the_new_source(self):
        new = built(SLOWER)
        change, = compare(built().run, new.run)["changes"]
        self.assertEqual((change["status"], launches(change)), ("changed", (60, 70)))
        self.assertEqual(lines(change)[1:], [new.line("second call"), new.line("in relax")])
        text = gpucct("diff", built().run, new.run, "--fail-on", "launches:+1%", status=1).stdout
        verdict = text[text.index("FAILED launches:+1%: 200 -> 210 (+5.0%)"):]
        self.assertIn(f"in solve  revised.cpp:{new.line('second call')}\n", verdict)
        self.assertNotIn("\033", text)

    def test_new_and_vanished_paths(self):
        old, new = built(), built(RESHAPED)
        found = {(x["status"], x["paths"][0][2]["line"]) for x in compare(old.run, new.run)["changes"]}
        self.assertEqual(found, {("new", new.line("third call")), ("new", new.line("// added")),
                                 ("gone", old.line("    checkpoint();"))})

    def test_a_renamed_function_has_moved_and_is_not_blamed(self):
        answer = compare(built().run, built(SLOWER + (("checkpoint", "save"),)).run, "--fail-on", "operations:0", status=1)
        self.assertEqual([(x["status"], x["paths"][0][2]["name"]) for x in answer["changes"]],
                         [("changed", "relax"), ("moved", "save")])
        self.assertEqual([x["status"] for x in answer["rules"][0]["responsible"]], ["changed"])

    def test_overwritten_baseline(self):
        run, merged = overwritten()
        new = built(SLOWER)
        for old, named in (run, False), (merged, True):
            result = gpucct("diff", old, new.run, "--json", "--fail-on", "launches:+1%", status=1)
            answer = json.loads(result.stdout)
            change, = answer["rules"][0]["responsible"]
            self.assertEqual((launches(change), lines(change)[1]), ((60, 70), new.line("second call")))
            self.assertEqual((len(answer["changes"]), answer["old"]["named"], change["by_operation"]),
                             (1, named, not named))
            self.assertEqual("has lost names" in result.stderr, not named)
        self.assertEqual(compare(run, built(MOVED).run)["changes"], [])
        self.assertEqual([launches(x) for x in compare(run, new.run, "--focus", "relax")["changes"]], [(60, 70)])

    @plain_only("it is slow, and others run the same code")
    def test_renumbered_device_lambdas(self):
        old, new = (cuda_build("revised.cu", flags=("--extended-lambda", *flags), variant=variant)
                    for flags, variant in (((), ""), (("-DMOVED",), "-moved")))
        program = fresh("program")
        shutil.copy(old, program)
        before = record(program, env=on_standin()).directory
        same, more = (record(new, *words, env=on_standin()).directory for words in ((), ("more",)))
        for state in "named", "lost":
            for options in (), ("--all",):
                self.assertEqual(compare(before, same, *options)["changes"], [], state)
                self.assertEqual([launches(x) for x in compare(before, more, *options)["changes"]], [(20, 21)], state)
            program.unlink(missing_ok=True)
        self.assertRegex(gpucct("report", more, "--view", "kernels", env={"COLUMNS": 80}).stdout,
                         r"each<...> \[3\]\n.*\n.*each<...> \[2\]\n")
        together, = compare(before, more, "--view", "kernels")["kernels"]
        self.assertEqual((together["lookalikes"], together["launches"]["change"]), (2, 1))

    def test_folding_options(self):
        old, new = built().run, built(SLOWER).run
        names = lambda *options: [[frame["name"] for frame in change["paths"][0]]
                                  for change in compare(old, new, *options)["changes"]]
        self.assertEqual(names("--depth", "2"), [["main", "solve"]])
        self.assertEqual(names("--hide", "relax")[0][:3], ["main", "solve", "clEnqueueNDRangeKernel"])
        self.assertEqual(names("--focus", "checkpoint"), [])
        self.assertEqual(names("--metric", "h2d_bytes"), [])
        self.assertIn("nearest is relax", gpucct("diff", old, new, "--focus", "relaks", status=2).stderr)


class Rules(unittest.TestCase):
    def status(self, *rules, new=SLOWER):
        options = [word for rule in rules for word in ("--fail-on", rule)]
        return gpucct("diff", built().run, built(new).run, *options, status=None).returncode

    def test_the_boundary_passes(self):
        for rule in ("launches:+5%", "launches:5%", " launches : + 5 % ", "launches=5.0%", "launches>5%",
                     "launches:1,000%,copies:0", "launches:1e3%", "launches:50e-1%", "copies:0,launches 5%",
                     "copies:0", "copies:+0%\r\nlaunches:+5%\r\n", "copies:+0%, launches:+5%,"):
            self.assertEqual(self.status(rule), 0, rule)
        for rule in "launches:+4.999999999999%", "launches:.5%", "copies:+0%,launches:+1%":
            self.assertEqual(self.status(rule), 1, rule)
        self.assertEqual(self.status("launches:+1%", "copies:+1%"), 1)

    def test_zero_baseline_and_shrinking(self):
        self.assertEqual(self.status("d2h_bytes:+1000%", new=RESHAPED), 1)
        self.assertEqual(self.status("h2d_bytes:+0%", "memsets:+0%", new=RESHAPED), 0)

    def test_bad_usage(self):
        for rule in "", "launches", ":5%", "launches:-5%", "launches:5", "launches:5%x", "launches:1e30%":
            self.assertEqual(self.status(rule), 2, rule)
        run = built().run
        for rule in "launches:1,5%", "launches:0,500%", "launches:5k%":
            self.assertIn("is no number", gpucct("diff", run, run, "--fail-on", rule, status=2).stderr)
        self.assertIn("nearest is launches", gpucct("diff", run, run, "--fail-on", "lanches:5%", status=2).stderr)
        self.assertIn("two runs", gpucct("diff", run, status=2).stderr)
        self.assertIn("cannot read", gpucct("diff", run, fresh(), status=2).stderr)

    def test_sanitizer_has_no_times_to_judge(self):
        runs = [record_cuda("launches", source=source).directory for source in ("cupti", "sanitizer")]
        for pair in runs, runs[::-1]:
            self.assertIn("no kernel_ns", gpucct("diff", *pair, "--fail-on", "kernel_ns:5%", status=2).stderr)
            totals = compare(*pair, "--fail-on", "launches:0%")["totals"]
            self.assertEqual(totals.keys() & {"launches", "kernel_ns"}, {"launches"})

    def test_unlike_runs_are_pointed_out(self):
        double = record("sh", "-c", '"$0"; "$0"', built().program).directory
        self.assertIn("processes differ: 1 in", gpucct("diff", built().run, double).stderr)
        (double / "damaged.gpucct").write_text("no profile")
        self.assertIn(f"{double} is incomplete", gpucct("diff", built().run, double).stderr)


main()
