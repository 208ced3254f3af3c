"""Real Python programs on PoCL: the first screen has the lines of the script, and none of a library's."""

import collections
import unittest
from pathlib import Path

from harness import SOURCE, fresh, gpucct, line_of, main, operation_library, record
from instrumentation import plain_only
from opencl_common import fetched
from python_lines import by_line

CLIENTS = SOURCE / "test/clients"


def run(client, script, *words, **env):
    return record(fetched(client, "bin/python"), "-B", script, *words, env={"XDG_CACHE_HOME": fresh(), **env})


@plain_only("they are slow, and not instrumented")
class RealPrograms(unittest.TestCase):
    def test_the_example_and_its_advice(self):
        script = SOURCE / "examples/heat_python.py"
        profile = run("pyopencl", script)
        add, scale = line_of(script, "[:-2] +"), line_of(script, "* 0.5")
        self.assertEqual(by_line(profile, "launches", script),
                         {("Array.__add__", add): 120, ("Array.__mul__", scale): 120, ("Array.__setitem__", scale): 120})
        self.assertEqual({(x["rule"], x["place"]["function"], x["place"]["line"])
                          for x in profile.json("--view", "advice")["findings"] if x["rule"] == "churn"},
                         {("churn", "Solver.relax", add), ("churn", "Solver.relax", scale)})
        self.assertEqual(profile.losses(), {})

    def test_openmm_keeps_its_phases_apart(self):
        script = CLIENTS / "with_openmm.py"
        profile = run("openmm", script)
        by_line(profile, "launches", script)
        steps = collections.Counter()
        for path, launches in profile.folded("launches").items():
            steps[path.split(";")[1]] += launches * path.endswith(";integrateVerletPart1")
        self.assertEqual(steps, {"build": 0, "equilibrate": 10, "production": 30})

    def test_tinygrad_keeps_its_buffers_and_leaks_none(self):
        script = CLIENTS / "with_tinygrad.py"
        profile = run("tinygrad", script, DEV="CL", CACHELEVEL=0)
        self.assertEqual(by_line(profile, "launches", script),
                         {("Tensor.realize", line_of(script, ".relu()")): int(profile.result.stdout)})
        pool, = profile.json("--view", "memory")["memory"]
        self.assertEqual(pool["cached_bytes"], *profile.totals("live_bytes"))
        self.assertEqual({x["place"]["function"] for x in pool["allocations"]}, {"upload", "step"})
        self.assertNotIn("leak", profile.text("--view", "memory") + profile.text("--view", "advice"))

    def test_a_notebook_has_its_cells_numbers_and_their_source(self):
        library = operation_library()
        profile = run("ipykernel", CLIENTS / "with_notebook.py", library, IPYTHONDIR=fresh())
        self.assertRegex(profile.text(), r" wait  In\[3\]:2\n.* operation  In\[2\]:3\n")
        page, database = fresh("page.html"), fresh()
        gpucct("export", profile.directory, "--format", "html", "-o", page)
        self.assertIn("# Größe \\u003c/script>", page.read_text(encoding="utf-8"))
        gpucct("export", profile.directory, "--format", "hpctoolkit", "-o", database)
        cells = {x.name: x.read_text(encoding="utf-8") for x in Path(database).rglob("In[[]*")}
        self.assertEqual(cells["In[3]"], "for _ in range(3):\n    wait()\n")
        self.assertLessEqual({"wait()  # captured\n", "wait()  # last\n"}, set(cells.values()))


main()
