"""gpucct takes no GIL and links no libpython, forks do no harm, and it stays out where it is told to or must."""

import functools
import unittest
from pathlib import Path

from harness import LIBDIR, execute, fresh, main, not_empty, record
from interpreters import ALL, Interpreter, listed, on_each

END = "launch;operation;clFinish;<gpu sync>"


class NativePaths:
    def expect_native(self, profile):
        [path] = profile.folded("syncs")
        self.assertRegex(path, f";Py_RunMain;.*;{END}$")
        self.assertNotIn(";work;", path)
        self.assertEqual(profile.losses(), {})


@on_each
class Undisturbed(NativePaths):
    def test_an_export_has_the_python_frames_and_none_of_the_interpreter(self):
        profile = self.python.record("situations.py", "plain")
        self.assertEqual((profile.folded("syncs"), profile.result.stderr), ({f"<module>;plain;work;{END}": 1}, ""))

    def test_off_gives_native_paths(self):
        for keywords in {"options": ["--python", "off"]}, {"env": {"GPUCCT_PYTHON": "off"}}:
            profile = self.python.record("situations.py", "plain", **keywords)
            self.expect_native(profile)
            self.assertEqual(profile.result.stderr, "")

    def test_a_launch_completes_while_another_thread_holds_the_gil(self):
        profile = self.python.record("situations.py", "gil_held_elsewhere", env={"PYTHON_GIL": 1})
        self.assertEqual(profile.result.stdout, "True\n")
        [path] = profile.folded("syncs")
        self.assertRegex(path, "run;waiting_launcher;launch_beside_holder;operation;")

    def test_the_script_sees_no_hook_thread_or_reference(self):
        seen = [self.python.record("situations.py", "unchanged", env={"GPUCCT_PYTHON": choice}).result.stdout
                for choice in ("on", "off")]
        self.assertRegex(seen[0], "^None None 1 1 ")
        self.assertEqual(*seen)

    def test_children_of_fork_have_their_own_paths(self):
        paths = self.python.record("situations.py", "forks", flags=["-Wignore"]).folded("syncs")
        self.assertEqual(paths, {f"<module>;forks;work;{END}": 1, f"<module>;forks;forked;work;{END}": 4,
                                 f"<module>;forks;forked;<module>;first;work;{END}": 4,
                                 f"<module>;forks;forked;<module>;second;work;{END}": 4})

    def test_each_start_method_of_multiprocessing(self):
        paths = self.python.record("situations.py", "pools", flags=["-Wignore"]).folded("syncs")
        self.assertEqual(list(paths.values()), [1, 1, 1])
        for path in paths:
            self.assertRegex(path, f"^<module>;.*_bootstrap;(BaseProcess.)?run;pooled;work;{END}$")


class Relabelled(Interpreter):
    """A copy of a real interpreter that claims to be another release."""

    def __init__(self, name, original):
        super().__init__(name)
        self.original = original

    @functools.cached_property
    def program(self):
        release = self.original.config["py_version"].encode()
        program = fresh("bin/python")
        program.parent.mkdir()
        for folder in "lib", "include":
            (program.parent.parent / folder).symlink_to(Path(self.original.config["prefix"], folder))
        program.write_bytes(self.original.program.read_bytes().replace(
            release + b"\0", self.name.encode().ljust(len(release)) + b"\0"))
        program.chmod(0o755)
        return program


class Unsupported(NativePaths):
    def test_it_gets_native_paths_and_one_line(self):
        profile = self.python.record("situations.py", "plain")
        self.expect_native(profile)
        self.assertRegex(profile.result.stderr, rf"\Agpucct: .*no Python frames.* {self.python.name}.*\n\Z")

    def test_nothing_is_said_without_a_gpu_call_or_when_off(self):
        result = record(self.python.program, "-c", "print('idle')").result
        self.assertEqual((result.stdout, result.stderr.count("Python")), ("idle\n", 0))
        self.assertEqual(self.python.record("situations.py", "plain", options=["--python", "off"]).result.stderr, "")


on_each(Unsupported, [Relabelled(name, listed("default")[1]) for name in ("3.8.9", "3.15.0", "3.12a7", "3.12b1")] +
        listed("unsupported") * ALL)


class Libraries(unittest.TestCase):
    def test_none_needs_libpython_or_a_symbol_of_it(self):
        for library in not_empty(sorted(LIBDIR.glob("libgpucct*.so"))):
            self.assertNotIn("python", execute("readelf", "-d", library).stdout.replace(str(LIBDIR), ""))
            symbols = execute("nm", "-D", library).stdout
            self.assertRegex(symbols, " U ")
            self.assertNotRegex(symbols, " _?Py")


main()
