"""The hardware kit, unpacked elsewhere and run on the stand-in."""

import functools
import os
import re
import unittest

from harness import BUILD, SOURCE, execute, fresh, gpucct, main, need_part
from standin import SCENARIOS, STANDIN


def archive():
    need_part("KIT")
    need_part("NVCC")
    return next(BUILD.glob("gpucct-kit-*.tar.gz"))


@functools.lru_cache(maxsize=None)
def unpacked():
    place = fresh().parent
    execute("tar", "-xf", archive(), "-C", place)
    return next(place.iterdir())


def check_gpu(*words, **keywords):
    toolkit = os.path.dirname(os.path.dirname(os.environ["TEST_NVCC"]))
    return execute("make", "-s", "-C", unpacked(), "check-gpu", *words, env={"CUDA_HOME": toolkit, "MAKEFLAGS": ""},
                   **keywords)


class Kit(unittest.TestCase):
    def test_is_small_and_needs_only_the_hosts_c_library(self):
        self.assertLess(archive().stat().st_size, 40e6)
        for file in unpacked() / "bin/gpucct", *(unpacked() / "lib").glob("*.so*"):
            outside = [x for x in re.findall(r"=> (.*?)(?: \(|$)", execute("ldd", file).stdout, re.M)
                       if not x.startswith(str(unpacked())) and not re.search(r"/lib(c|m|dl|rt|pthread)\.so", x)]
            self.assertEqual(outside, [], file)

    def test_passes_on_the_stand_in_and_says_that_it_is_one(self):
        output = check_gpu(f"STANDIN_DIR={STANDIN}").stdout
        passed, skipped = re.search(r"(\d+) passed, 0 failed, (\d+) skipped, on the stand-in\n$", output).groups()
        self.assertEqual(int(passed) + int(skipped), 2 * (len(SCENARIOS) + 5) + 3)
        self.assertRegex(output, r"ON THE STAND-IN.*\n( .* ns a launch .*x the empty subscriber\n){4}")
        logs = {x.stem: x.read_text() for x in (unpacked() / "results/callbacks").iterdir()}
        self.assertRegex(logs["nested-ids"], r"(?s)driver enter \d+ cuLaunchKernelEx id=(\d+)\n.*record kernel id=\1 ")
        self.assertIn("fill width=20 height=3 element=4", logs["offsets-and-fill-widths"])
        self.assertRegex(logs["graphs-cupti"], r"resource 20 node=\w+ original=[1-9]")

    def test_a_wrong_tree_fails(self):
        profile = fresh()
        profile.parent.joinpath("expected").write_text("launches main;other 1\n")
        profile.symlink_to(SOURCE / "test/fixtures/version1.gpucct")
        result = execute("sh", unpacked() / "compare.sh", unpacked() / "bin/gpucct", profile,
                         profile.parent / "expected", "cupti", status=1)
        self.assertIn("< launches main;other 1", result.stdout)

    def test_with_no_gpu_it_says_so_and_does_not_pass(self):
        if re.search("^ok +CUDA driver", gpucct("doctor").stdout, re.M):
            self.skipTest("this machine has a GPU")
        result = check_gpu(status=2)
        self.assertIn("no GPU answers, so nothing was checked", result.stderr)
        self.assertEqual(result.stdout, "")


main()
