/* Allocates on one line in several ranges, and then uploads a buffer as often as it is told. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <nvtx3/nvToolsExt.h>

#include <stdlib.h>

enum {
    MIB = 1 << 20
};

int main(int argc, char **argv)
{
    static char data[MIB];
    const char *const ranges[] = {"setup", "mesh", "upload"};
    cl_platform_id platform;
    cl_device_id device;
    cl_mem buffers[3];
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
    for (size_t i = 0; i < 3; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, (i + 1) * MIB, NULL, NULL);
        if (i == 2 && clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)1 << 50U, NULL, NULL))
            return EXIT_FAILURE;
        nvtxRangePushA(ranges[i]);
    }
    for (int i = 0; argc > 1 && i < atoi(argv[1]); i++)
        clEnqueueWriteBuffer(queue, buffers[0], CL_TRUE, 0, MIB, data, 0, NULL, NULL);
    return EXIT_SUCCESS;
}
