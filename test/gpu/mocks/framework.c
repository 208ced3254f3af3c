/*
 * Takes the place of the programs ../frameworks/NAME_steps.py, with their options and output.
 * Its faults show only under gpucct: extra_launch, empty_trace and crash.
 */
#include "test/gpu/mocks/mock.h"

#include <inttypes.h>
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>

enum {
    STEPS = 50,
    BYTES = 1000,
};

static struct CUfunc_st advance = {.name = "advance"};

static bool commits(const char *fault)
{
    return getenv("GPUCCT_OUTPUT") && mock_has(fault);
}

static void make_steps(const char *name, CUdeviceptr device)
{
    static char host[BYTES];
    nvtxRangeId_t range = nvtxRangeStartA(name);
    for (int step = 0; step < STEPS; step++) {
        cuMemcpyHtoD(device, host, BYTES);
        mock_launch(&advance);
        cuMemcpy((uintptr_t)host, device, BYTES);
    }
    if (commits("extra_launch"))
        mock_launch(&advance);
    cuCtxSynchronize();
    nvtxRangeEnd(range);
}

static void write_trace(const char *path)
{
    static const char *const events[][2] = {
        {"gpu_memcpy", "Memcpy HtoD"}, {"kernel", "advance"}, {"gpu_memcpy", "Memcpy DtoH"}};
    FILE *file = fopen(path, "w");
    fputs("{\"traceEvents\": [{}", file);
    for (int i = 0; i < 3 * STEPS && !commits("empty_trace"); i++)
        fprintf(file,
                ", {\"cat\": \"%s\", \"name\": \"%s\", \"dur\": %" PRIu64
                ", \"args\": {\"correlation\": %d, \"bytes\": %d}}",
                events[i % 3][0], events[i % 3][1], KERNEL_NS(1) / 1000, i, BYTES);
    fputs("]}\n", file);
    fclose(file);
}

int main(int argc, char **argv)
{
    CUcontext context;
    CUdeviceptr device;
    if (commits("crash") || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
        cuCtxSetCurrent(context) || cuMemAlloc(&device, BYTES))
        return 77;
    make_steps("traced", device);
    make_steps("afterwards", device);
    if (argc > 2 && strcmp(argv[argc - 2], "--trace") == 0)
        write_trace(argv[argc - 1]);
    /* The times are made up, so that the table of overheads is known. */
    if (strcmp(argv[argc - 1], "--time") == 0)
        printf("eager %d\n", getenv("GPUCCT_OUTPUT") ? 2200 : 1000 + 1000 * !!getenv("PROBE"));
    else
        printf("steps %d\nbytes %d\ngraph_copy_bytes 0\nresult 1\n", 2 * STEPS, BYTES);
    return 0;
}
