"""Words, counts, sizes, times and yes/no, as people type them into options and variables."""

import unittest

from steps import run_steps, program
from harness import LIBDIR, execute, fresh, gpucct, main, need, need_part, record
from standin import on_standin
from workloads import CUDA, TWO_WAYS, run_workload

YES = "1", "yes", "Y", " TRUE ", "On\r", "enabled\n"
NO = "0", "0\r", " no", "N", "False\r\n", "OFF ", "disabled", "", " ", "\r"
UNCLEAR = "2", "00", "-1", "never", "none", "yes please", "${FORCE}", "'1'"


def launched(*options, env=None, **keywords):
    return record(program(), "launch", "k", options=options, env={**on_standin(), **(env or {})}, **keywords)


class YesAndNo(unittest.TestCase):
    def test_only_a_clear_yes_removes_another_run(self):
        for value in YES + NO + UNCLEAR:
            for launcher in (), ("run", "--"):
                with self.subTest(value=value, launcher=launcher):
                    directory = run_steps("launch", "k").directory
                    [file] = directory.glob("*.gpucct")
                    env = {**on_standin(), "GPUCCT_OUTPUT": directory, "GPUCCT_FORCE": value}
                    said = (gpucct if launcher else execute)(*launcher, program(), "launch", "k", env=env, status=None).stderr
                    self.assertEqual(file.exists(), value not in YES)
                    self.assertEqual("GPUCCT_FORCE" in said and "1, yes, true or on" in said, value in UNCLEAR, said)

    def test_the_other_switches(self):
        for value, status in ("Yes\r", 0), ("off\r", 2), ("maybe", 2):
            gpucct("export", run_steps("launch", "k", env={"GPUCCT_TRACE": value}).directory, "--format", "perfetto", status=status)
        for name in "GPUCCT_TRACE", "GPUCCT_UNIFIED_MEMORY":
            self.assertIn(f"{name} cannot be 'maybe'", launched(env={name: "maybe"}, status=2).result.stderr)
        launched("--cuda", "sanitizer", env={"GPUCCT_UNIFIED_MEMORY": "0\r"})


class Amounts(unittest.TestCase):
    def test_counts(self):
        for text, count in ("100", 100), (" +100\r\n", 100), ("0.1K", 100), ("1e2", 100), ("1,000", 1000), ("1 k", 1000):
            for way in CUDA, TWO_WAYS[1]:
                run = run_workload(way, "paths", 200, options={"max-contexts": text})
                self.assertIn(f"limit of {count} contexts", run.warnings[0])
        for text in "10M", "10m", "1G", "10_000_000", "10 000 000", "1.5E+6":
            launched("--max-contexts", text)
        for text in "1.0001k", "1,5", "0,500", "1,0000", "1.1G", "10MB", "1e", "1e999", "0x10", ".", "nan", "1 0", "1" + "0" * 40:
            self.assertIn("such as 500000", launched("--max-contexts", text, status=2).result.stderr, text)

    def test_times(self):
        for text, ms in (("2", 2000), ("0.29", 290), (".5S\r", 500), ("250 MS", 250), ("1e-2", 10), ("20000us", 20),
                         ("2 min", 120000), ("1.5m", 90000), ("1 Hour", 3600000), ("1d", 86400000)):
            for run in (launched("--stage", fresh(), "--stage-period", text),
                        run_steps("launch", "k", env={"GPUCCT_STAGE": fresh(), "GPUCCT_STAGE_PERIOD": text})):
                self.assertEqual(run.json()["staging"][0]["period_ms"], ms, text)
            gpucct("top", run.directory, "--interval", text)
        for text in "9ms", "25h", "1,5", "-1", "s", "1ss", "inf", "5 KB":
            self.assertIn("such as 0.5", launched("--stage-period", text, status=2).result.stderr)
            self.assertIn("such as 0.5", gpucct("top", run.directory, "--interval", text, status=2).stderr)

    def test_sizes(self):
        for text, size in ("8 kib\r", 8192), ("8,192 Bytes", 8192), ("1e4", 10000):
            run = run_workload(TWO_WAYS[1], "rounds", 200, options={"trace": "yes", "trace-limit": text})
            self.assertIn(f"limit of {size} bytes", run.warnings[0])


class Words(unittest.TestCase):
    def test_of_a_run(self):
        env = {"GPUCCT_CUDA": " Sanitizer\r", "GPUCCT_UNWINDER": "LibUnwind\r\n", "GPUCCT_PAPI": "No\r"}
        for run in run_steps("launch", "k", env=env), launched(env=env), launched("--cuda", "SANITIZER ", "--unwinder", " Fast"):
            self.assertEqual(run.result.stderr, "")
            totals = run.json()["totals"]
            self.assertEqual((totals["launches"], "kernel_ns" in totals), (1, False))
        self.assertIn("GPUCCT_CUDA=cuptii\\x0d is not", run_steps(env={"GPUCCT_CUDA": "cuptii\r"}).result.stderr)

    def test_of_the_readers(self):
        run = run_steps("launch", "k", "metric", "Cells")
        self.assertEqual(run.json("--view", " Flat\r", "--metric", "LAUNCHES\r\n", "--depth", "2\r", "--thread", " 0 - 3\r"),
                         run.json("--view", "flat", "--metric", "launches", "--depth", "2", "--thread", "0-3"))
        self.assertEqual(gpucct("Export", run.directory, "--format", "Folded\r", "--metric", " cells").stdout, "main 1\n")
        self.assertEqual(run.events("--metric", "Launches"), run.events("--metric", "launches"))
        self.assertIn('"Cells"', gpucct("top", run.directory, "--json", "--metric", "CELLS", "-n", "1\r").stdout)
        self.assertIn("passed Cells:", gpucct("diff", run.directory, run.directory, "--metric", "Copies",
                                              "--fail-on", "Launches:0,cells:0\r").stdout)

    def test_lists_of_a_preload(self):
        need_part("SDE")
        need("papi_command_line")
        env = {"LD_PRELOAD": LIBDIR / "libgpucct-papi.so", "GPUCCT_PROFILE": run_steps("launch", "k").directory}
        read = lambda threads: execute("papi_command_line", "sde:::gpucct::launches", status=None,
                                       env={**env, "GPUCCT_THREADS": threads})
        self.assertRegex(read("0 - 3\r").stdout, r"launches :\s+1\b")
        self.assertIn("'all' is no list of numbers", read("all").stderr)

    def test_metrics_that_differ_only_in_case_stay_apart(self):
        run = run_steps("metric", "cells", "metric", "Cells", "metric", "Cells")
        self.assertEqual([run.folded(name) for name in ("cells", "Cells")], [{"main": 1}, {"main": 2}])
        gpucct("report", run.directory, "--metric", "CELLS", status=2)
        for command in ("report",), ("diff", run.directory):
            self.assertIn("given twice", gpucct(*command, run.directory, "--metric", "cells", "--metric", "Cells", status=2).stderr)


class Repeats(unittest.TestCase):
    def test_lists_add_up(self):
        job = fresh("job.gpucct")
        gpucct("merge", "-o", job, *(run_steps(*["launch", "k"] * 2 ** rank, env={"GPUCCT_RUN_ID": "job", "PMI_RANK": rank}).directory
                                     for rank in range(3)))
        ranks = "--rank", "0", "--rank", "2"
        self.assertIn(" 5\n", gpucct("export", job, "--format", "folded", *ranks, "--thread", "0", "--thread", "7").stdout)
        self.assertIn("launches\t5\t", gpucct("events", job, *ranks).stdout)
        gpucct("merge", "-o", part := fresh("part.gpucct"), job, *ranks)
        self.assertIn("launches\t5\t", gpucct("events", part).stdout)
        for lists in ("x", "0"), ("0", ""), ("0", "1", "3-2"):
            self.assertIn("no list of numbers", gpucct("report", job, *(f"--rank={x}" for x in lists), status=2).stderr)

    def test_any_other_second_value_is_refused(self):
        run, first, second = run_steps("launch", "k").directory, fresh(), fresh()
        for option, *words in (("view", "report", run, "--view", "tree", "--view=flat"),
                               ("metric", "events", run, "--metric", "launches", "--met", "copies"),
                               ("depth", "diff", run, run, "--depth", "1", "--depth", "2"),
                               ("format", "export", run, "--format", "csv", "--format", "dot"),
                               ("iterations", "top", run, "-n1", "--iterations", "2"),
                               ("output", "merge", "-o", first, "--output", second, run),
                               ("output", "run", "-o", first, "-o", second, "true"),
                               ("cuda", "run", "-o", first, "--cuda", "off", "--cuda", "cupti", "true")):
            self.assertIn(f"--{option} is given twice", gpucct(*words, status=2).stderr)
        self.assertFalse(first.exists() or second.exists())
        gpucct("report", run, "--view", "flat", "--view", "flat", "--all", "--all")

    def test_another_spelling_is_no_second_value(self):
        run = run_steps("launch", "k").directory
        gpucct("report", run, "--metric", "launches", "--metric", "LAUNCHES\r", "--view", " Flat", "--view=flat",
               "--depth", "1k", "--depth", "1000")
        gpucct("run", "-o", fresh(), "--cuda=off", "--cuda=OFF", "--trace-limit=1M", "--trace-limit=1024k",
               "--stage-period=60", "--stage-period=1min", "true")
        lower = fresh("out")
        self.assertIn("given twice", gpucct("merge", "-o", lower, "-o", lower.with_name("OUT"), run, status=2).stderr)

    def test_an_option_comes_before_its_variable(self):
        self.assertIn("kernel_ns", launched("--cuda", "cupti", env={"GPUCCT_CUDA": "sanitizer"}).json()["totals"])

    def test_bad_options_are_explained(self):
        for word, cause in ("--force=no", "--force takes no value"), ("--trcae", "the nearest is --trace,"), ("-x", "option -x"):
            self.assertIn(cause, gpucct("run", word, "true", status=2).stderr)


main()
