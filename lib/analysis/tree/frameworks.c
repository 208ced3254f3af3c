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
                                                  "at::",
                                                  "c10::",
                                                  "c10d::",
                                                  "torch::",
                                                  "__rust_try",
                                                  NULL};

/* A static Kokkos has no module by which to know these. */
#define UNNAMED "(anonymous namespace)::"
static const char *const framework_helpers[] = {
    UNNAMED "initialize_",      UNNAMED "pre_initialize_",
    UNNAMED "post_initialize_", UNNAMED "call_registered_finalize_",
    UNNAMED "pre_finalize_",    UNNAMED "post_finalize_",
    UNNAMED "fence_internal",   NULL};

static const char *const framework_modules[] = {
    "libkokkos",   "libtrilinos_kokkos", "libRAJA.",  "libumpire.", "libcudart.",  "libcuda.",
    "libOpenCL.",  "libstdc++.",         "libc++.",   "libc.so",    "libpthread.", "libgomp",
    "libomp.",     "libomptarget.",      "libiomp5.", "libnvomp.",  "libacchost.", "libaccdevice.",
    "libacccuda.", "libtorch",           "libc10",    NULL};

/* These are folded only in a Python program: elsewhere the names may be the user's. */
static const char *const python_layers[] = {
    "xla::",  "jax::",  "tsl::", "stream_executor::", "pybind11::", "nanobind::", "boost::python::",
    "pyo3::", "__Pyx_", NULL};

/* Cython, SWIG, f2py and cffi make one for each function, and may inline that into it. */
static const char *const python_wrappers[] = {"__pyx_pw_", "_wrap_", "f2py_rout_", "_cffi_f_",
                                              NULL};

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

bool is_framework_helper(const char *function)
{
    return is_listed(function, framework_helpers);
}

/* In <Type as Trait>::method, the program wrote it if either is its own; but not for a closure. */
bool is_rust_runtime(const char *function)
{
    static const char *const crates[] = {"core::", "alloc::", "std::", "__rustc::", NULL};
    if (function[0] != '<')
        return is_listed(function, crates);
    const char *trait = strstr(function, " as ");
    trait = trait ? trait + strlen(" as ") : function + 1;
    return is_listed(trait, (const char *const[]){"core::ops::function::", NULL}) ||
           (is_listed(function + 1, crates) && is_listed(trait, crates));
}

bool is_python_wrapper(const char *function)
{
    return is_listed(function, python_wrappers);
}

bool is_python_layer(const char *function)
{
    return is_listed(function, python_layers) || is_python_wrapper(function) ||
           strcmp(function, "fortran_call") == 0;
}

/* As torch::autograd::generated::AddmmBackward0::apply is. Python's nodes have frames of their own.
 */
bool is_autograd_node(const char *function)
{
    static const char *const nodes[] = {
        AUTOGRAD_NAMESPACE, "torch::autograd::CppNode<",
        "torch::autograd::AccumulateGrad::", "torch::autograd::Copy", NULL};
    const char *last = is_listed(function, nodes) ? strrchr(function, ':') : NULL;
    return last && strcmp(last, ":apply") == 0;
}

bool is_routine_library(const char *module)
{
    return is_listed(module, routine_modules);
}
