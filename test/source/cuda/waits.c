/* A host that blocks, compiles, pauses or watches itself between its kernels. */
#include <gpucct/gpucct.h>

#include "cct/base/clock.h"

#include <cuda.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SMALL = 1024,
    LARGE = 1024 * 1024,
};

static char pageable[LARGE];
static const char *tick[4] = {"tick"};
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
    need(cuLaunchKernel((CUfunction)tick, 1, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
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

/* A kernel of 2 s runs throughout the one moment that is recorded. */
static void record_behind_work(void)
{
    need(cuLaunchKernel((CUfunction)tick, 2 * 1000 * 1000, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL));
    gpucct_resume();
    cct_sleep_ns(20 * CCT_NS_PER_MS);
    gpucct_pause();
    need(cuCtxSynchronize());
}

static void toggle(int number)
{
    static _Atomic unsigned turns;
    (void)number;
    (void)(turns++ % 2 ? gpucct_resume() : gpucct_pause());
}

static void *toggle_often(void *unused)
{
    for (int i = 0; i < 20000; i++)
        toggle(0);
    return unused;
}

static void work_between_signals(void)
{
    pthread_t other;
    need(sigaction(SIGALRM, &(struct sigaction){.sa_handler = toggle, .sa_flags = SA_RESTART},
                   NULL));
    ualarm(200, 200);
    need(pthread_create(&other, NULL, toggle_often, NULL));
    strcpy(pageable, ".version 8.0\n.target sm_80\n");
    for (int i = 0; i < 20000; i++) {
        need(cuMemAlloc(&memory, SMALL) || cuMemFree(memory));
        load();
    }
    need(pthread_join(other, NULL));
    ualarm(0, 0);
    puts("done");
}

int main(int argc, char **argv)
{
    CUcontext context;
    need(argc < 2);
    if (strcmp(argv[1], "behind") == 0)
        gpucct_pause();
    need(cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context));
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
    } else if (strcmp(argv[1], "behind") == 0) {
        record_behind_work();
    } else if (strcmp(argv[1], "signals") == 0) {
        work_between_signals();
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
