/* An OpenCL program with one scenario for each argument, whose counts the tests know. */
#include "cct/base/clock.h"
#include "test/support/programs/opencl_setup.h"

#include <string.h>

#define NO_EVENTS 0, NULL, NULL

static const size_t origin[3];
static char host[4096];

static void do_nothing(void *unused)
{
    (void)unused;
}

static void kernels(void)
{
    const char *source = "kernel void bump(global int *x) { x[get_global_id(0)]++; }";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "bump", NULL);
    cl_mem buffer = new_buffer(64);
    OK(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    for (int i = 0; i < 30; i++)
        OK(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){16}, NULL, NO_EVENTS));
    cl_event event;
    OK(clEnqueueTask(queue, kernel, 0, NULL, &event));
    OK(clWaitForEvents(1, &event));
    OK(clReleaseEvent(event));
    OK(clEnqueueNativeKernel(queue, do_nothing, NULL, 0, 0, NULL, NULL, NO_EVENTS));
    EXPECT(clEnqueueNDRangeKernel(queue, kernel, 9, NULL, &(size_t){1}, NULL, NO_EVENTS) !=
           CL_SUCCESS);
}

static void sizes(void)
{
    const char *source = "kernel void flat(void) {} kernel void cube(void) {}";
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    OK(clBuildProgram(program, 1, &device, "", NULL, NULL));
    cl_kernel flat = clCreateKernel(program, "flat", NULL);
    for (int i = 0; i < 4; i++)
        OK(clEnqueueNDRangeKernel(queue, flat, 1, NULL, &(size_t){4}, i ? &(size_t){4} : NULL,
                                  NO_EVENTS));
    cl_kernel cube = clCreateKernel(program, "cube", NULL);
    OK(clEnqueueNDRangeKernel(queue, cube, 3, NULL, (size_t[]){8, 3, 2}, (size_t[]){4, 1, 1},
                              NO_EVENTS));
    /* Only the tests' layer takes these. */
    clEnqueueNDRangeKernel(queue, cube, 2, (size_t[]){1, 1}, (size_t[]){(size_t)1 << 33U, 2},
                           (size_t[]){3, 1}, NO_EVENTS);
}

/* What the program does here is no compiling. */
static void notified(cl_program program, void *took_ns)
{
    (void)program;
    *(uint64_t *)took_ns = cct_now_ns() - *(uint64_t *)took_ns;
    cct_sleep_ns(100 * CCT_NS_PER_MS);
}

/* Prints how long the first build took to notify. */
static void programs(void)
{
    const char *sources[] = {"kernel void nothing(void) {}", "no program"};
    cl_program made[3];
    for (int i = 0; i < 3; i++)
        made[i] = clCreateProgramWithSource(context, 1, &sources[i / 2], NULL, NULL);
    uint64_t took_ns = cct_now_ns();
    OK(clBuildProgram(made[0], 0, NULL, "", notified, &took_ns));
    printf("%lu\n", (unsigned long)took_ns);
    OK(clCompileProgram(made[1], 1, &device, "", 0, NULL, NULL, NULL, NULL));
    cl_int status = 1;
    EXPECT(clLinkProgram(context, 0, NULL, "", 1, &made[1], NULL, NULL, &status) && !status);
    EXPECT(clBuildProgram(made[2], 0, NULL, "", NULL, NULL) == CL_BUILD_PROGRAM_FAILURE);
    const unsigned char *binary = (const unsigned char *)sources[1];
    clCreateProgramWithBinary(context, 1, &device, &(size_t){0}, &binary, NULL, &status);
    EXPECT(status == CL_INVALID_VALUE);
}

/* One line fails in two ways. The tests' layer has a code of its own for the last. */
static void errors(void)
{
    cl_mem buffer = new_buffer(8);
    for (int i = 0; i < 3; i++)
        clEnqueueReadBuffer(queue, i ? buffer : NULL, CL_TRUE, 0, 9, host, NO_EVENTS);
    cl_int status;
    EXPECT(!clCreateBuffer(context, 0, 0, NULL, &status) && status == CL_INVALID_BUFFER_SIZE);
    EXPECT(!clSVMAlloc(context, 0, 0, 0));
    clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 9999, 1, host, NO_EVENTS);
}

/* Each sort of call that can block. */
static void blocking(void)
{
    cl_mem buffer = new_buffer(64);
    void *shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 64, 0);
    cl_bool blocks = getenv("BLOCKS") != NULL;
    OK(clEnqueueWriteBuffer(queue, buffer, blocks, 0, 64, host, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, buffer, blocks, 0, 64, host, NO_EVENTS));
    EXPECT(clEnqueueMapBuffer(queue, buffer, blocks, CL_MAP_READ, 0, 64, NO_EVENTS, NULL));
    OK(clEnqueueSVMMemcpy(queue, blocks, shared, host, 64, NO_EVENTS));
    OK(clEnqueueSVMMap(queue, blocks, CL_MAP_READ, shared, 64, NO_EVENTS));
}

/* A buffer on the second device, one on a part of it, and one for both devices. */
static void contexts(void)
{
    cl_platform_id platform;
    cl_device_id devices[2];
    cl_device_id part;
    OK(clGetPlatformIDs(1, &platform, NULL));
    OK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, NULL));
    const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
    OK(clCreateSubDevices(devices[1], one, 1, &part, NULL));
    OK(clReleaseMemObject(new_buffer(1000)));
    context = clCreateContext(NULL, 1, &devices[1], NULL, NULL, NULL);
    new_buffer(200);
    context = clCreateContext(NULL, 1, &part, NULL, NULL, NULL);
    new_buffer(30);
    context = clCreateContext(NULL, 2, devices, NULL, NULL, NULL);
    new_buffer(4);
}

/* Four launches, of which the second and the fourth follow one that ran. */
static void chains(void)
{
    for (int i = 0; i < 5; i++)
        EXPECT((clEnqueueNativeKernel(queue, i == 2 ? NULL : do_nothing, NULL, 0, 0, NULL, NULL,
                                      NO_EVENTS) == CL_SUCCESS) == (i != 2));
}

static void buffers(void)
{
    const size_t region[] = {8, 3, 2};
    cl_mem a = new_buffer(1024);
    cl_mem b = new_buffer(1024);
    OK(clEnqueueWriteBuffer(queue, a, CL_TRUE, 0, 100, host, NO_EVENTS));
    OK(clEnqueueReadBuffer(queue, a, CL_TRUE, 0, 200, host, NO_EVENTS));
    OK(clEnqueueCopyBuffer(queue, a, b, 0, 0, 300, NO_EVENTS));
    OK(clEnqueueWriteBufferRect(queue, a, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host,
                                NO_EVENTS));
    OK(clEnqueueReadBufferRect(queue, a, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host,
                               NO_EVENTS));
    OK(clEnqueueCopyBufferRect(queue, a, b, origin, origin, region, 0, 0, 0, 0, NO_EVENTS));
    OK(clEnqueueFillBuffer(queue, a, host, 4, 0, 400, NO_EVENTS));
    void *mapped = clEnqueueMapBuffer(queue, a, CL_TRUE, CL_MAP_READ, 0, 500, NO_EVENTS, NULL);
    OK(clEnqueueUnmapMemObject(queue, a, mapped, NO_EVENTS));
    OK(clEnqueueMigrateMemObjects(queue, 1, &b, 0, NO_EVENTS));
    EXPECT(clEnqueueReadBufferRect(queue, a, CL_TRUE, origin, origin, NULL, 0, 0, 0, 0, host,
                                   NO_EVENTS) != CL_SUCCESS);
}

static void images(void)
{
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const cl_image_desc shape = {
        .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
    const size_t region[] = {3, 2, 1};
    cl_mem a = clCreateImage(context, 0, &format, &shape, NULL, NULL);
    cl_mem b = clCreateImage2D(context, 0, &format, 8, 8, 0, NULL, NULL);
    cl_mem buffer = new_buffer(256);
    EXPECT(clCreateImage3D(context, 0, &format, 2, 2, 2, 0, 0, NULL, NULL));
    OK(clEnqueueWriteImage(queue, a, CL_TRUE, origin, region, 0, 0, host, NO_EVENTS));
    OK(clEnqueueReadImage(queue, a, CL_TRUE, origin, region, 0, 0, host, NO_EVENTS));
    OK(clEnqueueCopyImage(queue, a, b, origin, origin, region, NO_EVENTS));
    OK(clEnqueueCopyImageToBuffer(queue, a, buffer, origin, region, 0, NO_EVENTS));
    OK(clEnqueueCopyBufferToImage(queue, buffer, b, 0, origin, region, NO_EVENTS));
    OK(clEnqueueFillImage(queue, a, host, origin, region, NO_EVENTS));
    size_t pitch;
    cl_int status;
    void *mapped = clEnqueueMapImage(queue, a, CL_TRUE, CL_MAP_READ, origin, region, &pitch, NULL,
                                     NO_EVENTS, &status);
    OK(status);
    OK(clEnqueueUnmapMemObject(queue, a, mapped, NO_EVENTS));
}

static void svm(void)
{
    char *a = clSVMAlloc(context, CL_MEM_READ_WRITE, 1024, 0);
    void *b = clSVMAlloc(context, CL_MEM_READ_WRITE, 2048, 0);
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, a + 16, host, 10, NO_EVENTS));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, host, a, 20, NO_EVENTS));
    OK(clEnqueueSVMMemcpy(queue, CL_TRUE, b, a, 40, NO_EVENTS));
    OK(clEnqueueSVMMemFill(queue, a, host, 4, 80, NO_EVENTS));
    OK(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ, a, 160, NO_EVENTS));
    OK(clEnqueueSVMUnmap(queue, a, NO_EVENTS));
    OK(clFinish(queue));
    OK(clReleaseMemObject(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 1024, a, NULL)));
    clSVMFree(context, a);
    OK(clEnqueueSVMFree(queue, 1, &b, NULL, NULL, NO_EVENTS));
}

static void last_release(cl_mem object)
{
    OK(clReleaseMemObject(object));
}

static void references(void)
{
    cl_mem whole = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4096, host, NULL);
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                    &(cl_buffer_region){0, 128}, NULL);
    OK(clRetainMemObject(whole));
    OK(clReleaseMemObject(whole));
    last_release(whole);
    OK(clReleaseMemObject(part));
    EXPECT(clCreateBufferWithProperties(context, NULL, 0, 100, NULL, NULL));
    EXPECT(!clCreateBuffer(context, 0, 0, NULL, NULL));
}

static void describe_queue(cl_command_queue described)
{
    cl_command_queue_properties flags;
    cl_queue_properties list[8] = {0};
    size_t size = 0;
    cl_event event;
    cl_ulong time;
    OK(clGetCommandQueueInfo(described, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL));
    cl_int listed =
        clGetCommandQueueInfo(described, CL_QUEUE_PROPERTIES_ARRAY, sizeof list, list, &size);
    OK(clEnqueueWriteBuffer(described, new_buffer(8), CL_TRUE, 0, 8, host, 0, NULL, &event));
    cl_int timed =
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL);
    printf("flags %lu; list %d, %zu bytes, %lu %lu; times %d\n", (unsigned long)flags, listed, size,
           (unsigned long)list[0], (unsigned long)list[1], timed);
    OK(clReleaseEvent(event));
}

static void queues(void)
{
    const cl_bitfield flags[] = {0, CL_QUEUE_PROFILING_ENABLE,
                                 CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE};
    describe_queue(queue);
    for (int i = 0; i < 3; i++) {
        cl_queue_properties list[] = {CL_QUEUE_PROPERTIES, flags[i], 0};
        describe_queue(clCreateCommandQueue(context, device, flags[i], NULL));
        describe_queue(clCreateCommandQueueWithProperties(context, device, list, NULL));
    }
}

/* Leaves with a command that can never start. */
static void blocked(void)
{
    cl_event never = clCreateUserEvent(context, NULL);
    OK(clEnqueueFillBuffer(queue, new_buffer(8), host, 4, 0, 8, 1, &never, NULL));
    exit(EXIT_SUCCESS);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {{"kernels", kernels},       {"buffers", buffers},
                                                {"images", images},         {"svm", svm},
                                                {"references", references}, {"queues", queues},
                                                {"blocked", blocked},       {"chains", chains},
                                                {"sizes", sizes},           {"programs", programs},
                                                {"errors", errors},         {"blocking", blocking},
                                                {"contexts", contexts},     {0}};
    open_device();
    if (argc == 2)
        find_scenario(scenarios, argv[1])->run();
    OK(clFinish(queue));
    return EXIT_SUCCESS;
}
