/* Works on the stand-in's CUDA device 0 and on OpenCL's, and prints the name of OpenCL's. */
#include "test/support/programs/opencl_setup.h"

#include <cuda.h>

int main(void)
{
    CUcontext cuda_context;
    CUdeviceptr memory;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&cuda_context, 0);
    cuCtxSetCurrent(cuda_context);
    cuMemAlloc(&memory, 16);
    cuMemcpyHtoD(memory, "some sixteen bytes", 16);

    char name[256] = "";
    open_device();
    OK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    OK(clEnqueueWriteBuffer(queue, new_buffer(sizeof name), CL_TRUE, 0, sizeof name, name, 0, NULL,
                            NULL));
    OK(clFinish(queue));
    return puts(name) < 0;
}
