/* The stand-in runtime's hooks that nvcc's code calls. Each fat binary is a module. */
#include "test/standin/runtime.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_KERNELS = 8192
};

static struct {
    const void *host_function;
    struct CUfunc_st function;
} kernels[MAX_KERNELS];
static uint32_t kernel_count;
static uint32_t module_count;

static _Thread_local struct {
    dim3 grid;
    dim3 block;
    size_t shared;
    cudaStream_t stream;
} pending;

CUfunction runtime_kernel(const void *host_function)
{
    for (uint32_t i = 0; i < kernel_count; i++) {
        if (kernels[i].host_function == host_function)
            return &kernels[i].function;
    }
    return NULL;
}

static const char *own_name(const char *name)
{
    for (uint32_t i = 0; i < kernel_count && standin_option("pooled_names"); i++) {
        if (strcmp(kernels[i].function.name, name) == 0)
            return kernels[i].function.name;
    }
    return strdup(name);
}

/* nvcc chose these names, and no C header declares them. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"
/* NOLINTBEGIN(bugprone-reserved-identifier) */
void **__cudaRegisterFatBinary(void *binary)
{
    module_count++;
    return binary;
}

void __cudaRegisterFatBinaryEnd(void **binary)
{
    (void)binary;
}

void __cudaUnregisterFatBinary(void **binary)
{
    (void)binary;
}

char __cudaInitModule(void **binary)
{
    return (char)(binary != NULL);
}

/* Its further parameters are not needed. */
void __cudaRegisterFunction(void **binary, const char *host_function, const char *device_function,
                            const char *name)
{
    (void)binary, (void)device_function;
    if (kernel_count == MAX_KERNELS)
        abort();
    kernels[kernel_count].host_function = host_function;
    kernels[kernel_count].function =
        (struct CUfunc_st){own_name(name), module_count, kernel_count, {0}};
    kernel_count++;
}

void __cudaRegisterVar(void **binary)
{
    (void)binary;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
    pending = (__typeof__(pending)){grid, block, shared, stream};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared,
                                       cudaStream_t *stream)
{
    *grid = pending.grid;
    *block = pending.block;
    *shared = pending.shared;
    *stream = pending.stream;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(CUfunction *kernel, const void *host_function)
{
    *kernel = runtime_kernel(host_function);
    return *kernel ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}
/* NOLINTEND(bugprone-reserved-identifier) */

cudaError_t cudaGetFuncBySymbol(cudaFunction_t *functionPtr, const void *symbolPtr)
{
    return __cudaGetKernel(functionPtr, symbolPtr);
}
