/* The driver's calls on a stream, other than copies and fills. Compiled in both default forms. */
#include "test/standin/driver.h"

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra)
{
    TRACE_LAUNCH(cuLaunchKernel, f->name, f, gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY,
                 blockDimZ, sharedMemBytes, hStream, kernelParams, extra);
    struct launch_shape shape = {
        {gridDimX, gridDimY, gridDimZ}, {blockDimX, blockDimY, blockDimZ}, sharedMemBytes};
    return trace_exit(&call, launch(stream_of(hStream), &call, f, shape, kernelParams));
}

CUresult cuLaunchCooperativeKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY,
                                   unsigned gridDimZ, unsigned blockDimX, unsigned blockDimY,
                                   unsigned blockDimZ, unsigned sharedMemBytes, CUstream hStream,
                                   void **kernelParams)
{
    TRACE_LAUNCH(cuLaunchCooperativeKernel, f->name, f, gridDimX, gridDimY, gridDimZ, blockDimX,
                 blockDimY, blockDimZ, sharedMemBytes, hStream, kernelParams);
    struct launch_shape shape = {
        {gridDimX, gridDimY, gridDimZ}, {blockDimX, blockDimY, blockDimZ}, sharedMemBytes};
    return trace_exit(&call, launch(stream_of(hStream), &call, f, shape, kernelParams));
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction f, void **kernelParams,
                          void **extra)
{
    TRACE_LAUNCH(cuLaunchKernelEx, f->name, config, f, kernelParams, extra);
    struct launch_shape shape = {{config->gridDimX, config->gridDimY, config->gridDimZ},
                                 {config->blockDimX, config->blockDimY, config->blockDimZ},
                                 config->sharedMemBytes};
    return trace_exit(&call, launch(stream_of(config->hStream), &call, f, shape, kernelParams));
}

/* A host function runs at once, since the copies before it have already been made. */
CUresult cuLaunchHostFunc(CUstream hStream, CUhostFn fn, void *userData)
{
    TRACE(cuLaunchHostFunc, hStream, fn, userData);
    fn(userData);
    return SUCCEED();
}

CUresult cuStreamAddCallback(CUstream hStream, CUstreamCallback callback, void *userData,
                             unsigned flags)
{
    TRACE(cuStreamAddCallback, hStream, callback, userData, flags);
    callback(hStream, CUDA_SUCCESS, userData);
    return SUCCEED();
}

CUresult cuStreamGetCtx(CUstream hStream, CUcontext *pctx)
{
    CUstream stream = stream_of(hStream);
    *pctx = stream ? stream->context : NULL;
    return *pctx ? CUDA_SUCCESS : cuCtxGetCurrent(pctx);
}

CUresult cuStreamSynchronize(CUstream hStream)
{
    TRACE(cuStreamSynchronize, hStream);
    stream_wait(stream_of(hStream));
    return SUCCEED();
}

CUresult cuStreamQuery(CUstream hStream)
{
    TRACE(cuStreamQuery, hStream);
    return trace_exit(&call, timeline_query(timeline_stream_end(stream_of(hStream))));
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream)
{
    TRACE(cuEventRecord, hEvent, hStream);
    hEvent->capture = stream_capture(stream_of(hStream));
    if (!hEvent->capture)
        hEvent->time = timeline_append(stream_of(hStream), 0, 0);
    announce_unstable(SANITIZER_CB_DOMAIN_EVENTS, SANITIZER_CBID_EVENTS_RECORD, NULL);
    return SUCCEED();
}

CUresult cuStreamWaitEvent(CUstream hStream, CUevent hEvent, unsigned Flags)
{
    TRACE(cuStreamWaitEvent, hStream, hEvent, Flags);
    if (hEvent->capture)
        stream_of(hStream)->capture = hEvent->capture;
    else
        timeline_append(stream_of(hStream), hEvent->time, 0);
    announce_unstable(SANITIZER_CB_DOMAIN_EVENTS, SANITIZER_CBID_EVENTS_STREAM_WAIT, NULL);
    return SUCCEED();
}

CUresult cuStreamBeginCapture(CUstream hStream, CUstreamCaptureMode mode)
{
    TRACE(cuStreamBeginCapture, hStream, mode);
    stream_of(hStream)->capture = graph_begin_capture();
    return SUCCEED();
}

CUresult cuStreamEndCapture(CUstream hStream, CUgraph *phGraph)
{
    TRACE(cuStreamEndCapture, hStream, phGraph);
    *phGraph = stream_of(hStream)->capture;
    graph_end_capture(*phGraph);
    return SUCCEED();
}

CUresult cuGraphUpload(CUgraphExec hGraphExec, CUstream hStream)
{
    TRACE(cuGraphUpload, hGraphExec, hStream);
    graph_run(hGraphExec, &call, true);
    return SUCCEED();
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream)
{
    TRACE(cuGraphLaunch, hGraphExec, hStream);
    call.stream = stream_of(hStream);
    graph_run(hGraphExec, &call, false);
    return SUCCEED();
}

static CUresult allocate_in_order(CUdeviceptr *address, size_t bytes, CUstream stream)
{
    CUgraph capture = stream_capture(stream_of(stream));
    CUresult result = block_allocate(address, bytes, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                     capture ? 0 : SANITIZER_CBID_RESOURCE_MEMORY_ALLOC_ASYNC);
    if (capture)
        graph_add(capture, CU_GRAPH_NODE_TYPE_MEM_ALLOC, (struct work){.target = *address});
    return result;
}

CUresult cuMemAllocAsync(CUdeviceptr *dptr, size_t bytesize, CUstream hStream)
{
    TRACE(cuMemAllocAsync, dptr, bytesize, hStream);
    return trace_exit(&call, allocate_in_order(dptr, bytesize, hStream));
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr *dptr, size_t bytesize, CUmemoryPool pool,
                                 CUstream hStream)
{
    TRACE(cuMemAllocFromPoolAsync, dptr, bytesize, pool, hStream);
    return trace_exit(&call, allocate_in_order(dptr, bytesize, hStream));
}

CUresult cuMemFreeAsync(CUdeviceptr dptr, CUstream hStream)
{
    TRACE(cuMemFreeAsync, dptr, hStream);
    CUgraph capture = stream_capture(stream_of(hStream));
    struct block block = block_at(dptr);
    if (capture) {
        graph_add(capture, CU_GRAPH_NODE_TYPE_MEM_FREE, (struct work){0});
    } else {
        block_release(dptr, SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC);
        announce_memory(SANITIZER_CBID_RESOURCE_MEMORY_FREE_ASYNC_DONE, block, 0);
    }
    return SUCCEED();
}
