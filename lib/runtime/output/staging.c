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
static bool make_file(struct copier *copier, struct cct_error *error)
{
    if (access(copier->directory, F_OK) != 0 || copier->has_file) {
        if (!output_choose_directory(copier->directory, false, error))
            return false;
    }
    if (copier->has_file)
        WARN_ONCE("%s was removed, so the profile is written again, to %s", copier->mirror.path,
                  copier->directory);
    int cause =
        output_take_name(copier->mirror.path, copier->directory, create_mirror, &copier->mirror);
    copier->has_file = !cause;
    if (!cause) {
        live_lock_take(&copier->live_lock, copier->mirror.path);
        symbolizer_resume(process_current());
    }
    return !cause || cct_fail(error, "cannot write to %s: %s", copier->directory, strerror(cause));
}

/* The caller holds the lock. */
static bool copy(struct copier *copier)
{
    struct cct_error error;
    if (copier->has_file)
        live_lock_follow(&copier->live_lock, copier->mirror.path);
    int cause = copier->has_file ? cct_mirror_update(&copier->mirror) : ENOENT;
    if (!cause || (cause == ENOENT && make_file(copier, &error)))
        return true;
    if (cause != ENOENT)
        cct_fail(&error, "cannot write to %s: %s", copier->mirror.path, strerror(cause));
    const struct cct_store *store = copier->mirror.store;
    WARN_ONCE("%s; until that works, the whole profile is only in %s", error.text,
              store->is_removed ? "memory" : store->path);
    return false;
}

static void copy_unless_ended(struct copier *copier)
{
    cct_lock(&copier->lock);
    if (!copier->has_ended)
        copy(copier);
    cct_unlock(&copier->lock);
}

/* The program may close every descriptor meanwhile, and reuse the numbers. Standard error stays. */
static void *copy_apart(void *copier)
{
#ifdef SYS_close_range
    if (syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, WITH_OWN_DESCRIPTORS) == 0)
        syscall(SYS_close_range, STDIN_FILENO, STDOUT_FILENO, 0);
#endif
    copy_unless_ended(copier);
    return NULL;
}

static void sleep_for_period(void)
{
    cct_sleep_ns(settings()->stage_period_ms * CCT_NS_PER_MS);
}

static void *copy_periodically(void *data)
{
    struct copier *copier = data;
    if (copier->is_staged)
        sleep_for_period();
    for (;; sleep_for_period()) {
        pthread_t helper;
        if (thread_start_own(&helper, copy_apart, copier))
            pthread_join(helper, NULL);
        else
            copy_unless_ended(copier);
    }
    return NULL;
}

static void start_thread(struct copier *copier)
{
    pthread_t thread;
    if (thread_start_own(&thread, copy_periodically, copier)) {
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

void copier_stand_by(struct process *process)
{
    struct copier *copier = &process->copier;
    memcpy(copier->mirror.path, process->writer.store.path, PATH_MAX);
    live_lock_take(&copier->live_lock, copier->mirror.path);
}

void copier_look(struct process *process, bool touches)
{
    struct copier *copier = &process->copier;
    cct_lock(&copier->lock);
    bool is_there = live_lock_follow(&copier->live_lock, copier->mirror.path);
    if (is_there && touches && !process->writer.store.header->finished)
        liveness_heartbeat(copier->mirror.path);
    cct_unlock(&copier->lock);
    if (!is_there && !copier->is_started && cct_store_is_removed(&process->writer.store))
        copier_watch(process);
}

void copier_start_staged(struct process *process, const char *directory)
{
    struct copier *copier = &process->copier;
    cct_writer_property(&process->writer, "staging_file", process->writer.store.path);
    state_period(&process->writer);
    copier->mirror.store = &process->writer.store;
    snprintf(copier->directory, sizeof copier->directory, "%s", directory);
    copier->is_staged = true;
    copier->is_started = true;
    copy_unless_ended(copier);
    start_thread(copier);
}

/* True for the first caller. What is at the old name may be an earlier copy, which is reused. */
static bool take_over(struct process *process)
{
    struct copier *copier = &process->copier;
    cct_lock(&copier->lock);
    bool first = !copier->is_started;
    if (first) {
        copier->mirror.store = &process->writer.store;
        copier->has_file = true;
        copier->is_started = true;
    }
    cct_unlock(&copier->lock);
    return first;
}

void copier_watch(struct process *process)
{
    if (!process->writer.store.is_removed || process->copier.is_started || !take_over(process))
        return;
    state_period(&process->writer);
    start_thread(&process->copier);
}

static void copy_last(int status, void *unused)
{
    (void)status;
    (void)unused;
    struct process *process = process_current();
    if (!process || !process->copier.is_started)
        return;
    struct copier *copier = &process->copier;
    if (!process->writer.store.header->finished)
        cct_writer_finish(&process->writer);
    cct_lock(&copier->lock);
    if (!copier->has_ended && copy(copier) && copier->is_staged)
        unlink(process->writer.store.path);
    copier->has_ended = true;
    cct_unlock(&copier->lock);
}

void copier_copy_now(void)
{
    struct process *process = process_current();
    if (process && !process->copier.is_started && cct_store_is_removed(&process->writer.store))
        take_over(process);
    if (process && process->copier.is_started)
        copy_unless_ended(&process->copier);
}

/*
 * A handler that belongs to no library, and is added during exit, runs after all destructors.
 * One of those may be the first to record.
 */
void copier_finish(void)
{
    copier_copy_now();
    on_exit(copy_last, NULL);
}

void copier_end(void)
{
    if (!process_current()->copier.is_started)
        copier_copy_now();
    copy_last(0, NULL);
}

void copier_resume(void)
{
    struct copier *copier = &process_current()->copier;
    cct_lock(&copier->lock);
    copier->has_ended = false;
    cct_unlock(&copier->lock);
    copier_copy_now();
}
