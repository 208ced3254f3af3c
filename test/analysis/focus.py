"""A name given to --focus or --hide means that name, whatever else a run has."""

import functools
import json
import unittest

from steps import run_steps
from harness import build, gpucct, linked, main, opencl_build, record, source_file, stacks, with_functions

NAMES = ("step_io", "step", "presolve", "grid::step", "a.b(c)", "axb(c)", "pack<int>", "pack<std::vector<float> >", "packed",
         "pack<int>::run", "(anonymous namespace)::halo", "label[abi:cxx11]", "odd\u202ename")


@functools.lru_cache(maxsize=None)
def run(names=NAMES):
    return linked(with_functions(*(name.encode() for name in names)), "each")


def shown(*options):
    return {path.split(";")[-1] for path in run().folded("cells", "--all", *options)} - {"descend", "<program root>"}


class Names(unittest.TestCase):
    def test_a_name_as_it_is_written_or_shown(self):
        instances = {"pack<int>", "pack<std::vector<float> >"}
        for typed, expected in (("step", {"step"}), ("step\r", {"step"}), ("a.b(c)", {"a.b(c)"}), ("pack<int>", {"pack<int>"}),
                                ("pack", instances), ("pack<...>", instances), ("pack::run", {"pack<int>::run"}),
                                ("halo", {"(anonymous namespace)::halo"}), ("label", {"label[abi:cxx11]"}),
                                *((name, {"odd\\xe2\\x80\\xaename"}) for name in (NAMES[-1], "odd\\xe2\\x80\\xaename"))):
            with self.subTest(typed=typed):
                self.assertEqual(shown("--focus", typed), expected)
                self.assertEqual(shown() - shown("--hide", typed), expected)

    def test_a_part_a_pattern_or_the_programs_name_picks_nothing(self):
        for typed in "solve", "st.p", "^step$", "step|packed", "Step", "pack<", "program":
            for command in ("report",), ("export", "--format", "csv"), ("top",):
                self.assertIn("use --focus-regex", gpucct(*command, run().directory, "--focus", typed, status=2).stderr)
            self.assertEqual(shown("--hide", typed), shown())
        self.assertIn("nearest is pack<int>::run", gpucct("report", run(("pack<int>::run", "runs_")).directory, "--focus", "run",
                                                          status=2).stderr)

    def test_a_pattern_is_asked_for(self):
        self.assertEqual(shown("--focus-regex", "step"), {"step", "step_io", "grid::step"})
        self.assertEqual(shown("--focus-regex", "^a.b", "--focus-regex", "ed$\r", "--focus", "step"),
                         {"a.b(c)", "axb(c)", "packed", "step"})
        self.assertEqual(shown() - shown("--hide-regex", "^step"), {"step", "step_io"})
        self.assertIn("is no regular expression", gpucct("report", run().directory, "--hide-regex", "a(", status=2).stderr)
        self.assertIn("matches no name", gpucct("report", run().directory, "--focus-regex", "^solve", status=2).stderr)

    def test_both_runs_of_a_diff_take_the_same_meaning(self):
        both, one = run(NAMES[:2]).directory, run(NAMES[:1]).directory
        for pair in (both, one), (one, both):
            for option in "--focus", "--hide":
                changes = json.loads(gpucct("diff", *pair, "--json", option, "step").stdout)["changes"]
                self.assertEqual([x["paths"][0][-1]["name"] for x in changes], ["step" if option == "--focus" else "descend"])

    def test_kernels_and_ranges(self):
        profile = run_steps("launch", "gemm", "launch", "gemm_nt", "range", "epoch<1>", "launch", "inner")
        kernels = lambda name: {path.split(";")[-1] for path in profile.folded("launches", "--focus", name)} - {"<program root>"}
        self.assertEqual([kernels(x) for x in ("gemm", "epoch<1>", "[epoch<1>]")], [{"gemm"}, {"inner"}, {"inner"}])
        self.assertIn("nearest is epoch<1>", gpucct("report", profile.directory, "--focus", "epoch", status=2).stderr)
        for name in "gemm_nt", "epoch<1>":
            self.assertIn("matches no function or library", gpucct("report", profile.directory, "--hide", name).stderr)

    def test_a_library(self):
        profile = record(stacks(), "deep", "1")
        for *options, is_hidden in (("--hide", "liboperation.so", True), ("--hide", "liboperation", True),
                                    ("--hide", "libop", False), ("--hide-regex", "^libop", True)):
            self.assertEqual(any(";operation;" in path for path in profile.folded("syncs", *options)), not is_hidden, options)

    def test_only_a_version_or_a_hash_may_follow_a_librarys_name(self):
        same = "libop.so.1.0.2k", "libop-2.1.so", "libop-r0-f650aae0.3.23.dev.so"
        for file in *same, "libop-io.so", "libop.io.so.1", "libop-3d.so", "libop-2-io.so", "libop-add.so":
            library = opencl_build("operation.c", "-shared", "-fPIC", name=file)
            profile = record(build("gcc", source_file("stacks.c"), "-pthread", "-Wl,--no-as-needed", library, "-ldl"), "deep", "1")
            gpucct("report", profile.directory, "--focus", "libop", status=0 if file in same else 2)


main()
