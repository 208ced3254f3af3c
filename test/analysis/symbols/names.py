"""Frames get the right names, or none."""

import os
import re
import shutil
import unittest

from harness import (build, execute, fresh, gpucct, main, not_empty, opencl_build, record, source_file, with_operation,
                     without_names)

END = "operation;clFinish;<gpu sync>"
WHOLE = {f"main;solve;outer;inner;{END}": 1}
ADDRESSES = r"^program\+0x[0-9a-f]+;program\+0x[0-9a-f]+;" + END + "$"


def line_of(comment, source="names.c"):
    lines = source_file(source).read_text().splitlines()
    return 1 + next(i for i, line in enumerate(lines) if f"/* {comment} */" in line)


def only_path(profile):
    [path] = profile.folded("syncs")
    return path


def tail_calls(*flags, compiler="gcc"):
    library = opencl_build("names_tail_library.c", "-O2", "-shared", "-fPIC", name="libtail.so")
    return build(compiler, "-O2", "-g", *flags, source_file("names_tail.c"), "-xnone", library, "-lOpenCL")


class Names(unittest.TestCase):
    def expect_lines(self, profile):
        self.assertEqual(profile.folded("syncs"), WHOLE)
        nodes = {node["name"]: node for node in profile.json()["nodes"]}
        for name in "solve", "outer", "inner", "operation":
            self.assertEqual((os.path.basename(nodes[name]["file"]), nodes[name]["line"]),
                             ("names.c", line_of(f"calls {name}")))

    def test_inlined_frames_with_their_lines(self):
        for compiler, *flags in (("gcc",), ("clang",), ("gcc", "-gdwarf-4"), ("gcc", "-no-pie"),
                                 ("gcc", "-flto"), ("gcc", "-gsplit-dwarf"), ("gcc", "-gz")):
            with self.subTest(compiler=compiler, flags=flags):
                self.expect_lines(record(with_operation("names.c", "-O2", "-g", *flags, compiler=compiler)))

    def test_a_separate_debug_file(self):
        program = with_operation("names.c", "-O2", "-g")
        execute("objcopy", "--only-keep-debug", program, f"{program}.debug")
        execute("objcopy", "--strip-all", f"--add-gnu-debuglink={program}.debug", program)
        self.expect_lines(record(program))

    def test_symbols_without_debug_information(self):
        self.assertEqual(only_path(record(with_operation("names.c", "-O2"))), f"main;solve;{END}")

    def test_a_stripped_frame_is_module_and_offset(self):
        program = with_operation("names.c", "-O2", "-g")
        unstripped = shutil.copy(program, fresh("whole"))
        execute("strip", program)
        path = only_path(record(program))
        self.assertRegex(path, ADDRESSES)
        offset = path.split(";")[0].split("+")[1]
        self.assertRegex(execute("addr2line", "-e", unstripped, offset).stdout,
                         f"names.c:{line_of('calls solve')}\\b")

    def test_cplusplus(self):
        for compiler in "g++", "clang++":
            with self.subTest(compiler):
                profile = record(with_operation("names.cpp", "-O2", "-g", compiler=compiler))
                self.assertRegex(only_path(profile),
                                 r"^main;mesh::exchange<std::map<.*> >;mesh::Grid<double>::sweep;"
                                 r"\(anonymous namespace\)::local_helper;" + END + "$")
                self.assertIn("mesh::exchange<std::map<...> >", profile.text(env={"COLUMNS": 120}))
                self.assertLessEqual(max(map(len, profile.text(env={"COLUMNS": 80}).splitlines())), 80)

    def test_shortened_siblings_can_be_told_apart(self):
        profile = record(with_operation("names_templates.cpp", "-O1", compiler="g++"))
        for columns in 60, 80, 120:
            with self.subTest(columns):
                lines = profile.text(env={"COLUMNS": columns}).splitlines()
                siblings = [line for line in lines if re.search(r"  [+`] ", line)]
                self.assertEqual(len({re.split(r"  [+`] ", line)[1] for line in siblings}), 6, lines)
                self.assertLessEqual(max(map(len, siblings)), columns)
        for mark in "[Gemm float]", "[Gemm float*]", "[Gemm double]", "[Axpy]", "#5", "#6":
            self.assertIn(f"numerics::run_tests<...> {mark}\n", profile.text(env={"COLUMNS": 80}))

    def test_fortran(self):
        for flags, path in ((["-g"], "main;climate;timestep;physics::advance"),
                            (["-g", "-O2", "-fno-optimize-sibling-calls"], "main;climate;timestep;physics::advance"),
                            (["-g", "-O2", "-fno-inline"], "main;climate;timestep;physics::advance"),
                            ([], "main;MAIN__;timestep_;physics::advance")):
            with self.subTest(flags):
                profile = record(with_operation("names.f90", *flags, compiler="gfortran"))
                self.assertEqual(only_path(profile), f"{path};{END}")

    def test_contained_procedures_are_named_after_their_hosts(self):
        for flags in ["-O0"], ["-O2", "-fno-optimize-sibling-calls", "-fno-ipa-icf"]:
            with self.subTest(flags):
                profile = record(with_operation("names_hosts.f90", "-g", *flags, compiler="gfortran"))
                self.assertEqual(profile.folded("syncs"), {
                    f"main;hosts;m::a;m::a::step;{END}": 1,
                    f"main;hosts;m::b;m::b::step;{END}": 2,
                    f"main;hosts;solve;solve::inner;m::pub;m::sm::priv;{END}": 1})

    def test_fortran_symbols_lose_only_what_is_certain(self):
        paths = record(with_operation("names_hosts.f90", compiler="gfortran")).folded("syncs")
        self.assertEqual(paths.pop(f"main;MAIN__;solve_;inner;m::pub;m::sm::priv;{END}"), 1)
        self.assertEqual(sorted(path.split(";")[3] for path in paths), ["step.0", "step.1"])

    def test_inlined_lambdas_stay_apart(self):
        for compiler in "clang++", "g++":
            with self.subTest(compiler):
                paths = record(with_operation("names_lambdas.cpp", "-O2", "-g", compiler=compiler)).folded("syncs")
                self.assertEqual(sorted(paths.values()), [1, 2, 3, 4])
        line = line_of("first lambda", "names_lambdas.cpp")
        self.assertRegex(min(paths, key=paths.get),
                         rf"^main;Solver::run;Solver::run::{{lambda@{line}:\d+}}::operator\(\);{END}$")

    def test_tail_calls_are_put_back_as_far_as_they_are_proven(self):
        for compiler, *flags in (("gcc",), ("gcc", "-gdwarf-4"), ("gcc", "-no-pie"), ("gcc", "-flto"),
                                 ("gcc", "-gsplit-dwarf"), ("g++", "-xc++", "-D_Noreturn="),
                                 ("clang",), ("clang", "-gdwarf-4")):
            with self.subTest(compiler=compiler, flags=flags):
                profile = record(tail_calls(*flags, compiler=compiler))
                self.assertEqual(profile.folded("syncs"), {
                    "main;finish;clFinish;<gpu sync>": 1,
                    "main;wrapper;inlined;middle;inner;clFinish;<gpu sync>": 1,
                    "main;wrapper;inlined;middle;inner;finish;clFinish;<gpu sync>": 1,
                    "main;one_way;left;work;clFinish;<gpu sync>": 1,
                    "main;two_ways;work;clFinish;<gpu sync>": 1,
                    "main;indirect;work;clFinish;<gpu sync>": 1,
                    "main;ping;work;clFinish;<gpu sync>": 1,
                    "main;work;clFinish;<gpu sync>": 1,
                    "main;library_finish;clFinish;<gpu sync>": 1,
                    "main;library_wrapper;library_inner;clFinish;<gpu sync>": 1})
                lines = {node["name"]: node.get("line") for node in profile.json()["nodes"]}
                for name in "wrapper", "inlined", "middle", "inner":
                    self.assertEqual(lines[name], line_of(f"calls {name}", "names_tail.c"))

    def test_debug_information_changes_no_context_hash(self):
        program = tail_calls()
        profile = without_names(record(program))
        before = profile.events()
        execute("strip", "--strip-debug", program)
        after = profile.events()
        self.assertEqual({name for name in before if ".ctx." in name}, {name for name in after if ".ctx." in name})
        self.assertIn("sde:::gpucct::syncs.fn.wrapper", set(before) - set(after))

    def test_a_rebuilt_or_removed_binary_gives_no_names_unless_they_were_kept(self):
        for build_id in "-Wl,--build-id", "-Wl,--build-id=none":
            with self.subTest(build_id):
                program = with_operation("names.c", "-O2", "-g", build_id)
                profile = without_names(record(program))
                self.assertEqual(profile.folded("syncs"), WHOLE)
                shutil.copy(with_operation("names.c", "-O2", "-g", "-Dsolve=wrong", build_id), program)
                self.assertRegex(only_path(profile), ADDRESSES)
                self.assertRegex(gpucct("report", profile.directory).stderr, f"{program}: .*rebuilt")
                program.unlink()
                self.assertRegex(only_path(profile), ADDRESSES)

    def test_odd_bytes_in_a_name_stay_text(self):
        program = with_operation("names.c", "-O2", "-s")
        odd = os.fsencode(program.parent) + b'/a;b\t"\xff\x1b[2J \xc3\xa9'
        os.rename(program, odd)
        profile = record(os.fsdecode(odd))
        shown = 'a;b\\x09"\\xff\\x1b[2J é'
        self.assertEqual(profile.json()["nodes"][0]["module"], shown)
        self.assertTrue(only_path(profile).startswith(shown.replace(";", "\\x3b") + "+0x"))
        self.assertIn("\\x1b[2J", profile.text())
        self.assertNotIn("\x1b", profile.text())
        for name in not_empty(profile.events()):
            self.assertRegex(name, r"^sde:::gpucct::[A-Za-z0-9_.]+$")


main()
