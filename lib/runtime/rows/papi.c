/* Loads the PAPI plug-in, and never enters it twice on one thread: libsde's lock would hang. */
#include "lib/runtime/rows/papi.h"

#include <gpucct/gpucct.h>

#include "cct/base/keep.h"
#include "lib/common/plugin/event_name.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/interpose/entry_hook.h"
#include "lib/runtime/os/loader.h"
#include "lib/runtime/os/plugin_loader.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/process/sources.h"
#include "lib/runtime/process/watched.h"
#include "lib/runtime/rows/subscribers.h"
#include "lib/runtime/thread/thread.h"

#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <string.h>

_Atomic unsigned papi_extras;
static const struct papi_plugin *_Atomic plugin;
static char *const *program_arguments;
static bool (*is_guard)(int signal);
/* The program had no PAPI at its start, and gets its events if it loads one. */
static _Atomic bool awaits_papi;
/* A thread gave up waiting, and left its rows to the one that was inside. */
static _Atomic bool left_behind;
/* A graph's work is counted only from the device's records. */
static _Atomic bool has_graphs;

static _Thread_local struct {
    bool inside;
    /* A row was added meanwhile, by an overflow handler. */
    bool behind;
    /* Since records were last collected for it, it has waited for the device or copied from it. */
    bool has_waited;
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

static void follow(void *store)
{
    struct cct_error error;
    enum follow_result result;
    do {
        left_behind = false;
        result = plugin->follow(store, &error);
    } while (result == FOLLOW_DONE && left_behind);
    if (result == FOLLOW_BUSY)
        left_behind = true;
    if (result == FOLLOW_FAILED)
        WARN_ONCE("PAPI events will miss new call paths: %s", error.text);
}

static void leave(void)
{
    struct cct_writer *writer = own.behind ? process_writer() : NULL;
    own.behind = false;
    if (writer && !plugin_run(follow, &writer->store))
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

/* A handler runs with its signal blocked, and may have interrupted anything. */
static bool may_be_in_handler(void)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigismember(&blocked, number) == 1 && sigaction(number, NULL, &action) == 0 &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
            !(is_guard && is_guard(number)))
            return true;
    }
    return false;
}

/* Records can lead to the program's callbacks and handlers, whose reads would hang on PAPI's lock.
 */
static bool may_collect(void)
{
    return !own.inside && !(this_thread && this_thread->state == THREAD_BUSY) &&
           !(papi_extras & GPUCCT_PAPI_COUNTERS) && subscriber_count == 0 && !may_be_in_handler();
}

/* A thread that has waited for its work expects that work in what it reads. */
static void collect_records(void)
{
    if (!own.has_waited || !((papi_extras & PAPI_READS_TIMES) || has_graphs) || !may_collect())
        return;
    KEEP_ERRNO;
    DEFER_CANCELLATION;
    sources_flush();
    papi_store_times();
    own.has_waited = false;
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
                                         collect_records,
                                         watched_open_for_papi,
                                         settings()->cuda == CUDA_BY_SANITIZER,
                                         program_arguments,
                                         NULL};
    const struct papi_plugin *loaded = plugin_load(PAPI_PLUGIN_FILE, PAPI_PLUGIN_SYMBOL, error);
    if (!loaded || !loaded->attach(&attachment, error))
        return false;
    plugin = loaded;
    papi_extras |= extras | PAPI_IS_ATTACHED;
    papi_follow();
    if (library)
        *library = attachment.library;
    return true;
}

struct papi_imports {
    bool has_setitimer;
    bool has_rand_r;
};

static void note_import(const struct dl_phdr_info *module, const char *name, const uintptr_t *word,
                        const void *seen)
{
    (void)module, (void)word;
    struct papi_imports *imports = *(struct papi_imports *const *)seen;
    imports->has_setitimer |= strcmp(name, "setitimer") == 0;
    imports->has_rand_r |= strcmp(name, "rand_r") == 0;
}

/* Only a program that imports what libpapi does is worth reading through. */
static int find_static_libsde(struct dl_phdr_info *program, size_t size, void *found)
{
    (void)size;
    struct papi_imports seen = {0};
    elf_visit_imports(program, "", note_import, &(struct papi_imports *){&seen});
    *(bool *)found = seen.has_setitimer && seen.has_rand_r && ELF_HOLDS(program, TEXT_IN_LIBSDE);
    return 1;
}

static bool has_papi(void)
{
    bool found = dlsym(RTLD_DEFAULT, "PAPI_library_init") || dlsym(RTLD_DEFAULT, "papi_sde_init");
    /* The program must not find our failed lookup in its own next dlerror. */
    dlerror();
    if (!found)
        loader_visit(find_static_libsde, &found);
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
static void attach_as_set(bool asked)
{
    struct cct_error error;
    if (!papi_attach(NULL, false, settings()->papi.extras, NULL, &error) && asked &&
        !environment_value(ENV_PROFILE))
        warn_line("there will be no PAPI events: %s", error.text);
    dlerror();
}

void papi_start(char *const *arguments, bool (*has_our_handler)(int signal))
{
    bool asked = settings()->papi.mode == PAPI_ON || names_an_event(arguments);
    program_arguments = arguments;
    is_guard = has_our_handler;
    awaits_papi = settings()->papi.mode != PAPI_OFF && !asked && !has_papi();
    if (settings()->papi.mode != PAPI_OFF && !awaits_papi)
        attach_as_set(asked);
}

static bool attach_late(const struct hooked_call *call)
{
    (void)call;
    if (atomic_exchange(&awaits_papi, false) && !plugin)
        attach_as_set(false);
    return true;
}

/* Not at once: reading the names of earlier paths may take a thread, and the loader is locked. */
void papi_notice(const struct dl_phdr_info *library)
{
    static const char *const starts[] = {"PAPI_library_init", "PAPI_hl_region_begin", NULL};
    if (awaits_papi)
        entry_hook_exports(library, "PAPI_", starts, attach_late);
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
    own.has_waited |= kind == CCT_SYNC || kind == CCT_COPY_D2H;
    if (kind == CCT_GRAPH && !has_graphs)
        has_graphs = true;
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
