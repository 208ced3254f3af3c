/*
 * Each kind of waste that gpucct finds, beside a clean twin that does the same work.
 * usage: faults-cuda [--clean] [FAULT...]      without a FAULT, all of them
 */
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

constexpr int CELLS = 1 << 20;
constexpr size_t FIELD_BYTES = CELLS * sizeof(float);
constexpr int STEPS = 1000;
constexpr int THREADS = 256;
/* Enough blocks that a kernel is not tiny. */
constexpr int BLOCKS = 64;

static bool clean;
static float *field;

__global__ void smooth(float *cells, int count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        for (int pass = 0; pass < 64; pass++)
            cells[i] = 0.5f * cells[i] + 1;
}

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        std::fprintf(stderr, "faults-cuda: %s\n", cudaGetErrorString(status));
        std::exit(EXIT_FAILURE);
    }
}

static void tiny_copies()
{
    std::vector<float> halo(STEPS);
    if (clean)
        check(cudaMemcpy(halo.data(), field, STEPS * sizeof(float), cudaMemcpyDeviceToHost));
    for (int i = 0; !clean && i < STEPS; i++)
        check(cudaMemcpy(&halo[i], field + i, sizeof(float), cudaMemcpyDeviceToHost));
}

static void pageable_copies()
{
    std::vector<float> pageable(CELLS);
    float *input = pageable.data();
    if (clean)
        check(cudaHostAlloc(&input, FIELD_BYTES, cudaHostAllocDefault));
    for (int frame = 0; frame < 10; frame++)
        check(cudaMemcpy(field, input, FIELD_BYTES, cudaMemcpyHostToDevice));
    if (clean)
        check(cudaFreeHost(input));
}

static void churn()
{
    float *scratch = nullptr;
    for (int step = 0; step < STEPS; step++) {
        if (!clean || step == 0)
            check(cudaMalloc(&scratch, FIELD_BYTES / 16));
        smooth<<<BLOCKS, THREADS>>>(field, CELLS);
        if (!clean || step == STEPS - 1)
            check(cudaFree(scratch));
    }
}

static void wait_after_launch()
{
    for (int step = 0; step < STEPS; step++) {
        smooth<<<BLOCKS, THREADS>>>(field, CELLS);
        if (!clean || step == STEPS - 1)
            check(cudaDeviceSynchronize());
    }
}

static void tiny_kernels()
{
    constexpr int STAGES = 50;
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t stages;
    check(cudaStreamCreate(&stream));
    if (clean)
        check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int stage = 0; stage < (clean ? STAGES : STEPS); stage++)
        smooth<<<1, THREADS, 0, stream>>>(field, THREADS);
    if (clean) {
        check(cudaStreamEndCapture(stream, &graph));
        check(cudaGraphInstantiate(&stages, graph, 0));
        for (int replay = 0; replay < STEPS / STAGES; replay++)
            check(cudaGraphLaunch(stages, stream));
    }
    check(cudaStreamSynchronize(stream));
}

static void leak()
{
    float *snapshots[8];
    for (float *&snapshot : snapshots)
        check(cudaMalloc(&snapshot, FIELD_BYTES));
    for (int i = 0; i < (clean ? 8 : 1); i++)
        check(cudaFree(snapshots[i]));
}

/* Shows under mpirun. */
static void imbalance()
{
    const char *rank = std::getenv("OMPI_COMM_WORLD_RANK");
    int tiles = !clean && rank && std::atoi(rank) == 1 ? STEPS : STEPS / 4;
    for (int tile = 0; tile < tiles; tile++)
        smooth<<<BLOCKS, THREADS>>>(field, CELLS);
}

/* Asks for a petabyte. */
static void out_of_memory()
{
    float *refined = nullptr;
    if (cudaMalloc(&refined, clean ? FIELD_BYTES : FIELD_BYTES << 28) != cudaSuccess)
        std::puts(cudaGetErrorString(cudaGetLastError()));
    check(cudaFree(refined));
}

#define FAULT(name)                                                                                \
    {                                                                                              \
#name, name                                                                                \
    }

static const struct {
    const char *name;
    void (*run)();
} faults[] = {FAULT(tiny_copies),       FAULT(pageable_copies), FAULT(churn),
              FAULT(wait_after_launch), FAULT(tiny_kernels),    FAULT(leak),
              FAULT(imbalance),         FAULT(out_of_memory)};

int main(int argc, char **argv)
{
    clean = argc > 1 && std::strcmp(argv[1], "--clean") == 0;
    int named = argc - 1 - clean;
    int found = 0;
    check(cudaMalloc(&field, FIELD_BYTES));
    for (const auto &fault : faults) {
        bool wanted = named == 0;
        for (int i = 1; i < argc; i++)
            wanted |= std::strcmp(argv[i], fault.name) == 0;
        if (wanted)
            fault.run();
        found += wanted;
    }
    check(cudaDeviceSynchronize());
    check(cudaFree(field));
    if (found < named)
        std::fputs("faults-cuda: the source lists the faults' names\n", stderr);
    return found < named ? EXIT_FAILURE : EXIT_SUCCESS;
}
