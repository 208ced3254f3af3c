"""NVTX ranges through NVIDIA's own headers, around OpenCL calls. test/gpu has them beside CUDA."""

import functools
import unittest

from harness import (PROGRAMS, Profile, build, execute, fresh, gpucct, main, need, need_part, pkg_config, record,
                     with_operation)
from instrumentation import plain_only
from standin import CUDA_FLAGS, record_cuda


@functools.lru_cache(maxsize=None)
def program(*flags):
    need_part("NVTX")
    plugin = build("gcc", "-shared", "-fPIC", *CUDA_FLAGS, PROGRAMS / "ranges_plugin.c", name="libplugin.so")
    return with_operation("ranges.cpp", "-O2", "-g", *CUDA_FLAGS, plugin, *flags, compiler="g++")


@functools.lru_cache(maxsize=None)
def run(*words):
    return record(program(), *words, options=["--cuda", "off"])


def by_ranges(profile, metric="syncs"):
    """Each operation's ranges, without its call path."""
    found = {}
    for path, value in profile.folded(metric, "--ranges").items():
        ranges = "".join(frame for frame in path.split(";") if frame.startswith("["))
        found[ranges] = found.get(ranges, 0) + value
    return found


def size(profile):
    return sum(x.stat().st_size for x in profile.directory.iterdir())


class Ranges(unittest.TestCase):
    def expect(self, scenario, expected):
        profile = run(scenario)
        self.assertEqual(by_ranges(profile), expected)
        self.assertEqual((profile.result.stderr, profile.losses()), ("", {}))

    def test_each_domain_has_a_stack(self):
        self.expect("domains", {"[step][io:write][inner]": 1, "[io:write]": 1, "": 1})

    def test_each_thread_has_a_stack_and_started_ranges_are_everyones(self):
        self.expect("threads", {"[first][io:second][pushed]": 1, "[first][io:second][worker]": 1,
                                "[io:second][worker]": 1, "[io:second][pushed]": 1, "[pushed]": 1})

    def test_every_form_of_name(self):
        self.expect("names", {"[Größe ∆][registered][Ω:wide][reused]": 1, "[]": 1,
                              r"[a\x3bb\x0a\xff]": 1, f"[{'é' * 511}]": 1})

    def test_the_cpp_wrappers(self):
        self.expect("wrappers", {"[solver:unique][wrappers][solver:scoped]": 1, "[wrappers]": 1})

    def test_a_second_shared_object_shares_the_stacks_and_domains(self):
        self.expect("plugin", {"[io:outer][io:from plugin]": 1, "[io:outer]": 1})

    def test_a_forked_child_keeps_its_ranges(self):
        self.expect("fork", {"[started][pushed]": 1, "[started][pushed][child]": 1})

    def test_marks_are_counted_on_their_paths(self):
        self.assertEqual(run("marks").folded("marks", "--ranges"), {
            "[step];[tick];main;marks;nvtxMarkA;<nvtx mark>": 3, "[wide];main;marks;nvtxMarkW;<nvtx mark>": 1,
            "[io:flushed];main;marks;nvtxDomainMarkEx;<nvtx mark>": 1})

    @plain_only("it is slow, and others run the same code")
    def test_a_linked_program_needs_no_variable(self):
        directory = fresh()
        execute(program(*pkg_config()), "domains", env={"GPUCCT_OUTPUT": directory})
        self.assertIn("[io:write]", by_ranges(Profile(directory)))

    def test_ranges_alone_leave_no_file(self):
        self.assertEqual(list(run("idle").directory.iterdir()), [])

    def test_another_tool_keeps_the_variable(self):
        need_part("NVTX")
        result = record("printenv", "NVTX_INJECTION64_PATH", env={"NVTX_INJECTION64_PATH": "other.so"}).result
        self.assertEqual(result.stdout, "other.so\n")
        self.assertIn("NVTX ranges will not be recorded: NVTX_INJECTION64_PATH names another tool", result.stderr)


class Bounds(unittest.TestCase):
    def expect_bounded(self, scenario, warning):
        """The program prints its peak memory in kilobytes."""
        small, large = run(scenario, 100_000), run(scenario, 1_000_000)
        self.assertRegex(large.result.stderr, f"^gpucct: [^\n]*{warning}[^\n]*\n$")
        self.assertEqual(size(large), size(small))
        self.assertLess(int(large.result.stdout), int(small.result.stdout) + 4096)
        return large

    def test_extra_pops_and_ends(self):
        profile = run("extra")
        self.assertRegex(profile.result.stderr, "^gpucct: an NVTX pop or end matches no open range[^\n]*\n$")
        self.assertEqual((by_ranges(profile), profile.losses()), ({"[after]": 1}, {"range_errors": 4}))

    @plain_only("it is slow, and others run the same code")
    def test_a_million_unclosed_pushes(self):
        profile = self.expect_bounded("unclosed_pushes", "more than 1024")
        self.assertEqual(by_ranges(profile), {"[leak]" * 1024: 1, "[leak]": 1})

    @plain_only("it is slow, and others run the same code")
    def test_a_million_unclosed_starts(self):
        self.assertEqual(by_ranges(self.expect_bounded("unclosed_starts", "more than 1024")), {"[leak]" * 1024: 1})

    def test_a_new_name_in_every_iteration(self):
        profile = self.expect_bounded("new_names", "different names")
        found = by_ranges(profile)
        self.assertEqual((sum(found.values()), found["[step 7][solve]"]), (1_000_000, 1))
        self.assertGreater(found["[<other>][solve]"], 980_000)

    def test_marks_do_not_use_up_the_ranges_names(self):
        self.assertEqual(by_ranges(run("new_marks", 12_000)), {"[io:write]": 1})

    def test_a_new_registered_string_in_every_iteration(self):
        self.assertEqual(by_ranges(self.expect_bounded("new_strings", "registered strings")), {"[<other>]": 1})

    @plain_only("it is slow, and others run the same code")
    def test_ever_new_nestings_of_few_names(self):
        profile = run("new_nestings", 300_000)
        self.assertRegex(profile.result.stderr, "^gpucct: [^\n]*different nestings[^\n]*\n$")
        self.assertEqual(profile.totals("syncs"), (300_000,))
        self.assertLess(size(profile), 32e6)


class Reading(unittest.TestCase):
    def test_call_path_views_sum_over_ranges(self):
        profile = run("new_names", 3)
        self.assertEqual(list(profile.folded("syncs").values()), [3])
        lines = gpucct("events", profile.directory, "--metric", "syncs").stdout.splitlines()
        self.assertEqual([x.split("\t")[1] for x in lines if x.endswith("<gpu sync>")], ["3"])

    def test_the_ranges_view(self):
        profile = record_cuda("ranges")
        self.assertRegex(profile.text("--view", "ranges"),
                         r"88.9% +16.0 us +9  \[step\]\n +88.9% +16.0 us +5  \+ <gpu kernel> axpy\n(.*\n)*.*<no range>")
        self.assertIn({"domain": "", "name": "step", "type": "push_pop"},
                      [x.get("range") for x in profile.json("--view", "ranges")["nodes"]])
        self.assertNotIn("<other>", profile.text("--view", "ranges", "--all"))
        self.assertIn("No operation was inside", record_cuda("launches").text("--view", "ranges"))

    def test_papi_reads_a_range(self):
        need_part("SDE")
        need("papi_command_line")
        output = gpucct("papi", run("domains").directory, "--", "papi_command_line", "sde:::gpucct::syncs.range.write").stdout
        self.assertIn("syncs.range.write : \t2 ", output)

    def states(self, profile, name, metric="syncs", **keywords):
        reader = build("gcc", "-Wall", "-Werror", PROGRAMS / "read_states.c", *pkg_config("gpucct-reader"))
        return execute(reader, profile, name, metric, **keywords)

    def test_the_reader_gives_each_domains_lists(self):
        self.assertEqual(sorted(self.states(run("threads").directory, "<whole run>").stdout.splitlines()), [
            "1 <default domain>: pushed(pushed) started()",
            "1 <default domain>: pushed(pushed) started(first) io: pushed() started(second)",
            "1 <default domain>: pushed(worker) started(first) io: pushed() started(second)",
            "1 io: pushed() started(second) <default domain>: pushed(pushed) started()",
            "1 io: pushed() started(second) <default domain>: pushed(worker) started()"])
        self.assertEqual(self.states(run("domains").directory, "innermost").stdout,
                         "1 <default domain>: pushed(step,inner) started() io: pushed(write) started()\n")

    def test_the_reader_takes_a_mark_for_no_range(self):
        self.assertEqual(self.states(run("marks").directory, "nvtxMarkA", "marks").stdout,
                         "3 <default domain>: pushed(step) started()\n")

    def test_the_reader_explains_a_failure(self):
        self.assertIn("No such file", self.states(fresh(), "main", status=1).stderr)


main()
