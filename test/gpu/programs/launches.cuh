/* Scenarios that launch kernels and wait for them. */
#include <chrono>
#include <dlfcn.h>
#include <string>
#include <thread>
#include <vector>

namespace physics
{
template <typename T, int N> __global__ void advect(T *x)
{
    x[threadIdx.x] *= N;
}
} // namespace physics

/* namesake.cu has another. */
static __global__ void scale(float *x)
{
    x[threadIdx.x] *= 2;
}

void launch_namesake(float *x);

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

STEP void launch_forms()
{
    void *arguments[] = {&device};
    cudaLaunchConfig_t configuration = {dim3(2, 3), dim3(8, 4), 256, new_stream()};
    cudaEvent_t event;
    expect(cudaEventCreate(&event));
    expect(cudaLaunchKernelExC(&configuration, (void *)axpy, arguments));
    expect(cudaLaunchCooperativeKernel((void *)axpy, 1, 32, arguments, 0, configuration.stream));
    expect(cuLaunchHostFunc(
        configuration.stream, [](void *) {}, nullptr));
    expect(cudaEventRecord(event, configuration.stream));
    expect(cudaEventSynchronize(event));
    expect(cudaStreamSynchronize(0));
}

STEP void failures()
{
    float *huge;
    expect(cudaMalloc(&huge, size_t(1) << 50), false);
    axpy<<<1, 4096>>>(device);
    expect(cudaGetLastError(), false);
}

STEP void namesakes()
{
    for (int i = 0; i < 3; i++)
        scale<<<4, 32>>>(device);
    launch_namesake(device);
    expect(cudaDeviceSynchronize());
}

/* Loaded here, so that the program builds where the toolkit has no cuBLAS. */
STEP void blas()
{
    void *library =
        dlopen(("libcublas.so." + std::to_string(CUDA_VERSION / 1000)).c_str(), RTLD_NOW);
    if (!library) {
        std::fprintf(stderr, "%s\n", dlerror());
        std::exit(SKIPPED);
    }
    auto create = (int (*)(void **))dlsym(library, "cublasCreate_v2");
    auto saxpy = (int (*)(void *, int, const float *, const float *, int, float *, int))dlsym(
        library, "cublasSaxpy_v2");
    void *handle;
    float alpha = 2;
    expect(create(&handle));
    for (int i = 0; i < 4; i++)
        expect(saxpy(handle, 256, &alpha, device, 1, device + 512, 1));
    expect(cudaDeviceSynchronize());
}

STEP void many_grids()
{
    for (int blocks = 1; blocks <= 1000; blocks++)
        axpy<<<blocks, 32>>>(device);
}

STEP void threads()
{
    std::vector<std::thread> workers;
    for (int i = 0; i < 4; i++)
        workers.emplace_back(relax, 5000);
    for (std::thread &worker : workers)
        worker.join();
}

/* Prints the nanoseconds that each launch of a launch-bound loop takes. */
STEP void timed_loop()
{
    const int count = 100000;
    relax(1000);
    expect(cudaDeviceSynchronize());
    auto start = std::chrono::steady_clock::now();
    relax(count);
    expect(cudaDeviceSynchronize());
    std::chrono::duration<double, std::nano> taken = std::chrono::steady_clock::now() - start;
    std::printf("%.0f\n", taken.count() / count);
}
