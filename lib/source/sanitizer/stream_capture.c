/* A capture begins on one stream, spreads to others through events, and ends for all at once. */
#include "lib/source/sanitizer/stream_capture.h"

#include "cct/base/map.h"
#include "lib/runtime/os/fork_gate.h"

/* The second word of a key in `members`. */
enum member {
    STREAM,
    EVENT,
    /* A capture that has ended, by its number. */
    ENDED,
};

static struct cct_lock lock;
/* The number of the capture that each stream or event last joined. Emptied when none is left. */
static struct cct_map members;
static uint32_t last_capture;
static _Atomic uint32_t open_captures;

/* These paste the names themselves: passed on, cuda.h would rename them to their newest form. */
#define STREAM_OF(name)                                                                            \
    [CUPTI_DRIVER_TRACE_CBID_##name] = 1 + offsetof(name##_params, hStream),                       \
    [CUPTI_DRIVER_TRACE_CBID_##name##_ptsz] = 1 + offsetof(name##_ptsz_params, hStream)
#define BOTH_FORMS(name) CUPTI_DRIVER_TRACE_CBID_##name : case CUPTI_DRIVER_TRACE_CBID_##name##_ptsz

/* One more than the place of the stream, in each call that can be captured. */
static const uint8_t stream_places[MAX_CALLBACK_ID] = {
    STREAM_OF(cuLaunchKernel),        STREAM_OF(cuLaunchCooperativeKernel),
    STREAM_OF(cuMemcpyAsync),         STREAM_OF(cuMemcpyHtoDAsync_v2),
    STREAM_OF(cuMemcpyDtoHAsync_v2),  STREAM_OF(cuMemcpyDtoDAsync_v2),
    STREAM_OF(cuMemcpyHtoAAsync_v2),  STREAM_OF(cuMemcpyAtoHAsync_v2),
    STREAM_OF(cuMemcpy2DAsync_v2),    STREAM_OF(cuMemcpy3DAsync_v2),
    STREAM_OF(cuMemcpyPeerAsync),     STREAM_OF(cuMemcpy3DPeerAsync),
    STREAM_OF(cuMemsetD8Async),       STREAM_OF(cuMemsetD16Async),
    STREAM_OF(cuMemsetD32Async),      STREAM_OF(cuMemsetD2D8Async),
    STREAM_OF(cuMemsetD2D16Async),    STREAM_OF(cuMemsetD2D32Async),
    STREAM_OF(cuMemAllocAsync),       STREAM_OF(cuMemAllocFromPoolAsync),
    STREAM_OF(cuMemFreeAsync),        STREAM_OF(cuMemPrefetchAsync),
#if CUDA_VERSION >= 13000
    STREAM_OF(cuMemPrefetchAsync_v2), STREAM_OF(cuMemPrefetchBatchAsync),
    STREAM_OF(cuMemcpyBatchAsync_v2), STREAM_OF(cuMemcpy3DBatchAsync_v2),
#endif
};

/* Each thread's own stream has the same handle, so the thread stands for it. */
static uintptr_t identify(const struct driver_call *call, CUstream stream)
{
    bool own = stream == CU_STREAM_PER_THREAD || (!stream && call->per_thread);
    return own ? (uintptr_t)pthread_self() : (uintptr_t)stream;
}

static uint32_t capture_of(enum member member, uintptr_t handle)
{
    const struct cct_map_value *joined = cct_map_find(&members, handle, member);
    return joined && !cct_map_find(&members, joined->extra, ENDED) ? joined->extra : 0;
}

static void set(enum member member, uintptr_t handle, uint32_t capture)
{
    if (capture || member == ENDED || capture_of(member, handle))
        cct_map_put(&members, handle, member, (struct cct_map_value){.id = 1, .extra = capture});
}

static void begin(uintptr_t stream)
{
    gated_lock(&lock);
    set(STREAM, stream, ++last_capture);
    open_captures++;
    gated_unlock(&lock);
}

static void end(uintptr_t stream)
{
    gated_lock(&lock);
    uint32_t capture = capture_of(STREAM, stream);
    if (capture)
        set(ENDED, capture, 0);
    if (capture && --open_captures == 0)
        cct_map_free(&members);
    gated_unlock(&lock);
}

/* An event is in its stream's capture or in none, but a wait never takes a stream out of one. */
static void spread(enum member to, uintptr_t handle, uintptr_t from_handle)
{
    if (open_captures == 0)
        return;
    gated_lock(&lock);
    uint32_t capture = capture_of(to == EVENT ? STREAM : EVENT, from_handle);
    if (capture || to == EVENT)
        set(to, handle, capture);
    gated_unlock(&lock);
}

/* Its handle may be given to another stream. */
static void forget(uintptr_t stream)
{
    gated_lock(&lock);
    set(STREAM, stream, 0);
    gated_unlock(&lock);
}

void stream_capture_follow(uint32_t id, const struct driver_call *call, const void *parameters,
                           CUresult result)
{
    const cuStreamEndCapture_params *capture = parameters;
    const cuEventRecordWithFlags_params *record = parameters;
    const cuStreamWaitEvent_params *wait = parameters;
    switch (id) {
    case BOTH_FORMS(cuStreamBeginCapture):
    case BOTH_FORMS(cuStreamBeginCapture_v2):
#if CUDA_VERSION >= 12030
    case BOTH_FORMS(cuStreamBeginCaptureToGraph):
#endif
        if (result == CUDA_SUCCESS)
            begin(identify(call, capture->hStream));
        break;
    case BOTH_FORMS(cuStreamEndCapture):
        /* A capture that has gone wrong ends too. */
        if (result != CUDA_ERROR_STREAM_CAPTURE_UNMATCHED)
            end(identify(call, capture->hStream));
        break;
    case BOTH_FORMS(cuEventRecordWithFlags):
        if (record->flags & CU_EVENT_RECORD_EXTERNAL)
            break;
        /* fall through */
    case BOTH_FORMS(cuEventRecord):
        if (result == CUDA_SUCCESS)
            spread(EVENT, (uintptr_t)record->hEvent, identify(call, record->hStream));
        break;
    case BOTH_FORMS(cuStreamWaitEvent):
        if (result == CUDA_SUCCESS)
            spread(STREAM, identify(call, wait->hStream), (uintptr_t)wait->hEvent);
        break;
    case DRIVER_ID(cuStreamDestroy_v2):
        forget((uintptr_t)capture->hStream);
        break;
    default:
        break;
    }
}

static bool find_stream(uint32_t id, const void *parameters, CUstream *stream)
{
    if (id == DRIVER_ID(cuLaunchKernelEx) || id == DRIVER_ID(cuLaunchKernelEx_ptsz)) {
        const CUlaunchConfig *launch = ((const cuLaunchKernelEx_params *)parameters)->config;
        *stream = launch ? launch->hStream : NULL;
        return launch != NULL;
    }
    if (stream_places[id])
        *stream = *(const CUstream *)((const char *)parameters + stream_places[id] - 1);
    return stream_places[id] != 0;
}

bool stream_capture_takes(uint32_t id, const struct driver_call *call, const void *parameters)
{
    CUstream stream;
    if (open_captures == 0 || !find_stream(id, parameters, &stream))
        return false;
    gated_lock(&lock);
    bool captured = capture_of(STREAM, identify(call, stream)) != 0;
    gated_unlock(&lock);
    return captured;
}
