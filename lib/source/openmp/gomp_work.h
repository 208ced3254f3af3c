/* Passes a call on to libgomp with a body of ours, which runs the program's under its creator. */
#ifndef SOURCE_OPENMP_GOMP_WORK_H
#define SOURCE_OPENMP_GOMP_WORK_H

#include "lib/runtime/capture/capture.h"

/*
 * Each of libgomp's functions that takes a body has it first and its data second, and then at most
 * nine integers and pointers. Releases add to these, so all the words are passed on, whether the
 * caller has set them or not.
 */
struct gomp_call {
    /* It has the body. The wrapper adds the kind. */
    struct creation creation;
    void *data;
    uintptr_t words[9];
};

#define GOMP_PARAMETERS                                                                            \
    void (*body)(void *), void *data, uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d,          \
        uintptr_t e, uintptr_t f, uintptr_t g, uintptr_t h, uintptr_t i
#define GOMP_CALL_OF_PARAMETERS                                                                    \
    ((struct gomp_call){                                                                           \
        {ORIGIN_OF_CALLER(), .body = (uintptr_t)body}, data, {a, b, c, d, e, f, g, h, i}})

typedef uintptr_t gomp_function(GOMP_PARAMETERS);

/* Each may change the call, and gives what `original` does. */
typedef uintptr_t gomp_wrapper(gomp_function *original, struct gomp_call *call);
gomp_wrapper gomp_region;
gomp_wrapper gomp_reducing_region;
gomp_wrapper gomp_task;
gomp_wrapper gomp_task_loop;

/* The functions that open a parallel region, each with its wrapper. */
#define GOMP_REGIONS(ROW, data)                                                                    \
    ROW(data, GOMP_parallel, gomp_region)                                                          \
    ROW(data, GOMP_parallel_loop_dynamic, gomp_region)                                             \
    ROW(data, GOMP_parallel_loop_guided, gomp_region)                                              \
    ROW(data, GOMP_parallel_loop_maybe_nonmonotonic_runtime, gomp_region)                          \
    ROW(data, GOMP_parallel_loop_nonmonotonic_dynamic, gomp_region)                                \
    ROW(data, GOMP_parallel_loop_nonmonotonic_guided, gomp_region)                                 \
    ROW(data, GOMP_parallel_loop_nonmonotonic_runtime, gomp_region)                                \
    ROW(data, GOMP_parallel_loop_runtime, gomp_region)                                             \
    ROW(data, GOMP_parallel_loop_static, gomp_region)                                              \
    ROW(data, GOMP_parallel_reductions, gomp_reducing_region)                                      \
    ROW(data, GOMP_parallel_sections, gomp_region)

#endif
