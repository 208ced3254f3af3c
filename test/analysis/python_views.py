"""Python's frames in every view, export and event, and what folds away around them."""

import csv
import functools
import io
import json
import re
import shutil
import sys
import textwrap
import unittest

from harness import (PREFIX, Profile, execute, fresh, gpucct, main, need, need_part, not_empty, operation_library, record)
from hpctoolkit_reader import Database
from instrumentation import plain_only

CALL = "clFinish;<gpu sync>"
# An installed package with a decorator, a private helper, a callback, generated code and a binding.
PACKAGE = {
    "__init__.py": """
        import ctypes, os
        native = ctypes.CDLL(os.path.join(os.path.dirname(__file__), "liboperation.so"))
        exec(compile("def invoke(): native.operation()", "<generated>", "exec"))
        def _traced(function):
            def wrapper(*words):
                return function(*words)
            return wrapper
        class Grid:
            def _send(self):
                invoke()
            @_traced
            def smooth(self):
                self._send()
        def repeat(count, body):
            for _ in range(count):
                body()
        """,
    "tool.py": """
        from gridlib import Grid
        def work():
            Grid().smooth()
        def main():
            work()
        def spawn():
            import multiprocessing
            worker = multiprocessing.get_context("spawn").Process(target=work)
            worker.start()
            worker.join()
        """}
SCRIPT = """
    import sys, threading, gridlib
    class Solver:
        def relax(self):
            gridlib.Grid().smooth()
    def relax():
        Solver().relax()
    def main(count):
        gridlib.repeat(count, Solver().relax)
        relax()
        thread = threading.Thread(target=relax)
        thread.start()
        thread.join()
    main(int(sys.argv[1]))
    """


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


@functools.lru_cache(maxsize=None)
def installed(folder="lib/site-packages", recorded=None):
    root = fresh() / folder
    for name, text in PACKAGE.items():
        write(root / "gridlib" / name, text)
    shutil.copy(operation_library(), root / "gridlib")
    if recorded:
        others = "".join(f"other/{i}/gridlib/x.py,,\n" for i in range(2000))
        write(root / "any_name-1.0.dist-info/RECORD", f"{others}{recorded}/__init__.py,,\n")
    return root


def run(*words, packages=None, **keywords):
    return record(sys.executable, "-B", *words, env={"PYTHONPATH": packages or installed()}, **keywords)


@functools.lru_cache(maxsize=None)
def solved(count=3, packages=None, copy=0):
    return run(write(fresh("solve.py"), SCRIPT), count, packages=packages, options=["--trace"])


def shown(profile, *options):
    """The default view's paths, with the place in each function from which it called the next."""
    nodes = profile.json(*options)["nodes"]
    paths = {0: ""}
    for node in nodes:
        place = f"@{node['file'].rsplit('/', 1)[-1]}:{node['line']}" if "file" in node and node["parent"] else ""
        paths[node["id"]] = f"{paths[node['parent']]}{place};{node['name']}".lstrip(";")
    return {paths[x["id"]]: x["metrics"]["syncs"] for x in nodes if x["name"] == "<gpu sync>"}


def names(profile, *options):
    return {node["name"] for node in profile.json(*options)["nodes"]}


@plain_only("the interpreter is not instrumented")
@unittest.skipIf(sys.version_info < (3, 11), "missing: a python3 with qualified names")
class Folding(unittest.TestCase):
    OWN = {f"<module>@solve.py:13;main@solve.py:8;Solver.relax@solve.py:4;Grid.smooth;{CALL}": 3,
           f"<module>@solve.py:13;main@solve.py:9;relax@solve.py:6;Solver.relax@solve.py:4;Grid.smooth;{CALL}": 1,
           f"relax@solve.py:6;Solver.relax@solve.py:4;Grid.smooth;{CALL}": 1}

    def test_libraries_fold_to_the_call_that_the_user_made(self):
        self.assertEqual(shown(solved()), self.OWN)

    def test_a_package_that_pip_put_in_a_target_folds_and_one_of_the_users_does_not(self):
        self.assertEqual(shown(solved(packages=installed("target", "gridlib"))), self.OWN)
        beside_another = solved(packages=installed("source", "gridlib2"))
        self.assertLessEqual({"Grid._send", "invoke", "operation"}, names(beside_another))

    def test_a_target_whose_native_code_is_called_directly_folds(self):
        script = write(fresh("direct.py"), "import gridlib\ngridlib.native.operation()\n")
        self.assertEqual(shown(run(script, packages=installed("target", "gridlib"))), {f"<module>@direct.py:2;{CALL}": 1})

    def test_a_projects_library_stays_beside_its_virtual_environment(self):
        packages = installed("lib/python3.11/site-packages")
        project = packages.parents[2]
        shutil.copy(packages / "gridlib/liboperation.so", project / "lib/libown.so")
        code = f"import ctypes, gridlib\ngridlib.repeat(1, ctypes.CDLL('{project}/lib/libown.so').operation)\n"
        self.assertIn("operation", names(run(write(project / "main.py", code), packages=packages)))
        self.assertNotIn("operation", names(run(write(fresh("main.py"), code), packages=packages)))

    def test_a_caller_gets_none_of_the_work_that_has_no_caller(self):
        script = write(fresh("pool.py"), """
            import concurrent.futures, gridlib
            def once():
                gridlib.Grid().smooth()
            once()
            with concurrent.futures.ThreadPoolExecutor(1) as pool:
                list(pool.map(gridlib.Grid.smooth, [gridlib.Grid()] * 9))
            """)
        self.assertRegex(run(script).text("--view", "callers"), r"\n 10.0% +1 +. once  pool.py:3\n")

    def test_all_shows_the_libraries_but_never_the_interpreter(self):
        everything = names(solved(), "--all")
        self.assertLessEqual({"Thread.run", "repeat", "_traced.<locals>.wrapper", "invoke", "operation"}, everything)
        self.assertEqual([x for x in everything if re.match(r"_?Py(Eval|Object|Run|_)", x)], [])

    def test_focus_and_hide_take_functions_files_and_packages(self):
        def syncs(*options):
            return sum(shown(solved(), *options).values())

        self.assertEqual([syncs("--focus", x) for x in ("main", "Solver.relax", "smooth", "threading.py")], [4, 5, 5, 1])
        self.assertEqual(syncs("--focus", "gridlib/__init__.py"), 5)
        self.assertLessEqual({"repeat", "Grid._send"}, names(solved(), "--focus", "gridlib"))
        self.assertEqual(shown(solved(), "--hide", "relax", "--hide", "Grid.smooth", "--focus", "main"),
                         {f"<module>@solve.py:13;main@solve.py:8;repeat;{CALL}": 3,
                          f"<module>@solve.py:13;main@solve.py:9;{CALL}": 1})
        # A script is often named as one of its functions is.
        gpucct("report", solved().directory, "--focus", "solve", status=2)

    def test_a_program_that_is_installed_itself_keeps_its_frames(self):
        script = write(fresh() / "bin/tool", "from gridlib.tool import main\nmain()\n")
        self.assertIn("<module>@tool:2;main@tool.py:5;work@tool.py:3;", *shown(run(script)))

    def test_and_so_do_its_spawned_workers(self):
        script = write(fresh() / "bin/tool", "from gridlib.tool import spawn\nif __name__ == '__main__': spawn()\n")
        self.assertRegex(*shown(run(script)), "^work@tool.py:3;")

    def test_code_from_a_string_is_its_callers(self):
        code = "import gridlib\ndef step():\n    gridlib.Grid().smooth()\nstep()"
        self.assertEqual(shown(run("-c", code)), {f"<module>@<string>:4;step@<string>:3;Grid.smooth;{CALL}": 1})

    def test_a_script_that_is_run_by_a_relative_name_keeps_its_source(self):
        script = write(fresh("solve.py"), SCRIPT)
        profile = run("-c", "import runpy; runpy.run_path('solve.py')", 1, cwd=script.parent)
        self.assertIn(str(script), {x.get("file") for x in profile.json()["nodes"]})


@plain_only("the interpreter is not instrumented")
@unittest.skipIf(sys.version_info < (3, 11), "missing: a python3 with qualified names")
class Everywhere(unittest.TestCase):
    def export(self, format, *options):
        path = fresh()
        gpucct("export", solved().directory, "--format", format, "-o", path, *options)
        return path

    def test_each_view(self):
        for view in "tree", "callers", "flat", "ranks":
            text = solved().text("--view", view)
            self.assertIn("Solver.relax", text, view)
            self.assertNotIn("wrapper", text, view)
        flat = {x["name"]: x["self"].get("syncs") for x in solved().json("--view", "flat")["functions"]}
        self.assertEqual((flat["Solver.relax"], flat["main"]), (5, None))

    def test_top(self):
        snapshot = json.loads(gpucct("top", solved().directory, "--json", "--flat", "--interval", "0.01").stdout)
        self.assertEqual([(x["name"], x["line"]) for x in snapshot["nodes"]], [("Grid.smooth in Solver.relax", 4)])

    def test_diff_follows_a_script_that_has_moved_and_been_edited(self):
        edited = run(write(fresh("solve.py"), "\n    # A new line." + SCRIPT), 7)
        changes = json.loads(gpucct("diff", solved().directory, edited.directory, "--json").stdout)["changes"]
        self.assertEqual([(x["status"], x["metrics"]["syncs"]["change"], [y["name"] for y in x["paths"][0]][:3])
                          for x in changes], [("changed", 4, ["<module>", "main", "Solver.relax"])])

    def test_folded_and_csv(self):
        self.assertRegex(max(solved().folded("syncs").items(), key=lambda x: x[1])[0],
                         r"^<module>;main;repeat;Solver.relax;_traced.<locals>.wrapper;Grid.smooth;Grid._send;invoke;"
                         r".*;operation;clFinish;<gpu sync>$")
        rows = csv.DictReader(io.StringIO(self.export("csv").read_text()))
        self.assertEqual({x["line"] for x in rows if x["name"] == "Solver.relax" and x["file"].endswith("solve.py")}, {"6"})

    def test_pprof_and_dot(self):
        need("go", "dot")
        listing = execute("go", "tool", "pprof", "-symbolize=none", "-top", "-lines", "-sample_index=syncs",
                          self.export("pprof")).stdout
        self.assertRegex(listing, r" 5 +100% +Solver\.relax \S*solve\.py:4\n")
        self.assertIn("&lt;module&gt;", execute("dot", "-Tsvg", self.export("dot")).stdout)

    def test_hpctoolkit_has_the_function_and_its_source(self):
        database = Database(self.export("hpctoolkit"))
        relax, = [x for x in database.functions.values() if x.name == "Solver.relax"]
        self.assertIn("class Solver:", (database.directory / relax.source.path).read_text())

    def test_the_page_and_the_timeline(self):
        self.assertIn("gridlib.Grid().smooth()", self.export("html").read_text())
        self.assertIn("Solver.relax", self.export("perfetto").read_text())

    def test_a_merged_file_needs_neither_script_nor_interpreter(self):
        merged = Profile(fresh())
        gpucct("merge", "-o", merged.directory, solved().directory)
        self.assertEqual(shown(merged), Folding.OWN)

    def test_papi_counts_a_method_under_both_its_names_and_once(self):
        need_part("SDE")
        need("papi_command_line")
        wanted = {"syncs.fn.Solver.relax": 5, "syncs.fn.relax": 5, "syncs.fn.smooth": 5, "syncs.fn.main": 4}
        output = gpucct("papi", solved().directory, "--", "papi_command_line", *(PREFIX + x for x in wanted)).stdout
        self.assertEqual({x: int(y) for x, y in re.findall(r"::(syncs\S+) : \t(\d+)", output)}, wanted)
        self.assertNotIn(PREFIX + "syncs.fn.smooth", solved().events())

    def test_events_are_the_same_wherever_the_script_and_its_packages_lie(self):
        elsewhere = solved(packages=installed("other/dist-packages"), copy=1)
        self.assertEqual(not_empty(solved().events("--metric", "syncs")), elsewhere.events("--metric", "syncs"))


main()
