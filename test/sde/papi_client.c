/* Reads its own events through the real libpapi. Fails by its exit status. */
#include "test/api/client.h"

#include <nvtx3/nvToolsExt.h>
#include <papi.h>
#include <sde_lib.h>

#define EVENT(name) "sde:::gpucct::" name

enum {
    SMALL_STACK = 64 * 1024,
    LARGE_STACK = 4 * 1024 * 1024,
};

static int events = PAPI_NULL;
static long long values[40];

/* The list ends with NULL. */
static void add_events(const char *const *names)
{
    EXPECT(PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    EXPECT(events == PAPI_NULL || PAPI_stop(events, values) == PAPI_OK);
    events = PAPI_NULL;
    EXPECT(PAPI_create_eventset(&events) == PAPI_OK);
    for (; *names; names++)
        EXPECT(PAPI_add_named_event(events, *names) == PAPI_OK);
}

#define ADD(...) add_events((const char *const[]){__VA_ARGS__, NULL})
#define START(...) (ADD(__VA_ARGS__), EXPECT(PAPI_start(events) == PAPI_OK))

static void print_values(void)
{
    EXPECT(PAPI_read(events, values) == PAPI_OK);
    for (int i = 0; i < PAPI_num_events(events); i++)
        printf("%s%lld", i ? " " : "", values[i]);
    putchar('\n');
}

static long long first_value(void)
{
    EXPECT(PAPI_read(events, values) == PAPI_OK);
    return values[0];
}

FRAME static void solve(int depth)
{
    launch(1);
    if (depth > 1)
        solve(depth - 1);
    KEEP_FRAME();
}

static void named_early(void)
{
    START(EVENT("launches"), EVENT("launches.fn.solve"), EVENT("launches.kernel.tick"),
          EVENT("launches.range.step"), EVENT("copies.fn.solve"), EVENT("cells.fn.named_early"));
    nvtxRangePushA("step");
    solve(3);
    nvtxRangePop();
    launch(2);
    gpucct_metric_add(gpucct_context(), define_metric("cells", GPUCCT_SUM), 11);
    print_values();
    solve(4);
    print_values();
}

static void source_names(void)
{
    char name[GPUCCT_EVENT_NAME_SIZE];
    EXPECT(gpucct_event_name_of(GPUCCT_RANGE, "time step", "launches", name, sizeof name) == 0);
    START(name);
    print_values();
    nvtxRangePushA("time step");
    launch(2);
    print_values();
}

static void high_level(void)
{
    for (int step = 0; step < 2; step++) {
        EXPECT(PAPI_hl_region_begin("step") == PAPI_OK);
        solve(3);
        launch(1);
        EXPECT(PAPI_hl_region_end("step") == PAPI_OK);
        solve(5);
    }
}

static void *worker(void *name)
{
    static _Atomic int finished;
    char own[GPUCCT_EVENT_NAME_SIZE];
    for (volatile int i = 0; i < 2; i++)
        EXPECT(gpucct_event_name(GPUCCT_SELF, launch(100), "launches", own, sizeof own) == 0);
    if (finished++ == 0)
        memcpy(name, own, sizeof own);
    return NULL;
}

static void *read_meanwhile(void *done)
{
    for (long long last = 0; !*(_Atomic int *)done; last = values[0])
        EXPECT(first_value() >= last);
    return NULL;
}

static void threads(void)
{
    char name[GPUCCT_EVENT_NAME_SIZE];
    pthread_t reader;
    _Atomic int done = 0;
    START(EVENT("launches"), EVENT("launches.fn.worker"));
    pthread_create(&reader, NULL, read_meanwhile, (void *)&done);
    on_threads(4, SMALL_STACK, worker, name);
    done = 1;
    pthread_join(reader, NULL);
    print_values();
    START(name);
    print_values();
}

static gpucct_handle_t last_context;

/* 2^depth waits, each on a path of its own. */
FRAME static void branch(int depth)
{
    if (depth == 0) {
        OK(clFinish(queue));
        gpucct_parent(GPUCCT_SELF, gpucct_context(), &last_context);
        return;
    }
    branch(depth - 1);
    branch(depth - 1);
    KEEP_FRAME();
}

/* Its argument is a name from an earlier run, where this prints it. */
static void past_the_cap(void)
{
    char name[GPUCCT_EVENT_NAME_SIZE];
    int early = arguments[0] && strcmp(arguments[0], "early") == 0;
    if (arguments[0])
        snprintf(name, sizeof name, EVENT("%s"), arguments[1]);
    if (early)
        START(name);
    branch(11);
    if (!arguments[0]) {
        EXPECT(gpucct_event_name(GPUCCT_SELF, last_context, "syncs", name, sizeof name) == 0);
        puts(name + strlen(EVENT("")));
    }
    if (!early)
        START(name);
    print_values();
    EXPECT(gpucct_flush() == 0);
    print_values();
}

static void groups(void)
{
    char data[30] = "";
    START(EVENT("copy_bytes.bus"), EVENT("live_bytes.with_pinned"), EVENT("copy_bytes.busier_way"));
    cl_mem buffer = new_buffer(100);
    OK(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, 30, data, 0, NULL, NULL));
    OK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, 12, data, 0, NULL, NULL));
    print_values();
}

static void on_overflow(int set, void *address, long long vector, void *state)
{
    (void)set, (void)address, (void)vector, (void)state;
    EXPECT(gpucct_metric_add(gpucct_context(), 0, 1) == 0 && gpucct_flush() == -EDEADLK);
}

static void overflow(void)
{
    int code;
    EXPECT(define_metric("samples", GPUCCT_SUM) == 0);
    ADD(EVENT("launches.counter"), EVENT("alloc_bytes.counter"), EVENT("samples.fn.launch"));
    EXPECT(PAPI_event_name_to_code(EVENT("launches.counter"), &code) == PAPI_OK);
    EXPECT(PAPI_overflow(events, code, 10, 0, on_overflow) == PAPI_OK);
    EXPECT(PAPI_start(events) == PAPI_OK);
    launch(105);
    new_buffer(300);
    print_values();
    EXPECT(gpucct_papi_reset() == 0);
    launch(2);
    print_values();
}

static long long take(long long pointer)
{
    long long value = *(long long *)pointer;
    free((void *)pointer);
    return value;
}

static void enable(uint64_t extras)
{
    EXPECT(gpucct_papi_attach(
               &(gpucct_papi_options_t){sizeof(gpucct_papi_options_t), NULL, extras}) == 0);
}

static void durations(void)
{
    enable(GPUCCT_PAPI_DURATIONS);
    START(EVENT("kernel_ns.samples:CNT"), EVENT("kernel_ns.samples:MIN"),
          EVENT("kernel_ns.samples:MED"), EVENT("kernel_ns.samples:MAX"));
    for (int i = 0; i < 3; i++) {
        gpucct_handle_t call = launch((int[]){7, 5000, 3}[i]);
        OK(clFinish(queue));
        gpucct_flush_times();
        printf("%lld\n", first_value());
        long long least = take(values[1]);
        long long median = take(values[2]);
        long long most = take(values[3]);
        EXPECT(inclusive(call, "kernel_min_ns") <= least && least <= median && median <= most);
        EXPECT(i > 0 || most == inclusive(call, "kernel_max_ns"));
        EXPECT(gpucct_papi_reset() == 0);
    }
}

static void live_set(void)
{
    cl_mem buffers[5];
    gpucct_object_t object = {.size = sizeof object};
    cl_mem earlier = new_buffer(1);
    enable(GPUCCT_PAPI_ALLOCATIONS);
    START(EVENT("allocs.live"));
    for (volatile int i = 0; i < 5; i++)
        buffers[i] = new_buffer(10);
    OK(clReleaseMemObject(new_buffer(20)));
    OK(clReleaseMemObject(buffers[0]));
    OK(clReleaseMemObject(earlier));
    const cset_list_object_t *list = (const cset_list_object_t *)first_value();
    EXPECT(gpucct_object_find(buffers[1], &object) == 0);
    EXPECT(list && !list->next && list->count == 4 && *(uint64_t *)list->ptr == object.handle);
}

static void count_in_child(void)
{
    EXPECT(gpucct_flush() == 0);
    print_values();
    gpucct_metric_add(gpucct_context(), 0, 5);
    print_values();
}

static void forked(void)
{
    gpucct_metric_add(gpucct_context(), define_metric("cells", GPUCCT_SUM), 100);
    launch(3);
    START(EVENT("launches.kernel.tick"), EVENT("cells"));
    in_child(count_in_child);
    print_values();
}

static papi_handle_t init_as_host(const char *library)
{
    (void)library;
    return papi_sde_init("host");
}

static void host_table(void)
{
    papi_sde_fptr_struct_t table = {0};
    gpucct_papi_options_t options = {.size = sizeof options, .table = &table};
    launch(2);
    EXPECT(gpucct_papi_attach(&options) == -ENOTSUP);
    POPULATE_SDE_FPTR_STRUCT(table);
    table.init = init_as_host;
    EXPECT(gpucct_papi_attach(&options) == 0);
    START("sde:::host::launches", "sde:::host::launches.fn.solve", EVENT("launches.fn.solve"));
    solve(4);
    print_values();
}

static int descriptions;

static int count_description(papi_handle_t library, const char *name, const char *description)
{
    descriptions++;
    return papi_sde_describe_counter(library, name, description);
}

static papi_handle_t init_wrapped(const char *library)
{
    return papi_sde_init(library);
}

static void wrapped_table(void)
{
    papi_sde_fptr_struct_t table = {0};
    POPULATE_SDE_FPTR_STRUCT(table);
    table.init = init_wrapped;
    table.describe_counter = count_description;
    EXPECT(gpucct_papi_attach(&(gpucct_papi_options_t){sizeof(gpucct_papi_options_t), &table, 0}) ==
           0);
    START(EVENT("launches.kernel.tick"), EVENT("launches.fn.solve"));
    solve(4);
    print_values();
    EXPECT(descriptions > 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {SCENARIO(named_early),
                                                SCENARIO(high_level),
                                                SCENARIO(threads),
                                                SCENARIO(past_the_cap),
                                                SCENARIO(groups),
                                                SCENARIO(overflow),
                                                SCENARIO(durations),
                                                SCENARIO(live_set),
                                                SCENARIO(forked),
                                                SCENARIO(host_table),
                                                SCENARIO(wrapped_table),
                                                SCENARIO(source_names),
                                                {0}};
    return argc > 1 ? run_scenario(argv, scenarios) : EXIT_FAILURE;
}
