"""A run keeps its names whatever becomes of its binaries, and --search-path finds the rest."""

import contextlib
import functools
import os
import shutil
import subprocess
import unittest

from harness import (BINDIR, GPUCCT, LIBDIR, Profile, build, environment, execute, fresh, gpucct, linked, main, missing,
                     need, need_part, pkg_config, record, source_file, until, with_operation, without_names)

END = "operation;clFinish;<gpu sync>"
WHOLE = {f"main;solve;outer;inner;{END}": 1}
ADDRESSES = r"^program\+0x[0-9a-f]+;program\+0x[0-9a-f]+;" + END + "$"
BUILD_IDS = "-Wl,--build-id", "-Wl,--build-id=none"


@functools.lru_cache(maxsize=None)
def built(source, *flags):
    return with_operation(source, "-O2", "-g", "-D_GNU_SOURCE", *flags)


def program(*flags, source="names.c"):
    """A copy that the test may do away with."""
    return shutil.copy(built(source, *flags), fresh("program"))


def plugin(name, *flags):
    return program("-shared", "-fPIC", "-Dmain=entry", f"-Dsolve={name}", *flags)


def changing_binaries():
    return program(source="changing_binaries.c")


def from_plugins(*names):
    return {f"main;call;entry;{name};outer;inner;{END}": 1 for name in names}


def names_files(directory):
    return list(directory.glob("*.gpucct-names"))


def copied(profile):
    """What another machine would get, with no symbolizer to ask."""
    return Profile(shutil.copytree(profile.directory, fresh(), ignore=shutil.ignore_patterns("*.new")))


@contextlib.contextmanager
def waiting(directory, *words, env=None):
    """A run that has come to its `await_line`, and goes on when the block ends."""
    with subprocess.Popen([GPUCCT, "run", "-o", directory, "--", *words], env=environment(env), text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


def in_container(*words, **options):
    """The first process of a pid namespace, whose end kills all the others."""
    enter = "unshare", "--user", "--map-root-user", "--pid", "--fork", "--mount-proc"
    if not shutil.which("unshare") or execute(*enter, "true", status=None).returncode:
        missing("a pid namespace")
    return execute(*enter, *words, **options)


class Kept(unittest.TestCase):
    def test_a_copy_taken_at_the_exit_reads_as_the_binary_did(self):
        ways = {"run": record, "staged": lambda x: record(x, options=["--stage", fresh()]), "linked": linked}
        for (way, start), build_id in zip([*ways.items(), ("run", record)], BUILD_IDS * 2):
            with self.subTest(way=way, build_id=build_id):
                binary = program(build_id, *(pkg_config() if way == "linked" else ()))
                profile = start(binary)
                copy = copied(profile)
                from_binary = without_names(profile).json()
                shutil.copy(program("-Dsolve=wrong", build_id), binary)
                self.assertEqual((copy.json()["nodes"], copy.json()["warnings"]), (from_binary["nodes"], []))
                self.assertEqual((copy.folded("syncs"), profile.result.stderr), (WHOLE, ""))

    def test_tail_calls_are_kept_across_modules(self):
        need_part("OPENCL_LOADER")
        library = build("gcc", "-O2", "-g", "-shared", "-fPIC", source_file("names_tail_library.c"), name="libtail.so")
        binary = build("gcc", "-O2", "-g", source_file("names_tail.c"), library, "-lOpenCL")
        profile = record(binary)
        copy = copied(profile)
        expected = without_names(profile).folded("syncs")
        binary.unlink()
        library.unlink()
        self.assertIn("main;library_wrapper;library_inner;clFinish;<gpu sync>", expected)
        self.assertEqual(copy.folded("syncs"), expected)

    def test_every_reader_uses_them(self):
        binary = program()
        directory = record(binary).directory
        binary.unlink()
        [file] = directory.glob("*.gpucct")
        merged = fresh()
        gpucct("merge", "-o", merged, *directory.iterdir())
        self.assertEqual(Profile(merged).json()["processes"], 1)
        for words in (["report", directory], ["report", file], ["report", merged], ["events", directory],
                      ["top", directory, "--json"], ["diff", record(changing_binaries(), "early", "early").directory, directory]):
            result = gpucct(*words)
            self.assertEqual(("inner" in result.stdout, "no names" in result.stderr), (True, False), words)

    def test_they_hold_no_code_and_no_other_function(self):
        binary = changing_binaries()
        [file] = names_files(record(binary, "early").directory)
        self.assertEqual([x in file.read_bytes() for x in (b"early", b"adopt_orphans", b"\x7fELF")], [True, False, False])
        self.assertLess(file.stat().st_size, 4096)

    def test_a_program_that_is_deleted_before_its_first_call(self):
        for build_id in BUILD_IDS:
            binary = program(build_id, source="changing_binaries.c")
            self.assertEqual(record(binary, "erase", binary, "early").folded("syncs"), {f"main;early;{END}": 1})

    def test_temporary_plugins_one_after_another(self):
        if tuple(int(x) for x in os.uname().release.split("-")[0].split(".")[:2]) < (5, 13):
            missing("Linux 5.13, since which a file without a name can be read")
        for build_id in BUILD_IDS:
            with self.subTest(build_id):
                path, words = fresh("temporary.so"), []
                for name in "aaa", "bbb":
                    words += "move", plugin(name, build_id), path, "load", path, "erase", path, "call", "unload"
                for name in "ccc", "ddd":
                    words += "load_from_memory", plugin(name, build_id), "call", "unload"
                self.assertEqual(record(changing_binaries(), *words).folded("syncs"), from_plugins("aaa", "bbb", "ccc", "ddd"))

    def test_a_plugin_that_is_overwritten_in_place(self):
        for padding in 0, 3 << 20:
            path, second = plugin("aaa", BUILD_IDS[0]), plugin("bbb", BUILD_IDS[0])
            for file in path, second:
                os.truncate(file, os.path.getsize(file) + padding)
            profile = record(changing_binaries(), "load", path, "call", "unload", "overwrite", path, second,
                             "load", path, "call", "unload", "overwrite", path, built("names.c"))
            self.assertEqual(profile.folded("syncs"), from_plugins("aaa", "bbb"))

    def test_a_link_that_moves_before_the_first_call(self):
        for build_id in BUILD_IDS:
            current, following = fresh("current.so"), fresh("next.so")
            current.symlink_to(plugin("aaa", build_id))
            following.symlink_to(plugin("bbb", build_id))
            profile = record(changing_binaries(), "load", current, "move", following, current, "call")
            self.assertEqual(profile.folded("syncs"), from_plugins("aaa"))

    def test_a_container_that_ends_with_the_program(self):
        binary, directory = changing_binaries(), fresh()
        in_container(GPUCCT, "run", "-o", directory, "--", binary, "look_for_traces")
        binary.unlink()
        self.assertEqual(Profile(directory).folded("syncs"), {f"main;look_for_traces;{END}": 1})

    def test_they_are_there_when_sigterm_has_ended_the_program(self):
        binary = changing_binaries()
        profile = copied(record(binary, "erase", binary, "early", "be_terminated", status=-15))
        self.assertEqual(profile.folded("syncs"), {f"main;early;{END}": 1})

    def test_a_program_that_adopts_orphans_can_wait_for_all_its_children(self):
        binary = changing_binaries()
        profile = record(binary, "adopt_orphans", "wait_for_all_children")
        binary.unlink()
        self.assertEqual(profile.folded("syncs"), {f"main;wait_for_all_children;{x};{END}": 1 for x in ("early", "late")})

    def test_after_a_kill(self):
        binary = changing_binaries()
        profile = record(binary, "erase", binary, "early", "be_killed", status=-9)
        self.assertEqual(profile.folded("syncs"), {f"main;early;{END}": 1})

    def test_they_are_written_while_the_program_runs_and_again_if_they_are_removed(self):
        binary, profile = changing_binaries(), Profile(fresh())
        with waiting(profile.directory, binary, "erase", binary, "early", "await_line", "late"):
            until(lambda: any(b"early" in file.read_bytes() for file in names_files(profile.directory)))
            self.assertEqual(profile.folded("syncs"), {f"main;early;{END}": 1})
            shutil.rmtree(profile.directory.rename(fresh()))
        self.assertEqual(profile.folded("syncs"), {f"main;early;{END}": 1, f"main;late;{END}": 1})

    def test_they_follow_a_profile_that_is_written_again_before_a_kill(self):
        binary, profile = changing_binaries(), Profile(fresh())
        staged = {"GPUCCT_STAGE": fresh(), "GPUCCT_STAGE_PERIOD": 0.05}
        with waiting(profile.directory, binary, "erase", binary, "early", "await_line", env=staged) as process:
            until(lambda: any(b"early" in file.read_bytes() for file in names_files(profile.directory)))
            shutil.rmtree(profile.directory.rename(fresh()))
            until(lambda: names_files(profile.directory))
            process.kill()
        self.assertEqual(profile.folded("syncs"), {f"main;early;{END}": 1})

    def test_a_job_keeps_each_name_once(self):
        binary, directory = changing_binaries(), fresh()
        with contextlib.ExitStack() as ranks:
            for rank in range(3):
                variables = {"GPUCCT_RUN_ID": "job", "PMI_RANK": rank}
                ranks.enter_context(waiting(directory, binary, "early", "await_line", env=variables))
        self.assertEqual(len(names_files(directory)), 1)
        job = fresh()
        gpucct("run", "-o", job, "--", "sh", "-c", f"{binary} early; {binary} early; {binary} early late")
        binary.unlink()
        self.assertEqual(Profile(job).folded("syncs"), {f"main;early;{END}": 3, f"main;late;{END}": 1})
        self.assertEqual(sum(b"early" in file.read_bytes() for file in names_files(job)), 1)

    def test_the_program_cannot_tell(self):
        for words in [], ["adopt_orphans"]:
            profile = record(changing_binaries(), *words, "look_for_traces")
            self.assertEqual((profile.result.stderr, len(names_files(profile.directory))), ("", 1))

    def test_the_symbolizer_ends_with_a_program_that_is_killed(self):
        for words in [], ["adopt_orphans"]:
            directory = fresh()
            with waiting(directory, changing_binaries(), *words, "early", "await_line") as process:
                until(lambda: names_files(directory))
                pid = names_files(directory)[0].stem.rsplit("-", 1)[1]
                self.assertTrue(os.path.exists(f"/proc/{pid}/exe"))
                process.kill()
            until(lambda: not os.path.exists(f"/proc/{pid}/exe"))

    def test_a_damaged_file_of_names_is_passed_over(self):
        profile = record(program())
        [file] = names_files(profile.directory)
        file.write_bytes(file.read_bytes().replace(b"solve", b"salve"))
        self.assertEqual(profile.folded("syncs"), WHOLE)
        self.assertRegex(profile.json()["warnings"][0], f"skipped the names in {file}: damaged")

    def test_an_install_without_the_symbolizer_says_so_once(self):
        prefix = os.path.commonpath([BINDIR, LIBDIR])
        moved = shutil.copytree(prefix, fresh(), symlinks=True, ignore=shutil.ignore_patterns("gpucct-symbolizer"))
        profile = Profile(fresh())
        result = execute(moved / GPUCCT.relative_to(prefix), "run", "-o", profile.directory, program())
        self.assertRegex(result.stderr, "^gpucct: names will be read from the binaries.*No such file or directory\n$")
        self.assertEqual(profile.folded("syncs"), WHOLE)


class SearchPath(unittest.TestCase):
    def moved_away(self, *flags, name="renamed"):
        binary = program(*flags)
        profile = without_names(record(binary))
        place = fresh("a:b\\ c") / "deep/down"
        place.mkdir(parents=True)
        binary.rename(place / name)
        shutil.copy(program("-Dsolve=wrong", *flags), place.parent / "program")
        os.mkfifo(place / "pipe")
        (place / "loop").symlink_to(place.parent)
        return profile, place.parents[1]

    def test_every_command_finds_a_binary_by_its_build_id(self):
        profile, place = self.moved_away()
        self.assertRegex(*profile.folded("syncs"), ADDRESSES)
        self.assertIn("--search-path", profile.json()["warnings"][0])
        options = "--search-path", fresh().parent, "--search-path", place, "--search-path", fresh().parent
        self.assertEqual(profile.folded("syncs", *options), WHOLE)
        merged = fresh()
        gpucct("merge", "-o", merged, profile.directory, *options)
        self.assertEqual(Profile(merged).folded("syncs"), WHOLE)
        for words in (["report"], ["events"], ["top", "--json"], ["diff", record(changing_binaries(), "early", "early").directory]):
            result = gpucct(*words, profile.directory, *options)
            self.assertEqual(("inner" in result.stdout, "no names" in result.stderr), (True, False), words)

    def test_a_papi_tool_gets_kept_names_and_the_search_path(self):
        need_part("SDE")
        need("papi_command_line")
        profile, place = self.moved_away()
        binary = program()
        kept = record(binary)
        binary.unlink()
        for words in [profile.directory, "--search-path", place], [kept.directory]:
            result = gpucct("papi", *words, "--", "papi_command_line", "sde:::gpucct::syncs.fn.inner")
            self.assertIn("syncs.fn.inner : \t1 ", result.stdout)

    def test_one_without_a_build_id_is_found_by_name_size_and_time(self):
        profile, place = self.moved_away(BUILD_IDS[1], name="program")
        self.assertEqual(profile.folded("syncs", "--search-path", place), WHOLE)

    def test_a_debug_file_adds_to_a_program_that_ran_stripped(self):
        for strip, before in ("--strip-all", ADDRESSES), ("--strip-debug", f"^main;solve;{END}$"):
            binary, debug_file, merged = program(), fresh("symbols"), fresh()
            execute("objcopy", "--only-keep-debug", binary, debug_file)
            execute("strip", strip, binary)
            profile = record(binary)
            gpucct("merge", "-o", merged, profile.directory)
            self.assertEqual(profile.folded("syncs", "--search-path", debug_file.parent), WHOLE)
            binary.unlink()
            for run in profile, Profile(merged):
                self.assertRegex(*run.folded("syncs"), before)
                self.assertEqual(run.folded("syncs", "--search-path", debug_file.parent), WHOLE)

    def test_what_is_no_directory_is_refused(self):
        directory = record(program()).directory
        for place, cause in (fresh(), "No such file"), (GPUCCT, "Not a directory"), ("", "No such file"):
            self.assertIn(f"cannot search '{place}': {cause}",
                          gpucct("report", directory, "--search-path", place, status=2).stderr)


main()
