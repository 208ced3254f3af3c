"""The HTML page, as headless Chromium shows it. Named html.py, this would hide Python's own module."""

import collections
import functools
import json
import os
import re
import time
import unittest

from browser import PAINTED, Browser
from harness import (BUILD, SOURCE, Profile, build, fresh, gpucct, linked, main, need_part, not_empty, pkg_config,
                     record, with_functions)
from standin import driver_build, on_standin, record_cuda

FLAME, TOP_DOWN, BOTTOM_UP, FLAT, MEMORY, ADVICE, SUMMARY, KERNELS, IDLE = "123456789"
MARKUP = ["</script><script>alert(1)</script>", "<!--<script>", "<img src=x onerror=alert(1)>",
          "\"'`${alert(1)}\\", "&lt;Größe", "huge<" + "é<int>, " * 60000]
# Each name as a binary has it, and as it is shown.
NAMES = {**{name.encode(): name for name in MARKUP}, b"bad\xff\xc3\n": "bad\\xff\\xc3\\x0a",
         "line\u2028".encode(): "line\\xe2\\x80\\xa8"}
ROW = """({name: x.children[0].textContent, place: x.children[1].textContent, level: +x.ariaLevel,
           values: [...x.querySelectorAll("data")].map(y => +y.value), open: x.ariaExpanded})"""

browser = functools.lru_cache(maxsize=None)(Browser)


@functools.lru_cache(maxsize=None)
def cuda():
    return record_cuda("launches")


@functools.lru_cache(maxsize=None)
def faults(*words):
    need_part("OPENCL_LOADER")
    return record(BUILD / "examples/faults-opencl", *words)


@functools.lru_cache(maxsize=None)
def named(*words):
    return linked(with_functions(*NAMES), *words)


@functools.lru_cache(maxsize=None)
def exported(profile, *options):
    file = fresh("page.html")
    gpucct("export", profile.directory, "--format", "html", "-o", file, *options)
    return file


def major_findings():
    return [x for x in faults().json("--view", "advice")["findings"] if not x["minor"]]


def place(item):
    return f"{os.path.basename(item['file'])}:{item['line']}" if "file" in item else ""


def report_rows(profile, metric, *options):
    """The name, place, level and value of each node that has a value."""
    levels = {0: 0}
    nodes = [x for x in profile.json("--metric", metric, *options)["nodes"] if metric in x["metrics"]]
    for node in nodes:
        levels[node["id"]] = levels[node["parent"]] + 1
    assert len(nodes) > 2
    return collections.Counter((x["name"], place(x), levels[x["id"]], x["metrics"][metric]) for x in nodes)


class PageTest(unittest.TestCase):
    """Every test also requires that its page complains of nothing, and requests nothing."""

    def open(self, profile, *options, scheme="light"):
        self.page = browser()
        self.file = exported(profile, *options)
        self.page.open(self.file, scheme)

    def tearDown(self):
        self.assertEqual(self.page.complaints(), [])
        self.assertEqual(self.page.requests(), [self.file.as_uri()])

    def rows(self, selector=""):
        return self.page.each("[role=rowgroup] [role=row]" + selector, ROW)

    def selected(self):
        return self.rows("[aria-selected=true]")[0]

    def every_row(self):
        """Opens each row as it walks down the table."""
        self.page.press("Home")
        rows = []
        while len(rows) + 1 < self.page.each(".grid", "+x.ariaRowCount")[0]:
            rows.append(self.selected())
            self.page.press(*["ArrowRight"] * (rows[-1]["open"] == "false"), "ArrowDown")
        return collections.Counter((x["name"], x["place"], x["level"], x["values"][0]) for x in rows)

    def path(self):
        return self.page.each("#path li > :nth-child(2)")

    def line(self):
        return self.page.text("#source [aria-current] td:last-child")

    def numbers(self, selector=".item"):
        return self.page.each(selector, "[...x.querySelectorAll('data')].map(y => +y.value)")

    def pixels(self):
        return self.page.value(f"{PAINTED}.then(() => document.querySelector('canvas').toDataURL())")


class Tables(PageTest):
    def test_top_down_and_bottom_up_have_the_reports_values(self):
        for metric in "device_ns", "kernel_min_ns":
            self.open(cuda(), "--metric", metric)
            for key, view in (TOP_DOWN, "tree"), (BOTTOM_UP, "callers"):
                self.page.press(key)
                self.assertEqual(not_empty(self.every_row()), report_rows(cuda(), metric, "--view", view))

    def test_flat_counts_recursion_once(self):
        profile = named("deep", "3")
        self.open(profile, "--metric", "cells")
        self.page.press(FLAT)
        self.assertEqual(not_empty({x["name"]: x["values"][:2] for x in self.rows()}),
                         {x["name"]: [x["metrics"]["cells"], x["self"].get("cells", 0)]
                          for x in profile.json("--view", "flat")["functions"] if "cells" in x["metrics"]})

    def test_all_frames_and_another_metric_keep_the_selection(self):
        self.open(cuda())
        self.page.press(TOP_DOWN, "h")
        folded = self.path()
        self.page.click("#all")
        self.page.click("#command")
        self.page.press("m", *"launches", "Escape")
        self.assertGreater(len(self.path()), len(folded))
        self.assertEqual(self.path()[-1], folded[-1])
        self.assertEqual(self.every_row(), report_rows(cuda(), "launches", "--all"))

    def test_the_folding_options_are_the_reports(self):
        options = "--focus", "axpy", "--hide", "main", "--depth", "2"
        self.open(cuda(), *options)
        self.page.press(TOP_DOWN)
        self.assertEqual(self.every_row(), report_rows(cuda(), "device_ns", *options))
        self.page.click("#caveat")
        self.assertIn("outside the focus", self.page.text(".notice"))
        for form in "html", "csv":
            for bad, words in (("--focus", "axpi"), "matches no name"), (("--depth", "0"), "needs a number"):
                self.assertIn(words, gpucct("export", cuda().directory, "--format", form, *bad, status=2).stderr)

    def test_other_formats_fold_only_when_asked(self):
        self.open(cuda())
        self.assertIn("__device_stub_", " ".join(cuda().folded("launches")))
        focused = cuda().folded("launches", "--focus", "axpy")
        self.assertNotIn("__device_stub_", " ".join(focused))
        self.assertEqual({path.split(";")[-1] for path in focused}, {"axpy", "<program root>"})

    def test_the_hot_path_of_a_deep_tree_ends_in_sight_with_few_rows_made(self):
        self.open(named("deep", "1500"), "--metric", "cells")
        self.page.press(TOP_DOWN)
        self.page.click("#hot")
        self.assertGreater(self.selected()["level"], 3000)
        self.assertLess(len(self.rows()), 40)
        self.assertLess(self.page.each("[aria-selected=true] .swatch", "x.getBoundingClientRect().x")[0], 400)

    def test_search_counts_and_visits_matches_and_narrows_the_flat_table(self):
        self.open(cuda(), "--metric", "launches")
        values = sorted((x["metrics"]["launches"] for x in cuda().json()["nodes"] if x["name"] == "axpy"), reverse=True)
        self.page.press(TOP_DOWN, "/", *"AXpy")
        self.assertIn(f"{len(values)} matches · {sum(values)} ", self.page.text("#found"))
        for value in not_empty(values):
            self.page.press("Enter")
            self.assertEqual((self.selected()["name"], self.selected()["values"][0]), ("axpy", value))
        self.page.press("ArrowDown", FLAT)
        self.assertEqual([(x["name"], x["values"][0]) for x in self.rows()], [("axpy", sum(values))])


class Flame(PageTest):
    def test_the_page_opens_on_the_hot_path_and_its_line(self):
        self.open(cuda())
        nodes = cuda().json()["nodes"]
        hottest = nodes[:[x["kind"] for x in nodes].index("kernel") + 1]
        self.assertEqual(self.path(), [x["name"] for x in hottest])
        self.assertIn([place(x) for x in hottest if "file" in x][-1], self.page.text("#place"))

    def test_keys_and_clicks_move_and_zoom(self):
        self.open(cuda())
        nodes = cuda().json()["nodes"]
        fork = next(x for x in nodes if sum(y["parent"] == x["id"] and "device_ns" in y["metrics"] for y in nodes) > 1)
        first, second = [x for x in nodes if x["parent"] == fork["id"]][:2]
        self.page.press("Home", *["ArrowDown"] * (nodes.index(first) + 1), "ArrowRight")
        self.assertRegex(self.page.text(".spoken"), f"^{re.escape(second['name'])}, .*, {place(second)}$")
        whole = self.pixels()
        self.page.press("Enter")
        self.assertNotEqual(self.pixels(), whole)
        self.page.press("Escape")
        self.assertEqual(self.pixels(), whole)
        self.page.click("canvas", 20, 50)
        self.assertEqual(self.path(), ["main"])
        self.page.press("h")
        self.assertEqual(self.path(), [x["name"] for x in nodes[:[x["kind"] for x in nodes].index("kernel") + 1]])

    def test_a_minimum_says_why_it_has_none(self):
        self.open(cuda(), "--metric", "kernel_min_ns")
        self.assertIn("does not add up", self.page.text(".spoken"))


class Answers(PageTest):
    def test_memory_is_the_reports(self):
        self.open(faults())
        self.page.press(MEMORY)
        view = faults().json("--view", "memory")
        expected = [[x["bytes"], x["count"]] for x in view["failed"]]
        expected += [[x[key] for key in ("peak_bytes", "live_bytes", "allocs", "reallocs", "alloc_bytes")]
                     for pool in view["memory"] for x in pool["allocations"]]
        expected += [[x["bytes"], x["ns"]] for x in view["transfers"]]
        self.assertEqual(self.numbers(), expected)
        self.page.press("End")
        self.assertIn(place(view["transfers"][-1]["place"]), self.page.text("#place"))

    def test_each_finding_leads_to_its_line_and_its_row(self):
        findings = major_findings()
        lines = (SOURCE / "examples/faults_opencl.c").read_text().splitlines()
        self.assertGreater(len(findings), 2)
        for options in (), ("--all",):
            self.open(faults(), *options)
            self.assertEqual(self.page.text("#tab-5 .badge"), str(len(findings)))
            self.page.press(ADVICE)
            for finding in findings:
                self.assertIn(finding["evidence"] + "Remedy: " + finding["remedy"], self.page.text(".item:focus"))
                self.assertEqual(self.page.each("#inspector", "x.hidden"), ["place" not in finding])
                if "place" in finding:
                    self.assertEqual(self.line(), lines[finding["place"]["line"] - 1])
                    self.page.press("Enter")
                    self.assertEqual(self.selected()["name"], self.path()[-1])
                    self.assertIn(finding["place"]["call"], self.path())
                self.page.press(ADVICE, "ArrowDown")

    def test_a_cut_tree_keeps_the_findings(self):
        findings = major_findings()
        self.open(faults(), "--depth", "1")
        self.page.press(ADVICE, *["ArrowDown"] * ["place" in x for x in findings].index(True))
        self.assertEqual(self.page.each(".finding > p:first-of-type"), [x["evidence"] for x in findings])
        self.assertEqual(self.path(), ["main"])


class Time(PageTest):
    def test_the_header_has_the_wall_time_the_waiting_and_each_devices_busy_time(self):
        for profile, count in (faults(), 1), (record_cuda("two_devices"), 2):
            self.open(profile)
            report = profile.json()
            figures = dict(zip(self.page.each("#totals dt"), self.numbers("#totals dd")))
            self.assertEqual((figures["Wall time"], figures.get("Waiting", [0])),
                             ([report["wall_ns"]], [report["totals"]["gpu_blocked_ns"]]))
            shares = self.page.each("#busy b", "parseFloat(x.textContent.replace('<', ''))")
            plots = self.page.each("#busy .plot", "[...x.children].map(y => parseFloat(y.title.replace('<', '')))")
            self.assertEqual((len(shares), len(report["devices"])), (count, count))
            for share, plot, device in zip(shares, plots, report["devices"]):
                for shown, exact in zip([share, *plot], [device["busy_share"], *device["utilisation"]], strict=True):
                    self.assertAlmostEqual(shown, 100 * exact, delta=0.11)
        self.page.click("#busy")
        self.assertEqual((self.page.text("[role=tab][aria-selected=true]"), len(self.page.each(".pane .plot"))), ("Idle", 2))

    def test_the_idle_table_is_the_reports_and_each_cause_leads_to_its_line(self):
        view = faults().json("--view", "idle")
        self.open(faults())
        self.page.press(IDLE)
        self.assertEqual(sum(sum(self.numbers(".pane dd"), [])), view["time"]["whole_ns"])
        self.assertEqual(self.numbers(), [[x["ns"], x["gaps"], x["host_late_ns"]] for x in not_empty(view["causes"])])
        for cause in view["causes"]:
            self.assertEqual(self.page.text(".item:focus td:first-child"), cause["text"])
            self.assertIn(place(cause["after"]) + " ", self.page.text("#place"))
            self.page.press("ArrowDown")
        self.page.press("Home", "Enter")
        self.assertEqual(self.page.each("#metric", "x.value"), ["gpu_idle_ns"])
        self.assertIn(view["causes"][0]["after"]["place"]["call"], self.path())

    def test_the_kernel_table_is_the_reports(self):
        for profile, sizes in (cuda(), "120 with grid 2, block 32"), (faults(), "global "):
            self.open(profile)
            self.page.press(KERNELS)
            expected = {}
            for x in profile.json("--view", "kernels")["kernels"]:
                usual = x.get("steady", {**x, **x["metrics"], "max_ns": x["metrics"]["kernel_max_ns"]})
                expected[x["name"]] = [*(usual[key] for key in ("kernel_ns", "launches", "median_ns", "p99_ns", "max_ns")),
                                       x["first_launch_ns"]]
            self.assertEqual(dict(zip(self.page.each(".item .clip"), self.numbers())), not_empty(expected))
            self.assertIn(sizes, self.page.text(".item:focus"))
            self.assertEqual(self.path()[-1], self.page.text(".item:focus .clip"))

    def test_a_slow_first_launch_is_set_apart_and_a_kernels_name_stays_text(self):
        name, launches = "<img/src=x>", fresh("launches")
        times = [(name, 2100_000_000)] + [(name, 20)] * 9 + [("gemm", 5000)] * 2
        launches.write_text("".join(f"{kernel} {time.monotonic_ns()} {ns} \n" for kernel, ns in times))
        with launches.open() as stdin:
            self.open(record(driver_build("test/analysis/timed_launches.c", *pkg_config()), env=on_standin(), stdin=stdin))
        self.page.press(KERNELS)
        self.assertEqual((self.page.each(".item .clip"), self.numbers()[1], self.page.each(".apart small")),
                         (["gemm", name], [180, 9, 20, 20, 20, 2100_000_000], ["set apart"]))

    def test_an_older_profile_has_no_plot_and_no_percentiles(self):
        self.open(Profile(SOURCE / "test/fixtures/version1.gpucct"))
        self.page.press(IDLE)
        self.assertIn("has no busy time", self.page.text(".pane"))
        self.assertEqual(self.page.each(".plot"), [])
        self.page.press(KERNELS)
        self.assertRegex(" ".join(self.page.each(".item:focus td.number")), r"^\S+ \S+ \S+% \d+   \S+ \S+ $")


class Texts(PageTest):
    def test_names_stay_text(self):
        self.open(named("each"), "--metric", "cells")
        self.page.press(FLAT, "Home")
        shown = set()
        for _ in self.rows():
            shown.add(self.page.text("#values h3"))
            self.page.press("ArrowDown")
        self.assertEqual(shown, {*NAMES.values(), "main", "descend"})
        for key in FLAME, TOP_DOWN, BOTTOM_UP, MEMORY, ADVICE, SUMMARY, KERNELS, IDLE:
            self.page.press(key, "h")
            self.assertEqual(self.page.each("script, img", "x.tagName"), ["SCRIPT"] * 2)
        self.assertIn("Größe", self.file.read_text(encoding="utf-8"))

    def test_only_the_source_around_calls_is_there_and_it_stays_text(self):
        source = fresh("<!--<b>.c")
        source.write_bytes(
            b"#include <gpucct/gpucct.h>\n#include <signal.h>\n// far before\n// the first line shown\n"
            b"int main(void) {\n// </script><img src=x> \xff\r\n// " + b"long" * 50000 + b"\n"
            b'int m = gpucct_metric_define(&(gpucct_metric_t){sizeof(gpucct_metric_t), "m", "</script>"});\n'
            b"void work(int);\n\twork(m);\n" + b"\n" * 6 + b"// far after\n" + b"\n" * 9 +
            b"raise(SIGKILL); }\nvoid work(int m) { gpucct_metric_add(gpucct_context(), m, 3); }\n")
        profile = linked(build("gcc", "-g", source, *pkg_config()), MARKUP[0], status=-9)
        self.open(profile)
        lines = self.page.each("#source td:last-child")
        self.assertEqual((lines[0], lines[2], len(lines[3]), self.line(), len(lines)),
                         ("// the first line shown", "// </script><img src=x> \\xff", 399, " " * 8 + "work(m);", 13))
        self.assertNotRegex(self.file.read_text(encoding="utf-8"), "// far (before|after)")
        self.assertIn("<!--<b>.c:10", self.page.text("#place"))
        self.assertIn(MARKUP[0], self.page.text("h1"))
        self.assertEqual(self.page.text("#caveat"), "Incomplete")
        self.page.click("#caveat")
        self.assertIn("1 of 1 process did not finish", self.page.text(".notice"))

        source.unlink()
        os.mkfifo(source)
        self.open(profile, "--all")
        self.assertIn("could not be read", self.page.text("#source"))

    def test_a_call_without_a_line_borrows_none(self):
        source = fresh("lineless.c")
        source.write_text('#include "test/support/programs/kernel_setup.h"\nint main(void) {\npthread_t thread;\nopen_kernel();\nLAUNCH();\n'
                          'pthread_create(&thread, 0, (void *(*)(void *))clFinish, queue);\npthread_join(thread, 0);\n}\n')
        self.open(record(build("gcc", "-g", "-include", "pthread.h", source, "-lOpenCL")),
                  "--metric", "operations")
        self.page.press(TOP_DOWN, "End")
        self.assertEqual(self.path()[0], "clFinish")
        self.assertIn("No line is known", self.page.text("#source"))


class Whole(PageTest):
    def test_the_summary_has_the_totals_and_losses(self):
        profile = named("deep", "2100")
        self.open(profile)
        self.page.press(SUMMARY)
        self.assertEqual(dict(self.page.each(".pane tr", "[x.cells[0].textContent, +x.querySelector('data').value]")),
                         {name: total for name, total in profile.json()["totals"].items() if total})
        self.assertIn(f"{profile.losses()['partial_unwinds']} partial unwinds", self.page.text(".notice"))

    def test_tab_reaches_every_control_with_a_visible_focus_and_a_role(self):
        self.open(cuda())
        self.page.click("#command")
        reached = []
        for _ in range(10):
            self.page.press("Tab")
            reached += self.page.each(":focus", "[x.id || x.role, getComputedStyle(x).outlineStyle]")
        self.assertEqual(reached, [[x, "solid"] for x in
                                   "tab-0 metric search hot all theme application path source values".split()])
        self.page.click("#tab-0")
        self.page.press("ArrowRight")
        roles = {(x["role"]["value"], x.get("name", {}).get("value"))
                 for x in self.page.call("Accessibility.getFullAXTree")["nodes"] if "role" in x}
        self.assertLessEqual({("tabpanel", "Top-down"), ("treegrid", "Top-down"), ("rowheader", "main")}, roles)

    def test_it_is_light_or_dark_as_the_system_is_until_switched(self):
        def is_light():
            return self.page.each("body", "getComputedStyle(x).backgroundColor") == ["rgb(255, 255, 255)"]
        for scheme in "light", "dark":
            self.open(cuda(), scheme=scheme)
            before = is_light(), self.pixels()
            self.page.click("#theme")
            self.assertEqual((before[0], is_light()), (scheme == "light", scheme == "dark"))
            self.assertNotEqual(self.pixels(), before[1])

    def test_its_policy_refuses_even_a_file_beside_it(self):
        self.open(cuda())
        image = self.file.with_name("image.png")
        image.write_bytes(self.page.screenshot())
        self.assertFalse(self.page.value(f"""new Promise(done => Object.assign(new Image(),
            {{onload: () => done(true), onerror: () => done(false), src: {json.dumps(image.as_uri())}}}))"""))
        self.open(cuda())

    def test_it_is_named_after_the_run_and_replaces_only_its_like(self):
        self.open(cuda())
        file = fresh("profile.html")
        again = functools.partial(gpucct, "export", cuda().directory, "--format", "html", cwd=file.parent)
        again()
        again()
        self.assertEqual(file.read_bytes(), self.file.read_bytes())
        file.write_text("<!DOCTYPE html>\n<p>mine")
        again(status=2)
        self.assertIn("mine", file.read_text())


main()
