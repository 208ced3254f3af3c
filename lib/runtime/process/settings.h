/* The options of this run, read from the environment once. */
#ifndef RUNTIME_PROCESS_SETTINGS_H
#define RUNTIME_PROCESS_SETTINGS_H

#include "lib/common/directory/directory.h"
#include "lib/common/job/environment.h"
#include "lib/common/job/launcher.h"

/* A time of 0 is none. */
struct window_setting {
    uint64_t delay_ns;
    uint64_t duration_ns;
    bool from_profiler_start;
};

struct settings {
    struct run_id run;
    uint64_t run_start_unix_ns;
    struct window_setting window;
    /* Absolute, because the program may change directory; empty if the name was too long. */
    char directory[PATH_MAX];
    /* Likewise, where the user asks to stage the profile, or empty; and where else it may go. */
    char stage[PATH_MAX];
    char temporary[PATH_MAX];
    uint32_t stage_period_ms;
    uint32_t max_contexts;
    /* The process that `gpucct run` became, or 0. */
    pid_t starter_pid;
    int32_t rank;
    uint32_t job_size;
    bool has_other_ranks;
    bool force;
    enum cuda_source cuda;
    bool unified_memory;
    bool fast_unwinder;
    bool python;
    bool kokkos;
    uint64_t timeline_limit;
    struct papi_setting papi;
};

const struct settings *settings(void);

/* `--trace`. It stands apart from them because every call tests it. */
extern bool timeline_is_on;

#endif
