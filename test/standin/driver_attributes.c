/* What the stand-in's devices and kernels can do. An attribute that is not listed is 0. */
#include "test/standin/driver.h"

#define DEVICE(name) [CU_DEVICE_ATTRIBUTE_##name]
#define FUNCTION(name) [CU_FUNC_ATTRIBUTE_##name]

/* Compute capability 8.0, which the compilers of every client know. */
enum {
    MAJOR = 8,
    MINOR = 0,
    MULTIPROCESSORS = 16,
    MULTIPROCESSOR_THREADS = 2048,
    SHARED_BYTES = 48 << 10,
    REGISTER_FILE = 64 << 10,
};

static const int device_attributes[CU_DEVICE_ATTRIBUTE_MAX] = {
    DEVICE(COMPUTE_CAPABILITY_MAJOR) = MAJOR,
    DEVICE(COMPUTE_CAPABILITY_MINOR) = MINOR,
    DEVICE(MULTIPROCESSOR_COUNT) = MULTIPROCESSORS,
    DEVICE(MAX_THREADS_PER_MULTIPROCESSOR) = MULTIPROCESSOR_THREADS,
    DEVICE(MAX_THREADS_PER_BLOCK) = MAX_BLOCK_THREADS,
    DEVICE(MAX_BLOCK_DIM_X) = MAX_BLOCK_THREADS,
    DEVICE(MAX_BLOCK_DIM_Y) = MAX_BLOCK_THREADS,
    DEVICE(MAX_BLOCK_DIM_Z) = 64,
    DEVICE(MAX_GRID_DIM_X) = INT32_MAX,
    DEVICE(MAX_GRID_DIM_Y) = UINT16_MAX,
    DEVICE(MAX_GRID_DIM_Z) = UINT16_MAX,
    DEVICE(MAX_SHARED_MEMORY_PER_BLOCK) = SHARED_BYTES,
    DEVICE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) = 2 * SHARED_BYTES,
    DEVICE(MAX_BLOCKS_PER_MULTIPROCESSOR) = 32,
    DEVICE(MAX_REGISTERS_PER_BLOCK) = REGISTER_FILE,
    DEVICE(MAX_REGISTERS_PER_MULTIPROCESSOR) = REGISTER_FILE,
    DEVICE(WARP_SIZE) = 32,
    DEVICE(CLOCK_RATE) = 1000000,
    DEVICE(ASYNC_ENGINE_COUNT) = 2,
    DEVICE(GPU_OVERLAP) = true,
    DEVICE(CONCURRENT_KERNELS) = true,
    DEVICE(CAN_MAP_HOST_MEMORY) = true,
    DEVICE(UNIFIED_ADDRESSING) = true,
    DEVICE(MANAGED_MEMORY) = true,
    DEVICE(COOPERATIVE_LAUNCH) = true,
};

static const int function_attributes[CU_FUNC_ATTRIBUTE_MAX] = {
    FUNCTION(MAX_THREADS_PER_BLOCK) = MAX_BLOCK_THREADS,
    FUNCTION(MAX_DYNAMIC_SHARED_SIZE_BYTES) = SHARED_BYTES,
    FUNCTION(NUM_REGS) = REGISTERS,
    FUNCTION(PTX_VERSION) = 10 * MAJOR + MINOR,
    FUNCTION(BINARY_VERSION) = 10 * MAJOR + MINOR,
};

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev)
{
    (void)dev;
    if (attrib >= CU_DEVICE_ATTRIBUTE_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    *pi = device_attributes[attrib];
    return CUDA_SUCCESS;
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice dev)
{
    (void)dev;
    *major = MAJOR;
    *minor = MINOR;
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice dev)
{
    (void)dev;
    *bytes = DEVICE_MEMORY;
    return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *canAccessPeer, CUdevice dev, CUdevice peerDev)
{
    *canAccessPeer = dev != peerDev;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc)
{
    (void)hfunc;
    if (attrib >= CU_FUNC_ATTRIBUTE_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    *pi = function_attributes[attrib];
    return CUDA_SUCCESS;
}

CUresult cuKernelGetAttribute(int *pi, CUfunction_attribute attrib, CUkernel kernel, CUdevice dev)
{
    (void)dev;
    return cuFuncGetAttribute(pi, attrib, (CUfunction)kernel);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize)
{
    (void)func, (void)dynamicSMemSize;
    if (blockSize <= 0)
        return CUDA_ERROR_INVALID_VALUE;
    *numBlocks = MULTIPROCESSOR_THREADS / blockSize;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxPotentialBlockSize(int *minGridSize, int *blockSize, CUfunction func,
                                          CUoccupancyB2DSize blockSizeToDynamicSMemSize,
                                          size_t dynamicSMemSize, int blockSizeLimit)
{
    (void)func, (void)blockSizeToDynamicSMemSize, (void)dynamicSMemSize;
    bool limited = blockSizeLimit > 0 && blockSizeLimit < MAX_BLOCK_THREADS;
    *blockSize = limited ? blockSizeLimit : MAX_BLOCK_THREADS;
    *minGridSize = MULTIPROCESSORS * (MULTIPROCESSOR_THREADS / *blockSize);
    return CUDA_SUCCESS;
}
