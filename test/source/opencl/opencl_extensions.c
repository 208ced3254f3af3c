/* Uses Intel's unified shared memory and the vendors' own buffers, where it finds them. */
#include "test/support/programs/opencl_setup.h"

#include <CL/cl_ext.h>

#define NO_EVENTS 0, NULL, NULL
#define CALL(name) ((name##_fn)find(#name))

typedef cl_mem (*clCreateBufferNV_fn)(cl_context, cl_mem_flags, cl_bitfield, size_t, void *,
                                      cl_int *);

static void *find(const char *name)
{
    cl_platform_id platform;
    OK(clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL));
    return clGetExtensionFunctionAddressForPlatform(platform, name);
}

static void unified_memory(void)
{
    char *host = CALL(clHostMemAllocINTEL)(context, NULL, 512, 0, NULL);
    char *own = CALL(clDeviceMemAllocINTEL)(context, device, NULL, 1024, 0, NULL);
    char *shared = CALL(clSharedMemAllocINTEL)(context, device, NULL, 2048, 0, NULL);
    OK(CALL(clEnqueueMemcpyINTEL)(queue, CL_FALSE, own + 16, host, 10, NO_EVENTS));
    OK(CALL(clEnqueueMemcpyINTEL)(queue, CL_FALSE, host, own, 20, NO_EVENTS));
    OK(CALL(clEnqueueMemcpyINTEL)(queue, CL_FALSE, shared, own, 40, NO_EVENTS));
    OK(CALL(clEnqueueMemFillINTEL)(queue, own, "abc", 4, 80, NO_EVENTS));
    OK(CALL(clEnqueueMemsetINTEL)(queue, shared, 1, 160, NO_EVENTS));
    OK(CALL(clEnqueueMigrateMemINTEL)(queue, shared, 320, CL_MIGRATE_MEM_OBJECT_HOST, NO_EVENTS));
    OK(clFinish(queue));
    EXPECT(shared[159] == 1);
    OK(CALL(clMemFreeINTEL)(context, own));
    OK(CALL(clMemBlockingFreeINTEL)(context, shared));
    OK(CALL(clMemFreeINTEL)(context, host));
}

int main(void)
{
    open_device();
    if (find("clDeviceMemAllocINTEL"))
        unified_memory();
    if (find("clCreateBufferNV"))
        OK(clReleaseMemObject(CALL(clCreateBufferNV)(context, 0, 0, 100, NULL, NULL)));
    if (find("clCreateBufferWithPropertiesINTEL"))
        EXPECT(CALL(clCreateBufferWithPropertiesINTEL)(context, NULL, 0, 200, NULL, NULL));
    return EXIT_SUCCESS;
}
