"""Runs test/support/programs/steps.c on the stand-in."""

import functools

from harness import linked, need_part, pkg_config
from standin import driver_build, on_standin


@functools.lru_cache(maxsize=None)
def program():
    need_part("NVTX")
    return driver_build("steps.c", "-DON_CUDA", "-ldl", *pkg_config(), name="steps")


def run_steps(*words, standin="", env=None, **keywords):
    return linked(program(), *words, env={**on_standin(standin), **(env or {})}, **keywords)
