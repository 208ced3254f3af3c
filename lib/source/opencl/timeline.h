/* An OpenCL command's place in the timeline: its queue, and its times on the host's clock. */
#ifndef SOURCE_OPENCL_TIMELINE_H
#define SOURCE_OPENCL_TIMELINE_H

#include "lib/runtime/timeline/timeline.h"
#include "lib/source/opencl/hooks.h"

/* Call while the program is inside the command's call, when its queue is sure to exist. */
void opencl_note_queue(struct cct_interval *call, cl_event event);

/* The three times are on the device's clock. */
struct timeline_work opencl_place_work(const struct cct_interval *call, cl_ulong queued,
                                       cl_ulong start, cl_ulong end);

#endif
