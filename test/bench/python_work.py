"""What bench-python runs in each interpreter. usage: python_work.py captures | calls [captured]"""

import itertools
import json
import random
import statistics
import sys
import time
import traceback

NOTHING, GPUCCT, WALK, LABELS, EXTRACT_STACK = range(5)
ROUNDS = 101
EVENTS = {GPUCCT: 512, WALK: 64, LABELS: 64, EXTRACT_STACK: 8}
# <module>, captures, compare and time_events.
OWN_FRAMES = 4
# Finding a line takes time in proportion to the code before it, which is ten lines of twenty here. They
# are not run, or the time that is taken off would drown what is measured.
FILLER = "    if state is None:\n" + 9 * "        state = state.scale(state.size + 1, axis=0)\n"


def link(inner, name, through_c=False):
    scope = {"inner": inner}
    source = f"def {name}(state):\n{FILLER}    inner(state)\n{FILLER}"
    if through_c:
        source = source.replace(f"def {name}(", "def __call__(self, ")
    exec(compile(source, f"/home/user/project/model/{name}.py", "exec"), scope)
    return type(name, (), {"__call__": scope["__call__"]})() if through_c else scope[name]


def chain(inner, length, prefix, objects=False):
    for i in range(length):
        inner = link(inner, f"{prefix}_{i}", through_c=objects and i % 5 == 4)
    return inner


def time_events(entry, events):
    start = time.thread_time_ns()
    for _ in range(events):
        entry(0)
    return (time.thread_time_ns() - start) / events


def compare(leaf, depth, entry):
    """Each method's median cost over as many events with an empty leaf, which run before it and after it in turn."""
    costs = {method: [] for method in EVENTS}
    for turn in range(ROUNDS):
        for method, events in EVENTS.items():
            times = {}
            # The first batch only brings this method's data into the caches, and makes the paths known.
            for chosen in (method, method, NOTHING) if turn % 2 else (method, NOTHING, method):
                leaf.choose(chosen, traceback.extract_stack)
                times[chosen] = time_events(entry, events)
            costs[method].append(times[method] - times[NOTHING])
            assert turn or method != GPUCCT or leaf.python_depth() == depth
    return [statistics.median(each) for each in costs.values()]


def captures():
    import leaf
    for depth in 10, 50:
        length = depth - OWN_FRAMES
        # The paths share their outer and their inner part, as under a training loop and above a library.
        library = chain(leaf.event, length // 3, "library", objects=True)
        branches = [chain(library, length // 3, f"layer{i}", objects=True) for i in range(16)]
        choices = itertools.cycle(random.Random(1).choices(branches, k=50_000))
        trunk = chain(lambda state: next(choices)(state), length - 2 * (length // 3) - 1, "trunk", objects=True)
        print(json.dumps(["new frames, 16 at random", depth, *compare(leaf, depth, trunk)]))

        def in_place(_):
            print(json.dumps(["frames that stay", depth, *compare(leaf, depth, leaf.event)]))

        chain(in_place, length - 1, "staying")(0)


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def calls(captured=False):
    """Calls, and code that is made and freed."""
    if captured:
        import leaf
        leaf.choose(GPUCCT, None)
        leaf.event(0)
    start = time.process_time()
    fibonacci(27)
    for _ in range(5000):
        exec("def made(): pass\nmade()", {})
    print(time.process_time() - start)


globals()[sys.argv[1]](*sys.argv[2:])
