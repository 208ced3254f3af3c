"""Full disks, failed allocations, vanishing directories, odd file systems, and other users."""

import errno
import functools
import itertools
import os
import resource
import shutil
import stat
import time
import unittest
from pathlib import Path

from harness import build, fresh, gpucct, linked, main, pkg_config, source_file, until
from instrumentation import skip_by_design
from workloads import COUNTED, CUDA, OPENCL, TWO_WAYS, WAYS, Totals, Way, Workload, run_workload, shim

NEVER = {"stage-period": 86400}
OFTEN = {"stage-period": 0.01}


def fill(directory):
    """Returns the file whose removal makes room again."""
    flag = Path(f"{directory}.full")
    flag.touch()
    return flag


def file_size_limit(size):
    return functools.partial(resource.setrlimit, resource.RLIMIT_FSIZE, (size, size))


class Case(unittest.TestCase):
    def each(self, ways, check):
        for way in ways:
            with self.subTest(way):
                check(way)

    def expect_whole(self, run, warning=None, profile=None):
        """Exact totals, and just this warning. Returns the losses."""
        self.assertEqual(len(run.warnings), 1 if warning else 0, run.warnings)
        if warning:
            self.assertRegex(run.warnings[0], f"^gpucct: .*{warning}")
        report = (profile or run).json()
        self.assertEqual((tuple(report["totals"][name] for name in COUNTED), report["processes"], report["complete"]),
                         (run.expected, 1, True))
        return {name: count for name, count in report["losses"].items() if count}


class Space(Case):
    def expect_overflow(self, run, cause):
        losses = self.expect_whole(run, f"cannot grow .*{cause}")
        self.assertEqual(set(losses) - {"untimed", "dropped_records"}, {"overflowed"})
        paths = run.folded("operations")
        self.assertEqual(sum(value for path, value in paths.items() if path.startswith("<overflow>;")),
                         losses["overflowed"])
        self.assertEqual(run.totals("live_bytes", "peak_bytes"), (64, 128))

    def test_a_full_disk_costs_paths_and_no_totals(self):
        def check(way):
            directory = fresh()
            with Workload(way, "paths", 20, "wait", 0, "paths", 500, "threads", 3, directory=directory,
                          faults={"FAULT_FULL": directory}) as run, run.waiting():
                before = run.folded("launches")
                fill(directory)
            self.expect_overflow(run, "No space left")
            after = run.folded("launches")
            self.assertTrue(before and all(after[path] >= value for path, value in before.items()))
        self.each(WAYS + [Way("sanitizer", False)], check)

    def test_a_file_size_limit_raises_no_signal(self):
        self.each(WAYS, lambda way: self.expect_overflow(
            run_workload(way, "paths", 500, preexec_fn=file_size_limit(200000)), "File too large"))

    def test_paths_are_kept_again_when_space_comes_back(self):
        def check(way):
            directory = fresh()
            with Workload(way, "rounds", 1, "wait", 0, "paths", 200, "wait", 0, "rewind", 0, "paths", 400,
                          directory=directory, faults={"FAULT_FULL": directory}) as run:
                with run.waiting():
                    flag = fill(directory)
                with run.waiting():
                    overflowed = run.losses()["overflowed"]
                    flag.unlink()
                    # Growth is tried again after a tenth of a second.
                    time.sleep(0.11)
            self.assertEqual(self.expect_whole(run, "No space left")["overflowed"], overflowed)
        self.each(TWO_WAYS, check)

    def test_new_names_on_a_full_disk_cost_no_totals(self):
        directory = fresh()
        with Workload(CUDA, "wait", 0, "ranges", 2000, "kernels", 200, "paths", 50, directory=directory,
                      faults={"FAULT_FULL": directory}) as run, run.waiting():
            fill(directory)
        losses = self.expect_whole(run, "No space left")
        self.assertGreater(losses["range_errors"], 0)

    def test_once_the_reserve_is_spent_operations_are_counted_as_dropped(self):
        def check(way):
            directory = fresh()
            with Workload(way, "wait", 0, "threads", 200, directory=directory, options={"trace-limit": "1M"},
                          faults={"FAULT_FULL": directory}) as run, run.waiting():
                fill(directory)
            losses = run.losses()
            self.assertEqual((len(run.warnings), run.totals("syncs")[0] + losses["dropped"]), (1, 200))
            self.assertGreater(losses["overflowed"], 0)
        self.each(TWO_WAYS, check)

    def test_no_room_to_begin(self):
        def check(way):
            directory = fresh()
            fill(directory)
            run = run_workload(way, "rounds", 3, directory=directory, faults={"FAULT_FULL": directory})
            self.assertRegex("\n".join(run.warnings), "^gpucct: nothing will be recorded: .*No space left.*\\Z")
            self.assertEqual(list(directory.iterdir()), [])
            run = run_workload(way, "rounds", 3, preexec_fn=file_size_limit(20000))
            self.assertRegex("\n".join(run.warnings), "^gpucct: nothing will be recorded: .*File too large.*\\Z")
            self.assertEqual((run.losses(), run.json()["complete"]), ({"source_failures": 1}, False))
        self.each(TWO_WAYS, check)

    def test_without_fallocate_the_blocks_are_still_taken(self):
        for way, error in zip(WAYS, (errno.EOPNOTSUPP, errno.EINVAL, errno.ENOSYS, errno.EINTR)):
            with self.subTest(way):
                directory = fresh()
                with Workload(way, "paths", 100, "wait", 0, "paths", 500, directory=directory,
                              faults={"FAULT_FALLOCATE": error, "FAULT_FULL": directory}) as run, run.waiting():
                    self.assertNotIn("overflowed", run.losses())
                    fill(directory)
                self.expect_overflow(run, "No space left")


class Allocations(Case):
    def fail_each(self, way, faults=None, options=None):
        for number in itertools.count(1):
            witness = fresh("witness")
            run = run_workload(way, "paths", 20, "ranges", 2, "threads", 1, options=options,
                               faults={"FAULT_ALLOCATION": number, "FAULT_WITNESS": witness, **(faults or {})})
            if not witness.exists():
                self.expect_whole(run)
                return self.assertGreater(number, 20)
            with self.subTest(allocation=number):
                self.expect_accounted(run)

    def expect_accounted(self, run):
        self.assertEqual(len(run.warnings), len(set(run.warnings)))
        self.assertTrue(all(line.startswith("gpucct: ") for line in run.warnings), run.warnings)
        if not run.directory.exists() or not list(run.directory.iterdir()):
            return self.assertRegex("\n".join(run.warnings), "nothing will be recorded|only in")
        report = run.json()
        losses = report["losses"]
        # Devices that go without their identities cost no operation.
        losses["source_failures"] -= sum("only by their numbers: cannot start a thread" in line for line in run.warnings)
        missing = [wanted - report["totals"][name] for name, wanted in zip(COUNTED, run.expected)]
        self.assertGreaterEqual(min(missing), 0)
        if not losses["source_failures"]:
            self.assertLessEqual(sum(missing), losses["dropped"], (missing, run.warnings))
        if any(losses[name] for name in ("dropped", "overflowed", "source_failures")):
            self.assertEqual(len([line for line in run.warnings if "cannot start a thread" not in line]), 1, run.warnings)

    def test_each_allocation_on_opencl(self):
        self.fail_each(OPENCL)

    def test_each_allocation_on_cuda(self):
        self.fail_each(Way("cupti", True))

    def test_memory_that_runs_out_for_good(self):
        self.fail_each(CUDA, {"FAULT_PERSISTS": 1})

    @skip_by_design(not os.environ.get("TEST_LONG"), "only make check-bounds runs the long forms")
    def test_each_allocation_in_every_way(self):
        for way, faults, options in itertools.product(
                WAYS + [Way("sanitizer", False), Way("sanitizer", True)], ({}, {"FAULT_PERSISTS": 1}),
                ({}, {"stage": fresh("stage"), "trace-limit": "1M"})):
            with self.subTest((way, faults, options)):
                self.fail_each(way, faults, options)


class Directories(Case):
    def test_a_moved_directory_is_followed(self):
        def check(way):
            moved = fresh()
            with Workload(way, "paths", 5, "wait", 0, "paths", 300) as run, run.waiting():
                run.directory.rename(moved)
            self.assertNotIn("overflowed", self.expect_whole(run, profile=Totals(moved)))
            self.assertFalse(run.directory.exists())
        self.each(TWO_WAYS, check)

    def test_a_removed_directory_is_written_again(self):
        for way, new_paths in zip(WAYS, (0, 300, 300, 0)):
            with self.subTest(way):
                with Workload(way, "paths", 5, "wait", 0, "rewind", 0, "paths", new_paths, options=NEVER) as run:
                    with run.stopped():
                        shutil.rmtree(run.directory)
                self.assertNotIn("overflowed", self.expect_whole(run, "was removed, so the profile is written again"))

    def test_it_is_written_again_before_the_end(self):
        with Workload(CUDA, "wait", 0, "paths", 300, "wait", 0, options=OFTEN) as run:
            with run.waiting():
                shutil.rmtree(run.directory.rename(fresh()))
            until(lambda: list(run.directory.glob("*.gpucct")) and run.counts() == run.expected)
            run.kill()
        self.assertIn("may lag by 0.01 s", gpucct("report", run.directory).stderr)

    def test_a_run_that_took_its_place_is_left_alone(self):
        with Workload(TWO_WAYS[1], "paths", 5, "wait", 0, options={"force": 1, **NEVER}) as run, run.stopped():
            shutil.rmtree(run.directory)
            other = run_workload(CUDA, "rounds", 2, directory=run.directory)
        self.expect_whole(other)
        [beside] = run.directory.parent.glob(f"{run.directory.name}-*")
        self.assertEqual(Totals(beside).counts(), run.expected)

    def test_an_earlier_copy_in_its_place_does_not_count_twice(self):
        with Workload(CUDA, "paths", 5, "wait", 0, "paths", 300) as run, run.waiting():
            os.replace(shutil.copy(run.file(), fresh()), run.file())
        self.expect_whole(run)


class Staging(Case):
    def test_refused_mappings_are_staged(self):
        def check(way):
            directory, temporary = fresh(), fresh("temporary")
            run = run_workload(way, "paths", 300, directory=directory,
                               faults={"FAULT_NO_MAPPING": directory, "TMPDIR": temporary})
            losses = self.expect_whole(run, f"refuses shared mappings; the profile is staged in {temporary}")
            self.assertLessEqual(set(losses), {"untimed"})
            refusing = {"LD_PRELOAD": shim(), "FAULT_NO_MAPPING": directory}
            self.assertRegex(run.text(env=refusing), f"staged +1  copied every 5 s from .*:{temporary}/{run.file().name}.staged\n")
            self.assertEqual(list(temporary.iterdir()), [])
        self.each(WAYS, check)

    def test_a_copy_has_the_paths_and_the_timeline_of_a_direct_run(self):
        direct, staged = (run_workload(CUDA, "paths", 100, "ranges", 5, options={"trace-limit": "1M", **options})
                          for options in ({}, {"stage": fresh("stage"), **OFTEN}))
        self.assertEqual(self.expect_whole(staged), {})
        self.assertEqual(staged.folded("device_ns", "--ranges"), direct.folded("device_ns", "--ranges"))
        lines = [gpucct("export", run.directory, "--format", "perfetto").stdout.count("\n") for run in (direct, staged)]
        self.assertEqual(lines[0], lines[1])
        self.assertGreater(lines[0], 500)

    def test_the_copy_is_whole_at_every_moment_and_catches_up(self):
        def check(way):
            with Workload(way, "wait", 0, "paths", 1500, "wait", 0, options={"stage": fresh("stage"), **OFTEN}) as run:
                with run.waiting():
                    inode = run.file().stat().st_ino
                seen = [0]
                until(lambda: seen.append(run.totals("frees")[0]) or seen[-1] == 1500)
                self.assertEqual(seen, sorted(seen))
                with run.waiting():
                    self.assertEqual(run.file().stat().st_ino, inode)
            self.expect_whole(run)
        self.each(TWO_WAYS, check)

    def test_after_a_kill_the_report_says_how_to_get_the_rest(self):
        def check(way):
            stage = fresh("stage")
            with Workload(way, "paths", 50, "wait", 0, options={"stage": stage, **NEVER}) as run:
                run.kill()
            [file] = stage.iterdir()
            self.assertRegex(gpucct("report", run.directory).stderr,
                             f"{run.file()} is a copy that may lag by 86400 s; .* by copying {file} over it")
            [staging] = run.json()["staging"]
            self.assertEqual((staging["file"], staging["finished"], run.totals("frees")), (str(file), False, (0,)))
            self.assertNotIn("no GPU activity", gpucct("report", run.directory).stderr)
            self.assertNotIn("copy", gpucct("report", file).stderr)
            shutil.copyfile(file, run.file())
            self.assertEqual(run.counts(), run.expected)
        self.each(TWO_WAYS, check)

    def test_a_full_output_disk_leaves_the_staging_file(self):
        directory, stage = fresh(), fresh("stage")
        with Workload(CUDA, "wait", 0, "paths", 300, directory=directory, options={"stage": stage, **OFTEN},
                      faults={"FAULT_FULL": directory}) as run, run.waiting():
            fill(directory)
        [file] = stage.iterdir()
        self.expect_whole(run, f"No space left.*only in {file}", Totals(file))
        self.assertIn(str(file), gpucct("report", directory).stderr)

    def test_either_directory_may_be_removed(self):
        for removes_stage, warning in (True, None), (False, "was removed"):
            stage = fresh("stage")
            with Workload(CUDA, "wait", 0, "paths", 300, options={"stage": stage, **NEVER}) as run, run.waiting():
                shutil.rmtree(stage if removes_stage else run.directory)
            self.assertEqual(self.expect_whole(run, warning), {})

    def test_a_copy_that_is_cut_off_is_written_again(self):
        with Workload(CUDA, "paths", 300, "wait", 0, options={"stage": fresh("stage"), **NEVER}) as run, run.waiting():
            os.truncate(run.file(), 5000)
        self.assertEqual(self.expect_whole(run), {})

    def test_a_child_a_late_destructor_and_the_last_thread(self):
        library = build("gcc", "-shared", "-fPIC", "-DAS_LIBRARY", source_file("late_user.c"), *pkg_config()[:1],
                        name="liblate.so")
        program = build("gcc", "-pthread", source_file("late_user.c"), *pkg_config(), library)
        stage = fresh("stage")
        profile = linked(program, env={"GPUCCT_STAGE": stage, "GPUCCT_STAGE_PERIOD": 86400})
        # The child starts to record only in its late destructor.
        self.assertEqual((profile.totals("counted"), profile.json()["processes"], profile.result.stderr), ((4,), 2, ""))
        self.assertEqual(list(stage.iterdir()), [])

    def test_bad_settings(self):
        for option, complaint in ("--stage=/proc/stage", "choose another directory with --stage"), \
                ("--stage=", "empty"), ("--stage-period=0", "from 0.01"), ("--stage-period=5x", "seconds"):
            self.assertIn(complaint, gpucct("run", "-o", fresh(), option, "true", status=2).stderr)
        temporary = fresh("temporary")
        run = run_workload(TWO_WAYS[1], "rounds", 1, options={"stage": "/proc/stage"}, faults={"TMPDIR": temporary})
        self.expect_whole(run, f"cannot write to /proc/stage.*staged in {temporary}")


class OtherUsers(Case):
    def test_the_umask_holds_and_a_staging_file_is_private(self):
        for umask, staged in itertools.product((0o002, 0o077), (False, True)):
            stage = fresh("stage")
            with Workload(TWO_WAYS[1], "wait", 0, options={"stage": stage} if staged else {},
                          preexec_fn=functools.partial(os.umask, umask)) as run, run.waiting():
                paths = [run.directory, run.file(), *(stage.iterdir() if staged else [])]
                self.assertEqual([stat.S_IMODE(path.stat().st_mode) for path in paths],
                                 [0o777 & ~umask, 0o666 & ~umask] + [0o600] * staged)

    def test_no_environment_is_stored(self):
        def check(way):
            run = run_workload(way, "paths", 5, "a-word-of-the-command", 0, options={"stage": fresh("stage")},
                               faults={"PRIVATE_NAME": "private-value"})
            self.assertEqual([text in run.file().read_bytes() for text in
                              (b"a-word-of-the-command", b"PRIVATE_NAME", b"private-value")], [True, False, False])
        self.each(TWO_WAYS, check)

    def test_links_at_the_names_of_files_are_not_followed(self):
        victim, absent = fresh("victim"), fresh("absent")
        victim.write_text("mine")
        host = run_workload(CUDA).file().name.split(".")[1]
        for staged in False, True:
            directory, stage = fresh().parent, fresh().parent

            def plant():
                for place, suffix in (directory, ""), (stage, ".staged"):
                    for sequence, (draft, target) in enumerate(itertools.product(("", ".new"), (victim, absent))):
                        (place / f"known.{host}.{os.getpid()}.{sequence}.gpucct{suffix}{draft}").symlink_to(target)
            # An inherited id, with which the names can be foreseen.
            run = run_workload(TWO_WAYS[1], "paths", 5, directory=directory, preexec_fn=plant,
                               options={"run-id": "known@00000000:00000000:ffffffff:0", **({"stage": stage} if staged else {})})
            [file] = directory.glob("*.4.gpucct")
            self.expect_whole(run, profile=Totals(file))
            self.assertEqual((victim.read_text(), absent.exists()), ("mine", False))

    def test_a_link_that_replaces_a_file_is_not_followed(self):
        for staged in False, True:
            victim, stage = fresh("victim"), fresh("stage")
            with Workload(CUDA, "wait", 0, "paths", 300, options={"stage": stage, **NEVER} if staged else {}) as run:
                with run.waiting():
                    # Even a target that looks like the profile.
                    content = Path(shutil.copy(run.file(), victim)).read_bytes()
                    for file in [run.file(), *(stage.iterdir() if staged else [])]:
                        file.unlink()
                        file.symlink_to(victim)
            [file] = run.directory.glob("*.1.gpucct")
            self.expect_whole(run, "was removed", Totals(file))
            self.assertEqual(victim.read_bytes(), content)

    def test_another_users_link_to_a_directory_is_refused_only_in_a_shared_one(self):
        shared, target = fresh().parent, run_workload(CUDA).directory
        (shared / "link").symlink_to(target)
        detour = fresh("detour")
        detour.symlink_to(os.path.relpath(shared / "link", detour.parent))
        faults = {"LD_PRELOAD": shim(), "FAULT_FOREIGN_LINKS": 1}
        shared.chmod(0o1777)
        before = list(target.iterdir())
        for words in ["-o", shared / "link", "--force"], ["-o", detour / "below"], ["--stage", shared / "link"]:
            self.assertIn("link is another user's link", gpucct("run", *words, "true", env=faults, status=2).stderr)
        run = run_workload(TWO_WAYS[1], directory=shared / "link", options={"force": 1}, faults=faults)
        self.assertRegex("\n".join(run.warnings), "^gpucct: nothing will be recorded: .*another user's link.*\\Z")
        self.assertEqual(list(target.iterdir()), before)
        self.expect_whole(run_workload(CUDA, directory=detour / "own"))
        shared.chmod(0o755)
        self.expect_whole(run_workload(CUDA, directory=detour / "unshared", faults=faults))


main()
