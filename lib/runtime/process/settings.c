/* Turns the GPUCCT_* variables into settings. */
#include "lib/runtime/process/settings.h"

#include "lib/common/elf/unwinders.h"
#include "lib/common/job/run_variables.h"
#include "lib/common/text/option_values.h"
#include "lib/common/text/parse.h"
#include "lib/common/text/warn.h"

#include <errno.h>
#include <pthread.h>

bool timeline_is_on;

static struct settings current;

static void warn_of_value(const char *variable, const char *choices, const char *usual)
{
    warn_line("%s=%s is not %s; using %s", variable, environment_value(variable), choices, usual);
}

static bool read_flag(const char *variable)
{
    if (environment_flag_is_unclear(variable))
        warn_of_value(variable, FLAG_CHOICES, "no");
    return environment_flag(variable);
}

static bool is_left_on(const char *variable)
{
    bool is_on = true;
    if (environment_value(variable) && !parse_flag(environment_value(variable), &is_on))
        warn_of_value(variable, "on or off", "on");
    return is_on;
}

static bool read_directory(char path[PATH_MAX], const char *given)
{
    bool fits = !given || directory_path(path, given, NULL, NULL);
    if (!fits)
        path[0] = '\0';
    return fits;
}

static void read_storage(void)
{
    if (!read_directory(current.stage, stage_named(environment_value(ENV_STAGE))))
        warn_line(ENV_STAGE " is too long, and is ignored");
    read_directory(current.temporary, environment_value("TMPDIR"));
    if (!period_named(environment_value(ENV_STAGE_PERIOD), &current.stage_period_ms))
        warn_of_value(ENV_STAGE_PERIOD, PERIOD_CHOICES, STAGE_PERIOD_DEFAULT);
    if (!max_contexts_named(environment_value(ENV_MAX_CONTEXTS), &current.max_contexts))
        warn_of_value(ENV_MAX_CONTEXTS, MAX_CONTEXTS_CHOICES, MAX_CONTEXTS_DEFAULT);
}

static void read_window(void)
{
    current.run_start_unix_ns = run_start_of(&current.run);
    if (!delay_named(environment_value(ENV_DELAY), &current.window.delay_ns))
        warn_of_value(ENV_DELAY, DELAY_CHOICES, "none");
    if (!duration_named(environment_value(ENV_DURATION), &current.window.duration_ns))
        warn_of_value(ENV_DURATION, DURATION_CHOICES, "none");
    current.window.from_profiler_start = read_flag(ENV_FROM_PROFILER_START);
}

static void read_settings(void)
{
    run_id_init(&current.run, environment_value(ENV_RUN_ID));
    if (!directory_path(current.directory, environment_value(ENV_OUTPUT), program_invocation_name,
                        current.run.name))
        current.directory[0] = '\0';
    read_storage();
    read_window();
    current.starter_pid = environment_pid(ENV_RUN_PID);
    current.rank = launcher_rank();
    current.job_size = launcher_job_size();
    current.has_other_ranks = has_other_ranks();
    current.force = read_flag(ENV_FORCE) && !run_id_lacks_job(&current.run);
    if (!cuda_source_named(environment_value(ENV_CUDA), &current.cuda))
        warn_of_value(ENV_CUDA, CUDA_SOURCES, "cupti");
    if (!papi_setting_named(environment_value(ENV_PAPI), &current.papi))
        warn_of_value(ENV_PAPI, PAPI_CHOICES, "auto");
    current.unified_memory = read_flag(ENV_UNIFIED_MEMORY) && current.cuda == CUDA_BY_CUPTI;
    timeline_is_on = read_flag(ENV_TRACE);
    if (timeline_is_on &&
        !timeline_limit_named(environment_value(ENV_TRACE_LIMIT), &current.timeline_limit))
        warn_of_value(ENV_TRACE_LIMIT, TIMELINE_LIMIT_CHOICES, TIMELINE_LIMIT_DEFAULT);
    if (!unwinder_named(environment_value(ENV_UNWINDER), &current.fast_unwinder))
        warn_of_value(ENV_UNWINDER, UNWINDERS, "fast");
    current.fast_unwinder &= HAVE_FAST_UNWINDER;
    current.python = is_left_on(ENV_PYTHON);
    current.kokkos = is_left_on(ENV_KOKKOS);
}

const struct settings *settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &current;
}
