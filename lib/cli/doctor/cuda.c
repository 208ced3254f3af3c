/* A source works only if its library has subscribed, and has then called back. */
#include "lib/cli/doctor/cuda.h"

#include "lib/cli/doctor/trial.h"
#include "lib/common/cuda/driver.h"
#include "lib/common/job/environment.h"

#if HAVE_CUPTI
#include "lib/common/cuda/cupti_subscription.h"
#include "lib/common/cuda/toolkit.h"
#endif
#if HAVE_SANITIZER
#include "lib/common/cuda/sanitizer.h"
#endif

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

enum {
    NO_DEVICE = 100
};

/* Whatever the variable names would take the subscription that we are here to try. */
static void load_driver(void)
{
    unsetenv(ENV_INJECTION);
    dlopen(DRIVER_SONAME, RTLD_LAZY | RTLD_LOCAL);
}

static bool start_driver(struct cct_error *detail)
{
    int (*start)(unsigned) = (int (*)(unsigned))driver_function("cuInit");
    int (*count_devices)(int *) = (int (*)(int *))driver_function("cuDeviceGetCount");
    if (!start || !count_devices)
        return cct_fail(detail,
                        "no " DRIVER_SONAME "; CUDA programs need an NVIDIA GPU and driver");
    int devices = 0;
    int result = start(0);
    result = result ? result : count_devices(&devices);
    if (result == NO_DEVICE || (result == 0 && devices == 0))
        return cct_fail(detail, "no device; see nvidia-smi and CUDA_VISIBLE_DEVICES");
    if (result != 0)
        return cct_fail(detail, "cuInit failed with error %d; see nvidia-smi", result);
    int version = driver_version();
    return check_passed(detail, "GPUs found: %d; it supports CUDA %d.%d", devices, version / 1000,
                        version % 1000 / 10);
}

bool check_cuda_driver(struct cct_error *detail)
{
    load_driver();
    return start_driver(detail);
}

/* A run leaves the variable as it finds it. */
static bool injection_is_free(struct cct_error *detail)
{
    const char *tool = environment_value(ENV_INJECTION);
    return !tool || strstr(tool, RUNTIME_LIBRARY) ||
           cct_fail(detail, ENV_INJECTION " names another tool (%s); unset it", tool);
}

static bool allocate(struct cct_error *detail)
{
    int (*retain)(void **, int) =
        (int (*)(void **, int))driver_function("cuDevicePrimaryCtxRetain");
    int (*enter)(void *) = (int (*)(void *))driver_function("cuCtxSetCurrent");
    int (*alloc)(void **, size_t) = (int (*)(void **, size_t))driver_function("cuMemAlloc_v2");
    void *context = NULL;
    int result = retain && enter && alloc ? retain(&context, 0) : -1;
    result = result ? result : enter(context);
    result = result ? result : alloc(&(void *){NULL}, 1);
    return result == 0 || cct_fail(detail, "an allocation failed with error %d", result);
}

bool try_cuda(struct cct_error *detail)
{
    enum cuda_source source;
    cuda_source_named(environment_value(ENV_CUDA), &source);
    if (source == CUDA_OFF)
        return cct_fail(detail, ENV_CUDA " turns it off; unset it");
    if ((source == CUDA_BY_CUPTI && !injection_is_free(detail)) || !trial_begin(detail))
        return false;
    dlopen(DRIVER_SONAME, RTLD_LAZY | RTLD_LOCAL);
    if (!start_driver(detail))
        return false;
    trial_listen();
    return allocate(detail) && trial_has_recorded(DRIVER_SONAME, detail) &&
           check_passed(detail, "an allocation was recorded");
}

#if HAVE_CUPTI
static _Atomic bool has_called_back;

static bool can_start(const char *path, struct cct_error *detail)
{
    struct cct_error driver;
    return check_cuda_driver(&driver) ||
           cct_fail(detail, "found %s, but cannot start it: %s", path, driver.text);
}

static bool calls_back(const char *path, struct cct_error *detail)
{
    int (*retain)(void **, int) =
        (int (*)(void **, int))driver_function("cuDevicePrimaryCtxRetain");
    int result = retain ? retain(&(void *){NULL}, 0) : -1;
    if (result != 0)
        return cct_fail(detail, "with %s, making a context failed with error %d", path, result);
    return has_called_back ||
           cct_fail(detail, "%s gave no callback; check that it suits the driver", path);
}

static void note_cupti_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                const void *data)
{
    (void)unused, (void)domain, (void)id, (void)data;
    has_called_back = true;
}

static void supply_buffer(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *size = 1 << 20;
    *buffer = malloc(*size);
    *max_records = 0;
}

static void drop_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                        size_t used)
{
    (void)context, (void)stream, (void)size, (void)used;
    free(buffer);
}

bool check_cupti(struct cct_error *detail)
{
    if (!injection_is_free(detail))
        return false;
    load_driver();
    bool works =
        cupti_load(detail) && can_start(cupti.path, detail) &&
        subscription_begin(note_cupti_callback, false, detail) == SUBSCRIBED &&
        cupti_succeeded(cupti.EnableCallback(1, subscription.handle, CUPTI_CB_DOMAIN_DRIVER_API,
                                             CUPTI_DRIVER_TRACE_CBID_cuDevicePrimaryCtxRetain),
                        "cuptiEnableCallback", detail) &&
        cupti_succeeded(subscription_register(supply_buffer, drop_buffer),
                        "cuptiActivityRegisterCallbacks", detail) &&
        cupti_succeeded(subscription_enable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL),
                        "cuptiActivityEnable", detail) &&
        calls_back(cupti.path, detail);
    return works && check_passed(detail, "%s (version %u%s)", cupti.path, cupti_version(),
                                 cupti_version() == CUPTI_13_0 ? "; " CUPTI_13_0_FAULT : "");
}
#else
bool check_cupti(struct cct_error *detail)
{
    return cct_fail(detail, "not built in; run `make setup`, or configure --with-cuda=DIR");
}
#endif

bool check_python_cupti(struct cct_error *detail)
{
#if HAVE_CUPTI
    toolkit_searches_for_python = true;
#endif
    return check_cupti(detail);
}

#if HAVE_SANITIZER
static void note_sanitizer_callback(void *unused, Sanitizer_CallbackDomain domain,
                                    Sanitizer_CallbackId id, const void *data)
{
    (void)unused, (void)domain, (void)id, (void)data;
    has_called_back = true;
}

bool check_sanitizer(struct cct_error *detail)
{
    struct sanitizer_library library;
    return sanitizer_load(&library, detail) &&
           sanitizer_subscribe(&library, note_sanitizer_callback, detail) &&
           can_start(library.path, detail) && calls_back(library.path, detail) &&
           check_passed(detail, "%s", library.path);
}
#else
bool check_sanitizer(struct cct_error *detail)
{
    return cct_fail(detail, "not built in; run `make setup` and build again");
}
#endif
