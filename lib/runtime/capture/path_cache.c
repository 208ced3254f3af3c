/* Adds a path to the cache: its new inner steps, and the one branch that leads to it. */
#include "lib/runtime/capture/path_cache.h"

enum {
    FIRST_STEP_CAPACITY = 1024
};

void path_cache_clear(struct path_cache *cache)
{
    cct_pages_free(cache->steps, cache->step_capacity * sizeof *cache->steps);
    cct_map_free(&cache->branches);
    cct_map_free(&cache->runs);
    *cache = (struct path_cache){0};
}

static bool make_room(struct path_cache *cache, uint32_t steps)
{
    if (cache->step_count + steps > MAX_CACHED_STEPS || cache->branches.count >= MAX_CACHED_PATHS)
        path_cache_clear(cache);
    uint32_t used = cache->steps ? cache->step_count : 1;
    uint32_t capacity = cache->steps ? cache->step_capacity : FIRST_STEP_CAPACITY;
    while (capacity < used + steps)
        capacity *= 2;
    if (capacity == cache->step_capacity)
        return true;
    struct path_step *grown = cct_pages_resize(cache->steps, cache->step_capacity * sizeof *grown,
                                               capacity * sizeof *grown);
    if (!grown)
        return false;
    cache->steps = grown;
    cache->step_count = used;
    cache->step_capacity = capacity;
    return true;
}

/* The step for a call made from `pc` below the step `outer`, or 0. */
static uint32_t inner_step(const struct path_cache *cache, uint32_t outer, uintptr_t pc)
{
    if (outer && cache->steps[outer - 1].pc == pc)
        return outer - 1;
    const struct cct_map_value *run = cct_map_find(&cache->runs, outer, pc);
    return run ? run->id : 0;
}

/* Returns the path's innermost step, which also serves as its name. */
static uint32_t add_steps(struct path_cache *cache, const struct stack *stack)
{
    uint32_t outer = 0;
    uint32_t unknown = stack->depth;
    for (uint32_t inner;
         unknown && (inner = inner_step(cache, outer, stack->sites[unknown - 1].pc)); unknown--)
        outer = inner;
    if (unknown == 0)
        return outer;

    uint32_t first = cache->step_count;
    if (!cct_map_put(&cache->runs, outer, stack->sites[unknown - 1].pc,
                     (struct cct_map_value){.id = first + unknown - 1}))
        return 0;
    for (uint32_t i = 0; i < unknown; i++)
        cache->steps[first + i] = (struct path_step){stack->sites[i].pc, stack->sites[i].rule};
    cache->steps[first + unknown] = (struct path_step){.rule.cfa_offset = (int32_t)outer};
    cache->step_count += unknown + 1;
    return first;
}

void path_cache_add(struct path_cache *cache, const struct stack *stack, cct_handle context)
{
    uint32_t path = make_room(cache, stack->depth + 1) ? add_steps(cache, stack) : 0;
    if (!path)
        return;
    if (stack->top > cache->stack_top)
        cache->stack_top = stack->top;

    /* Repeat the lookup that failed, beside the new path's own steps, to find where they part. */
    struct path_candidate lookup = {.step = cache->steps};
    struct path_candidate own = {.step = cache->steps + path};
    for (uint32_t depth = 0; depth < stack->depth; depth++, lookup.step++, own.step++) {
        uintptr_t pc = stack->sites[depth].pc;
        path_match(cache, &own, pc);
        if (!path_match(cache, &lookup, pc)) {
            struct cct_map_value branch = {
                (uint32_t)(own.step - cache->steps), context, {.word = path}};
            cct_map_put(&cache->branches, path_branch_key(cache, &lookup), pc, branch);
            return;
        }
    }
}
