"""Paths go on through generated code, which takes its names from the process's own perf map."""

import functools
import re
import shutil
import unittest
from pathlib import Path

from emulator import allow_symbolizer
from harness import Profile, execute, fresh, gpucct, main, need, not_empty, record, with_operation
from instrumentation import BY_DESIGN, native_only, plain_only

END = "leaf;operation;clFinish;<gpu sync>"
UNNAMED = r"<jit>\+0x2000001[0-9a-f]{2}"
NO_NAMES = "no names for some generated code"


@functools.lru_cache(maxsize=None)
def program():
    return with_operation("generated.c", "-g", "-D_GNU_SOURCE", "-rdynamic")


def without_maps(profile):
    for path in not_empty(re.findall(r"^/tmp/perf-\d+\.map$", profile.result.stdout, re.M)):
        Path(path).unlink(missing_ok=True)
    return profile


def run(scenario, name="inner", **keywords):
    return without_maps(record(program(), scenario, name, **keywords))


def paths(profile):
    """From the call into generated code down to the one out of it."""
    return {re.sub(f"^main;.*?enter;|;{END}$", "", path): count for path, count in profile.folded("syncs").items()}


def warnings(profile):
    return gpucct("export", profile.directory, "--format", "folded", "--metric", "syncs").stderr


@plain_only("a sanitizer has its shadow where the code goes")
class Fast(unittest.TestCase):
    options = ["--unwinder", "fast"]
    walks = 1

    def test_a_path_through_frame_pointers_is_whole_and_is_walked_once(self):
        for scenario in "early", "littered":
            with self.subTest(scenario):
                profile = run(scenario, options=self.options)
                self.assertEqual((paths(profile), warnings(profile)), ({"outer;inner": 3}, ""))
                self.assertIn(f"walks={self.walks}", profile.result.stdout)

    def test_a_path_ends_at_code_without_a_frame_pointer_of_its_own(self):
        for scenario, name in ("only_pushes", "a"), ("only_allocates", "b"), ("wild_pointer", "0"), \
                ("wild_pointer", "0x7ffffffff000"), ("wild_pointer", "0x200000000"):
            with self.subTest(scenario=scenario, name=name):
                profile = run(scenario, name, options=self.options)
                self.assertEqual((paths(profile), profile.losses()),
                                 ({f"<partial call path>;{name}": 3}, {"partial_unwinds": 3}))


class Libunwind(Fast):
    options = ["--unwinder", "libunwind"]
    walks = 3


@plain_only("a sanitizer has its shadow where the code goes")
class Names(unittest.TestCase):
    def expect_no_names(self, profile):
        [path] = paths(profile)
        self.assertRegex(path, rf"^<jit>\+0x2000000[0-9a-f]{{2}};{UNNAMED}$")
        self.assertIn(NO_NAMES, warnings(profile))

    def after_an_earlier_process(self, scenario):
        script = 'echo 200000000 1000 earlier > /tmp/perf-$$.map; exec "$0" "$1" inner'
        return without_maps(record("sh", "-c", script, program(), scenario))

    def test_a_map_is_read_whenever_it_is_written_and_however_the_process_ends(self):
        for scenario, status in ("at_exit", 0), ("removed", 0), ("killed", -9), ("failed_exec", 0):
            with self.subTest(scenario):
                profile = record(program(), scenario, "inner", status=status)
                self.addCleanup(without_maps, profile)
                self.assertEqual(set(paths(profile)), {"outer;inner"})

    def test_processes_keep_their_own_names_for_one_address_in_a_copy_and_in_a_merged_file(self):
        profile = without_maps(record("sh", "-c", '"$0" early a && "$0" at_exit b', program()))
        merged = Profile(fresh("merged.gpucct"))
        gpucct("merge", "-o", merged.directory, profile.directory)
        copy = Profile(shutil.copytree(profile.directory, fresh()))
        shutil.rmtree(profile.directory)
        self.assertEqual([paths(merged), paths(copy)], [{"outer;a": 3, "outer;b": 3}] * 2)

    def test_without_a_map_the_path_is_whole_and_the_reader_says_what_is_missing(self):
        self.expect_no_names(run("unlisted"))

    def test_an_earlier_processs_map_is_not_believed(self):
        self.expect_no_names(run("backdated"))
        self.expect_no_names(self.after_an_earlier_process("unlisted"))

    def test_only_what_the_process_adds_to_an_earlier_map_is_believed(self):
        self.assertEqual(paths(self.after_an_earlier_process("at_exit")), {"outer;inner": 3})

    def test_another_users_map_is_not_believed(self):
        profile = run("foreign")
        if "cannot give a file away" in profile.result.stdout:
            self.skipTest(BY_DESIGN + "only root can give a file to another user")
        self.expect_no_names(profile)

    def test_a_link_in_the_maps_place_is_not_followed(self):
        target = fresh("other.map")
        self.expect_no_names(run("linked", target))
        self.assertIn("outer", target.read_text())

    def test_an_address_with_two_names_shows_both(self):
        self.assertEqual(paths(run("reused", "after")), {"outer;before or after": 3})

    def test_a_map_written_at_exit_does_not_name_code_that_was_replaced(self):
        profile = run("replaced")
        [path] = paths(profile)
        self.assertRegex(path, f"^outer;{UNNAMED}$")
        self.assertIn(NO_NAMES, warnings(profile))

    def test_a_name_stays_text_and_other_lines_are_passed_over(self):
        profile = run("early", "%s%n \x1b[2J;_Z1fv \udcff\r\n200000100\n200000100 80\n200000100 0 empty\n-1 -1 sign\nx")
        self.assertEqual(paths(profile), {r"outer;%s%n \x1b[2J\x3b_Z1fv \xff": 3})


@native_only("there is neither node nor a JVM")
@plain_only("a virtual machine is slow under a sanitizer")
class Machines(unittest.TestCase):
    """Each runs for long enough to be interpreted first, and then compiled."""

    @classmethod
    def setUpClass(cls):
        cls.bridge = with_operation("machine_bridge.c", "-g", "-shared", "-fPIC", name="bridge.node")

    def test_node(self):
        need("node")
        script = fresh("solver.js")
        script.write_text("""
            const launch = require(process.argv[2]);
            function halo() { launch(); }
            function solve() { [1, 2].forEach(halo); }
            for (let i = 0; i < 3000; i++) solve();
            console.log(`/tmp/perf-${process.pid}.map`);""")
        profile = without_maps(record("node", "--perf-basic-prof", "--interpreted-frames-native-stack",
                                      "--no-turbo-inlining", script, self.bridge, cwd=script.parent))
        found = profile.folded("syncs")
        self.assertEqual((sum(found.values()), profile.losses()), (6000, {}))
        for path in found:
            self.assertRegex(path, r"node::Start;.*\Wsolve .*\Whalo .*;launch;operation;")

    def test_java(self):
        need("java", "javac")
        source = fresh("Solver.java")
        source.write_text("""
            class Solver {
                static native void launch();
                static void halo() { launch(); }
                static void solve() { halo(); }
                public static void main(String[] words) {
                    System.load(words[0]);
                    for (int i = 0; i < 1000; i++) solve();
                    System.out.printf("/tmp/perf-%d.map%n", ProcessHandle.current().pid());
                }
            }""")
        execute("javac", "-J-XX:TieredStopAtLevel=1", source)
        profile = without_maps(record("java", "-Xmx64m", "-XX:+PreserveFramePointer", "-XX:+UnlockDiagnosticVMOptions",
                                      "-XX:+DumpPerfMapAtExit", "-Xbatch", "-XX:TieredStopAtLevel=1", "-XX:-Inline",
                                      "-cp", source.parent, "Solver", self.bridge))
        found = profile.folded("syncs")
        self.assertEqual((sum(found.values()), profile.losses()), (1000, {}))
        for frames in ";Interpreter" * 4, r";Interpreter;[^;]*solve\(\);[^;]*halo\(\);[^;]*launch\(\)":
            self.assertRegex("\n".join(found), f"JavaMain;.*{frames};Java_Solver_launch;operation;")


allow_symbolizer()
main()
