"""Running a build from --enable-instrumentation: its runtime is preloaded, and any report fails the test."""

import os
import platform
import re
import shutil
import sys
import unittest

RUNTIME = os.environ.get("TEST_PRELOAD")
# These start nothing that needs the preload, and some shells crash under TSan's.
TOOLS = {"rustc", "gcc", "g++", "gfortran", "clang", "clang++", "nvcc", "mpifort", "mpicc", "cmake", "pkg-config", "go", "dot",
         "nm", "readelf", "objcopy", "strip", "patchelf", "tar", "ldd", "chromium", "tmux", "compare.sh"}
# What is loaded into a program keeps its memory to the end by design. These commands do not.
READERS = {"report", "export", "events", "merge", "diff", "top"}
BY_DESIGN = "by design: "
# What the build is for. In a cross build, qemu runs the programs.
MACHINE = os.environ.get("TEST_MACHINE") or platform.machine()
EMULATED = MACHINE != platform.machine()
SYSROOT = os.environ.get("TEST_SYSROOT")
# One that the runtime can be loaded into.
PYTHON = f"{SYSROOT}/usr/bin/python3" if EMULATED else sys.executable
# What `gpucct run` passes on to its program under qemu.
RUN_PRELOADS = []


def skip_by_design(condition, reason):
    """Marks a test that does not apply to this run, although nothing is missing."""
    return unittest.skipIf(condition, BY_DESIGN + reason)


def aarch64_only(test):
    return skip_by_design(MACHINE != "aarch64", "it is about aarch64")(test)


def native_only(reason):
    return skip_by_design(EMULATED, f"under qemu, {reason}")


def plain_only(reason):
    """Marks a test that instrumentation would defeat."""
    return skip_by_design(RUNTIME, f"in an instrumented build, {reason}")


def not_under_tsan(reason):
    return skip_by_design("tsan" in os.path.basename(RUNTIME or ""), f"under TSan, {reason}")


def report_into(folder):
    """Into files, so that none is missed in a process whose status and output a test ignores."""
    if not RUNTIME:
        return
    # Signals stay the program's own: tests crash it on purpose.
    common = f"log_path={folder}/instrumentation:handle_segv=0:handle_sigbus=0:use_sigaltstack=0"
    # LLVM's symbolizer would inherit the preload, and hangs under it.
    named = f"{common}:external_symbolizer_path={shutil.which('addr2line') or ''}"
    os.environ["ASAN_OPTIONS"] = f"{named}:detect_leaks=0:malloc_context_size=6"
    os.environ["UBSAN_OPTIONS"] = f"{named}:print_stacktrace=1"
    # The handler of ncurses for Ctrl-Z changes errno.
    (folder / "suppressions").write_text("signal:libncursesw.so\n")
    os.environ["TSAN_OPTIONS"] = (f"{common}:atexit_sleep_ms=0:die_after_fork=0:report_thread_leaks=0"
                                  f":suppressions={folder}/suppressions")


def preloading(libraries):
    """A value for LD_PRELOAD."""
    return ":".join(str(x) for x in (RUNTIME, libraries) if x)


def adapt(environment, command):
    """`command` has the names of the program and of its first argument, if they are known."""
    # The runtime can be preloaded only into the sysroot's sh, env and so on.
    if EMULATED and (command in (["gpucct", "run"], ["gpucct", "papi"]) or "LD_PRELOAD" in environment):
        environment["PATH"] = f"{SYSROOT}/bin:{SYSROOT}/usr/bin:{environment['PATH']}"
        if RUN_PRELOADS:
            environment["LD_PRELOAD"] = ":".join([*RUN_PRELOADS, environment.get("LD_PRELOAD", "")])
    if not RUNTIME or TOOLS.intersection(command):
        return environment
    if command[:1] == ["gpucct"] and READERS.intersection(command[1:]):
        environment["ASAN_OPTIONS"] += ":detect_leaks=1"
    return {**environment, "LD_PRELOAD": preloading(environment.get("LD_PRELOAD"))}


def own_errors(text):
    """Standard error, less a line that is qemu's fault: it refuses the clone that starts the symbolizer."""
    refusal = r"gpucct: names will be read from the binaries, and not kept: .*: Invalid argument\n"
    return re.sub(refusal, "", text) if EMULATED and text else text


def take_reports(folder):
    lines = []
    for path in folder.glob("instrumentation.*"):
        text = path.read_text(errors="replace")
        path.unlink()
        if any(sign in text for sign in ("ERROR", "FATAL", "SUMMARY", "runtime error", "CHECK failed")):
            lines += text.splitlines()[:150]
    return lines
