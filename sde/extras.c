/* Created counters for PAPI_overflow, a recorder of kernel times, and a set of live allocations. */
#include "sde/extras.h"

#include <gpucct/gpucct.h>

#include "cct/base/compare.h"
#include "cct/base/hash.h"
#include "cct/base/map.h"
#include "lib/analysis/events/special_events.h"

#include <fnmatch.h>
#include <pthread.h>

enum {
    /* Once a recorder has held more, resetting it leaves stale data. */
    MAX_SAMPLES = 2048,
    /* Few enough that no bucket of the set overflows: PAPI 7.0 loses elements when one does. */
    MAX_SET_CONTEXTS = 1024,
};

enum counter_id {
    LAUNCHES,
    COPIES,
    COPY_BYTES,
    ALLOC_BYTES,
    COUNTERS,
};

static const struct {
    const char *name;
    const char *description;
} counter_events[COUNTERS] = {
    [LAUNCHES] = {"launches" COUNTER_SUFFIX, "kernels launched in this phase; can overflow"},
    [COPIES] = {"copies" COUNTER_SUFFIX, "copies in this phase; can overflow"},
    [COPY_BYTES] = {"copy_bytes" COUNTER_SUFFIX, "bytes copied in this phase; can overflow"},
    [ALLOC_BYTES] = {"alloc_bytes" COUNTER_SUFFIX, "bytes allocated in this phase; can overflow"},
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    const struct libsde *sde;
    unsigned enabled;
    void *counters[COUNTERS];
    void *recorder;
    void *set;
} made;

/* A uniform sample of the phase's kernel times, of which the recorder has the first `stored`. */
static struct {
    long long ns[MAX_SAMPLES];
    uint64_t seen;
    uint64_t stored;
    bool replaced;
} samples;
/* How often each context is in the set. */
static struct cct_map set_contexts;

/* An overflow handler runs under the lock, and under libsde's, and may fork. */
static _Thread_local struct {
    unsigned depth;
    bool owes_restart;
} own;

static void restart(void);

static void take_lock(void)
{
    if (own.depth == 0)
        pthread_mutex_lock(&lock);
    own.depth++;
}

static void drop_lock(void)
{
    if (--own.depth > 0)
        return;
    pthread_mutex_unlock(&lock);
    if (own.owes_restart)
        restart();
}

static void change_set(uint64_t element, bool inserts)
{
    /* PAPI 7.0's hash reads past an element whose size is no multiple of 8. */
    if (made.set && inserts)
        made.sde->table.counting_set_insert(made.set, sizeof element, sizeof element, &element, 0);
    else if (made.set)
        made.sde->table.counting_set_remove(made.set, sizeof element, &element, 0);
}

static void restart_in_child(void)
{
    own.owes_restart = true;
    drop_lock();
}

static void restart(void)
{
    own.owes_restart = false;
    take_lock();
    for (size_t i = 0; i < set_contexts.capacity; i++) {
        for (uint64_t left = set_contexts.entries[i].value.word; left > 0; left--)
            change_set(set_contexts.entries[i].key[0], false);
    }
    cct_map_free(&set_contexts);
    drop_lock();
    extras_reset();
}

static int compare_times(const void *left, const void *right)
{
    long long a = *(const long long *)left;
    long long b = *(const long long *)right;
    return COMPARE(a, b);
}

static void make(const struct libsde *sde, unsigned wanted)
{
    const papi_sde_fptr_struct_t *table = &sde->table;
    for (int i = 0; (wanted & GPUCCT_PAPI_COUNTERS) && i < COUNTERS; i++) {
        table->create_counter(sde->library, counter_events[i].name, PAPI_SDE_INSTANT,
                              &made.counters[i]);
        table->describe_counter(sde->library, counter_events[i].name,
                                counter_events[i].description);
    }
    if (wanted & GPUCCT_PAPI_DURATIONS) {
        table->create_recorder(sde->library, SAMPLES_EVENT, sizeof *samples.ns, compare_times,
                               &made.recorder);
        table->describe_counter(sde->library, SAMPLES_EVENT,
                                "up to 2,048 of this phase's kernel times, at random");
        samples.stored = 0;
    }
    if (wanted & GPUCCT_PAPI_ALLOCATIONS) {
        table->create_counting_set(sde->library, LIVE_SET_EVENT, &made.set);
        table->describe_counter(sde->library, LIVE_SET_EVENT,
                                "live device allocations, counted by context handle");
    }
}

bool extras_enable(const struct libsde *sde, unsigned wanted, struct cct_error *error)
{
    bool has_sets = sde->table.counting_set_insert && sde->table.counting_set_remove;
    take_lock();
    if (!made.sde)
        pthread_atfork(take_lock, drop_lock, restart_in_child);
    if (made.sde != sde)
        made = (__typeof__(made)){.sde = sde};
    unsigned possible = has_sets ? wanted : wanted & ~(unsigned)GPUCCT_PAPI_ALLOCATIONS;
    make(sde, possible & ~made.enabled);
    made.enabled |= possible;
    drop_lock();
    return possible == wanted || cct_fail(error, "the table lacks the entries of counting sets");
}

unsigned extras_with_event(const char *name)
{
    for (int i = 0; i < COUNTERS; i++) {
        if (strcmp(name, counter_events[i].name) == 0)
            return GPUCCT_PAPI_COUNTERS;
    }
    if (fnmatch(SAMPLES_EVENT "?(:@(CNT|MIN|Q1|MED|Q3|MAX))", name, FNM_EXTMATCH) == 0)
        return GPUCCT_PAPI_DURATIONS;
    return strcmp(name, LIVE_SET_EVENT) == 0 ? GPUCCT_PAPI_ALLOCATIONS : 0;
}

static void add(enum counter_id id, uint64_t amount)
{
    if (made.counters[id] && amount > 0)
        made.sde->table.inc_counter(made.counters[id], (long long)amount);
}

void extras_count(enum cct_kind kind, uint64_t count, uint64_t bytes)
{
    take_lock();
    if (kind == CCT_KERNEL) {
        add(LAUNCHES, count);
    } else if (kind == CCT_ALLOC) {
        add(ALLOC_BYTES, bytes);
    } else if (cct_kind_is_copy(kind)) {
        add(COPIES, count);
        add(COPY_BYTES, bytes);
    }
    drop_lock();
}

void extras_time_kernel(uint64_t ns)
{
    take_lock();
    uint64_t place = samples.seen++;
    if (place >= MAX_SAMPLES)
        place = cct_hash_word(0, place) % samples.seen;
    if (place < MAX_SAMPLES) {
        samples.ns[place] = (long long)ns;
        samples.replaced |= place < samples.stored;
    }
    drop_lock();
}

static void empty_recorder(void)
{
    if (made.recorder)
        made.sde->table.reset_recorder(made.recorder);
    samples.stored = 0;
    samples.replaced = false;
}

/* Never on the driver's thread: PAPI 7.0 reads a recorder without a lock, and may overrun. */
void extras_store_times(void)
{
    take_lock();
    if (samples.replaced)
        empty_recorder();
    for (; made.recorder && samples.stored < samples.seen && samples.stored < MAX_SAMPLES;
         samples.stored++)
        made.sde->table.record(made.recorder, sizeof *samples.ns, &samples.ns[samples.stored]);
    drop_lock();
}

/* Contexts past the limit share GPUCCT_NO_CONTEXT. */
void extras_hold(cct_handle context, bool begins)
{
    take_lock();
    if (!cct_map_find(&set_contexts, context, 0) &&
        (!begins || set_contexts.count >= MAX_SET_CONTEXTS))
        context = GPUCCT_NO_CONTEXT;
    const struct cct_map_value *known = cct_map_find(&set_contexts, context, 0);
    uint64_t live = known ? known->word : 0;
    if ((begins || live > 0) &&
        cct_map_put(&set_contexts, context, 0,
                    (struct cct_map_value){.id = 1, .word = begins ? live + 1 : live - 1}))
        change_set(context, begins);
    drop_lock();
}

void extras_reset(void)
{
    take_lock();
    for (int i = 0; i < COUNTERS; i++) {
        if (made.counters[i])
            made.sde->table.reset_counter(made.counters[i]);
    }
    empty_recorder();
    samples.seen = 0;
    drop_lock();
}
