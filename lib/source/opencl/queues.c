/* Turns event times on in every queue, and hides that from a program that did not ask for them. */
#include "cct/base/map.h"
#include "cct/base/pages.h"
#include "lib/runtime/os/fork_gate.h"
#include "lib/source/opencl/hooks.h"

#include <string.h>

enum {
    /* In words. A queue with a longer list is made as asked, and its commands are untimed. */
    MAX_PROPERTIES = 32
};

/* What the program asked for. A queue's address may be reused, so each creation overwrites this. */
struct request {
    bool altered;
    size_t words;
    cl_queue_properties properties[MAX_PROPERTIES];
};

static struct cct_lock lock;
static struct cct_map requests;
static struct cct_arena arena;
static _Atomic bool any_altered;

static void remember(cl_command_queue queue, const struct request *request)
{
    gated_lock(&lock);
    const struct cct_map_value *known = cct_map_find(&requests, (uintptr_t)queue, 0);
    struct request *kept = known ? known->pointer : cct_arena_alloc(&arena, sizeof *kept);
    if (kept) {
        *kept = *request;
        cct_map_put(&requests, (uintptr_t)queue, 0,
                    (struct cct_map_value){.id = 1, .pointer = kept});
    }
    any_altered |= request->altered;
    gated_unlock(&lock);
}

static bool was_altered(cl_command_queue queue, struct request *request)
{
    gated_lock(&lock);
    const struct cct_map_value *known = cct_map_find(&requests, (uintptr_t)queue, 0);
    if (known)
        *request = *(const struct request *)known->pointer;
    gated_unlock(&lock);
    return known && request->altered;
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties flags, cl_int *status)
{
    cl_command_queue queue =
        opencl.clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, status);
    if (queue)
        remember(queue, &(struct request){.altered = !(flags & CL_QUEUE_PROFILING_ENABLE)});
    return queue;
}

/* Fills `request` from the program's list, and `timed` with that list plus profiling. */
static void add_profiling(const cl_queue_properties *given, struct request *request,
                          cl_queue_properties timed[MAX_PROPERTIES + 2])
{
    size_t words = 0;
    cl_queue_properties *flags = NULL;
    for (; given && given[words]; words += 2) {
        if (words + 2 >= MAX_PROPERTIES)
            return;
        request->properties[words] = timed[words] = given[words];
        request->properties[words + 1] = timed[words + 1] = given[words + 1];
        if (given[words] == CL_QUEUE_PROPERTIES)
            flags = &timed[words + 1];
    }
    if (!flags) {
        timed[words] = CL_QUEUE_PROPERTIES;
        flags = &timed[words + 1];
    }
    request->words = given ? words + 1 : 0;
    request->altered = !(*flags & (CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_ON_DEVICE));
    *flags |= CL_QUEUE_PROFILING_ENABLE;
}

static cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                                     const cl_queue_properties *properties,
                                                     cl_int *status)
{
    struct request request = {0};
    cl_queue_properties timed[MAX_PROPERTIES + 2] = {0};
    add_profiling(properties, &request, timed);
    cl_command_queue queue = opencl.clCreateCommandQueueWithProperties(
        context, device, request.altered ? timed : properties, status);
    if (queue)
        remember(queue, &request);
    return queue;
}

static cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info name, size_t size,
                             void *value, size_t *full_size)
{
    struct request request;
    bool altered = (name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_PROPERTIES_ARRAY) &&
                   was_altered(queue, &request);
    if (!altered || name == CL_QUEUE_PROPERTIES) {
        cl_int status = opencl.clGetCommandQueueInfo(queue, name, size, value, full_size);
        if (altered && status == CL_SUCCESS && value)
            *(cl_command_queue_properties *)value &= ~(cl_bitfield)CL_QUEUE_PROFILING_ENABLE;
        return status;
    }
    size_t needed = request.words * sizeof *request.properties;
    cl_int status = opencl.clGetCommandQueueInfo(queue, name, 0, NULL, &(size_t){0});
    if (status != CL_SUCCESS || (value && size < needed))
        return status != CL_SUCCESS ? status : CL_INVALID_VALUE;
    if (value)
        memcpy(value, request.properties, needed);
    if (full_size)
        *full_size = needed;
    return CL_SUCCESS;
}

static cl_int get_event_time(cl_event event, cl_profiling_info name, size_t size, void *value,
                             size_t *full_size)
{
    cl_command_queue queue = NULL;
    struct request request;
    if (any_altered)
        opencl.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue,
                              NULL);
    if (queue && was_altered(queue, &request))
        return CL_PROFILING_INFO_NOT_AVAILABLE;
    return opencl.clGetEventProfilingInfo(event, name, size, value, full_size);
}

void opencl_hook_queues(cl_icd_dispatch *layer)
{
    layer->clCreateCommandQueue = create_queue;
    layer->clCreateCommandQueueWithProperties = create_queue_with_properties;
    layer->clGetCommandQueueInfo = get_queue_info;
    layer->clGetEventProfilingInfo = get_event_time;
}
