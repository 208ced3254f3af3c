"""Runs of test/support/programs/counter.c, launched and linked, and what they leave."""

import contextlib
import functools
import struct
import subprocess

from harness import GPUCCT, Profile, build, environment, execute, fresh, gpucct, pkg_config, source_file

MINE = {"GPUCCT_RUN_ID": "mine"}


@functools.lru_cache(maxsize=None)
def counter():
    return build("gcc", "-g", source_file("counter.c"), *pkg_config(), name="counter")


def task(rank, size=2, **more):
    return {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": size, "SLURM_PROCID": rank, **more}


def launched(directory, count, env=None, *ending, force=False):
    return gpucct("run", "-o", directory, *["--force"] * force, counter(), count, *ending, env=env,
                  status=-9 if ending else 0)


def linked(directory, count, env=None, *ending, force=False):
    return execute(counter(), count, *ending, env={"GPUCCT_OUTPUT": directory, "GPUCCT_FORCE": int(force), **(env or {})},
                   status=-9 if ending else 0)


def summary(path, *options):
    report = Profile(path).json(*options)
    return report["totals"]["counted"], report["complete"]


def runs_beside(directory):
    return {x.name: summary(x) for x in directory.parent.iterdir()}


def profiles(directory):
    return sorted(directory.glob("*.gpucct"))


def merged(*paths):
    output = fresh("all.gpucct")
    gpucct("merge", "-o", output, *paths)
    return output


@contextlib.contextmanager
def running(directory, count, env=None):
    """Gives a process that has counted, and goes on until the `with` ends."""
    with subprocess.Popen([GPUCCT, "run", "-o", directory, counter(), str(count), "wait"], env=environment(env),
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        yield process


@contextlib.contextmanager
def paused(directory, env=None, first=1):
    """Gives a script that has run one program, and runs another, which counts 10, when the `with` ends."""
    script = f'"$0" {first}; echo; read -r line; "$0" 10'
    with subprocess.Popen([GPUCCT, "run", "-o", directory, "sh", "-c", script, counter()], env=environment(env),
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        yield process


def with_pid(profile, pid):
    """The bytes of another process's profile, without the checksums at the header's end."""
    return profile[:32] + struct.pack("=I", pid) + profile[36:432] + bytes(16) + profile[448:]
