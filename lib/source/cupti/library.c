/* Loads CUPTI, and puts its errors into words. */
#include "lib/source/cupti/library.h"

#include "lib/source/cuda/toolkit.h"

#include <dlfcn.h>

struct cupti_library cupti;

bool cupti_load(struct cct_error *error)
{
    /* The release that we were built with comes first. The fields that we read are the same. */
    static const struct toolkit_library wanted = {
#if CUDA_VERSION >= 13000
        {"libcupti.so.13", "libcupti.so.12"},
#else
        {"libcupti.so.12", "libcupti.so.13"},
#endif
        {"/extras/CUPTI/lib64/", "/lib64/"},
        CUPTI_LIBRARY_DIR,
        "GPUCCT_CUPTI_LIBRARY",
    };
    void *library = toolkit_open(&wanted, error);
    if (!library)
        return false;
#define LOAD(name)                                                                                 \
    cupti.name = (__typeof__(cupti.name))dlsym(library, "cupti" #name);                            \
    if (!cupti.name)                                                                               \
        return cct_fail(error, "%s; use the CUPTI of CUDA 12 or 13", dlerror());
    CUPTI_FUNCTIONS(LOAD)
#undef LOAD
#if CUDA_VERSION >= 13000
    cupti.Subscribe_v2 = (__typeof__(cupti.Subscribe_v2))dlsym(library, "cuptiSubscribe_v2");
#endif
    cupti.path = toolkit_path_of((void *)cupti.Subscribe);
    return true;
}

static CUptiResult subscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                             char *rival, size_t rival_size)
{
#if CUDA_VERSION >= 13000
    CUpti_SubscriberParams parameters = {CUpti_SubscriberParams_STRUCT_SIZE, PACKAGE_NAME, NULL,
                                         rival_size};
    parameters.oldSubscriberName = rival;
    if (cupti.Subscribe_v2)
        return cupti.Subscribe_v2(subscriber, callback, NULL, &parameters);
#endif
    (void)rival, (void)rival_size;
    return cupti.Subscribe(subscriber, callback, NULL);
}

bool cupti_subscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                     struct cct_error *error)
{
    char rival[128] = "";
    CUptiResult result = subscribe(subscriber, callback, rival, sizeof rival - 1);
    /* No call follows a refused subscription: CUPTI is then another tool's. */
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        return cct_fail(error, "another tool (%s) holds CUPTI's one subscription; run without it",
                        rival[0] ? rival : "such as Nsight, cuda-gdb or torch.profiler");
    return cupti_succeeded(result, "cuptiSubscribe", error);
}

bool cupti_succeeded(CUptiResult result, const char *step, struct cct_error *error)
{
    if (result == CUPTI_SUCCESS)
        return true;
    const char *name = "unknown error";
    cupti.GetResultString(result, &name);
    return cct_fail(error, "%s failed with %s; check that %s suits the driver", step, name,
                    cupti.path);
}
