/*
 * Each kind of waste that gpucct finds in OpenCL, beside a clean twin that does the same work.
 * usage: faults-opencl [--clean] [FAULT...]      without a FAULT, all of them
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    CELLS = 1 << 20,
    TILE = 1 << 12,
    STEPS = 200,
    SNAPSHOTS = 8,
};

#define FIELD_BYTES (CELLS * sizeof(float))

static const char source[] = "kernel void smooth(global float *cells) {\n"
                             "    int at = get_global_id(0);\n"
                             "    cells[at] = 0.5f * cells[at] + 1;\n"
                             "}\n";

static bool clean;
static cl_context context;
static cl_command_queue queue;
static cl_kernel smooth;
static cl_mem field;

static void check(cl_int status)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "faults-opencl: OpenCL error %d\n", status);
        exit(EXIT_FAILURE);
    }
}

static void open_device(void)
{
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    const char *text = source;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    smooth = clCreateKernel(program, "smooth", &status);
    check(status);
    clReleaseProgram(program);
}

static void launch(size_t cells)
{
    check(clEnqueueNDRangeKernel(queue, smooth, 1, NULL, &cells, NULL, 0, NULL, NULL));
}

static void tiny_copies(void)
{
    float halo[STEPS];
    size_t piece = clean ? sizeof halo : sizeof *halo;
    for (size_t at = 0; at < sizeof halo; at += piece)
        check(clEnqueueReadBuffer(queue, field, CL_TRUE, at, piece, (char *)halo + at, 0, NULL,
                                  NULL));
}

static void churn(void)
{
    cl_mem scratch = NULL;
    for (int step = 0; step < STEPS; step++) {
        if (!clean || step == 0)
            scratch = clCreateBuffer(context, CL_MEM_READ_WRITE, FIELD_BYTES / 16, NULL, NULL);
        check(clEnqueueCopyBuffer(queue, field, scratch, 0, 0, FIELD_BYTES / 16, 0, NULL, NULL));
        if (!clean || step == STEPS - 1)
            check(clReleaseMemObject(scratch));
    }
    check(clFinish(queue));
}

static void wait_after_launch(void)
{
    for (int step = 0; step < STEPS; step++) {
        launch(TILE);
        if (!clean || step == STEPS - 1)
            check(clFinish(queue));
    }
}

static void tiny_kernels(void)
{
    for (size_t cell = 0; cell < TILE; cell += clean ? TILE : 1)
        launch(clean ? TILE : 1);
    check(clFinish(queue));
}

static void leak(void)
{
    cl_mem snapshots[SNAPSHOTS];
    for (int i = 0; i < SNAPSHOTS; i++)
        snapshots[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, FIELD_BYTES, NULL, NULL);
    for (int i = 0; i < (clean ? SNAPSHOTS : 1); i++)
        check(clReleaseMemObject(snapshots[i]));
}

/* Shows under mpirun. */
static void imbalance(void)
{
    const char *rank = getenv("OMPI_COMM_WORLD_RANK");
    int sweeps = !clean && rank && strcmp(rank, "1") == 0 ? STEPS : STEPS / 20;
    for (int sweep = 0; sweep < sweeps; sweep++)
        launch(CELLS);
    check(clFinish(queue));
}

/* Asks for a petabyte. */
static void out_of_memory(void)
{
    size_t bytes = clean ? FIELD_BYTES : FIELD_BYTES << 28U;
    cl_mem refined = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, NULL);
    if (refined)
        check(clReleaseMemObject(refined));
    else
        puts("out of memory");
}

static const struct {
    const char *name;
    void (*run)(void);
} faults[] = {
    {"tiny_copies", tiny_copies},     {"churn", churn}, {"wait_after_launch", wait_after_launch},
    {"tiny_kernels", tiny_kernels},   {"leak", leak},   {"imbalance", imbalance},
    {"out_of_memory", out_of_memory},
};

int main(int argc, char **argv)
{
    clean = argc > 1 && strcmp(argv[1], "--clean") == 0;
    int named = argc - 1 - clean;
    int found = 0;
    open_device();
    field = clCreateBuffer(context, CL_MEM_READ_WRITE, FIELD_BYTES, NULL, NULL);
    check(clEnqueueFillBuffer(queue, field, &(float){0}, sizeof(float), 0, FIELD_BYTES, 0, NULL,
                              NULL));
    check(clSetKernelArg(smooth, 0, sizeof(cl_mem), &field));
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) {
        bool wanted = named == 0;
        for (int word = 1; word < argc; word++)
            wanted |= strcmp(argv[word], faults[i].name) == 0;
        if (wanted)
            faults[i].run();
        found += wanted;
    }
    check(clFinish(queue));
    check(clReleaseMemObject(field));
    if (found < named)
        fputs("faults-opencl: the source lists the faults' names\n", stderr);
    return found < named ? EXIT_FAILURE : EXIT_SUCCESS;
}
