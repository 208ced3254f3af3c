"""Every function is shown under its own name, and what is not known is said."""

import functools
import json
import shutil
import sys
import unittest

from harness import (PREFIX, Profile, build, execute, fresh, gpucct, line_of, main, need, operation_library,
                     record, source_file, with_operation, without_names)

MULTIPLY = {"algebra::multiply(Dense)": 1, "algebra::multiply(Sparse const&, int)": 2}
STEP = {"step [namesakes.cpp]": 3, "step [namesakes_other.cpp]": 4}
INLINED = {"pack(float*)": 5, "pack(char const*)": 6, "shared": 16}


def paths(profile, *options):
    return {path.split(";operation;")[0]: count for path, count in profile.folded("syncs", *options).items()}


def functions(profile, *options):
    rows = profile.json("--view", "flat", *options)["functions"]
    return {row["name"]: row["metrics"]["syncs"] for row in rows
            if row["name"] not in ("main", "other", "operation", "clFinish")}


def merged(profile):
    path = fresh("merged.gpucct")
    gpucct("merge", "-o", path, profile.directory)
    return Profile(path)


def recorded_and_removed(program):
    profile = record(program)
    program.unlink()
    return profile


@functools.lru_cache(maxsize=None)
def namesakes(*flags, compiler="g++"):
    return recorded_and_removed(
        with_operation("namesakes.cpp", source_file("namesakes_other.cpp"), "-O2", *flags, compiler=compiler))


def changes(old, new):
    """Of each path that differs: its status, the last function of the program's, and the change."""
    found = json.loads(gpucct("diff", old.directory, new.directory, "--json", "--all").stdout)["changes"]
    return sorted((change["status"], change["paths"][0][-4]["name"], change["metrics"]["syncs"]["change"])
                  for change in found if change["metrics"].get("syncs", {}).get("change"))


class Namesakes(unittest.TestCase):
    def test_they_stay_apart_without_the_binary_and_in_a_merged_file(self):
        for profile in namesakes("-g"), merged(namesakes("-g")), namesakes("-g", compiler="clang++"):
            self.assertEqual(functions(profile), {**MULTIPLY, **STEP, **INLINED})
        self.assertEqual(paths(namesakes("-g"))["main;algebra::multiply(Dense)"], 1)

    def test_the_symbols_alone_tell_them_apart(self):
        self.assertEqual(functions(namesakes()), {**MULTIPLY, **STEP})

    def test_the_shared_name_picks_all_and_a_label_one(self):
        for option, text, expected in (("--focus", "algebra::multiply", MULTIPLY), ("--focus-regex", "^step$", STEP),
                                       ("--focus", "step [namesakes.cpp]", {"step [namesakes.cpp]": 3})):
            self.assertEqual(functions(namesakes("-g"), option, text), expected)
        self.assertEqual(functions(namesakes("-g"), "--hide", "step"), {**MULTIPLY, **INLINED})

    def test_their_event_is_their_sum(self):
        events = namesakes("-g").events("--metric", "syncs", "algebra::multiply", "step")
        self.assertEqual(list(events.values()), [(3, "algebra::multiply"), (7, "step")])
        self.assertIn(PREFIX + "syncs.fn.step", events)

    def test_diff_matches_a_function_whose_namesake_has_gone(self):
        new = namesakes("-g", "-DONLY_SPARSE", "-DSPARSE=1")
        self.assertEqual(functions(new, "--focus", "algebra::multiply(Sparse const&, int)"), {"algebra::multiply": 1})
        self.assertEqual(changes(namesakes("-g"), new),
                         [("changed", "algebra::multiply", -1), ("gone", "algebra::multiply(Dense)", -1)])

    def test_two_modules_and_two_files_of_one_name(self):
        libraries = []
        for name in "one", "two":
            source = fresh(name) / "util.c"
            source.parent.mkdir()
            source.write_text("void operation(void); static void step(void) { operation(); }\n"
                              f"void {name}(void) {{ step(); }}\n")
            libraries.append(source)
        caller = fresh("main.c")
        caller.write_text("void one(void), two(void); int main(void) { one(); two(); }\n")
        shared = [build("gcc", "-shared", "-fPIC", x, name=f"lib{x.parent.name}.so") for x in libraries]
        for inputs, one, two in ((["-g", *libraries], "one/util.c", "two/util.c"), (libraries, "util.c", "util.c#2"),
                                 (shared, "libone.so", "libtwo.so")):
            self.assertEqual(paths(record(with_operation(caller, *inputs))),
                             {f"main;one;step [{one}]": 1, f"main;two;step [{two}]": 1})

    def test_python_functions_of_two_files(self):
        script = fresh("first.py")
        body = f"import ctypes\ndef load():\n    ctypes.CDLL({str(operation_library())!r}).operation()\n"
        script.with_name("second.py").write_text(body)
        script.write_text(body + "import second\nload()\nsecond.load()\n")
        found = functions(record(sys.executable, script))
        self.assertEqual((found["load [first.py]"], found["load [second.py]"]), (1, 1))


class Twins(unittest.TestCase):
    def test_the_caller_tells_which_was_called(self):
        linked = "-ffunction-sections", "-Wl,--icf=all"
        for compiler, linker, *flags in (("g++", "bfd"), ("g++", "gold", "-fno-ipa-icf", *linked),
                                         ("clang++", "lld", *linked)):
            with self.subTest(linker):
                need(f"ld.{linker}")
                profile = recorded_and_removed(
                    with_operation("twins.cpp", "-O2", "-g", f"-fuse-ld={linker}", *flags, compiler=compiler))
                self.assertEqual(paths(profile), dict.fromkeys(
                    ["main;send;pack", "main;send;load", "main;receive;unpack", "main;receive;store",
                     "main;pack or unpack", "main;solve"], 1))
                report = profile.json()
                self.assertRegex(" ".join(report["warnings"]), "identical functions in program share")
                names = {node["id"]: node["name"] for node in report["nodes"]}
                lines = {names[node["parent"]]: node.get("line") for node in report["nodes"] if node["parent"]}
                own = line_of(source_file("twins.cpp"), "pack waits") if linker == "bfd" else None
                self.assertEqual((lines["pack"], lines["unpack"], lines["pack or unpack"]), (own, None, None))

    def test_without_debug_information_both_are_named(self):
        found = paths(record(with_operation("twins.cpp", "-O2", compiler="g++")))
        self.assertEqual((found["main;send;pack or unpack"], found["main;receive;pack or unpack"]), (1, 1))


class UnreadDebugInformation(unittest.TestCase):
    def expect_warning(self, profile, cause):
        self.assertRegex(gpucct("report", profile.directory).stderr,
                         f"the debug information of \\S*program cannot be read: .*{cause}")

    def expect_whole(self, profile):
        self.assertEqual((paths(profile), profile.json()["warnings"]), ({"main;solve;outer;inner": 1}, []))

    def expect_whole_or_warning(self, program, cause):
        """Which it is depends on the release of libdw."""
        profile = recorded_and_removed(program)
        if paths(profile) == {"main;solve": 1}:
            self.expect_warning(profile, cause)
        else:
            self.expect_whole(profile)

    def test_a_missing_dwo_is_named_and_read_once_it_is_back(self):
        program = with_operation("names.c", "-O2", "-g", "-gsplit-dwarf")
        (dwo,) = program.parent.glob("*.dwo")
        hidden = shutil.move(dwo, fresh())
        profile = record(program)
        kept = merged(profile)
        self.expect_warning(profile, dwo.name)
        shutil.move(hidden, dwo)
        self.expect_whole(profile)
        program.unlink()
        for each in profile, kept:
            self.expect_warning(each, dwo.name)

    def test_zstd_in_a_separate_file(self):
        program = with_operation("names.c", "-O2", "-g")
        execute("objcopy", "--only-keep-debug", "--compress-debug-sections=zstd", program, f"{program}.debug")
        execute("objcopy", "--strip-debug", f"--add-gnu-debuglink={program}.debug", program)
        self.expect_whole_or_warning(program, "zstd")

    def test_a_package(self):
        need("dwp")
        program = with_operation("names.c", "-O2", "-gdwarf-4", "-gsplit-dwarf")
        (dwo,) = program.parent.glob("*.dwo")
        execute("dwp", "-o", f"{program}.dwp", dwo)
        dwo.unlink()
        self.expect_whole_or_warning(program, r"\.dwp")

    def test_the_file_that_dwz_shares(self):
        need("dwz")
        program = with_operation("namesakes.cpp", source_file("namesakes_other.cpp"), "-O2", "-g", compiler="g++")
        common = program.with_name("common.debug")
        execute("dwz", "-m", common, program, shutil.copy(program, fresh()))
        profile = record(program)
        self.assertEqual((functions(profile), profile.json()["warnings"]), ({**MULTIPLY, **STEP, **INLINED}, []))
        common.unlink()
        self.expect_warning(without_names(profile), common.name)

    def test_damage(self):
        for section in ".debug_info", ".debug_abbrev", ".debug_line":
            with self.subTest(section):
                program = with_operation("names.c", "-O2", "-g")
                noise = fresh()
                noise.write_bytes(b"\xfe" * 64)
                execute("objcopy", f"--update-section={section}={noise}", program)
                self.expect_warning(record(program), "libdw")


class Rust(unittest.TestCase):
    def test_both_manglings_and_the_runtime_is_folded(self):
        need("rustc")
        library = operation_library()
        for flags, mesh in (["-g"], "T"), (["-Csymbol-mangling-version=v0"], "f32"):
            with self.subTest(flags):
                program = fresh("program")
                execute("rustc", *flags, "-o", program, source_file("names.rs"), f"-Clink-arg={library}")
                found = paths(record(program), "--depth", "99")
                self.assertEqual(sorted(found.values()), [1, 2])
                relax = f"<names::Mesh<({mesh}|f32)> as names::Relax>::relax"
                for path in found:
                    self.assertRegex(path, f"^main;names::main;names::main::{{+closure[^;]*;{relax};{relax}::[^;]*$")


main()
