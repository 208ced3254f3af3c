"""NVTX ranges through NVIDIA's own headers, around OpenCL calls. test/gpu has them beside CUDA."""

import functools
import unittest

from harness import (Profile, build, execute, fresh, gpucct, main, missing, need, need_part, pkg_config, record,
                     source_file, with_operation)
from instrumentation import plain_only
from standin import CUDA_FLAGS, SKIPPED, record_cuda


@functools.lru_cache(maxsize=None)
def program(*flags):
    need_part("NVTX")
    plugin = build("gcc", "-shared", "-fPIC", *CUDA_FLAGS, source_file("ranges_plugin.c"), name="libplugin.so")
    return with_operation("ranges.cpp", "-O2", "-g", *CUDA_FLAGS, plugin, *flags, compiler="g++")


@functools.lru_cache(maxsize=None)
def run(*words):
    return record(program(), *words, options=["--cuda", "off"])


@functools.lru_cache(maxsize=None)
def payloads_program(*flags):
    need_part("NVTX")
    if execute("gcc", "-E", "-xc", *CUDA_FLAGS, "-", input="#include <nvtx3/nvToolsExtPayload.h>", status=None).returncode:
        missing("NVTX's header for the payload extension")
    return with_operation("payloads.cpp", "-O1", "-g", *CUDA_FLAGS, *flags, compiler="g++")


def run_payloads(*words, flags=(), options=(), **keywords):
    return record(payloads_program(*flags), *words, options=["--cuda", "off", *options], **keywords)


def by_ranges(profile, metric="syncs"):
    """Each operation's ranges, without its call path."""
    found = {}
    for path, value in profile.folded(metric, "--ranges").items():
        ranges = "".join(frame for frame in path.split(";") if frame.startswith("["))
        found[ranges] = found.get(ranges, 0) + value
    return found


def size(profile):
    return sum(x.stat().st_size for x in profile.directory.glob("*.gpucct"))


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


class Payloads(unittest.TestCase):
    def expect(self, scenario, expected, warning=None, errors=0, **keywords):
        profile = run_payloads(scenario, **keywords)
        self.assertEqual(by_ranges(profile), expected)
        self.assertRegex(profile.result.stderr, f"^gpucct: [^\n]*{warning}[^\n]*\n$" if warning else "^$")
        self.assertEqual(profile.losses(), {"range_errors": errors} if errors else {})

    def each_once(self, *names):
        return {f"[{name}]": 1 for name in names}

    def test_a_payload_pop_closes_a_core_push_as_in_nccl(self):
        self.expect("communicators", {"[comm:init]": 2, "[step]": 1})

    def test_core_and_payload_calls_share_stacks_and_ids(self):
        self.expect("mixed", {"[comm:first][second][outer][comm:io][inner]": 1, "[second][outer][comm:io]": 1, "": 1})

    def test_marks_are_counted_on_their_paths(self):
        self.assertEqual(run_payloads("marks").folded("marks", "--ranges"), {
            "[step];[comm:tick];main;marks;nvtxMarkPayload;<nvtx mark>": 3,
            "[attached];main;marks;nvtxDomainMarkEx;<nvtx mark>": 1})

    def test_they_are_in_the_timeline(self):
        profile = run_payloads("mixed", options=["--trace"])
        trace = fresh("trace.json")
        gpucct("export", profile.directory, "--format", "perfetto", "-o", trace)
        for name in "first", "second", "outer", "inner":
            self.assertRegex(trace.read_text(), f'"name": ?"[^"]*{name}')

    def test_every_form_of_message(self):
        self.expect("forms", self.each_once("pointer", "registered", "full", "ended", "counted", "apart", "refer",
                                            "Größe 😀", "Ω😀", "é" * 511))

    def test_every_layout(self):
        self.expect("layouts", self.each_once("aligned", "packed", "placed", "after nested", "nested", "after arrays",
                                              "unsized"))

    def test_which_name_counts(self):
        self.expect("choices", self.each_once("last entry", "last payload", "own", "attached", "schema", "bare", "measured",
                                              "<payload>", "comm:<payload>", "", "comm:its own", "static", "again"))

    def test_other_extensions_change_nothing(self):
        self.expect("other_extensions", {"[step]": 1, "": 1})

    def test_an_early_release_has_only_two_slots(self):
        self.expect("early_release", {"[early]": 1})

    def test_a_later_release_is_used_and_an_incompatible_one_is_named(self):
        self.expect("communicators", {"[comm:init]": 2, "[step]": 1}, flags=("-DNVTX_EXT_PAYLOAD_COMPATID=0x0105",))
        self.expect("other_extensions", {"[step]": 2}, "version 0x0200 of NVTX's payload extension", 1,
                    flags=("-DNVTX_EXT_PAYLOAD_COMPATID=0x0200",))

    def test_deferred_events_are_counted_as_left_out(self):
        self.expect("deferred", {"": 1}, "deferred events", 2)

    def test_a_range_whose_schema_is_wrong_is_kept_without_its_message(self):
        self.expect("wrong_schemas", {"[<payload>]": 8, "": 1}, "cannot read the message", 8)

    @plain_only("a random pointer can lead into its shadow memory")
    def test_random_schemas_over_random_bytes(self):
        profile = run_payloads("random_schemas")
        self.assertEqual(by_ranges(profile), {"[after]": 1})
        # Of 80,000 payloads, some must have been read and some refused.
        self.assertTrue(1000 < profile.losses()["range_errors"] < 79_000, profile.losses())

    def test_ever_new_schemas(self):
        small, large = run_payloads("new_schemas", 10_000), run_payloads("new_schemas", 300_000)
        self.assertRegex(large.result.stderr, "^gpucct: [^\n]*more than 4096 payload schemas[^\n]*\n$")
        self.assertEqual(by_ranges(large), {"[first][<payload>]": 1})
        self.assertLess(int(large.result.stdout), int(small.result.stdout) + 4096)

    def test_one_schema_registered_at_every_call_while_threads_read(self):
        self.expect("repeated_schema", {"[same]": 10_000})

    @plain_only("its runtime makes system calls")
    def test_a_known_name_costs_no_system_call(self):
        result = run_payloads("no_system_calls", status=None).result
        if result.returncode == SKIPPED:
            missing("filters on system calls")
        self.assertEqual((result.returncode, result.stderr), (0, ""))


class Bounds(unittest.TestCase):
    def expect_bounded(self, scenario, warning=None):
        """The program prints its peak memory in kilobytes."""
        small, large = run(scenario, 100_000), run(scenario, 1_000_000)
        self.assertRegex(large.result.stderr, f"^gpucct: [^\n]*{warning}[^\n]*\n$" if warning else "^$")
        self.assertEqual(size(large), size(small))
        self.assertLess(int(large.result.stdout), int(small.result.stdout) + 4096)
        return large

    def test_extra_pops_and_ends(self):
        profile = run("extra")
        self.assertRegex(profile.result.stderr, "^gpucct: a pop or an end matches no open range[^\n]*\n$")
        self.assertEqual((by_ranges(profile), profile.losses()), ({"[after]": 1}, {"range_errors": 4}))

    @plain_only("it is slow, and others run the same code")
    def test_a_million_unclosed_pushes(self):
        profile = self.expect_bounded("unclosed_pushes", "more than 1024")
        self.assertEqual(by_ranges(profile), {"[leak]": 2})

    @plain_only("it is slow, and others run the same code")
    def test_a_million_unclosed_starts(self):
        self.assertEqual(by_ranges(self.expect_bounded("unclosed_starts", "more than 1024")), {"[leak]": 1})

    def test_marks_do_not_use_up_the_ranges_names(self):
        self.assertEqual(by_ranges(run("new_marks", 12_000)), {"[io:write]": 1})

    def test_a_new_registered_string_in_every_iteration(self):
        self.assertEqual(by_ranges(self.expect_bounded("new_strings")), {"[<n>]": 1})

    @plain_only("it is slow, and others run the same code")
    def test_ever_new_nestings_of_few_names(self):
        profile = run("new_nestings", 300_000)
        self.assertRegex(profile.result.stderr, "^gpucct: [^\n]*different nestings[^\n]*\n$")
        self.assertEqual(profile.totals("syncs"), (300_000,))
        self.assertLess(size(profile), 48e6)


class Reading(unittest.TestCase):
    def test_call_path_views_sum_over_ranges(self):
        profile = run("new_names", 3)
        self.assertEqual(list(profile.folded("syncs").values()), [3])
        lines = gpucct("events", profile.directory, "--metric", "syncs").stdout.splitlines()
        self.assertEqual([x.split("\t")[1] for x in lines if x.endswith("<gpu sync>")], ["3"])

    def test_the_ranges_view(self):
        profile = record_cuda("ranges")
        self.assertRegex(profile.text("--view", "ranges"),
                         r" 16.0 us +9  \[step\]\n(.*\n)* +16.0 us +5    <gpu kernel> axpy\n(.*\n)*.*<no range>")
        self.assertIn({"domain": "", "name": "step", "type": "push_pop"},
                      [x.get("range") for x in profile.json("--view", "ranges")["nodes"]])
        text = profile.text("--view", "ranges", "--all")
        self.assertEqual(("[step]" in text, "<other>" in text), (True, False))
        self.assertIn("No operation was inside", record_cuda("launches").text("--view", "ranges"))

    def test_papi_reads_a_range(self):
        need_part("SDE")
        need("papi_command_line")
        output = gpucct("papi", run("domains").directory, "--", "papi_command_line", "sde:::gpucct::syncs.range.write").stdout
        self.assertIn("syncs.range.write : \t2 ", output)

    def states(self, profile, name, metric="syncs", **keywords):
        reader = build("gcc", "-Wall", "-Werror", source_file("read_states.c"), *pkg_config("gpucct-reader"))
        return execute(reader, profile, name, metric, **keywords)

    def test_the_reader_gives_each_domains_lists(self):
        lines = self.states(run("threads").directory, "<whole run>").stdout.splitlines()
        self.assertEqual(sorted(x for x in lines if not x.startswith("0 ")), [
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
