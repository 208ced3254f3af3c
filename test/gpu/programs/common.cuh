/* What the scenarios share. Each is valid on a real GPU and on the stand-in. */
#include <cuda.h>

#include <cstdio>
#include <cstdlib>

/* The exit status of a scenario that this machine cannot run. */
#define SKIPPED 77

/* Keeps a function, and its last call, on the stack. */
#define STEP __attribute__((noinline, optimize("no-optimize-sibling-calls")))

__global__ void axpy(float *x)
{
    x[threadIdx.x] += 1;
}

static float *device;
static float host[1024];

static void expect(int status, bool succeeds = true)
{
    if ((status == 0) != succeeds) {
        std::fprintf(stderr, "a CUDA call gave %d, and should %s\n", status,
                     succeeds ? "have succeeded" : "have failed");
        std::exit(1);
    }
}

static CUdeviceptr address(const void *pointer)
{
    return CUdeviceptr(pointer);
}

static cudaStream_t new_stream()
{
    cudaStream_t stream;
    expect(cudaStreamCreate(&stream));
    return stream;
}
