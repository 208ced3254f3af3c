"""Python inside a C program: linked, loaded and unloaded, and started again. The program's own frames stay."""

import functools
import shlex
import unittest
from pathlib import Path

from harness import main, missing, record, with_operation
from instrumentation import BY_DESIGN
from interpreters import SUPPORTED, listed, on_each

END = "operation;clFinish;<gpu sync>"
NATIVE = f"main;launch;{END}"
INTERPRETED = f"^main;run;PyRun_SimpleStringFlags;.*;host_call;.*;host_launch;{END}$"


def under(name, start="main"):
    return {f"{start};run;<module>;{name};host_call;inner;host_launch;{END}": 2}


def libpython(python):
    name = f"libpython{python.config['LDVERSION']}.so.1.0"
    folders = Path(python.config["LIBDIR"]), Path(python.config["LIBDIR"], python.config["MULTIARCH"])
    return next((folder / name for folder in folders if (folder / name).exists()), None) or missing(name)


@functools.lru_cache(maxsize=None)
def embedding(python, *flags):
    return with_operation("embedding.c", "-O1", "-g", *python.includes, *flags)


def load(python, scope="global"):
    return "load", libpython(python), python.config["prefix"], scope


class Host:
    def record(self, program, words):
        return record(program, *words, env={"PYTHONHOME": self.python.config["prefix"], "PYTHONDONTWRITEBYTECODE": 1})

    def expect(self, program, words, paths):
        profile = self.record(program, words)
        self.assertEqual((profile.folded("syncs"), profile.losses(), profile.result.stderr), (paths, {}, ""))


class Linked(Host):
    def test_launches_before_within_and_after_the_interpreter(self):
        self.expect(self.program(), "launch initialize launch run solve launch finalize launch".split(),
                    {NATIVE: 4, **under("solve")})

    def test_a_second_start_has_its_own_names_on_every_thread(self):
        words = "initialize run aaa run_in_thread bbb finalize initialize run_in_thread ccc run ddd finalize".split()
        self.expect(self.program(), words, {**under("aaa"), **under("bbb", "guest"), **under("ccc", "guest"),
                                            **under("ddd"), f"guest;launch;{END}": 2})


@on_each
class Shared(Linked):
    def program(self):
        library = libpython(self.python)
        return embedding(self.python, library, f"-Wl,-rpath,{library.parent}")

    def test_a_subinterpreter(self):
        if self.python.version < (3, 12):
            self.skipTest(BY_DESIGN + "before 3.12, Python does not tell a thread which subinterpreter it runs")
        self.expect(self.program(), "initialize run aaa run_in_subinterpreter bbb finalize".split(),
                    {**under("aaa"), **under("bbb", "main;run_in_subinterpreter")})


class Static(Linked):
    def program(self, *exports):
        config = self.python.config
        archive = Path(config["LIBPL"], config["LIBRARY"])
        if not archive.exists():
            missing(archive)
        libraries = [x for x in shlex.split(f"{config['LOCALMODLIBS']} {config['LIBS']} -lm") if x.startswith("-l")]
        return embedding(self.python, "-no-pie", "-fno-lto", archive, *libraries, *(exports or ["-rdynamic"]))

    def test_without_exported_symbols_the_paths_are_native(self):
        profile = self.record(self.program("-Wl,--no-export-dynamic"), "initialize run solve finalize".split())
        for path in profile.folded("syncs"):
            self.assertRegex(path, INTERPRETED)
        self.assertEqual(profile.totals("syncs"), (2,))


on_each(Static, [python for python in SUPPORTED if python.path == Path("/usr/bin/python3").resolve()])


@on_each
class Loaded(Host):
    def program(self):
        return embedding(self.python, "-DLOADED")

    def test_after_the_first_launch_and_with_its_symbols_kept_local(self):
        self.expect(self.program(), ["launch", *load(self.python, "local"), "initialize", "run", "solve", "finalize"],
                    {NATIVE: 1, **under("solve")})

    def test_closed_and_loaded_again(self):
        words = [word for name in ("aaa", "bbb")
                 for word in (*load(self.python), "initialize", "run", name, "finalize", "unload", "launch")]
        self.expect(self.program(), words, {NATIVE: 2, **under("aaa"), **under("bbb")})


class TwoReleases(Host, unittest.TestCase):
    def test_the_second_to_be_loaded_has_native_paths(self):
        self.python, other = listed("default")[:2]
        words = [word for name, python in (("aaa", self.python), ("bbb", other))
                 for word in (*load(python, "local"), "initialize", "run", name, "finalize", "unload")]
        paths = self.record(embedding(self.python, "-DLOADED"), words).folded("syncs")
        self.assertEqual(paths.pop(*under("aaa")), 2)
        self.assertEqual(sum(paths.values()), 2)
        for path in paths:
            self.assertRegex(path, INTERPRETED)


main()
