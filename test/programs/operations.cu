/* A CUDA program with one scenario for each argument, whose counts the tests know. */
#include <cuda.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#define STEP __attribute__((noinline))

__global__ void axpy(float *x)
{
    x[threadIdx.x] += 1;
}

namespace physics
{
template <typename T, int N> __global__ void advect(T *x)
{
    x[threadIdx.x] *= N;
}
} // namespace physics

static float *device;
static float host[1024];

static void expect(cudaError_t status, cudaError_t wanted = cudaSuccess)
{
    if (status != wanted) {
        std::fprintf(stderr, "got CUDA error %d, not %d\n", status, wanted);
        std::exit(1);
    }
}

/* Begins like a CUDA function, and is the program's own. */
STEP void cudaMallocLogged(float **pointer, size_t bytes)
{
    expect(cudaMalloc(pointer, bytes));
}

STEP void relax(int sweeps)
{
    for (int sweep = 0; sweep < sweeps; sweep++)
        axpy<<<2, 32>>>(device);
    expect(cudaGetLastError());
}

STEP void launches()
{
    relax(120);
    physics::advect<float, 3><<<7, 32>>>(device);
    void *arguments[] = {&device};
    expect(cudaLaunchKernel(axpy, 5, 32, arguments));
    expect(cudaDeviceSynchronize());
}

STEP void copies()
{
    cudaStream_t stream;
    expect(cudaStreamCreate(&stream));
    expect(cudaMemcpy(device, host, 400, cudaMemcpyHostToDevice));
    expect(cudaMemcpyAsync(device, host, 40, cudaMemcpyHostToDevice, stream));
    expect(cudaMemcpy2D(device, 64, host, 32, 20, 3, cudaMemcpyHostToDevice));
    expect(cudaMemcpy(host, device, 300, cudaMemcpyDeviceToHost));
    expect(cudaMemcpy(device + 512, device, 200, cudaMemcpyDeviceToDevice));
    expect(cudaMemcpyPeer(device + 512, 0, device, 0, 90));
    expect(cudaMemsetAsync(device, 0, 1000, stream));
    expect(cudaStreamSynchronize(stream));
}

STEP void unified_copies()
{
    expect(cudaMemcpy(device + 100, host, 1, cudaMemcpyDefault));
    expect(cudaMemcpy(host, device + 1023, 2, cudaMemcpyDefault));
    expect(cudaMemcpy(device + 512, device, 4, cudaMemcpyDefault));
    expect(cudaMemcpy(host + 512, host, 8, cudaMemcpyDefault));
}

STEP void memory()
{
    float *managed, *pitched, *pinned, *leaked;
    size_t pitch;
    expect(cudaMallocManaged(&managed, 10000));
    expect(cudaMallocPitch(&pitched, &pitch, 100, 4));
    expect(cudaMallocHost(&pinned, 777));
    expect(cudaFree(managed));
    expect(cudaMalloc(&leaked, 500));
    expect(cudaFree(pitched));
    expect(cudaFreeHost(pinned));
    expect(cudaFree(nullptr));
}

STEP void failures()
{
    float *huge;
    expect(cudaMalloc(&huge, size_t(1) << 50), cudaErrorMemoryAllocation);
    axpy<<<1, 4096>>>(device);
    expect(cudaGetLastError(), cudaErrorInvalidValue);
}

STEP void driver_calls()
{
    expect(cudaError_t(cuMemcpyHtoD(CUdeviceptr(device), host, 16)));
}

#if CUDA_VERSION >= 13000
STEP void batch()
{
    CUdeviceptr to[] = {CUdeviceptr(device), CUdeviceptr(device + 64), CUdeviceptr(device + 128)};
    CUdeviceptr from[] = {CUdeviceptr(host), CUdeviceptr(host), CUdeviceptr(host)};
    size_t sizes[] = {10, 20, 30}, first = 0;
    CUmemcpyAttributes attributes = {};
    attributes.srcAccessOrder = CU_MEMCPY_SRC_ACCESS_ORDER_STREAM;
    cudaStream_t stream;
    expect(cudaStreamCreate(&stream));
    expect(cudaError_t(cuMemcpyBatchAsync(to, from, sizes, 3, &attributes, &first, 1, stream)));
}
#endif

STEP void graph()
{
    cudaStream_t stream;
    cudaGraph_t captured;
    cudaGraphExec_t replay;
    expect(cudaStreamCreate(&stream));
    expect(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    axpy<<<3, 32, 0, stream>>>(device);
    expect(cudaMemsetAsync(device, 0, 64, stream));
    expect(cudaStreamEndCapture(stream, &captured));
    expect(cudaGraphInstantiate(&replay, captured, 0));
    for (int i = 0; i < 10; i++)
        expect(cudaGraphLaunch(replay, stream));
}

STEP void threads()
{
    std::vector<std::thread> workers;
    for (int i = 0; i < 4; i++)
        workers.emplace_back(relax, 5000);
    for (std::thread &worker : workers)
        worker.join();
}

STEP void fork_child()
{
    pid_t child = fork();
    if (child == 0)
        std::exit(0);
    int status;
    waitpid(child, &status, 0);
    expect(cudaError_t(status));
}

/* Lets a test look at the profile of a program that is still running. */
STEP void wait_for_input()
{
    std::puts("waiting");
    std::fflush(stdout);
    std::getchar();
}

int main(int argc, char **argv)
{
    const struct {
        std::string name;
        void (*run)();
    } scenarios[] = {
        {"launches", launches},
        {"copies", copies},
        {"unified", unified_copies},
        {"memory", memory},
        {"failures", failures},
        {"driver", driver_calls},
#if CUDA_VERSION >= 13000
        {"batch", batch},
#endif
        {"graph", graph},
        {"threads", threads},
        {"fork", fork_child},
        {"wait", wait_for_input},
        {"unwaited", [] { relax(10); }},
        {"reset", [] { expect(cudaDeviceReset()); }},
        {"kill", [] { std::raise(SIGKILL); }},
    };
    cudaMallocLogged(&device, sizeof host);
    for (int i = 1; i < argc; i++) {
        for (const auto &scenario : scenarios) {
            if (scenario.name == argv[i])
                scenario.run();
        }
    }
    std::puts("done");
    return 0;
}
