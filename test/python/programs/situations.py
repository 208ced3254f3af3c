"""Launches in a situation that may trouble a profiler. usage: situations.py NAME"""

import multiprocessing
import os
import sys
import threading

import probe


def work():
    probe.launch()


def plain():
    work()


def blind():
    for _ in range(2):
        probe.blind(beyond)


def beyond():
    probe.launch()


def recurse(depth):
    return recurse(depth - 1) if depth else work()


def too_deep():
    sys.setrecursionlimit(10000)
    recurse(6000)


def waiting_launcher():
    probe.launch_beside_holder()


def gil_held_elsewhere():
    """It is the process's first GPU call, so all that gpucct does to start is without the GIL too."""
    thread = threading.Thread(target=waiting_launcher)
    thread.start()
    print(probe.hold_gil())
    thread.join()


def churn(stop):
    while not stop.is_set():
        eval("probe.context()")


def forked():
    for name in "first", "second":
        exec(f"def {name}(): work()\n{name}()", {"work": work})
    work()
    # The parent's other threads are gone, and the exit must not wait for them.
    sys.exit(0)


def forks():
    """Beside threads that capture and free code."""
    stop = threading.Event()
    threads = [threading.Thread(target=churn, args=[stop]) for _ in range(2)]
    threads.append(threading.Thread(target=probe.launch_forever, args=[True], daemon=True))
    work()
    for thread in threads:
        thread.start()
    for _ in range(4):
        child = os.fork()
        if not child:
            forked()
        assert os.waitpid(child, 0)[1] == 0
    stop.set()


def pooled():
    work()


def pools():
    probe.context()
    for method in "fork", "spawn", "forkserver":
        child = multiprocessing.get_context(method).Process(target=pooled)
        child.start()
        child.join()
        assert child.exitcode == 0


def unchanged():
    """What a script can see of the interpreter."""
    work()
    print(sys.gettrace(), sys.getprofile(), threading.active_count(), len(sys._current_frames()),
          sorted(set(sys.modules) - {"atexit"}), sys.getrefcount(work.__code__))


if __name__ == "__main__":
    globals()[sys.argv[1]]()
