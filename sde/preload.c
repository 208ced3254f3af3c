/* Serves the run that GPUCCT_PROFILE names, and follows it if it is still going on. */
#include "sde/preload.h"

#include "lib/runtime/warn.h"
#include "sde/publish.h"
#include "sde/requests.h"
#include "sde/special_events.h"

#include <errno.h>
#include <stdlib.h>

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

static void request(const char *name, void *unused)
{
    (void)unused;
    struct event event = index_find(&events, name);
    bool known = event.subject && event.metric;
    if (known || live.run.unfinished > 0)
        publish_request(&publisher, name);
    if (!known && !sde_group_named(name))
        warn_line("the run has no event " SDE_PREFIX "%s%s; `gpucct events` lists them", name,
                  live.run.unfinished > 0 ? " yet" : "");
}

static bool serve(const char *path, char *const *arguments, struct cct_error *error)
{
    if (!libsde_has_reader(error) || !libsde_load(&publisher.sde.table, error) ||
        !live_run_open(&live, path, error))
        return false;
    if (!index_init(&events, &live))
        return cct_fail(error, "out of memory");
    catch_up();
    publisher.sde.library = publisher.sde.table.init(SDE_LIBRARY);
    publisher.timeless = live.run.metrics.at[CCT_M_DEVICE_NS].absent;
    publish_totals(&publisher);
    requests_visit(arguments, request, NULL);
    publish_all(&publisher, false);
    publisher.before_read = catch_up;
    return true;
}

/* glibc passes a constructor the program's arguments. */
__attribute__((constructor)) static void on_load(int count, char **arguments)
{
    (void)count;
    const char *path = getenv(ENV_PROFILE);
    int saved_errno = errno;
    struct cct_error error;
    if (path && path[0] && !serve(path, arguments, &error))
        warn_line("no events will be served: %s", error.text);
    errno = saved_errno;
}
