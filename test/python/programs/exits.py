"""Launches while the interpreter exits. usage: exits.py NAME"""

import atexit
import sys
import threading
import time

import probe


def work():
    probe.launch()


def worker():
    work()


def in_a_thread():
    thread = threading.Thread(target=worker)
    thread.start()
    thread.join()


def descend(depth, only_capture):
    """Only its frame holds each function's code."""
    if depth:
        scope = {"descend": descend}
        exec("def level(*arguments): descend(*arguments)", scope)
        scope.pop("level")(depth - 1, only_capture)
    probe.launch_forever(only_capture)


def looping():
    while True:
        eval("probe.context()")


def await_launchers(count):
    while probe.launchers() < count:
        time.sleep(0.001)


def start_daemons(only_capture=True):
    for target, arguments in (descend, [40, only_capture]), (descend, [300, only_capture]), (looping, []):
        threading.Thread(target=target, args=arguments, daemon=True).start()
    await_launchers(2)


class Lingering:
    """Is freed with the modules, once the frames of the daemon threads have been."""

    def __init__(self, action):
        self.action = action

    def __del__(self, sleep=time.sleep):
        self.action()
        sleep(0.02)


def linger(action=int):
    """The daemon threads go on while the modules are freed, and after the interpreter has ended."""
    probe.linger_at_exit()
    sys.lingering = Lingering(action)


def daemons():
    start_daemons()
    linger()


def launching_daemons():
    work()
    start_daemons(only_capture=False)
    linger(probe.launch)


def daemons_after_clear():
    probe.context()
    in_a_thread()
    atexit._clear()
    daemons()


def daemons_from_atexit():
    """The first capture of all comes while the atexit functions run."""
    ready = threading.Event()
    threading.Thread(target=lambda: ready.wait() and descend(40, True), daemon=True).start()
    atexit.register(lambda: (ready.set(), await_launchers(1)))
    linger()


def early():
    work()


def late():
    work()


def atexit_functions():
    """One is registered before gpucct has seen Python, and so runs after any function of gpucct's."""
    requests, replies = threading.Semaphore(0), threading.Semaphore(0)

    def serve():
        while requests.acquire():
            work()
            replies.release()

    def ask():
        requests.release()
        replies.acquire()

    threading.Thread(target=serve, daemon=True).start()
    atexit.register(ask)
    atexit.register(early)
    work()
    time.sleep(0.005)
    atexit.register(late)


def only_in_atexit():
    atexit.register(late)


def after(disturb):
    in_a_thread()
    time.sleep(0.005)
    disturb()
    in_a_thread()
    in_a_thread()


def cleared():
    after(atexit._clear)


def run_early():
    after(atexit._run_exitfuncs)


globals()[sys.argv[1]]()
sys.exit(7)
