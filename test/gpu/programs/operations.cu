/* A CUDA program that runs the scenario that each argument names. ../expected has their trees. */
#include "common.cuh"

#include "launches.cuh"

#include "graphs.cuh"
#include "memory.cuh"
#include "transfers.cuh"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <sys/wait.h>
#include <unistd.h>

/* Begins like a CUDA function, and is the program's own. */
STEP void cudaMallocLogged(float **pointer, size_t bytes)
{
    expect(cudaMalloc(pointer, bytes));
}

/* A replay belongs to the ranges of its launch, and not to those of its capture. */
STEP void ranges()
{
    nvtxRangePushA("building");
    cudaGraph_t built = build_kernel();
    nvtxRangePop();
    nvtxRangePushA("step");
    relax(2);
    replay(built, new_stream(), 3);
    nvtxRangePop();
    relax(1);
    expect(cudaDeviceSynchronize());
}

STEP void fork_child()
{
    pid_t child = fork();
    if (child == 0)
        std::exit(0);
    int status;
    waitpid(child, &status, 0);
    expect(status);
}

/* Lets a test look at the profile of a program that is still running. */
STEP void wait_for_input()
{
    std::puts("waiting");
    std::fflush(stdout);
    std::getchar();
}

static void (*at_exit)() = [] {};

#define SCENARIO(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }

static const struct scenario {
    const char *name;
    void (*run)();
} scenarios[] = {
    SCENARIO(launches),
    SCENARIO(launch_forms),
    SCENARIO(failures),
    SCENARIO(namesakes),
    SCENARIO(blas),
    SCENARIO(many_grids),
    SCENARIO(threads),
    SCENARIO(timed_loop),
    SCENARIO(copies),
    SCENARIO(unified_copies),
    SCENARIO(driver_transfers),
    SCENARIO(batches),
    SCENARIO(two_devices),
    SCENARIO(memory),
    SCENARIO(pools),
    SCENARIO(distant_pools),
    SCENARIO(released_contexts),
    SCENARIO(virtual_memory),
    SCENARIO(retained_memory),
    SCENARIO(migrations),
    SCENARIO(reset_memory),
    SCENARIO(graph),
    SCENARIO(graph_family),
    SCENARIO(graph_transfers),
    SCENARIO(graph_changes),
    SCENARIO(graph_update),
    SCENARIO(graph_new_child),
    SCENARIO(graph_grandchild),
    SCENARIO(graph_equal_fills),
    SCENARIO(graph_any_node),
    SCENARIO(ranges),
    {"graph_updated_child", [] { update_nested(1); }},
    {"graph_updated_grandchild", [] { update_nested(2); }},
    {"graph_at_exit", [] { at_exit = graph; }},
    {"fork", fork_child},
    {"wait", wait_for_input},
    {"unwaited", [] { relax(10); }},
    {"reset", [] { expect(cudaDeviceReset()); }},
    {"kill", [] { std::raise(SIGKILL); }},
};

int main(int argc, char **argv)
{
    /* Between CUDA's start and its first operation, so that it runs after a tool's handler. */
    expect(cudaSetDevice(0));
    std::atexit([] { at_exit(); });
    cudaMallocLogged(&device, sizeof host);
    for (int i = 1; i < argc; i++) {
        auto found = std::find_if(std::begin(scenarios), std::end(scenarios), [&](scenario each) {
            return std::strcmp(each.name, argv[i]) == 0;
        });
        if (found == std::end(scenarios)) {
            std::fprintf(stderr, "there is no scenario %s\n", argv[i]);
            return 2;
        }
        found->run();
    }
    std::puts("done");
    return 0;
}
