/* Loads CUPTI, and puts its errors into words. */
#include "lib/common/cuda/cupti.h"

#include "lib/common/cuda/driver.h"
#include "lib/common/cuda/toolkit.h"

#include <dlfcn.h>

struct cupti_library cupti;

#define LOAD(name) (cupti.name = (__typeof__(cupti.name))dlsym(cupti.handle, "cupti" #name))

bool cupti_load(struct cct_error *error)
{
    /* A driver takes the CUPTI of its own major release, or an older. Our fields are in both. */
    int driver = driver_version();
    bool takes_13 = driver == 0 || driver >= 13000;
    const struct toolkit_library wanted = {
        .sonames = {takes_13 ? "libcupti.so.13" : "libcupti.so.12",
                    takes_13 ? "libcupti.so.12" : NULL},
        .folders_in_toolkit = {"extras/CUPTI/lib64", "lib64"},
        .folders_in_wheels = {"nvidia/cu13/lib", "nvidia/cuda_cupti/lib"},
        .folder_at_build_time = CUPTI_LIBRARY_DIR,
        .variable = "GPUCCT_CUPTI_LIBRARY",
        .wheel = takes_13 ? "nvidia-cuda-cupti" : "nvidia-cuda-cupti-cu12",
    };
    if (driver != 0 && driver < 12000)
        return cct_fail(error, "the driver supports only CUDA %d.%d; gpucct needs 12.0 or later",
                        driver / 1000, driver % 1000 / 10);
    cupti.handle = toolkit_open(&wanted, cupti.path, error);
    if (!cupti.handle)
        return false;
#define REQUIRE(name)                                                                              \
    if (!LOAD(name))                                                                               \
        return cct_fail(error, "%s; use the CUPTI of CUDA 12 or 13", dlerror());
    CUPTI_FUNCTIONS(REQUIRE)
#undef REQUIRE
    LOAD(Subscribe_v2);
    LOAD(ActivityRegisterCallbacks_v2);
    LOAD(ActivityEnable_v2);
    LOAD(ActivityDisable_v2);
    LOAD(ActivityGetNextRecord_v2);
    LOAD(ActivityGetNumDroppedRecords_v2);
    /* Or the program's next look at it would find our failures. */
    dlerror();
    if (cupti.Subscribe_v2 && !takes_13)
        return cct_fail(error, "%s is of CUDA 13, and the driver supports only %d.%d; correct %s",
                        cupti.path, driver / 1000, driver % 1000 / 10, wanted.variable);
    return true;
}

uint32_t cupti_version(void)
{
    uint32_t version = 0;
    cupti.GetVersion(&version);
    return version;
}

bool cupti_succeeded(CUptiResult result, const char *step, struct cct_error *error)
{
    if (result == CUPTI_SUCCESS)
        return true;
    const char *name = "unknown error";
    cupti.GetResultString(result, &name);
    return cct_fail(
        error, "%s failed with %s; check that nvidia-smi shows a GPU, and that %s suits the driver",
        step, name, cupti.path);
}
