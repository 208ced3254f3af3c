/* Points the loader's own symbols at the hooks that a layer would have. */
#include "lib/source/opencl/layerless.h"

#include "lib/runtime/interpose/binding.h"
#include "lib/runtime/os/library.h"
#include "lib/source/opencl/dispatch.h"

#include <stddef.h>

#define INDEX_OF(name) (offsetof(cl_icd_dispatch, name) / sizeof(uintptr_t))
#define NEEDED(name)                                                                               \
    {                                                                                              \
#name, INDEX_OF(name), true                                                                \
    }
#define HOOKED(name)                                                                               \
    {                                                                                              \
#name, INDEX_OF(name), false                                                               \
    }

/* What the hooks call for themselves, all of OpenCL 1.1, and then the rest of what they hook. */
static const struct function {
    const char *name;
    size_t index;
    bool is_needed;
} functions[] = {
    NEEDED(clGetCommandQueueInfo),
    NEEDED(clGetContextInfo),
    NEEDED(clGetDeviceInfo),
    NEEDED(clGetEventInfo),
    NEEDED(clGetEventProfilingInfo),
    NEEDED(clGetImageInfo),
    NEEDED(clGetKernelInfo),
    NEEDED(clGetMemObjectInfo),
    NEEDED(clGetProgramInfo),
    NEEDED(clReleaseEvent),
    NEEDED(clRetainEvent),
    NEEDED(clSetEventCallback),
    HOOKED(clBuildProgram),
    HOOKED(clCompileProgram),
    HOOKED(clCreateBuffer),
    HOOKED(clCreateBufferWithProperties),
    HOOKED(clCreateCommandQueue),
    HOOKED(clCreateCommandQueueWithProperties),
    HOOKED(clCreateImage),
    HOOKED(clCreateImage2D),
    HOOKED(clCreateImage3D),
    HOOKED(clCreateImageWithProperties),
    HOOKED(clCreatePipe),
    HOOKED(clCreateProgramWithBinary),
    HOOKED(clCreateProgramWithIL),
    HOOKED(clEnqueueCopyBuffer),
    HOOKED(clEnqueueCopyBufferRect),
    HOOKED(clEnqueueCopyBufferToImage),
    HOOKED(clEnqueueCopyImage),
    HOOKED(clEnqueueCopyImageToBuffer),
    HOOKED(clEnqueueFillBuffer),
    HOOKED(clEnqueueFillImage),
    HOOKED(clEnqueueMapBuffer),
    HOOKED(clEnqueueMapImage),
    HOOKED(clEnqueueMigrateMemObjects),
    HOOKED(clEnqueueNDRangeKernel),
    HOOKED(clEnqueueNativeKernel),
    HOOKED(clEnqueueReadBuffer),
    HOOKED(clEnqueueReadBufferRect),
    HOOKED(clEnqueueReadImage),
    HOOKED(clEnqueueSVMFree),
    HOOKED(clEnqueueSVMMap),
    HOOKED(clEnqueueSVMMemFill),
    HOOKED(clEnqueueSVMMemcpy),
    HOOKED(clEnqueueSVMMigrateMem),
    HOOKED(clEnqueueSVMUnmap),
    HOOKED(clEnqueueTask),
    HOOKED(clEnqueueUnmapMemObject),
    HOOKED(clEnqueueWriteBuffer),
    HOOKED(clEnqueueWriteBufferRect),
    HOOKED(clEnqueueWriteImage),
    HOOKED(clFinish),
    HOOKED(clGetExtensionFunctionAddressForPlatform),
    HOOKED(clLinkProgram),
    HOOKED(clReleaseMemObject),
    HOOKED(clRetainMemObject),
    HOOKED(clSVMAlloc),
    HOOKED(clSVMFree),
    HOOKED(clWaitForEvents),
};

#define FUNCTIONS_END (functions + sizeof functions / sizeof *functions)

static bool read_functions(const struct dl_phdr_info *loader, union dispatch_table *own)
{
    for (const struct function *function = functions; function < FUNCTIONS_END; function++) {
        own->entries[function->index] = binding_original(loader, function->name);
        if (function->is_needed && !own->entries[function->index])
            return false;
    }
    return true;
}

/* A security policy may forbid it. */
static bool can_redirect(const struct dl_phdr_info *loader, const union dispatch_table *own)
{
    return elf_change_export(loader, functions->name, own->entries[functions->index]);
}

void layerless_attach(const struct dl_phdr_info *loader)
{
    union dispatch_table own = {0};
    library_start_runtime();
    if (!read_functions(loader, &own) || !can_redirect(loader, &own))
        return;
    const union dispatch_table *hooks = opencl_attach(loader, &own);
    for (const struct function *function = functions; function < FUNCTIONS_END; function++) {
        if (hooks->entries[function->index])
            elf_change_export(loader, function->name, hooks->entries[function->index]);
    }
    binding_update_imports(loader, "cl");
}
