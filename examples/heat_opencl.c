/*
 * Steady heat flow on a square plate whose top edge is held hot, by Jacobi iteration in OpenCL.
 * usage: heat-opencl [CYCLES]
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 512,
    SWEEPS_PER_CYCLE = 25,
    DEFAULT_CYCLES = 20,
};

#define ROW_BYTES (SIDE * sizeof(float))
#define PLATE_BYTES (SIDE * ROW_BYTES)
#define HOT_EDGE 100.0F

static const char source[] =
    "kernel void jacobi(global const float *old, global float *new, int side) {\n"
    "    int at = (get_global_id(1) + 1) * side + get_global_id(0) + 1;\n"
    "    new[at] = 0.25f * (old[at - 1] + old[at + 1] + old[at - side] + old[at + side]);\n"
    "}\n"
    "kernel void row_change(global const float *old, global const float *new, int side,\n"
    "                       global float *sums) {\n"
    "    int row = get_global_id(0);\n"
    "    float sum = 0;\n"
    "    for (int at = row * side; at < (row + 1) * side; at++)\n"
    "        sum += (new[at] - old[at]) * (new[at] - old[at]);\n"
    "    sums[row] = sum;\n"
    "}\n";

struct solver {
    cl_context context;
    cl_command_queue queue;
    cl_kernel jacobi;
    cl_kernel row_change;
    cl_mem plate;
    cl_mem spare;
    cl_mem row_sums;
};

static void check(cl_int status, const char *step)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "heat-opencl: %s failed with OpenCL error %d\n", step, status);
        exit(EXIT_FAILURE);
    }
}

static void open_device(struct solver *solver)
{
    cl_platform_id platform;
    cl_device_id device;
    char name[256] = "";
    cl_int status;
    check(clGetPlatformIDs(1, &platform, NULL), "finding a platform");
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "finding a device");
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
    printf("OpenCL platform: %s\n", name);
    solver->context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "making a context");
    solver->queue = clCreateCommandQueue(solver->context, device, 0, &status);
    check(status, "making a queue");

    const char *text = source;
    cl_program program = clCreateProgramWithSource(solver->context, 1, &text, NULL, &status);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL), "building the kernels");
    solver->jacobi = clCreateKernel(program, "jacobi", &status);
    solver->row_change = clCreateKernel(program, "row_change", &status);
    check(status, "finding the kernels");
    clReleaseProgram(program);
}

static cl_mem allocate(const struct solver *solver, size_t bytes)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(solver->context, CL_MEM_READ_WRITE, bytes, NULL, &status);
    check(status, "allocating");
    return buffer;
}

static void set_up(struct solver *solver)
{
    static float start[SIDE * SIDE];
    for (int column = 0; column < SIDE; column++)
        start[column] = HOT_EDGE;
    solver->plate = allocate(solver, PLATE_BYTES);
    solver->spare = allocate(solver, PLATE_BYTES);
    solver->row_sums = allocate(solver, ROW_BYTES);
    check(clEnqueueWriteBuffer(solver->queue, solver->plate, CL_TRUE, 0, PLATE_BYTES, start, 0,
                               NULL, NULL),
          "uploading the plate");
    check(clEnqueueCopyBuffer(solver->queue, solver->plate, solver->spare, 0, 0, PLATE_BYTES, 0,
                              NULL, NULL),
          "copying its edges");
}

static void pass_plates(const struct solver *solver, cl_kernel kernel)
{
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &solver->plate);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &solver->spare);
    clSetKernelArg(kernel, 2, sizeof(cl_int), &(cl_int){SIDE});
}

static void relax(struct solver *solver)
{
    static const size_t interior[] = {SIDE - 2, SIDE - 2};
    pass_plates(solver, solver->jacobi);
    check(clEnqueueNDRangeKernel(solver->queue, solver->jacobi, 2, NULL, interior, NULL, 0, NULL,
                                 NULL),
          "relaxing");
    cl_mem newer = solver->spare;
    solver->spare = solver->plate;
    solver->plate = newer;
}

static double residual(const struct solver *solver)
{
    float sums[SIDE];
    pass_plates(solver, solver->row_change);
    clSetKernelArg(solver->row_change, 3, sizeof(cl_mem), &solver->row_sums);
    check(clEnqueueNDRangeKernel(solver->queue, solver->row_change, 1, NULL, &(size_t){SIDE}, NULL,
                                 0, NULL, NULL),
          "measuring the change");
    check(clEnqueueReadBuffer(solver->queue, solver->row_sums, CL_TRUE, 0, ROW_BYTES, sums, 0, NULL,
                              NULL),
          "downloading the sums");
    double total = 0;
    for (int row = 0; row < SIDE; row++)
        total += sums[row];
    return sqrt(total);
}

static double solve(struct solver *solver, long cycles)
{
    double change = 0;
    for (long cycle = 0; cycle < cycles; cycle++) {
        for (int sweep = 0; sweep < SWEEPS_PER_CYCLE; sweep++)
            relax(solver);
        change = residual(solver);
    }
    check(clFinish(solver->queue), "finishing");
    return change;
}

static void tear_down(const struct solver *solver)
{
    cl_mem buffers[] = {solver->plate, solver->spare, solver->row_sums};
    for (int i = 0; i < 3; i++)
        clReleaseMemObject(buffers[i]);
    clReleaseKernel(solver->jacobi);
    clReleaseKernel(solver->row_change);
    clReleaseCommandQueue(solver->queue);
    clReleaseContext(solver->context);
}

int main(int argc, char **argv)
{
    long cycles = argc > 1 ? strtol(argv[1], NULL, 10) : DEFAULT_CYCLES;
    struct solver solver;
    open_device(&solver);
    set_up(&solver);
    double change = solve(&solver, cycles);
    printf("residual after %ld sweeps: %.4f\n", cycles * SWEEPS_PER_CYCLE, change);
    tear_down(&solver);
    return EXIT_SUCCESS;
}
