"""`gpucct top` beside a program of known pace: as snapshots, and in a terminal."""

import json
import os
import re
import shlex
import signal
import subprocess
import unittest
from pathlib import Path

from harness import GPUCCT, environment, execute, fresh, gpucct, main, need, opencl_build, record, stacks, until
from instrumentation import plain_only
from standin import driver_build, on_standin


def snapshots(directory, *options, interval="0.05", **keywords):
    text = gpucct("top", directory, "--json", "--interval", interval, *options, **keywords).stdout
    return [json.loads(line) for line in text.splitlines()]


class WithJob(unittest.TestCase):
    def setUp(self):
        self.directory = fresh()

    def start_job(self, program="paced.c"):
        job = subprocess.Popen([GPUCCT, "run", "-o", self.directory, "--", opencl_build(program)],
                               stdin=subprocess.PIPE, bufsize=0, env=environment({"GPUCCT_RUN_ID": "paced"}))
        self.addCleanup(lambda: (job.kill(), job.communicate()))
        return job


class Snapshots(WithJob):
    def test_rates_follow_the_pace(self):
        job = self.start_job()
        until(lambda: snapshots(self.directory, status=None)[0]["totals"].get("copy_bytes"))
        first, second = snapshots(self.directory, "--iterations", "2", "--flat", interval="300ms")
        self.assertEqual((second["state"], second["processes"]["running"]), ("running", 1))
        self.assertGreaterEqual(second["seconds"], 0.3)
        made = {node["name"]: round(node["rates"].get("launches", 0) * second["seconds"])
                for node in second["nodes"]}
        fast, slow = made["bump in fast"], made["bump in slow"]
        self.assertEqual(fast + slow, second["totals"]["launches"] - first["totals"]["launches"])
        self.assertTrue(0 < slow <= 100 * second["seconds"] + 2, slow)
        self.assertAlmostEqual(fast, 3 * slow, delta=6)
        self.assertEqual(second["totals"]["live_bytes"], 1024)
        until(lambda: 0 < snapshots(self.directory, interval="300ms")[0].get("busy_share", 0) < 1)

        text = gpucct("top", self.directory, "--interval", "0.05").stdout
        self.assertEqual((text.count("rates over"), text.count("\033")), (1, 0))
        with subprocess.Popen([GPUCCT, "top", self.directory, "--json", "--interval", "0.05", "--iterations", "0"],
                              stdout=subprocess.PIPE) as top:
            top.stdout.readline()
            job.stdin.close()
            job.stdin = None
            last = json.loads(top.stdout.readlines()[-1])
        totals = json.loads(gpucct("report", self.directory, "--json").stdout)["totals"]
        self.assertEqual((last["state"], last["totals"]), ("finished", {x: totals[x] for x in last["totals"]}))

    def test_work_in_flight_leaves_the_busy_share_unknown(self):
        job = self.start_job("held.c")
        until(lambda: snapshots(self.directory, status=None)[0]["totals"].get("launches") == 2)
        self.assertIn("; busy unknown;", gpucct("top", self.directory, "--interval", "2.1").stdout)
        job.stdin.write(b"\n")
        until(lambda: snapshots(self.directory, interval="2.1")[0].get("busy_share") == 0)

    def test_a_fill_without_a_time_is_not_in_flight(self):
        job = subprocess.Popen([GPUCCT, "run", "-o", self.directory, "--", driver_build("test/cli/unrecorded_fill.c")],
                               stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment(on_standin()))
        self.addCleanup(job.communicate)
        job.stdout.readline()
        self.assertEqual(json.loads(gpucct("report", self.directory, "--json").stdout)["totals"]["memsets"], 1)
        until(lambda: snapshots(self.directory, interval="2.1")[0].get("busy_share") == 0)
        self.assertIn("1  operations untimed", gpucct("report", self.directory).stdout)

    def test_no_profile_and_bad_usage(self):
        self.assertEqual([x["state"] for x in snapshots(self.directory, "--iterations", "2", status=2)],
                         ["waiting"] * 2)
        run = record(stacks(), "deep", "3").directory
        for options, words in ((("--interval", "0"), "--interval needs"), (("--interval", "nan"), "--interval needs"),
                               (("-n", "-1"), "--iterations needs"), (("--metric", "sync"), "is syncs"),
                               (("--focus", "recurze"), "is recurse")):
            self.assertIn(words, gpucct("top", run, *options, status=2).stderr)
        self.assertEqual([x["name"] for x in snapshots(run, "--depth", "1")[0]["nodes"]], ["main"])

    @plain_only("it is slow, and others run the same code")
    def test_a_large_tree_gives_a_short_snapshot(self):
        text = gpucct("top", record(stacks(), "wide", "16").directory, "--metric", "syncs").stdout
        self.assertRegex(text, r"98,304 +main\n")
        self.assertRegex(text, r"and \d{3},\d{3} more lines")
        self.assertLess(text.count("\n"), 50)


class InTerminal(WithJob):
    def setUp(self):
        super().setUp()
        need("tmux", "bash")
        self.socket = fresh("tmux")
        self.tmux("-f", os.devnull, "new-session", "-d", "-x", 100, "-y", 24,
                  "env -u NO_COLOR PS1='ready$ ' HISTFILE= bash --norc --noediting")
        self.addCleanup(self.tmux, "kill-server")
        self.shows(r"ready\$")

    def tmux(self, *words):
        return execute("tmux", "-S", self.socket, *words, env={"SHELL": "/bin/sh"}).stdout

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def screen(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def shows(self, pattern):
        return until(lambda: re.search(pattern, self.screen()), lambda: f"{pattern}\n{self.screen()}")

    def start_top(self, before=""):
        self.press(before + shlex.join([str(GPUCCT), "top", str(self.directory), "--interval", "0.1"]), "Enter")
        self.shows("q quit")

    def state(self):
        terminal, *modes = self.tmux("display", "-p", "#{pane_tty} #{alternate_on} #{cursor_flag} #{wrap_flag}").split()
        return modes, execute("stty", "-g", "-F", terminal).stdout

    def test_a_job_from_before_its_start_to_its_death(self):
        self.start_top()
        self.shows("waiting for a profile")
        self.press("Down", "Left", "Enter", "f", "f")
        job = self.start_job()
        self.shows(r"1 running[\s\S]*rates over[\s\S]*clEnqueueReadBuffer")
        self.assertIn("\033[36m", self.screen("-e"))
        self.press("l")
        self.shows(r"\*launch/s[\s\S]*fast  paced.c:\d+[\s\S]*slow")
        self.press("c")
        self.shows(r"\*copied/s.*\n.*main\n.*slow")
        self.press("m", "Down", "Left")
        self.shows(r"\n>.* 1.00 KiB .*\+ open_kernel")
        self.assertNotIn("clCreateBuffer", self.screen())
        job.stdin.write(b"\n")
        self.shows(r"\+ open_kernel[\s\S]*late")
        self.press("Right")
        self.shows("clCreateBuffer")
        self.press("f", "l")
        self.shows(r"\n>.*bump in fast  paced.c:\d+\n.*bump in slow")

        self.press("p")
        self.shows("PAUSED")
        second = self.start_job()
        until(lambda: snapshots(self.directory)[0]["processes"]["running"] == 2)
        self.assertIn("1 running", self.screen())
        self.press("p")
        self.shows("2 running")

        self.tmux("resize-window", "-x", 70, "-y", 8)
        self.shows(r"^running.*\n(.*\n){6}q quit.*\n$")
        self.press("End")
        self.shows(r"\n>.*\nq quit")
        self.tmux("resize-window", "-x", 1, "-y", 1)
        self.press("Home")
        self.tmux("resize-window", "-x", 40, "-y", 3)
        self.shows(r"^running  processes: 2 running, 0 finish\n \*launch/s  call, and where\n>.* bump in fast  paced.c:\d+\n$")
        self.tmux("resize-window", "-x", 70, "-y", 8)
        second.communicate()
        self.shows("1 running, 1 finished")
        job.kill()
        self.shows(r"^killed.*0 running, 1 finished, 1 gone.*\ntotals since the start")

    def test_a_run_that_replaces_the_one_on_the_screen(self):
        self.directory = record(stacks(), "deep", "3").directory
        self.start_top()
        self.shows(r"^finished[\s\S]*recurse")
        self.press("Down")
        gpucct("run", "--force", "-o", self.directory, stacks(), "wide", "1")
        self.shows(r"^finished[\s\S]*fork_left")
        self.assertNotIn("recurse", self.screen())

    def test_an_unknown_terminal_gets_the_screen_and_a_dumb_one_a_snapshot(self):
        self.directory = record(stacks(), "deep", "3").directory
        for setting in "-u TERM", "TERM=nonesuch":
            self.start_top(f"env {setting} ")
            self.shows(r"^finished[\s\S]*recurse[\s\S]*q quit")
            self.press("q")
            until(lambda: "q quit" not in self.screen(), self.screen)
        self.press(f"TERM=dumb {shlex.join([str(GPUCCT), 'top', str(self.directory)])}; echo status $?", "Enter")
        self.shows(r"recurse[\s\S]*\nstatus 0\n")

    def test_keys_of_other_terminals_move_and_unknown_ones_do_nothing(self):
        self.directory = record(stacks(), "deep", "3").directory
        self.start_top("TERM=screen ")
        self.shows(r"\n>.* main\n")
        for unknown, end, home in ("\033[1;2Q", "\033OF", "\033[H"), ("\033Oq", "\033[4~", "\033OH"):
            self.press("-l", unknown + end)
            self.shows(r"\n>.*clFinish")
            self.press("-l", home)
            self.shows(r"\n>.* main\n")

    def test_the_screen_follows_the_window_and_not_the_environment(self):
        self.directory = fresh("größe")
        self.start_top("LC_ALL=C LINES=9 COLUMNS=50 ")
        self.shows(r"^waiting.*größe\n(.*\n){22}q quit.*p pause")

    def test_it_ends_when_the_terminal_goes(self):
        self.start_top("trap '' HUP; ")
        top = Path(f"/proc/{self.foreground()}/exe")
        self.tmux("respawn-pane", "-k", "cat")
        until(lambda: not top.exists())

    def foreground(self):
        shell = self.tmux("display", "-p", "#{pane_pid}").strip()
        return int(Path(f"/proc/{shell}/stat").read_text().rsplit(")", 1)[1].split()[5])

    def test_the_terminal_is_restored(self):
        self.directory = record(stacks(), "deep", "3").directory
        found = self.state()

        def send(number):
            os.kill(self.foreground(), number)

        for end, status in (lambda: self.press("q"), 0), (lambda: self.press("C-c"), 130), *(
                (lambda number=number: send(number), 128 + number)
                for number in (signal.SIGTERM, signal.SIGXCPU, signal.SIGBUS)):
            self.start_top("ulimit -c 0; NO_COLOR=1 ")
            self.shows(r"^finished[\s\S]*recurse")
            self.assertNotIn("\033", self.screen("-e"))
            self.assertNotEqual(self.state(), found)
            end()
            until(lambda: self.state() == found, self.state)
            self.press("echo status $?", "Enter")
            self.shows(f"status {status}\n")

        self.start_top()
        self.press("C-z")
        self.shows("Stopped")
        self.assertEqual(self.state(), found)
        self.press("fg", "Enter")
        self.shows("q quit")
        self.press("f")
        self.shows("clFinish in operation")

        send(signal.SIGSTOP)
        self.shows("Stopped")
        self.press("fg", "Enter")
        until(lambda: "Stopped" not in self.screen(), self.screen)
        self.press("f")
        self.shows("call path")


main()
