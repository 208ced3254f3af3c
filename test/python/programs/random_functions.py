"""Makes steps whose names, files and line tables differ in every way that is stored differently."""

import sys


class Text(str):
    """Its characters lie apart from the object."""


NAMES = ["plain", "größe", "λόγος", "計算", "rocket🚀", "half\ud83d", "x" * 300]
FILES = ["/src/plain.py", "relative.py", "<made>", "/src/données/été.py", "/src/模型.py", "/src/🚀.py",
         "/src/latin-\udce9\udcff.py", "/" + "deep/" * 200 + "file.py"]
# With its trampolines, the interpreter itself fails on a lone surrogate.
if {"perf", "perf_jit"} & set(sys._xoptions):
    NAMES, FILES = ([text for text in texts if text.isprintable()] for texts in (NAMES, FILES))
CALLS = ["call(rest)",
         "call(\n\n\n    rest\n)",
         "(None,\n" + "\n" * 200 + " call)[\n1](rest)",
         "x = " + " " * 300 + "call(rest)",
         "for _ in 'x':\n    call(rest)",
         "x = 1\nwhile x or call(rest) and 0:\n" + "\n" * 150 + "    x = 0",
         "try:\n    x = 0\nfinally:\n    call(rest)",
         "(call\n .__call__\n (rest))"]


def filler(random, statements):
    return [random.choice(["x = 0", "x = 0", "x = " + "+".join(["len('')"] * 40), "\n" * random.choice([1, 130, 300])])
            for _ in range(statements)]


def make_step(random, statements=3):
    """A function with several calls, each of which is a step."""
    sites = random.randint(1, 4)
    body = ["call, rest = route"]
    for site in range(sites):
        body += filler(random, random.randint(0, statements))
        body.append(f"if site == {site}:\n " + random.choice(CALLS).replace("\n", "\n "))
    source = "\n" * random.choice([0, 5, 70000]) + "def made(site, route):\n " + "\n".join(body).replace("\n", "\n ")
    scope = {}
    exec(source, scope)
    function = scope["made"]
    name = f"{random.choice(NAMES)}_{random.randrange(100)}"
    names = {"co_name": name, "co_qualname": f"Owner.{name}", "co_filename": random.choice(FILES)}
    function.__code__ = function.__code__.replace(**{key: random.choice([str, Text])(text) for key, text in names.items()
                                                     if hasattr(function.__code__, key)})
    # A bound method is called within the interpreter's loop, as a partial is not.
    return [function.__get__(site) for site in range(sites)]
