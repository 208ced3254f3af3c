"""Records the fuzzers' first inputs, into the folder given."""

import re
import sys
from pathlib import Path

from harness import SOURCE, build, execute, fresh, gpucct, record, source_file
from packed_file import members
from profile_file import members as old_members, without_checksums
from standin import cuda_build, on_standin, record_cuda

WORK = Path(sys.argv[1]).resolve()


def merged(*profiles):
    path = fresh()
    gpucct("merge", "-o", path, *(x.directory for x in profiles))
    return path.read_bytes()


def profiles():
    traced = [record_cuda(*x, options=["--trace"]) for x in (("graph", "ranges"), ("copies", "namesakes", "failures"))]
    programs = [record(cuda_build(source), *words, env=on_standin())
                for source, *words in (("test/analysis/memory_use.cu", "peaks"), ("test/analysis/memory_use.cu", "copies"),
                                       ("examples/faults_cuda.cu",))]
    timeless = record_cuda("memory", "pools", source="sanitizer")
    for profile in *traced, *programs, timeless:
        yield from members(merged(profile))
    yield (SOURCE / "test/fixtures/version2-merged.gpucct").read_bytes()
    yield (SOURCE / "test/fixtures/version1-merged.gpucct").read_bytes()
    yield (SOURCE / "test/fixtures/version1.gpucct").read_bytes()
    for name in "python", "idle":
        yield from old_members((SOURCE / f"test/fixtures/version1-{name}.gpucct").read_bytes())


def is_packed(data):
    return data[12] == 2


def without_paths(data):
    """Reading debug information would take all of the time, and findings should not name this machine."""
    data = re.sub(rb"(?<=\0)(/[\w.+-]+)+/", lambda x: b"/".rjust(len(x[0]), b"x"), data)
    return re.sub(rb"(?<=\0host\0)[^\0]+", lambda x: b"x" * len(x[0]), data)


for folder in "profile", "unwind_table":
    (WORK / folder).mkdir(parents=True, exist_ok=True)
for number, data in enumerate(profiles()):
    (WORK / f"profile/seed-{number}").write_bytes(data if is_packed(data) else without_checksums(without_paths(data)))
(WORK / "sound.gpucct").write_bytes((WORK / "profile/seed-0").read_bytes())
for compiler, level in ("gcc", "-O2"), ("gcc", "-O0"), ("clang", "-O2"):
    library = build(compiler, level, "-shared", "-fPIC", source_file("test/runtime/capture/hops.c"))
    execute("objcopy", "-O", "binary", "-j", ".eh_frame_hdr", "-j", ".eh_frame", library,
            WORK / f"unwind_table/seed-{compiler}{level}")
