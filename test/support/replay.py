"""Replays a Kineto recording from a real GPU, call by call, through the stand-in."""

import collections
import decimal
import gzip
import json
import re

from harness import outside_data, record
from standin import driver_build, on_standin

CALLS = {"cudaLaunchKernel": "launch", "cuLaunchKernel": "launch", "cudaLaunchKernelExC": "launch_ex",
         "cudaMemcpyAsync": "copy", "cudaMemsetAsync": "fill", "cudaGraphLaunch": "graph"}
WORK = {"kernel": "kernel", "gpu_memcpy": "copy", "gpu_memset": "fill"}
MEMORY = {"Pageable": 0, "Pinned": 1, "Device": 2}


# Where a replay's clock starts.
FIRST_NS = 10 ** 12


def recording(name):
    return outside_data(f"cuda-recordings/{name}.json.gz")


def script_of(call, number, time, records):
    """A call of replay.c's input. Each record has the fields of its line, and times count from FIRST_NS."""
    return f"{call} {number} {len(records)} {FIRST_NS + time}\n" + "".join(
        " ".join(map(str, (kind, FIRST_NS + start, *rest))) + "\n" for kind, start, *rest in records)


def play(script, options="", **keywords):
    program = driver_build("replay.c", "-D_GNU_SOURCE", "-rdynamic")
    return record(program, env=on_standin(options), input=script, **keywords)


def replay(name, options=""):
    with gzip.open(recording(name)) as file:
        events = [x for x in json.load(file, parse_float=decimal.Decimal)["traceEvents"]
                  if x.get("name") in CALLS or x.get("cat") in WORK]
    first = min(x["ts"] for x in events)

    def start_of(event):
        return round((event["ts"] - first) * 1000)

    def describe(event):
        sides = re.findall(r"(\w+) -> (\w+)\)$", event["name"]) if event["cat"] == "gpu_memcpy" else []
        return (WORK[event["cat"]], start_of(event), round(event["dur"] * 1000), 0, event["args"].get("bytes", 0),
                *((MEMORY[x] for x in sides[0]) if sides else (0, 0)), event["name"])

    records = collections.defaultdict(list)
    for event in events:
        if event["cat"] in WORK:
            records[event["args"]["correlation"]].append(describe(event))
    # Work whose call came before the recording began is submitted at its start.
    calls = {number: (0, number, "none") for number in records}
    calls.update({x["args"]["correlation"]: (start_of(x), x["args"]["correlation"], CALLS[x["name"]])
                  for x in events if x["name"] in CALLS})
    profile = play("".join(script_of(call, number, time, records[number]) for time, number, call in sorted(calls.values())),
                   options)
    profile.records = [x for x in events if x["cat"] in WORK]
    return profile
