"""Building programs for the CUDA stand-in, running them on it, and checking their trees."""

import contextlib
import fcntl
import functools
import os
import re
import shlex
import subprocess
from pathlib import Path

from harness import (BUILD, GPUCCT, SHARED_BUILD, SOURCE, Profile, build, environment, execute, fresh, missing,
                     need_part, not_empty, record, source_file)

# CI also points this at a stand-in of another CUDA release than the product's.
STANDIN = Path(os.environ.get("TEST_STANDIN", BUILD / "test/standin/.libs"))
CUDA_FLAGS = shlex.split(os.environ["TEST_CUDA_CPPFLAGS"])
GPU = SOURCE / "test/gpu"
SCENARIOS = sorted(path.stem for path in not_empty((GPU / "expected").iterdir()))
SKIPPED = 77


def cuda_build(source=None, static=False, per_thread=False, flags=(), variant=""):
    """Kept beside the staged install, so that the scenario files share it and no run finds it stale."""
    need_part("NVCC")
    need_part("SANITIZER")
    need_part("NVTX")
    sources = [source_file(source)] if source else sorted((GPU / "programs").glob("*.cu"), reverse=True)
    program = (BUILD if flags else SHARED_BUILD) / f"stage/programs/{static}-{per_thread}/{sources[0].stem}{variant}"
    program.parent.mkdir(parents=True, exist_ok=True)
    runtime = SHARED_BUILD / "test/standin/libcudart_static.a" if static else STANDIN / "libcudart.so"
    with open(f"{program}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not program.exists():
            execute(os.environ["TEST_NVCC"], "-O2", "-g", "-o", program, *sources, f"-I{SOURCE}", *CUDA_FLAGS, *flags,
                    "--default-stream", "per-thread" if per_thread else "legacy", "-cudart", "none",
                    "-cudadevrt", "none", "-Xlinker", f"{runtime},{STANDIN / 'libcuda.so'}", "-ldl")
    return program


@functools.lru_cache(maxsize=None)
def driver_build(source, *flags, name="program"):
    """A C program that plays the driver's part itself."""
    need_part("SANITIZER")
    return build("gcc", "-g", *CUDA_FLAGS, source_file(source), STANDIN / "libcuda.so", *flags,
                 name=name)


def on_standin(options=""):
    # A toolkit's real libraries would come before the library path.
    return {"LD_LIBRARY_PATH": STANDIN, "STANDIN": options, "CUDA_HOME": ""}


def record_cuda(*scenarios, standin="", source="cupti", per_thread=False, options=(), **keywords):
    return record(cuda_build(per_thread=per_thread), *scenarios, env=on_standin(standin),
                  options=["--cuda", source, *options], **keywords)


@contextlib.contextmanager
def waiting_cuda(*scenarios, options=()):
    """Gives the profile and the process at its first `wait`. It goes on after a line of input, or the `with`."""
    profile = Profile(fresh())
    with subprocess.Popen([GPUCCT, "run", "-o", profile.directory, *options, cuda_build(), *scenarios], bufsize=0,
                          env=environment(on_standin()), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as program:
        assert program.stdout.readline()
        try:
            yield profile, program
        finally:
            if not program.stdin.closed:
                program.communicate()


def expect_tree(scenario, source, standin="", **keywords):
    profile = record_cuda(scenario, standin=standin, source=source, status=None, **keywords)
    if profile.result.returncode == SKIPPED:
        missing(f"what {scenario} needs ({profile.result.stderr.strip()})")
    assert (profile.result.stdout, profile.result.stderr) == ("done\n", ""), profile.result
    execute("sh", GPU / "compare.sh", GPUCCT, profile.directory, GPU / f"expected/{scenario}.txt", source)
    return profile


def tidy(paths):
    """Leaves out the functions that nvcc puts between a <<<>>> and the call that it becomes."""
    stubs = r"[^;]+;([^;]*__device_stub_[^;]+;)+(__cudaLaunchKernel_helper;)?(__)?cudaLaunchKernel"
    return {re.sub(stubs, "<<<>>>", path): value for path, value in paths.items()}
