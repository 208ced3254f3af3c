"""A stored profile of each format version still opens, and doc/format.md is enough to read one."""

import collections
import json
import re
import struct
import unittest

from harness import SOURCE, Profile, fresh, gpucct, main, not_empty
from standin import record_cuda

FIXTURES = SOURCE / "test/fixtures"


def totals_by_the_specification(path):
    data = path.read_bytes()
    magic, order, version, at, _, size = struct.unpack_from("=8sIIIIQ", data)
    assert (magic, order, version) == (b"GPUCCT\r\n", 0x01020304, 1)
    counts = struct.unpack_from("=30Q", data, 192)
    tables = collections.defaultdict(list)
    while at < size:
        table, record_size, chunk_size = struct.unpack_from("=IIQ", data, at)
        starts = range(at + 64, at + chunk_size - record_size + 1, record_size)
        tables[table] += [data[x:x + record_size] for x in starts][:counts[table] - len(tables[table])]
        at += chunk_size

    strings = b"".join(tables[0])
    metrics = [struct.unpack("=IIHHI", x) for x in tables[2]]
    totals = {}
    for row in tables[10][1:]:
        _, _, _, layout, *slots = struct.unpack("=4I6q", row)
        *ids, gauge, _ = struct.unpack("=8I", tables[9][layout])
        for slot, metric in enumerate(ids):
            name, _, _, combine, _ = metrics[metric]
            name = strings[name:strings.index(0, name)].decode()
            value = slots[slot]
            if combine == 3 and slots[slot + 1] < struct.unpack("=II3q", tables[8][gauge])[4]:
                value = slots[slot - 1]
            if name and value not in (0, 2**63 - 1, -2**63):
                totals[name] = (sum, min, max, sum)[combine]([totals[name], value]) if name in totals else value
    return totals


class Format(unittest.TestCase):
    def with_its_events(self, fixture):
        """Opens a merged fixture, and holds its events and their paths to the list beside it."""
        profile = Profile(FIXTURES / f"{fixture}.gpucct")
        events = profile.events("--lines")
        for line in not_empty((FIXTURES / f"{fixture}.events").read_text().splitlines()):
            name, value, path = line.split("\t")
            self.assertEqual(events[name], (int(value), path), name)
        return profile

    def test_version_1_opens_with_its_values_and_event_names(self):
        profile = Profile(FIXTURES / "version1.gpucct")
        events = {name: value for name, (value, _) in profile.events().items()}
        for line in not_empty((FIXTURES / "version1.events").read_text().splitlines()):
            name, value = line.split("\t")
            self.assertEqual(events[name], int(value), name)
        self.assertEqual(profile.losses(), {"untimed": 3, "unattributed": 2})
        self.assertTrue(profile.json()["complete"])

    def test_version_1_merged_opens_with_its_names_timeline_and_allocations(self):
        profile = self.with_its_events("version1-merged")
        self.assertEqual(profile.losses(), {"overflowed": 56})
        trace = json.loads(gpucct("export", profile.directory, "--format", "perfetto").stdout)["traceEvents"]
        self.assertEqual(sum(event["ph"] == "X" and event["name"] == "axpy" for event in trace), 274)
        self.assertIn("buffer allocated at operations.cu:21: 2 downloads from transfers.cuh:9",
                      profile.text("--view", "memory", "--all"))

    def test_version_1_with_python_frames_a_cell_and_handovers_opens_with_its_event_names(self):
        profile = self.with_its_events("version1-python")
        self.assertRegex(profile.text(), r"Solver.relax  solve.py:\d+\n.* smooth  4242.py:3\n")
        page = gpucct("export", profile.directory, "--format", "html", "-o", "-").stdout
        self.assertIn("gridlib.smooth()", page)

    def test_version_1_with_busy_time_histograms_and_range_times_opens_with_them(self):
        profile = self.with_its_events("version1-idle")
        report = profile.json("--view", "kernels")
        (kernel,) = report["kernels"]
        self.assertEqual((report["wall_ns"], kernel["median_ns"], kernel["p99_ns"], report["errors"]),
                         (765473281, 2144, 21219, {"CL_INVALID_VALUE": 2}))
        self.assertRegex(profile.text("--view", "idle"), "78.8% idle: in step, between late_host.c:24 and late_host.c:26")
        self.assertRegex(profile.text("--view", "ranges"), r" 20 +617 ms .*\[step\]")

    def test_version_2_opens_with_its_sums_members_and_timeline(self):
        profile, parts = Profile(FIXTURES / "version2-merged.gpucct"), Profile(fresh())
        gpucct("merge", "-o", parts.directory, *(FIXTURES / f"version1-{x}.gpucct" for x in ("merged", "python", "idle")))
        for view in "tree", "kernels", "ranges", "memory", "ranks":
            self.assertEqual(profile.json("--view", view), parts.json("--view", view))
        self.assertEqual(not_empty(profile.events("--lines")), parts.events("--lines"))
        self.assertEqual((profile.json()["processes"], profile.losses()), (5, {"overflowed": 56}))
        trace = json.loads(gpucct("export", profile.directory, "--format", "perfetto").stdout)["traceEvents"]
        self.assertEqual(sum(event["ph"] == "X" and event["name"] == "axpy" for event in trace), 274)

    def test_an_independent_reader_agrees(self):
        profile = record_cuda("launches", "copies", "memory", "graph", "failures")
        expected = {name: value for name, value in profile.json()["totals"].items()
                    if value and name not in ("operations", "device_ns", "pageable_copies", "pageable_bytes", "chained_launches",
                                              "gpu_blocked_ns")}
        self.assertEqual(totals_by_the_specification(next(profile.directory.glob("*.gpucct"))), not_empty(expected))

    def test_the_manual_names_every_metric(self):
        documented = set(re.findall(r"`(\w+)`", (SOURCE / "doc/metrics.md").read_text()))
        self.assertEqual(set(not_empty(record_cuda().json()["totals"])) - documented, set())


main()
