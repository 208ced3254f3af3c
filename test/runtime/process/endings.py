"""However a program ends, gpucct changes neither its output nor its status, and keeps its calls."""

import errno
import os
import random
import time
from signal import (SIGABRT, SIGALRM, SIGHUP, SIGINT, SIGKILL, SIGPIPE, SIGQUIT, SIGSEGV, SIGTERM, SIGUSR1, SIGUSR2,
                    SIGXCPU)

from emulator import emulate_shell
from harness import fresh, main, source_file
from instrumentation import PYTHON, native_only
from matrix import ALL_DRIVERS, WAYS, Matrix, Program, Run

ENDINGS = Program("endings.c")
LANGUAGES = Program("languages.cpp", "-std=c++20", "-fopenmp")
WORK = {"main;work": 10}
SA_RESETHAND = 1 << 31
ALL_WAYS = *WAYS, "through a library", "injected"
# Only CUPTI holds times back, and so loses them every time that it is not asked.
ON_CUPTI = {"drivers": ["cupti"], "ways": ["launched"]}
last_thread_is_seen = native_only("/proc does not show that the program's threads have ended")


def script_without_interpreter():
    script = fresh("script")
    script.write_text("#!/nowhere\n")
    script.chmod(0o755)
    return script


class Orderly(Matrix):
    def test_return(self):
        self.compare(ENDINGS, "work", status=7, paths=WORK, drivers=ALL_DRIVERS)

    def test_exit_from_another_thread_while_launches_go_on(self):
        self.compare(ENDINGS, "work", "launch_beside", "exit_from_thread", "launch_for_ever", status=3, untimed=True,
                     drivers=ALL_DRIVERS)

    def test_exit_with_a_cancellation_pending(self):
        self.compare(ENDINGS, "work", "exit_with_cancellation_pending", status=3)

    @native_only("the emulator fails an assertion of its own")
    def test_work_after_the_main_thread_has_ended(self):
        self.compare(ENDINGS, "end_main_thread", 0, 3, status=3, paths={"work_after;work": 10})

    @last_thread_is_seen
    def test_the_process_ends_with_the_programs_last_thread(self):
        self.compare(ENDINGS, "work", "work_at_exit", "exit_thread", drivers=["cupti"], ways=ALL_WAYS,
                     paths={**WORK, "in_exit_handler;work": 10})
        self.compare(ENDINGS, "work", "end_main_thread", 600, drivers=["cupti", "sanitizer"], ways=["launched"],
                     paths={**WORK, "work_after;work": 10})

    def test_exit_handlers_from_before_and_after_the_drivers_start(self):
        self.compare(ENDINGS, "work_at_exit", "gpu_open", "work_at_exit", "work", "work_at_exit", status=7,
                     paths={**WORK, "(.*;)?in_exit_handler;work": 30})

    def test_static_destructors(self):
        self.compare(LANGUAGES, "gpu_open", "static_destructor", "gpu_launch", "gpu_wait",
                     paths={"main": 1, "(.*;)?guard::~guard": 1})

    def test_the_first_call_comes_from_the_last_destructor(self):
        self.compare(ENDINGS, "gpu_open", "work_at_unload", status=7, paths={"(.*;)?in_library_destructor;work": 10})


class WithoutExitHandlers(Matrix):
    def test_exit_at_once(self):
        self.compare(ENDINGS, "work", "exit_at_once", status=4, ways=ALL_WAYS)
        self.compare(ENDINGS, "work", "exit_as_in_iso_c", status=4, drivers=ALL_DRIVERS, ways=["launched"])
        self.compare(ENDINGS, "work", "exit_at_once_at_exit", status=4, **ON_CUPTI)

    def test_quick_exit_and_its_handlers(self):
        self.compare(ENDINGS, "work_at_quick_exit", "work", "exit_quickly", status=5,
                     paths={**WORK, "(.*;)?in_exit_handler;work": 10})

    def test_the_parent_of_a_daemon(self):
        self.compare(ENDINGS, "work", "flush", "become_daemon", **ON_CUPTI)

    def test_exec(self):
        self.compare(ENDINGS, "work", "exec", ENDINGS, "work", status=7, paths={"main;work": 20}, processes=2)

    def test_the_profile_stays_open_after_a_failed_exec(self):
        self.compare(ENDINGS, "work", "fail_to_exec", script_without_interpreter(), errno.ENOENT, "work",
                     "raise_signal", int(SIGTERM), status=-SIGTERM, complete=False, drivers=["cupti"])

    def test_a_search_that_finds_nothing_costs_running_work_no_time(self):
        self.compare(ENDINGS, "launch", "fail_to_exec", "no-such-program", errno.ENOENT, "work", status=7,
                     env={"STANDIN": "slow"}, **ON_CUPTI)

    def test_the_ending_of_a_vfork_child_is_not_its_parents(self):
        self.compare(ENDINGS, "launch", "vfork_children", "work", "raise_signal", int(SIGTERM), status=-SIGTERM,
                     complete=False, env={"STANDIN": "slow"}, **ON_CUPTI)

    def test_from_a_signal_handler(self):
        self.compare(ENDINGS, "work", "handle_by_exit_at_once", "raise_signal", int(SIGTERM), status=SIGTERM)
        self.compare(ENDINGS, "work", "handle_by_exec", "raise_signal", int(SIGTERM), status=6, **ON_CUPTI)


class Staged(Matrix):
    def expect(self, *words, files_left=0, **keywords):
        """No periodic copy comes in time, so the ending's is the only one with the work."""
        stage = fresh("stage")
        self.compare(ENDINGS, "work", *words, env={"GPUCCT_STAGE": stage, "GPUCCT_STAGE_PERIOD": 3600}, **ON_CUPTI,
                     **keywords)
        self.assertEqual(len(list(stage.iterdir())), files_left)

    def test_normal_endings_make_the_last_copy(self):
        self.expect("exit_at_once", status=4)
        self.expect("exec", ENDINGS, "work", status=7, processes=2)

    @last_thread_is_seen
    def test_so_does_the_end_of_the_last_thread(self):
        self.expect("exit_thread")

    def test_a_signal_makes_a_copy(self):
        self.expect("raise_signal", int(SIGTERM), status=-SIGTERM, complete=False, files_left=1)

    def test_copying_goes_on_after_a_failed_exec(self):
        self.expect("fail_to_exec", script_without_interpreter(), errno.ENOENT, "work", status=7)


class Signalled(Matrix):
    def expect(self, *words, by=SIGTERM, **keywords):
        self.compare(ENDINGS, *words, status=-by, complete=False, **keywords)

    def test_termination_without_a_handler(self):
        self.expect("work", "signal_group", int(SIGTERM), "hang", ways=ALL_WAYS)

    def test_the_other_signals_that_end_a_job(self):
        for number in SIGHUP, SIGINT, SIGQUIT, SIGUSR1, SIGUSR2, SIGPIPE, SIGALRM, SIGXCPU:
            self.expect("work", "signal_group", int(number), "hang", by=number, **ON_CUPTI)
        self.expect("work", "abort", by=SIGABRT, **ON_CUPTI)

    def test_finished_work_before_work_that_is_still_running(self):
        def check(run):
            self.assertEqual(run.report["totals"]["timed_operations"], 10)

        self.expect("work", "launch", "raise_signal", int(SIGTERM), env={"STANDIN": "slow"}, untimed=True, check=check,
                    **ON_CUPTI)

    def test_while_launches_go_on(self):
        self.expect("work", "flush", "launch_beside", "signal_group", int(SIGTERM), "hang", untimed=True)

    def test_a_rank_leaves_the_others_time_before_the_launcher_kills_them(self):
        run = Run("cupti", "launched", [ENDINGS, "work", "say_ready", "hang"],
                  {"OMPI_COMM_WORLD_RANK": 0, "OMPI_COMM_WORLD_SIZE": 1, "GPUCCT_RUN_ID": "job"})
        os.read(run.process.stdout.fileno(), 1)
        sent = time.monotonic()
        run.process.terminate()
        self.assertEqual(run.finish()[0], -SIGTERM)
        self.assertGreaterEqual(time.monotonic() - sent, 0.25)

    def test_a_crash(self):
        self.expect("work", "crash", by=SIGSEGV, untimed=True)

    def test_a_handler_that_raises_the_signal_again(self):
        self.expect("work", "handle_by_reraising", "signal_group", int(SIGTERM), "hang")
        self.expect("work", "handle_once", "raise_signal", int(SIGTERM), **ON_CUPTI)

    def test_the_program_sees_only_its_own_handlers(self):
        self.expect("work", "borrow_signals", "work", "raise_signal", int(SIGTERM), drivers=["cupti"], ways=ALL_WAYS)

    def test_a_blocked_signal_waits(self):
        self.expect("block", "work", "signal_group", int(SIGTERM), "work", "flush", "unblock", **ON_CUPTI)

    def test_an_ignored_signal_stays_ignored(self):
        for first in ("ignore", "work"), ("work", "ignore"):
            self.compare(ENDINGS, *first, "signal_group", int(SIGTERM), "exec", ENDINGS, "raise_signal", int(SIGTERM),
                         status=7, **ON_CUPTI)

    @native_only("the exit overtakes the signal even without gpucct")
    def test_another_threads_exit_does_not_overtake_the_signal(self):
        self.expect("work", "signal_and_exit_from_thread", "hang", **ON_CUPTI)


class UnderCuptisLock(Matrix):
    def expect(self, *words, status):
        run = Run("cupti", "launched", [ENDINGS, "terminate_when_interrupted", *words, *["launch"] * 5, "hang"],
                  {"STANDIN": "interrupt=5"})
        self.assertEqual(run.finish(), (status, "", ""))
        self.check_counts(run, complete=status > 0)

    def test_termination_without_a_handler(self):
        self.expect(status=-SIGTERM)

    def test_a_handler_that_exits_and_gets_the_senders_details(self):
        for flags in 0, SA_RESETHAND:
            self.expect("handle_with_details", flags, status=SIGTERM)


class Python(Matrix):
    def expect(self, *words, **keywords):
        self.compare(PYTHON, source_file("workers.py"), *words, **ON_CUPTI, **keywords)

    def test_workers_that_end_by_themselves(self):
        self.expect("processes", "fork", processes=2)

    def test_a_pool_that_dismisses_its_workers(self):
        for method in "fork", "forkserver", "spawn":
            self.expect("pool", method)
        self.expect("handling_pool", "fork")

    @native_only("/proc shows every process as the same program")
    def test_a_worker_that_another_program_ends(self):
        self.expect("killed", "fork", complete=False)

    def test_a_script_that_its_launcher_ends(self):
        self.expect("launcher", "fork", complete=False)


class Handled(Matrix):
    def test_a_handler_that_lets_the_program_finish(self):
        self.compare(ENDINGS, "handle_by_noting", "work", "signal_group", int(SIGINT), "await_note",
                     "signal_group", int(SIGTERM), "await_note", "work", status=7)

    def test_a_handler_that_exits(self):
        for number in SIGINT, SIGTERM:
            self.compare(ENDINGS, "work", "handle_by_exit", "signal_group", int(number), "hang", status=number)

    def test_a_handler_that_exits_for_a_signal_that_cannot_be_put_off(self):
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


emulate_shell()
main()
