/* Serves the events of the process that it is loaded into, from that process's own profile. */
#include "sde/plugin.h"

#include "lib/runtime/export.h"
#include "lib/runtime/warn.h"
#include "sde/explain.h"
#include "sde/extras.h"
#include "sde/preload.h"
#include "sde/publish.h"
#include "sde/requests.h"
#include "sde/special_events.h"
#include "sde/static_papi.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Past this wait a GPU call goes on, and leaves its rows to the thread that has the lock. */
    LONGEST_WAIT_SECONDS = 2
};

struct followed {
    struct live_run live;
    struct index index;
    char *path;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* One for each registry, the newest first. A read may be using them, so nothing here is freed. */
static struct publisher *publishers;
static struct followed *followed;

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

/* A table that leads to a known registry, as one that wraps libsde does, takes over its events. */
static struct publisher *publisher_for(const papi_sde_fptr_struct_t *table,
                                       const struct papi_attachment *attachment)
{
    papi_handle_t library = table->init(SDE_LIBRARY);
    for (struct publisher *each = publishers; each; each = each->next) {
        if (each->sde.library == library) {
            each->sde.table = *table;
            return each;
        }
    }
    struct publisher *added = has_index() ? calloc(1, sizeof *added) : NULL;
    if (!added)
        return NULL;
    /* A child would hang if another thread were inside libsde when it was forked. */
    if (!publishers)
        pthread_atfork(lock_for_fork, resume_in_parent, restart_in_child);
    *added = (struct publisher){.sde = {*table, library},
                                .index = &followed->index,
                                .timeless = attachment->timeless,
                                .next = publishers};
    publishers = added;
    publish_totals(added);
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
    } else if (!publishers && (!libsde_has_reader(error) || !libsde_load(&table, error))) {
        return false;
    }
    take_lock();
    const struct publisher *publisher =
        publishers && !attachment->table ? publishers : publisher_for(&table, attachment);
    drop_lock();
    if (!publisher)
        return cct_fail(error, "out of memory");
    attachment->library = publisher->sde.library;
    return extras_enable(&publisher->sde, attachment->extras, error);
}

static void offer_to_all(struct event event, void *unused)
{
    (void)unused;
    for (struct publisher *each = publishers; each; each = each->next)
        publish_offer(event, each);
}

static bool follow_locked(const char *path, struct cct_error *error)
{
    /* A fork without handlers shows only in this. */
    if (followed && followed->path && strcmp(followed->path, path) != 0)
        forget_profile();
    if (!has_index())
        return cct_fail(error, "out of memory");
    if (!followed->path) {
        followed->path = strdup(path);
        if (!live_run_add(&followed->live, (struct cct_place){path, 0}, error))
            return false;
    }
    bool whole = index_catch_up(&followed->index, offer_to_all, NULL, error);
    for (struct publisher *each = publishers; each; each = each->next)
        publish_totals(each);
    return whole;
}

static enum follow_result follow(const char *path, struct cct_error *error)
{
    if (!take_lock_in_time())
        return FOLLOW_BUSY;
    bool whole = follow_locked(path, error);
    drop_lock();
    return whole ? FOLLOW_DONE : FOLLOW_FAILED;
}

static void request(const char *name)
{
    take_lock();
    for (struct publisher *each = publishers; each; each = each->next) {
        if (has_index())
            publish_request(each, name);
    }
    drop_lock();
}

static void bind_late_names(void)
{
    take_lock();
    for (struct publisher *each = publishers; each; each = each->next) {
        if (!has_index())
            break;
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
    if (followed && followed->path)
        requests_visit(NULL, warn_if_missing, NULL);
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
