/*
 * Preloaded into a real program, times gpucct_context and unw_backtrace at each of its calls to
 * malloc, in alternating order. Paths that are seen for the first time are included.
 */
#include <gpucct/gpucct.h>

#include "cct/base/clock.h"
#include "test/bench/peers.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    LONGEST_NS = 20000,
    /* A process with fewer calls is some wrapper. */
    LEAST_CALLS = 20000,
};

enum method {
    NOTHING,
    GPUCCT,
    BACKTRACE,
    METHODS,
};

struct times {
    uint64_t sum;
    uint32_t histogram[LONGEST_NS + 1];
};

static struct times times[METHODS];
static uint64_t calls;
static uint64_t frames;
static volatile uint64_t sink;
static _Thread_local bool measuring __attribute__((tls_model("initial-exec")));

void *glibc_malloc(size_t size) __asm__("__libc_malloc");

__attribute__((noinline)) static void time_method(enum method method)
{
    uint64_t start = cct_now_ns();
    if (method == GPUCCT)
        sink = gpucct_context();
    else if (method == BACKTRACE)
        sink = hash_by_backtrace();
    uint64_t ns = cct_now_ns() - start;
    times[method].sum += ns;
    times[method].histogram[ns < LONGEST_NS ? ns : LONGEST_NS]++;
}

__attribute__((visibility("default"))) void *malloc(size_t size)
{
    if (measuring) {
        measuring = false;
        for (unsigned turn = 0; turn < METHODS; turn++)
            time_method((calls + turn) % METHODS);
        frames += (uint64_t)depth_by_backtrace();
        calls++;
        measuring = true;
    }
    return glibc_malloc(size);
}

static double median_of(enum method method)
{
    uint64_t seen = 0;
    int ns = 0;
    while ((seen += times[method].histogram[ns]) < calls / 2)
        ns++;
    return ns;
}

static double mean_of(enum method method)
{
    return (double)times[method].sum / (double)calls;
}

static void print_figure(double (*figure)(enum method))
{
    double ours = figure(GPUCCT) - figure(NOTHING);
    double theirs = figure(BACKTRACE) - figure(NOTHING);
    fprintf(stderr, " %7.0f %6.0f %5.1fx", ours, theirs, theirs / ours);
}

/* Only the first thread is measured. */
__attribute__((constructor)) static void begin(void)
{
    measuring = true;
}

__attribute__((destructor)) static void report(void)
{
    measuring = false;
    if (calls < LEAST_CALLS)
        return;
    fprintf(stderr, "bench: %-20s %9lu %5.0f", program_invocation_short_name, (unsigned long)calls,
            (double)frames / (double)calls + 1);
    print_figure(median_of);
    print_figure(mean_of);
    fprintf(stderr, "\n");
}
