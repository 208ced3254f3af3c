/*
 * When work runs, on CLOCK_MONOTONIC. It starts once the host has submitted it and its stream's
 * earlier work has ended. Streams never compete for the device.
 */
#include "test/standin/driver.h"

#include "cct/base/clock.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    /* A sleep overshoots by about this much, so the last of a wait spins. */
    SPIN_NS = 100000
};

/* Only writers take it, so that a forked child can wait whoever held it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static uint64_t later(uint64_t one, uint64_t other)
{
    return one > other ? one : other;
}

/* Relaxed, so that the stand-in hides no race of the product from TSan. */
static uint64_t time_of(const _Atomic uint64_t *end)
{
    return atomic_load_explicit(end, memory_order_relaxed);
}

static void extend(_Atomic uint64_t *end, uint64_t time)
{
    atomic_store_explicit(end, later(time_of(end), time), memory_order_relaxed);
}

static CUcontext context_of(CUstream stream)
{
    if (stream && stream->context)
        return stream->context;
    return standin_current() ? standin_current() : standin_context(0);
}

uint64_t timeline_stream_end(CUstream stream)
{
    return time_of(stream ? &stream->end : &context_of(NULL)->blocking_end);
}

uint64_t timeline_context_end(CUcontext context)
{
    return time_of(&(context ? context : context_of(NULL))->end);
}

/* The legacy stream follows every blocking stream of its context, and each of those follows it. */
uint64_t timeline_append(CUstream stream, uint64_t not_before, uint64_t ns)
{
    CUcontext context = context_of(stream);
    bool blocking = !stream || !stream->non_blocking;
    pthread_mutex_lock(&lock);
    uint64_t start = later(later(cct_now_ns(), not_before), timeline_stream_end(stream));
    if (blocking) {
        start = later(start, time_of(&context->legacy_end));
        extend(&context->blocking_end, start + ns);
    }
    extend(stream ? &stream->end : &context->legacy_end, start + ns);
    extend(&context->end, start + ns);
    pthread_mutex_unlock(&lock);
    return start;
}

bool timeline_has_passed(uint64_t time)
{
    return cct_now_ns() >= time;
}

void timeline_wait(uint64_t time)
{
    while (cct_now_ns() + SPIN_NS < time) {
        int64_t wake = (int64_t)time - SPIN_NS;
        struct timespec until = {wake / CCT_NS_PER_SECOND, wake % CCT_NS_PER_SECOND};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
    }
    while (!timeline_has_passed(time))
        continue;
    trace_wait();
}

CUresult timeline_query(uint64_t time)
{
    if (!timeline_has_passed(time))
        return CUDA_ERROR_NOT_READY;
    trace_wait();
    return CUDA_SUCCESS;
}
