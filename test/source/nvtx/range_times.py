"""A range's own count and time on the host. Sleeps bound times from below, and the program's clock from above."""

import collections
import functools
import json
import signal
import struct
import unittest

from harness import gpucct, main, need, need_part, pkg_config, record, with_operation
from profile_file import ROWS, place_of_count
from standin import CUDA_FLAGS

NAP_NS = 5_000_000


@functools.lru_cache(maxsize=None)
def program():
    need_part("NVTX")
    return with_operation("range_times.c", "-g", *CUDA_FLAGS, *pkg_config())


@functools.lru_cache(maxsize=None)
def run(*words, status=0, options=()):
    return record(program(), *words, options=["--cuda", "off", *options], status=status)


def hosts(profile, *options):
    paths, found = {0: ""}, {}
    for node in profile.json("--view", "ranges", *options)["nodes"]:
        paths[node["id"]] = paths[node["parent"]] + node["name"]
        if "host" in node:
            found[paths[node["id"]]] = node["host"]
    return found


def counts(profile, *options):
    return {path: host["count"] for path, host in hosts(profile, *options).items()}


def rows(profile):
    path, = profile.directory.glob("*.gpucct")
    return struct.unpack_from("=Q", path.read_bytes(), place_of_count(ROWS))[0]


def event(profile, name):
    return profile.events("--metric", name.split(".")[0])["sde:::gpucct::" + name][0]


class Times(unittest.TestCase):
    def test_nested_ranges_with_and_without_work_and_before_the_first_call(self):
        profile = run("nested")
        found = hosts(profile)
        self.assertEqual(counts(profile), {"[main]": 1, "[main][load]": 1, "[main][step]": 3, "[main][step][prepare]": 3})
        whole, load, step, prepare = (found["[main]" + x]["ns"] for x in ("", "[load]", "[step]", "[step][prepare]"))
        self.assertTrue(NAP_NS <= load and 3 * NAP_NS <= prepare < step, found)
        self.assertTrue(load + step <= whole <= int(profile.result.stdout), found)
        self.assertEqual(found["[main][step]"]["mean_ns"], step // 3)
        self.assertEqual(profile.totals("gpu_ranges", "gpu_range_ns"), (8, whole))
        self.assertEqual(profile.folded("gpu_range_ns", "--ranges"), {
            "[main];<nvtx range>": whole - load - step, "[main];[load];<nvtx range>": load,
            "[main];[step];<nvtx range>": step - prepare, "[main];[step];[prepare];<nvtx range>": prepare})

    def test_the_view_has_them_and_the_tree_does_not(self):
        profile = run("nested")
        self.assertRegex(profile.text("--view", "ranges"), r"count host time +mean .*\n +1 .*  \[main\]\n(.*\n)* +3 .*s +-      \[prepare\]\n")
        self.assertNotIn("<nvtx range>", profile.text())
        self.assertEqual(counts(profile, "--focus", "load"), {"[main][load]": 1})
        self.assertEqual(hosts(profile, "--depth", "1"), {"[main]": hosts(profile)["[main]"]})

    def test_recursion_counts_once(self):
        for depth in 3, 200:
            profile = run("recursive", depth)
            outermost = hosts(profile)["[solve]"]["ns"]
            self.assertGreaterEqual(outermost, NAP_NS)
            self.assertEqual(profile.totals("gpu_ranges", "gpu_range_ns"), (depth, outermost))
            self.assertEqual([event(profile, x + ".range.solve") for x in ("gpu_ranges", "gpu_range_ns")], [depth, outermost])
            row, = json.loads(gpucct("diff", profile.directory, profile.directory, "--view", "ranges", "--json").stdout)["ranges"]
            self.assertEqual((row["count"]["new"], row["host_ns"]["new"]), (depth, outermost))

    def test_a_pushed_range_in_a_started_one_counts_once(self):
        profile = run("started")
        found = hosts(profile)
        self.assertEqual(counts(profile), {"[epoch]": 1, "[epoch][step]": 1})
        self.assertGreaterEqual(found["[epoch]"]["ns"], found["[epoch][step]"]["ns"] + NAP_NS)
        self.assertEqual(profile.totals("gpu_range_ns"), (found["[epoch]"]["ns"],))

    def test_started_ranges_that_overlap_each_have_their_time(self):
        for count in 3, 100:
            profile = run("overlapping", count)
            self.assertEqual(sum(counts(profile).values()), count)
            self.assertEqual(event(profile, "gpu_ranges.range.request"), count)
            self.assertGreaterEqual(event(profile, "gpu_range_ns.range.request"), count * NAP_NS)
            self.assertLessEqual(profile.totals("gpu_range_ns")[0], profile.json()["wall_ns"])
            self.assertLessEqual(len(hosts(profile)), 8)

    def test_threads_add_up_and_end_their_ranges(self):
        profile = run("threads")
        self.assertEqual(counts(profile), {"[item]": 12_000, "[never popped]": 12})
        left = hosts(profile)["[never popped]"]
        self.assertEqual((left["open"], left["ns"] >= 12 * NAP_NS), (0, True))

    def test_numbered_names_fold(self):
        profile = run("numbered")
        self.assertEqual((counts(profile), profile.losses()), ({"[step <n>]": 100_000}, {}))
        self.assertEqual((hosts(profile)["[step <n>]"]["ns"],), profile.totals("gpu_range_ns"))
        self.assertEqual(counts(profile, "--focus", "step 7"), {"[step <n>]": 1})

    def test_ranges_without_work_leave_the_others_their_names_counts_and_times(self):
        names = "[load epoch]", "[load weights]", "[step 39999]"
        crowds = [(when, name) for when in ("amid_a_crowd", "amid_a_later_crowd") for name in ("load %s", "%s", "step %.0s%d")]
        for words in *crowds, ("amid_nestings",):
            with self.subTest(words):
                profile = run(*words)
                found = hosts(profile, "--all")
                self.assertEqual((profile.result.stderr, profile.losses()), ("", {}))
                self.assertEqual([n for x, n in profile.folded("syncs", "--ranges").items() if x.startswith(";".join(names))], [2])
                for depth in 1, 2, 3:
                    host = found["".join(names[:depth])]
                    self.assertEqual((host["count"], host["open"], host["ns"] >= 2 * NAP_NS), (2, 0, True))
                self.assertEqual(profile.totals("gpu_ranges"), (40_006 if words[1:] else 220_006,))
                self.assertTrue(all(x["count"] >= 0 and x["ns"] >= 0 and x["open"] == 0 for x in found.values()))
                self.assertLessEqual(profile.totals("gpu_range_ns")[0], profile.json()["wall_ns"])
                self.assertLess(rows(profile), 30_000)

    def test_ranges_with_work_keep_their_counts_when_tallies_run_out_of_room(self):
        found = collections.Counter()
        for path, count in counts(run("training")).items():
            found[path[path.rindex("["):]] += count
        self.assertEqual([found[x] for x in ("[log]", *(f"[layer {i}]" for i in range(24)))], [3000] * 25)

    def test_threads_that_come_and_go_add_no_rows(self):
        few, many = run("changing_threads", 1), run("changing_threads", 30)
        self.assertEqual(counts(many), {f"[{x}]": 16 * 30 for x in (*"ghijklmnopqrstuvwxyz", "never popped")})
        self.assertEqual(rows(many), rows(few))

    def test_open_ranges_last_to_the_end(self):
        for ending, status in ("return", 0), ("_exit", 0), (signal.SIGTERM.value, -signal.SIGTERM):
            found = hosts(run("left_open", ending, status=status))
            for name in "[worker]", "[pushed]", "[started]":
                self.assertEqual((found[name]["count"], found[name]["open"]), (1, 1))
                self.assertGreaterEqual(found[name]["ns"], NAP_NS, (ending, name))

    def test_a_kill_leaves_the_closed_ones_and_the_counts(self):
        profile = run("left_open", signal.SIGKILL.value, status=-signal.SIGKILL)
        found = hosts(profile)
        self.assertGreaterEqual(found["[closed]"]["mean_ns"], NAP_NS)
        self.assertEqual(found["[worker]"], {"count": 1, "ns": 0, "mean_ns": 0, "open": 1})
        self.assertIn("[worker]  (1 open)", profile.text("--view", "ranges"))

    def test_pauses_are_left_out(self):
        profile = run("paused")
        found = hosts(profile)
        self.assertEqual(counts(profile), {"[across]": 1, "[across][into]": 1})
        self.assertTrue(2 * NAP_NS <= found["[across][into]"]["ns"] + NAP_NS <= found["[across]"]["ns"] <= int(profile.result.stdout), found)

    def test_a_window_that_never_opens_has_none(self):
        self.assertEqual(run("nested", options=("--delay", "1h")).totals("gpu_ranges", "gpu_range_ns"), (0, 0))

    def test_a_child_counts_only_its_own_and_only_if_it_uses_the_gpu(self):
        parents = {"[parent]": 1, "[parent][before]": 1}
        self.assertEqual((counts(run("forked")), run("forked").json()["processes"]), (parents, 1))
        self.assertEqual(counts(run("forked", "with work")), {**parents, "[parent][child]": 1})

    def test_papi_has_a_names_own_count_and_time(self):
        need_part("SDE")
        need("papi_command_line")
        profile = run("nested")
        wanted = {"gpu_ranges": 8, "gpu_ranges.range.step": 3, "gpu_range_ns.range.step": hosts(profile)["[main][step]"]["ns"]}
        output = gpucct("papi", profile.directory, "--", "papi_command_line", *("sde:::gpucct::" + x for x in wanted)).stdout
        for name, value in wanted.items():
            self.assertIn(f"::{name} : \t{value} ", output)


main()
