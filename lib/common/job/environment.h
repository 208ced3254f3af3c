/* The variables that connect `gpucct run`, the runtime and the GPU drivers. */
#ifndef COMMON_JOB_ENVIRONMENT_H
#define COMMON_JOB_ENVIRONMENT_H

#include <stdbool.h>
#include <sys/types.h>

#define ENV_OUTPUT "GPUCCT_OUTPUT"
#define ENV_FORCE "GPUCCT_FORCE"
#define ENV_CUDA "GPUCCT_CUDA"
#define ENV_UNIFIED_MEMORY "GPUCCT_UNIFIED_MEMORY"
#define ENV_TRACE "GPUCCT_TRACE"
#define ENV_TRACE_LIMIT "GPUCCT_TRACE_LIMIT"
#define ENV_DELAY "GPUCCT_DELAY"
#define ENV_DURATION "GPUCCT_DURATION"
#define ENV_FROM_PROFILER_START "GPUCCT_FROM_PROFILER_START"
#define ENV_MAX_CONTEXTS "GPUCCT_MAX_CONTEXTS"
#define ENV_STAGE "GPUCCT_STAGE"
#define ENV_STAGE_PERIOD "GPUCCT_STAGE_PERIOD"
#define ENV_UNWINDER "GPUCCT_UNWINDER"
#define ENV_PYTHON "GPUCCT_PYTHON"
#define ENV_KOKKOS "GPUCCT_KOKKOS"
#define ENV_PAPI "GPUCCT_PAPI"
/* Names the run whose events a preloaded libgpucct-papi.so serves. */
#define ENV_PROFILE "GPUCCT_PROFILE"
#define ENV_RANKS "GPUCCT_RANKS"
#define ENV_THREADS "GPUCCT_THREADS"
/* The tool that `gpucct papi` became, which must not start if its events cannot be served. */
#define ENV_TOOL_PID "GPUCCT_TOOL_PID"
#define ENV_RUN_ID "GPUCCT_RUN_ID"
/* The process that `gpucct run` became, which alone speaks for the run as a whole. */
#define ENV_RUN_PID "GPUCCT_RUN_PID"
/* When the launch started, in Unix nanoseconds, since its processes may be on several nodes. */
#define ENV_RUN_START "GPUCCT_RUN_START"

/* The drivers' own. */
#define ENV_INJECTION "CUDA_INJECTION64_PATH"
#define ENV_NVTX "NVTX_INJECTION64_PATH"
#define ENV_LAYERS "OPENCL_LAYERS"

#define RUNTIME_LIBRARY "libgpucct.so"
/* Lets a program that is built with ASan have the runtime preloaded. */
#define ASAN_OPTION "verify_asan_link_order=0"

/* A variable by which a driver or a library is told to load the runtime. */
struct tool_variable {
    const char *name;
    /* NULL for a list. Otherwise it has room for one tool, and this follows if another has it. */
    const char *if_taken;
};

/* It ends in one without a name. */
extern const struct tool_variable tool_variables[];

#define CUDA_SOURCES "cupti, sanitizer or off"

enum cuda_source {
    CUDA_BY_CUPTI,
    CUDA_BY_SANITIZER,
    CUDA_OFF,
};

/* NULL names the default, which is also what an unknown name leaves in `source`. */
bool cuda_source_named(const char *name, enum cuda_source *source);

#define UNWINDERS "fast or libunwind"

/* Likewise. */
bool unwinder_named(const char *name, bool *is_fast);

#define PAPI_CHOICES "on, off, auto, or a list of counters, durations and allocations"

struct papi_setting {
    enum {
        PAPI_IF_PRESENT,
        PAPI_ON,
        PAPI_OFF
    } mode;
    unsigned extras;
};

/* Likewise. */
bool papi_setting_named(const char *words, struct papi_setting *setting);

/* The variable's value, or NULL if it is unset or blank. */
const char *environment_value(const char *name);

/* True only for a clear yes. */
bool environment_flag(const char *name);

/* Whether the variable has a value that is neither yes nor no. */
bool environment_flag_is_unclear(const char *name);

/* Names this process in a variable, and gives the one that a variable names, or 0. */
bool environment_set_pid(const char *name);
pid_t environment_pid(const char *name);

/* Adds an entry at the end of a colon-separated variable. */
bool environment_append(const char *name, const char *entry);

/* Whether the CUDA driver, NVTX or the OpenCL loader has already been told to load the runtime. */
bool environment_is_attached(void);

/* Tells them to load `library`, leaving other tools' settings as they are. */
bool environment_attach(const char *library, enum cuda_source cuda);

#endif
