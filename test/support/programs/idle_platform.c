/* An OpenCL platform whose one queue can only be waited for. It starts faster than PoCL. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_icd.h>

#include <string.h>

static const cl_icd_dispatch dispatch;
/* It is the platform, the device, the context and the queue. */
static const cl_icd_dispatch *object = &dispatch;

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (room)
        *platforms = (cl_platform_id)&object;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int describe_platform(cl_platform_id platform, cl_platform_info name, size_t size,
                                void *value, size_t *full_size)
{
    (void)platform;
    const char *text = name == CL_PLATFORM_EXTENSIONS ? "cl_khr_icd" : "idle";
    if (value)
        strncpy(value, text, size);
    if (full_size)
        *full_size = strlen(text) + 1;
    return CL_SUCCESS;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                          cl_device_id *devices, cl_uint *count)
{
    (void)platform, (void)type;
    return get_platforms(room, (cl_platform_id *)devices, count);
}

/* These three take no notice of their arguments. */
static void *create(void)
{
    return &object;
}

static cl_int succeed(void)
{
    return CL_SUCCESS;
}

static cl_int refuse(void)
{
    return CL_INVALID_VALUE;
}

static const cl_icd_dispatch dispatch = {.clGetPlatformInfo = describe_platform,
                                         .clGetDeviceIDs = get_devices,
                                         .clGetDeviceInfo = (void *)refuse,
                                         .clCreateContext = (void *)create,
                                         .clCreateCommandQueueWithProperties = (void *)create,
                                         .clGetCommandQueueInfo = (void *)refuse,
                                         .clFinish = (void *)succeed};

void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (strcmp(func_name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)get_platforms;
    return strcmp(func_name, "clGetPlatformInfo") == 0 ? (void *)describe_platform : NULL;
}
