/* Serves the events of the process that it is loaded into, from that process's own profile. */
#include "lib/common/plugin/papi_plugin.h"

#include "cct/base/keep.h"
#include "lib/analysis/events/requests.h"
#include "lib/analysis/events/special_events.h"
#include "lib/common/elf/export.h"
#include "lib/common/text/warn.h"
#include "sde/explain.h"
#include "sde/extras.h"
#include "sde/hooks.h"
#include "sde/own_lookup.h"
#include "sde/preload.h"
#include "sde/publish.h"
#include "sde/static_papi.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    /* Past this wait a GPU call goes on, and leaves its rows to the thread that has the lock. */
    LONGEST_WAIT_SECONDS = 2
};

struct followed {
    struct live_run live;
    struct index index;
    /* NULL until the process has a profile. */
    const struct cct_header *header;
    const char *path;
    /* It has gained events since PAPI last enumerated them. */
    bool has_news;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* One for each registry, the newest first. A read may be using them, so nothing here is freed. */
static struct publisher *publishers;
static struct followed *followed;
static _Atomic unsigned *extras_in_use;
static void (*_Atomic before_read)(void);
static cct_watches_opener *open_watches;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

static void forget_profile(void)
{
    followed = NULL;
    for (struct publisher *each = publishers; each; each = each->next)
        publish_unbind(each);
}

static bool take_lock_in_time(void)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LONGEST_WAIT_SECONDS;
    return pthread_mutex_timedlock(&lock, &deadline) == 0;
}

/* The holder may be waiting for libsde's lock, under which an overflow handler is forking. */
static _Thread_local bool is_locked_for_fork;

static void lock_for_fork(void)
{
    is_locked_for_fork = take_lock_in_time();
}

static void resume_in_parent(void)
{
    if (is_locked_for_fork)
        drop_lock();
}

/* A forked child has a profile of its own, and starts from 0. */
static void restart_in_child(void)
{
    forget_profile();
    pthread_mutex_init(&lock, NULL);
}

static bool has_index(void)
{
    if (followed)
        return true;
    struct followed *fresh = calloc(1, sizeof *fresh);
    if (!fresh || !live_run_begin(&fresh->live) || !index_init(&fresh->index, &fresh->live)) {
        free(fresh);
        return false;
    }
    followed = fresh;
    for (struct publisher *each = publishers; each; each = each->next)
        each->index = &fresh->index;
    return true;
}

static void request_of(const char *name, void *publisher)
{
    publish_request(publisher, name);
}

static void expect(const char *name, void *publisher)
{
    struct counter *counter = publish_counter(publisher, name);
    if (counter)
        counter->is_expected = true;
}

/* Only a call of a hook shows that the process's PAPI comes this way. */
static void meet_reader(void)
{
    take_lock();
    for (struct publisher *each = publishers; each; each = each->next)
        each->is_on_demand |= hooks_cover(&each->counters.sde.table);
    drop_lock();
}

/* Outside our lock, which a fork takes after theirs. */
static bool turn_on(const struct libsde *sde, unsigned extra)
{
    struct cct_error error;
    if (!(*extras_in_use & extra) && extras_enable(sde, extra, &error))
        *extras_in_use |= extra;
    return *extras_in_use & extra;
}

static bool serve(const char *name, bool is_ours)
{
    unsigned extra = is_ours ? extras_with_event(name) : 0;
    const struct libsde *wanted_in = NULL;
    bool is_valid = true;
    take_lock();
    for (struct publisher *each = publishers; each && has_index(); each = each->next) {
        if (!publish_is_wanted(each, name))
            continue;
        wanted_in = &each->counters.sde;
        is_valid &= extra || own_lookup_serve(each, name, is_ours);
    }
    drop_lock();
    return extra && wanted_in ? turn_on(wanted_in, extra) : is_valid;
}

static bool looked_up(const char *name, bool is_ours)
{
    meet_reader();
    if (is_ours && own_lookup_is_timed(name))
        *extras_in_use |= PAPI_READS_TIMES;
    return serve(name, is_ours);
}

static void reading(void)
{
    before_read();
}

/* A read holds libsde's lock and may be in a signal handler, so it tries again and never waits. */
static void watch(struct counter *counter)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    KEEP_ERRNO;
    if (counter->subject && !atomic_exchange(&counter->has_sought_watch, true))
        counter->watch = index_watch(
            &followed->index, (struct event){counter->subject, counter->metric}, open_watches);
    drop_lock();
}

static void listing(void)
{
    meet_reader();
    take_lock();
    for (struct publisher *each = publishers; each && has_index(); each = each->next) {
        if (each->is_on_demand && followed->has_news) {
            publish_totals(each);
            publish_all(each, false);
        }
    }
    if (followed)
        followed->has_news = false;
    drop_lock();
}

/* A table that leads to a known registry, as one that wraps libsde does, takes over its events. */
static struct publisher *publisher_for(const papi_sde_fptr_struct_t *table,
                                       const struct papi_attachment *attachment)
{
    papi_handle_t library = table->init(SDE_LIBRARY);
    for (struct publisher *each = publishers; each; each = each->next) {
        if (each->counters.sde.library == library) {
            each->counters.sde.table = *table;
            return each;
        }
    }
    struct publisher *added = has_index() ? calloc(1, sizeof *added) : NULL;
    if (!added)
        return NULL;
    /* A child would hang if another thread were inside libsde when it was forked. */
    if (!publishers)
        pthread_atfork(lock_for_fork, resume_in_parent, restart_in_child);
    *added = (struct publisher){.counters = {.sde = {*table, library}, .watch = watch},
                                .index = &followed->index,
                                .timeless = attachment->timeless,
                                .next = publishers};
    publishers = added;
    publish_totals(added);
    requests_visit(NULL, expect, added);
    requests_visit(attachment->arguments, request_of, added);
    publish_all(added, true);
    return added;
}

/* A static libsde does not export the two entries that PAPI's macro leaves out of its table. */
static void complete_static_table(papi_sde_fptr_struct_t *table)
{
    papi_sde_fptr_struct_t whole;
    if (!table->counting_set_insert && static_papi_load(&whole) && whole.init == table->init) {
        table->counting_set_insert = whole.counting_set_insert;
        table->counting_set_remove = whole.counting_set_remove;
    }
}

/* Events must go to the copy of libsde that the program's PAPI reads. */
static bool find_libsde(papi_sde_fptr_struct_t *table, struct cct_error *error)
{
    if (static_papi_in_program() != STATIC_PAPI_WITH_LIBSDE)
        return libsde_has_reader(error) && libsde_load(table, error);
    return static_papi_load(table) ||
           cct_fail(error, "the program links libsde statically and is stripped; keep its symbols, "
                           "or give gpucct_papi_attach a table");
}

static bool attach(struct papi_attachment *attachment, struct cct_error *error)
{
    papi_sde_fptr_struct_t table;
    if (attachment->table)
        preload_offer_table(attachment->table);
    if (preload_serves())
        return cct_fail(error, ENV_PROFILE " is set, so the events are those of that run");
    if (attachment->table) {
        if (!libsde_adopt(&table, attachment->table, attachment->table_is_whole, error))
            return false;
        if (attachment->extras && !attachment->table_is_whole)
            complete_static_table(&table);
    } else if (!publishers && !find_libsde(&table, error)) {
        return false;
    }
    take_lock();
    extras_in_use = attachment->extras_in_use;
    before_read = attachment->before_read;
    open_watches = attachment->open_watches;
    const struct publisher *publisher =
        publishers && !attachment->table ? publishers : publisher_for(&table, attachment);
    drop_lock();
    if (!publisher)
        return cct_fail(error, "out of memory");
    static const struct hooks hooks = {looked_up, listing, reading, serve, .respells = false};
    hooks_install(&hooks);
    attachment->library = publisher->counters.sde.library;
    return extras_enable(&publisher->counters.sde, attachment->extras, error);
}

/* A registration would race with another thread's read on PAPI 7.0, which takes no lock. */
static void offer_to_all(struct event event, void *unused)
{
    (void)unused;
    for (struct publisher *each = publishers; each; each = each->next)
        (each->is_on_demand ? publish_bind : publish_offer)(event, each);
}

static bool follow_locked(const struct cct_store *store, struct cct_error *error)
{
    /* A fork without handlers shows only in this. */
    if (followed && followed->header && followed->header != store->header)
        forget_profile();
    if (!has_index())
        return cct_fail(error, "out of memory");
    if (!followed->header) {
        followed->header = store->header;
        followed->path = store->path;
        if (!live_run_add_own(&followed->live, store, error))
            return false;
    }
    followed->has_news = true;
    bool whole = index_catch_up(&followed->index, offer_to_all, NULL, error);
    for (struct publisher *each = publishers; each; each = each->next) {
        if (!each->is_on_demand)
            publish_totals(each);
    }
    return whole;
}

static enum follow_result follow(const struct cct_store *store, struct cct_error *error)
{
    if (!take_lock_in_time())
        return FOLLOW_BUSY;
    bool whole = follow_locked(store, error);
    drop_lock();
    return whole ? FOLLOW_DONE : FOLLOW_FAILED;
}

static void request(const char *name)
{
    take_lock();
    for (struct publisher *each = publishers; each && has_index(); each = each->next) {
        expect(name, each);
        if (!each->is_on_demand)
            publish_request(each, name);
    }
    drop_lock();
}

static void bind_late_names(void)
{
    take_lock();
    for (struct publisher *each = publishers; each && has_index(); each = each->next) {
        if (each->is_on_demand)
            continue;
        requests_visit(NULL, request_of, each);
        publish_all(each, true);
    }
    drop_lock();
}

static void warn_if_missing(const char *name, void *unused)
{
    (void)unused;
    struct cct_error error;
    if (!is_extra_event(name) && !event_exists(&followed->index, name, followed->path, &error))
        warn_line("PAPI_EVENTS: %s", error.text);
}

static void explain_missing(void)
{
    if (pthread_mutex_trylock(&lock) != 0)
        return;
    if (followed && followed->path) {
        requests_visit(NULL, warn_if_missing, NULL);
        for (const struct publisher *each = publishers; each; each = each->next)
            own_lookup_explain(each, followed->path);
    }
    drop_lock();
}

EXPORTED const struct papi_plugin gpucct_papi_plugin = {
    .attach = attach,
    .follow = follow,
    .request = request,
    .bind_late_names = bind_late_names,
    .explain_missing = explain_missing,
    .count = extras_count,
    .time_kernel = extras_time_kernel,
    .store_times = extras_store_times,
    .hold = extras_hold,
    .reset = extras_reset,
};
