/* The stand-in runtime's calls that take no stream. */
#include "test/standin/runtime.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static _Thread_local cudaError_t last_error;
static _Thread_local CUdevice chosen_device;
static pid_t owner;

/* As in the real runtime, this is registered before any tool's handler and so runs after it. */
static void tear_down(void)
{
    for (CUdevice ordinal = 0; ordinal < DEVICES && getpid() == owner; ordinal++)
        cuDevicePrimaryCtxRelease(ordinal);
}

static void start(void)
{
    owner = getpid();
    atexit(tear_down);
}

static CUresult use_device(CUdevice ordinal)
{
    CUcontext context = standin_context((uint32_t)ordinal);
    chosen_device = ordinal;
    if (!context->created)
        cuDevicePrimaryCtxRetain(&context, ordinal);
    return cuCtxSetCurrent(context);
}

void runtime_enter(_Atomic uint32_t *id, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    standin_runtime_enter(id, name);
    use_device(chosen_device);
}

cudaError_t runtime_exit(uint32_t id, const char *name, CUresult result)
{
    if (result != CUDA_SUCCESS)
        last_error = (cudaError_t)result;
    standin_runtime_exit(id, name);
    return (cudaError_t)result;
}

cudaError_t cudaGetLastError(void)
{
    cudaError_t error = last_error;
    last_error = cudaSuccess;
    return error;
}

const char *cudaGetErrorString(cudaError_t error)
{
    return error == cudaSuccess ? "no error" : "an error in the stand-in";
}

const char *cudaGetErrorName(cudaError_t error)
{
    return error == cudaSuccess ? "cudaSuccess" : "cudaErrorUnknown";
}

cudaError_t cudaPeekAtLastError(void)
{
    return last_error;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    THROUGH_DRIVER(cuDeviceGetCount(count));
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
cudaError_t cudaSetDevice(int ordinal)
{
    THROUGH_DRIVER(use_device(ordinal));
}

cudaError_t cudaDeviceSynchronize(void)
{
    THROUGH_DRIVER(cuCtxSynchronize());
}

cudaError_t cudaProfilerStart(void)
{
    THROUGH_DRIVER(cuProfilerStart());
}

cudaError_t cudaProfilerStop(void)
{
    THROUGH_DRIVER(cuProfilerStop());
}

cudaError_t cudaDeviceReset(void)
{
    THROUGH_DRIVER(cuDevicePrimaryCtxReset(chosen_device));
}

cudaError_t cudaStreamCreate(cudaStream_t *pStream)
{
    THROUGH_DRIVER(cuStreamCreate(pStream, 0));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    THROUGH_DRIVER(cuStreamDestroy(stream));
}

cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    THROUGH_DRIVER(cuEventCreate(event, 0));
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    THROUGH_DRIVER(cuEventCreate(event, flags));
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    THROUGH_DRIVER(cuEventDestroy(event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    THROUGH_DRIVER(cuEventSynchronize(event));
}

cudaError_t cudaMalloc(void **devPtr, size_t size)
{
    THROUGH_DRIVER(cuMemAlloc((CUdeviceptr *)devPtr, size));
}

cudaError_t cudaMallocManaged(void **devPtr, size_t size, unsigned flags)
{
    THROUGH_DRIVER(cuMemAllocManaged((CUdeviceptr *)devPtr, size, flags));
}

cudaError_t cudaMallocPitch(void **devPtr, size_t *pitch, size_t width, size_t height)
{
    THROUGH_DRIVER(cuMemAllocPitch((CUdeviceptr *)devPtr, pitch, width, height, 4));
}

cudaError_t cudaHostAlloc(void **pHost, size_t size, unsigned flags)
{
    (void)flags;
    THROUGH_DRIVER(cuMemAllocHost(pHost, size));
}

cudaError_t cudaMallocHost(void **ptr, size_t size)
{
    THROUGH_DRIVER(cuMemAllocHost(ptr, size));
}

cudaError_t cudaFree(void *devPtr)
{
    THROUGH_DRIVER(cuMemFree(device(devPtr)));
}

cudaError_t cudaFreeHost(void *ptr)
{
    THROUGH_DRIVER(cuMemFreeHost(ptr));
}

cudaError_t cudaMemcpyPeer(void *dst, int dstDevice, const void *src, int srcDevice, size_t count)
{
    THROUGH_DRIVER(cuMemcpyPeer(device(dst), standin_context((uint32_t)dstDevice), device(src),
                                standin_context((uint32_t)srcDevice), count));
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t *pGraphExec, cudaGraph_t graph,
                                 unsigned long long flags)
{
    THROUGH_DRIVER(cuGraphInstantiate(pGraphExec, graph, flags));
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph,
                                   const cudaGraphNode_t *pDependencies, size_t numDependencies,
                                   const struct cudaKernelNodeParams *pNodeParams)
{
    CUDA_KERNEL_NODE_PARAMS node = {runtime_kernel(pNodeParams->func), XYZ(pNodeParams->gridDim),
                                    XYZ(pNodeParams->blockDim),
                                    .sharedMemBytes = pNodeParams->sharedMemBytes};
    THROUGH_DRIVER(cuGraphAddKernelNode(pGraphNode, graph, pDependencies, numDependencies, &node));
}

cudaError_t cudaGraphAddMemsetNode(cudaGraphNode_t *pGraphNode, cudaGraph_t graph,
                                   const cudaGraphNode_t *pDependencies, size_t numDependencies,
                                   const struct cudaMemsetParams *pMemsetParams)
{
    CUDA_MEMSET_NODE_PARAMS node = {.dst = device(pMemsetParams->dst),
                                    .elementSize = pMemsetParams->elementSize,
                                    .width = pMemsetParams->width,
                                    .height = pMemsetParams->height};
    THROUGH_DRIVER(
        cuGraphAddMemsetNode(pGraphNode, graph, pDependencies, numDependencies, &node, NULL));
}
