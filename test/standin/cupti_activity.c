/*
 * Delivers records as CUPTI does: buffers are asked for on the program's threads, and come back
 * late and out of order on a worker, or on a thread that flushes. Only full ones come unasked.
 */
#include "test/standin/cupti_activity.h"

#include "cct/clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RECORDS_IN_BUFFER = 64,
    /* Shares no factor with any count up to RECORDS_IN_BUFFER, so it visits each record once. */
    SHUFFLE_STRIDE = 67,
    WORKER_DELAY_US = 3000,
    MAX_WITHHELD = 64,
};

struct batch {
    struct batch *older;
    uint8_t *buffer;
    size_t size;
    size_t count;
    struct work works[RECORDS_IN_BUFFER];
    uint64_t serials[RECORDS_IN_BUFFER];
};

static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static CUpti_TimestampCallbackFunc read_clock;
static bool kind_enabled[CUPTI_ACTIVITY_KIND_COUNT];
static _Atomic size_t dropped_records;
static pid_t owner;
static bool counters_configured;
static struct work withheld[MAX_WITHHELD];
static _Atomic unsigned withheld_count;

/* A flush returns only when buffers that the worker has taken are delivered too. */
static pthread_mutex_t delivery_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct batch *newest;
static uint64_t submitted;
static _Atomic uint64_t finished;

static bool is_nth(const char *option, uint64_t serial)
{
    uint64_t period = standin_option(option);
    return period && serial % period == 0;
}

static void deliver(struct batch *batch)
{
    size_t used = 0;
    for (size_t i = 0; i < batch->count; i++) {
        size_t at = (i + 1) * SHUFFLE_STRIDE % batch->count;
        bool timed = batch->serials[at] <= finished && !is_nth("untimed", batch->serials[at]);
        const struct work *work = &batch->works[at];
        used += activity_encode(batch->buffer + used, work, timed ? work->start : 0);
    }
    complete_buffer(NULL, 0, batch->buffer, batch->size, used);
    free(batch);
}

static struct batch *take_batch(size_t least_count, bool forced)
{
    pthread_mutex_lock(&lock);
    struct batch **link = &newest;
    while (*link && ((*link)->count < least_count ||
                     (!forced && (*link)->serials[(*link)->count - 1] > finished)))
        link = &(*link)->older;
    struct batch *batch = *link;
    if (batch)
        *link = batch->older;
    pthread_mutex_unlock(&lock);
    return batch;
}

static void deliver_all(size_t least_count, bool forced)
{
    pthread_mutex_lock(&delivery_lock);
    for (struct batch *batch; (batch = take_batch(least_count, forced));)
        deliver(batch);
    pthread_mutex_unlock(&delivery_lock);
}

static void *run_worker(void *unused)
{
    for (;;) {
        usleep(WORKER_DELAY_US);
        deliver_all(RECORDS_IN_BUFFER, false);
    }
    return unused;
}

static void *flush_from_thread(void *unused)
{
    deliver_all(1, false);
    return unused;
}

static bool open_batch(void)
{
    struct batch *batch = calloc(1, sizeof *batch);
    if (!batch)
        abort();
    request_buffer(&batch->buffer, &batch->size, &(size_t){0});
    if (!batch->buffer) {
        free(batch);
        return false;
    }
    if ((uintptr_t)batch->buffer % 8 != 0 ||
        batch->size < (size_t)RECORDS_IN_BUFFER * LARGEST_RECORD)
        abort();
    batch->older = newest;
    newest = batch;
    return true;
}

static void submit(const struct work *work)
{
    pthread_mutex_lock(&lock);
    submitted++;
    if (submitted == standin_option("interrupt"))
        raise(SIGINT);
    if (is_nth("dropped", submitted) ||
        ((!newest || newest->count == RECORDS_IN_BUFFER) && !open_batch())) {
        dropped_records++;
    } else {
        newest->works[newest->count] = *work;
        newest->works[newest->count].start =
            read_clock ? read_clock() : cct_clock_ns(CLOCK_REALTIME);
        newest->serials[newest->count++] = submitted;
    }
    if (!standin_option("slow"))
        finished = submitted;
    pthread_mutex_unlock(&lock);

    pthread_t thread;
    if (standin_option("early") && pthread_create(&thread, NULL, flush_from_thread, NULL) == 0)
        pthread_join(thread, NULL);
}

void activity_submit(const struct work *work)
{
    if (!kind_enabled[work->kind])
        return;
    if (work->kind != CUPTI_ACTIVITY_KIND_FUNCTION || standin_option("functions"))
        submit(work);
    else if (standin_option("late_functions"))
        withheld[withheld_count++ % MAX_WITHHELD] = *work;
}

CUpti_BuffersCallbackCompleteFunc standin_buffer_receiver(void)
{
    return complete_buffer;
}

/* A forked child may have the lock without its holder. */
void activity_finish_work(void)
{
    if (getpid() != owner)
        return;
    pthread_mutex_lock(&lock);
    finished = submitted;
    pthread_mutex_unlock(&lock);
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc funcTimestamp)
{
    if (kind_enabled[CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL])
        abort();
    if (standin_option("wall_clock"))
        return CUPTI_ERROR_NOT_SUPPORTED;
    read_clock = funcTimestamp;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted)
{
    request_buffer = funcBufferRequested;
    complete_buffer = funcBufferCompleted;
    owner = getpid();
    pthread_t worker;
    return pthread_create(&worker, NULL, run_worker, NULL) == 0 ? CUPTI_SUCCESS
                                                                : CUPTI_ERROR_UNKNOWN;
}

CUptiResult
cuptiActivityConfigureUnifiedMemoryCounter(CUpti_ActivityUnifiedMemoryCounterConfig *config,
                                           uint32_t count)
{
    if (!standin_has_started() || (standin_option("late_unified") && !standin_context(0)->created))
        return CUPTI_ERROR_NOT_INITIALIZED;
    if (standin_option("no_unified"))
        return CUPTI_ERROR_UM_PROFILING_NOT_SUPPORTED;
    counters_configured = count > 0 && config->enable;
    return CUPTI_SUCCESS;
}

/* KERNEL would change how the program runs, GRAPH_TRACE hide its kernels, and MARKER take NVTX. */
CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    if (!request_buffer || kind == CUPTI_ACTIVITY_KIND_KERNEL ||
        kind == CUPTI_ACTIVITY_KIND_GRAPH_TRACE || kind == CUPTI_ACTIVITY_KIND_MARKER ||
        (kind == CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER && !counters_configured))
        abort();
    if (kind == CUPTI_ACTIVITY_KIND_FUNCTION && standin_option("no_functions"))
        return CUPTI_ERROR_NOT_COMPATIBLE;
    kind_enabled[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId, size_t *dropped)
{
    (void)context, (void)streamId;
    *dropped = atomic_exchange(&dropped_records, 0);
    return CUPTI_SUCCESS;
}

/* The real one hangs in a forked child. */
CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    if (getpid() != owner)
        abort();
    if (flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) {
        deliver_all(1, true);
        for (; withheld_count > 0; withheld_count--)
            submit(&withheld[(withheld_count - 1) % MAX_WITHHELD]);
    }
    deliver_all(1, flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    return CUPTI_SUCCESS;
}
