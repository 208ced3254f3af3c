/* Holds and copies memory in ways whose answers are known. Comments name the lines for the tests.
 */
#include <cuda.h>

#include <csignal>
#include <cstring>
#include <initializer_list>

static char host[4096];

static void *allocate(size_t bytes)
{
    void *memory = nullptr;
    cudaMalloc(&memory, bytes); // helper
    return memory;
}

/* GPU 0 peaks at 7000 and GPU 1 at 5000, but the process at 7500, with 2500 on GPU 0. */
static void peaks()
{
    void *kept, *early, *late, *other, *pinned, *refused;
    cudaMalloc(&kept, 1000);  // kept
    cudaMalloc(&early, 6000); // early
    cudaFree(early);
    cudaMalloc(&late, 1500); // late
    cudaSetDevice(1);
    cudaMalloc(&other, 5000);       // other
    cudaHostAlloc(&pinned, 300, 0); // pinned
    cudaFree(late);
    for (size_t bytes : {size_t(1) << 50, size_t(3) << 50})
        cudaMalloc(&refused, bytes);  // refused
    cudaMalloc(&refused, size_t(-8)); // negative
}

static void copies()
{
    void *pinned;
    void *grid = allocate(4096);     // grid
    void *halo = allocate(4096);     // halo
    cudaHostAlloc(&pinned, 4096, 0); // staging
    for (int i = 0; i < 5; i++)      // The same line copies from two allocations.
        cudaMemcpy(host, (char *)(i < 3 ? grid : halo) + 100, 10, cudaMemcpyDefault); // download
    cudaMemcpy(grid, pinned, 20, cudaMemcpyHostToDevice);                             // upload
    cudaMemcpy(halo, grid, 30, cudaMemcpyDeviceToDevice);                             // within

    CUarray array;
    CUDA_ARRAY_DESCRIPTOR shape = {100, 1, CU_AD_FORMAT_UNSIGNED_INT8, 1};
    cuArrayCreate(&array, &shape);    // array
    cuMemcpyHtoA(array, 0, host, 40); // to_array

    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemcpyAsync(pinned, halo, 50, cudaMemcpyDeviceToHost, stream); // captured
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&instance, graph, 0);
    for (int i = 0; i < 2; i++)
        cudaGraphLaunch(instance, stream); // replay
    cudaStreamSynchronize(stream);
}

int main(int argc, char **argv)
{
    std::strcmp(argv[1], "peaks") == 0 ? peaks() : copies();
    if (argc > 2)
        raise(SIGKILL);
}
