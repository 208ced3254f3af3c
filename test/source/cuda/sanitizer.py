"""The Compute Sanitizer API source, on the stand-in and with NVIDIA's own library."""

import os
import re
import unittest
from pathlib import Path

from harness import LIBDIR, SOURCE, Profile, execute, fresh, gpucct, main, need_part, record
from instrumentation import plain_only
from standin import CUDA_FLAGS, SCENARIOS, cuda_build, driver_build, expect_tree, on_standin, record_cuda, tidy

SANITIZER = ["--cuda", "sanitizer"]


def counts_and_bytes(profile):
    return {name: value for name, value in profile.json()["totals"].items()
            if not re.search("_ns$|^timed_|^gpu_gaps|^driver_event", name)}


def events(profile, metric="driver_events"):
    found = {}
    for path, value in profile.folded(metric).items():
        found[path.split(";")[-1]] = found.get(path.split(";")[-1], 0) + value
    return found


class SameAsCupti(unittest.TestCase):
    def test_every_scenario_has_its_tree_whichever_way_the_callbacks_come(self):
        for options in "", "report_captured nodes_twice", "nameless":
            for scenario in SCENARIOS:
                with self.subTest(options=options, scenario=scenario):
                    self.assertEqual(expect_tree(scenario, "sanitizer", options).losses(), {})

    def test_per_thread_streams(self):
        for scenario in "launches", "copies", "graph":
            expect_tree(scenario, "sanitizer", per_thread=True)

    def test_work_in_pieces_counts_once(self):
        for scenario in "launches", "copies", "unified_copies", "driver_transfers", "graph":
            expect_tree(scenario, "sanitizer", "in_pieces")
        expect_tree("launches", "sanitizer", "nameless in_pieces")
        self.assertEqual(*(record_cuda("batches", source="sanitizer", standin=x).totals("copies", "copy_bytes")
                           for x in ("in_pieces", "")))

    def test_all_counts_and_bytes_are_equal(self):
        scenarios = [x for x in SCENARIOS if x not in ("batches", "reset_memory")] + ["threads"]
        cupti, sanitizer = (record_cuda(*scenarios, source=x) for x in ("cupti", "sanitizer"))
        self.assertEqual(counts_and_bytes(sanitizer), counts_and_bytes(cupti))
        self.assertGreater(counts_and_bytes(cupti)["launches"], 20000)
        self.assertEqual(*([(x["device"], x["own_peak_bytes"], x["metrics"]["launches"]) for x in y.json()["devices"]]
                           for y in (cupti, sanitizer)))

    def test_the_other_domains_are_enough_where_driver_calls_have_no_callbacks(self):
        for scenario in "launches", "copies", "memory":
            expect_tree(scenario, "sanitizer", "no_driver_api")
        self.assertEqual(record_cuda("graph_family", source="sanitizer", standin="no_driver_api")
                         .totals("graph_launches", "launches", "memset_bytes"), (15, 15, 1200))


class DriverEvents(unittest.TestCase):
    def test_the_drivers_own_memory_and_work_are_kept_apart(self):
        profile = record_cuda("launches", source="sanitizer")
        self.assertEqual(profile.totals("allocs", "alloc_bytes", "copies", "memsets"), (1, 4096, 0, 0))
        self.assertEqual(events(profile, "driver_event_bytes"), {
            "<driver memory>": 512, "<module memory>": 128, "<driver copy>": 128, "<module loaded>": 10000})
        self.assertIn("main;launches;relax;<<<>>>;<functions loaded lazily>", tidy(profile.folded("driver_events")))
        self.assertIn("axpy", profile.text())
        self.assertNotIn("<module", profile.text())

    def test_memory_keeps_its_flags_permissions_and_visibility(self):
        nodes = record_cuda("memory", source="sanitizer").json()["nodes"]
        names = {node["id"]: node["name"] for node in nodes}
        memory = {names[x["parent"]]: x["memory"] for x in nodes if x["name"] == "<gpu alloc>"}
        self.assertEqual(memory["cudaMallocManaged"], [
            {"flags": ["managed"], "permissions": ["read", "write", "atomic"], "visibility": "global"}])
        self.assertEqual(memory["cudaMallocHost"][0]["flags"], ["host_mapped", "host_pinned"])

    @plain_only("it takes too long")
    def test_each_id_of_the_header_is_documented_and_treated_as_it_says(self):
        need_part("SANITIZER")
        header = execute("gcc", "-E", "-P", *CUDA_FLAGS, "-include", "sanitizer_callbacks.h", "-xc", os.devnull).stdout
        domains = dict(re.findall(r"SANITIZER_CB_DOMAIN_(\w+) *= *(\d+),", header))
        documented = {(int(domain), int(number)): text for domain, numbers, text in re.findall(
            r"^\| (\d+):([\d, ]+) \|.*\| (.*) \|$", (SOURCE / "doc/sanitizer.md").read_text(), re.M)
            for number in numbers.split(",")}
        declared = {(int(domains[domain]), int(number))
                    for domain, body in re.findall(r"SANITIZER_CBID_(\w+)_INVALID *= *0,(.*?)\}", header, re.S)
                    for number in re.findall(r"= *(\d+),", body)}
        self.assertGreaterEqual(len(declared), 50)
        self.assertEqual(declared - set(documented), set())
        for (domain, number), text in documented.items():
            with self.subTest(f"{domain}:{number}"):
                profile = record(driver_build("announce.c"), domain, number, env=on_standin(), options=SANITIZER)
                found = {x["name"] for x in profile.json()["nodes"] if x["kind"] == "operation"} - {"<driver started>"}
                self.assertEqual(profile.losses(), {})
                self.assertLessEqual(found, set(re.findall("`(<.*?>)`", text)))
                self.assertEqual(not found, text.startswith("left out: ") or (domain, number) == (3, 1))

    def test_unknown_ids_are_counted(self):
        for domain, number in (3, 34), (5, 9), (14, 1), (900, 70000):
            profile = record(driver_build("announce.c"), domain, number, env=on_standin(), options=SANITIZER)
            self.assertEqual(profile.losses(), {"unknown_callbacks": 1})
            self.assertIn(f"main;<unknown callback {domain}:{number}>", profile.folded("driver_events"))


class NoTimes(unittest.TestCase):
    def test_times_are_absent_and_not_zero(self):
        profile = record_cuda("launches", "copies", source="sanitizer")
        self.assertEqual([x for x in profile.json()["totals"] if x.endswith("_ns")],
                         ["sync_ns", "api_ns", "gpu_blocked_ns", "gpu_compile_ns", "gpu_range_ns"])
        self.assertEqual([f"sde:::gpucct::{x}" in profile.events() for x in ("launches", "kernel_ns")], [True, False])
        for view in "tree", "flat", "kernels":
            text = profile.text("--view", view)
            self.assertIn("device times are absent", text)
            self.assertNotRegex(text, "_ns|mean|untimed|on the device")

    def test_asking_for_one_is_explained(self):
        directory = record_cuda("launches", source="sanitizer").directory
        for words in (["report", directory, "--metric", "kernel_ns"],
                      ["papi", directory, "--", "true", "sde:::gpucct::kernel_ns"]):
            self.assertRegex(gpucct(*words, status=2).stderr, "^gpucct: this run has no kernel_ns: .*cupti\n$")


class Attaching(unittest.TestCase):
    def test_another_subscriber(self):
        profile = record_cuda("launches", source="sanitizer", standin="rival")
        self.assertEqual(profile.result.stdout, "done\n")
        self.assertRegex(profile.result.stderr, "^gpucct: CUDA calls will not be recorded: another tool.*\n$")
        self.assertEqual(profile.losses(), {"source_failures": 1})

    def test_a_subscription_that_gets_nothing_says_so(self):
        profile = record_cuda("launches", source="sanitizer", standin="silent")
        self.assertRegex(profile.result.stderr, "^gpucct: CUDA calls were not recorded: no callbacks seen.*\n$")
        self.assertIn("no callbacks seen", profile.json()["warnings"][0])

    def test_injection_alone_is_enough(self):
        directory = fresh()
        execute(cuda_build(), "launches", env={**on_standin(), "GPUCCT_OUTPUT": directory, "GPUCCT_CUDA": "sanitizer",
                                               "CUDA_INJECTION64_PATH": LIBDIR / "libgpucct.so.0"})
        self.assertEqual(Profile(directory).totals("launches"), (122,))

    def real_library(self):
        need_part("SANITIZER")
        return str(Path(os.environ["TEST_SANITIZER_DIR"]) / "libsanitizer-public.so")

    def test_nvidias_library_accepts_us_without_a_driver(self):
        profile = record("true", env={"GPUCCT_SANITIZER_LIBRARY": self.real_library()}, options=SANITIZER)
        self.assertRegex(profile.result.stderr, r"^gpucct: no GPU activity.*\(no callbacks seen.*\n$")

    def test_nvidias_library_refuses_a_second_subscriber(self):
        rival = fresh("rival.c")
        rival.write_text("int sanitizerSubscribe(void **, void (*)(void), void *);\n"
                         "static void ignore(void) {}\n"
                         "__attribute__((constructor)) static void first(void)\n"
                         "{ void *handle; sanitizerSubscribe(&handle, ignore, 0); }\n")
        execute("gcc", "-shared", "-fPIC", "-o", f"{rival}.so", rival, self.real_library(),
                f"-Wl,-rpath,{os.environ['TEST_SANITIZER_DIR']}")
        result = execute("echo", "ran", env={"GPUCCT_CUDA": "sanitizer", "GPUCCT_OUTPUT": fresh(),
                                             "LD_PRELOAD": f"{LIBDIR}/libgpucct.so.0:{rival}.so"})
        self.assertEqual(result.stdout, "ran\n")
        self.assertIn("another tool", result.stderr)

    def test_unified_memory_needs_cupti(self):
        need_part("SANITIZER")
        self.assertIn("only CUPTI", gpucct("run", *SANITIZER, "--unified-memory", "true", status=2).stderr)


main()
