"""Any other thread's path starts at its function, and the views say where the thread was created."""

import functools
import unittest

from harness import Profile, fresh, gpucct, line_of, main, record, source_file, with_operation

SOURCE = source_file("threads.cpp")


@functools.lru_cache(maxsize=None)
def profile():
    return record(with_operation(SOURCE, "-O1", "-g", compiler="g++"))


def place(function, comment):
    return {"function": function, "file": str(SOURCE), "line": line_of(SOURCE, f"// {comment}")}


def creations(run):
    return {node["name"]: node.get("thread_created_at") for node in run.json("--metric", "syncs")["nodes"]
            if node["parent"] == 0}


class Threads(unittest.TestCase):
    EXPECTED = {"main": None, "worker": [place("start_early", "early"), place("start_late", "late")],
                "serve": [place("start_pool", "pool")], "download": [place("main", "async")]}

    def test_no_work_is_charged_to_a_creator(self):
        nodes = profile().json("--metric", "syncs")["nodes"]
        self.assertEqual({node["name"]: node["metrics"]["syncs"] for node in nodes if node["parent"] == 0},
                         {"main": 1, "worker": 2, "serve": 1, "download": 2})
        events = profile().events("--metric", "syncs")
        self.assertEqual(events["sde:::gpucct::syncs.fn.main"][0], 1)

    def test_each_outermost_function_has_its_creations(self):
        self.assertEqual(creations(profile()), self.EXPECTED)

    def test_a_merged_run_keeps_them(self):
        merged = Profile(fresh("merged.gpucct"))
        gpucct("merge", "-o", merged.directory, profile().directory)
        self.assertEqual(creations(merged), self.EXPECTED)

    def test_the_views_mark_them(self):
        pool = f"thread created by start_pool at threads.cpp:{line_of(SOURCE, '// pool')}"
        early = f"thread created by start_early at threads.cpp:{line_of(SOURCE, '// early')}, and at 1 other place"
        tree = profile().text("--metric", "syncs")
        self.assertIn(f"serve  {pool}\n", tree)
        self.assertIn(f"worker  {early}\n", tree)
        self.assertIn(pool, profile().text("--view", "callers", "--metric", "syncs", "--all"))
        narrow = profile().text("--metric", "syncs", env={"COLUMNS": 76})
        self.assertIn(f"serve  created at threads.cpp:{line_of(SOURCE, '// pool')}\n", narrow)
        page = fresh("page.html")
        gpucct("export", profile().directory, "--format", "html", "-o", page)
        self.assertIn(pool, page.read_text())


main()
