"""Devices are known by UUID and name, whatever number each process has for them."""

import functools
import json
import re
import shutil
import signal
import struct
import unittest

import hpctoolkit_reader
import packed_file
import profile_file
from browser import Browser
from harness import SOURCE, Profile, build, fresh, gpucct, main, need_part, not_empty, opencl_build, record, source_file
from instrumentation import plain_only
from standin import CUDA_FLAGS, STANDIN, driver_build, on_standin

SOURCES = ("cupti", "sanitizer")
NAME = "Stand-in GPU"
# The keys of the page's views.
MEMORY, SUMMARY = "57"
ODD_NAME = b'</script><img src=x onerror=alert(1)> "\\%s\x1b[2J\n\xff'
ODD_NAME_SHOWN = '</script><img src=x onerror=alert(1)> "\\%s\\x1b[2J\\x0a\\xff'


def uuid(index, host=0, mig=False):
    """As test/standin/driver_device.c makes them."""
    return f"{host:04x}{mig:02x}{index:02x}-9495-9697-9899-9a9b9c9d9e9f"


def run(*words, standin="", source="cupti", env=None, options=(), **keywords):
    return record(driver_build("devices.c"), *words, env={**on_standin(standin), **(env or {})},
                  options=["--cuda", source, *options], **keywords)


def job(*ranks, source="cupti"):
    """Each rank is its stand-in's options, its visible devices and its arguments. Rank N's kernels take N + 1 us."""
    directory = fresh()
    for rank, (standin, visible, *words) in enumerate(ranks):
        gpucct("run", "-o", directory, "--cuda", source, "--trace", driver_build("devices.c"), *words,
               env={**on_standin(standin), "CUDA_VISIBLE_DEVICES": visible, "BLOCKS": rank + 1,
                    "GPUCCT_RUN_ID": "job", "PMI_RANK": rank})
    return Profile(directory)


@functools.lru_cache(maxsize=None)
def mixed(source="cupti"):
    """All but rank 2 use their device 0. Rank 2's device 1 is rank 0's GPU, and rank 3 is on another machine."""
    return job(("gpus=4", "3", 0, "refused"), ("gpus=4", "GPU-00000002", 0), ("gpus=4", "0,3", 1), ("gpus=4 host=7", "3", 0),
               source=source)


MIXED = [uuid(3), uuid(2), uuid(3, host=7)]


@functools.lru_cache(maxsize=None)
def oddly_named():
    return run(0, 1, "refused", env={"STANDIN_GPU_NAME": ODD_NAME.decode(errors="surrogateescape")}, options=["--trace"])


def merged(*profiles):
    path = fresh("job.gpucct")
    gpucct("merge", "-o", path, *(x.directory for x in profiles))
    return Profile(path)


def identities(profile, *options):
    return [(x["device"], x.get("uuid"), x.get("device_name")) for x in profile.json(*options)["devices"]]


def tracks(profile):
    """For each process in turn, the names of its streams' tracks."""
    events = json.loads(gpucct("export", profile.directory, "--format", "perfetto").stdout)["traceEvents"]
    named = [(x["pid"], x["args"]["name"]) for x in events if x["name"] == "thread_name" and "stream" in x["args"]["name"]]
    return [[name for pid, name in named if pid == each] for each in sorted(dict(named))]


def database(profile):
    directory = fresh("db")
    gpucct("export", profile.directory, "--format", "hpctoolkit", "-o", directory)
    return hpctoolkit_reader.Database(directory)


def altered(profile, old, new):
    copy = shutil.copytree(profile.directory, fresh())
    for file in not_empty(copy.glob("*.gpucct")):
        assert len(old) == len(new) and old in file.read_bytes()
        file.write_bytes(profile_file.without_checksums(file.read_bytes()).replace(old, new))
    return Profile(copy)


@functools.lru_cache(maxsize=None)
def crowd(count):
    """Copies of one rank with a GPU each. Rank N's kernel takes N + 1 us."""
    (data,) = packed_file.members(merged(job(("", "0", 0, "churn"))).directory.read_bytes())
    rows = next(profile_file.chunks(data, profile_file.ROWS))
    # A kernel's row ends in its least, greatest and total time, and the number of timed launches.
    kernel_ns = data.index(struct.pack("=4q", 1000, 1000, 1000, 1), rows.at) + 16
    directory = fresh()
    directory.mkdir()
    for rank in range(count):
        copy = profile_file.without_checksums(data.replace(uuid(0).encode(), uuid(rank % 8, host=rank // 8).encode()))
        struct.pack_into("=Ii", copy, 32, 1000 + rank, rank)
        struct.pack_into("=q", copy, kernel_ns, 1000 * (rank + 1))
        (directory / f"job.node.{rank}.0.gpucct").write_bytes(copy)
    return Profile(directory)


browser = functools.lru_cache(maxsize=None)(Browser)


def page_text(profile, key):
    file = fresh("page.html")
    gpucct("export", profile.directory, "--format", "html", "-o", file)
    page = browser()
    page.open(file, "light")
    page.press(key)
    text = page.value("[...document.querySelectorAll('.pane')].filter(x => x.offsetParent).map(x => x.textContent).join()")
    assert page.complaints() == [] and page.value("document.images.length") == 0
    return text


class Recording(unittest.TestCase):
    def test_one_process_keeps_its_own_numbers(self):
        for source in SOURCES:
            profile = run(1, source=source, env={"CUDA_VISIBLE_DEVICES": "1,0"})
            self.assertEqual((identities(profile), profile.result.stderr), ([(1, uuid(0), NAME)], ""))
            self.assertIn(f"\nGPU 1    {uuid(0)}  {NAME}\n", profile.text())

    def test_mig_instances_of_one_gpu_are_different_devices(self):
        for source in SOURCES:
            self.assertEqual(identities(job(("mig", "MIG-00000101", 0), ("mig", "0", 0), source=source)),
                             [(n, uuid(1 - n, mig=True), f"{NAME} MIG 1g.10gb") for n in (0, 1)])

    def test_a_device_needs_no_context_and_survives_a_kill(self):
        for source in SOURCES:
            for words in (["create"], [0, "pool"]):
                profile = run(*words, "kill", source=source, status=-signal.SIGKILL)
                self.assertEqual(identities(profile)[-1], (1, uuid(1), NAME), (source, words))

    def test_a_device_that_only_a_record_names(self):
        self.assertEqual(identities(run("create", standin="orphans=1")), [(0, uuid(0), NAME), (1, uuid(1), NAME)])

    def test_the_sanitizer_api_without_driver_calls_or_our_injection(self):
        profile = run(1, source="sanitizer", standin="no_driver_api", env={"CUDA_INJECTION64_PATH": "/none"})
        self.assertEqual(identities(profile), [(1, uuid(1), NAME)])

    def test_a_forked_child_has_them_without_asking_the_driver(self):
        profile = run(0, "block", "fork", 0, source="sanitizer")
        self.assertEqual([(x["uuid"], x["processes"]) for x in profile.json()["devices"]], [(uuid(0), 2)])

    def test_a_lock_that_the_driver_holds_during_a_callback_only_delays_them(self):
        for source in SOURCES:
            profile = run("block", 0, "unblock", source=source)
            self.assertEqual((identities(profile), profile.result.stderr), ([(0, uuid(0), NAME)], ""))

    def test_a_driver_that_fails_or_never_answers_costs_only_the_identity(self):
        for profile, name, cause in ((run(0, 1, standin="no_uuid"), NAME, "failed with error 801"),
                                     (run("block", 0, 1), None, "did not answer")):
            self.assertRegex(profile.result.stderr, rf"\Agpucct: CUDA devices are known only by their numbers: .*{cause}\n\Z")
            self.assertEqual((identities(profile), profile.losses(), profile.totals("launches")),
                             ([(0, None, name), (1, None, name)], {"source_failures": 1}, (2,)))


class Views(unittest.TestCase):
    def test_ranks_share_a_device_only_if_it_is_the_same(self):
        for profile in (mixed(), mixed("sanitizer"), merged(mixed())):
            self.assertEqual([(x["device"], x["uuid"], x["processes"], x["own_peak_bytes"], x["metrics"]["launches"])
                              for x in profile.json()["devices"]],
                             [(0, MIXED[0], 2, 2000, 2), (1, MIXED[1], 1, 1000, 1), (2, MIXED[2], 1, 1000, 1)])
        self.assertEqual([x["metrics"]["kernel_ns"] for x in mixed().json()["devices"]], [1000 + 3000, 2000, 4000])
        self.assertRegex(mixed().text(), rf"\nGPU 2 +\S+% +3 +0.98 KiB  00070003  {NAME} on ")
        self.assertEqual(identities(mixed(), "--rank", "2"), [(1, MIXED[0], NAME)])

    def test_the_ranks_view_gives_each_rank_its_devices_and_its_own_numbers(self):
        self.assertEqual([[(y["ordinal"], y["device"], y["uuid"]) for y in x["devices"]] for x in mixed().json("--view", "ranks")["ranks"]],
                         [[(0, 0, MIXED[0])], [(0, 1, MIXED[1])], [(1, 0, MIXED[0])], [(0, 2, MIXED[2])]])
        self.assertRegex(mixed().text("--view", "ranks"), r"rank 3 +\S+ +0 +2 00070003\n")
        self.assertRegex(run(1, 0).text("--view", "ranks"), r"pid \d+ +\S+ +0 +0,1\n")

    def test_memory_is_held_on_the_device_itself(self):
        view = mixed().json("--view", "memory")
        self.assertEqual([(x["name"], x["device"], x["uuid"], x["peak_bytes"], x["allocations"][0]["allocs"]) for x in view["memory"]],
                         [("GPU 0", 0, MIXED[0], 2000, 2), ("GPU 1", 1, MIXED[1], 1000, 1), ("GPU 2", 2, MIXED[2], 1000, 1)])
        self.assertEqual([(x["device"], x["uuid"]) for x in view["failed"]], [(0, MIXED[0])])
        self.assertRegex(mixed().text("--view", "memory"), rf"\nGPU 2: .*\n  {NAME} on \S+, UUID {MIXED[2]}\n")

    def test_timelines_name_the_devices_of_their_streams(self):
        numbers = [0, 1, 0, 2]
        for (track,), number in zip(tracks(mixed()), numbers, strict=True):
            self.assertRegex(track, rf"^device {number} stream 7 \({NAME} on \S+, UUID {MIXED[number]}\)$")
        exported = database(mixed())
        self.assertEqual([y.logical for x in exported.profiles[1:] for y in x.ids if y.kind == "GPUCONTEXT"], numbers)
        self.assertEqual(dict(re.findall(rf"GPUCONTEXT (\d): {NAME} on \S+, UUID (\S+)", exported.description)),
                         {str(number): each for number, each in enumerate(MIXED)})

    def test_diff_says_when_the_kinds_of_gpu_differ(self):
        old, same, other = run(0), run(0, standin="host=1"), run(0, env={"STANDIN_GPU_NAME": "Newer GPU"})
        self.assertEqual(gpucct("diff", old.directory, same.directory).stderr, "")
        self.assertIn(f"the GPUs differ: only {other.directory} ran on Newer GPU", gpucct("diff", old.directory, other.directory).stderr)

    def test_a_name_stays_text(self):
        profile = oddly_named()
        self.assertEqual(identities(profile)[0][2], ODD_NAME_SHOWN)
        self.assertIn(ODD_NAME_SHOWN, tracks(profile)[0][0])
        self.assertIn(ODD_NAME_SHOWN, database(profile).description)
        text = profile.text("--view", "memory", env={"COLUMNS": 200})
        self.assertEqual((text.count(ODD_NAME_SHOWN), "\x1b" in text), (2, False))

    @plain_only("Chromium does not start")
    def test_a_name_stays_text_in_the_page(self):
        for key, times in ((MEMORY, 3), (SUMMARY, 2)):
            shown = page_text(oddly_named(), key)
            self.assertEqual((shown.count(ODD_NAME_SHOWN), uuid(1) in shown), (times, True))


class ManyDevices(unittest.TestCase):
    COUNT = 256

    def test_every_device_has_its_own_values(self):
        self.assertEqual([(x["device"], x["uuid"], x["metrics"]["kernel_ns"]) for x in crowd(self.COUNT).json()["devices"]],
                         [(n, uuid(n % 8, host=n // 8), 1000 * (n + 1)) for n in range(self.COUNT)])
        self.assertEqual([(x["device"], x["peak_bytes"], sum(y["allocs"] for y in x["allocations"]))
                          for x in crowd(self.COUNT).json("--view", "memory")["memory"]],
                         [(n, 1100, 11) for n in range(self.COUNT)])

    def test_the_first_screen_has_the_busiest_and_the_idlest(self):
        profile = crowd(self.COUNT)
        self.assertEqual(re.findall(r"^GPU (\d+)", profile.text(), re.M), ["255", "254", "253", "0"])
        self.assertEqual(len(re.findall(r"^GPU (\d+)", profile.text("--all"), re.M)), self.COUNT)
        memory = profile.text("--view", "memory")
        self.assertIn("253 more GPUs: each at most 1.07 KiB at the peak, 247 KiB leaked at exit", memory)
        self.assertLess(len(memory.splitlines()), 60)

    @plain_only("Chromium does not start")
    def test_the_page_stays_small_and_says_what_it_leaves_out(self):
        self.assertIn("The page leaves out 253 GPUs", page_text(crowd(self.COUNT), MEMORY))
        self.assertIn("only the busiest 200 of 256", page_text(crowd(self.COUNT), SUMMARY))

    def test_advice_still_judges_the_average_process(self):
        """Nine allocations replace one in each rank, which is far from churn."""
        report = crowd(self.COUNT).json("--view", "advice")
        self.assertEqual(report["totals"]["reallocs"], 9 * self.COUNT)
        self.assertEqual({x["rule"] for x in report["findings"]} & {"leak", "churn"}, {"leak"})


class WithoutIdentities(unittest.TestCase):
    def test_stored_profiles_get_none(self):
        for name, count in ("version1.gpucct", 2), ("version1-merged.gpucct", 1):
            found = identities(Profile(SOURCE / "test/fixtures" / name))
            self.assertEqual(found, [(number, None, None) for number in range(count)], name)

    def test_they_are_added_up_by_number_and_say_so(self):
        profile = altered(mixed(), b"cuda_device.", b"other_thing.")
        self.assertEqual([(x["device"], x["processes"], "uuid" in x or "host" in x) for x in profile.json()["devices"]],
                         [(0, 3, False), (1, 1, False)])
        self.assertRegex(profile.text(), r"\nGPU 0 .* none +device 0 of 3 processes\n")

    def test_they_never_join_a_device_that_has_one(self):
        both = merged(altered(run(0), b"cuda_device.", b"other_thing."), run(0))
        self.assertCountEqual([x[1] for x in identities(both)], [None, uuid(0)])

    def test_a_damaged_identity_is_no_identity(self):
        profile = run(0, standin="host=1")
        sound = uuid(0, host=1).encode()
        for old, new in ((sound, sound[:-1] + b"g"), (sound, sound[:7] + b"\0" + sound[8:]), (sound, sound.replace(b"-", b"0")),
                         (sound + b" ", sound + b"\0"), (b"cuda_device.0", b"cuda_device.x"), (b"cuda_device.0", b"cuda_device.\0")):
            self.assertEqual(identities(altered(profile, old, new)), [(0, None, None)], new)


@functools.lru_cache(maxsize=None)
def uuid_layer():
    return build("gcc", "-shared", "-fPIC", source_file("uuid_layer.c"), name="libuuid_layer.so")


class OpenCL(unittest.TestCase):
    def test_ranks_share_a_device_by_its_uuid_and_without_one_they_may(self):
        for layers in {}, {"OPENCL_LAYERS": uuid_layer()}:
            profile = Profile(fresh())
            for rank in 0, 1:
                gpucct("run", "-o", profile.directory, opencl_build("test/source/opencl/opencl_calls.c"), "buffers",
                       env={**layers, "GPUCCT_RUN_ID": "job", "PMI_RANK": rank})
            # Later releases of PoCL have a UUID of their own.
            has_uuid = "uuid" in profile.json()["devices"][0]
            ranks = profile.json("--view", "ranks")["ranks"]
            self.assertEqual([[x["device"] for x in rank["devices"]] for rank in ranks], [[0], [0 if has_uuid else 1]])
            self.assertEqual("may share" in " ".join(profile.text().split()), not has_uuid)
            self.assertTrue(has_uuid or not layers)

    def test_a_queue_has_its_device_which_is_never_one_of_cudas(self):
        need_part("SANITIZER")
        program = opencl_build("devices_opencl.c", *CUDA_FLAGS, STANDIN / "libcuda.so")
        for layers, shown in (({}, r"(no UUID|UUID \S+)"), ({"OPENCL_LAYERS": uuid_layer()}, f"UUID {uuid(0)}")):
            profile = record(program, env={**on_standin(), **layers}, options=["--trace"])
            name = re.escape(profile.result.stdout.strip())
            cuda, opencl = identities(profile)
            self.assertEqual((cuda, opencl[::2]), ((0, uuid(0), NAME), (1, profile.result.stdout.strip())))
            self.assertEqual([x["own_peak_bytes"] for x in profile.json()["devices"]], [16, 256])
            self.assertRegex("\n".join(sorted(tracks(profile)[0])),
                             rf"\Adevice 0 stream 7 \({NAME}, .*\ndevice 1 stream 1 \({name}, {shown}\)\Z")


main()
