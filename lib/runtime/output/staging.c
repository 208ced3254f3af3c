/* The thread that copies periodically, the copy at exit, and what to do when the copy is gone. */
#include "lib/runtime/output/staging.h"

#include "cct/base/clock.h"
#include "cct/write/mirror.h"
#include "lib/common/directory/liveness.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/os/own_threads.h"
#include "lib/runtime/output/placement.h"
#include "lib/runtime/output/symbolizer.h"
#include "lib/runtime/process/process_local.h"
#include "lib/runtime/process/settings.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    /* CLOSE_RANGE_UNSHARE, which older headers lack. */
    WITH_OWN_DESCRIPTORS = 2,
};

struct staging {
    struct cct_writer *writer;
    _Atomic bool is_started;
    bool is_staged;
    /* Guards the rest. It is never held by a thread that may be recording. */
    struct cct_lock lock;
    bool has_ended;
    bool has_file;
    char directory[PATH_MAX];
    /* Its path is that of the file in the output directory, also before that is a copy. */
    struct cct_mirror mirror;
    struct live_lock live_lock;
};

PROCESS_LOCAL(struct staging, own_staging)

static int create_mirror(void *mirror)
{
    return cct_mirror_create(mirror);
}

/* Another run may have taken the directory since it was removed. */
static bool make_file(struct staging *staging, struct cct_error *error)
{
    if (access(staging->directory, F_OK) != 0 || staging->has_file) {
        if (!placement_choose_directory(staging->directory, false, error))
            return false;
    }
    if (staging->has_file)
        WARN_ONCE("%s was removed, so the profile is written again, to %s", staging->mirror.path,
                  staging->directory);
    int cause = placement_take_name(staging->mirror.path, staging->directory, create_mirror,
                                    &staging->mirror);
    staging->has_file = !cause;
    if (!cause) {
        live_lock_take(&staging->live_lock, staging->mirror.path);
        symbolizer_resume();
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

static void state_period(struct cct_writer *writer)
{
    char period[sizeof "4294967295"];
    snprintf(period, sizeof period, "%u", settings()->stage_period_ms);
    cct_writer_property(writer, "copy_period_ms", period);
}

static void start_thread(struct staging *staging)
{
    if (!thread_start_detached("gpucct-copy", copy_periodically, staging))
        warn_line("the profile will be copied only at exit: cannot start a thread");
}

static void begin_copying(struct staging *staging)
{
    staging->mirror.store = &staging->writer->store;
    symbolizer_note_copy(staging->mirror.path);
    staging->is_started = true;
}

void staging_stand_by(struct cct_writer *writer)
{
    struct staging *staging = own_staging();
    staging->writer = writer;
    memcpy(staging->mirror.path, writer->store.path, PATH_MAX);
    live_lock_take(&staging->live_lock, staging->mirror.path);
}

void staging_start(struct cct_writer *writer, const char *directory)
{
    struct staging *staging = own_staging();
    cct_writer_property(writer, "staging_file", writer->store.path);
    state_period(writer);
    snprintf(staging->directory, sizeof staging->directory, "%s", directory);
    staging->writer = writer;
    staging->is_staged = true;
    begin_copying(staging);
    copy_unless_ended(staging);
    start_thread(staging);
}

bool staging_is_copying(void)
{
    return own_staging()->is_started;
}

/* True for the first caller. What is at the old name may be an earlier copy, which is reused. */
static bool take_over(struct staging *staging)
{
    cct_lock(&staging->lock);
    bool first = !staging->is_started;
    if (first) {
        staging->has_file = true;
        begin_copying(staging);
    }
    cct_unlock(&staging->lock);
    return first;
}

void staging_notice_removal(void)
{
    struct staging *staging = own_staging();
    if (!staging->writer->store.is_removed || staging->is_started || !take_over(staging))
        return;
    state_period(staging->writer);
    start_thread(staging);
}

void staging_check_file(bool touches)
{
    struct staging *staging = own_staging();
    struct cct_store *store = &staging->writer->store;
    cct_lock(&staging->lock);
    bool is_there = live_lock_follow(&staging->live_lock, staging->mirror.path);
    if (is_there && touches && !store->header->finished)
        liveness_heartbeat(staging->mirror.path);
    cct_unlock(&staging->lock);
    if (!is_there && !staging->is_started && cct_store_is_removed(store))
        staging_notice_removal();
}

static bool needs_copy(struct staging *staging)
{
    if (!staging->is_started && cct_store_is_removed(&staging->writer->store))
        take_over(staging);
    return staging->is_started;
}

void staging_copy_now(void)
{
    if (needs_copy(own_staging()))
        copy_unless_ended(own_staging());
}

void staging_end(void)
{
    struct staging *staging = own_staging();
    if (!needs_copy(staging))
        return;
    cct_lock(&staging->lock);
    if (!staging->has_ended && copy(staging) && staging->is_staged)
        unlink(staging->writer->store.path);
    staging->has_ended = true;
    cct_unlock(&staging->lock);
}

void staging_resume(void)
{
    struct staging *staging = own_staging();
    cct_lock(&staging->lock);
    staging->has_ended = false;
    cct_unlock(&staging->lock);
    staging_copy_now();
}
