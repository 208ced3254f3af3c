"""However a program ends, gpucct changes neither its output nor its status, and keeps its calls."""

import os
import random
import time
from signal import SIGABRT, SIGINT, SIGKILL, SIGSEGV, SIGTERM

from harness import main
from matrix import ALL_DRIVERS, WAYS, Matrix, Program, Run

ENDINGS = Program("endings.c")
LANGUAGES = Program("languages.cpp", "-std=c++20", "-fopenmp")
WORK = {"main;work": 10}


class Orderly(Matrix):
    def test_return(self):
        self.compare(ENDINGS, "work", status=7, paths=WORK, drivers=ALL_DRIVERS)

    def test_exit_from_another_thread_while_launches_go_on(self):
        self.compare(ENDINGS, "work", "launch_beside", "exit_from_thread", "launch_for_ever", status=3, untimed=True,
                     drivers=ALL_DRIVERS)

    def test_exit_with_a_cancellation_pending(self):
        self.compare(ENDINGS, "work", "exit_with_cancellation_pending", status=3)

    def test_work_after_the_main_thread_has_ended(self):
        self.compare(ENDINGS, "end_main_thread", status=3, paths={"work_after;work": 10})

    def test_exit_handlers_from_before_and_after_the_drivers_start(self):
        self.compare(ENDINGS, "work_at_exit", "gpu_open", "work_at_exit", "work", "work_at_exit", status=7,
                     paths={**WORK, "(.*;)?in_exit_handler;work": 30})

    def test_static_destructors(self):
        self.compare(LANGUAGES, "gpu_open", "static_destructor", "gpu_launch", "gpu_wait",
                     paths={"main": 1, "(.*;)?guard::~guard": 1})

    def test_the_first_call_comes_from_the_last_destructor(self):
        self.compare(ENDINGS, "gpu_open", "work_at_unload", status=7, paths={"(.*;)?in_library_destructor;work": 10})


class Sudden(Matrix):
    def expect(self, *words, status):
        self.compare(ENDINGS, "work", "flush", "work", *words, status=status, complete=False, untimed=True)

    def test_exit_without_handlers(self):
        self.expect("exit_at_once", status=4)
        self.expect("exit_quickly", status=5)

    def test_abort(self):
        self.expect("abort", status=-SIGABRT)

    def test_a_crash(self):
        self.expect("crash", status=-SIGSEGV)

    def test_exec(self):
        self.compare(ENDINGS, "work", "exec", ENDINGS, "work", status=7, paths={"main;work": 20}, processes=2,
                     complete=False, untimed=True)

    def test_signals_without_a_handler(self):
        for number in SIGINT, SIGTERM:
            self.expect("launch_beside", "signal_group", int(number), "hang", status=-number)

    def test_a_handler_that_raises_the_signal_again(self):
        self.expect("handle_by_reraising", "signal_group", int(SIGTERM), "hang", status=-SIGTERM)


class Handled(Matrix):
    def test_a_handler_that_lets_the_program_finish(self):
        self.compare(ENDINGS, "handle_by_noting", "work", "signal_group", int(SIGINT), "await_note",
                     "signal_group", int(SIGTERM), "await_note", "work", status=7)

    def test_a_handler_that_exits(self):
        for number in SIGINT, SIGTERM:
            self.compare(ENDINGS, "work", "handle_by_exit", "signal_group", int(number), "hang", status=number)

    def test_a_handler_that_exits_while_cupti_holds_its_lock(self):
        run = Run("cupti", "launched", [ENDINGS, "handle_by_exit", "work"], {"STANDIN": "interrupt=5"})
        self.assertEqual(run.finish(), (SIGINT, "", "gpucct: the last device times are lost: CUPTI did not finish a flush\n"))
        self.assertEqual(run.begun_and_returned(), (5, 4))
        self.check_counts(run, untimed=True)

    def test_no_thread_that_gpucct_brings_takes_a_signal(self):
        self.compare(ENDINGS, "work", "take_blocked_signal", status=7, drivers=["cupti"])


class Killed(Matrix):
    def kill_after(self, seconds, early, driver, way):
        """Two processes of two threads. The delay starts after the first launch, or if `early` before it."""
        run = Run(driver, way, [ENDINGS, "split", "gpu_open", "say_ready", "launch_beside", "launch_for_ever"])
        os.read(run.process.stdout.fileno(), 1)
        while not early and run.begun_and_returned()[1] == 0 and run.process.poll() is None:
            time.sleep(0.001)
        time.sleep(seconds)
        run.kill()
        self.assertEqual(run.finish()[::2], (-SIGKILL, ""))
        profiles = list(run.directory.glob("*.gpucct"))
        if profiles:
            self.check_counts(run, complete=False, processes=len(profiles), untimed=True)
        else:
            self.assertEqual(run.begun_and_returned()[1], 0)
        return run.begun_and_returned()[1]

    def test_at_random_moments(self):
        chance = random.Random(1)
        returned = []
        for kill in range(int(os.environ.get("TEST_KILLS", 12))):
            case = 10 ** chance.uniform(-3.7, -1.3), chance.random() < 0.25, ALL_DRIVERS[kill % 3], WAYS[kill % 2]
            with self.subTest(kill=kill, case=case):
                returned.append(self.kill_after(*case))
        print(f"# {len(returned)} kills: {returned.count(0)} before any launch had returned, "
              f"and up to {max(returned)} launches in the others")


main()
