"""Adds up the device work of a Kineto trace or of a gpucct profile, in the same terms.

Work that a graph replayed has keys of its own, which start with "graph ".
"""

import collections
import gzip
import json
import re
import subprocess

# The kernels with which the driver carries out a graph's copies and fills, such as memcpy32_post.
DRIVER_KERNEL = re.compile(r"mem(cpy|set)\w*")
DIRECTIONS = {"HtoD": "h2d_bytes", "DtoH": "d2h_bytes", "DtoD": "d2d_bytes"}
METRICS = "launches", "kernel_ns", "copies", "copy_bytes", *DIRECTIONS.values(), "memsets", "memset_bytes"


def work_of_event(event, in_graph):
    name, size = event["name"], event["args"].get("bytes", 0)
    if event["cat"] == "gpu_memset":
        return {"memsets": 1, "memset_bytes": size}
    if event["cat"] == "gpu_memcpy":
        return {"copies": 1, "copy_bytes": size, **{key: size for word, key in DIRECTIONS.items() if word in name}}
    if in_graph and DRIVER_KERNEL.fullmatch(name):
        return {"copy kernels" if name.startswith("memcpy") else "fill kernels": 1}
    return {"launches": 1, "kernel_ns": round(event["dur"] * 1000)}


def of_trace(path):
    with (gzip.open if str(path).endswith(".gz") else open)(path, "rb") as file:
        events = json.loads(file.read().decode(errors="replace"))["traceEvents"]
    calls = [x for x in events if x.get("cat") in ("cuda_runtime", "cuda_driver")]
    replays = {x["args"]["correlation"] for x in calls if "GraphLaunch" in x["name"]}
    work = collections.Counter({"fill calls": sum(x["name"].startswith("cudaMemset") for x in calls)})
    for event in events:
        if event.get("cat") in ("kernel", "gpu_memcpy", "gpu_memset"):
            in_graph = event["args"]["correlation"] in replays
            for key, value in work_of_event(event, in_graph).items():
                work["graph " * in_graph + key] += value
    return work


def of_profile(gpucct, profile, nvtx_range=None):
    work = collections.Counter()
    for metric in METRICS:
        lines = subprocess.run([gpucct, "export", profile, "--format", "folded", "--ranges", "--metric", metric],
                               stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout.splitlines()
        for path, value in (line.rsplit(" ", 1) for line in lines):
            if not nvtx_range or f"[{nvtx_range}]" in path.split(";"):
                work["graph " * bool(re.search(r";cu(da)?GraphLaunch", path)) + metric] += int(value)
    return work
