/* Looks for CUPTI in the process, on the library path, and in the toolkits that we know of. */
#include "lib/source/cupti/library.h"

#include "lib/runtime/environment.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>

#define ENV_CUPTI "GPUCCT_CUPTI_LIBRARY"

struct cupti_library cupti;

/* The release that we were built with comes first. The fields that we read are the same in both. */
static const char *const sonames[] = {
#if CUDA_VERSION >= 13000
    "libcupti.so.13", "libcupti.so.12"
#else
    "libcupti.so.12", "libcupti.so.13"
#endif
};

static void *open_in(const char *root, const char *folder, int flags)
{
    void *library = NULL;
    for (size_t i = 0; root && !library && i < sizeof sonames / sizeof *sonames; i++) {
        char path[PATH_MAX];
        if (snprintf(path, sizeof path, "%s%s%s", root, folder, sonames[i]) < (int)sizeof path)
            library = dlopen(path, RTLD_LAZY | RTLD_LOCAL | flags);
    }
    return library;
}

static void *open_in_toolkit(const char *root)
{
    void *library = open_in(root, "/extras/CUPTI/lib64/", 0);
    return library ? library : open_in(root, "/lib64/", 0);
}

static void *search(void)
{
    /* A program that brought its own copy must not get a second one. */
    void *library = open_in("", "", RTLD_NOLOAD);
    library = library ? library : open_in("", "", 0);
    library = library ? library : open_in_toolkit(environment_value("CUDA_HOME"));
    library = library ? library : open_in(CUPTI_LIBRARY_DIR, "/", 0);
    return library ? library : open_in_toolkit("/usr/local/cuda");
}

bool cupti_load(struct cct_error *error)
{
    const char *chosen = environment_value(ENV_CUPTI);
    void *library = chosen ? dlopen(chosen, RTLD_LAZY | RTLD_LOCAL) : search();
    if (!library && chosen)
        return cct_fail(error, "%s; correct " ENV_CUPTI, dlerror());
    if (!library)
        return cct_fail(error, "cannot find %s; set CUDA_HOME, or " ENV_CUPTI " to its path",
                        sonames[0]);
#define LOAD(name)                                                                                 \
    cupti.name = (__typeof__(cupti.name))dlsym(library, "cupti" #name);                            \
    if (!cupti.name)                                                                               \
        return cct_fail(error, "%s; use the CUPTI of CUDA 12 or 13", dlerror());
    CUPTI_FUNCTIONS(LOAD)
#undef LOAD
    Dl_info loaded;
    cupti.path = dladdr((void *)cupti.Subscribe, &loaded) ? loaded.dli_fname : "";
    return true;
}

bool cupti_succeeded(CUptiResult result, const char *step, struct cct_error *error)
{
    if (result == CUPTI_SUCCESS)
        return true;
    /* No call follows a refused subscription: CUPTI is then another tool's. */
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return cct_fail(error, "another tool (Nsight, cuda-gdb or torch.profiler) holds CUPTI's "
                               "one subscription; run without it");
    const char *name = "unknown error";
    cupti.GetResultString(result, &name);
    return cct_fail(error, "%s failed with %s; check that %s suits the driver", step, name,
                    cupti.path);
}
