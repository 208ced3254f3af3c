/* Ends the program on any OpenCL error. */
#include "rod.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdio.h>
#include <stdlib.h>

static cl_command_queue queue;
static cl_kernel smooth;
static cl_mem rod;
static cl_mem before;
static size_t length;

static void need(int succeeded, const char *what)
{
    if (!succeeded) {
        fprintf(stderr, "OpenCL could not %s\n", what);
        exit(EXIT_FAILURE);
    }
}

void rod_open(int cells)
{
    const char *source = "kernel void smooth(global const float *old, global float *new) {"
                         "    int at = get_global_id(0) + 1;"
                         "    new[at] = (old[at - 1] + old[at] + old[at + 1]) / 3;"
                         "}";
    cl_platform_id platform;
    cl_device_id device;
    need(clGetPlatformIDs(1, &platform, NULL) == CL_SUCCESS &&
             clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) == CL_SUCCESS,
         "find a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    need(clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_SUCCESS, "build the kernel");
    length = (size_t)cells;
    queue = clCreateCommandQueue(context, device, 0, NULL);
    smooth = clCreateKernel(program, "smooth", NULL);
    rod = clCreateBuffer(context, CL_MEM_READ_WRITE, length * sizeof(float), NULL, NULL);
    before = clCreateBuffer(context, CL_MEM_READ_WRITE, length * sizeof(float), NULL, NULL);
    need(clSetKernelArg(smooth, 0, sizeof(cl_mem), &before) == CL_SUCCESS &&
             clSetKernelArg(smooth, 1, sizeof(cl_mem), &rod) == CL_SUCCESS,
         "allocate the rod");
}

void rod_upload(const float *values, int first, int count)
{
    need(clEnqueueWriteBuffer(queue, rod, CL_TRUE, (size_t)first * sizeof(float),
                              (size_t)count * sizeof(float), values, 0, NULL, NULL) == CL_SUCCESS,
         "upload");
}

void rod_download(float *values, int first, int count)
{
    need(clEnqueueReadBuffer(queue, rod, CL_TRUE, (size_t)first * sizeof(float),
                             (size_t)count * sizeof(float), values, 0, NULL, NULL) == CL_SUCCESS,
         "download");
}

void rod_relax(void)
{
    size_t interior = length - 2;
    need(clEnqueueCopyBuffer(queue, rod, before, 0, 0, length * sizeof(float), 0, NULL, NULL) ==
                 CL_SUCCESS &&
             clEnqueueNDRangeKernel(queue, smooth, 1, NULL, &interior, NULL, 0, NULL, NULL) ==
                 CL_SUCCESS,
         "relax");
}
