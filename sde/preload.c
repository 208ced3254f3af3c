/* Serves the run that GPUCCT_PROFILE names, and follows it if it is still going on. */
#include "sde/preload.h"

#include "lib/runtime/warn.h"
#include "sde/explain.h"
#include "sde/publish.h"
#include "sde/requests.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_REFUSED = 2
};

static struct live_run live;
static struct index events;
static struct publisher publisher = {.index = &events};

bool preload_serves(void)
{
    return publisher.totals > 0;
}

/* PAPI makes one read at a time, so only a signal handler can find another under way. */
static void catch_up(void)
{
    static atomic_flag busy = ATOMIC_FLAG_INIT;
    struct cct_error error;
    if (atomic_flag_test_and_set(&busy))
        return;
    int saved_errno = errno;
    if (!index_catch_up(&events, publish_bind, &publisher, &error))
        WARN_ONCE("the events may fall behind: %s", error.text);
    errno = saved_errno;
    atomic_flag_clear(&busy);
}

/* A job that is running may yet get the event. */
static void request(const char *name, void *all_exist)
{
    struct cct_error error;
    bool exists = event_exists(&events, name, getenv(ENV_PROFILE), &error);
    if (exists || live.run.unfinished > 0)
        publish_request(&publisher, name);
    if (!exists) {
        warn_line("%s", error.text);
        *(bool *)all_exist = false;
    }
}

static bool open_run(const char *path, struct cct_error *error)
{
    struct run_options options = {.ranks = environment_value(ENV_RANKS),
                                  .threads = environment_value(ENV_THREADS)};
    if (!libsde_has_reader(error) || !libsde_load(&publisher.sde.table, error) ||
        !live_run_open(&live, path, &options, error))
        return false;
    return index_init(&events, &live) || cct_fail(error, "out of memory");
}

/* False if anything that the tool was asked for cannot be served. */
static bool serve(const char *path, char *const *arguments)
{
    struct cct_error error;
    if (!open_run(path, &error)) {
        warn_line("no events will be served: %s", error.text);
        return false;
    }
    uint32_t warnings = live.run.warnings.count;
    bool all_exist = true;
    catch_up();
    publisher.sde.library = publisher.sde.table.init(SDE_LIBRARY);
    publisher.timeless = live.run.metrics.at[CCT_M_DEVICE_NS].absent;
    publish_totals(&publisher);
    requests_visit(arguments, request, &all_exist);
    /* A missing binary may be why a function has no event. */
    for (; !all_exist && warnings < live.run.warnings.count; warnings++)
        warn_line("%s", live.run.warnings.at[warnings].text);
    publish_all(&publisher, false);
    publisher.before_read = catch_up;
    return all_exist;
}

/* glibc passes a constructor the program's arguments. */
__attribute__((constructor)) static void on_load(int count, char **arguments)
{
    (void)count;
    const char *path = environment_value(ENV_PROFILE);
    int saved_errno = errno;
    /* This is `gpucct papi` refusing to start its tool. A plain preload only warns. */
    if (path && !serve(path, arguments) && environment_pid(ENV_TOOL_PID) == getpid())
        _exit(EXIT_REFUSED);
    errno = saved_errno;
}
