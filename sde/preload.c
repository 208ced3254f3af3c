/* Serves the run that GPUCCT_PROFILE names, and follows it if it is still going on. */
#include "sde/preload.h"

#include "lib/analysis/events/requests.h"
#include "lib/analysis/events/special_events.h"
#include "lib/analysis/live/early_run.h"
#include "lib/common/text/warn.h"
#include "sde/explain.h"
#include "sde/hooks.h"
#include "sde/publish.h"
#include "sde/static_papi.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    EXIT_REFUSED = 2
};

static struct live_run live;
static struct index events;
static struct publisher publisher = {.index = &events};
/* A read takes it inside libsde's lock, so libsde is never called under it. */
static pthread_mutex_t index_lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static const char *directory;
static char *const *tool_arguments;
/* The tool will hand its table to the runtime's listing hook. */
static bool awaits_table;
/* `gpucct papi` is deciding whether to start its tool. A plain preload only warns. */
static bool checks_command;

bool preload_serves(void)
{
    return publisher.totals > 0;
}

/* Only a signal handler can find the lock held by its own thread. */
static void catch_up(void)
{
    struct cct_error error;
    if (pthread_mutex_lock(&index_lock) != 0)
        return;
    int saved_errno = errno;
    if (!index_catch_up(&events, publish_bind, &publisher, &error))
        WARN_ONCE("the events may fall behind: %s", error.text);
    errno = saved_errno;
    pthread_mutex_unlock(&index_lock);
}

/* On a command line, a metric that the job has not defined is taken for a slip. */
static bool may_appear(const char *name)
{
    uint32_t metric = index_find(&events, name).metric;
    return event_scope_of(name) != EVENT_NO_SCOPE && (metric || !checks_command) &&
           !live.run.metrics.at[metric].absent &&
           (live.run.processes == 0 || live_run_census(&live).running > 0);
}

/* Says what is wrong with the name, and gives its counter unless it is to be refused. */
static struct counter *counter_for(const char *name)
{
    struct cct_error error;
    struct counter *counter = counter_find(&publisher.counters, name);
    if (counter || event_exists(&events, name, directory, &error))
        return publish_counter(&publisher, name);
    bool is_awaited = may_appear(name);
    if (!is_awaited || live.run.processes > 0)
        explain_once(&error,
                     is_awaited ? "; the job is running, so it reads 0 until it appears" : "");
    return is_awaited ? publish_counter(&publisher, name) : NULL;
}

static void request(const char *name, void *all_exist)
{
    char respelt[EVENT_NAME_SIZE];
    if (sde_group_named(name))
        return;
    struct counter *counter = counter_for(event_name_respell(respelt, name) ? respelt : name);
    if (counter)
        counter_register(counter);
    else
        *(bool *)all_exist = false;
}

static bool looked_up(const char *name, bool is_ours)
{
    static pthread_mutex_t one_at_a_time = PTHREAD_MUTEX_INITIALIZER;
    if (!is_ours || !preload_serves() || sde_group_named(name))
        return !is_ours || preload_serves();
    pthread_mutex_lock(&one_at_a_time);
    catch_up();
    pthread_mutex_lock(&index_lock);
    struct counter *counter = counter_for(name);
    pthread_mutex_unlock(&index_lock);
    if (counter)
        counter_register(counter);
    pthread_mutex_unlock(&one_at_a_time);
    return counter != NULL;
}

static bool lists_through_runtime(char *const *arguments)
{
    for (; arguments[0] && arguments[1]; arguments++) {
        if (strcmp(arguments[0], "-sde") == 0 && strstr(basename(arguments[1]), RUNTIME_LIBRARY))
            return true;
    }
    return false;
}

static bool explain_stripped(struct cct_error *error)
{
    Dl_info self = {.dli_fname = ""};
    dladdr(&publisher, &self);
    if (strcmp(program_invocation_short_name, "papi_native_avail") == 0)
        return cct_fail(error,
                        "papi_native_avail links libsde statically and is stripped; give it the "
                        "option -sde %.*s" RUNTIME_LIBRARY ".0",
                        (int)(basename(self.dli_fname) - self.dli_fname), self.dli_fname);
    return cct_fail(error,
                    "%s links libsde statically and is stripped; keep its symbols, or link the "
                    "shared libsde, as PAPI's --with-shlib-tools does",
                    program_invocation_short_name);
}

/* Events must go to the copy of libsde that the tool's PAPI reads. */
static bool find_libsde(struct cct_error *error)
{
    switch (static_papi_in_program()) {
    case STATIC_PAPI_WITHOUT_COMPONENT:
        return libsde_fail_without_reader(error, program_invocation_name);
    case STATIC_PAPI_WITH_LIBSDE:
        if (static_papi_load(&publisher.counters.sde.table))
            return true;
        awaits_table = lists_through_runtime(tool_arguments);
        return awaits_table || explain_stripped(error);
    default:
        return libsde_has_reader(error) && libsde_load(&publisher.counters.sde.table, error);
    }
}

static bool open_run(const char *path, struct cct_error *error)
{
    struct run_options options = {.ranks = environment_value(ENV_RANKS),
                                  .threads = environment_value(ENV_THREADS)};
    bool is_early = is_early_run(path);
    if (is_early)
        warn_line("%s holds no profile, so events read 0 until a job records GPU work there", path);
    if (!(is_early ? early_run_open : live_run_open)(&live, path, &options, error))
        return false;
    return index_init(&events, &live) || cct_fail(error, "out of memory");
}

/* False if anything that the tool was asked for does not exist. */
static bool publish_run(void)
{
    uint32_t warnings = live.run.warnings.count;
    bool all_exist = true;
    catch_up();
    publisher.counters.sde.library = publisher.counters.sde.table.init(SDE_LIBRARY);
    publisher.timeless = live.run.metrics.at[CCT_M_DEVICE_NS].absent;
    publish_totals(&publisher);
    requests_visit(tool_arguments, request, &all_exist);
    /* A missing binary may be why a function has no event. */
    for (; !all_exist && warnings < live.run.warnings.count; warnings++)
        warn_line("%s", live.run.warnings.at[warnings].text);
    publish_all(&publisher, false);
    publisher.counters.before_read = catch_up;
    return all_exist;
}

/* False if anything that the tool was asked for cannot be served. */
static bool serve(const char *path)
{
    static const struct hooks hooks = {.looked_up = looked_up, .respells = true};
    struct cct_error error;
    bool found = find_libsde(&error);
    hooks_install(&hooks);
    directory = path;
    if (!found || !open_run(path, &error)) {
        awaits_table = false;
        warn_line("no events will be served: %s", error.text);
        return false;
    }
    return awaits_table || publish_run();
}

void preload_offer_table(const papi_sde_fptr_struct_t *table)
{
    struct cct_error error;
    if (!awaits_table)
        return;
    awaits_table = false;
    if (libsde_adopt(&publisher.counters.sde.table, table, false, &error))
        publish_run();
    else
        warn_line("no events will be served: %s", error.text);
}

/* glibc passes a constructor the program's arguments. */
__attribute__((constructor)) static void on_load(int count, char **arguments)
{
    (void)count;
    tool_arguments = arguments;
    const char *path = environment_value(ENV_PROFILE);
    int saved_errno = errno;
    checks_command = environment_pid(ENV_TOOL_PID) == getpid();
    if (path && !serve(path) && checks_command)
        _exit(EXIT_REFUSED);
    checks_command = false;
    errno = saved_errno;
}
