"""The kernels view: launch configurations, and equal names in different modules."""

import unittest

from harness import main
from standin import record_cuda


def kernel(profile, name):
    return next(x for x in profile.json("--view", "kernels")["kernels"] if x["name"] == name)


def by_module(profile):
    return sorted((x.get("module", 0), x["grid"][0], x["launches"]) for x in kernel(profile, "scale")["configurations"])


class Configurations(unittest.TestCase):
    def test_grid_block_registers_shared_memory_and_times(self):
        profile = record_cuda("launch_forms", "launches")
        self.assertIn({"grid": [2, 3, 1], "block": [8, 4, 1], "registers": 32, "shared_bytes": 256, "launches": 1,
                       "kernel_ns": 6000, "min_ns": 6000, "mean_ns": 6000, "max_ns": 6000},
                      kernel(profile, "axpy")["configurations"])
        self.assertRegex(profile.text("--view", "kernels"),
                         r"123 +1.00 us +2.05 us +6.00 us  axpy\n"
                         r" +120 with grid 2, block 32, 32 registers, 0 B shared\n +\.\.\. 3 rarer configurations\n")
        self.assertIn("1 with grid 2x3, block 8x4, 32 registers, 256 B shared", profile.text("--view", "kernels", "--all"))

    def test_a_graphs_kernels_have_them_too(self):
        self.assertEqual([(x["grid"], x["launches"]) for x in kernel(record_cuda("graph"), "axpy")["configurations"]],
                         [([3, 1, 1], 10)])

    def test_a_grid_that_follows_the_data_takes_bounded_room(self):
        configurations = kernel(record_cuda("many_grids"), "axpy")["configurations"]
        self.assertEqual(sum(x["launches"] for x in configurations), 1000)
        self.assertLess(len(configurations), 100)
        self.assertNotIn("grid", configurations[0])


class Namesakes(unittest.TestCase):
    def test_are_told_apart_whenever_the_functions_come(self):
        for source, options in ("cupti", "functions"), ("cupti", "late_functions"), ("sanitizer", ""):
            with self.subTest(source=source, options=options):
                profile = record_cuda("namesakes", standin=options, source=source)
                (first, *one), (second, *other) = by_module(profile)
                self.assertEqual(sorted([one, other]), [[4, 3], [9, 1]])
                self.assertEqual([x["module"] for x in kernel(profile, "scale")["functions"]], [first, second])
                self.assertRegex(profile.text("--view", "kernels"), r"module \d: 3 launches.*\n +grid 4, block 32")

    def test_the_table_keeps_each_field(self):
        function, = kernel(record_cuda("launches", standin="functions"), "axpy")["functions"]
        self.assertEqual(sorted(function), ["context", "id", "index", "module"])
        self.assertEqual((function["context"], function["id"]), (1, function["index"] + 1))

    def test_are_one_kernel_if_the_functions_never_come(self):
        for options in "", "no_functions":
            profile = record_cuda("namesakes", standin=options)
            self.assertEqual(by_module(profile), [(0, 4, 3), (0, 9, 1)])
            self.assertEqual((kernel(profile, "scale")["functions"], profile.losses()), ([], {}))

    def test_are_not_guessed_at_if_their_records_look_alike(self):
        profile = record_cuda("namesakes", standin="functions pooled_names")
        self.assertEqual(by_module(profile), [(0, 4, 3), (0, 9, 1)])
        self.assertIn("not told apart: modules 1, 2", profile.text("--view", "kernels"))

    def test_one_kernel_on_two_devices_is_no_namesake(self):
        profile = record_cuda("two_devices", standin="functions")
        axpy = kernel(profile, "axpy")
        self.assertEqual(sorted(x["context"] for x in axpy["functions"]), [1, 2])
        self.assertEqual([(x.get("module"), x["launches"]) for x in axpy["configurations"]], [(None, 1)] * 2)
        text = profile.text("--view", "kernels")
        self.assertRegex(text, r" 2 .* axpy\n +1 with grid")
        self.assertNotIn("module", text)


main()
