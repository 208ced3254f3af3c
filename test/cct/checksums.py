"""A finished or merged profile has checksums: any change is noticed, and an intact one is never doubted."""

import functools
import random
import struct
import unittest

from harness import Profile, fresh, gpucct, main, merged_bytes, not_empty, record, saved, stacks, with_operation
from matrix import Matrix, Program
from packed_file import profile_at, stored_members, sums_offset
from profile_file import CHECKSUMS, HEAD, INTERVALS, ROWS, checksums, chunks, without_checksums


def content(profile):
    [file] = profile.directory.glob("*.gpucct")
    return file.read_bytes()


@functools.lru_cache(maxsize=None)
def traced():
    return content(record(stacks(), "wide", 3, options=["--trace"]))


def flipped(data, at, bit=0):
    return saved(data[:at] + bytes([data[at] ^ 1 << bit]) + data[at + 1:])


def expect_checksums(data):
    assert struct.unpack_from("=2Q", data, CHECKSUMS) == checksums(data)


class Damage(unittest.TestCase):
    def test_the_checksums_are_those_of_the_specification(self):
        staged = content(record(stacks(), "wide", 3, options=["--trace", "--stage", fresh()]))
        merged = merged_bytes(traced())
        for data in traced(), staged, merged, *stored_members(merged), profile_at(merged, sums_offset(merged)):
            expect_checksums(data)

    def test_a_changed_value_is_named_by_every_command(self):
        path = flipped(traced(), next(chunks(traced(), ROWS)).at + 2 * HEAD + 18)
        for words in (["report", path], ["export", path, "--format", "csv"], ["events", path], ["top", path],
                      ["merge", "-o", fresh(), path], ["diff", path, path], ["papi", path, "--", "true"]):
            self.assertIn(f"{path}: damaged: it does not match its checksum", gpucct(*words, status=2).stderr)

    def test_no_bit_is_outside_them(self):
        choice = random.Random(1)
        for data in traced(), merged_bytes(traced()):
            heads = [chunk.at + word for chunk in chunks(data) for word in (0, 8, 56)]
            for at in *range(0, 448, 12), *choice.sample(heads, 10), *choice.sample(range(len(data)), 40), len(data) - 1:
                result = gpucct("export", flipped(data, at, choice.randrange(8)), "--format", "perfetto", status=None)
                self.assertTrue(result.returncode == 2 or "in place of its sums" in result.stderr, (at, result.stderr))

    def test_a_changed_run_name_is_damage_and_no_other_run(self):
        profile = record("sh", "-c", '"$0" wide 1; "$0" wide 1; "$0" wide 1', stacks())
        for file in not_empty(profile.directory.glob("*.gpucct")):
            data = file.read_bytes()
            file.write_bytes(flipped(data, data.index(file.name.split(".")[0].encode() + b"\0")).read_bytes())
            report = Profile(profile.directory).json()
            self.assertEqual((report["totals"]["syncs"], report["complete"]), (6, False))
            self.assertRegex("\n".join(report["warnings"]), f"^skipped .*{file.name}: damaged.*$")
            file.write_bytes(data)

    def test_data_after_the_end_are_damage_but_room_for_a_chunk_is_not(self):
        for data in traced(), without_checksums(traced()), merged_bytes(traced()):
            for more in data, b"\n":
                self.assertIn("other data follow", gpucct("report", saved(data + more), status=2).stderr)
        gpucct("merge", "-o", saved(merged_bytes(traced()) * 2), saved(traced()), status=2)
        gpucct("report", saved(traced() + bytes(4096)))

    def test_a_changed_trace_costs_only_the_trace_and_is_not_merged(self):
        path = flipped(traced(), next(chunks(traced(), INTERVALS)).at + HEAD + 32)
        self.assertEqual(Profile(path).json()["totals"], Profile(saved(traced())).json()["totals"])
        self.assertRegex(gpucct("export", path, "--format", "perfetto", status=2).stderr, "the trace of .*checksum")
        self.assertIn("skipped the trace", gpucct("merge", "-o", fresh(), path).stderr)

    def test_a_profile_without_them_gets_them_when_it_is_merged(self):
        expect_checksums(*stored_members(merged_bytes(bytes(without_checksums(traced())))))


class Intact(Matrix):
    def test_other_threads_launch_until_the_very_end(self):
        self.compare(Program("test/runtime/process/endings.c"), "work", "launch_beside", "launch_beside", "exit_from_thread",
                     "launch_for_ever", status=3, untimed=True, check=lambda run: expect_checksums(content(run)))

    def test_a_call_after_the_seal_is_counted_and_sealed_in(self):
        library = with_operation("after_the_seal.c", "-g", "-shared", "-fPIC", name="liblate.so")
        program = with_operation("names.c", "-Wl,--no-as-needed", library)
        for variables in {}, {"ON_ANOTHER_THREAD": 1}:
            profile = record(program, env=variables)
            self.assertEqual((profile.result.stderr, profile.totals("syncs")), ("", (2,)))
            expect_checksums(content(profile))


main()
