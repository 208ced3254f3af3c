"""Replays a Kineto recording from a real GPU, call by call, through the stand-in."""

import collections
import gzip
import json
import re

from harness import outside_data, record
from standin import driver_build, on_standin

CALLS = {"cudaLaunchKernel": "launch", "cuLaunchKernel": "launch", "cudaLaunchKernelExC": "launch_ex",
         "cudaMemcpyAsync": "copy", "cudaMemsetAsync": "fill", "cudaGraphLaunch": "graph"}
WORK = {"kernel": "kernel", "gpu_memcpy": "copy", "gpu_memset": "fill"}
MEMORY = {"Pageable": 0, "Pinned": 1, "Device": 2}


def describe(event):
    """One line of replay.c's input."""
    details = event["args"]
    sides = re.findall(r"(\w+) -> (\w+)\)$", event["name"]) if event["cat"] == "gpu_memcpy" else []
    source, target = (MEMORY[x] for x in sides[0]) if sides else (0, 0)
    return (f"{WORK[event['cat']]} {round(event['dur'] * 1000)} {details.get('bytes', 0)} {source} {target} "
            f"{event['name']}\n")


def recording(name):
    return outside_data(f"cuda-recordings/{name}.json.gz")


def replay(name, options=""):
    with gzip.open(recording(name)) as file:
        events = json.load(file)["traceEvents"]
    calls = {x["args"]["correlation"]: CALLS[x["name"]] for x in events if x.get("name") in CALLS}
    records = collections.defaultdict(list)
    for event in events:
        if event.get("cat") in WORK:
            records[event["args"]["correlation"]].append(event)
    script = "".join(f"{calls.get(number, 'none')} {number} {len(records[number])}\n" +
                     "".join(map(describe, records[number])) for number in sorted({*calls, *records}))
    profile = record(driver_build("replay.c"), env=on_standin(options), input=script)
    profile.records = [x for some in records.values() for x in some]
    return profile
