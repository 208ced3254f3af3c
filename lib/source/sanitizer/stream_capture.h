/* Which streams are being captured into graphs. The Sanitizer API has no callback that says so. */
#ifndef SOURCE_SANITIZER_STREAM_CAPTURE_H
#define SOURCE_SANITIZER_STREAM_CAPTURE_H

#include "lib/source/cuda/driver_calls.h"

/* Call when a driver call has returned. */
void stream_capture_follow(uint32_t id, const struct driver_call *call, const void *parameters,
                           CUresult result);

/* Whether this call goes into a graph. Takes a lock only while some stream is being captured. */
bool stream_capture_takes(uint32_t id, const struct driver_call *call, const void *parameters);

#endif
