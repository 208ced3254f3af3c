"""A bad file gives exit 2 and a message with its name and the cause, in every command that reads."""

import functools
import gzip
import os
import pty
import random
import re
import struct
import subprocess
import termios
import unittest

from harness import (GPUCCT, SOURCE, Profile, build, environment, execute, fresh, gpucct, main, merged_bytes, need,
                     saved, source_file)
from profile_file import HEAD, INTERVALS, MEMBERS, ROWS, STRINGS, chunks, place_of_count, without_checksums
from standin import cuda_build, record_cuda

FUZZ = SOURCE / "test/fuzz"
SOUND = SOURCE / "test/fixtures/version1.gpucct"
EVERY_VIEW = (FUZZ / "commands.txt").read_text().splitlines()
EVERY_COMMAND = ["report PROFILE", "export PROFILE --format perfetto -o result", "events PROFILE", "top PROFILE",
                 "merge -o result PROFILE", "diff SOUND PROFILE", "papi PROFILE -- true"]


def words_of(command, path):
    return [{"PROFILE": path, "SOUND": SOUND}.get(word, word) for word in command.split()]


@functools.lru_cache(maxsize=None)
def traced():
    """Its trace has several chunks, with those of other tables between them. No checksum speaks first."""
    [file] = record_cuda("launches", "graph", "copies", "ranges", options=["--trace"]).directory.glob("*.gpucct")
    return bytes(without_checksums(file.read_bytes()))


def changed(data, at, form, *values):
    data = bytearray(data)
    struct.pack_into("=" + form, data, at, *values)
    return data


def first(data, table):
    return next(chunks(data, table))


class Refusals(unittest.TestCase):
    def expect_refusal(self, path, cause, commands=EVERY_COMMAND, **options):
        for command in commands:
            folder = fresh().parent
            result = gpucct(*words_of(command, path), status=2, cwd=folder, **options)
            self.assertRegex(result.stderr, f"(?m)^gpucct: .*{re.escape(str(path))}.*{cause}", command)
            self.assertEqual(list(folder.iterdir()), [], command)

    def test_a_cut_off_file(self):
        for data in SOUND.read_bytes(), traced(), merged_bytes(traced()):
            self.expect_refusal(saved(data[:-1]), f"cut off: it has {len(data) - 1} of {len(data)} bytes")
        self.expect_refusal(saved(traced()[:100]), "cut off inside its header")

    def test_an_empty_or_foreign_file(self):
        self.expect_refusal(saved(b""), "it is empty")
        self.expect_refusal(saved(gzip.compress(traced())), "not a gpucct profile")
        self.expect_refusal(saved(changed(traced(), 8, "I", 0x04030201)), "other byte order")

    def test_a_newer_file(self):
        for data in traced(), merged_bytes(traced()):
            self.expect_refusal(saved(changed(data, 12, "I", 3)), "format version 3.*newer gpucct")

    def test_a_corrupt_file(self):
        rows = first(traced(), ROWS).at
        self.expect_refusal(saved(changed(traced(), rows + 2 * HEAD, "I", 10**6)), "damaged: row 1 is invalid")
        self.expect_refusal(saved(changed(merged_bytes(traced()), 448 + HEAD, "I", 0)), "the member at byte 512: not a gpucct")
        self.expect_refusal(saved(changed(merged_bytes(traced()), place_of_count(MEMBERS), "Q", 0)), "members cannot be found")

    def test_what_is_no_file(self):
        pipe, folder = fresh("pipe.gpucct"), fresh("folder.gpucct")
        os.mkfifo(pipe)
        self.expect_refusal(pipe, "it is a pipe")
        folder.mkdir()
        self.expect_refusal(folder, "holds no profile")
        self.expect_refusal(folder.parent, "folder.gpucct: it is a directory")
        self.expect_refusal(os.devnull, "it is a device", EVERY_COMMAND[:1])
        folder.rmdir()
        folder.symlink_to(folder)
        self.expect_refusal(folder, "Too many levels of symbolic links", EVERY_COMMAND[:1])

    def test_a_count_that_reaches_into_a_hole_allocates_nothing(self):
        need("time")
        hole = 2**31
        data = changed(changed(traced(), 24, "Q", len(traced()) + hole), place_of_count(ROWS), "Q", hole // 64)
        path = saved(data + struct.pack("=IIQ", ROWS, 64, hole))
        os.truncate(path, len(data) + hole)
        cause, *_, kilobytes = execute("time", "-f", "%M", GPUCCT, "report", path, status=2).stderr.splitlines()
        self.assertIn("table 10 lacks some of its records", cause)
        self.assertLess(int(kilobytes), 500_000)

    def test_a_file_that_shrinks_while_it_is_read(self):
        shim = build("gcc", "-shared", "-fPIC", source_file("shrink.c"), name="shrink.so")
        for command in EVERY_COMMAND:
            path = saved(traced())
            self.expect_refusal(path, "cut off while it was being read", [command],
                                env={"LD_PRELOAD": shim, "SHRINK": path})

    def test_top_gives_the_terminal_back_when_its_file_shrinks(self):
        path = saved(changed(changed(traced(), 20, "I", 0), 32, "I", os.getpid()))
        ours, theirs = pty.openpty()
        settings = termios.tcgetattr(theirs)
        with subprocess.Popen([GPUCCT, "top", path, "--interval", "0.05"], stdin=theirs, stdout=theirs,
                              stderr=subprocess.PIPE, env=environment({"TERM": "xterm"}), text=True) as top:
            try:
                shown = os.read(ours, 1)
                os.truncate(path, 0)
                while b"\033[?1049l" not in shown and top.poll() is None:
                    shown += os.read(ours, 1 << 16)
                self.assertEqual(top.wait(60), 2)
            finally:
                top.kill()
            self.assertIn(f"{path}: cut off while it was being read", top.stderr.read())
        self.assertEqual(termios.tcgetattr(theirs), settings)


class PartialDamage(unittest.TestCase):
    def test_a_damaged_head_of_a_trace_chunk_costs_only_the_trace(self):
        totals = Profile(saved(traced())).json()["totals"]
        heads = [chunk.at for chunk in chunks(traced(), INTERVALS)]
        self.assertLess(heads[0], max(chunk.at for chunk in chunks(traced()) if chunk.table != INTERVALS))
        for at in heads[0], heads[-1]:
            for head in (0, 0, 0), (INTERVALS, 7, 4096), (INTERVALS, 32, 2**40), (INTERVALS, 32, 4097):
                profile = Profile(saved(changed(traced(), at, "IIQ", *head)))
                self.assertEqual(profile.json()["totals"], totals)
        result = gpucct("export", profile.directory, "--format", "perfetto", status=2)
        self.assertIn(f"skipped the trace of {profile.directory}: damaged: bad chunk at byte {at}", result.stderr)
        packed = Profile(fresh())
        gpucct("merge", "-o", packed.directory, profile.directory)
        report = packed.json()
        self.assertEqual((report["totals"], report["complete"]), (totals, False))
        self.assertIn(f"skipped the trace of {profile.directory}", report["warnings"][0])

    def test_no_other_chunk_can_be_lost_unnoticed(self):
        others = [chunk for chunk in chunks(traced()) if chunk.table != INTERVALS]
        self.assertGreater(sum(chunk.table == STRINGS for chunk in others), 1)
        for chunk in others:
            # The writer keeps some chunks in reserve, and they hold nothing.
            is_used = any(traced()[chunk.at + HEAD:chunk.at + chunk.size])
            result = gpucct("report", saved(changed(traced(), chunk.at, "IIQ", 0, 0, 0)), status=2 if is_used else 0)
            self.assertEqual(f"damaged: bad chunk at byte {chunk.at}" in result.stderr, is_used)

    def test_a_module_that_has_become_a_pipe_is_not_opened(self):
        module = bytes(cuda_build().resolve())
        path = saved(traced().replace(module, b"pipe".rjust(len(module), b"/").replace(b"/", b".", 1)))
        os.mkfifo(path.with_name("pipe"))
        self.assertIn("pipe: it is a pipe", gpucct("report", path, cwd=path.parent).stderr)


class Nonsense(unittest.TestCase):
    """What passes the reader's checks. An instrumented build also sees overflows and stray reads here."""

    def expect_results(self, data, refusal=0):
        path = saved(data)
        for command in EVERY_VIEW:
            result = gpucct(*words_of(command, path), status=None, cwd=path.parent, errors="replace")
            self.assertIn(result.returncode, (0, refusal, int("--fail-on" in command)), (command, result.stderr))

    def test_what_the_fuzzer_found(self):
        findings = sorted((SOURCE / "test/fuzz/findings").iterdir())
        self.assertTrue(findings)
        for finding in findings:
            with self.subTest(finding.name):
                self.expect_results(finding.read_bytes(), refusal=2)

    def test_extreme_values(self):
        data, choice = bytearray(traced()), random.Random(1)
        for chunk in chunks(data, ROWS):
            for at in range(chunk.at + 2 * HEAD, chunk.at + chunk.size, chunk.record_size):
                if any(data[at:at + 16]):
                    struct.pack_into("=6q", data, at + 16, *choice.choices([2**63 - 2, 1 - 2**63, -1, 0, 2**62], k=6))
        self.expect_results(data)


main()
