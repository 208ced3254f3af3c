"""What the frameworks' programs share: skipping, timing, and the round trips of CuPy and JAX."""

import argparse
import importlib
import statistics
import sys
import time

SKIPPED = 77

ROUND_TRIPS = 50
# Far more than what a framework copies for itself.
ELEMENTS = 1_000_003


def skip(reason):
    print(" ".join(reason.split())[:200])
    sys.exit(SKIPPED)


def need(name):
    try:
        return importlib.import_module(name)
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            skip(f"{sys.executable} has no {name}; install it, or set PYTHON")
        skip(f"{name} cannot be imported: {error}")


def argument_parser():
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument("--time", action="store_true", help="print the nanoseconds of a step")
    return parser


def step_ns(run, steps):
    """`run` makes that many steps and waits for them."""
    def batch():
        start = time.perf_counter_ns()
        run(steps)
        return (time.perf_counter_ns() - start) // steps
    run(steps)
    return statistics.median(batch() for _ in range(5))


def make_round_trips(round_trip, values):
    """Each trip copies the values to the device, launches one kernel, and copies them back."""
    for _ in range(ROUND_TRIPS):
        values = round_trip(values)
    print(f"steps {ROUND_TRIPS}\nbytes {len(values) * values.itemsize}\nresult {values[-1]}")
