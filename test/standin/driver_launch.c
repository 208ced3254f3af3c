/* The stand-in driver's launches, streams, graphs and waits. */
#include "test/standin/standin.h"

#include <stdlib.h>

enum {
    MAX_GRAPH_NODES = 64
};

struct CUgraph_st {
    unsigned count;
    struct work nodes[MAX_GRAPH_NODES];
};

struct CUstream_st {
    CUgraph capture;
};

void stream_submit(CUstream stream, const struct traced_call *call, struct work work)
{
    if (!stream || !stream->capture) {
        trace_work(call, work);
        return;
    }
    if (stream->capture->count == MAX_GRAPH_NODES)
        abort();
    stream->capture->nodes[stream->capture->count++] = work;
    trace_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED);
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    TRACE_LAUNCH(cuLaunchKernel, kernel_name(f), f, gridDimX, gridDimY, gridDimZ, blockDimX,
                 blockDimY, blockDimZ, sharedMemBytes, hStream, kernelParams, extra);
    if (blockDimX * blockDimY * blockDimZ > 1024)
        return trace_exit(&call, CUDA_ERROR_INVALID_VALUE);
    stream_submit(hStream, &call,
                  (struct work){.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                .kernel = kernel_name(f),
                                .ns = KERNEL_NS((uint64_t)gridDimX * gridDimY * gridDimZ)});
    return trace_exit(&call, CUDA_SUCCESS);
}

CUresult cuStreamCreate(CUstream *phStream, unsigned Flags)
{
    (void)Flags;
    *phStream = calloc(1, sizeof **phStream);
    return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    (void)mode;
    hStream->capture = calloc(1, sizeof *hStream->capture);
    return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    *phGraph = hStream->capture;
    hStream->capture = NULL;
    return CUDA_SUCCESS;
}

/* Instantiation makes nodes of its own, outside any launch. */
CUresult cuGraphInstantiate(CUgraphExec *phGraphExec, CUgraph hGraph, unsigned long long flags)
{
    (void)flags;
    for (unsigned i = 0; i < hGraph->count; i++)
        trace_resource(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED);
    *phGraphExec = (CUgraphExec)hGraph;
    return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    TRACE(cuGraphLaunch, hGraphExec, hStream);
    const struct CUgraph_st *graph = (CUgraph)hGraphExec;
    for (unsigned i = 0; i < graph->count; i++)
        trace_work(&call, graph->nodes[i]);
    return trace_exit(&call, CUDA_SUCCESS);
}

CUresult cuCtxSynchronize(void)
{
    struct traced_call call = {.id = CUPTI_DRIVER_TRACE_CBID_cuCtxSynchronize,
                               .data.functionName = "cuCtxSynchronize"};
    trace_enter(&call, NULL);
    trace_wait();
    return trace_exit(&call, CUDA_SUCCESS);
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    TRACE(cuStreamSynchronize, hStream);
    trace_wait();
    return trace_exit(&call, CUDA_SUCCESS);
}

CUresult cuDevicePrimaryCtxReset(CUdevice dev)
{
    (void)dev;
    trace_wait();
    trace_resource(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING);
    return CUDA_SUCCESS;
}
