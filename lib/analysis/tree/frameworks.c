/* The lists that doc/commands.md gives. Each entry is the start of a name. */
#include "lib/analysis/tree/frameworks.h"

#include <string.h>

static const char *const framework_functions[] = {"Kokkos::",
                                                  "KokkosBlas::",
                                                  "KokkosSparse::",
                                                  "KokkosKernels::",
                                                  "desul::",
                                                  "RAJA::",
                                                  "camp::",
                                                  "umpire::",
                                                  "chai::",
                                                  "thrust::",
                                                  "cub::",
                                                  "cuda::",
                                                  "__nv_hdl_",
                                                  "__nv_dl_",
                                                  "cl::",
                                                  "sycl::",
                                                  "std::",
                                                  "__gnu_cxx::",
                                                  "__cxxabiv1::",
                                                  "__gthread_",
                                                  "execute_native_thread_routine",
                                                  "GOMP_",
                                                  "GOACC_",
                                                  "gomp_",
                                                  "__kmp",
                                                  "__tgt_",
                                                  "__nvomp_",
                                                  "__pgi_uacc_",
                                                  NULL};

static const char *const framework_modules[] = {
    "libkokkos",   "libRAJA.",      "libumpire.",    "libcudart.", "libcuda.",
    "libOpenCL.",  "libstdc++.",    "libc++.",       "libc.so",    "libpthread.",
    "libgomp",     "libomp.",       "libomptarget.", "libiomp5.",  "libnvomp.",
    "libacchost.", "libaccdevice.", "libacccuda.",   NULL};

static const char *const routine_modules[] = {
    "libcublas", "libcufft",    "libcusparse", "libcusolver", "libcurand",
    "libcudnn",  "libcutensor", "libnccl.",    "libclblast.", NULL};

static bool is_listed(const char *name, const char *const *list)
{
    for (; name && *list; list++) {
        if (name[0] == (*list)[0] && strncmp(name, *list, strlen(*list)) == 0)
            return true;
    }
    return false;
}

bool is_framework(const char *function, const char *module)
{
    return is_listed(function, framework_functions) || is_listed(module, framework_modules);
}

bool is_routine_library(const char *module)
{
    return is_listed(module, routine_modules);
}
