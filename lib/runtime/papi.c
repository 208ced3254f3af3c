/* Loads the PAPI plug-in, and never enters it twice on one thread: libsde's lock would hang. */
#include "lib/runtime/papi.h"

#include <gpucct/gpucct.h>

#include "lib/runtime/companion.h"
#include "lib/runtime/process.h"
#include "lib/runtime/settings.h"
#include "lib/runtime/warn.h"
#include "sde/event_name.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

_Atomic unsigned papi_extras;
static const struct papi_plugin *_Atomic plugin;
static char *const *program_arguments;
/* A thread gave up waiting, and left its rows to the one that was inside. */
static _Atomic bool left_behind;

static _Thread_local struct {
    bool inside;
    /* A row was added meanwhile, by an overflow handler. */
    bool behind;
    int saved_errno;
} own __attribute__((tls_model("initial-exec")));

bool papi_is_busy(void)
{
    return own.inside;
}

static bool enter(void)
{
    if (!plugin || own.inside)
        return false;
    own.inside = true;
    own.saved_errno = errno;
    return true;
}

static void follow(void *process)
{
    struct cct_error error;
    enum follow_result result;
    do {
        left_behind = false;
        result = plugin->follow(&((const struct process *)process)->writer.store, &error);
    } while (result == FOLLOW_DONE && left_behind);
    if (result == FOLLOW_BUSY)
        left_behind = true;
    if (result == FOLLOW_FAILED)
        WARN_ONCE("PAPI events will miss new call paths: %s", error.text);
}

static void leave(void)
{
    struct process *process = own.behind ? process_current() : NULL;
    own.behind = false;
    if (process && !companion_run(follow, process))
        WARN_ONCE("PAPI events may appear late: cannot start a thread");
    errno = own.saved_errno;
    own.inside = false;
}

void papi_follow(void)
{
    own.behind = plugin != NULL;
    if (enter())
        leave();
}

bool papi_attach(const void *table, bool table_is_whole, unsigned extras, void **library,
                 struct cct_error *error)
{
    if (!HAVE_SDE)
        return cct_fail(error, "this gpucct was built without PAPI");
    struct papi_attachment attachment = {table,
                                         table_is_whole,
                                         extras | papi_extras,
                                         &papi_extras,
                                         settings()->cuda == CUDA_BY_SANITIZER,
                                         program_arguments,
                                         NULL};
    const struct papi_plugin *loaded = companion_load(PAPI_PLUGIN_FILE, PAPI_PLUGIN_SYMBOL, error);
    if (!loaded || !loaded->attach(&attachment, error))
        return false;
    plugin = loaded;
    papi_extras |= extras;
    papi_follow();
    if (library)
        *library = attachment.library;
    return true;
}

static bool has_papi(void)
{
    bool found = dlsym(RTLD_DEFAULT, "PAPI_library_init") || dlsym(RTLD_DEFAULT, "papi_sde_init");
    /* The program must not find our failed lookup in its own next dlerror. */
    dlerror();
    return found;
}

static bool names_an_event(char *const *arguments)
{
    const char *events = environment_value("PAPI_EVENTS");
    bool found = events && strstr(events, SDE_PREFIX);
    for (; !found && arguments && *arguments; arguments++)
        found = strncmp(*arguments, SDE_PREFIX, strlen(SDE_PREFIX)) == 0;
    return found;
}

/* A program that uses PAPI for something else hears nothing of a failure. */
void papi_start(char *const *arguments)
{
    const struct papi_setting *setting = &settings()->papi;
    bool asked = setting->mode == PAPI_ON || names_an_event(arguments);
    struct cct_error error;
    program_arguments = arguments;
    if (setting->mode == PAPI_OFF || (!asked && !has_papi()))
        return;
    if (!papi_attach(NULL, false, setting->extras, NULL, &error) && asked &&
        !environment_value(ENV_PROFILE))
        warn_line("there will be no PAPI events: %s", error.text);
    dlerror();
}

void papi_request(const char *name)
{
    if (enter()) {
        plugin->request(name);
        own.behind = left_behind;
        leave();
    }
}

void papi_bind_late_names(void)
{
    if (enter()) {
        plugin->bind_late_names();
        own.behind = left_behind;
        leave();
    }
}

void papi_finish(void)
{
    if (enter()) {
        plugin->explain_missing();
        leave();
    }
}

bool papi_reset(void)
{
    if (!enter())
        return false;
    plugin->reset();
    leave();
    return true;
}

void papi_count(enum cct_kind kind, uint64_t count, uint64_t bytes)
{
    if (kind == CCT_SYNC) {
        papi_store_times();
    } else if ((papi_extras & GPUCCT_PAPI_COUNTERS) && enter()) {
        plugin->count(kind, count, bytes);
        leave();
    }
}

void papi_time_kernel(uint64_t ns)
{
    if ((papi_extras & GPUCCT_PAPI_DURATIONS) && enter()) {
        plugin->time_kernel(ns);
        leave();
    }
}

void papi_store_times(void)
{
    if ((papi_extras & GPUCCT_PAPI_DURATIONS) && enter()) {
        plugin->store_times();
        leave();
    }
}

void papi_hold(cct_handle context, bool begins)
{
    if (enter()) {
        plugin->hold(context, begins);
        leave();
    }
}
