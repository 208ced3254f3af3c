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

/* A size for which a real driver has been seen to use two kernels. */
static const size_t odd_size = (1 << 20) + 4;

static char *transfer_memory()
{
    char *memory;
    expect(cudaMalloc(&memory, 2 * odd_size + 60));
    return memory;
}

STEP cudaGraph_t capture_transfers(char *memory, size_t size)
{
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    expect(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
    expect(cuMemsetD8Async(address(memory), 0, size / 2, stream));
    expect(cuMemcpyDtoDAsync(address(memory + odd_size + 60), address(memory), size, stream));
    axpy<<<1, 32, 0, stream>>>(device);
    expect(cudaStreamEndCapture(stream, &graph));
    return graph;
}

/* The driver may carry out these copies and fills as kernels. The child is there twice. */
STEP void graph_transfers()
{
    cudaGraph_t graph = capture_transfers(transfer_memory(), odd_size), parent;
    cudaGraphNode_t first, second;
    replay(graph, new_stream(), 8);
    expect(cuGraphCreate(&parent, 0));
    expect(cuGraphAddChildGraphNode(&first, parent, nullptr, 0, graph));
    expect(cuGraphAddChildGraphNode(&second, parent, &first, 1, graph));
    replay(parent, new_stream(), 1);
}

static CUDA_MEMCPY3D copy_within(char *memory, size_t size)
{
    CUDA_MEMCPY3D copy = {};
    copy.srcMemoryType = copy.dstMemoryType = CU_MEMORYTYPE_DEVICE;
    copy.srcDevice = address(memory);
    copy.dstDevice = address(memory + odd_size + 60);
    copy.WidthInBytes = size;
    copy.Height = copy.Depth = 1;
    return copy;
}

/* Each replay has the sizes of its own moment, although all the records may come at the end. */
STEP void graph_changes()
{
    char *memory = transfer_memory();
    cudaStream_t stream = new_stream();
    CUcontext context;
    CUgraph graph;
    CUgraphNode copier, filler;
    CUgraphExec changed, unchanged;
    CUDA_MEMCPY3D copy = copy_within(memory, 4);
    CUDA_MEMSET_NODE_PARAMS fill = {address(memory), 0, 0, 2, 50, 1};
    expect(cuCtxGetCurrent(&context));
    expect(cuGraphCreate(&graph, 0));
    expect(cuGraphAddMemcpyNode(&copier, graph, nullptr, 0, &copy, context));
    expect(cuGraphAddMemsetNode(&filler, graph, &copier, 1, &fill, context));
    copy.WidthInBytes = 100;
    expect(cuGraphMemcpyNodeSetParams(copier, &copy));
    expect(cuGraphInstantiate(&changed, graph, 0));
    expect(cuGraphInstantiate(&unchanged, graph, 0));
    for (int i = 0; i < 3; i++) {
        expect(cuGraphLaunch(changed, stream));
        copy.WidthInBytes *= 10;
        fill.width *= 10;
        expect(cuGraphExecMemcpyNodeSetParams(changed, copier, &copy, context));
        expect(cuGraphExecMemsetNodeSetParams(changed, filler, &fill, context));
    }
    expect(cuGraphLaunch(unchanged, stream));
    expect(cuStreamSynchronize(stream));
}

STEP void graph_update()
{
    char *memory = transfer_memory();
    cudaStream_t stream = new_stream();
    CUgraphExec instance = nullptr;
    for (size_t size = 1000; size <= 100000; size *= 10) {
        CUgraphExecUpdateResultInfo result;
        CUgraph graph = capture_transfers(memory, size);
        expect(instance ? cuGraphExecUpdate(instance, graph, &result)
                        : cuGraphInstantiate(&instance, graph, 0));
        expect(cuGraphDestroy(graph));
        expect(cuGraphLaunch(instance, stream));
    }
    expect(cuStreamSynchronize(stream));
}

STEP void graph_new_child()
{
    char *memory = transfer_memory();
    CUgraph parent;
    CUgraphNode child;
    CUgraphExec instance;
    expect(cuGraphCreate(&parent, 0));
    expect(cuGraphAddChildGraphNode(&child, parent, nullptr, 0, capture_transfers(memory, 100)));
    expect(cuGraphInstantiate(&instance, parent, 0));
    expect(cuGraphLaunch(instance, nullptr));
    expect(cuGraphExecChildGraphNodeSetParams(instance, child, capture_transfers(memory, 2000)));
    expect(cuGraphLaunch(instance, nullptr));
    expect(cudaDeviceSynchronize());
}

STEP CUgraph parent_of(CUgraph child)
{
    CUgraph parent;
    CUgraphNode node;
    expect(cuGraphCreate(&parent, 0));
    expect(cuGraphAddChildGraphNode(&node, parent, nullptr, 0, child));
    return parent;
}

STEP CUgraph nested_transfers(char *memory, size_t size, int depth)
{
    return depth ? parent_of(nested_transfers(memory, size, depth - 1))
                 : capture_transfers(memory, size);
}

STEP void update_nested(int depth)
{
    char *memory = transfer_memory();
    CUgraphExec instance;
    CUgraphExecUpdateResultInfo result;
    expect(cuGraphInstantiate(&instance, nested_transfers(memory, 100, depth), 0));
    expect(cuGraphLaunch(instance, nullptr));
    expect(cuGraphExecUpdate(instance, nested_transfers(memory, 20000, depth), &result));
    expect(cuGraphLaunch(instance, nullptr));
    expect(cudaDeviceSynchronize());
}

STEP void graph_grandchild()
{
    replay(nested_transfers(transfer_memory(), 100, 2), new_stream(), 2);
}

/* Two paths' fills get one size, which is all that their records may then have. */
STEP void graph_equal_fills()
{
    CUcontext context;
    CUgraph graph;
    CUgraphNode first, second;
    CUgraphExec instance;
    CUDA_MEMSET_NODE_PARAMS fill = {address(transfer_memory()), 0, 0, 1, 100, 1};
    expect(cuCtxGetCurrent(&context));
    expect(cuGraphCreate(&graph, 0));
    expect(cuGraphAddMemsetNode(&first, graph, nullptr, 0, &fill, context));
    expect(cuGraphAddMemsetNode(&second, graph, &first, 1, &fill, context));
    expect(cuGraphInstantiate(&instance, graph, 0));
    fill.width = 50000;
    expect(cuGraphExecMemsetNodeSetParams(instance, first, &fill, context));
    expect(cuGraphExecMemsetNodeSetParams(instance, second, &fill, context));
    expect(cuGraphLaunch(instance, nullptr));
    expect(cudaDeviceSynchronize());
}

/* The program's own, although one of the driver's has this name. */
extern "C" __global__ void memset32()
{
}

STEP void graph_any_node()
{
#if CUDA_VERSION >= 13000
    CUgraph graph;
    CUgraphNode node;
    CUgraphExec instance;
    CUgraphNodeParams parameters = {};
    parameters.type = CU_GRAPH_NODE_TYPE_MEMCPY;
    parameters.memcpy.copyParams = copy_within(transfer_memory(), 300);
    expect(cuCtxGetCurrent(&parameters.memcpy.copyCtx));
    CUgraphNodeParams launch = {};
    launch.type = CU_GRAPH_NODE_TYPE_KERNEL;
    launch.kernel = {nullptr, 1, 1, 1, 1, 1, 1};
    expect(cudaGetFuncBySymbol(&launch.kernel.func, (const void *)memset32));
    expect(cuGraphCreate(&graph, 0));
    expect(cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &launch));
    expect(cuGraphAddNode(&node, graph, nullptr, nullptr, 0, &parameters));
    expect(cuGraphInstantiate(&instance, graph, 0));
    expect(cuGraphLaunch(instance, nullptr));
    parameters.memcpy.copyParams.WidthInBytes = 4000;
    expect(cuGraphExecNodeSetParams(instance, node, &parameters));
    expect(cuGraphLaunch(instance, nullptr));
    expect(cudaDeviceSynchronize());
#else
    std::fputs("it needs CUDA 13\n", stderr);
    std::exit(SKIPPED);
#endif
}
