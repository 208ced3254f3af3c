/* The same few operations on OpenCL or, with ON_CUDA, on the stand-in's driver. */
#ifndef PROGRAMS_WORKLOAD_DEVICE_H
#define PROGRAMS_WORKLOAD_DEVICE_H

enum {
    BYTES = 64
};

#ifdef ON_CUDA
#include "test/standin/standin.h"

#include <nvtx3/nvToolsExt.h>
#include <stdlib.h>

#define EXPECT(condition) ((condition) ? (void)0 : abort())
#define OK(call) EXPECT((call) == CUDA_SUCCESS)

typedef CUdeviceptr memory;

static inline void open_device(void)
{
    CUcontext context;
    OK(cuInit(0));
    OK(cuDevicePrimaryCtxRetain(&context, 0));
    OK(cuCtxSetCurrent(context));
}

static inline memory allocate(void)
{
    memory made;
    OK(cuMemAlloc(&made, BYTES));
    return made;
}

static inline void launch(const char *name)
{
    OK(cuLaunchKernel(&(struct CUfunc_st){.name = name}, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
}

#define COPY(target, source) OK(cuMemcpyDtoD(target, source, BYTES))
#define FINISH() OK(cuCtxSynchronize())
#define RELEASE(held) OK(cuMemFree(held))
#define PUSH_RANGE(name) nvtxRangePushA(name)
#define POP_RANGE() nvtxRangePop()
#else
#include "test/support/programs/opencl_setup.h"

typedef cl_mem memory;

static inline memory allocate(void)
{
    return new_buffer(BYTES);
}

static inline void do_nothing(void *unused)
{
    (void)unused;
}

/* A native kernel needs no compiler, and has no name. */
static inline void launch(const char *name)
{
    (void)name;
    OK(clEnqueueNativeKernel(queue, do_nothing, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
}

#define COPY(target, source)                                                                       \
    OK(clEnqueueCopyBuffer(queue, source, target, 0, 0, BYTES, 0, NULL, NULL))
#define FINISH() OK(clFinish(queue))
#define RELEASE(held) OK(clReleaseMemObject(held))
#define PUSH_RANGE(name) (void)(name)
#define POP_RANGE() (void)0
#endif

#endif
