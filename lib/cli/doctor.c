/* gpucct doctor: what is built in, what this machine has, and what to install. */
#include "cct/error.h"
#include "lib/cli/cli.h"
#include "lib/cli/launch.h"
#include "lib/runtime/capture/libunwind_walk.h"

#if HAVE_CUPTI
#include "lib/source/cupti/library.h"
#endif
#if HAVE_SANITIZER
#include "lib/source/sanitizer/library.h"
#endif
#if HAVE_SDE
#include "sde/libsde.h"
#endif

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static const char help[] = "usage: gpucct doctor\n"
                           "\n"
                           "Shows which parts were built in, which drivers and libraries this\n"
                           "machine has, and what to install for the rest. Run it on the node\n"
                           "where the program runs.\n";

static void show(bool good, const char *part, const char *finding)
{
    printf("%-8s %-13s %s\n", good ? "ok" : "missing", part, finding);
}

static void check_capture(const char *runtime, bool installed)
{
    show(installed, "runtime", installed ? runtime : "run gpucct from where `make install` put it");
    show(true, "unwinder", HAVE_FAST_UNWINDER ? "fast" : "libunwind (fast is for x86-64 only)");
    bool found = dlopen(LIBUNWIND_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    show(found, "libunwind",
         found ? LIBUNWIND_LIBRARY : "install libunwind8, or some call paths will be partial");
}

static void check_cuda_driver(void)
{
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    int (*start)(unsigned) = driver ? (int (*)(unsigned))dlsym(driver, "cuInit") : NULL;
    int (*count_devices)(int *) = driver ? (int (*)(int *))dlsym(driver, "cuDeviceGetCount") : NULL;
    if (!start || !count_devices) {
        show(false, "CUDA driver", "no libcuda.so.1; CUDA programs need an NVIDIA GPU and driver");
        return;
    }
    int devices = 0;
    int result = start(0);
    char finding[CCT_ERROR_SIZE];
    if (result == 0 && count_devices(&devices) == 0)
        snprintf(finding, sizeof finding, "GPUs found: %d", devices);
    else
        snprintf(finding, sizeof finding, "cuInit failed with error %d; see nvidia-smi", result);
    show(devices > 0, "CUDA driver", finding);
}

static void check_cupti(void)
{
#if HAVE_CUPTI
    struct cct_error error;
    bool found = cupti_load(&error);
    show(found, "CUPTI", found ? cupti.path : error.text);
#else
    show(false, "CUPTI", "not built in; run `make setup`, or configure --with-cuda=DIR");
#endif
}

static void check_sanitizer(void)
{
#if HAVE_SANITIZER
    struct sanitizer_library library;
    struct cct_error error;
    bool found = sanitizer_load(&library, &error);
    show(found, "Sanitizer API", found ? library.path : error.text);
#else
    show(false, "Sanitizer API", "not built in; run `make setup` and build again");
#endif
}

/* The layer is tried for real: a loader that ignores it would give an empty profile. */
static void check_opencl(const char *runtime)
{
    setenv("OPENCL_LAYERS", runtime, 1);
    void *loader = dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_LOCAL);
    int (*get_platforms)(unsigned, void *, unsigned *) =
        loader ? (int (*)(unsigned, void *, unsigned *))dlsym(loader, "clGetPlatformIDs") : NULL;
    unsigned platforms = 0;
    if (get_platforms)
        get_platforms(0, NULL, &platforms);
    char finding[CCT_ERROR_SIZE];
    snprintf(finding, sizeof finding, "platforms found: %u; the loader takes our layer", platforms);
    if (!HAVE_OPENCL)
        show(false, "OpenCL", "not built in; install opencl-c-headers and build again");
    else if (!get_platforms)
        show(false, "OpenCL", "no libOpenCL.so.1; install ocl-icd-libopencl1");
    else if (platforms == 0)
        show(false, "OpenCL", "no platform; install your GPU's driver, or pocl-opencl-icd");
    else if (!dlopen(runtime, RTLD_LAZY | RTLD_NOLOAD))
        show(false, "OpenCL", "this libOpenCL.so.1 ignores layers; put ocl-icd 2.3 or later first");
    else
        show(true, "OpenCL", finding);
}

static void check_papi(void)
{
#if HAVE_SDE
    papi_sde_fptr_struct_t table;
    struct cct_error error;
    bool found = libsde_load(&table, &error);
    show(found, "PAPI libsde", found ? "has all 17 functions" : error.text);
#else
    show(false, "PAPI libsde", "not built in; install libpapi-dev (7.0 or later) and build again");
#endif
    char tool[PATH_MAX];
    bool have_tool = find_program(tool, "papi_command_line") == 0;
    show(have_tool, "PAPI tools", have_tool ? tool : "no papi_command_line; install papi-tools");
}

static int examine(struct arguments *arguments)
{
    static const struct option known[] = {HELP_OPTION, {0}};
    if (next_option(arguments, ":h", known) == OPTIONS_STOP)
        return arguments->status;
    if (optind < arguments->count)
        return complain("doctor takes no arguments; leave out %s", arguments->words[optind]);
    char runtime[PATH_MAX];
    printf(PACKAGE_STRING
           ", built with: CUPTI %s, Sanitizer API %s, NVTX %s, OpenCL %s, PAPI %s\n\n",
           HAVE_CUPTI ? "yes" : "no", HAVE_SANITIZER ? "yes" : "no", HAVE_NVTX ? "yes" : "no",
           HAVE_OPENCL ? "yes" : "no", HAVE_SDE ? "yes" : "no");
    bool installed = find_library(runtime, RUNTIME_SONAME);
    check_capture(runtime, installed);
    check_cuda_driver();
    check_cupti();
    check_sanitizer();
    check_opencl(runtime);
    check_papi();
    return 0;
}

const struct command doctor_command = {"doctor", "check what works on this machine", help, examine,
                                       NULL};
