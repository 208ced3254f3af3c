"""The check of includes that `make lint` runs, on small trees with one fault each."""

import unittest

from harness import SOURCE, execute, fresh, main

FOLDERS = """
# half: both
include cct/base/module.am
include lib/common/module.am
# half: recording
include lib/runtime/module.am
# half: reading
include lib/analysis/module.am
include sde/module.am
"""
SOUND = {
    "cct/base/map.h": "#include <stdio.h>\n#include <gpucct/gpucct.h>",
    "cct/base/map.c": '#include "cct/base/map.h"',
    "lib/common/job.h": '#include "cct/base/map.h"',
    "lib/runtime/thread.h": '#include "lib/common/job.h"',
    "lib/runtime/process.c": '#include "lib/runtime/thread.h"',
    "lib/analysis/run.h": '#include "lib/common/job.h"',
    "sde/events.c": '#include "lib/analysis/run.h"',
}


def check(files, status):
    root = fresh("tree")
    for name, text in {"lib/make/folders.am": FOLDERS, **SOUND, **files}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")
    return execute("sh", SOURCE / "lib/make/check-includes.sh", root, status=status).stderr


class Includes(unittest.TestCase):
    def expect(self, file, text, complaint):
        self.assertEqual(check({file: text}, 1), f"{file}:1: {complaint}\n")

    def test_a_sound_tree_passes_in_silence(self):
        self.assertEqual(check({}, 0), "")

    def test_a_cycle_of_modules_although_no_header_is_in_one(self):
        said = check({"lib/runtime/thread.c": '#include "lib/runtime/process.h"'}, 1)
        self.assertCountEqual([line.split()[-1] for line in said.splitlines()],
                              ["loop:", "lib/runtime/process", "lib/runtime/thread"])

    def test_a_later_folder_however_the_include_is_written(self):
        for text in '#include "lib/common/job.h"', "#include <lib/common/job.h>", ' #  include"lib/common/job.h"':
            self.expect("cct/base/hash.c", text, "lib/common comes after cct/base")

    def test_the_other_half(self):
        self.expect("lib/analysis/tree.c", '#include "lib/runtime/thread.h"', "lib/runtime is in the other half")

    def test_a_folder_that_is_not_listed(self):
        self.expect("lib/runtime/new/clock.c", "int ticks;", "its folder is not in folders.am")

    def test_a_path_that_does_not_name_a_listed_folder(self):
        for path in '"thread.h"', '"../analysis/run.h"', "<./lib/analysis/run.h>", "<test/support/random.h>":
            self.expect("lib/runtime/exit.c", f"#include {path}", f"{path[1:-1]} is in no folder of folders.am")


main()
