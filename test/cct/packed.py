"""Merged profiles are compressed and have sums. Those give what their processes would, and are never trusted."""

import functools
import random
import struct
import unittest

from harness import BUILD, SOURCE, Profile, execute, fresh, gpucct, main, not_empty, saved
from packed_file import (HEADER, SUM_LEAVES, SUM_SAMPLES, SUM_TABLES, chunk_of, joined, member_offsets, members, packed_chunk,
                         stored_members, sums_offset, tables, with_sums)
from profile_file import HEAD, ROWS, chunks, place_of_count
from standin import cuda_build, on_standin

VIEWS = [x.split() for x in (SOURCE / "test/fuzz/commands.txt").read_text().splitlines() if x.startswith("report")]
EXPORTS = [["export", "PROFILE", "--format", x] for x in ("csv", "dot", "perfetto")]


@functools.lru_cache(maxsize=None)
def job():
    """Ranks that share some paths and kernels. One is killed with operations untimed."""
    directory = fresh()
    for rank, scenarios in enumerate(("launches graph ranges memory copies", "namesakes memory failures pools threads",
                                      "two_devices copies ranges namesakes unwaited kill")):
        gpucct("run", "-o", directory, "--trace", cuda_build(), *scenarios.split(), status=None,
               env={**on_standin("functions"), "GPUCCT_RUN_ID": "job", "PMI_RANK": rank, "PMI_SIZE": 4})
    return directory


@functools.lru_cache(maxsize=None)
def merged(*paths):
    path = fresh("job.gpucct")
    gpucct("merge", "-o", path, *paths)
    return path


def printed(words, path):
    result = gpucct(*(path if x == "PROFILE" else x for x in words))
    return result.stdout, result.stderr


def flipped(data, at):
    return saved(data[:at] + bytes([data[at] ^ 1]) + data[at + 1:])


class Sums(unittest.TestCase):
    def test_every_view_is_as_from_the_directory(self):
        self.assertEqual([Profile(job()).json()[x] for x in ("processes", "complete")], [3, False])
        for words in VIEWS + EXPORTS:
            self.assertEqual(printed(words, merged(job())), printed(words, job()), words)

    def test_every_view_is_as_from_version_1(self):
        for name in "merged", "python", "idle":
            old = SOURCE / f"test/fixtures/version1-{name}.gpucct"
            for view in "tree", "memory", "kernels":
                words = ["report", "PROFILE", "--json", "--view", view]
                self.assertEqual(printed(words, merged(old)), printed(words, old), (name, view))

    def test_a_report_takes_its_paths_from_them_unless_it_selects(self):
        def double(found):
            samples = found[SUM_SAMPLES][1]
            samples[:] = b"".join(struct.pack("=IIq", leaf, metric, 2 * value)
                                  for leaf, metric, value in struct.iter_unpack("=IIq", samples))
        doubled = Profile(saved(with_sums(merged(job()).read_bytes(), double)))
        expected = not_empty(Profile(job()).folded("launches"))
        self.assertEqual(doubled.folded("launches"), {path: 2 * value for path, value in expected.items()})
        self.assertEqual(doubled.folded("launches", "--rank", "0-2"), expected)

    def test_damaged_sums_cost_nothing(self):
        def lose_context(found):
            struct.pack_into("=I", found[SUM_LEAVES][1], found[SUM_LEAVES][0] + 20, 10**6)
        data = merged(job()).read_bytes()
        expected = Profile(job()).json()["nodes"]
        for path, cause in ((flipped(data, sums_offset(data) + 40), "damaged: it does not match its checksum"),
                            (saved(with_sums(data, lose_context)), "damaged: leaf 1 is invalid")):
            report = Profile(path).json()
            self.assertEqual(report["nodes"], not_empty(expected))
            self.assertIn(f"each process of {path} is read in place of its sums: {cause}", report["warnings"][0])

    def test_they_hide_no_damaged_member(self):
        data = merged(job()).read_bytes()
        at = member_offsets(data)[1]
        path = flipped(data, at + next(chunks(stored_members(data)[1], ROWS)).at + HEAD + 20)
        report = Profile(path).json()
        others = {0, 1, 2} - set(struct.unpack_from("=i", data, at + 36))
        self.assertEqual(report["totals"], Profile(job()).json("--rank", ",".join(map(str, others)))["totals"])
        self.assertIn(f"skipped {path}, the member at byte {at}: damaged", "\n".join(report["warnings"]))

    def test_nonsense_in_them_gives_a_result(self):
        def scramble(found):
            for table in choice.sample([x for x in SUM_TABLES if x in found], 2):
                records = found[table][1]
                struct.pack_into("=I", records, 4 * choice.randrange(len(records) // 4),
                                 choice.choice([0, 1, 2, 3, 2**31, 2**32 - 1]))
        choice = random.Random(1)
        data = merged(job()).read_bytes()
        refused = {"in place of its sums" in printed(words, saved(with_sums(data, scramble)))[1] for words in VIEWS}
        self.assertEqual(refused, {False, True})


class Compression(unittest.TestCase):
    def test_a_job_takes_under_a_fifth_of_its_records(self):
        directory = fresh()
        execute(BUILD / "test/bench/ranks", directory, 4)
        data = merged(directory).read_bytes()
        self.assertLess(5 * len(data), sum(map(len, members(data))))
        self.assertEqual(Profile(saved(members(data)[3])).folded("kernel_ns"),
                         Profile(merged(directory)).folded("kernel_ns", "--rank", 3))

    def test_a_table_of_several_chunks_that_compress_too_well(self):
        def add_rows(found):
            found[ROWS][1].extend(found[ROWS][1][HEAD:2 * HEAD] * 70_000)
        found = tables(stored_members(merged(job()).read_bytes())[0])
        add_rows(found)
        data = joined(stored_members(merged(job()).read_bytes())[0], 1,
                      [chunk_of(table, *content, 0, 0) for table, content in found.items()])
        struct.pack_into("=Q", data, place_of_count(ROWS), len(found[ROWS][1]) // HEAD)
        large = saved(data)
        (member,) = stored_members(merged(large).read_bytes())
        self.assertEqual(len(list(chunks(member, ROWS))), 2)
        self.assertEqual(Profile(saved(member)).json()["totals"], Profile(large).json()["totals"])

    def test_a_chunk_must_be_within_the_bounds_and_have_what_it_claims(self):
        member = stored_members(merged(job()).read_bytes())[0]
        found = tables(member)
        rows = bytes(found.pop(ROWS)[1])
        others = [packed_chunk(table, *content) for table, content in found.items() if table != 13]
        sound = packed_chunk(ROWS, HEAD, rows)
        bad, undone = f"bad chunk at byte {HEADER}", "table 10 cannot be decompressed"

        def report(chunk, status):
            data = joined(member, 2, [chunk, *others])
            struct.pack_into("=Q", data, place_of_count(13), 0)
            return gpucct("report", saved(data), status=status).stderr

        def claiming(size, frame=struct.unpack_from("=Q", sound, 24)[0], room=0):
            return chunk_of(ROWS, HEAD, sound[HEAD:].ljust(room, b"\0"), size, frame)
        report(claiming(len(rows)), 0)
        for chunk, cause in ((claiming(2**60), bad), (claiming(2**22 + HEAD, room=2**15), bad),
                             (claiming(256 * len(sound) + HEAD), bad), (claiming(len(rows) + 1), bad),
                             (claiming(len(rows), frame=len(sound)), bad), (claiming(len(rows) - HEAD), undone),
                             (claiming(len(rows) + HEAD), undone), (sound[:HEAD] + bytes(len(sound) - HEAD), undone)):
            self.assertIn(f"damaged: {cause}", report(chunk, 2))


main()
