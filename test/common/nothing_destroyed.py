"""No command removes a live profile, the only copy of a run, or a file that it did not write."""

import os
import shutil
import stat
import time
import unittest

from counting import counter, launched, linked, merged, paused, profiles, running, summary, task, with_pid
from harness import execute, fresh, gpucct, main, record, stacks, until

OFTEN = {"GPUCCT_STAGE_PERIOD": 0.01}
NO_PID = 2**31 - 1


def contents(directory):
    return {x: x.read_bytes() for x in directory.rglob("*") if x.is_file()}


def force(directory, status):
    return gpucct("run", "--force", "-o", directory, "true", status=status).stderr


def hide_pid(file):
    """As it looks from another container."""
    with open(file, "r+b") as stream:
        start = with_pid(stream.read(448), NO_PID)[:36]
        stream.seek(0)
        stream.write(start)


class Force(unittest.TestCase):
    def test_a_live_job_keeps_even_the_ranks_that_have_finished(self):
        for staging in {}, {"GPUCCT_STAGE": fresh("stage"), "GPUCCT_STAGE_PERIOD": 86400}:
            directory = fresh()
            launched(directory, 1, task(0))
            with running(directory, 1, task(1, **staging)) as rank:
                before = profiles(directory)
                hide_pid(*directory.glob("*r1.*.gpucct"))
                self.assertIn("still being written", force(directory, 2))
                self.assertIn("goes to", linked(directory, 1, force=True).stderr)
                self.assertIn("goes to", launched(directory, 1, task(1), force=True).stderr)
                self.assertEqual(profiles(directory), before)
                rank.kill()
            force(directory, 0)
            self.assertEqual(profiles(directory), [])

    def test_a_script_lives_before_and_between_its_programs(self):
        for first in 0, 1:
            directory = fresh()
            with paused(directory, first=first):
                self.assertIn("still being written", force(directory, 2))
                self.assertIn("goes to", linked(directory, 1, force=True).stderr)
            self.assertEqual((summary(directory), list(directory.glob("*.running"))), ((first + 10, True), []))

    def test_a_rank_that_has_not_recorded_yet_keeps_its_job(self):
        directory = fresh()
        launched(directory, 1, task(0))
        with paused(directory, task(1), first=0):
            [mark] = directory.glob("*.running")
            mark.rename(mark.with_name(f"{mark.name.rsplit('.', 2)[0]}.{NO_PID}.running"))
            force(directory, 2)
        self.assertEqual(summary(directory), (11, True))

    def test_a_script_that_was_killed_is_not_in_the_way(self):
        directory = fresh()
        with paused(directory, first=0) as script:
            script.kill()
        self.assertEqual(len(list(directory.glob("*.running"))), 1)
        launched(directory, 1)
        self.assertEqual((summary(directory), list(directory.glob("*.running"))), ((1, True), []))

    def test_a_program_that_cannot_start_costs_no_run(self):
        directory, script, inner = fresh(), fresh("script"), fresh("inner")
        launched(directory, 1)
        loaderless = counter().read_bytes().replace(b"/ld-", b"/no-", 1)
        for content, status in (b"#!/nonesuch\n", 127), (b"#! /bin/sh\r\n", 127), (loaderless, 127), (b"#!/\n", 126):
            inner.write_bytes(content)
            script.write_text(f"#!{inner} -x\n")
            for program in inner, script:
                program.chmod(0o755)
                gpucct("run", "--force", "-o", directory, program, status=status)
        self.assertEqual(summary(directory), (1, True))

    def test_another_nodes_unfinished_profile_stays_until_its_heartbeat_has_stopped(self):
        directory = fresh()
        launched(directory, 1, {}, "kill")
        [file] = profiles(directory)
        file = file.rename(directory / "earlier.node7.42.0.gpucct")
        self.assertIn(file.name, force(directory, 2))
        os.utime(file, (0, time.time() - 301))
        force(directory, 0)
        self.assertFalse(file.exists())

    def test_a_runs_kept_names_go_with_it(self):
        directory = fresh()
        launched(directory, 1)
        [file] = profiles(directory)
        shutil.copy(file, file.with_name(f"{file.stem}-1.gpucct-names"))
        force(directory, 0)
        self.assertEqual(contents(directory), {})

    def test_a_profile_that_the_user_has_named_stays_with_its_run(self):
        directory = fresh()
        launched(directory, 1)
        shutil.copy(*profiles(directory), directory / "baseline.gpucct")
        before = profiles(directory)
        self.assertIn("baseline.gpucct", force(directory, 2))
        self.assertEqual(profiles(directory), before)

    def test_only_what_is_ours_by_name_and_contents_goes(self):
        directory = fresh()
        launched(directory, 1, task(0))
        launched(directory, 0, task(1))
        mine = {directory / x: b"mine" for x in ("a.r1.idle", "notes.gpucct-names")}
        mine.update({directory / x: b"" for x in ("job.started", "a.run.idle")})
        for file, content in mine.items():
            file.write_bytes(content)
        force(directory, 0)
        self.assertEqual(contents(directory), mine)


class Merging(unittest.TestCase):
    def setUp(self):
        self.job, self.other = fresh(), fresh()
        for rank in 0, 1:
            launched(self.job, 1, task(rank))
        launched(self.other, 10)

    def test_an_earlier_result_goes_only_if_the_new_one_has_its_processes(self):
        output = merged(self.job)
        before = output.read_bytes()
        for words in [self.other], [self.job, "--rank", 0], [output, "--rank", 1], profiles(self.job)[:1]:
            self.assertIn("may be their only copy", gpucct("merge", "-o", output, *words, status=2).stderr)
        self.assertEqual(contents(output.parent), {output: before})
        self.assertEqual(gpucct("merge", "-o", output, self.job).stderr, "")
        gpucct("merge", "-o", output, output, self.other)
        self.assertEqual(summary(output), (12, True))
        output.write_bytes(before[:-100])
        gpucct("merge", "-o", output, self.job, status=2)
        gpucct("merge", "--force", "-o", output, self.other)
        self.assertEqual(summary(output), (10, True))

    def test_merging_again_keeps_names_and_sound_copies(self):
        program, directory = shutil.copy(counter(), fresh("counter")), fresh()
        execute(program, 1, env={"GPUCCT_OUTPUT": directory})
        output = merged(directory)
        os.remove(program)
        os.truncate(*profiles(directory), 5000)
        gpucct("merge", "-o", output, directory)
        self.assertEqual(gpucct("export", output, "--format", "folded", "--metric", "counted").stdout, "main 1\n")

    def test_it_is_no_more_readable_than_its_inputs(self):
        self.addCleanup(os.umask, os.umask(0o022))
        output = self.job.with_name("all.gpucct")
        for file_mode, directory_mode, expected in (0o644, 0o755, 0o644), (0o640, 0o755, 0o640), \
                (0o600, 0o755, 0o600), (0o644, 0o700, 0o600), (0o644, 0o750, 0o640):
            for file, mode in zip(profiles(self.job), (0o644, file_mode)):
                file.chmod(mode)
            self.job.chmod(directory_mode)
            for _ in "new", "in place of a public one":
                gpucct("merge", "-o", output, self.job)
                self.assertEqual(stat.S_IMODE(output.stat().st_mode), expected)
                output.chmod(0o644)
            output.unlink()


class Databases(unittest.TestCase):
    def test_anything_of_the_users_keeps_a_database_from_being_replaced(self):
        directory = record(stacks(), "deep", 1).directory

        def write(path):
            path.write_text("mine")
            os.utime(path, (0, 0))

        def edit(path):
            path.write_text("mine")
            os.utime(path, (0, time.time() + 1))

        for name, make in (("notes", write), ("metrics/mine.yaml", write), ("src/notes", write), ("src/a", os.mkdir),
                           ("trace.db", os.mkdir), ("trace.db", lambda x: x.symlink_to("cct.db")),
                           ("metrics/default.yaml", edit), ("src/**/stacks.c", edit)):
            with self.subTest(name):
                output = fresh("database")
                words = "export", directory, "--format", "hpctoolkit", "--force", "-o", output
                for _ in range(2):
                    gpucct(*words)
                path = next(output.glob(name), output / name)
                make(path)
                before = contents(output)
                self.assertIn(f"{path} is not as gpucct wrote it", gpucct(*words, status=2).stderr)
                self.assertEqual(contents(output), before)


class Removal(unittest.TestCase):
    def test_a_profile_comes_back_though_the_program_does_nothing_more(self):
        for remove in lambda x: shutil.rmtree(x.rename(fresh())), lambda x: profiles(x)[0].unlink():
            directory = fresh()
            with running(directory, 7, OFTEN) as process:
                for _ in range(2):
                    remove(directory)
                    until(lambda: profiles(directory))
                process.kill()
            self.assertEqual(summary(directory), (7, False))

    def test_a_staged_profile_follows_its_directory(self):
        directory, moved = fresh(), fresh()
        with running(directory, 7, {"GPUCCT_STAGE": fresh("stage"), "GPUCCT_STAGE_PERIOD": 86400}):
            directory.rename(moved)
        self.assertEqual((summary(moved), directory.exists()), ((7, True), False))


main()
