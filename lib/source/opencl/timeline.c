/* Numbers queues and devices, and follows how far each device's clock is from the host's. */
#include "lib/source/opencl/timeline.h"

#include "cct/base/clock.h"
#include "lib/runtime/process/process_local.h"
#include "lib/source/opencl/devices.h"

enum {
    MAX_QUEUES = 1024
};

static void *_Atomic queues[MAX_QUEUES];
static void *_Atomic devices[CCT_LAST_DEVICE];
/* What to add to a device's time, modulo 2^64. */
static _Atomic uint64_t clock_offsets[CCT_LAST_DEVICE + 1];

struct identified {
    _Atomic bool devices[CCT_LAST_DEVICE];
};

PROCESS_LOCAL(struct identified, identified)

/* From 1, in the order of first use; `otherwise` when the list is full. */
static uint32_t number_in(void *_Atomic *list, uint32_t size, void *object, uint32_t otherwise)
{
    for (uint32_t i = 0; object && i < size; i++) {
        void *seen = list[i];
        if ((!seen && atomic_compare_exchange_strong(&list[i], &seen, object)) || seen == object)
            return i + 1;
    }
    return otherwise;
}

static uint32_t number_of_device(cl_device_id device)
{
    uint32_t number = number_in(devices, CCT_LAST_DEVICE, device, 0);
    if (number && process_writer() && !identified()->devices[number - 1] &&
        !atomic_exchange(&identified()->devices[number - 1], true))
        opencl_identify_device(device, number - 1);
    return number;
}

void opencl_note_queue(struct cct_interval *call, cl_event event)
{
    cl_command_queue queue = NULL;
    cl_device_id device = NULL;
    opencl.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
    if (queue)
        opencl.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    timeline_expect_work(call, number_of_device(device),
                         number_in(queues, MAX_QUEUES, queue, CCT_LAST_STREAM));
}

/*
 * A command is queued during its call, and has ended by now. The offset is kept while it agrees
 * with both, so commands keep their distances, and is set anew when the clocks have drifted.
 */
struct timeline_work opencl_place_work(const struct cct_interval *call, cl_ulong queued,
                                       cl_ulong start, cl_ulong end)
{
    struct timeline_work host = timeline_expected_work(call);
    uint64_t offset = clock_offsets[host.device];
    if (queued + offset - host.start_ns > host.ns || end + offset > cct_now_ns())
        clock_offsets[host.device] = offset = host.start_ns - queued;
    return (struct timeline_work){host.device, host.stream, start + offset, end - start};
}
