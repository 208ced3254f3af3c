/* The stand-in runtime's answers about devices, kernels and pointers, which Kokkos and CUB ask for.
 */
#include "test/standin/runtime.h"

#define OF_DEVICE(name) device_attribute(CU_DEVICE_ATTRIBUTE_##name, ordinal)
#define OF_KERNEL(name) kernel_attribute(CU_FUNC_ATTRIBUTE_##name, kernel)

static int device_attribute(CUdevice_attribute attribute, CUdevice ordinal)
{
    int value = 0;
    cuDeviceGetAttribute(&value, attribute, ordinal);
    return value;
}

static int kernel_attribute(CUfunction_attribute attribute, CUfunction kernel)
{
    int value = 0;
    cuFuncGetAttribute(&value, attribute, kernel);
    return value;
}

static CUresult describe_device(struct cudaDeviceProp *properties, CUdevice ordinal)
{
    *properties = (struct cudaDeviceProp){
        .major = OF_DEVICE(COMPUTE_CAPABILITY_MAJOR),
        .minor = OF_DEVICE(COMPUTE_CAPABILITY_MINOR),
        .multiProcessorCount = OF_DEVICE(MULTIPROCESSOR_COUNT),
        .warpSize = OF_DEVICE(WARP_SIZE),
        .maxThreadsPerBlock = OF_DEVICE(MAX_THREADS_PER_BLOCK),
        .maxThreadsPerMultiProcessor = OF_DEVICE(MAX_THREADS_PER_MULTIPROCESSOR),
        .maxBlocksPerMultiProcessor = OF_DEVICE(MAX_BLOCKS_PER_MULTIPROCESSOR),
        .maxThreadsDim = {OF_DEVICE(MAX_BLOCK_DIM_X), OF_DEVICE(MAX_BLOCK_DIM_Y),
                          OF_DEVICE(MAX_BLOCK_DIM_Z)},
        .maxGridSize = {OF_DEVICE(MAX_GRID_DIM_X), OF_DEVICE(MAX_GRID_DIM_Y),
                        OF_DEVICE(MAX_GRID_DIM_Z)},
        .regsPerBlock = OF_DEVICE(MAX_REGISTERS_PER_BLOCK),
        .regsPerMultiprocessor = OF_DEVICE(MAX_REGISTERS_PER_MULTIPROCESSOR),
        .sharedMemPerBlock = (size_t)OF_DEVICE(MAX_SHARED_MEMORY_PER_BLOCK),
        .sharedMemPerMultiprocessor = (size_t)OF_DEVICE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
        .unifiedAddressing = OF_DEVICE(UNIFIED_ADDRESSING),
    };
    cuDeviceTotalMem(&properties->totalGlobalMem, ordinal);
    return cuDeviceGetName(properties->name, sizeof properties->name, ordinal);
}

static CUresult describe_kernel(struct cudaFuncAttributes *attributes, CUfunction kernel)
{
    *attributes = (struct cudaFuncAttributes){
        .maxThreadsPerBlock = OF_KERNEL(MAX_THREADS_PER_BLOCK),
        .maxDynamicSharedSizeBytes = OF_KERNEL(MAX_DYNAMIC_SHARED_SIZE_BYTES),
        .numRegs = OF_KERNEL(NUM_REGS),
        .ptxVersion = OF_KERNEL(PTX_VERSION),
        .binaryVersion = OF_KERNEL(BINARY_VERSION),
    };
    return kernel ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
cudaError_t cudaGetDevice(int *ordinal)
{
    THROUGH_DRIVER(cuCtxGetDevice(ordinal));
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int ordinal)
{
    THROUGH_DRIVER(describe_device(properties, ordinal));
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int ordinal)
{
    THROUGH_DRIVER(cuDeviceGetAttribute(value, (CUdevice_attribute)attribute, ordinal));
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attr, const void *func)
{
    THROUGH_DRIVER(describe_kernel(attr, runtime_kernel(func)));
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *numBlocks, const void *func,
                                                                   int blockSize,
                                                                   size_t dynamicSMemSize,
                                                                   unsigned flags)
{
    (void)flags;
    THROUGH_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor(numBlocks, runtime_kernel(func),
                                                               blockSize, dynamicSMemSize));
}

/* The stand-in has no use for these two hints. */
cudaError_t cudaFuncSetAttribute(const void *func, enum cudaFuncAttribute attr, int value)
{
    (void)func, (void)attr, (void)value;
    return cudaSuccess;
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void *devPtr, size_t count, struct cudaMemLocation location,
                                 unsigned flags, cudaStream_t stream)
{
    (void)devPtr, (void)count, (void)location, (void)flags, (void)stream;
    return cudaSuccess;
}
#endif

/* Kokkos asks only whether it should give that hint. */
cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *ptr)
{
    bool is_known =
        cuMemGetAddressRange(&(CUdeviceptr){0}, &(size_t){0}, device(ptr)) == CUDA_SUCCESS;
    *attributes = (struct cudaPointerAttributes){.type = is_known ? cudaMemoryTypeDevice
                                                                  : cudaMemoryTypeUnregistered};
    return cudaSuccess;
}
