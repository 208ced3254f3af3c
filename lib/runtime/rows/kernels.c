/* Keeps functions, configurations and histograms, within bounds: a grid may follow the data. */
#include "lib/runtime/rows/kernels.h"

#include "cct/base/hash.h"
#include "lib/runtime/thread/thread.h"

#include <sys/param.h>

enum {
    MAX_FUNCTIONS = 1 << 20,
    /* These two hold for each thread slot. */
    MAX_SHAPES_OF_FUNCTION = 32,
    MAX_CACHED_CONFIGURATIONS = 1 << 17,
};

/* Sets the count of a function's shapes apart from the configurations in the same map. */
#define SHAPE_COUNT_KEY(kernel) cct_halves(1, kernel)

struct known_configurations {
    struct cct_map all;
    struct cct_map octaves;
    struct recent_launch {
        struct cct_configuration *configuration;
        /* The octave that its latest time fell into, or NULL. */
        struct cct_durations *durations;
    } recent[1U << RECENT_BITS];
};

struct shared_slot {
    struct cct_lock lock;
    struct thread *slot;
};

PROCESS_LOCAL(struct shared_slot, shared)
SLOT_LOCAL(struct known_configurations, known_of)

void kernels_note_function(const char *name, struct cct_function function)
{
    struct thread *thread = name ? thread_enter() : NULL;
    if (!thread)
        return;
    struct cct_writer *writer = thread_writer(thread);
    bool fits = writer->store.header->counts[CCT_FUNCTIONS] < MAX_FUNCTIONS;
    function.name = fits ? cct_writer_string(writer, name).id : 0;
    if (!fits)
        process_lose(CCT_LOSS_DROPPED_RECORDS, 1);
    else if (!function.name || !cct_writer_intern(writer, CCT_FUNCTIONS, &function))
        process_lose_detail();
    thread_leave(thread);
}

static uint32_t shapes_of(const struct cct_map *cache, const struct cct_configuration_key *key)
{
    const struct cct_map_value *known =
        cct_map_find(cache, SHAPE_COUNT_KEY(key->kernel), key->function_key);
    return known ? known->id : 0;
}

/* Cuts `key` down to what stands for all further shapes, or all further functions, if it must. */
static bool exceeds_limits(const struct cct_map *cache, struct cct_configuration_key *key)
{
    if (key->shape.grid[0] == 0 && key->function_key == 0)
        return false;
    if (cache->count >= MAX_CACHED_CONFIGURATIONS) {
        *key = (struct cct_configuration_key){.kernel = key->kernel};
        return true;
    }
    if (shapes_of(cache, key) >= MAX_SHAPES_OF_FUNCTION && key->shape.grid[0] != 0) {
        key->shape = (struct cct_shape){0};
        return true;
    }
    return false;
}

__attribute__((noinline)) static struct cct_configuration *find(struct thread *thread,
                                                                struct cct_configuration_key key)
{
    struct cct_map *cache = &known_of(thread)->all;
    uint64_t hash = cct_hash_bytes(0, &key, sizeof key);
    for (const struct cct_map_value *known; (known = cct_map_find(cache, key.kernel, hash));
         hash++) {
        if (memcmp(known->pointer, &key, sizeof key) == 0)
            return known->pointer;
    }
    if (exceeds_limits(cache, &key))
        return find(thread, key);
    if (!cct_map_make_room(cache))
        return NULL;
    struct cct_configuration record = {key, .min_ns = CCT_EMPTY_MIN, .max_ns = CCT_EMPTY_MAX};
    struct cct_span span = cct_writer_append(thread_writer(thread), CCT_CONFIGURATIONS, &record);
    if (!span.records)
        return NULL;
    cct_map_put(cache, key.kernel, hash,
                (struct cct_map_value){.id = span.first, .pointer = span.records});
    cct_map_put(cache, SHAPE_COUNT_KEY(key.kernel), key.function_key,
                (struct cct_map_value){.id = shapes_of(cache, &key) + 1});
    return span.records;
}

HOT bool has_key(const struct cct_configuration *configuration, cct_string kernel,
                 const struct cct_configuration_key *key)
{
    const struct cct_configuration_key *own = &configuration->key;
    return own->kernel == kernel && own->context_id == key->context_id &&
           own->function_key == key->function_key &&
           memcmp(&own->shape, &key->shape, sizeof key->shape) == 0;
}

HOT void add_time(struct cct_configuration *configuration, int64_t ns)
{
    if (ns < configuration->min_ns)
        configuration->min_ns = ns;
    if (ns > configuration->max_ns)
        configuration->max_ns = ns;
    cct_add_unshared(&configuration->ns, ns);
    cct_add_unshared(&configuration->timed, 1);
}

__attribute__((noinline)) static struct cct_durations *
find_octave(struct thread *thread, cct_string kernel, uint32_t octave)
{
    struct cct_map *cache = &known_of(thread)->octaves;
    const struct cct_map_value *known = cct_map_find(cache, kernel, octave);
    if (known)
        return known->pointer;
    if (!cct_map_make_room(cache))
        return NULL;
    struct cct_span span =
        cct_writer_append(thread_writer(thread), CCT_DURATIONS,
                          &(struct cct_durations){.kernel = kernel, .octave = octave});
    if (span.records)
        cct_map_put(cache, kernel, octave,
                    (struct cct_map_value){.id = span.first, .pointer = span.records});
    return span.records;
}

HOT bool add_duration(struct thread *thread, struct cct_durations **recent, cct_string kernel,
                      const struct timeline_work *work)
{
    uint64_t ns = MIN(work->ns, INT64_MAX);
    uint32_t bin = cct_duration_bin(ns);
    uint32_t octave = bin / CCT_STEPS;
    if (!*recent || (*recent)->octave != octave)
        *recent = find_octave(thread, kernel, octave);
    struct cct_durations *record = *recent;
    if (!record)
        return false;
    /* Records come in any order. */
    if (!record->first_start_ns || work->start_ns < record->first_start_ns) {
        record->first_ns = (int64_t)ns;
        record->first_start_ns = work->start_ns;
    }
    cct_add_unshared(&record->counts[bin % CCT_STEPS], 1);
    return true;
}

HOT bool count_launch(struct thread *thread, const struct row_ref *row,
                      const struct cct_configuration_key *key, const struct timeline_work *work)
{
    struct recent_launch *recent =
        &known_of(thread)->recent[recent_index(row->name, key->shape.grid[0])];
    if (!recent->configuration || !has_key(recent->configuration, row->name, key))
        *recent = (struct recent_launch){
            find(thread, (struct cct_configuration_key){row->name, key->context_id,
                                                        key->function_key, key->shape}),
            NULL};
    struct cct_configuration *configuration = recent->configuration;
    if (configuration)
        cct_add_unshared(&configuration->launches, 1);
    if (configuration && work)
        add_time(configuration, (int64_t)work->ns);
    if (!configuration || (work && !add_duration(thread, &recent->durations, row->name, work)))
        process_lose_detail();
    return configuration && configuration->launches == 1;
}

bool kernels_note_launch(const struct row_ref *row, const struct cct_configuration_key *key,
                         const struct timeline_work *work)
{
    struct thread *thread = row_is_paused(row) ? NULL : thread_enter();
    if (!thread)
        return false;
    bool is_first = count_launch(thread, row, key, work);
    thread_leave(thread);
    return is_first;
}

void kernels_note_launch_without_slot(const struct row_ref *row,
                                      const struct cct_configuration_key *key,
                                      const struct timeline_work *work)
{
    if (row_is_paused(row))
        return;
    KEEP_ERRNO;
    cct_lock(&shared()->lock);
    if (!shared()->slot)
        shared()->slot = thread_make_slot(process_writer(), 0);
    if (shared()->slot)
        count_launch(shared()->slot, row, key, work);
    else
        process_lose_detail();
    cct_unlock(&shared()->lock);
}
