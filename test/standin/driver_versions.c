/* The forms of calls that clients ask for by name, where cuda.h leads to another form. */
#include "test/standin/driver.h"

#include <string.h>

/* cuda.h gives these names to newer forms, and declares the older ones only to the driver. */
#undef cuDeviceTotalMem
#undef cuEventDestroy
#undef cuEventElapsedTime
#undef cuGraphAddKernelNode
#undef cuGraphExecKernelNodeSetParams
#undef cuLinkAddData
#undef cuLinkCreate
#undef cuMemAllocHost
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

CUresult cuCtxCreate_v2(CUcontext *pctx, unsigned flags, CUdevice dev)
{
    TRACE(cuCtxCreate_v2, pctx, flags, dev);
    return trace_exit(&call, context_create(pctx, dev));
}

CUresult cuDeviceTotalMem(unsigned *bytes, CUdevice dev)
{
    size_t total;
    CUresult result = cuDeviceTotalMem_v2(&total, dev);
    *bytes = total < UINT32_MAX ? (unsigned)total : UINT32_MAX;
    return result;
}

CUresult cuMemAllocHost(void **pp, unsigned bytesize)
{
    TRACE(cuMemAllocHost, pp, bytesize);
    return trace_exit(&call,
                      block_allocate((CUdeviceptr *)pp, bytesize, CUPTI_ACTIVITY_MEMORY_KIND_PINNED,
                                     SANITIZER_CBID_RESOURCE_HOST_MEMORY_ALLOC));
}

CUresult cuLinkCreate(unsigned numOptions, CUjit_option *options, void **optionValues,
                      CUlinkState *stateOut)
{
    return cuLinkCreate_v2(numOptions, options, optionValues, stateOut);
}

CUresult cuLinkAddData(CUlinkState state, CUjitInputType type, void *data, size_t size,
                       const char *name, unsigned numOptions, CUjit_option *options,
                       void **optionValues)
{
    return cuLinkAddData_v2(state, type, data, size, name, numOptions, options, optionValues);
}

CUresult cuEventDestroy(CUevent hEvent)
{
    return cuEventDestroy_v2(hEvent);
}

CUresult cuGraphInstantiate_v2(CUgraphExec *phGraphExec, CUgraph hGraph, CUgraphNode *phErrorNode,
                               char *logBuffer, size_t bufferSize)
{
    if (phErrorNode)
        *phErrorNode = NULL;
    if (bufferSize)
        *logBuffer = '\0';
    return cuGraphInstantiateWithFlags(phGraphExec, hGraph, 0);
}

/* CUPTI 12.4 gives the first forms' parameters the type of the second. */
#define FIRST_FORM(parameters) ((const void *)(parameters))

static struct work node_work(const CUDA_KERNEL_NODE_PARAMS_v1 *node)
{
    struct launch_shape shape = {{node->gridDimX, node->gridDimY, node->gridDimZ},
                                 {node->blockDimX, node->blockDimY, node->blockDimZ},
                                 node->sharedMemBytes};
    return kernel_work(node->func, shape);
}

CUresult cuGraphAddKernelNode(CUgraphNode *phGraphNode, CUgraph hGraph,
                              const CUgraphNode *dependencies, size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS_v1 *nodeParams)
{
    TRACE(cuGraphAddKernelNode, phGraphNode, hGraph, dependencies, numDependencies,
          FIRST_FORM(nodeParams));
    *phGraphNode = graph_add(hGraph, CU_GRAPH_NODE_TYPE_KERNEL, node_work(nodeParams));
    return SUCCEED();
}

/* Only the kernel's arguments may change, and nothing here reads those. */
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_KERNEL_NODE_PARAMS_v1 *nodeParams)
{
    TRACE(cuGraphExecKernelNodeSetParams, hGraphExec, hNode, FIRST_FORM(nodeParams));
    struct work work = node_work(nodeParams);
    bool same = work.handle == hNode->work.handle &&
                memcmp(&work.shape, &hNode->work.shape, sizeof work.shape) == 0;
    return trace_exit(&call, same ? CUDA_SUCCESS : CUDA_ERROR_NOT_SUPPORTED);
}

#if CUDA_VERSION >= 12080
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd)
{
    return cuEventElapsedTime_v2(pMilliseconds, hStart, hEnd);
}
#endif

#if CUDA_VERSION >= 13000
CUresult cuCtxCreate_v4(CUcontext *pctx, CUctxCreateParams *ctxCreateParams, unsigned flags,
                        CUdevice dev)
{
    TRACE(cuCtxCreate_v4, pctx, ctxCreateParams, flags, dev);
    return trace_exit(&call, context_create(pctx, dev));
}

CUresult cuCtxGetDevice_v2(CUdevice *device, CUcontext ctx)
{
    if (!ctx)
        return cuCtxGetDevice(device);
    *device = (CUdevice)ctx->device;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize_v2(CUcontext ctx)
{
    TRACE(cuCtxSynchronize_v2, ctx);
    context_wait(ctx ? ctx : standin_current());
    return SUCCEED();
}
#endif
