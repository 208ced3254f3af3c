"""The views, as text and as JSON, and the folded export."""

import functools
import re
import time
import unittest

from harness import BUILD, fresh, gpucct, main, need_part, not_empty, pkg_config, record, stacks, with_operation
from standin import driver_build, on_standin, record_cuda


@functools.lru_cache(maxsize=None)
def mixed():
    return record_cuda("copies", "launches", "memory")


@functools.lru_cache(maxsize=None)
def wide():
    return record(stacks(), "wide", 10)


@functools.lru_cache(maxsize=None)
def heat():
    need_part("OPENCL_LOADER")
    return record(BUILD / "examples/heat-opencl")


def compiled(text, *flags):
    source = fresh("made.cpp")
    source.write_text('extern "C" void operation();\n' + text)
    return record(with_operation(source, *flags, compiler="g++"))


def rows(text):
    """The lines of a view, from its heading to its notes."""
    return re.search(r"^ share .*?(?=\n\n|\n\Z)", text, re.M | re.S)[0].splitlines()


class Text(unittest.TestCase):
    def test_the_tree_leads_with_the_hottest_path(self):
        text = mixed().text()
        self.assertRegex(text, r"launches +122  252 us on the device")
        self.assertRegex(text, r"100.0% +255 us +\d+  main\n"
                               r" 98.9% +252 us +123  \+ launches  operations.cu:\d+\n"
                               r" 94.2% +240 us +120  \| \+ relax  launches.cuh:\d+\n")

    def test_another_metric_changes_the_order(self):
        self.assertRegex(mixed().text("--metric", "h2d_bytes"), r"100.0% +500 B +\d+  main\n +7  copies ")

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


class Screen(unittest.TestCase):
    def test_summary_and_view_fill_the_terminals_height(self):
        for view in "tree", "callers":
            for height in 24, 60:
                lines = wide().text("--view", view, env={"LINES": height}).splitlines()
                self.assertIn(len(lines), (height - 2, height - 1), lines)

    def test_deep_phases_all_show_with_the_lines_that_reach_the_gpu(self):
        phases = "setup", "solve", "output"
        text = "".join(f"void {x}14() {{ operation(); }}\n" + "".join(f"void {x}{i}() {{ {x}{i + 1}(); }}\n" for i in range(13, 0, -1))
                       for x in phases)
        shown = compiled(text + "int main() { setup1(); solve1(); output1(); }", "-g").text(env={"LINES": 24})
        for phase in phases:
            self.assertRegex(shown, rf"33.3% +1  . {phase}1  made.cpp:44\n( {{20}}.*\n)* {{20}}.* clFinish  operation.c")
        self.assertNotIn("colder", shown)

    def test_branches_without_a_value_are_counted_and_left_out(self):
        text = mixed().text("--metric", "kernel_ns")
        operations, launches = mixed().totals("operations", "launches")
        self.assertEqual([x for x in not_empty(rows(text)) if " - " in x], [])
        self.assertIn(f"--all shows {operations - launches} operations with no kernel_ns.", text)
        self.assertIn("<gpu alloc>", mixed().text("--metric", "kernel_ns", "--all"))
        self.assertNotIn("cudaMalloc", mixed().text("--metric", "kernel_ns", "--view", "flat"))

    def test_without_any_value_the_order_is_by_operations(self):
        text = mixed().text("--metric", "p2p_bytes")
        self.assertRegex(text, r"- +- +120  \| \+ relax")
        self.assertIn("No path here has any p2p_bytes, so the order is by operations.", text)

    def test_a_failed_call_is_shown_or_pointed_to(self):
        profile = record_cuda("launches", "copies", "failures")
        roomy, low = (profile.text(env={"LINES": height}) for height in (100, 10))
        self.assertEqual([("<gpu failed call>" in x, "--metric failed_calls" in x) for x in (roomy, low)],
                         [(True, False), (False, True)])

    def test_a_pipe_gets_whole_names(self):
        name = "run<" + ", ".join(["unsigned long"] * 12) + ">"
        profile = compiled(f"template <class...> void run() {{ operation(); }}\nint main() {{ {name}(); }}")
        for view in "tree", "callers", "flat":
            self.assertIn(name, profile.text("--view", view))
            self.assertIn("run<...>", profile.text("--view", view, env={"COLUMNS": 80}))

    def test_a_shortened_name_is_not_taken_for_a_hidden_one(self):
        kinds = {"pair<double>": 40, "pair<float>": 30, "double": 1, "float": 1}
        # The plain ones are short enough to keep their arguments.
        calls = "".join(f"for (int i = 0; i < {n}; i++) run<{x}{', unsigned long' * 6 * (n > 1)}>();" for x, n in kinds.items())
        profile = compiled("template <class> struct pair {};\ntemplate <class...> void run() { operation(); }\n"
                           f"int main() {{ {calls} }}")
        for view in "tree", "flat":
            text = profile.text("--view", view, env={"COLUMNS": 80, "LINES": 1})
            self.assertIn("run<...> [pair double]", text)
            self.assertNotIn("[double]", text)

    def test_a_run_of_unnamed_frames_is_one_line(self):
        profile = compiled("void c() { operation(); } void b() { c(); } void a() { b(); } int main() { a(); }", "-s")
        unnamed = [x for x in rows(profile.text("--all")) if "+0x" in x]
        self.assertGreater(len(unnamed), 3)
        self.assertEqual([x for x in rows(profile.text()) if "+0x" in x], [f"{unnamed[0]} +{len(unnamed) - 1} unnamed"])

    def test_idle_time_has_its_gaps_beside_it_and_compile_time_its_compiles(self):
        for metric, count in (("gpu_idle_ns", "gpu_gaps"), ("gpu_compile_ns", "gpu_compiles"),
                              ("gpu_busy_ns", "operations"), ("gpu_blocked_ns", "operations")):
            for view in "tree", "callers", "flat":
                heading, *lines = rows(heat().text("--view", view, "--metric", metric))
                self.assertRegex(heading, f"share +{metric} +(self +)?{count} ")
                self.assertEqual([x for x in not_empty(lines) if x.startswith("     -")], [])
            self.assertRegex(heat().text("--metric", metric), rf"\n100.0% +\S+ \w*s +{heat().totals(count)[0]:,}  main\n")

    def test_a_slow_first_launch_is_named_under_the_tree(self):
        launches = fresh("launches")
        launches.write_text("".join(f"tiny {time.monotonic_ns()} {ns} \n" for ns in [2100_000_000] + [20_000] * 9))
        with launches.open() as stdin:
            profile = record(driver_build("test/analysis/timed_launches.c", *pkg_config()), env=on_standin(), stdin=stdin)
        self.assertRegex(profile.text(), r"<gpu kernel> tiny\n\ntiny: its first launch took 2.10 s")
        self.assertRegex(profile.text("--metric", "launches"), r"<gpu kernel> tiny\n(?!\ntiny)")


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
