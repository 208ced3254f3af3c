/* Its soname has no version, and it cannot be asked for one. */
#include "lib/common/cuda/sanitizer.h"

#include "lib/common/cuda/toolkit.h"

#include <dlfcn.h>

bool sanitizer_load(struct sanitizer_library *library, struct cct_error *error)
{
    static const struct toolkit_library wanted = {
        .sonames = {"libsanitizer-public.so"},
        .folders_in_toolkit = {"compute-sanitizer", "lib64"},
        .folders_in_wheels = {"nvidia/cu13/lib", "nvidia/cuda_sanitizer_api/lib"},
        .folder_at_build_time = SANITIZER_LIBRARY_DIR,
        .variable = "GPUCCT_SANITIZER_LIBRARY",
        .wheel = "nvidia-cuda-sanitizer-api",
    };
    void *file = toolkit_open(&wanted, library->path, error);
    if (!file)
        return false;
    library->Subscribe = (__typeof__(library->Subscribe))dlsym(file, "sanitizerSubscribe");
    library->EnableAllDomains =
        (__typeof__(library->EnableAllDomains))dlsym(file, "sanitizerEnableAllDomains");
    if (!library->Subscribe || !library->EnableAllDomains)
        return cct_fail(error, "%s; correct %s", dlerror(), wanted.variable);
    library->handle = file;
    return true;
}

bool sanitizer_subscribe(const struct sanitizer_library *library, Sanitizer_CallbackFunc callback,
                         struct cct_error *error)
{
    Sanitizer_SubscriberHandle subscriber;
    SanitizerResult result = library->Subscribe(&subscriber, callback, NULL);
    if (result == SANITIZER_SUCCESS)
        result = library->EnableAllDomains(1, subscriber);
    if (result == SANITIZER_ERROR_MAX_LIMIT_REACHED)
        return cct_fail(error,
                        "another tool (such as compute-sanitizer) holds the Sanitizer API's one "
                        "subscription; run without it");
    return result == SANITIZER_SUCCESS ||
           cct_fail(error, "subscribing failed with error %d; check that %s suits the driver",
                    result, library->path);
}
