"""Three public Kineto recordings from real GPUs, replayed call by call through the stand-in."""

import unittest

from harness import gpucct, main
from replay import replay


def timed(profile, placeholder):
    return sum(value for path, value in profile.folded("timed_operations").items() if placeholder in path)


class Recordings(unittest.TestCase):
    def expect(self, profile, kernels, copies, fills, losses):
        self.assertEqual(profile.totals("launches", "kernel_ns"), kernels)
        self.assertEqual(profile.totals("copies", "copy_bytes"), copies)
        self.assertEqual((timed(profile, "<gpu memset>"), *profile.totals("memsets")), fills)
        self.assertEqual(profile.losses(), losses)
        for metric, label in ("pageable_bytes", "Pageable"), ("h2d_bytes", "HtoD"), ("d2h_bytes", "DtoH"):
            self.assertEqual(profile.totals(metric), (sum(
                x["args"]["bytes"] for x in profile.records if x["cat"] == "gpu_memcpy" and label in x["name"]),))

    def test_alexnet_on_an_a100(self):
        self.expect(replay("a100_alexnet"), (79, 10_692_000), (16, 244_403_360), (3, 5), {"untimed": 2})

    def test_graphs_on_an_a100(self):
        profile = replay("a100_graphs_rank0")
        self.expect(profile, (6080, 401_445_000), (1390, 16_890_869_512), (277, 277), {"unattributed": 872})
        self.assertEqual(profile.totals("graph_launches"), (70,))
        self.assertEqual(sum(value for path, value in profile.folded("timed_operations").items()
                             if "cuGraphLaunch" in path), 345)

    def test_bert_on_an_h100(self):
        for options in "", "early":
            self.expect(replay("h100_bert_small", options), (60, 307_197), (1, 1), (0, 22), {"untimed": 22})

    def test_busy_and_idle_time_are_those_of_a_sweep_over_the_trace(self):
        # Holistic Trace Analysis 0.5.0 gives the same idle time, to within 1 ns.
        for name, values in (("a100_alexnet", (66_141_000, 12_854_103_000, 95, 9_796_030_000)),
                             ("a100_graphs_rank0", (438_424_000, 793_037_000, 7075, 10_554_000)),
                             ("h100_bert_small", (309_437, 3_598_388, 60, 3_179_854))):
            for options in "", "early":
                with self.subTest(name=name, options=options):
                    profile = replay(name, options)
                    self.assertEqual(profile.totals("gpu_busy_ns", "gpu_idle_ns", "gpu_gaps", "gpu_host_late_ns"), values)
                    self.assertEqual(sum(value for path, value in profile.folded("gpu_idle_ns").items()
                                         if "<unattributed>" in path), 91_792_000 * ("graphs" in name))

    def test_fills_without_records_do_not_stop_a_rule_on_device_time(self):
        run = replay("h100_bert_small").directory
        for metric, status, verdict in ("device_ns", 0, "passed"), ("memset_ns", 2, "UNDECIDED"):
            self.assertIn(f"\n{verdict} {metric}:", gpucct("diff", run, run, "--fail-on", f"{metric}:+5%", status=status).stdout)


if __name__ == "__main__":
    main()
