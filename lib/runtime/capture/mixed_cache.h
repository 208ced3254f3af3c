/*
 * Remembers the contexts that a native path does not decide alone: one C stack serves many Python
 * stacks, and many creators.
 */
#ifndef RUNTIME_CAPTURE_MIXED_CACHE_H
#define RUNTIME_CAPTURE_MIXED_CACHE_H

#include "cct/base/map.h"
#include "cct/base/pages.h"
#include "cct/format/format.h"
#include "lib/runtime/python/code_lives.h"
#include "lib/runtime/python/frames.h"

struct mixed_key {
    /* What the path cache has for the native path. */
    uint32_t native;
    cct_frame handover;
    struct python_key python;
    const uint64_t *words;
};

/* The code of a path's Python frames, as it was when they were read. */
struct code_state {
    uint64_t epoch;
    /* The sum of the counters, which only rise. */
    uint64_t deaths;
    uint32_t count;
    const code_counter *counters;
};

struct mixed_path {
    cct_frame handover;
    /* A context, or a creator's frame. */
    uint64_t value;
    uint32_t length;
    struct code_state code;
    /* The counters follow. */
    uint64_t words[];
};

/* A zeroed cache is empty. */
struct mixed_cache {
    struct cct_map paths;
    struct cct_arena arena;
    size_t size;
    /* At this size it looks at how many of its paths are of dead code. */
    size_t next_review;
};

/* False if some of its code has died. Otherwise it need not be asked again in this epoch. */
bool mixed_path_is_alive(struct mixed_path *path);

static inline uint64_t mixed_key_rest(const struct mixed_key *key)
{
    return key->handover * UINT64_C(0xD6E8FEB86659FD93) + key->native;
}

/* 0 if it is not remembered. */
static inline uint64_t mixed_cache_find(const struct mixed_cache *cache,
                                        const struct mixed_key *key)
{
    const struct cct_map_value *known =
        cct_map_find(&cache->paths, key->python.hash, mixed_key_rest(key));
    struct mixed_path *path = known ? known->pointer : NULL;
    bool is_same = path && path->handover == key->handover && path->length == key->python.length &&
                   memcmp(path->words, key->words, path->length * sizeof *path->words) == 0;
    return is_same && (path->code.epoch == code_epoch || mixed_path_is_alive(path)) ? path->value
                                                                                    : 0;
}

/* Failing to is harmless. */
void mixed_cache_add(struct mixed_cache *cache, const struct mixed_key *key,
                     const struct code_state *code, uint64_t value);
void mixed_cache_clear(struct mixed_cache *cache);

#endif
