"""`merge --mpi` under Open MPI gives what a serial merge does, and a rank that fails leaves nothing behind."""

import functools
import os
import re
import shutil
import unittest

from harness import (BINDIR, GPUCCT, LIBDIR, SOURCE, Profile, build, execute, fresh, gpucct, main, mpirun, need_part, not_empty,
                     source_file, until)
from instrumentation import plain_only
from standin import cuda_build, on_standin

PROGRAM = LIBDIR / "gpucct/gpucct-merge-mpi"
SCENARIOS = ("launches graph memory", "namesakes memory failures", "two_devices ranges copies", "ranges namesakes pools",
             "memory unwaited kill")
ONLY_PLAIN = plain_only("Open MPI is not instrumented")


@functools.lru_cache(maxsize=None)
def nodes():
    """The directories of three nodes. Rank 5 never starts, and only files of names outlive the program."""
    places = [fresh("prof") for _ in range(3)]
    program = shutil.copy(cuda_build(), fresh("solver"))
    for rank, scenarios in enumerate(SCENARIOS):
        gpucct("run", "-o", places[rank // 2], program, *scenarios.split(), status=None,
               env={**on_standin("functions"), "GPUCCT_RUN_ID": "job", "PMI_RANK": rank, "PMI_SIZE": 6})
    for place in places:
        gpucct("report", place)
    os.remove(program)
    return places


def copy_of(*directories):
    copy = fresh("prof")
    for directory in directories:
        shutil.copytree(directory, copy, dirs_exist_ok=True)
    return copy


def contents(*directories):
    return not_empty({x: x.read_bytes() for directory in directories for x in directory.iterdir()})


def with_mpi(output, *ranks, options=(), before=None, status=0):
    """Each rank is a list of its paths. `before` has the words that some ranks' commands begin with."""
    need_part("MPI")
    words = []
    for rank, paths in enumerate(ranks):
        words += [*((":", "-np", 1) if rank else mpirun(1)), *(before or {}).get(rank, ()),
                  GPUCCT, "merge", "--mpi", "-o", output, *options, *paths]
    return execute(*words, status=status).stderr


def reports(path):
    return [Profile(path).json("--view", x) for x in ("tree", "kernels", "memory", "ranges", "ranks")]


@ONLY_PLAIN
class SameAsSerial(unittest.TestCase):
    def test_several_paths_that_all_ranks_have_keep_their_order(self):
        serial, parallel = fresh(), fresh()
        gpucct("merge", "-o", serial, *nodes())
        with_mpi(parallel, *[nodes()] * 4)
        self.assertEqual(*(gpucct("export", "--format", "csv", x).stdout for x in (serial, parallel)))
        self.assertEqual(reports(parallel), reports(serial))

    def expect_serial(self, output, said, *paths, options=()):
        serial = fresh("serial.gpucct")
        self.assertEqual(said, gpucct("merge", "-o", serial, *options, *paths).stderr)
        self.assertEqual(reports(output), reports(serial))
        return Profile(output).json()

    def test_ranks_share_one_directory(self):
        shared, output = copy_of(*nodes()), fresh()
        said = with_mpi(output, *[[shared]] * 3)
        self.assertEqual(self.expect_serial(output, said, shared)["processes"], 5)
        self.assertIn("rank 5 has no profile", said)

    def test_nodes_have_their_own_files_under_one_name(self):
        output = fresh()
        places = nodes()[0], *nodes(), nodes()[2]
        said = with_mpi(output, *[["prof"]] * 5, before={i: ("--wdir", x.parent) for i, x in enumerate(places)})
        self.assertEqual(self.expect_serial(output, said, *nodes())["processes"], 5)
        self.assertRegex(Profile(output).text("--all"), r" operations\.cu:\d+")

    def test_copies_other_runs_merged_inputs_and_damage(self):
        whole, other = nodes()[0], SOURCE / "test/fixtures/version1-python.gpucct"
        damaged = copy_of(*nodes()[:2])
        for rank in 0, 2:
            os.truncate(next(damaged.glob(f"*-r{rank}.*.gpucct")), 5000)
        partial = copy_of(nodes()[2])
        (partial / "lost.gpucct").touch()
        gpucct("merge", "-o", part := fresh("part.gpucct"), partial)
        said = with_mpi(output := fresh(), [damaged], [whole, other], [part])
        report = self.expect_serial(output, said, damaged, whole, other, part)
        self.assertEqual((report["processes"], report["complete"]), (5, False))
        self.assertRegex(said, r"(?s)different runs.*skipped \S*-r2\.\S*: cut off.*skipped \S*lost.gpucct")
        self.assertIn("they count once", said)

    def test_an_earlier_result_is_replaced_only_by_one_with_all_its_processes(self):
        first, second = nodes()[0], copy_of(nodes()[1])
        gpucct("merge", "-o", output := fresh(), first, second)
        before, expected = output.read_bytes(), Profile(output).json()["totals"]
        self.assertIn("may be their only copy", with_mpi(output, [first], [second], options=["--rank", "0-2"], status=2))
        self.assertEqual(contents(output.parent), {output: before})
        os.truncate(next(second.glob("*.gpucct")), 5000)
        with_mpi(output, [first], [second])
        self.assertEqual([Profile(output).json()[x] for x in ("totals", "processes")], [expected, 4])

    def test_it_selects_ranks_and_is_as_private_as_any_ranks_input(self):
        private, empty, output = copy_of(nodes()[1]), fresh().parent, fresh()
        for path in nodes()[0].parent, private.parent:
            path.chmod(0o755)
        with_mpi(output, [nodes()[0]], [private], options=["--rank", "1-2"])
        self.assertEqual(output.stat().st_mode & 0o44, 0o44 & next(private.glob("*.gpucct")).stat().st_mode)
        next(private.glob("*-names")).chmod(0o600)
        said = with_mpi(output, [empty], [nodes()[0]], [private], options=["--rank", "1-2", "--force"])
        self.assertIn(f"{empty} holds no profile where rank 0", said)
        self.assertEqual(([x["rank"] for x in Profile(output).json("--view", "ranks")["ranks"]], output.stat().st_mode & 0o77),
                         ([1, 2], 0))


@ONLY_PLAIN
class Failures(unittest.TestCase):
    def expect_nothing(self, message, *ranks, **keywords):
        output, inputs = fresh(), contents(*nodes())
        said = with_mpi(output, *ranks, **keywords)
        self.assertEqual(len(re.findall(f"(?m)^gpucct: {message}", said)), 1, said)
        until(lambda: not list(output.parent.iterdir()))
        self.assertEqual(contents(*nodes()), inputs)

    def failing(self, *variables):
        return "env", f"LD_PRELOAD={build('gcc', '-shared', '-fPIC', source_file('failing_rank.c'))}", *variables

    def test_a_rank_cannot_read_its_directory(self):
        self.expect_nothing(r"rank 1 of the merge, on \S+: cannot read /absent: No such file",
                            [nodes()[0]], ["/absent"], ["/absent"], status=2)

    def test_no_rank_has_a_sound_profile(self):
        (broken := fresh("broken.gpucct")).write_bytes(b"GPUCCT\r\n")
        self.expect_nothing(f"rank 0 .*{broken}: cut off inside its header", [fresh().parent], [broken], status=2)

    def test_the_disk_is_full(self):
        self.expect_nothing("rank 0 .*cannot write the result: No space left", *[[x] for x in nodes()],
                            before={0: self.failing()}, status=2)

    def test_a_rank_is_killed(self):
        for rank in 0, 1:
            self.expect_nothing("the merge was stopped", *[[x] for x in nodes()[:2]], before={rank: self.failing("KILL=1")},
                                status=137)

    def test_a_launcher_that_the_library_does_not_know(self):
        need_part("MPI")
        output = fresh()
        said = gpucct("merge", "--mpi", "-o", output, nodes()[0], status=2,
                      env={"PMI_RANK": 0, "PMI_SIZE": 4, "OMPI_ALLOW_RUN_AS_ROOT": 1}).stderr
        self.assertIn("the launcher has started 4 ranks, but MPI knows of only this one", said)
        self.assertFalse(output.exists())


class WithoutMpi(unittest.TestCase):
    def test_only_one_program_links_it(self):
        need_part("MPI")
        files = GPUCCT, *LIBDIR.glob("libgpucct*.so"), *PROGRAM.parent.glob("gpucct-*")
        self.assertEqual([x for x in files if re.search(r"NEEDED.*mpi", execute("readelf", "-d", x).stdout)], [PROGRAM])

    def test_the_option_says_what_is_missing(self):
        alone = fresh("prefix") / BINDIR.name
        alone.mkdir(parents=True)
        shutil.copy(GPUCCT, alone)
        words = alone / "gpucct", "merge", "-o", alone / "job", SOURCE / "test/fixtures/version1-idle.gpucct"
        self.assertRegex(execute(*words, "--mpi", status=2).stderr, "--mpi needs .*gpucct-merge-mpi.*build gpucct with MPI")
        execute(*words)


main()
