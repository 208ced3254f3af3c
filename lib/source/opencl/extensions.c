/* Extension functions go straight to the vendor. Those that hide GPU work say so when first called.
 */
#include "lib/runtime/missed.h"
#include "lib/runtime/tripwire.h"
#include "lib/source/opencl/layer.h"

#include <string.h>

static const char *const unrecorded[] = {
    "clEnqueueCommandBufferKHR",
    "clDeviceMemAllocINTEL",
    "clSharedMemAllocINTEL",
    "clEnqueueMemcpyINTEL",
    "clEnqueueMemFillINTEL",
    "clEnqueueMemsetINTEL",
    "clCreateBufferWithPropertiesINTEL",
    "clCreateBufferNV",
};

static bool report_call(const struct trip *trip)
{
    missed_report("the program called %s, an OpenCL extension that gpucct does not record",
                  trip->function);
    return true;
}

static void *watch(void *function, const char *name)
{
    for (size_t i = 0; function && i < sizeof unrecorded / sizeof *unrecorded; i++) {
        if (strcmp(name, unrecorded[i]) == 0)
            return (void *)tripwire_around((uintptr_t)function, unrecorded[i], report_call);
    }
    return function;
}

static void *find_function_for_platform(cl_platform_id platform, const char *name)
{
    return watch(opencl.clGetExtensionFunctionAddressForPlatform(platform, name), name);
}

void opencl_hook_extensions(cl_icd_dispatch *layer)
{
    layer->clGetExtensionFunctionAddressForPlatform = find_function_for_platform;
}
