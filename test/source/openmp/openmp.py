"""OpenMP's work hangs under the path that made it: with GCC's runtime and LLVM's, on one thread and on eight."""

import functools
import json
import re
import shutil
import unittest

from emulator import allow_symbolizer
from harness import (GPUCCT, Profile, build, execute, fresh, gpucct, line_of, linked, main, missing, need,
                     operation_library, pkg_config, record, source_file, with_operation)
from instrumentation import EMULATED, MACHINE, PYTHON, plain_only, skip_by_design

SOURCE = source_file("constructs.c")
PARTIAL = "<partial call path>"


def construct(kind, function, comment=None, source=SOURCE):
    sign = "!" if source.suffix == ".f90" else "//"
    (line,) = [number for number, text in enumerate(source.read_text().splitlines(), 1)
               if text.endswith(f"{sign} {comment or function}")]
    return f"<omp {kind} {function}:{line}>"


def region(*names, **source):
    return construct("parallel", *names, **source)


def task(*names, **source):
    return construct("task", *names, **source)


HALO = f"halo;{region('halo')}"
SUBMIT = f"submit;{task('submit')}"
LEFT, RIGHT = (f"divide;{task('divide', side)}" for side in ("left", "right"))
# From each scenario's function down to the call of work().
EXPECTED = {
    "two_callers": {f"setup;{HALO}": 8, f"solve;{HALO}": 80},
    "loops": {**{region("loops", name): 8 for name in ("dynamic", "guided", "runtime", "monotonic")},
              region("loops", "sections"): 2, "": 1},
    "nested": {f"{region('nested', 'outer')};{HALO}": 16, region("nested", "outer"): 2,
               f"{region('nested', 'outer')};{region('nested', 'inner')};setup;{HALO}": 48},
    "tasks": {f"{region('tasks')};submit_all;{SUBMIT}": 16, f"{region('tasks')};{SUBMIT}": 1, region("tasks"): 1,
              SUBMIT: 1, "": 1},
    "task_data": {f"{region('task_data')};{task('task_data', 'copied')}": 1, region("task_data"): 1,
                  f"{region('task_data')};{task('task_data', 'untied')}": 2},
    "task_loops": {f"{region('task_loops')};{task('task_loops', name)}": count
                   for name, count in (("long loop", 300), ("copying loop", 8))},
    "task_reductions": {f"{region('task_reductions')};{task('task_reductions', 'reducing')}": 8},
    "detached": {f"{region('detached')};{task('detached', name)}": 1 for name in ("plain event", "copied event")},
    "conditional": {f"{region('conditional', 'serial region')};{task('conditional', 'undeferred')};setup;{HALO}": 8,
                    f"{region('conditional', 'serial region')};submit_all;{SUBMIT}": 8,
                    region("conditional", "serial region"): 1, "": 1},
    "teams": {f"{region('teams')};{HALO}": 16, "": 1},
    "tail_calls": {f"jumps_away;{region('jumps_away')}": 2},
    "recursion": {f"{region('recursion')};{first};{second};divide": 1
                  for first in (LEFT, RIGHT) for second in (LEFT, RIGHT)},
}


def expected(*scenarios):
    return {";".join(filter(None, ["main", scenario, path, "work"])): count
            for scenario in scenarios for path, count in EXPECTED[scenario].items()}


@functools.lru_cache(maxsize=None)
def program(compiler, *flags, source="constructs.c"):
    need(compiler)
    if "clang" in compiler and execute(compiler, "-print-file-name=include/omp.h").stdout[0] != "/":
        missing("LLVM's OpenMP runtime")
    return with_operation(source, "-O2", "-fopenmp", *(flags or ["-g"]), compiler=compiler)


def run(*command, threads=8, env=None, **keywords):
    # Threads that spin would take long on two cores.
    return record(*command, **keywords,
                  env={"OMP_NUM_THREADS": threads, "OMP_WAIT_POLICY": "passive", "KMP_WARNINGS": "off", **(env or {})})


def paths(profile):
    return {path.split(";operation;")[0]: count for path, count in profile.folded("syncs").items()}


def warnings(profile):
    return gpucct("report", profile.directory).stderr


class Runtime:
    def test_every_construct_on_one_thread_and_on_eight(self):
        alone, team = (run(program(self.C), *EXPECTED, threads=threads) for threads in (1, 8))
        for profile in alone, team:
            self.assertEqual(paths(profile), expected(*EXPECTED))
            self.assertEqual((profile.result.stderr, profile.losses(), warnings(profile)), ("", {}, ""))

    @skip_by_design(not EMULATED, "only the cross build for aarch64 is known to have landing pads")
    def test_every_hook_has_a_landing_pad(self):
        guard = build("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", source_file("guard_branches.c"), *pkg_config())
        self.assertEqual(paths(run(program(self.C), *EXPECTED, env={"LD_PRELOAD": guard})), expected(*EXPECTED))

    def test_contexts_have_the_same_events_on_one_thread_and_on_eight(self):
        alone, team = (run(program(self.C), "two_callers", "tasks", threads=threads).events("--metric", "syncs")
                       for threads in (1, 8))
        self.assertEqual(alone, team)
        self.assertGreater(sum(".ctx." in name for name in team), 10)

    def test_without_optimisation_and_with_libunwind(self):
        profile = run(program(self.C, "-g", "-O0"), *EXPECTED, options=["--unwinder", "libunwind"])
        self.assertEqual(paths(profile), expected(*EXPECTED))

    def test_a_caller_has_all_of_its_work_in_the_flat_view_and_in_papi(self):
        profile = run(program(self.C), "two_callers")
        rows = profile.json("--view", "flat", "--metric", "syncs")["functions"]
        flat = {row["name"]: row["metrics"]["syncs"] for row in rows}
        self.assertEqual([flat[name] for name in ("solve", "setup", "halo", region("halo"))], [80, 8, 88, 88])
        self.assertEqual(profile.events("--metric", "syncs")["sde:::gpucct::syncs.fn.solve"][0], 80)

    def test_a_region_and_a_call_in_it_have_their_lines(self):
        lines = {node["name"]: node.get("line") for node in run(program(self.C), "two_callers").json()["nodes"]}
        self.assertEqual((lines[region("halo")] + 2, lines["work"]), (line_of(SOURCE, "// halo's call"),) * 2)

    def test_without_debug_information_a_region_has_only_its_function(self):
        found = paths(run(program(self.C, "-g0"), "two_callers", "tasks"))
        self.assertEqual(found, {re.sub(r":\d+>", ">", path): count
                                 for path, count in expected("two_callers", "tasks").items()})

    def test_names_outlast_the_program(self):
        copy = shutil.copy(program(self.C), fresh("program"))
        profile = run(copy, "tasks", "tail_calls", "conditional")
        copy.unlink()
        merged = Profile(fresh("merged.gpucct"))
        gpucct("merge", "-o", merged.directory, profile.directory)
        for kept in profile, merged:
            self.assertEqual(paths(kept), expected("tasks", "tail_calls", "conditional"))

    def test_diff_matches_regions_whose_lines_have_moved(self):
        moved = fresh("constructs.c")
        moved.write_text("\n\n\n" + SOURCE.read_text())
        old, new = (run(x, "loops", "tasks") for x in (program(self.C), program(self.C, source=moved)))
        self.assertNotEqual(paths(old), paths(new))
        compared = gpucct("diff", old.directory, new.directory, "--json", "--metric", "syncs")
        self.assertEqual([x for x in json.loads(compared.stdout)["changes"] if "syncs" in x["metrics"]], [])

    def test_members_lambdas_and_copied_objects(self):
        source = source_file("classes.cpp")
        found = paths(run(program(self.CXX, source=source)))
        compute = "md::Force<float>::compute"
        self.assertEqual(found.pop(f"main;{compute};{region(compute, 'compute', source=source)}"), 8)
        (jumped,) = [path for path in found if found[path] == 3]
        self.assertIn(jumped, [f"main;Solver::apply;Stencil::apply;{region('Stencil::apply', 'virtual', source=source)}",
                               f"main;Solver::apply;{region('classes.cpp', 'virtual', source=source)}"])
        (around,) = [path.split(";") for path in found if found[path] == 5]
        self.assertEqual([name for name in around if name.startswith("<omp")],
                         [region("with_lambda", "around a lambda", source=source)])
        self.assertRegex(around[-1], r"^with_lambda.*::operator\(\)$")
        (path,) = [path for path in found if found[path] == 1]
        function = path.split(";")[1]
        self.assertIn("operator()", function)
        self.assertEqual(path, f"main;{function};{region(function, 'lambda', source=source)};submit;"
                               f"{task('submit', source=source)}")

    def test_a_recursion_past_the_bound_keeps_its_outer_callers_and_says_so(self):
        profile = run(program(self.C), "recursion", env={"LEVELS": 13})
        found = paths(profile)
        self.assertEqual(sum(found.values()), 2 ** 13)
        self.assertEqual({tuple(path.split(";")[:4]) for path in found},
                         {("main", "recursion", region("recursion"), "divide")})
        whole = [path for path in found if PARTIAL not in path]
        self.assertEqual({path.count("<omp task") for path in whole}, {13})
        self.assertEqual(profile.losses(), {"partial_unwinds": 2 ** 13 - len(whole)})

    def test_the_client_api_gives_a_call_its_regions_whichever_thread_is_first(self):
        executable = program(self.C, "-g", *pkg_config(), source="inclusive.c")
        self.assertEqual(linked(executable).result.stdout, "4 4 8\n")

    def test_a_plugin_that_is_replaced_under_its_name(self):
        plugins = [shutil.copy(program(self.C, "-g", "-shared", "-fPIC", f"-DNAME={name}", source="plugin.c"), fresh())
                   for name in ("first", "other")]
        found = paths(run(program(self.C, source="plugin_host.c"), fresh("plugin.so"), *plugins))
        self.assertEqual(found, {f"main;enter;{name};{region(name, 'plugin', source=source_file('plugin.c'))}": 2
                                 for name in ("first", "other")})

    def test_a_forked_child_whose_first_gpu_call_is_in_a_region(self):
        self.assertEqual(paths(run(program(self.C), "in_child")), {f"main;in_child;solve;{HALO};work": 80})

    def test_without_gpu_work_there_is_no_profile(self):
        self.assertEqual(list(run(program(self.C), "no_gpu").directory.glob("*.gpucct")), [])

    def test_regions_without_gpu_work_stay_out_of_the_profile(self):
        profile = run(program(self.C), "two_callers", "no_gpu")
        (names,) = profile.directory.glob("*.gpucct-names")
        self.assertEqual([name in names.read_bytes() for name in (b"two_callers", b"no_gpu")], [True, False])

    @plain_only("Python is slow to start")
    def test_a_library_that_python_loads(self):
        script = source_file("with_python.py")
        profile = run(PYTHON, script, program(self.C, "-g", "-shared", "-fPIC"))
        found = {re.sub(r"^(Thread.*?;)+|(?<=;run;).*;(?=main;)", "", path): count
                 for path, count in paths(profile).items()}
        self.assertEqual(found, {f"{start};run;{path}": count
                                 for start, scenario in (("on_thread", "two_callers"), ("<module>", "tasks"))
                                 for path, count in expected(scenario).items()})
        self.assertIn(f"thread created by start at with_python.py:{line_of(script, '# created')}", profile.text("--all"))


class Gcc(Runtime, unittest.TestCase):
    C, CXX = "gcc", "g++"

    def test_fortran(self):
        source = source_file("constructs.f90")
        found = paths(run(program("gfortran", "-g", "-fno-inline", source=source)))
        self.assertEqual(found, {
            f"main;solver;grid::halo;{region('grid::halo', 'halo', source=source)}": 80,
            f"main;solver;{region('solver', 'main', source=source)};solver::submit;"
            f"{task('solver::submit', 'submit', source=source)}": 1})

    @plain_only("frames have other sizes")
    def test_a_chain_of_tasks_that_nearly_fills_the_stack(self):
        def succeeds(*command, length):
            return execute("sh", "-c", 'ulimit -c 0; ulimit -s 4096; exec "$@"', "sh", *command, program("gcc"), "long_chain",
                           env={"LENGTH": length}, status=None).returncode == 0

        length = 1000
        while succeeds(length=length * 5 // 4):
            length = length * 5 // 4
        self.assertTrue(succeeds(GPUCCT, "run", "-o", fresh(), "--", length=length * 3 // 4), length)

    def test_regions_that_the_linker_has_folded_keep_their_functions(self):
        need("ld.lld")
        flags = "-g", "-ffunction-sections", "-fuse-ld=lld", "-Wl,--icf=all"
        sources = [build("gcc", "-c", "-O2", "-fopenmp", *flags, f"-DNAME={name}", f"-Denter=enter_{name}",
                         source_file("plugin.c"), name=f"{name}.o") for name in ("first", "other")]
        caller = fresh("caller.c")
        caller.write_text("void first(void), other(void); int main(void) { first(); other(); other(); }")
        self.assertEqual(paths(run(program("gcc", *flags, *sources, source=caller))),
                         {"main;first;<omp parallel first>": 2, "main;other;<omp parallel other>": 4})

    def test_a_runtime_that_is_linked_statically_is_reported(self):
        archive = execute("gcc", "-print-file-name=libgomp.a").stdout.strip()
        part = build("gcc", "-c", "-g", "-O2", "-fopenmp", SOURCE, name="constructs.o")
        profile = run(build("gcc", part, archive, operation_library(), "-pthread"), "two_callers")
        self.assertEqual(sum(paths(profile).values()), 88)
        self.assertIn("OpenMP's threads", warnings(profile))


class Llvm(Runtime, unittest.TestCase):
    C, CXX = "clang", "clang++"

    def test_gccs_code_on_this_runtime_as_conda_has_it(self):
        link = fresh("libgomp.so.1")
        link.symlink_to(re.search(r"libomp\S* => (\S+)", execute(program(self.C), env={"LD_TRACE_LOADED_OBJECTS": 1}).stdout)[1])
        # LLVM 14 lacks the version of a function that the other scenarios' program asks for.
        older = program("gcc", "-g", "-DNO_EVENTS")
        scenarios = "two_callers", "loops", "nested", "tasks", "tail_calls"
        self.assertEqual(paths(run(older, *scenarios, env={"LD_LIBRARY_PATH": link.parent})), expected(*scenarios))

    def test_the_users_own_tool_wins_however_it_is_given(self):
        tool = build("clang", "-shared", "-fPIC", source_file("own_tool.c"), name="libtool.so")
        for how, executable, env in [
            ("by its variable", program(self.C), {"OMP_TOOL_LIBRARIES": tool}),
            ("preloaded", program(self.C), {"LD_PRELOAD": tool}),
            ("in the program", program(self.C, "-g", source_file("own_tool.c")), {}),
            ("after the runtime", program(self.C, "-g", "-lomp5", "-Wl,--no-as-needed", tool), {}),
        ]:
            with self.subTest(how):
                profile = run(executable, "two_callers", env=env)
                self.assertEqual((profile.result.stdout, sum(paths(profile).values())), ("11 regions\n", 88))
                # On aarch64 the walk cannot leave the function from which LLVM 14 calls a region.
                if MACHINE != "aarch64" or profile.losses() != {"partial_unwinds": 88}:
                    self.assertIn("OpenMP's threads", warnings(profile))


allow_symbolizer()
main()
