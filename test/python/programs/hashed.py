"""Prints the event names of some contexts. With an argument it first captures elsewhere, as another rank might."""

import sys

import probe


def one():
    return probe.context()


def other():
    return probe.context()


def two_lines():
    first = one()
    return first, one()


if sys.argv[1:]:
    eval("other(), (lambda: one())()")
print(*map(probe.event_name, [one(), other(), *two_lines()]))
