/*
 * Times all that gpucct does for one CUPTI launch (entry, exit and record) beside one unw_backtrace
 * of that stack, and on two threads beside one. It plays CUPTI's part itself, and takes off the
 * time that the same calls and buffers take with a tool that does nothing. No GPU is involved.
 */
#include <gpucct/gpucct.h>

#include "cct/base/clock.h"
#include "test/bench/peers.h"
#include "test/bench/rounds.h"
#include "test/bench/routes.h"
#include "test/standin/cupti_activity.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    ROUNDS = 101,
    BUFFER_SIZE = 1024 * 1024,
    LAUNCHES_IN_ROUND = BUFFER_SIZE / LARGEST_RECORD,
    STACK_DEPTH = 32,
    HOT_PATHS = 64,
    THREADS = 2,
};

enum method {
    NOTHING,
    GPUCCT,
    BACKTRACE,
    METHODS,
    DEPTH,
};

struct launcher {
    unsigned index;
    enum method method;
    CUpti_CallbackFunc callback;
    CUpti_BuffersCallbackCompleteFunc receive;
    int depth;
    uint32_t launches;
    uint32_t ids[LAUNCHES_IN_ROUND];
    /* A moment after each call, at which its kernel starts. So each ends a gap. */
    uint64_t wall_ns[LAUNCHES_IN_ROUND];
    /* By how many threads launch. */
    double times[THREADS][METHODS][ROUNDS];
};

static const char kernel_name[] = "_ZN6solver13relax_stencilIdLi3EEEvPT_PKS1_ii";
static CUcontext cuda_context;
static _Atomic uint32_t last_id;
static pthread_barrier_t barrier;
static uint32_t paths;
static _Thread_local struct launcher *self;

static void ignore_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *data)
{
    (void)unused, (void)domain, (void)id, (void)data;
}

static void ignore_records(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                           size_t used)
{
    (void)context, (void)stream, (void)size;
    CUpti_Activity *record = NULL;
    while (cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS)
        continue;
    free(buffer);
}

static int launch(const struct hop *rest, int size)
{
    (void)rest;
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData data = {.functionParams = &(cuLaunchKernel_params){0},
                               .functionReturnValue = &result,
                               .symbolName = kernel_name,
                               .context = cuda_context,
                               .correlationId = ++last_id};
    self->ids[self->launches] = data.correlationId;
    self->callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &data);
    if (self->method >= BACKTRACE)
        self->depth = depth_by_backtrace();
    data.callbackSite = CUPTI_API_EXIT;
    self->callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, &data);
    self->wall_ns[self->launches++] = cct_clock_ns(CLOCK_REALTIME);
    return size;
}

/* Gives the CPU time. Writing the records is left out of it. */
__attribute__((noinline)) static double time_round(const struct routes *routes, enum method method)
{
    self->method = method;
    self->callback = method == GPUCCT ? standin_subscriber() : ignore_call;
    self->receive = method == GPUCCT ? standin_buffer_receiver() : ignore_records;
    /* While CUPTI holds one of its buffers, gpucct waits for this round's records. */
    uint8_t *held = NULL;
    if (method == GPUCCT)
        standin_buffer_supplier()(&held, &(size_t){0}, &(size_t){0});
    uint64_t start = cct_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (self->launches = 0; self->launches < LAUNCHES_IN_ROUND;)
        (void)NEXT_HOP(route_at(routes, self->launches & (routes->count - 1)), 8);
    uint64_t calls_ns = cct_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;

    uint8_t *buffer = need(malloc(BUFFER_SIZE), "memory");
    size_t used = 0;
    struct work work = {.kind = CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                        .function.name = kernel_name,
                        .shape = {{128, 1, 1}, {256, 1, 1}, 0}};
    for (uint32_t i = 0; i < LAUNCHES_IN_ROUND; i++) {
        work.id = self->ids[i];
        work.ns = 1 + work.id % 16;
        used += activity_encode(buffer + used, &work, self->wall_ns[i]);
    }
    /* One buffer at a time, as from CUPTI's one worker. */
    static pthread_mutex_t delivery = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&delivery);
    start = cct_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    self->receive(NULL, 0, buffer, BUFFER_SIZE, used);
    if (held)
        self->receive(NULL, 0, held, 0, 0);
    uint64_t records_ns = cct_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    pthread_mutex_unlock(&delivery);
    return (double)(calls_ns + records_ns) / LAUNCHES_IN_ROUND;
}

static void *run_rounds(void *launcher)
{
    self = launcher;
    struct routes routes = routes_make(&bushy_family, 1, 1, (struct hop){launch});
    time_round(&routes, DEPTH);
    free(routes.hops);
    routes = routes_make(&bushy_family, paths, (uint32_t)(STACK_DEPTH + 1 - self->depth),
                         (struct hop){launch});
    for (unsigned turn = 0; turn < ROUNDS * THREADS * METHODS; turn++) {
        enum method method = turn % METHODS;
        unsigned others = turn / METHODS % THREADS;
        double *times = &self->times[others][0][turn / METHODS / THREADS];
        pthread_barrier_wait(&barrier);
        if (self->index <= others)
            self->times[others][method][turn / METHODS / THREADS] =
                time_round(&routes, method) - (method == NOTHING ? 0 : *times);
    }
    free(routes.hops);
    return NULL;
}

static void measure(void)
{
    static struct launcher launchers[THREADS];
    pthread_t threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        launchers[i].index = i;
        if (pthread_create(&threads[i], NULL, run_rounds, &launchers[i]) != 0)
            abort();
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    double ours = median(launchers->times[0][GPUCCT], ROUNDS);
    double theirs = median(launchers->times[0][BACKTRACE], ROUNDS);
    double ours_on_two = median(launchers->times[1][GPUCCT], ROUNDS);
    double theirs_on_two = median(launchers->times[1][BACKTRACE], ROUNDS);
    printf("%5u %5d %7.0f %13.0f %6.2f %15.2f %14.2f\n", paths, launchers->depth, ours, theirs,
           ours / theirs, ours_on_two / ours, theirs_on_two / theirs);
}

int main(void)
{
    if (cuInit(0) != CUDA_SUCCESS || cuDevicePrimaryCtxRetain(&cuda_context, 0) != CUDA_SUCCESS ||
        !standin_subscriber() || pthread_barrier_init(&barrier, NULL, THREADS) != 0)
        need(NULL, "subscriber on the stand-in");
    printf("nanoseconds for each launch, on the stand-in   two threads against one\n"
           "paths depth  gpucct unw_backtrace  ratio          gpucct  unw_backtrace\n");
    for (paths = 1; paths <= HOT_PATHS; paths *= HOT_PATHS)
        measure();
    int64_t timed = 0;
    gpucct_flush();
    gpucct_inclusive(GPUCCT_SELF, GPUCCT_ROOT, "timed_operations", &timed);
    if (timed != (int64_t)2 * ROUNDS * (1 + THREADS) * LAUNCHES_IN_ROUND)
        need(NULL, "time for some launches");
    return EXIT_SUCCESS;
}
