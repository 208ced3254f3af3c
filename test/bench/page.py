"""How long Chromium takes to open a run's page, and each of its tables. usage: page.py PROFILE"""

import statistics
import sys
import time

from browser import PAINTED, Browser
from harness import fresh, gpucct

ROUNDS = 5
KEYS = {"2": "then the top-down table", "3": "then the bottom-up table", "4": "then the flat table"}


def seconds(action, *words):
    start = time.monotonic()
    action(*words)
    browser.value(PAINTED)
    return time.monotonic() - start


page = fresh("page.html")
gpucct("export", sys.argv[1], "--format", "html", "-o", page)
blank = fresh("blank.html")
blank.write_text("<p>text")
rounds = []
for _ in range(ROUNDS):
    browser = Browser()
    # The browser's own start is not the page's.
    seconds(browser.open, blank)
    rounds.append([seconds(browser.open, page), *(seconds(browser.press, key) for key in KEYS)])
    assert not browser.complaints()
    nodes = browser.value("app.calls.parent.length")
    browser.close()
print(f"{nodes:,} nodes in a page of {page.stat().st_size / 1e6:.1f} MB")
for what, times in zip(["opening it, to the painted flame graph", *KEYS.values()], zip(*rounds)):
    print(f"{what:44} {statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})")
