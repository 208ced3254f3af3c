/* What the files of the stand-in runtime share. */
#ifndef STANDIN_RUNTIME_H
#define STANDIN_RUNTIME_H

#include "test/standin/standin.h"

#include <cuda_runtime_api.h>

/* NVIDIA ships the header of these two in a package of its own. */
cudaError_t cudaProfilerStart(void);
cudaError_t cudaProfilerStop(void);

/* Makes the thread's device current, starting its context if need be. */
void runtime_enter(_Atomic uint32_t *id, const char *name);

/* Keeps the result for cudaGetLastError. The two APIs number their common errors alike. */
cudaError_t runtime_exit(uint32_t id, const char *name, CUresult result);

/* The whole body of a runtime function. */
#define THROUGH_DRIVER(call)                                                                       \
    static _Atomic uint32_t id;                                                                    \
    runtime_enter(&id, __func__);                                                                  \
    return runtime_exit(id, __func__, call)

/* The kernel that nvcc registered for a host function, or NULL. */
CUfunction runtime_kernel(const void *host_function);

#define XYZ(extent) (extent).x, (extent).y, (extent).z

static inline CUdeviceptr device(const void *pointer)
{
    return (uintptr_t)pointer;
}

#endif
