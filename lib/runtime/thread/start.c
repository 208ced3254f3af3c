/* The first thread opens the profile, and the others wait for it. */
#include "lib/runtime/thread/start.h"

#include "lib/runtime/capture/libunwind_walk.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/os/quick_clock.h"
#include "lib/runtime/output/output.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/process/window.h"

struct start {
    struct cct_lock lock;
    _Atomic bool was_tried;
};

PROCESS_LOCAL(struct start, start)

static void (*_Atomic on_start)(void);

void process_on_start(void (*function)(void))
{
    on_start = function;
}

static void open_profile(void)
{
    if (output_open(process_unopened_writer())) {
        window_attach(process_unopened_writer());
        process_begin_recording();
        if (on_start)
            on_start();
    }
    /* Last, so that no other thread records before an ending would be seen. */
    start()->was_tried = true;
}

/* A timeline orders calls among ranges to the nanosecond, so it needs true readings. */
static void start_clock(void)
{
    settings();
    if (!timeline_is_on)
        quick_clock_start();
}

struct cct_writer *process_start(void)
{
    if (process_locals_create() && !start()->was_tried) {
        /* Before our lock: a thread that holds the loader's may be waiting for ours. */
        loader_try_lock();
        libunwind_load();
        start_clock();
        cct_lock(&start()->lock);
        if (!start()->was_tried)
            open_profile();
        cct_unlock(&start()->lock);
    }
    return process_writer();
}

bool process_has_tried_to_start(void)
{
    return process_writer() || (process_locals && start()->was_tried);
}
