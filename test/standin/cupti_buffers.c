/*
 * Delivers records as CUPTI does: buffers are asked for on the program's threads, and come back
 * late and out of order on a worker, or on a thread that flushes. Only full ones come unasked, and
 * only a forced flush gives one that has an unfinished record.
 */
#include "test/standin/cupti_activity.h"

#include "cct/base/clock.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_RECORDS = 256,
    /* Shares no factor with any count up to MOST_RECORDS, so it visits each record once. */
    SHUFFLE_STRIDE = 263,
    WORKER_DELAY_US = 3000,
    CLOCK_SAMPLES = 5,
};

struct batch {
    struct batch *older;
    unsigned subscriber;
    uint8_t *buffer;
    size_t size;
    size_t capacity;
    size_t count;
    struct record {
        struct work work;
        uint64_t serial;
    } records[];
};

static struct {
    struct buffer_functions functions;
    struct batch *open;
    uint64_t submitted;
    _Atomic uint64_t finished;
    _Atomic size_t dropped;
} subscribers[MAX_SUBSCRIBERS];

static _Atomic CUpti_TimestampCallbackFunc read_clock;
static _Atomic uint64_t clock_lead_ns;
static _Atomic pid_t owner;

/* A flush returns only when buffers that the worker has taken are delivered too. */
static pthread_mutex_t delivery_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct batch *newest;

uint64_t buffers_read_clock(void)
{
    CUpti_TimestampCallbackFunc clock = read_clock;
    return clock ? clock() : cct_clock_ns(CLOCK_REALTIME);
}

/* The closest pair of readings is the one that nothing came between. */
void buffers_use_clock(CUpti_TimestampCallbackFunc clock)
{
    read_clock = clock;
    uint64_t closest = UINT64_MAX;
    for (int i = 0; i < CLOCK_SAMPLES; i++) {
        uint64_t before = cct_now_ns();
        uint64_t reading = buffers_read_clock();
        uint64_t took = cct_now_ns() - before;
        if (took < closest)
            clock_lead_ns = reading - before;
        closest = took < closest ? took : closest;
    }
}

static bool is_nth(const char *option, uint64_t serial)
{
    uint64_t period = standin_option(option);
    return period && serial % period == 0;
}

static bool is_finished(const struct batch *batch, size_t at, bool busy)
{
    const struct record *record = &batch->records[at];
    return busy ? record->work.start + record->work.ns <= cct_now_ns()
                : record->serial <= subscribers[batch->subscriber].finished;
}

static void deliver(struct batch *batch, struct buffer_functions functions, bool busy)
{
    size_t used = 0;
    for (size_t i = 0; i < batch->count; i++) {
        size_t at = (i + 1) * SHUFFLE_STRIDE % batch->count;
        const struct record *record = &batch->records[at];
        bool timed = is_finished(batch, at, busy) && !is_nth("untimed", record->serial);
        used += activity_encode(batch->buffer + used, &record->work,
                                timed ? record->work.start + clock_lead_ns : 0);
    }
    if (functions.complete)
        functions.complete(NULL, 0, batch->buffer, batch->size, used);
    else
        functions.complete_v2(batch->buffer, batch->size, used, NULL);
    free(batch);
}

enum readiness {
    FULL_AND_FINISHED,
    FINISHED,
    ANY
};

static bool is_ready(const struct batch *batch, enum readiness wanted, bool busy)
{
    if (wanted == FULL_AND_FINISHED && batch->count < batch->capacity)
        return false;
    for (size_t at = batch->count; wanted != ANY && at-- > 0;) {
        if (!is_finished(batch, at, busy))
            return false;
    }
    return true;
}

/* A buffer goes to whoever is registered now, whoever gave it. */
static bool deliver_one(enum readiness wanted, bool busy)
{
    struct buffer_functions functions;
    pthread_mutex_lock(&lock);
    struct batch **link = &newest;
    while (*link && !is_ready(*link, wanted, busy))
        link = &(*link)->older;
    struct batch *batch = *link;
    if (batch) {
        *link = batch->older;
        functions = subscribers[batch->subscriber].functions;
        if (subscribers[batch->subscriber].open == batch)
            subscribers[batch->subscriber].open = NULL;
    }
    pthread_mutex_unlock(&lock);
    if (batch)
        deliver(batch, functions, busy);
    return batch != NULL;
}

static void deliver_all(enum readiness wanted)
{
    bool busy = standin_option("busy");
    pthread_mutex_lock(&delivery_lock);
    while (deliver_one(wanted, busy))
        continue;
    pthread_mutex_unlock(&delivery_lock);
}

static void *run_worker(void *unused)
{
    for (;;) {
        usleep(WORKER_DELAY_US);
        deliver_all(FULL_AND_FINISHED);
    }
    return unused;
}

static void *flush_from_thread(void *unused)
{
    deliver_all(FINISHED);
    return unused;
}

void buffers_register(unsigned subscriber, struct buffer_functions functions)
{
    pthread_t worker;
    pthread_mutex_lock(&lock);
    subscribers[subscriber].functions = functions;
    if (!owner && pthread_create(&worker, NULL, run_worker, NULL) != 0)
        abort();
    owner = getpid();
    pthread_mutex_unlock(&lock);
    buffers_use_clock(read_clock);
}

CUpti_BuffersCallbackRequestFunc standin_buffer_supplier(void)
{
    return subscribers[0].functions.request;
}

CUpti_BuffersCallbackCompleteFunc standin_buffer_receiver(void)
{
    return subscribers[0].functions.complete;
}

static struct batch *open_batch(unsigned subscriber)
{
    const struct buffer_functions *functions = &subscribers[subscriber].functions;
    struct batch head = {.older = newest, .subscriber = subscriber};
    if (functions->request)
        functions->request(&head.buffer, &head.size, &head.capacity);
    else if (functions->request_v2)
        functions->request_v2(&head.buffer, &head.size, &head.capacity, NULL);
    if (!head.buffer)
        return NULL;
    if (head.capacity == 0 || head.capacity > MOST_RECORDS)
        head.capacity = MOST_RECORDS;
    struct batch *batch = malloc(sizeof *batch + head.capacity * sizeof *batch->records);
    if (!batch || (uintptr_t)head.buffer % 8 != 0 || head.size < head.capacity * LARGEST_RECORD)
        abort();
    *batch = head;
    newest = batch;
    return batch;
}

void buffers_add(unsigned subscriber, const struct work *work)
{
    __auto_type own = &subscribers[subscriber];
    pthread_mutex_lock(&lock);
    uint64_t serial = ++own->submitted;
    if (serial == standin_option("interrupt"))
        raise(SIGINT);
    bool is_dropped = is_nth("dropped", serial);
    if (!is_dropped && (!own->open || own->open->count == own->open->capacity))
        own->open = open_batch(subscriber);
    if (is_dropped || !own->open) {
        own->dropped++;
    } else {
        struct record *record = &own->open->records[own->open->count++];
        *record = (struct record){*work, serial};
        record->work.start = work->start ? work->start : cct_now_ns();
    }
    if (!standin_option("slow"))
        own->finished = serial;
    pthread_mutex_unlock(&lock);

    pthread_t thread;
    if (standin_option("early") && pthread_create(&thread, NULL, flush_from_thread, NULL) == 0)
        pthread_join(thread, NULL);
}

/* A forked child may have the lock without its holder. */
void buffers_finish_work(void)
{
    if (getpid() != owner)
        return;
    pthread_mutex_lock(&lock);
    for (unsigned i = 0; i < MAX_SUBSCRIBERS; i++)
        subscribers[i].finished = subscribers[i].submitted;
    pthread_mutex_unlock(&lock);
}

size_t buffers_take_dropped(unsigned subscriber)
{
    return atomic_exchange(&subscribers[subscriber].dropped, 0);
}

/* The real one hangs in a forked child. */
void buffers_flush(bool forced)
{
    if (getpid() != owner)
        abort();
    deliver_all(forced ? ANY : FINISHED);
}
