/* The stand-in driver's events, other than the calls that take a stream. */
#include "test/standin/driver.h"

#include "cct/base/clock.h"

#include <stdlib.h>

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags)
{
    TRACE(cuEventCreate, phEvent, Flags);
    *phEvent = allocate_or_abort(sizeof **phEvent);
    (*phEvent)->untimed = Flags & CU_EVENT_DISABLE_TIMING;
    announce_unstable(SANITIZER_CB_DOMAIN_EVENTS, SANITIZER_CBID_EVENTS_CREATED, standin_current());
    return SUCCEED();
}

CUresult cuEventDestroy(CUevent hEvent)
{
    TRACE(cuEventDestroy, hEvent);
    free(hEvent);
    return SUCCEED();
}

CUresult cuEventSynchronize(CUevent hEvent)
{
    TRACE(cuEventSynchronize, hEvent);
    timeline_wait(hEvent->time);
    announce_unstable(SANITIZER_CB_DOMAIN_EVENTS, SANITIZER_CBID_EVENTS_SYNCHRONIZE,
                      standin_current());
    return SUCCEED();
}

CUresult cuEventQuery(CUevent hEvent)
{
    TRACE(cuEventQuery, hEvent);
    return trace_exit(&call, timeline_query(hEvent->time));
}

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    if (!hStart->time || !hEnd->time || hStart->untimed || hEnd->untimed)
        return CUDA_ERROR_INVALID_HANDLE;
    if (!timeline_has_passed(hStart->time) || !timeline_has_passed(hEnd->time))
        return CUDA_ERROR_NOT_READY;
    *pMilliseconds = (float)((double)(int64_t)(hEnd->time - hStart->time) / CCT_NS_PER_MS);
    return CUDA_SUCCESS;
}
