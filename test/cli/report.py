"""The views, as text and as JSON, and the folded export."""

import functools
import re
import unittest

from harness import fresh, gpucct, main, not_empty, record, stacks
from standin import record_cuda


@functools.lru_cache(maxsize=None)
def mixed():
    return record_cuda("copies", "launches", "memory")


@functools.lru_cache(maxsize=None)
def wide():
    return record(stacks(), "wide", 10)


class Text(unittest.TestCase):
    def test_the_tree_leads_with_the_hottest_path(self):
        text = mixed().text()
        self.assertRegex(text, r"launches +122  252 us on the device")
        self.assertRegex(text, r"100.0% +255 us +\d+  main\n"
                               r" 98.9% +252 us +123  \+ launches  operations.cu:\d+\n"
                               r" 94.2% +240 us +120  \| \+ relax  launches.cuh:\d+\n")

    def test_another_metric_changes_the_order(self):
        self.assertRegex(mixed().text("--metric", "h2d_bytes"), r"main\n100.0% +500 B +7  \+ copies ")

    def test_every_view_fits_a_terminal(self):
        for profile in mixed(), wide():
            for view in "tree", "callers", "flat", "kernels":
                for columns in 80, 120:
                    lines = profile.text("--view", view, env={"COLUMNS": columns}).splitlines()
                    self.assertGreater(len(lines), 2)
                    self.assertLessEqual(len(lines), 50)
                    self.assertLessEqual(max(map(len, lines)), columns)

    def test_cold_branches_fold_and_all_unfolds_them(self):
        text = wide().text()
        self.assertRegex(text, r"\.\.\. \d+ colder")
        self.assertIn("<gpu sync>", text)
        self.assertEqual(wide().text("--all").count("<gpu sync>"), 1024)

    def test_recursion_is_one_line(self):
        self.assertIn("recurse x1500", record(stacks(), "deep", 1500).text())

    def test_callers_start_from_the_kernel(self):
        self.assertRegex(mixed().text("--view", "callers"), r"callers\n 96.2% +245 us +121  axpy\n")

    def test_kernels(self):
        self.assertRegex(mixed().text("--view", "kernels"),
                         r"97.2% +245 us +121 +2.00 us +2.00 us +5.00 us  axpy\n(.* grid .*\n){2}"
                         r" +2.8% +7.00 us +1 +7.00 us +7.00 us +7.00 us  physics::advect<float, 3>\n")

    def test_flat(self):
        self.assertRegex(mixed().text("--view", "flat", "--metric", "copies"),
                         r"100.0% +5 +5 +7  copies\n")


class Json(unittest.TestCase):
    def test_every_node_is_the_sum_of_its_children(self):
        for view in "tree", "callers":
            report = mixed().json("--view", view)
            self.assertEqual((report["processes"], report["complete"]), (1, True))
            for metric in "operations", "device_ns", "api_ns", "peak_bytes":
                values = {0: report["totals"][metric]}
                below = {}
                for node in not_empty(report["nodes"]):
                    self.assertIn(node["parent"], values)
                    values[node["id"]] = node["metrics"].get(metric, 0)
                    below[node["parent"]] = below.get(node["parent"], 0) + values[node["id"]]
                self.assertEqual(below, {parent: values[parent] for parent in below})

    def test_recursion_counts_once_in_the_flat_view(self):
        functions = {f["name"]: f for f in wide().json("--view", "flat")["functions"]}
        self.assertEqual(functions["fork_left"]["metrics"]["syncs"], 1536)
        self.assertEqual(functions["fork_right"]["metrics"]["syncs"], 1535)
        self.assertEqual(functions["operation"]["self"]["syncs"], 1536)
        self.assertEqual(functions["main"]["self"], {})

    def test_kernels(self):
        first = mixed().json("--view", "kernels")["kernels"][0]
        self.assertEqual((first["name"], first["paths"], first["metrics"]["kernel_max_ns"]), ("axpy", 2, 5000))


class Export(unittest.TestCase):
    def test_a_file_equals_standard_output_and_defaults_to_launches(self):
        output = fresh("out.folded")
        gpucct("export", mixed().directory, "--format=folded", "-o", output)
        text = gpucct("export", "--format", "folded", mixed().directory).stdout
        self.assertEqual(output.read_text(), text)
        self.assertEqual(sum(map(int, re.findall(r" (\d+)$", text, re.M))), 122)
        self.assertEqual(list(output.parent.iterdir()), [output])

    def test_a_failed_write_is_an_error(self):
        result = gpucct("export", mixed().directory, "--format=folded", "-o", "/dev/full", status=2)
        self.assertIn("No space left", result.stderr)


main()
