"""Runs a scenario of a library with OpenMP, first on a thread and then on the main one. The first GPU call is in a region."""

import ctypes
import sys
import threading

library = ctypes.CDLL(sys.argv[1])


def run(scenario):
    library.main(2, (ctypes.c_char_p * 2)(b"", scenario))  # native


def on_thread():
    run(b"two_callers")


def start():
    thread = threading.Thread(target=on_thread)
    thread.start()  # created
    thread.join()


start()
run(b"tasks")
