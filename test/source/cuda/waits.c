/* A host that blocks, compiles, pauses or watches itself between its kernels. */
#include <gpucct/gpucct.h>

#include "cct/base/clock.h"

#include <cuda.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SMALL = 1024,
    LARGE = 1024 * 1024,
};

static char pageable[LARGE];
static void *pinned;
static CUdeviceptr memory;

static void need(int status)
{
    if (status != 0)
        abort();
}

#define CALL(name, call)                                                                           \
    static void name(void)                                                                         \
    {                                                                                              \
        need(call);                                                                                \
    }

CALL(blocks_in_wait, cuCtxSynchronize())
CALL(blocks_in_read, cuMemcpyDtoH(pinned, memory, SMALL))
CALL(blocks_in_write, cuMemcpyHtoD(memory, pageable, SMALL))
CALL(blocks_in_pageable_read, cuMemcpyDtoHAsync(pageable, memory, SMALL, NULL))
CALL(blocks_in_large_pageable_write, cuMemcpyHtoDAsync(memory, pageable, LARGE, NULL))
CALL(returns_from_small_pageable_write, cuMemcpyHtoDAsync(memory, pageable, SMALL, NULL))
CALL(returns_from_pinned_read, cuMemcpyDtoHAsync(pinned, memory, LARGE, NULL))
CALL(returns_from_pinned_write, cuMemcpyHtoDAsync(memory, pinned, LARGE, NULL))
CALL(returns_from_copy_within, cuMemcpyDtoD(memory, memory + SMALL, SMALL))
CALL(returns_from_fill, cuMemsetD8(memory, 0, SMALL))

/* The device is idle when it returns. */
static void launch(void)
{
    static const char *function[4] = {"tick"};
    need(cuLaunchKernel((CUfunction)function, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    cct_sleep_ns(20 * CCT_NS_PER_MS);
}

#define NVRTC(name, ...) need(((int (*)())dlsym(nvrtc, "nvrtc" #name))(__VA_ARGS__))

static void compile(void *nvrtc)
{
    void *program;
    NVRTC(CreateProgram, &program, "__global__ void tock() {}", NULL, 0, NULL, NULL);
    NVRTC(CompileProgram, program, 0, NULL);
    NVRTC(GetPTX, program, pageable);
    NVRTC(DestroyProgram, &program);
}

static void load(void)
{
    CUmodule module;
    need(cuModuleLoadData(&module, pageable));
    need(cuModuleUnload(module));
}

static int64_t total(const char *metric)
{
    int64_t value = 0;
    need(gpucct_inclusive(GPUCCT_SELF, GPUCCT_ROOT, metric, &value));
    return value;
}

static void print_once_there_are(int64_t gaps)
{
    for (int naps = 0; total("gpu_gaps") < gaps && naps < 1000; naps++)
        cct_sleep_ns(20 * CCT_NS_PER_MS);
    cct_sleep_ns(20 * CCT_NS_PER_MS);
    printf("%" PRId64 " %" PRId64 "\n", total("gpu_busy_ns"), total("gpu_gaps"));
}

int main(int argc, char **argv)
{
    CUcontext context;
    need(argc < 2 || cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) ||
         cuCtxSetCurrent(context));
    launch();
    if (strcmp(argv[1], "copies") == 0) {
        need(cuMemAllocHost(&pinned, LARGE) || cuMemAlloc(&memory, LARGE));
        void (*const calls[])(void) = {blocks_in_read,
                                       blocks_in_write,
                                       blocks_in_pageable_read,
                                       blocks_in_large_pageable_write,
                                       returns_from_small_pageable_write,
                                       returns_from_pinned_read,
                                       returns_from_pinned_write,
                                       returns_from_copy_within,
                                       returns_from_fill,
                                       blocks_in_wait};
        for (size_t i = 0; i < sizeof calls / sizeof *calls; i++)
            calls[i]();
    } else if (strcmp(argv[1], "compile") == 0) {
        compile(dlopen(argv[2], RTLD_NOW));
        load();
    } else if (strcmp(argv[1], "pause") == 0) {
        launch();
        gpucct_pause();
        launch();
        gpucct_resume();
        launch();
    } else {
        launch();
        need(gpucct_flush());
        print_once_there_are(0);
        launch();
        print_once_there_are(2);
    }
    launch();
    return 0;
}
