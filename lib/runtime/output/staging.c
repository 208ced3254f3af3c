/* The thread that copies periodically, the copy at exit, and what to do when the copy is gone. */
#include "lib/runtime/output/staging.h"

#include "cct/base/clock.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/output/output.h"
#include "lib/runtime/output/symbolizer.h"
#include "lib/runtime/process/settings.h"
#include "lib/runtime/thread/thread.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* CLOSE_RANGE_UNSHARE, which older headers lack. */
    WITH_OWN_DESCRIPTORS = 2,
};

static int create_mirror(void *mirror)
{
    return cct_mirror_create(mirror);
}

/* Another run may have taken the directory since it was removed. */
static bool make_file(struct staging *staging, struct cct_error *error)
{
    if (access(staging->directory, F_OK) != 0 || staging->has_file) {
        if (!output_choose_directory(staging->directory, false, error))
            return false;
    }
    if (staging->has_file)
        WARN_ONCE("%s was removed, so the profile is written again, to %s", staging->mirror.path,
                  staging->directory);
    int cause =
        output_take_name(staging->mirror.path, staging->directory, create_mirror, &staging->mirror);
    staging->has_file = !cause;
    if (!cause) {
        live_lock_take(&staging->live_lock, staging->mirror.path);
        symbolizer_resume(process_current());
    }
    return !cause || cct_fail(error, "cannot write to %s: %s", staging->directory, strerror(cause));
}

/* The caller holds the lock. */
static bool copy(struct staging *staging)
{
    struct cct_error error;
    if (staging->has_file)
        live_lock_follow(&staging->live_lock, staging->mirror.path);
    int cause = staging->has_file ? cct_mirror_update(&staging->mirror) : ENOENT;
    if (!cause || (cause == ENOENT && make_file(staging, &error)))
        return true;
    if (cause != ENOENT)
        cct_fail(&error, "cannot write to %s: %s", staging->mirror.path, strerror(cause));
    const struct cct_store *store = staging->mirror.store;
    WARN_ONCE("%s; until that works, the whole profile is only in %s", error.text,
              store->is_removed ? "memory" : store->path);
    return false;
}

static void copy_unless_ended(struct staging *staging)
{
    cct_lock(&staging->lock);
    if (!staging->has_ended)
        copy(staging);
    cct_unlock(&staging->lock);
}

/* The program may close every descriptor meanwhile, and reuse the numbers. Standard error stays. */
static void *copy_apart(void *staging)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, WITH_OWN_DESCRIPTORS) == 0)
        syscall(SYS_close_range, STDIN_FILENO, STDOUT_FILENO, 0);
#endif
    copy_unless_ended(staging);
    return NULL;
}

static void sleep_for_period(void)
{
    cct_sleep_ns(settings()->stage_period_ms * CCT_NS_PER_MS);
}

static void *copy_periodically(void *data)
{
    struct staging *staging = data;
    if (staging->is_staged)
        sleep_for_period();
    for (;; sleep_for_period()) {
        pthread_t helper;
        if (thread_start_own(&helper, copy_apart, staging))
            pthread_join(helper, NULL);
        else
            copy_unless_ended(staging);
    }
    return NULL;
}

static void start_thread(struct staging *staging)
{
    pthread_t thread;
    if (thread_start_own(&thread, copy_periodically, staging)) {
        pthread_setname_np(thread, "gpucct-copy");
        pthread_detach(thread);
    } else {
        warn_line("the profile will be copied only at exit: cannot start a thread");
    }
}

static void state_period(struct cct_writer *writer)
{
    char period[sizeof "4294967295"];
    snprintf(period, sizeof period, "%u", settings()->stage_period_ms);
    cct_writer_property(writer, "copy_period_ms", period);
}

void staging_stand_by(struct process *process)
{
    struct staging *staging = &process->staging;
    memcpy(staging->mirror.path, process->writer.store.path, PATH_MAX);
    live_lock_take(&staging->live_lock, staging->mirror.path);
}

void staging_check_file(struct process *process, bool touches)
{
    struct staging *staging = &process->staging;
    cct_lock(&staging->lock);
    bool is_there = live_lock_follow(&staging->live_lock, staging->mirror.path);
    if (is_there && touches && !process->writer.store.header->finished)
        liveness_heartbeat(staging->mirror.path);
    cct_unlock(&staging->lock);
    if (!is_there && !staging->is_started && cct_store_is_removed(&process->writer.store))
        staging_notice_removal(process);
}

void staging_start(struct process *process, const char *directory)
{
    struct staging *staging = &process->staging;
    cct_writer_property(&process->writer, "staging_file", process->writer.store.path);
    state_period(&process->writer);
    staging->mirror.store = &process->writer.store;
    snprintf(staging->directory, sizeof staging->directory, "%s", directory);
    staging->is_staged = true;
    staging->is_started = true;
    copy_unless_ended(staging);
    start_thread(staging);
}

/* True for the first caller. What is at the old name may be an earlier copy, which is reused. */
static bool take_over(struct process *process)
{
    struct staging *staging = &process->staging;
    cct_lock(&staging->lock);
    bool first = !staging->is_started;
    if (first) {
        staging->mirror.store = &process->writer.store;
        staging->has_file = true;
        staging->is_started = true;
    }
    cct_unlock(&staging->lock);
    return first;
}

void staging_notice_removal(struct process *process)
{
    if (!process->writer.store.is_removed || process->staging.is_started || !take_over(process))
        return;
    state_period(&process->writer);
    start_thread(&process->staging);
}

static void copy_last(int status, void *unused)
{
    (void)status;
    (void)unused;
    struct process *process = process_current();
    if (!process || !process->staging.is_started)
        return;
    struct staging *staging = &process->staging;
    if (!process->writer.store.header->finished)
        cct_writer_finish(&process->writer);
    cct_lock(&staging->lock);
    if (!staging->has_ended && copy(staging) && staging->is_staged)
        unlink(process->writer.store.path);
    staging->has_ended = true;
    cct_unlock(&staging->lock);
}

void staging_copy_now(void)
{
    struct process *process = process_current();
    if (process && !process->staging.is_started && cct_store_is_removed(&process->writer.store))
        take_over(process);
    if (process && process->staging.is_started)
        copy_unless_ended(&process->staging);
}

/*
 * A handler that belongs to no library, and is added during exit, runs after all destructors.
 * One of those may be the first to record.
 */
void copier_finish(void)
{
    staging_copy_now();
    on_exit(copy_last, NULL);
}

void staging_end(void)
{
    if (!process_current()->staging.is_started)
        staging_copy_now();
    copy_last(0, NULL);
}

void staging_resume(void)
{
    struct staging *staging = &process_current()->staging;
    cct_lock(&staging->lock);
    staging->has_ended = false;
    cct_unlock(&staging->lock);
    staging_copy_now();
}
