/* Asks the next layer, inside the program's own call. */
#include "lib/source/opencl/devices.h"

#include "cct/format/interval.h"
#include "lib/runtime/events/devices.h"
#include "lib/runtime/thread/thread.h"

#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LISTED = 256
};

static _Atomic(cl_device_id) numbered[CCT_LAST_DEVICE];

struct identified {
    _Atomic bool devices[CCT_LAST_DEVICE];
};

PROCESS_LOCAL(struct identified, identified)

/* For the caller to free. NULL if the device does not answer. */
static char *text_of(cl_device_id device, cl_device_info which)
{
    size_t size = 0;
    char *text = opencl.clGetDeviceInfo(device, which, 0, NULL, &size) == CL_SUCCESS
                     ? calloc(1, size + 1)
                     : NULL;
    if (text && opencl.clGetDeviceInfo(device, which, size, text, NULL) != CL_SUCCESS)
        text[0] = '\0';
    return text;
}

static void identify(cl_device_id device, uint32_t ordinal)
{
    struct cct_device identity = {.api = CCT_OPENCL, .ordinal = ordinal};
    char *name = text_of(device, CL_DEVICE_NAME);
    char *extensions = text_of(device, CL_DEVICE_EXTENSIONS);
    snprintf(identity.name, sizeof identity.name, "%s", name ? name : "");
    if (extensions && strstr(extensions, "cl_khr_device_uuid") &&
        opencl.clGetDeviceInfo(device, CL_DEVICE_UUID_KHR, sizeof identity.uuid, identity.uuid,
                               NULL) != CL_SUCCESS)
        memset(identity.uuid, 0, sizeof identity.uuid);
    free(name);
    free(extensions);
    device_record(&identity);
}

static cl_device_id root_of(cl_device_id device)
{
    cl_device_id whole = NULL;
    opencl.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), &whole, NULL);
    return whole && whole != device ? root_of(whole) : device;
}

static uint32_t number_of(cl_device_id device)
{
    for (uint32_t i = 0; i < CCT_LAST_DEVICE; i++) {
        cl_device_id seen = numbered[i];
        if (!seen) {
            cl_device_id root = root_of(device);
            if (root != device)
                return number_of(root);
            if (atomic_compare_exchange_strong(&numbered[i], &seen, device))
                return i + 1;
        }
        if (seen == device)
            return i + 1;
    }
    return 0;
}

/* A process's first call opens its profile. */
static bool has_profile(void)
{
    struct thread *thread = process_writer() ? NULL : thread_enter();
    if (thread)
        thread_leave(thread);
    return process_writer();
}

/* Two threads may both record it, so that neither's row comes before the name. */
uint32_t opencl_device(cl_device_id device)
{
    uint32_t number = device ? number_of(device) : 0;
    if (number && has_profile() && !identified()->devices[number - 1]) {
        identify(numbered[number - 1], number - 1);
        identified()->devices[number - 1] = true;
    }
    return number;
}

uint32_t opencl_device_of_queue(cl_command_queue queue)
{
    cl_device_id device = NULL;
    if (queue)
        opencl.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    return opencl_device(device);
}

uint32_t opencl_device_among(cl_uint count, const cl_device_id *devices)
{
    for (cl_uint i = 1; i < count; i++) {
        if (root_of(devices[i]) != root_of(devices[0]))
            return 0;
    }
    return count ? opencl_device(devices[0]) : 0;
}

uint32_t opencl_device_of_context(cl_context context)
{
    cl_device_id devices[MAX_LISTED];
    size_t size = 0;
    if (!context || opencl.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices,
                                            &size) != CL_SUCCESS)
        return 0;
    return opencl_device_among((cl_uint)(size / sizeof(cl_device_id)), devices);
}

uint32_t opencl_device_of_program(cl_program program)
{
    cl_device_id devices[MAX_LISTED];
    size_t size = 0;
    if (!program || opencl.clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof devices, devices,
                                            &size) != CL_SUCCESS)
        return 0;
    return opencl_device_among((cl_uint)(size / sizeof(cl_device_id)), devices);
}

/* A user event has no queue. */
uint32_t opencl_device_of_events(cl_uint count, const cl_event *events)
{
    uint32_t only = 0;
    for (cl_uint i = 0; i < count; i++) {
        cl_command_queue queue = NULL;
        opencl.clGetEventInfo(events[i], CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue,
                              NULL);
        uint32_t device = opencl_device_of_queue(queue);
        if (device && only && device != only)
            return 0;
        only = device ? device : only;
    }
    return only;
}
