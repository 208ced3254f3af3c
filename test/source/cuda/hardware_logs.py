"""Holds the stand-in to the probe's logs from an H200, where the two could differ and gpucct would be wrong."""

import re
import unittest

from harness import BUILD, SOURCE, execute, main, missing, not_empty
from instrumentation import plain_only
from standin import SKIPPED, cuda_build, on_standin

PROBE = BUILD / "test/gpu/.libs/libprobe.so"


def real_log(source, scenario):
    return (SOURCE / f"test/fixtures/h200/{source}-{scenario}.log").read_text()


def standin_log(source, scenario):
    program = cuda_build()
    if not PROBE.exists():
        missing("the hardware kit")
    result = execute(program, scenario, status=None,
                     env={**on_standin(), "PROBE": source, "CUDA_INJECTION64_PATH": PROBE, "LD_PRELOAD": PROBE})
    if result.returncode == SKIPPED:
        missing(f"what {scenario} needs")
    return re.sub(r"^\+\d+ ", "", result.stderr, flags=re.M)


def records_of_replays(log):
    """For each record: which replay, its kind, its node's index, whether a callback gave that node, and its size."""
    replays = re.findall(r"driver enter \d+ cuGraphLaunch id=(\d+)", log)
    clones = set(re.findall(r"resource 20 node=(\w+)", log))
    found = []
    for kind, fields in re.findall(r"^record (kernel|copy|fill) (.*)", log, re.M):
        record = dict(re.findall(r"(\w+)=(\w+)", fields))
        if record["id"] in replays:
            index = -1 if record["node"] == "0" else int(record["node"], 16) % 2**32
            found.append((replays.index(record["id"]), kind, index, record["node"] in clones, record.get("bytes")))
    return sorted(not_empty(found))


def transfers(log):
    """What the Sanitizer API says of copies and fills, from the first graph or batch on."""
    work = re.split(r"enter \d+ cu(?:GraphLaunch|MemcpyBatch)", log, maxsplit=1)[1]
    return not_empty(re.findall(r"^ +((?:size|node width)=.*)", work, re.M))


@plain_only("the probe is preloaded")
class LikeTheRealDriver(unittest.TestCase):
    def test_a_replays_records(self):
        for scenario in "graph", "graph_family", "graph_transfers", "graph_changes", "graph_update":
            with self.subTest(scenario):
                self.assertEqual(records_of_replays(standin_log("cupti", scenario)),
                                 records_of_replays(real_log("cupti", scenario)))

    def test_the_sanitizer_apis_copies_and_fills(self):
        for scenario in "graph", "batches":
            with self.subTest(scenario):
                self.assertEqual(transfers(standin_log("sanitizer", scenario)),
                                 transfers(real_log("sanitizer", scenario)))


main()
