/* Adds paths, and starts again when most are of dead code, so that memory follows the live ones. */
#include "lib/runtime/capture/mixed_cache.h"

enum {
    FIRST_REVIEW = 256 << 10,
    LARGEST_CACHE = 64 << 20,
    /* The map is at least a quarter full. */
    MAP_BYTES_OF_PATH = 4 * sizeof(struct cct_map_entry),
};

bool mixed_path_is_alive(struct mixed_path *path)
{
    uint64_t epoch = code_epoch;
    uint64_t deaths = 0;
    for (uint32_t i = 0; i < path->code.count; i++)
        deaths += code_deaths(path->code.counters[i]);
    if (deaths == path->code.deaths)
        path->code.epoch = epoch;
    return deaths == path->code.deaths;
}

void mixed_cache_clear(struct mixed_cache *cache)
{
    cct_map_free(&cache->paths);
    cct_arena_free(&cache->arena);
    *cache = (struct mixed_cache){0};
}

static size_t size_of_path(uint32_t length)
{
    return sizeof(struct mixed_path) + length * (sizeof(uint64_t) + sizeof(code_counter));
}

static void review(struct mixed_cache *cache)
{
    size_t live_size = 0;
    for (size_t i = 0; i < cache->paths.capacity; i++) {
        const struct cct_map_value *value = &cache->paths.entries[i].value;
        if (value->id && mixed_path_is_alive(value->pointer))
            live_size += size_of_path(((const struct mixed_path *)value->pointer)->length) +
                         MAP_BYTES_OF_PATH;
    }
    if (live_size < cache->size / 2 || cache->size >= LARGEST_CACHE)
        mixed_cache_clear(cache);
    cache->next_review = cache->size ? 2 * cache->next_review : FIRST_REVIEW;
}

void mixed_cache_add(struct mixed_cache *cache, const struct mixed_key *key,
                     const struct code_state *code, uint64_t value)
{
    if (cache->size >= cache->next_review)
        review(cache);
    uint32_t length = key->python.length;
    const struct cct_map_value *known =
        cct_map_find(&cache->paths, key->python.hash, mixed_key_rest(key));
    struct mixed_path *path = known ? known->pointer : NULL;
    if (!path || path->length != length) {
        path = cct_arena_alloc(&cache->arena, size_of_path(length));
        cache->size += size_of_path(length) + MAP_BYTES_OF_PATH;
    }
    if (!path)
        return;
    *path = (struct mixed_path){key->handover, value, length, *code};
    memcpy(path->words, key->words, length * sizeof *path->words);
    path->code.counters =
        memcpy(path->words + length, code->counters, code->count * sizeof *code->counters);
    cct_map_put(&cache->paths, key->python.hash, mixed_key_rest(key),
                (struct cct_map_value){.id = 1, .pointer = path});
}
