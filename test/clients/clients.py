"""Real libraries and offload runtimes on the stand-in, held to what their programs ask for and to their own logs."""

import collections
import functools
import json
import os
import re
import sys
import unittest
from pathlib import Path

from harness import CACHE, SOURCE, build, execute, fresh, gpucct, line_of, main, missing, need, need_part, record
from instrumentation import plain_only, skip_by_design
from python_lines import by_line
from standin import on_standin

CLIENTS = SOURCE / "test/clients"
# The stand-in's time for one block of a kernel.
BLOCK_NS = 1000
# A file that each compiler has only with its offload runtime.
OFFLOAD_PARTS = {"gcc": "accel/nvptx-none/mkoffload", "llvm": "include/omp.h"}
# Otherwise ptxas checks GCC's code for sm_35, which CUDA 12 and later refuse.
GCC_FLAGS = "-foffload=nvptx-none", "-foffload-options=nvptx-none=-Wa,--no-verify"
uninstrumented = plain_only("the clients are slow and show nothing more")


def packages(client):
    lines = [line.split() for line in (CLIENTS / "versions.txt").read_text().splitlines()]
    return [package for words in lines if words[:1] == [client] for package in words[2:]]


def run_client(*command, env=None, source="cupti"):
    need_part("SANITIZER")
    return record(*command, env={**on_standin(), **(env or {})}, options=["--cuda", source])


def python_with(client):
    folder = CACHE / f"{client}-{sys.implementation.cache_tag}"
    installed = folder / "packages.txt"
    if not installed.exists() or installed.read_text().split() != packages(client):
        missing(client)
    return folder / "bin/python"


def need_cuda_13():
    need_part("SANITIZER")
    if not list(on_standin()["LD_LIBRARY_PATH"].glob("libcupti.so.13")):
        missing("a stand-in that was built for CUDA 13")


def by_frame(profile, metric, position):
    """A metric's sum for each frame at that position of the paths."""
    sums = collections.Counter()
    for path, value in profile.folded(metric).items():
        sums[path.split(";")[position]] += value
    return sums


def by_function(profile, metric):
    """The program's functions are called by main."""
    return by_frame(profile, metric, 1)


def by_kernel(profile):
    return by_frame(profile, "launches", -1)


class Client(unittest.TestCase):
    def expect(self, profile, **totals):
        """Both in the report and through PAPI."""
        report = profile.json()
        self.assertEqual({name: report["totals"][name] for name in totals}, totals)
        self.assertEqual((profile.losses(), report["complete"]), ({}, True))
        self.expect_events(profile, totals)

    def expect_events(self, profile, events):
        need_part("SDE")
        need("papi_command_line")
        names = [f"sde:::gpucct::{name}" for name in events]
        output = gpucct("papi", profile.directory, "--", "papi_command_line", *names).stdout
        values = re.findall(r"^sde:::gpucct::(\S+) : \t(\d+)", output, re.M)
        self.assertEqual({name: int(value) for name, value in values}, events)


@uninstrumented
class Tinygrad(Client):
    STEPS, WEIGHT_BYTES, ROW_BYTES = 6, 32 * 32 * 4, 4 * 32 * 4

    def run_steps(self, *arguments):
        """Also gives the kernels that tinygrad has counted."""
        profile = run_client(python_with("tinygrad"), CLIENTS / "with_tinygrad.py", *arguments,
                             env={"DEV": "CUDA", "CACHELEVEL": 0})
        self.expect(profile, launches=2 * self.STEPS, copies=3, h2d_bytes=self.WEIGHT_BYTES + self.ROW_BYTES,
                    d2h_bytes=self.ROW_BYTES, pageable_bytes=self.ROW_BYTES, timed_operations=2 * self.STEPS + 3)
        self.assertEqual(list(by_kernel(profile).values()), [self.STEPS] * 2)
        return profile, int(profile.result.stdout)

    def test_each_kernel_is_launched(self):
        profile, counted = self.run_steps()
        self.assertEqual(profile.totals("launches", "graph_launches"), (counted, 0))

    def test_a_jit_replays_a_graph(self):
        """Its first call launches the two kernels. tinygrad counts each later one as one kernel."""
        profile, counted = self.run_steps("jit")
        self.expect(profile, graph_nodes=2, graph_launches=counted - 2)
        self.assertEqual(counted - 2, self.STEPS - 1)


@uninstrumented
class CudaBindings(Client):
    ASKED = dict(launches=8, h2d_bytes=2000, d2h_bytes=4000, pageable_bytes=2000, memset_bytes=4000, alloc_bytes=4000,
                 live_bytes=0, pinned_alloc_bytes=4000, pinned_frees=1, syncs=1)

    def run_calls(self, **keywords):
        need_cuda_13()
        profile = run_client(python_with("cuda-bindings"), CLIENTS / "with_bindings.py", **keywords)
        self.assertEqual((profile.result.stdout, profile.result.stderr), ("done\n", ""))
        self.expect(profile, **self.ASKED)
        self.assertEqual(by_kernel(profile), {"touch": 8})
        return profile

    def streams_used(self, per_thread):
        """The stand-in numbers the legacy stream 7, and the others from 13."""
        profile = self.run_calls(env={"CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM": int(per_thread), "GPUCCT_TRACE": 1})
        self.assertEqual(profile.totals("kernel_ns"), ((7 * 3 + 5) * BLOCK_NS,))
        timeline = gpucct("export", profile.directory, "--format", "perfetto").stdout
        return set(re.findall(r"stream (\d+)", timeline))

    def test_with_the_legacy_stream(self):
        self.assertEqual(self.streams_used(per_thread=False), {"7", "13"})

    def test_with_per_thread_streams(self):
        self.assertEqual(self.streams_used(per_thread=True), {"13", "14"})

    def test_through_the_sanitizer_api(self):
        self.run_calls(source="sanitizer")


@uninstrumented
@skip_by_design(not os.environ.get("TEST_ALL_CLIENTS"), "numba-cuda takes 800 MB, so only make check-clients runs it")
class NumbaCuda(Client):
    def test_device_arrays_and_a_host_array(self):
        need_cuda_13()
        profile = run_client(python_with("numba-cuda"), CLIENTS / "with_numba.py")
        self.expect(profile, launches=8, kernel_ns=(7 * 4 + 1) * BLOCK_NS, copies=4, h2d_bytes=4400, d2h_bytes=4400,
                    pageable_bytes=800, alloc_bytes=8400, pinned_alloc_bytes=4000)
        (kernel,) = by_kernel(profile)
        self.assertIn("axpy", kernel)
        script = CLIENTS / "with_numba.py"
        self.assertEqual({line: count for (_, line), count in by_line(profile, "launches", script).items()},
                         {line_of(script, "axpy[4,"): 7, line_of(script, "axpy[1,"): 1})


def llvm_flags():
    need_part("NVCC")
    toolkit = Path(os.environ["TEST_NVCC"]).parents[1]
    return "-fopenmp", "-fopenmp-targets=nvptx64", "-Xopenmp-target", "-march=sm_80", f"--cuda-path={toolkit}"


def kernel_name(function, kind="omp target", source="openmp.c"):
    """The directive is the first line of its function's body."""
    return f"<{kind} {function}:{line_of(CLIENTS / source, f'static void {function}(') + 2}>"


@functools.lru_cache(maxsize=None)
def offload_build(client, source, *flags):
    compiler = packages(client)[0]
    need(compiler)
    if not Path(execute(compiler, f"-print-file-name={OFFLOAD_PARTS[client]}").stdout.strip()).is_absolute():
        missing(f"the offload runtime of {compiler}")
    return build(compiler, "-O1", "-g", *flags, CLIENTS / source)


@uninstrumented
class Offload(Client):
    """Each program uploads two arrays, runs a kernel of 3 blocks 7 times and one of 5 once, and downloads one array."""

    ARRAY_BYTES = 4000

    def run_offload(self, program, **env):
        profile = run_client(program, env={"OMP_TARGET_OFFLOAD": "mandatory", **env})
        self.assertEqual(profile.result.stdout, "done\n")
        self.expect(profile, launches=8, kernel_ns=(7 * 3 + 5) * BLOCK_NS)
        self.assertEqual(by_function(profile, "launches"), {"axpy": 7, "halve": 1})
        self.expect_events(profile, {"launches.fn.axpy": 7, "d2h_bytes.fn.download": self.ARRAY_BYTES})
        return profile

    def check_gcc(self, source, model):
        profile = self.run_offload(offload_build("gcc", source, model, *GCC_FLAGS), GOMP_DEBUG=1)
        logged = re.findall(r"kernel (\w+)\$\S+: launch", profile.result.stderr)
        kind = "acc compute" if model == "-fopenacc" else "omp target"
        self.assertEqual(by_kernel(profile), collections.Counter(kernel_name(x, kind, source) for x in logged))
        # libgomp also sends each kernel a table, with the address of each array that it uses.
        self.assertEqual(by_function(profile, "h2d_bytes"), {"upload": 2 * self.ARRAY_BYTES, "axpy": 7 * 16, "halve": 8})
        self.assertEqual(by_function(profile, "d2h_bytes"), {"download": self.ARRAY_BYTES})
        self.assertEqual(profile.totals("live_bytes", "allocs"), (0, *profile.totals("frees")))

    def test_gcc_openmp(self):
        self.check_gcc("openmp.c", "-fopenmp")

    def test_gcc_openacc(self):
        self.check_gcc("openacc.c", "-fopenacc")

    def check_another_build(self, client, *flags):
        """It is of a copy of the source whose lines have moved, and does not wait for its second kernel."""
        moved = fresh("openmp.c")
        moved.write_text("\n\n\n" + (CLIENTS / "openmp.c").read_text())
        old, new = (self.run_offload(offload_build(client, *words))
                    for words in (("openmp.c", *flags), (moved, *flags, "-DNOWAIT=nowait")))
        self.assertEqual(by_frame(new, "launches", 0), {"main": 8})
        compared = json.loads(gpucct("diff", old.directory, new.directory, "--json", "--view", "kernels").stdout)
        self.assertEqual({row["name"]: (row["status"], row["launches"]["change"]) for row in compared["kernels"]},
                         {kernel_name(function, source=moved): ("both", 0) for function in ("axpy", "halve")})
        self.assertEqual([x for x in compared["changes"] if "launches" in x["metrics"]], [])
        kernels = new.json("--view", "kernels")["kernels"]
        self.assertEqual({row["name"]: row["configurations"][0]["launches"] for row in kernels}, by_kernel(new))

    def test_gcc_with_moved_lines_and_nowait(self):
        self.check_another_build("gcc", "-fopenmp", *GCC_FLAGS)

    def test_llvm_with_moved_lines_and_nowait(self):
        self.check_another_build("llvm", *llvm_flags())

    def test_llvm_openmp(self):
        profile = self.run_offload(offload_build("llvm", "openmp.c", *llvm_flags()), LIBOMPTARGET_INFO=-1)
        log = profile.result.stderr
        logged = re.findall(r"Launching kernel __omp_offloading_\w+_([a-z]+)_l", log)
        self.assertEqual(by_kernel(profile), collections.Counter(map(kernel_name, logged)))
        for metric, way, arrays in ("h2d_bytes", "host to device", 2), ("d2h_bytes", "device to host", 1):
            logged = sum(int(size) for size in re.findall(f"Copying data from {way}.* Size=(\\d+)", log))
            # The log leaves out the variables that the runtime reads and sets when it loads the image.
            recorded = sum(size for path, size in profile.folded(metric).items() if "load_binary" not in path)
            self.assertEqual((recorded, logged), (arrays * self.ARRAY_BYTES,) * 2)


main()
