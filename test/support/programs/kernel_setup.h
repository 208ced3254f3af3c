/* One kernel and one buffer, for programs that only need something to launch and copy. */
#ifndef PROGRAMS_KERNEL_SETUP_H
#define PROGRAMS_KERNEL_SETUP_H

#include "test/support/programs/opencl_setup.h"

enum {
    BUFFER_BYTES = 1024
};

static cl_kernel kernel;
static cl_mem buffer;
static char host_copy[BUFFER_BYTES];
static const size_t one_item = 1;

#define LAUNCH() OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one_item, NULL, 0, NULL, NULL))
#define DOWNLOAD()                                                                                 \
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, BUFFER_BYTES, host_copy, 0, NULL, NULL))
#define UPLOAD()                                                                                   \
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, BUFFER_BYTES, host_copy, 0, NULL, NULL))

static inline void open_kernel(void)
{
    const char *source = "kernel void bump(global int *x) { x[0]++; }";
    open_device();
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    kernel = clCreateKernel(program, "bump", NULL);
    buffer = new_buffer(BUFFER_BYTES);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
}

#endif
