/* Scenarios that capture, build and replay graphs. */

STEP void replay(cudaGraph_t graph, cudaStream_t stream, int times)
{
    cudaGraphExec_t instance;
    expect(cudaGraphInstantiate(&instance, graph, 0));
    expect(cuGraphUpload(instance, stream));
    for (int i = 0; i < times; i++)
        expect(cudaGraphLaunch(instance, stream));
    expect(cuGraphExecDestroy(instance));
    expect(cuStreamSynchronize(stream));
}

/* The capture spreads to a second stream, while a third runs a kernel at once. */
STEP cudaGraph_t capture(cudaStream_t stream)
{
    cudaStream_t branch = new_stream(), outside = new_stream();
    cudaEvent_t event;
    cudaGraph_t graph;
    void *pinned, *scratch;
    expect(cudaEventCreate(&event));
    expect(cuMemAllocHost(&pinned, 100));
    expect(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    axpy<<<3, 32, 0, stream>>>(device);
    expect(cudaEventRecord(event, stream));
    expect(cudaStreamWaitEvent(branch, event));
    expect(cuMemsetD2D32Async(address(device), 512, 0, 8, 2, branch));
    expect(cudaMemcpyAsync(device, pinned, 100, cudaMemcpyHostToDevice, branch));
    physics::advect<float, 3><<<1, 32, 0, outside>>>(device + 512);
    expect(cudaEventRecord(event, branch));
    expect(cudaStreamWaitEvent(stream, event));
    expect(cudaMallocAsync(&scratch, 5000, stream));
    expect(cudaFreeAsync(scratch, stream));
    expect(cudaStreamEndCapture(stream, &graph));
    expect(cudaMemsetAsync(device, 0, 7, branch));
    return graph;
}

STEP void graph()
{
    replay(capture(cudaStreamPerThread), new_stream(), 10);
}

STEP cudaGraph_t build_kernel()
{
    cudaGraph_t graph;
    cudaGraphNode_t node;
    void *arguments[] = {&device};
    cudaKernelNodeParams kernel = {(void *)axpy, dim3(4), dim3(32), 0, arguments};
    expect(cuGraphCreate(&graph, 0));
    expect(cudaGraphAddKernelNode(&node, graph, nullptr, 0, &kernel));
    return graph;
}

STEP void add_fill(cudaGraph_t graph)
{
    cudaGraphNode_t node;
    cudaMemsetParams fill = {device + 512, 0, 1, 4, 25, 1};
    expect(cudaGraphAddMemsetNode(&node, graph, nullptr, 0, &fill));
}

/* One node is replayed from two instances, a clone, and a parent that outlives them all. */
STEP void graph_family()
{
    cudaStream_t stream = new_stream();
    cudaGraph_t original = build_kernel(), clone, parent;
    cudaGraphNode_t child;
    replay(original, stream, 1);
    replay(original, stream, 2);
    expect(cuGraphClone(&clone, original));
    expect(cuGraphDestroy(original));
    add_fill(clone);
    replay(clone, stream, 4);
    expect(cuGraphCreate(&parent, 0));
    expect(cuGraphAddChildGraphNode(&child, parent, nullptr, 0, clone));
    expect(cuGraphDestroy(clone));
    replay(parent, stream, 8);
}
