/* Adds a path to the cache: the steps that are its own, and the one branch that leads to them. */
#include "lib/runtime/capture/path_cache.h"

#include <string.h>

enum {
    FIRST_CAPACITY = 1024,
    SHORT_STRETCH = 16,
    MAX_LINES = (1 << PATH_LINES_BITS) - 1,
};

void path_cache_clear(struct path_cache *cache)
{
    cct_pages_free(cache->steps, cache->step_capacity * sizeof *cache->steps);
    cct_pages_free(cache->branches, cache->branch_capacity * sizeof *cache->branches);
    cct_map_free(&cache->runs);
    stack_window_clear(&cache->window);
    *cache = (struct path_cache){0};
}

static struct path_branch *branch_to(const struct path_cache *cache, uint32_t path)
{
    const path_step *words = cache->steps + path;
    return path_branch_at(cache, words[PATH_FORK], step_address(words[PATH_STEPS]));
}

static bool make_room_for_steps(struct path_cache *cache, uint32_t count)
{
    uint32_t capacity = cache->steps ? cache->step_capacity : FIRST_CAPACITY;
    while (capacity < PATH_ROOT + cache->step_count + count)
        capacity *= 2;
    if (capacity == cache->step_capacity)
        return true;
    path_step *grown = cct_pages_resize(cache->steps, cache->step_capacity * sizeof *grown,
                                        capacity * sizeof *grown);
    if (!grown)
        return false;
    cache->steps = grown;
    cache->step_capacity = capacity;
    return true;
}

static bool make_room_for_branch(struct path_cache *cache)
{
    if (cache->branch_count < cache->branch_capacity / 2)
        return true;
    struct path_cache old = *cache;
    uint32_t capacity = old.branches ? old.branch_capacity * 2 : FIRST_CAPACITY;
    struct path_branch *grown = cct_pages_alloc_filled(capacity * sizeof *grown);
    if (!grown)
        return false;
    cache->branches = grown;
    cache->branch_capacity = capacity;
    for (uint32_t i = 0; old.branches && i < old.branch_capacity; i++) {
        if (old.branches[i].path)
            *branch_to(cache, old.branches[i].path) = old.branches[i];
    }
    cct_pages_free(old.branches, old.branch_capacity * sizeof *old.branches);
    return true;
}

/* Repeats the lookup that failed. Gives how many steps matched, and the candidate that differs. */
static uint32_t match_steps(const struct path_cache *cache, const path_step *steps, uint32_t count,
                            struct path_candidate *candidate)
{
    *candidate = path_start(cache, PATH_ROOT);
    for (uint32_t i = 0; i < count; i++, candidate->step++) {
        if (step_order(*candidate->step) == ORDER_JUMP)
            candidate->step = cache->steps + step_operand(*candidate->step);
        if (step_is_order(steps[i]) || step_address(*candidate->step) == step_address(steps[i]))
            continue;
        uint32_t path =
            path_branch_at(cache, path_fork(cache, *candidate), step_address(steps[i]))->path;
        if (!path)
            return i;
        *candidate = path_start(cache, path);
    }
    return count;
}

/* Where `step` is, if some path has it just before the step at `outer`, or 0. */
static uint32_t inner_step(const struct path_cache *cache, uint32_t outer, path_step step)
{
    if (outer && cache->steps[outer - 1] == step)
        return outer - 1;
    const struct cct_map_value *run = cct_map_find(&cache->runs, outer, step);
    return run ? run->id : 0;
}

/* How many steps lie before the next jump, if copying them is better than jumping twice; or 0. */
static uint32_t short_stretch_at(const struct path_cache *cache, uint32_t first)
{
    for (uint32_t length = 0; length < SHORT_STRETCH; length++) {
        unsigned order = step_order(cache->steps[first + length]);
        if (order == ORDER_JUMP || order == ORDER_END)
            return order == ORDER_JUMP ? length : 0;
    }
    return 0;
}

/* The first step is always the path's own, since it is half of its key. */
static uint32_t append_path(struct path_cache *cache, uint64_t fork, const path_step *steps,
                            uint32_t count, cct_handle context)
{
    uint32_t outer = 0;
    uint32_t own = count;
    for (uint32_t inner; own > 1 && (inner = inner_step(cache, outer, steps[own - 1])); own--)
        outer = inner;
    uint32_t path = PATH_ROOT + cache->step_count;
    if (!inner_step(cache, outer, steps[own - 1]))
        cct_map_put(&cache->runs, outer, steps[own - 1],
                    (struct cct_map_value){.id = path + PATH_STEPS + own - 1});
    for (uint32_t length; outer && (length = short_stretch_at(cache, outer)); own += length)
        outer = (uint32_t)step_operand(cache->steps[outer + length]);
    path_step *words = cache->steps + path;
    words[PATH_FORK] = fork;
    words[PATH_CONTEXT] = step_ordering(ORDER_NEVER, (int32_t)context, 0);
    memcpy(words + PATH_STEPS, steps, own * sizeof *steps);
    words[PATH_STEPS + own] = step_ordering(ORDER_JUMP, (int32_t)outer, 0);
    cache->step_count += PATH_STEPS + own + 1;
    return path;
}

static uint32_t lines_up_to(uint32_t path, uint32_t step)
{
    uint32_t lines = step / STEPS_IN_LINE - path / STEPS_IN_LINE + 1;
    return lines < MAX_LINES ? lines : MAX_LINES;
}

/* Lookups now leave the candidate at this step, so fetching its later ones is often a waste. */
static void shorten_fetch(const struct path_cache *cache, struct path_candidate candidate)
{
    uint32_t step = (uint32_t)(candidate.step - cache->steps);
    struct path_branch *branch = branch_to(cache, candidate.path);
    if (step > candidate.path && lines_up_to(candidate.path, step) < branch->lines)
        branch->lines = lines_up_to(candidate.path, step) & MAX_LINES;
}

void path_cache_add(struct path_cache *cache, const path_step *steps, uint32_t count,
                    cct_handle context)
{
    uint32_t most = PATH_STEPS + count + 1;
    if (PATH_ROOT + cache->step_count + most > MAX_CACHED_STEPS ||
        cache->branch_count >= MAX_CACHED_PATHS) {
        if (++cache->misses_while_full <= MISSES_BEFORE_RESTART * cache->branch_count)
            return;
        path_cache_clear(cache);
    }
    if (!make_room_for_steps(cache, most) || !make_room_for_branch(cache))
        return;
    if (cache->step_count == 0) {
        append_path(cache, 0, steps, count, context);
        return;
    }
    struct path_candidate candidate;
    uint32_t known = match_steps(cache, steps, count, &candidate);
    if (known == count)
        return;
    uint64_t fork = path_fork(cache, candidate);
    uint32_t path = append_path(cache, fork, steps + known, count - known, context);
    *branch_to(cache, path) = (struct path_branch){
        path & (MAX_CACHED_STEPS - 1),
        path_tag(path_hash(fork, step_address(steps[known]))) & ((1U << PATH_TAG_BITS) - 1),
        lines_up_to(path, cache->step_count) & MAX_LINES};
    cache->branch_count++;
    shorten_fetch(cache, candidate);
}
