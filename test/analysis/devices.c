/*
 * Uses the stand-in's devices as its arguments say, in their order. A number makes that device
 * current, allocates 1,000 bytes on it, and launches a kernel that takes $BLOCKS microseconds.
 */
#include "test/standin/standin.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void use(CUdevice device)
{
    static struct CUfunc_st kernel = {.name = "axpy"};
    const char *chosen = getenv("BLOCKS");
    unsigned blocks = chosen ? (unsigned)atoi(chosen) : 1;
    CUcontext context;
    CUdeviceptr memory;
    cuDevicePrimaryCtxRetain(&context, device);
    cuCtxSetCurrent(context);
    cuMemAlloc(&memory, 1000);
    cuLaunchKernel(&kernel, blocks, 1, 1, 1, 1, 1, 0, NULL, NULL, NULL);
    cuCtxSynchronize();
}

/* These two name device 1, and need no context there. */
static void use_pool(void)
{
    CUmemoryPool pool;
    CUdeviceptr memory;
    cuMemPoolCreate(&pool, &(CUmemPoolProps){.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                             .location = {CU_MEM_LOCATION_TYPE_DEVICE, 1}});
    cuMemAllocFromPoolAsync(&memory, 500, pool, NULL);
}

static void create_memory(void)
{
    CUmemGenericAllocationHandle handle;
    cuMemCreate(&handle, 2 << 20,
                &(CUmemAllocationProp){.type = CU_MEM_ALLOCATION_TYPE_PINNED,
                                       .location = {CU_MEM_LOCATION_TYPE_DEVICE, 1}},
                0);
}

static void churn(void)
{
    CUdeviceptr memory;
    for (int i = 0; i < 10; i++) {
        cuMemAlloc(&memory, 100);
        cuMemFree(memory);
    }
}

int main(int argc, char **argv)
{
    cuInit(0);
    for (char **word = argv + 1; word < argv + argc; word++) {
        if (strcmp(*word, "pool") == 0)
            use_pool();
        else if (strcmp(*word, "create") == 0)
            create_memory();
        else if (strcmp(*word, "churn") == 0)
            churn();
        else if (strcmp(*word, "refused") == 0)
            cuMemAlloc(&(CUdeviceptr){0}, (size_t)1 << 50U);
        else if (strcmp(*word, "block") == 0 || strcmp(*word, "unblock") == 0)
            standin_block_queries(**word == 'b');
        else if (strcmp(*word, "kill") == 0)
            raise(SIGKILL);
        else if (strcmp(*word, "fork") != 0)
            use(atoi(*word));
        else if (fork() > 0)
            return wait(NULL) < 0;
    }
    return 0;
}
