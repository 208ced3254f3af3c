"""Loops that leave NVTX ranges open or name them by their step, and the orderly phase after them."""

import functools
import re
import unittest

from harness import fresh, gpucct, main, need_part, record, with_operation
from instrumentation import plain_only
from standin import CUDA_FLAGS

LEAK = "more than 1024 ranges are open"
LOSS = "too many different names or different nestings"
LATER = {"[validate][io:save]": 1, **{f"[validate][layer {i}]": 1 for i in range(1, 13)}}
# The arguments of a name's format.
WORD, HASH = "%3$s", "%4$08x"


@functools.lru_cache(maxsize=None)
def program():
    need_part("NVTX")
    return with_operation("range_loops.c", "-O1", "-g", *CUDA_FLAGS)


@functools.lru_cache(maxsize=None)
def run(*words, options=()):
    return record(program(), *words, options=["--cuda", "off", *options])


def by_ranges(profile, metric="syncs", *options):
    found = {}
    for path, value in profile.folded(metric, "--ranges", *options).items():
        ranges = "".join(frame for frame in path.split(";") if frame.startswith("["))
        found[ranges] = found.get(ranges, 0) + value
    return found


def focused(profile, name):
    return {ranges: value for ranges, value in by_ranges(profile, "syncs", "--focus", name).items() if ranges}


def size(profile):
    return sum(x.stat().st_size for x in profile.directory.iterdir())


class Loops(unittest.TestCase):
    def expect(self, profile, loop, still_open="", warning=None):
        """One operation comes before the loop."""
        self.assertEqual(by_ranges(profile), {"": 1, **loop, **{still_open + x: 1 for x in LATER}})
        self.assertRegex(profile.result.stderr, f"^gpucct: [^\n]*{warning}[^\n]*\n$" if warning else "^$")
        self.assertEqual(list(profile.losses()), ["range_errors"] if warning else [])
        self.assertLess(len(profile.text("--view", "ranges", "--all").splitlines()), 100)

    def bounded(self, how, *formats):
        """The program prints its peak memory in kilobytes."""
        small, large = run(how, 100_000, *formats), run(how, 1_000_000, *formats)
        self.assertEqual(size(large), size(small))
        self.assertLess(int(large.result.stdout), int(small.result.stdout) + 4096)
        return large


class LeftOpen(Loops):
    def test_one_name(self):
        self.expect(run("unpopped", 1500, "step"), {"[step]": 1500}, "[step]", LEAK)
        self.expect(run("unpopped", 40, "step"), {"[step]": 40}, "[step]")

    def test_alternating_names_each_keep_their_own_operations(self):
        self.expect(run("unpopped", 3000, "a", "b", "c"),
                    {"[a]": 1, "[a][b]": 1, "[a][b][c]": 1000, "[a][b][c][a]": 999, "[a][b][c][b]": 999}, "[a][b][c]", LEAK)

    @plain_only("it is slow, and others run the same code")
    def test_a_million_with_the_steps_number(self):
        self.expect(self.bounded("unpopped", "step %d"), {"[step <n>]": 1_000_000}, "[step <n>]", LEAK)

    @plain_only("it is slow, and others run the same code")
    def test_a_million_started_ones_inside_one_that_ends(self):
        self.expect(self.bounded("unended", "job %d"), {"[outer][job <n>]": 1_000_000}, "[job <n>]", LEAK)

    def test_started_ones_stay_open_until_the_last_has_ended(self):
        for name, shown in ("job", "[job]"), ("job %d", "[job <n>]"):
            self.expect(run("ended", 5000, name), {"[outer]" + shown: 5000, shown + "[half]": 1}, warning=LEAK)

    def test_on_many_threads(self):
        self.expect(run("threads", 2000, "step %d"), {"[step <n>]": 32_000}, warning=LEAK)

    def test_names_with_nothing_in_common(self):
        found = by_ranges(run("unpopped", 3000, "load " + WORD))
        self.assertEqual(sum(found.values()), 3014)
        self.assertEqual({x[x.index("[validate]"):]: n for x, n in found.items() if "[validate]" in x}, LATER)
        self.assertLess(max(x.count("[") for x in found), 64)

    def test_one_layer_costs_the_others_no_number(self):
        found = by_ranges(run("open layer", 100))
        self.assertEqual((found["[layer 3][layer 47]"], found["[layer 3][validate][layer 12]"]), (100, 1))

    def test_a_pop_that_is_seldom_missing(self):
        self.expect(run("seldom open", 1000, "step %d"), {"[step <n>]": 1000}, "[step <n>]")

    def test_recursion_is_shown_as_it_nests(self):
        self.expect(run("unpopped", 3, "solve"), {"[solve]" * depth: 1 for depth in (1, 2, 3)}, "[solve]" * 3)

    def test_the_timeline_has_the_later_ranges(self):
        for how in "unpopped", "closed":
            trace = fresh("trace.json")
            gpucct("export", run(how, 12_000, "step %d", options=("--trace",)).directory, "--format", "perfetto", "-o", trace)
            self.assertLessEqual({"step 7", "validate", "layer 12", "done"}, set(re.findall(r'"\[([^]"]*)\]"', trace.read_text())))


class Numbered(Loops):
    @plain_only("it is slow, and others run the same code")
    def test_a_million_ranges(self):
        self.expect(self.bounded("closed", "step %d"), {"[step <n>]": 1_000_000})

    @plain_only("it is slow, and others run the same code")
    def test_a_million_marks(self):
        profile = self.bounded("marks", "step %d")
        self.expect(profile, {})
        self.assertEqual(by_ranges(profile, "marks"), {"[step <n>]": 1_000_000, "[validate][done]": 1})

    def test_registered_strings(self):
        self.expect(run("registered", 70_000, "step %d"), {"[step <n>]": 70_000})

    def test_domains(self):
        self.expect(run("domains", 3000, "worker %d"), {"[worker <n>:work]": 3000})

    def test_only_the_counter_is_replaced(self):
        self.expect(run("closed", 24_000, "step %1$d, conv2d %2$d"), {f"[step <n>, conv2d {i}]": 2000 for i in range(12)})

    def test_addresses_hashes_and_fractions(self):
        self.expect(run("closed", 18_000, "at 0x%4$x", f"id {HASH}-beef-{HASH}", "t=0.%d"),
                    {"[at <n>]": 6000, "[id <n>]": 6000, "[t=0.<n>]": 6000})

    def test_pytorchs_names_however_few(self):
        mm = "aten::mm, seq = {0}, op_id = {0}, sizes = [[64, 3]], input_op_ids = [({0},{1})]"
        for steps in 6, 30_000:
            self.expect(run("closed", steps, mm.format("%1$d", 0), "aten::add, op_id = %d"),
                        {f"[{mm.format('<n>', '<n>')}]": steps // 2, "[aten::add, op_id = <n>]": steps // 2})

    @plain_only("it is slow, and others run the same code")
    def test_steps_inside_epochs(self):
        self.expect(run("nested", 400_000, "epoch %d", "step %d"), {"[epoch <n>][step <n>]": 400_000})

    def test_many_nestings_of_few_numbers(self):
        found = by_ranges(run("nested", 100_000, "epoch %d", "block %2$d"))
        self.assertEqual(len(found), 100 * 12 + 14)
        self.expect(run("nested", 20_000, "epoch %d", "step %d"), {f"[epoch {i}][step <n>]": 1000 for i in range(20)})

    def test_the_outer_loop_gives_up_its_numbers_first(self):
        self.assertEqual(by_ranges(run("layers", 100, "train", "step %d")),
                         {"": 1, **{f"[train][step <n>][layer {i}]": 100 for i in range(48)}, **LATER})

    @plain_only("it is slow, and others run the same code")
    def test_so_it_does_as_the_profile_fills(self):
        profile = run("layers", 10_000, "epoch %d", "step %d")
        self.assertEqual((sum(focused(profile, "layer 2").values()), profile.losses()), (10_001, {}))
        self.assertLessEqual(LATER.items(), by_ranges(profile).items())

    def test_up_to_128_stay_apart(self):
        self.assertEqual(len(by_ranges(run("closed", 128, "step %d"))), 128 + 14)
        self.expect(run("closed", 129, "step %d"), {"[step <n>]": 129})

    def test_a_focus_takes_the_family_or_one_of_it(self):
        profile = run("closed", 12_000, "step %d")
        self.assertEqual(focused(profile, "step <n>"), {"[step <n>]": 12_000})
        self.assertEqual(focused(profile, "step 7"), {"[step <n>]": 1})

    def test_names_that_differ_in_their_words_give_way_to_later_ones(self):
        profile = run("closed", 70_000, "load " + WORD)
        found = by_ranges(profile)
        self.assertRegex(profile.result.stderr, f"^gpucct: [^\n]*{LOSS}[^\n]*\n$")
        self.assertEqual(found, {"": 1, "[load <other>]": 70_000, **LATER})
        self.assertEqual(focused(profile, "load rqqqqq"), {"[load <other>]": 1})

    def test_so_they_do_in_a_view_while_the_profile_still_has_them_all(self):
        self.expect(run("closed", 9000, "step %1$x in " + WORD), {"[step <other>]": 9000})

    @plain_only("it is slow, and others run the same code")
    def test_when_nestings_run_out_the_innermost_range_keeps_its_name(self):
        profile = run("nested", 360_000, "a " + WORD, "b " + WORD)
        self.assertRegex(profile.result.stderr, f"^gpucct: [^\n]*{LOSS}[^\n]*\n$")
        self.assertEqual(focused(profile, "layer 12"), {"[<other>][layer 12]": 1})


main()
