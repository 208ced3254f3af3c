"""Makes functions, captures in them and frees them, and prints figures. usage: freed_code.py WORKLOAD COUNT"""

import gc
import json
import os
import queue
import sys
import threading

import probe
from oracle import Oracle


def make(name, file, line, call="capture"):
    scope = {call: getattr(probe, call)}
    exec(compile("def " + name + "():" + "\n" * line + f" return {call}()", file, "exec"), scope)
    return scope.pop(name)


def successors(count):
    """Each differs from the last in only its name, its file or its line."""
    for i in range(count):
        yield make(f"f{(i + 2) // 3:05}", f"/made/{(i + 1) // 3:05}.py", 1 + i // 3 % 50)


def collect(turn, period):
    """Without a GIL, only a collection frees code."""
    if turn % period == 0:
        gc.collect()


def call(function):
    for _ in range(2):
        function()


def check(count, run=call):
    oracle, addresses = Oracle(), set()
    for i, function in enumerate(successors(count)):
        addresses.add(id(function.__code__))
        run(function)
        del function
        collect(i, 20)
    return {"reused": count - len(addresses), **oracle.verify()}


def freed_by_another_thread(count):
    requests, replies = queue.SimpleQueue(), queue.SimpleQueue()

    def serve():
        while True:
            replies.put(call(requests.get()))

    threading.Thread(target=serve, daemon=True).start()
    return check(count, lambda function: (requests.put(function), replies.get()))


def in_a_child(count):
    check(count)
    child = os.fork()
    if child:
        sys.exit(os.waitpid(child, 0)[1] != 0)
    return check(count)


def resident_kb():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") // 1024


def repeating_names(count):
    """A changing few stay alive, so that the code of each name comes to lie at many addresses."""
    alive, handles, sizes = {}, set(), []
    for stage in count // 4, count:
        for i in range(stage):
            function = alive[i * i % 1009] = make(f"f{i % 50}", "<made>", 1, "context")
            handles.add(function())
            collect(i, 200)
        sizes.append(resident_kb())
    return {"grown_kb": sizes[1] - sizes[0], "handles": len(handles)}


def new_names(count):
    known = make("known", "<made>", 1, "launch")
    for i in range(count):
        known()
        make(f"f{i}".ljust(200, "x"), "<made>", 1, "launch")()
    return {}


gc.freeze()
print(json.dumps(globals()[sys.argv[1]](int(sys.argv[2]))))
