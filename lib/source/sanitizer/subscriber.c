/* Subscribes to every domain, and follows the API calls inside which the others' callbacks come. */
#include "lib/source/sanitizer/subscriber.h"

#include "cct/base/keep.h"
#include "lib/common/cuda/driver.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/events/failure.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/process/sources.h"
#include "lib/runtime/thread/start.h"
#include "lib/source/cuda/contexts.h"
#include "lib/source/cuda/devices.h"
#include "lib/source/sanitizer/events.h"
#include "lib/source/sanitizer/stream_capture.h"
#include "lib/source/sanitizer/work.h"

#include <unistd.h>

static struct sanitizer_library library;
static struct cct_error failure;
static _Atomic bool seen_callback;
static _Atomic bool driver_started;

/* Its name is a global constant, but may have suffixes. */
static const char *runtime_name(Sanitizer_CallbackId id, const char *full_name)
{
    static struct {
        _Atomic bool ready;
        char name[MAX_API_NAME];
    } names[MAX_CALLBACK_ID];
    static struct cct_lock lock;
    if (id >= MAX_CALLBACK_ID || !full_name)
        return "";
    if (!names[id].ready) {
        gated_lock(&lock);
        if (!names[id].ready)
            api_name(names[id].name, full_name);
        names[id].ready = true;
        gated_unlock(&lock);
    }
    return names[id].name;
}

static void follow(struct api_nesting *nesting, const Sanitizer_CallbackData *data,
                   const char *name)
{
    if (data->callbackSite == SANITIZER_API_ENTER && nesting->depth++ == 0)
        nesting->outermost = name;
    else if (data->callbackSite == SANITIZER_API_EXIT && nesting->depth > 0)
        nesting->depth--;
}

static void enter(const struct callback *callback, const struct driver_call *call)
{
    const Sanitizer_CallbackData *data = callback->data;
    /* For cuLaunchKernelEx, `symbolName` holds rubbish. The launch's own callback has the name. */
    struct call_entry entry = {
        call,         data->functionParams, NULL, data->context, context_device(data->context),
        CCT_TIMELESS, .names_later = true};
    struct open_call *open = driver_call_enter(&callback->origin, &entry);
    if (open)
        open->captured = stream_capture_takes(callback->id, call, data->functionParams);
}

static void on_driver_call(const struct callback *callback)
{
    const Sanitizer_CallbackData *data = callback->data;
    const struct driver_call *call = driver_call(callback->id, data->functionName);
    if (!driver_calls_are_reported)
        driver_calls_are_reported = true;
    follow(&surroundings.driver, data, call->name);
    if (data->callbackSite == SANITIZER_API_ENTER) {
        if (call->role != CALL_IGNORED)
            enter(callback, call);
        return;
    }
    CUresult result = *(const CUresult *)data->functionReturnValue;
    if (result == CUDA_SUCCESS && call->kind == CCT_COPY_D2D)
        work_copy_returns();
    if (call->role != CALL_IGNORED)
        driver_call_leave(call, data->functionParams, data->context, result);
    else
        stream_capture_follow(callback->id, call, data->functionParams, result);
}

static void on_first_callback(void)
{
    seen_callback = true;
    loader_adopt_driver(DRIVER_SONAME);
    loader_adopt_library(library.handle);
    /* The injection may be another tool's. */
    cuda_devices_start();
    struct cct_writer *writer = process_start();
    if (writer)
        cct_writer_property(writer, "cuda_api", CUDA_RUNTIME_NAMES);
}

static void receive(void *unused, Sanitizer_CallbackDomain domain, Sanitizer_CallbackId id,
                    const void *data)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)unused;
    KEEP_ERRNO;
    struct callback callback = {ORIGIN_OF_CALLER(), domain, id, data};
    pthread_once(&once, on_first_callback);
    if (domain == SANITIZER_CB_DOMAIN_DRIVER_API)
        on_driver_call(&callback);
    else if (domain == SANITIZER_CB_DOMAIN_RUNTIME_API)
        follow(&surroundings.runtime, data,
               runtime_name(id, ((const Sanitizer_CallbackData *)data)->functionName));
    else
        events_receive(&callback);
}

static void subscribe(void)
{
    if (sanitizer_load(&library, &failure))
        sanitizer_subscribe(&library, receive, &failure);
}

static void start(bool speaks)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, subscribe);
    if (failure.text[0] && speaks)
        WARN_ONCE("CUDA calls will not be recorded: %s", failure.text);
}

void sanitizer_driver_starts(void)
{
    driver_started = true;
    start(true);
    if (failure.text[0])
        failure_record(failure.text);
}

/* The subscription must precede CUDA's start. In a script's children it fails silently until then.
 */
static void load(void)
{
    if (settings()->cuda == CUDA_BY_SANITIZER)
        start(settings()->starter_pid == 0 || settings()->starter_pid == getpid());
}

/* A subscription succeeds even with no driver. */
static bool is_silent(void)
{
    return library.handle && !failure.text[0] && !seen_callback;
}

static void end(void)
{
    if (is_silent() && driver_started) {
        cct_fail(&failure,
                 "no callbacks seen, though CUDA started; check that %s suits the driver, or use "
                 "--cuda cupti",
                 library.path);
        warn_line("CUDA calls were not recorded: %s", failure.text);
        failure_record(failure.text);
    }
}

static const char *explain_silence(void)
{
    return is_silent() ? "no callbacks seen from the Sanitizer API" : NULL;
}

const struct source sanitizer_source = {
    .load = load,
    .identify_devices = cuda_devices_identify,
    .end = end,
    .explain_silence = explain_silence,
};
