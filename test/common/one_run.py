"""Separate launches never add up, a process counts once, and a job that lacks a rank is incomplete."""

import os
import shutil
import sys
import time
import unittest

from counting import MINE, counter, launched, linked, merged, paused, profiles, running, runs_beside, summary, task
from harness import GPUCCT, Profile, build, execute, fresh, gpucct, main, mpirun, source_file
from instrumentation import plain_only

SHELL = {"SLURM_JOB_ID": 5, "SLURM_STEP_ID": 0, "SLURM_PROCID": 0, "SLURM_STEP_NUM_TASKS": 1, "PMIX_RANK": 0,
         "PMIX_NAMESPACE": "slurm.pmix.5.0"}


class Case(unittest.TestCase):
    def both_ways(self, check):
        for start in launched, linked:
            with self.subTest(start.__name__):
                check(start, fresh("p"))


class Writing(Case):
    def test_a_name_that_is_used_again_goes_beside_or_replaces(self):
        def check(start, directory):
            self.assertEqual(start(directory, 1, MINE).stderr, "")
            self.assertRegex(start(directory, 10, MINE).stderr, f"earlier launch .* goes to {directory}.2\n")
            start(directory, 100, MINE, "kill")
            start(directory, 1000, MINE, force=True)
            self.assertEqual(runs_beside(directory), {"p": (1000, True), "p.2": (10, True), "p.3": (100, False)})
        self.both_ways(check)

    def test_each_command_of_a_one_task_shell_is_a_run(self):
        def check(start, directory):
            for count in 1, 10:
                start(directory, count, SHELL, force=True)
            self.assertEqual(runs_beside(directory), {"p": (10, True)})
        self.both_ways(check)

    def test_a_launcher_inside_that_shell_gives_the_ranks(self):
        directory = fresh()
        for rank in 0, 1:
            launched(directory, 1, {**SHELL, "I_MPI_HYDRA_UUID": "ab", "PMI_RANK": rank, "PMI_SIZE": 2})
        self.assertEqual([x["rank"] for x in Profile(directory).json("--view", "ranks")["ranks"]], [0, 1])

    def test_a_requeued_job_whose_last_rank_had_not_started(self):
        def check(start, directory):
            start(directory, 1, task(0), "kill")
            for rank in 1, 0:
                start(directory, 10, task(rank, SLURM_RESTART_COUNT=1))
            self.assertEqual(runs_beside(directory), {"p": (1, False), "p.2": (20, True)})
        self.both_ways(check)

    def test_two_lines_of_a_script_whose_ranks_do_not_keep_step(self):
        for force, expected in (False, {"p": (2, True), "p.2": (20, True)}), (True, {"p": (20, True)}):
            def check(start, directory):
                for rank in 1, 0:
                    for count in 1, 10:
                        start(directory, count, task(rank), force=force)
                self.assertEqual(runs_beside(directory), expected)
            self.both_ways(check)

    def test_a_rank_that_ends_before_its_first_operation_keeps_its_place(self):
        def check(start, directory):
            for rank, count, *ending in (0, 1, "kill"), (1, 0, "kill"), (1, 10), (0, 10):
                start(directory, count, task(rank), *ending)
            self.assertEqual(runs_beside(directory), {"p": (1, False), "p.2": (20, True)})
        self.both_ways(check)

    def test_force_removes_all_ranks_of_a_larger_launch(self):
        directory = fresh()
        for size in 3, 2:
            for rank in range(size):
                launched(directory, size, task(rank, size, **MINE), force=True)
        self.assertEqual((summary(directory), len(profiles(directory))), ((4, True), 2))

    def test_two_steps_under_one_name_do_not_complete_each_other(self):
        directory = fresh("p")
        for step in 0, 1:
            launched(directory, 1, task(step, SLURM_STEP_ID=step, **MINE))
        self.assertEqual(runs_beside(directory), {"p": (1, False), "p.2": (1, False)})

    def test_names_that_look_alike_in_a_file_name(self):
        for names in ("größe", "grüße"), ("a.b", "a/b"), ("1" + "x" * 600, "2" + "x" * 600):
            directory = fresh("p")
            for rank, name in enumerate(names):
                launched(directory, 1, {"GPUCCT_RUN_ID": name, "PMI_RANK": rank})
            self.assertEqual([count for count, _ in runs_beside(directory).values()], [1, 1])

    @plain_only("the sanitizer's runtime must be preloaded first")
    def test_containers_with_one_clock_and_pid(self):
        twin = {"LD_PRELOAD": build("gcc", "-shared", "-fPIC", source_file("same_pid.c"), name="libtwin.so")}
        directory = fresh("p")
        for count in 1, 10:
            linked(directory, count, twin)
        self.assertEqual(sorted(runs_beside(directory).values()), [(1, True), (10, True)])
        self.assertEqual(summary(merged(*directory.parent.iterdir())), (11, True))

    def test_without_ranks_the_users_name_joins_those_that_run_together(self):
        def check(start, directory):
            with running(directory, 1, MINE):
                for count in 10, 100:
                    start(directory, count, MINE, force=True)
            self.assertEqual(runs_beside(directory), {"p": (111, True)})
        self.both_ways(check)

    def test_batch_jobs_of_one_task_never_join(self):
        for variable in "SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID":
            directory = fresh("p")
            with running(directory, 1, {**MINE, variable: 11}):
                launched(directory, 10, {**MINE, variable: 12}, force=True)
            self.assertEqual(runs_beside(directory), {"p": (1, True), "p.2": (10, True)})

    def test_a_launch_that_was_killed_on_another_node_is_spared_but_not_joined(self):
        directory = fresh("p")
        launched(directory, 1, MINE, "kill")
        [file] = profiles(directory)
        name, tag, _, rest = file.name.split(".", 3)
        os.utime(file.rename(directory / f"{name}.{tag}.node7.{rest}"), (0, time.time() - 100))
        launched(directory, 10, MINE, force=True)
        self.assertEqual(runs_beside(directory), {"p": (1, False), "p.2": (10, True)})

    def test_a_script_between_two_programs_is_joined(self):
        directory = fresh("p")
        with paused(directory, MINE):
            launched(directory, 100, MINE, force=True)
        self.assertEqual(runs_beside(directory), {"p": (111, True)})

    def test_jobs_that_give_only_pmi_ranks_do_not_complete_each_other(self):
        for variable in "SLURM_JOB_ID", "I_MPI_HYDRA_UUID", "PALS_APID":
            directory = fresh()
            for job, rank, count in (1, 0, 1), (1, 1, 1), (2, 0, 10):
                launched(directory, count, task(rank, PMI_RANK=rank, PMI_SIZE=2, **MINE, **{variable: job}), force=True)
            self.assertEqual(summary(directory), (10, False))

    def test_a_nested_run_with_force_is_not_added(self):
        directory = fresh("p")
        script = 'for count in 1 10 100; do "$0" run --force -o "$2" "$1" $count; done'
        gpucct("run", "-o", directory, "sh", "-c", script, GPUCCT, counter(), directory)
        self.assertEqual(runs_beside(directory), {"p": (1, True), "p.2": (10, True), "p.3": (100, True)})

    def test_a_nested_run_shares_the_outer_one_unless_it_has_its_own_directory(self):
        outer = fresh("p")
        script = '"$1" 1; "$0" run "$1" 10; "$0" run -o "$2" "$1" 100; "$0" run -o "$2" "$1" 1000'
        gpucct("run", "-o", outer, "sh", "-c", script, GPUCCT, counter(), outer.with_name("q"))
        self.assertEqual(runs_beside(outer), {"p": (11, True), "q": (100, True), "q.2": (1000, True)})

    def test_a_file_that_appears_does_not_split_a_run(self):
        directory = fresh("p")
        gpucct("run", "-o", directory, "sh", "-c", '"$1" 1; "$0" merge -o "$2/early.gpucct" "$2"; "$1" 10',
               GPUCCT, counter(), directory)
        self.assertEqual(runs_beside(directory), {"p": (11, True)})

    def test_open_mpi_twice_under_one_name(self):
        directory = fresh("p")
        for ranks, count in (3, 1), (3, 10):
            execute(*mpirun(ranks), GPUCCT, "run", "-o", directory, counter(), count, env=MINE)
        self.assertEqual(runs_beside(directory), {"p": (3, True), "p.2": (30, True)})
        gpucct("run", "-o", directory, "--force", *mpirun(2), counter(), 100, env=MINE)
        self.assertEqual(summary(directory), (200, True))


class Reading(Case):
    def test_copies_of_a_file_count_once(self):
        directory = fresh()
        launched(directory, 1, {})
        [file] = profiles(directory)
        shutil.copy(file, directory / "copy.gpucct")
        (directory / "link.gpucct").symlink_to(file)
        shutil.copy(merged(directory), directory)
        self.assertEqual((summary(directory), summary(merged(directory, directory))), ((1, True), (1, True)))
        self.assertEqual(execute(counter(), "processes", directory).stdout, "1\n")

    def test_a_staging_file_wins_over_its_older_copy(self):
        directory, stage = fresh(), fresh("stage")
        linked(directory, 5, {"GPUCCT_STAGE": stage, "GPUCCT_STAGE_PERIOD": 86400}, "kill")
        shutil.copy(next(stage.glob("*.staged")), directory / "rescued.gpucct")
        self.assertEqual((summary(directory), Profile(directory).json()["processes"]), ((5, False), 1))

    def test_of_runs_that_were_copied_together_the_latest_is_read(self):
        for ranks in [{}], [MINE], [task(0), task(1)]:
            with self.subTest(ranks):
                early, late = fresh(), fresh()
                for directory, count in (early, 1), (late, 10):
                    for variables in ranks:
                        launched(directory, count, variables)
                both = merged(early, late)
                shutil.copytree(early, late, dirs_exist_ok=True)
                self.assertEqual(summary(late), (10 * len(ranks), True))
                self.assertIn("only the run of", gpucct("report", late).stderr)
                self.assertEqual(summary(both), (11 * len(ranks), True))
                self.assertIn("different runs", gpucct("report", both).stderr)
                shutil.copy(both, early)
                self.assertEqual(summary(early), (len(ranks), True))

    def test_launches_that_had_one_directory_in_turn_stay_apart(self):
        for keeps_directory, force in (False, False), (True, False), (True, True):
            directory, monday = fresh(), fresh()
            launched(directory, 1, MINE)
            shutil.copytree(directory, monday)
            if not keeps_directory:
                shutil.rmtree(directory)
            elif not force:
                profiles(directory)[0].unlink()
            launched(directory, 10, MINE, force=force)
            shutil.copytree(monday, directory, dirs_exist_ok=True)
            self.assertEqual((summary(directory), summary(merged(*directory.iterdir()))), ((10, True), (11, True)))

    def test_ranks_that_wrote_to_directories_of_their_own_come_together(self):
        directories = fresh(), fresh()
        for rank, directory in enumerate(directories):
            launched(directory, 1, task(rank))
        shutil.copytree(*directories, dirs_exist_ok=True)
        self.assertEqual((summary(directories[1]), gpucct("report", directories[1]).stderr), ((2, True), ""))


class MissingRanks(Case):
    def test_each_launchers_size_tells_that_the_last_is_missing(self):
        for variables in (task(0, 3), task(0, 3, PMIX_RANK=0, PMIX_NAMESPACE="slurm.pmix.7.0"),
                          {**MINE, "PMI_RANK": 0, "PMI_SIZE": 3}, {**MINE, "PMI_RANK": " 0", "PMI_SIZE": "3\r"},
                          {"FLUX_JOB_ID": "f", "FLUX_TASK_RANK": 0, "FLUX_JOB_SIZE": 3},
                          {"MPIRUN_ID": 1, "MV2_COMM_WORLD_RANK": 0, "MV2_COMM_WORLD_SIZE": 3},
                          {"TORCHELASTIC_RUN_ID": "x", "RANK": 0, "WORLD_SIZE": 3}):
            directory = fresh()
            linked(directory, 1, variables)
            report = Profile(directory).json()
            self.assertEqual((report["complete"], report["warnings"]),
                             (False, ["ranks 1-2 have no profile, and are not counted"]), variables)

    def test_a_rank_that_used_no_gpu_is_not_missing_and_a_lost_file_is(self):
        script = 'exec "$0" $((OMPI_COMM_WORLD_RANK != 1))', counter()
        for inside in True, False:
            directory = fresh()
            run, launcher = (GPUCCT, "run", "-o", directory), mpirun(3)
            execute(*(launcher + run if inside else run + launcher), "sh", "-c", *script)
            self.assertEqual([summary(x) for x in (directory, merged(merged(directory)))], [(2, True)] * 2)
            [last] = directory.glob("*r2.*.gpucct")
            self.assertEqual(summary(last), (1, True))
            last.unlink()
            self.assertEqual([summary(x) for x in (directory, merged(directory))], [(1, False)] * 2)
            self.assertEqual([summary(directory, "--rank", x) for x in ("0-1", "0,2")], [(1, True), (1, False)])

    def test_a_shell_that_ends_by__exit_is_an_idle_rank_too(self):
        directory = fresh()
        launched(directory, 1, task(0))
        gpucct("run", "-o", directory, "sh", "-c", "exit 0", env=task(1))
        self.assertEqual(summary(directory), (1, True))

    def test_a_rank_that_fails_before_it_records_is_missing(self):
        directory = fresh()
        launched(directory, 1, task(0))
        gpucct("run", "-o", directory, "false", env=task(1), status=1)
        self.assertEqual(summary(directory), (1, False))

    def test_without_a_size_the_last_ranks_mark_tells(self):
        directory = fresh()
        launched(directory, 1, {"PALS_APID": "a", "PALS_RANKID": 0})
        gpucct("run", "-o", directory, "false", env={"PALS_APID": "a", "PALS_RANKID": 1}, status=1)
        self.assertEqual([summary(x) for x in (directory, merged(directory))], [(1, False)] * 2)

    def test_a_whole_launch_does_not_complete_another_with_its_hash(self):
        def job(*counts):
            directory = fresh()
            for rank, count in enumerate(counts):
                launched(directory, count, {**MINE, "PMI_RANK": rank, "PMI_SIZE": 2})
            return directory
        whole = job(1, 1)
        self.assertEqual([summary(merged(whole, x)) for x in (job(10), job(10, 0))], [(12, False), (12, True)])

    def test_each_launcher_inside_a_run_needs_its_own_ranks(self):
        step = 'SLURM_JOB_ID=7 SLURM_STEP_ID={} SLURM_STEP_NUM_TASKS={} SLURM_PROCID={} setsid -w "$0" {};'.format
        for second, complete in (step(1, 2, 0, 10), False), (step(1, 2, 0, 10) + step(1, 2, 1, 0), True):
            directory = fresh()
            gpucct("run", "-o", directory, "sh", "-c", "".join(step(0, 3, x, 1) for x in range(3)) + second, counter())
            self.assertEqual([summary(x) for x in (directory, merged(directory))], [(13, complete)] * 2)

    def test_a_crash_that_a_wrapper_hides_is_no_idle_rank(self):
        python = sys.executable, "-c", "import subprocess, sys; subprocess.run([sys.argv[1], '0', 'kill'])"
        for words, complete in ((("sh", "-c", '"$0" 0 kill; true'), False), (python, False),
                                (("bash", "-c", '("$0" 0 kill; true); exec true'), False),
                                (("sh", "-c", "sh -c 'kill $$'; false; true"), True)):
            directory = fresh()
            launched(directory, 1, task(0))
            gpucct("run", "-o", directory, *words, counter(), env=task(1))
            self.assertEqual(summary(directory), (1, complete), words)

    def test_a_size_in_the_billions_costs_nothing(self):
        directory = fresh()
        linked(directory, 1, task(2**31 - 2, 2**31 - 1))
        self.assertIn("ranks 0-2147483645 have no profile", gpucct("report", directory).stderr)


main()
