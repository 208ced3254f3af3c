/*
 * Steady heat flow on a square plate whose top edge is held hot, by Jacobi iteration in CUDA.
 * usage: heat-cuda [CYCLES]
 */
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

constexpr int side = 512;
constexpr int sweeps_per_cycle = 25;
constexpr long default_cycles = 20;
constexpr int tile = 16;
constexpr size_t row_bytes = side * sizeof(float);
constexpr size_t plate_bytes = side * row_bytes;
constexpr float hot_edge = 100;

__global__ void jacobi(const float *old_plate, float *new_plate)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    int at = row * side + column;
    if (row > 0 && row < side - 1 && column > 0 && column < side - 1)
        new_plate[at] = 0.25f * (old_plate[at - 1] + old_plate[at + 1] + old_plate[at - side] +
                                 old_plate[at + side]);
}

__global__ void row_change(const float *old_plate, const float *new_plate, float *sums)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = 0;
    for (int at = row * side; at < (row + 1) * side; at++)
        sum += (new_plate[at] - old_plate[at]) * (new_plate[at] - old_plate[at]);
    sums[row] = sum;
}

struct Solver {
    float *plate;
    float *spare;
    float *row_sums;
};

static void check(cudaError_t status, const char *step)
{
    if (status != cudaSuccess) {
        std::fprintf(stderr, "heat-cuda: %s failed: %s\n", step, cudaGetErrorString(status));
        std::exit(EXIT_FAILURE);
    }
}

static float *allocate(size_t bytes)
{
    float *buffer;
    check(cudaMalloc(&buffer, bytes), "allocating");
    return buffer;
}

static Solver set_up()
{
    std::vector<float> start(side * side);
    std::fill_n(start.begin(), side, hot_edge);
    Solver solver;
    solver.plate = allocate(plate_bytes);
    solver.spare = allocate(plate_bytes);
    solver.row_sums = allocate(row_bytes);
    check(cudaMemcpy(solver.plate, start.data(), plate_bytes, cudaMemcpyHostToDevice),
          "uploading the plate");
    check(cudaMemcpy(solver.spare, solver.plate, plate_bytes, cudaMemcpyDeviceToDevice),
          "copying its edges");
    return solver;
}

static void relax(Solver &solver)
{
    jacobi<<<dim3(side / tile, side / tile), dim3(tile, tile)>>>(solver.plate, solver.spare);
    check(cudaGetLastError(), "relaxing");
    std::swap(solver.plate, solver.spare);
}

static double residual(const Solver &solver)
{
    std::vector<float> sums(side);
    row_change<<<side / tile, tile>>>(solver.spare, solver.plate, solver.row_sums);
    check(cudaMemcpy(sums.data(), solver.row_sums, row_bytes, cudaMemcpyDeviceToHost),
          "downloading the sums");
    return std::sqrt(std::accumulate(sums.begin(), sums.end(), 0.0));
}

static double solve(Solver &solver, long cycles)
{
    double change = 0;
    for (long cycle = 0; cycle < cycles; cycle++) {
        for (int sweep = 0; sweep < sweeps_per_cycle; sweep++)
            relax(solver);
        change = residual(solver);
    }
    check(cudaDeviceSynchronize(), "finishing");
    return change;
}

static void tear_down(const Solver &solver)
{
    for (float *buffer : {solver.plate, solver.spare, solver.row_sums})
        check(cudaFree(buffer), "releasing");
}

int main(int argc, char **argv)
{
    long cycles = argc > 1 ? std::strtol(argv[1], nullptr, 10) : default_cycles;
    Solver solver = set_up();
    double change = solve(solver, cycles);
    std::printf("residual after %ld sweeps: %.4f\n", cycles * sweeps_per_cycle, change);
    tear_down(solver);
    return EXIT_SUCCESS;
}
