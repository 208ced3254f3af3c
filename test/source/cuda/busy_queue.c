/*
 * Queues a minute of kernels of 100 ms, waits for some, and ends at once after one flush. Prints
 * how many had finished. Its argument says what comes before them.
 */
#include <gpucct/gpucct.h>

#include "test/standin/standin.h"

#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LONG_BLOCKS = 100000,
    QUEUED = 600,
    AWAITED = 8,
    BURST = 50000,
    MEDIUM_BLOCKS = 200,
    BACKLOG = 3000,
    /* More than a buffer holds. */
    FURTHER = 300,
};

static struct CUfunc_st short_kernel = {.name = "short"};
static struct CUfunc_st long_kernel = {.name = "long"};
static CUstream stream;
static CUgraphExec instance;

static void launch(CUfunction kernel, unsigned blocks)
{
    cuLaunchKernel(kernel, blocks, 1, 1, 1, 1, 1, 0, stream, NULL, NULL);
}

static void burst(void)
{
    for (int i = 0; i < BURST; i++)
        launch(&short_kernel, 1);
    cuStreamSynchronize(stream);
}

/* Short work has been queued for a while, and still is when the long work comes. */
static void backlog(CUevent halfway)
{
    for (int i = 0; i < BACKLOG + FURTHER; i++) {
        launch(&short_kernel, MEDIUM_BLOCKS);
        if (i == BACKLOG / 2)
            cuEventRecord(halfway, stream);
        if (i == BACKLOG) {
            cuEventSynchronize(halfway);
            gpucct_flush_times();
        }
    }
}

static void capture(void)
{
    CUgraph graph;
    cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    launch(&long_kernel, LONG_BLOCKS);
    cuStreamEndCapture(stream, &graph);
    cuGraphInstantiate(&instance, graph, 0);
}

int main(int count, char **arguments)
{
    const char *way = arguments[count - 1];
    CUcontext context;
    CUevent reached;
    if (cuInit(0) || cuDevicePrimaryCtxRetain(&context, 0) || cuCtxSetCurrent(context) ||
        cuStreamCreate(&stream, 0) || cuEventCreate(&reached, 0))
        return 1;
    if (strcmp(way, "graph") == 0)
        capture();
    /* A known path has been run, and timed, before the burst. */
    int burst_at = strcmp(way, "known") == 0;
    for (int i = 0; i < QUEUED; i++) {
        if (i == 0 && strcmp(way, "backlog") == 0)
            backlog(reached);
        else if (i == burst_at && strcmp(way, "cold") != 0)
            burst();
        if (instance)
            cuGraphLaunch(instance, stream);
        else
            launch(&long_kernel, LONG_BLOCKS);
        if (i + 1 == AWAITED)
            cuEventRecord(reached, stream);
    }
    cuEventSynchronize(reached);
    gpucct_flush_times();
    printf("%d\n", AWAITED);
    fflush(stdout);
    /* Not _exit, which would collect the times that are still held back. */
    syscall(SYS_exit_group, 0);
}
