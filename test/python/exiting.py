"""The interpreter's exit frees frames that other threads are still under. That must harm nothing, and hide no loss."""

import collections

from harness import main
from interpreters import ALL, on_each

END = "launch;operation;clFinish;<gpu sync>"
RUNS = 20 if ALL else 3
STATUS = 7


@on_each
class Exit:
    def record(self, name):
        """Freed memory is overwritten at once."""
        profile = self.python.record("exits.py", name, env={"PYTHONMALLOC": "debug"}, status=STATUS)
        self.assertEqual(profile.result.stderr, "")
        return profile

    def callers(self, name):
        """The launches of each function that calls work(). A method's name is qualified from 3.11."""
        profile = self.record(name)
        counts = collections.Counter()
        for path, count in profile.folded("syncs").items():
            self.assertRegex(path, f";work;{END}$")
            counts[path.split(";")[-6].split(".")[-1]] += count
        self.assertEqual(profile.losses(), {})
        return counts

    def survive(self, name):
        for _ in range(RUNS):
            profile = self.record(name)
        self.assertEqual(set(profile.losses()), {"partial_unwinds"})

    def test_daemon_threads_that_capture_to_the_end(self):
        self.survive("daemons")

    def test_daemon_threads_after_the_atexit_functions_were_cleared(self):
        self.survive("daemons_after_clear")

    def test_a_daemon_thread_that_begins_to_capture_in_an_atexit_function(self):
        self.survive("daemons_from_atexit")

    def test_daemon_threads_lose_their_frames_openly_and_the_exiting_thread_keeps_its_own(self):
        paths = self.record("launching_daemons").folded("syncs")
        self.assertEqual(paths.pop(f"<module>;launching_daemons;work;{END}"), 1)
        self.assertEqual(paths.pop(f"{'Lingering.' * (self.python.version >= (3, 11))}__del__;{END}"), 1)
        end = END.replace("launch", "launch_forever")
        self.assertGreater(paths.pop(f"<partial call path>;{end}"), 0)
        self.assertEqual(sorted(path.count(";level;") for path in paths if path.endswith(f";descend;{end}")), [40, 300])
        self.assertEqual(len(paths), 2)

    def test_all_threads_have_frames_until_the_last_atexit_function_returns(self):
        self.assertEqual(self.callers("atexit_functions"), {"atexit_functions": 1, "early": 1, "late": 1, "serve": 1})

    def test_the_first_launch_may_come_from_an_atexit_function(self):
        self.assertEqual(self.callers("only_in_atexit"), {"late": 1})

    def test_threads_have_frames_after_the_atexit_functions_were_cleared(self):
        self.assertEqual(self.callers("cleared"), {"worker": 3})

    def test_threads_have_frames_after_the_atexit_functions_were_run_early(self):
        self.assertEqual(self.callers("run_early"), {"worker": 3})


main()
