/* Serves the events of the process that it is loaded into, from that process's own profile. */
#include "sde/plugin.h"

#include "lib/runtime/export.h"
#include "sde/extras.h"
#include "sde/preload.h"
#include "sde/publish.h"
#include "sde/requests.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Past this wait a GPU call goes on, and its events appear with the next new row or flush. */
    LONGEST_WAIT_SECONDS = 2
};

struct followed {
    struct live_run live;
    struct index index;
    char *path;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
/* Neither is ever freed: a read on another thread may still be using the last one. */
static struct publisher *publisher;
static struct followed *followed;

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void drop_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* A forked child has a profile of its own, and starts from 0. */
static void restart_in_child(void)
{
    if (publisher)
        publish_unbind(publisher);
    drop_lock();
}

static bool start_afresh(struct cct_error *error)
{
    struct followed *fresh = calloc(1, sizeof *fresh);
    if (!fresh || !live_run_begin(&fresh->live) || !index_init(&fresh->index, &fresh->live)) {
        free(fresh);
        return cct_fail(error, "out of memory");
    }
    followed = fresh;
    if (publisher) {
        publish_unbind(publisher);
        publisher->index = &fresh->index;
    }
    return true;
}

static void request_locked(const char *name, void *unused)
{
    (void)unused;
    publish_request(publisher, name);
}

static bool use_table(const papi_sde_fptr_struct_t *table, const struct papi_attachment *attachment,
                      struct cct_error *error)
{
    if (publisher && publisher->sde.table.init == table->init &&
        publisher->sde.table.register_counter_cb == table->register_counter_cb)
        return true;
    if (!followed && !start_afresh(error))
        return false;
    struct publisher *next = calloc(1, sizeof *next);
    if (!next)
        return cct_fail(error, "out of memory");
    /* A child would hang if another thread were inside libsde when it was forked. */
    if (!publisher)
        pthread_atfork(take_lock, drop_lock, restart_in_child);
    *next = (struct publisher){.sde = {*table, table->init(SDE_LIBRARY)},
                               .index = &followed->index,
                               .timeless = attachment->timeless};
    publisher = next;
    publish_totals(publisher);
    requests_visit(attachment->arguments, request_locked, NULL);
    publish_all(publisher, true);
    return true;
}

static bool attach(struct papi_attachment *attachment, struct cct_error *error)
{
    papi_sde_fptr_struct_t table;
    if (preload_serves())
        return cct_fail(error, ENV_PROFILE " is set, so the events are those of that run");
    if (attachment->table) {
        if (!libsde_adopt(&table, attachment->table, attachment->table_is_whole, error))
            return false;
    } else if (!publisher && (!libsde_has_reader(error) || !libsde_load(&table, error))) {
        return false;
    }
    take_lock();
    bool attached = (publisher && !attachment->table) || use_table(&table, attachment, error);
    const struct libsde *sde = attached ? &publisher->sde : NULL;
    drop_lock();
    attachment->library = sde ? sde->library : NULL;
    return sde && extras_enable(sde, attachment->extras, error);
}

static bool follow_locked(const char *path, struct cct_error *error)
{
    if (followed->path && strcmp(followed->path, path) != 0 && !start_afresh(error))
        return false;
    if (!followed->path) {
        followed->path = strdup(path);
        if (!live_run_add(&followed->live, (struct cct_place){path, 0}, error))
            return false;
    }
    bool whole = index_catch_up(&followed->index, publish_offer, publisher, error);
    publish_totals(publisher);
    return whole;
}

static bool follow(const char *path, struct cct_error *error)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += LONGEST_WAIT_SECONDS;
    if (pthread_mutex_timedlock(&lock, &deadline) != 0)
        return true;
    bool whole = follow_locked(path, error);
    drop_lock();
    return whole;
}

static void request(const char *name)
{
    take_lock();
    publish_request(publisher, name);
    drop_lock();
}

static void bind_late_names(void)
{
    take_lock();
    requests_visit(NULL, request_locked, NULL);
    publish_all(publisher, true);
    drop_lock();
}

EXPORTED const struct papi_plugin gpucct_papi_plugin = {
    .attach = attach,
    .follow = follow,
    .request = request,
    .bind_late_names = bind_late_names,
    .count = extras_count,
    .time_kernel = extras_time_kernel,
    .store_times = extras_store_times,
    .hold = extras_hold,
    .reset = extras_reset,
};
