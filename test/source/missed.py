"""A GPU library that the program used without gpucct is named, and one that it only loaded is no loss."""

import functools
import re
import unittest

from harness import build, execute, fresh, gpucct, linked, main, need_part, pkg_config, record
from instrumentation import plain_only
from opencl_common import edited, library_of, loader, loading, program_around
from standin import STANDIN, on_standin

POCL = "libpocl.so.2"


def program_of(source, *words):
    path = fresh("program.c")
    path.write_text(source)
    return build("gcc", "-w", path, "-Wl,--no-as-needed", *words, "-ldl")


def rpath(library):
    return library, f"-Wl,-rpath,{library.parent}"


class Case(unittest.TestCase):
    def expect_named(self, profile, cause):
        self.assertRegex(profile.result.stderr,
                         f"(?m)\\A(^.*names another tool.*\n)?gpucct: not all is recorded: {cause}.*\n\\Z")
        self.assertRegex(gpucct("report", profile.directory, status=None).stderr, f"not all was recorded: {cause}")
        self.assertEqual(profile.losses(), {"source_failures": 1})

    def expect_nothing(self, profile):
        self.assertRegex(profile.result.stderr, "^gpucct: no GPU activity .*\n$")
        self.assertEqual(list(profile.directory.iterdir()), [])


class OpenCL(Case):
    def test_a_loader_that_refuses_the_layer_even_beside_one_that_takes_it(self):
        refusing = edited(loader("wheel"), b"clGetLayerInfo\0", b"clGetLayerInf2\0")
        profile = record(loading(), loader("system"), refusing)
        self.expect_named(profile, f"the OpenCL loader {refusing} refused gpucct's layer")
        self.assertEqual(profile.totals("memsets"), (3,))
        self.expect_nothing(record(loading(), f"load={refusing}"))

    def test_a_loader_without_a_platform_misses_nothing(self):
        vendors = fresh().parent
        vendor = library_of("libidle.so", """
            static int no_platform(int room, void *list, int *count) { if (count) *count = 0; return -1001; }
            void *clGetExtensionFunctionAddress(const char *name) { return no_platform; }""")
        (vendors / "idle.icd").write_text(f"{vendor}\n")
        for name in "system", "nvidia":
            profile = record(loading(), loader(name), env={"OCL_ICD_VENDORS": f"{vendors}/"}, status=1)
            self.assertRegex(profile.result.stderr, "^.*clGetPlatformIDs.*\ngpucct: no GPU activity .*\n$")

    def test_a_driver_that_the_program_opens_itself(self):
        self.expect_named(record(loading(), f"vendor={POCL}"), f".*/loading opened the OpenCL driver .*/{POCL}, ")
        self.expect_nothing(record(loading(), f"load={POCL}"))

    def test_an_implementation_without_a_loader(self):
        need_part("OPENCL")
        library = library_of("libOpenCL.so.1", "int clCreateCommandQueue(void) { return 0; }")
        program = program_of("int main(int count) { return count > 1 && clCreateCommandQueue(); }", *rpath(library))
        self.expect_named(record(program, "use"), f"{library} implements OpenCL without an ICD loader")
        self.expect_nothing(record(program))

    def test_an_extension_that_hides_work_once_it_is_called(self):
        for name in "system", "nvidia":
            step = f"replay={loader(name)}"
            profile = record(loading(), step, step)
            self.expect_named(profile, "the program called clEnqueueCommandBufferKHR")
            self.assertEqual(profile.result.stdout, execute(loading(), step, step).stdout)
            self.expect_nothing(record(loading(), f"lookup={loader(name)}"))


DIM = "typedef struct { unsigned x, y, z; } dim3; int hipLaunchKernel(char *, dim3, dim3, char *, long, char *);"


@functools.lru_cache(maxsize=None)
def hsa():
    return library_of("libhsa-runtime64.so.1", "int hsa_queue_create(void) { return 0; }")


@functools.lru_cache(maxsize=None)
def hip():
    return library_of("libamdhip64.so.6", DIM + """
        int printf(const char *, ...), hsa_queue_create(void);
        int hipGetDeviceCount(void) { return hsa_queue_create(); }
        int hipLaunchKernel(char *a, dim3 b, dim3 c, char *d, long e, char *f) {
            printf("%s %u %u %u %u %s %ld %s\\n", a, b.x, b.z, c.x, c.z, d, e, f);
            return 7;
        }""", *rpath(hsa()))


class OtherInterfaces(Case):
    def test_hip_is_named_once_and_at_once_and_its_calls_pass_unchanged(self):
        source = DIM + """int main(int count) {
            for (int i = 0; i < 2; i++)
                if (hipLaunchKernel("a", (dim3){1, 2, 3}, (dim3){4, 5, 6}, "d", -8, "f") != 7) return 1;
            return count > 1 && raise(9); }"""
        program = program_of(source, *rpath(hip()), "-Wl,-z,now")
        cause = f"the program used HIP \\(hipLaunchKernel in {hip()}\\)"
        for profile in record(program), linked(program_of(source, *rpath(hip()), *pkg_config())):
            self.expect_named(profile, cause)
            self.assertEqual(profile.result.stdout, "a 1 3 4 6 d -8 f\n" * 2)
        self.expect_named(record(program, "killed", status=-9), cause)

    def test_one_that_is_only_asked_for_its_devices_is_no_loss(self):
        program = program_of("int main(void) { return hipGetDeviceCount(); }", *rpath(hip()))
        profile = record(program)
        self.assertRegex(profile.result.stderr,
                         "the program had loaded libamdhip64; .*\n(.*\n)*gpucct: no GPU activity")
        self.assertEqual(list(profile.directory.iterdir()), [])
        beside = record(loading(), f"load={hip()}", loader("system"))
        self.assertEqual((beside.result.stderr, beside.losses()), ("", {}))

    def test_level_zero_and_hsa_through_dlsym(self):
        program = program_of("""
            #include <dlfcn.h>
            int main(int count, char **words) { return ((int (*)(void))dlsym(dlopen(words[1], 1), words[2]))(); }""")
        level_zero = library_of("libze_loader.so.1", "int zeCommandListCreateImmediate(void) { return 0; }")
        self.expect_named(record(program, level_zero, "zeCommandListCreateImmediate"), "the program used Level Zero")
        self.expect_named(record(program, hsa(), "hsa_queue_create"), "the program used HSA")


ALLOCATE = """void *context, *memory;
    int allocate(void) {
        return cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
               cuMemAlloc_v2(&memory, 100L);
    }"""


def deaf_driver():
    """The stand-in, asking for another variable."""
    need_part("SANITIZER")
    folder = fresh().parent
    (folder / "libcuda.so.1").symlink_to(edited((STANDIN / "libcuda.so").resolve(), b"INJECTION64", b"INJECTION32"))
    return {**on_standin(), "LD_LIBRARY_PATH": f"{folder}:{STANDIN}"}


class CUDA(Case):
    @classmethod
    @functools.lru_cache(maxsize=None)
    def program(cls):
        need_part("SANITIZER")
        return program_of(ALLOCATE +
                          "int main(int count) { if (count > 2) clearenv(); return count > 1 && allocate(); }",
                          STANDIN / "libcuda.so")

    def test_a_driver_that_never_calls_us(self):
        self.expect_named(record(self.program(), "use", env=deaf_driver()),
                          "the CUDA driver .*/libcuda.so.1 never called")
        self.expect_nothing(record(self.program(), env=deaf_driver()))
        self.expect_nothing(record(self.program(), "use", env=on_standin(), options=["--cuda", "off"]))

    def test_a_driver_that_calls_another_tool(self):
        tool = library_of("libtool.so", "int InitializeInjection(void) { return 1; }")
        self.expect_named(record(self.program(), "use", env={**on_standin(), "CUDA_INJECTION64_PATH": tool}),
                          f"the CUDA driver .* was given to another tool: CUDA_INJECTION64_PATH is {tool}")

    def test_a_cleared_environment_misses_nothing(self):
        profile = record(self.program(), "use", "clear", env=on_standin())
        self.assertEqual((profile.totals("alloc_bytes"), profile.result.stderr), ((100,), ""))

    @plain_only("nothing of ours can run before the sanitizer has started")
    def test_a_constructor_that_runs_before_a_linked_runtimes_misses_nothing(self):
        need_part("SANITIZER")
        early = library_of("libearly.so",
                           ALLOCATE + "__attribute__((constructor)) static void start(void) { allocate(); }",
                           "-w", STANDIN / "libcuda.so")
        profile = linked(program_around(*pkg_config(), *rpath(early), f"-Wl,-rpath-link,{STANDIN}"), env=on_standin())
        self.assertEqual((profile.totals("alloc_bytes"), profile.result.stderr), ((100,), ""))

    def test_doctor_is_ok_only_where_a_run_records(self):
        def lines(env):
            return "".join(re.findall(r"(?m)^\w+ +(?:CUPTI|CUDA run) .*\n", gpucct("doctor", env=env).stdout))

        self.assertRegex(lines(deaf_driver()), "\nmissing +CUDA run +nothing is recorded through libcuda.so.1")
        self.assertRegex(lines(on_standin()), "\nok +CUDA run")
        self.assertRegex(lines({**on_standin(), "GPUCCT_CUDA": "off"}), "\nmissing +CUDA run +GPUCCT_CUDA")
        self.assertRegex(lines({**on_standin(), "CUDA_INJECTION64_PATH": "/absent.so"}),
                         "^missing +CUPTI .*another tool.*\nmissing +CUDA run .*another tool")


main()
