/*
 * Times all that gpucct does for an allocation and its release on known paths, on one thread and
 * on two. It plays CUPTI's part itself, so no driver is involved, nor its locks.
 */
#include <gpucct/gpucct.h>

#include "cct/base/clock.h"
#include "test/bench/rounds.h"
#include "test/standin/cupti_activity.h"

#include <pthread.h>
#include <sched.h>
#include <stdalign.h>
#include <stdatomic.h>

enum {
    ROUNDS = 101,
    PAIRS_IN_ROUND = 1000,
    THREADS = 2,
    BYTES = 512,
    /* Between the addresses of two threads. */
    REGION = 1 << 30,
    /* A prime, so that each allocation has its turn. */
    STRIDE = 7919,
    QUICK_NS = 20000,
    MOST_LIVE = 10000,
    /* Stands for the driver's own part of a call, which is taken off again. */
    DRIVER_STEPS = 2000,
};

struct allocator {
    alignas(128) unsigned index;
    uint64_t pairs;
    /* By how many threads allocate. */
    double times[THREADS][ROUNDS];
};

static CUcontext cuda_context;
static pthread_barrier_t barrier;
static uint64_t live;
static int driver_steps;

static void ignore_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void *data)
{
    (void)unused, (void)domain, (void)id, (void)data;
}

static void play(CUpti_CallbackFunc callback, CUpti_CallbackId id, const void *parameters)
{
    CUresult result = CUDA_SUCCESS;
    CUpti_CallbackData data = {
        .functionParams = parameters, .functionReturnValue = &result, .context = cuda_context};
    callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    uint64_t busy = id;
    for (int step = 0; step < driver_steps; step++) {
        busy *= busy;
        __asm__ volatile("" : "+r"(busy));
    }
    data.callbackSite = CUPTI_API_EXIT;
    callback(NULL, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
}

static CUdeviceptr address_of(const struct allocator *self, uint64_t number)
{
    return (CUdeviceptr)(1 + self->index) * REGION + number * BYTES;
}

static void allocate(CUpti_CallbackFunc callback, CUdeviceptr address)
{
    play(callback, CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, &(cuMemAlloc_v2_params){&address, BYTES});
}

static void release(CUpti_CallbackFunc callback, CUdeviceptr address)
{
    play(callback, CUPTI_DRIVER_TRACE_CBID_cuMemFree_v2, &(cuMemFree_v2_params){address});
}

/* On a busy machine the threads would otherwise take turns, and never meet. */
static void start_together(unsigned index)
{
    static _Atomic uint64_t arrivals[THREADS];
    static _Atomic bool was_late[THREADS];
    do {
        pthread_barrier_wait(&barrier);
        uint64_t start = 0;
        /* The second meeting is quick only if both are running. */
        for (int meeting = 0; meeting < 2; meeting++) {
            start = cct_now_ns();
            for (uint64_t own = ++arrivals[index]; arrivals[!index] < own;)
                continue;
        }
        was_late[index] = cct_now_ns() - start > QUICK_NS;
        for (uint64_t own = ++arrivals[index]; arrivals[!index] < own;)
            continue;
    } while (was_late[0] || was_late[1]);
}

static void keep_to_own_core(unsigned index)
{
    cpu_set_t allowed;
    cpu_set_t own;
    CPU_ZERO(&own);
    sched_getaffinity(0, sizeof allowed, &allowed);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && index-- == 0)
            CPU_SET(cpu, &own);
    }
    sched_setaffinity(0, sizeof own, &own);
}

/* The CPU time of one pair. It replaces some of the thread's allocations. */
__attribute__((noinline)) static double time_round(struct allocator *self,
                                                   CUpti_CallbackFunc callback)
{
    int pairs = driver_steps ? PAIRS_IN_ROUND / 5 : PAIRS_IN_ROUND;
    start_together(self->index);
    uint64_t start = cct_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    for (int i = 0; callback && i < pairs; i++) {
        CUdeviceptr address = address_of(self, (self->pairs++ * STRIDE) % live);
        release(callback, address);
        allocate(callback, address);
    }
    return (double)(cct_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) / pairs;
}

static void *run_rounds(void *allocator)
{
    struct allocator *self = allocator;
    keep_to_own_core(self->index);
    for (uint64_t i = 0; i < live; i++)
        allocate(standin_subscriber(), address_of(self, i));
    for (unsigned turn = 0; turn < ROUNDS * THREADS; turn++) {
        unsigned others = turn % THREADS;
        bool rests = self->index > others;
        self->times[others][turn / THREADS] = time_round(self, rests ? NULL : standin_subscriber());
        self->times[others][turn / THREADS] -= time_round(self, rests ? NULL : ignore_call);
    }
    for (uint64_t i = 0; i < live; i++)
        release(standin_subscriber(), address_of(self, i));
    return NULL;
}

static void measure(void)
{
    static struct allocator allocators[THREADS];
    pthread_t threads[THREADS];
    for (unsigned i = 0; i < THREADS; i++) {
        allocators[i].index = i;
        if (pthread_create(&threads[i], NULL, run_rounds, &allocators[i]) != 0)
            abort();
    }
    for (unsigned i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%-12s %6lu %12.0f %12.0f\n", driver_steps ? "takes time" : "takes none",
           (unsigned long)(THREADS * live), median(allocators->times[0], ROUNDS),
           median(allocators->times[1], ROUNDS));
}

int main(void)
{
    if (cuInit(0) != CUDA_SUCCESS || cuDevicePrimaryCtxRetain(&cuda_context, 0) != CUDA_SUCCESS ||
        !standin_subscriber() || pthread_barrier_init(&barrier, NULL, THREADS) != 0)
        need(NULL, "subscriber on the stand-in");
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < THREADS)
        need(NULL, "second core");
    printf("nanoseconds for an allocation and a release\n"
           "the driver     live   one thread  two threads\n");
    for (driver_steps = 0; driver_steps <= DRIVER_STEPS; driver_steps += DRIVER_STEPS) {
        for (live = 10; live <= MOST_LIVE / 2; live *= 500)
            measure();
    }
    int64_t held = -1;
    int64_t peak = 0;
    gpucct_inclusive(GPUCCT_SELF, GPUCCT_ROOT, "live_bytes", &held);
    gpucct_inclusive(GPUCCT_SELF, GPUCCT_ROOT, "peak_bytes", &peak);
    if (held != 0 || peak != (int64_t)MOST_LIVE * BYTES)
        need(NULL, "exact account of the memory");
    return EXIT_SUCCESS;
}
