/* Turns the GPUCCT_* variables into settings. */
#include "lib/runtime/settings.h"

#include "lib/runtime/amounts.h"
#include "lib/runtime/capture/frame_rule.h"
#include "lib/runtime/trace.h"
#include "lib/runtime/warn.h"

#include <errno.h>
#include <pthread.h>
#include <strings.h>

static struct settings current;

static bool is_default(const char *variable, const char *usual, const char *other)
{
    const char *value = environment_value(variable);
    if (value && strcasecmp(value, other) == 0)
        return false;
    if (value && strcasecmp(value, usual) != 0)
        warn_line("%s=%s is neither %s nor %s; using %s", variable, value, usual, other, usual);
    return true;
}

static bool read_directory(char path[PATH_MAX], const char *variable)
{
    const char *given = environment_value(variable);
    bool fits = !given || cct_directory_path(path, given, NULL, NULL);
    if (!fits)
        path[0] = '\0';
    return fits;
}

static void read_storage(void)
{
    if (!read_directory(current.stage, ENV_STAGE))
        warn_line(ENV_STAGE " is too long, and is ignored");
    read_directory(current.temporary, "TMPDIR");
    if (!stage_period_named(environment_value(ENV_STAGE_PERIOD), &current.stage_period_ms))
        warn_line(ENV_STAGE_PERIOD "=%s is not " STAGE_PERIOD_CHOICES
                                   "; using " STAGE_PERIOD_DEFAULT,
                  environment_value(ENV_STAGE_PERIOD));
    if (!max_contexts_named(environment_value(ENV_MAX_CONTEXTS), &current.max_contexts))
        warn_line(ENV_MAX_CONTEXTS "=%s is not " MAX_CONTEXTS_CHOICES
                                   "; using " MAX_CONTEXTS_DEFAULT,
                  environment_value(ENV_MAX_CONTEXTS));
}

static void read_settings(void)
{
    cct_run_id(current.run);
    if (!cct_directory_path(current.directory, environment_value(ENV_OUTPUT),
                            program_invocation_name, current.run))
        current.directory[0] = '\0';
    read_storage();
    current.rank = cct_rank();
    current.rank_lacks_run = cct_rank_lacks_run();
    current.force = environment_flag(ENV_FORCE) && !current.rank_lacks_run;
    if (!cuda_source_named(environment_value(ENV_CUDA), &current.cuda))
        warn_line(ENV_CUDA "=%s is none of " CUDA_SOURCES "; using cupti",
                  environment_value(ENV_CUDA));
    if (!papi_setting_named(environment_value(ENV_PAPI), &current.papi))
        warn_line(ENV_PAPI "=%s is not " PAPI_CHOICES "; using auto", environment_value(ENV_PAPI));
    current.unified_memory = environment_flag(ENV_UNIFIED_MEMORY);
    tracing = environment_flag(ENV_TRACE);
    if (tracing && !trace_limit_named(environment_value(ENV_TRACE_LIMIT), &current.trace_limit))
        warn_line(ENV_TRACE_LIMIT "=%s is not " TRACE_LIMIT_CHOICES "; using " TRACE_LIMIT_DEFAULT,
                  environment_value(ENV_TRACE_LIMIT));
    current.fast_unwinder = is_default(ENV_UNWINDER, "fast", "libunwind") && HAVE_FAST_UNWINDER;
}

const struct settings *settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &current;
}
