/*
 * A program with a profiler of its own, which does the step that each argument names, and prints
 * what CUPTI gave it. With -DLINKED it links with CUPTI, and otherwise loads it when first needed.
 */
#include "test/standin/cupti_sharing.h"
#include "test/standin/standin.h"
#include "test/support/programs/scenario.h"

#include <cupti_profiler_target.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#ifdef LINKED
#define CUPTI_AS(function, name) function
#else
#define CUPTI_AS(function, name) ((__typeof__(function) *)look_up(name))

static void *look_up(const char *name)
{
    static void *_Atomic library;
    if (!library)
        library = dlopen("libcupti.so", RTLD_LAZY | RTLD_LOCAL);
    return dlsym(library, name);
}
#endif
#define CUPTI(function) CUPTI_AS(function, #function)

enum {
    BUFFER_SIZE = 1 << 20,
    /* In each step. */
    LAUNCHES = 10,
};

static CUpti_SubscriberHandle subscriber;
static _Atomic int callbacks;
static _Atomic int kernels;
static _Atomic int strange_records;
static _Atomic int strange_buffers;

static void show(const char *call, CUptiResult result)
{
    printf("%s %d\n", call, result);
}

static void request(uint8_t **buffer, size_t *size, size_t *max_records)
{
    *buffer = malloc(BUFFER_SIZE);
    *size = BUFFER_SIZE;
    *max_records = 0;
}

static bool is_about_now(uint64_t ns)
{
    return llabs((long long)(ns / 1000000000) - time(NULL)) < 300;
}

static void complete(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size, size_t used)
{
    (void)context, (void)stream;
    strange_buffers += size != BUFFER_SIZE;
    CUpti_Activity *record = NULL;
    while (CUPTI(cuptiActivityGetNextRecord)(buffer, used, &record) == CUPTI_SUCCESS) {
        bool is_kernel = record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
        kernels += is_kernel;
        strange_records += !is_kernel || !is_about_now(((CUpti_ActivityKernel9 *)record)->start);
    }
    free(buffer);
}

static void on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *data)
{
    (void)unused, (void)domain, (void)id, (void)data;
    callbacks++;
}

static void launch(void)
{
    static struct CUfunc_st kernel = {.name = "tick"};
    CUcontext context;
    CUdeviceptr memory;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
        cuMemAlloc(&memory, 8) || cuMemsetD16(memory, 0, 4) || cuMemFree(memory))
        exit(EXIT_FAILURE);
    for (int i = 0; i < LAUNCHES; i++)
        cuLaunchKernel(&kernel, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    cuCtxSynchronize();
}

static void enable_callback(void)
{
    if (subscriber)
        show("callback", CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                                                    CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel));
}

static void subscribe(void)
{
    show("subscribe", CUPTI(cuptiSubscribe)(&subscriber, on_callback, NULL));
    enable_callback();
}

/* As torch.profiler does since it stopped subscribing. */
static void take_records(void)
{
    uint64_t now = 0;
    CUPTI(cuptiGetTimestamp)(&now);
    strange_records += !is_about_now(now);
    show("register", CUPTI(cuptiActivityRegisterCallbacks)(request, complete));
    show("enable", CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL));
}

static void report(void)
{
    show("flush", CUPTI(cuptiActivityFlushAll)(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED));
    printf("%d kernels, %d callbacks, %d strange records, %d strange buffers\n", kernels, callbacks,
           strange_records, strange_buffers);
}

static void finalize(void)
{
    show("unsubscribe", CUPTI(cuptiUnsubscribe)(subscriber));
    show("finalize", CUPTI(cuptiFinalize)());
}

#if CUDA_VERSION >= 13000
static void request_v2(uint8_t **buffer, size_t *size, size_t *max_records, void *info)
{
    (void)info;
    request(buffer, size, max_records);
}

static _Atomic bool has_ended;

static void end(void)
{
    has_ended = true;
}

static void complete_v2(uint8_t *buffer, size_t size, size_t used, void *info)
{
    (void)info;
    if (has_ended)
        abort();
    complete(NULL, 0, buffer, size, used);
}

static void share(void)
{
    struct subscriber_params params = {sizeof params, "client", .allows_multiple = 1};
    show("share",
         CUPTI_AS(subscribe_v2, "cuptiSubscribe_v2")(&subscriber, on_callback, NULL, &params));
    enable_callback();
    if (!subscriber)
        return;
    atexit(end);
    show("register", CUPTI_AS(register_v2, "cuptiActivityRegisterCallbacks_v2")(
                         subscriber, request_v2, complete_v2));
    show("enable", CUPTI_AS(enable_v2, "cuptiActivityEnable_v2")(
                       subscriber, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, NULL));
}
#endif

static void start_counters(void)
{
    show("counters", CUPTI(cuptiProfilerInitialize)(NULL));
}

static void load(void)
{
    CUPTI(cuptiGetVersion)(&(uint32_t){0});
}

int main(int count, char **arguments)
{
    static const struct scenario steps[] = {
        {"load", load},
        {"counters", start_counters},
        {"launch", launch},
        {"subscribe", subscribe},
        {"records", take_records},
        {"report", report},
        {"finalize", finalize},
#if CUDA_VERSION >= 13000
        {"share", share},
#endif
        {0},
    };
    for (int i = 1; i < count; i++)
        find_scenario(steps, arguments[i])->run();
    return 0;
}
