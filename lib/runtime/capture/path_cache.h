/*
 * Recognises a stack that this thread has seen before by comparing, not unwinding.
 *
 * A lookup runs the steps of one candidate path. At the first return address that differs, it asks
 * `branches` for the path that leaves the candidate there. So a path stores only its steps from
 * that branch on, and jumps to those of an earlier path as soon as its outer frames are the same.
 *
 * It is exact by induction: while every return address has matched, the steps are those of the
 * frames' own rules, so the next word read is the very word that an unwinder would read.
 */
#ifndef RUNTIME_CAPTURE_PATH_CACHE_H
#define RUNTIME_CAPTURE_PATH_CACHE_H

#include "cct/base/hot.h"
#include "lib/runtime/capture/path_step.h"
#include "lib/runtime/capture/stack_window.h"

enum {
    PATH_INDEX_BITS = 22,
    PATH_TAG_BITS = 5,
    PATH_LINES_BITS = 5,
    /* At either bound the cache is full. It then takes at most 32 MB, 2 MB and 16 MB. */
    MAX_CACHED_STEPS = 1 << PATH_INDEX_BITS,
    MAX_CACHED_PATHS = (1 << 18) - 1,
    /* It keeps what it has, and starts again only after this many misses for each of its paths. */
    MISSES_BEFORE_RESTART = 4,
    STEPS_IN_LINE = 64 / sizeof(path_step),
};

/* A path is known by the index of these words among the steps. */
enum {
    /* The candidate and the step at which it branches off: see path_fork. */
    PATH_FORK,
    PATH_CONTEXT,
    PATH_STEPS,
    /* The first path, at which every lookup starts. Index 0 means none. */
    PATH_ROOT = 1,
};

/* Among thousands of paths a lookup mostly waits for memory, so the keys stay with the steps. */
struct path_branch {
    uint32_t path : PATH_INDEX_BITS;
    /* More of the key's hash, which spares most wrong paths a visit. */
    uint32_t tag : PATH_TAG_BITS;
    /* How many cache lines a lookup is sure to read there, and so may fetch at once. */
    uint32_t lines : PATH_LINES_BITS;
};

/* A zeroed cache is empty. */
struct path_cache {
    path_step *steps;
    uint32_t step_count;
    uint32_t step_capacity;
    struct stack_window window;
    /* Open-addressed, and at most half full. */
    struct path_branch *branches;
    uint32_t branch_count;
    uint32_t branch_capacity;
    uint32_t misses_while_full;
    /* (outer step, step) to where some path has that step just before the outer one. */
    struct cct_map runs;
};

/* The context of the stack at `origin`, or 0 if it is not remembered. */
cct_handle path_cache_find(struct path_cache *cache, const struct origin *origin);

/* Remembers what steps_from_stack gave. Failing to is harmless. */
void path_cache_add(struct path_cache *cache, const path_step *steps, uint32_t count,
                    cct_handle context);
void path_cache_clear(struct path_cache *cache);

/* The path that a lookup has matched so far, and its next step. */
struct path_candidate {
    uint32_t path;
    const path_step *step;
};

static inline struct path_candidate path_start(const struct path_cache *cache, uint32_t path)
{
    return (struct path_candidate){path, cache->steps + path + PATH_STEPS};
}

static inline uint64_t path_fork(const struct path_cache *cache, struct path_candidate candidate)
{
    return cct_halves(candidate.path, (uint32_t)(candidate.step - cache->steps));
}

static inline uint32_t path_hash(uint64_t fork, uintptr_t pc)
{
    return (uint32_t)(cct_map_hash(fork, pc) >> 32U);
}

static inline uint32_t path_tag(uint32_t hash)
{
    return hash >> (32U - PATH_TAG_BITS);
}

/* The branch that has `pc` at `fork`, or the empty place where it belongs. */
HOT struct path_branch *path_branch_at(const struct path_cache *cache, uint64_t fork, uintptr_t pc)
{
    uint32_t hash = path_hash(fork, pc);
    for (uint32_t index = hash;; index++) {
        struct path_branch *branch = &cache->branches[index & (cache->branch_capacity - 1)];
        if (unlikely(!branch->path))
            return branch;
        if (unlikely(branch->tag != path_tag(hash)))
            continue;
        const path_step *path = cache->steps + branch->path;
        __builtin_prefetch(path + STEPS_IN_LINE);
        for (uint32_t line = 2; unlikely(line < branch->lines); line++)
            __builtin_prefetch(path + (size_t)line * STEPS_IN_LINE);
        if (likely(path[PATH_FORK] == fork && step_address(path[PATH_STEPS]) == pc))
            return branch;
    }
}

#endif
