/* Opens the first OpenCL device for a test program, and ends the program on any error. */
#ifndef PROGRAMS_OPENCL_SETUP_H
#define PROGRAMS_OPENCL_SETUP_H

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "test/support/programs/scenario.h"

#define OK(call) EXPECT((call) == CL_SUCCESS)

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void open_device(void)
{
    cl_platform_id platform;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    EXPECT(queue);
}

static inline cl_mem new_buffer(size_t bytes)
{
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
    EXPECT(buffer);
    return buffer;
}

#endif
