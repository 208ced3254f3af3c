/* Runs the remembered steps against the stack. This is the hot path of every operation. */
#include "lib/runtime/capture/path_cache.h"
#include "lib/runtime/os/probe.h"

enum {
    UNROLLED = 4,
    /* A shorter step reaches another stack only if that is next door and all but full. */
    NEAR_BYTES = 8192,
};

struct position {
    uintptr_t cursor;
    uintptr_t fp;
};

/* A fiber's frame pointer may lead to the stack that started it, which may be gone by now. */
__attribute__((noinline, cold)) static bool is_far_word_readable(uintptr_t below, uintptr_t address)
{
    struct probe probe = probe_from(below);
    return probe_read(&probe, address, &(uintptr_t){0});
}

static inline bool is_on_stack(const struct path_cache *cache, uintptr_t below, uintptr_t address)
{
    return address > below && address < cache->stack_top &&
           (__builtin_expect(address - below < NEAR_BYTES, 1) ||
            is_far_word_readable(below, address));
}

/* Gives the first step that is an order, or differs. No load here waits for one from the stack. */
static inline const path_step *match_addresses(const path_step *step, uintptr_t *cursor)
{
    for (;; step += UNROLLED) {
#pragma GCC unroll 4
        for (int i = 0; i < UNROLLED; i++) {
            if (__builtin_expect(step_address(step[i]) != stack_word(*cursor), 0))
                return step + i;
            *cursor += step_distance(step[i]);
        }
    }
}

/* Gives a cursor of 0 if the order leads off the stack, or finds no match. */
__attribute__((noinline, cold)) static struct position
obey_rare_order(const struct path_cache *cache, path_step step, struct position at)
{
    if (step_order(step) == ORDER_MOVE)
        return (struct position){at.cursor + step_operand(step), at.fp};
    if (step_order(step) == ORDER_LOAD)
        return (struct position){at.cursor, stack_word(at.cursor)};
    if (step_order(step) == ORDER_POISON)
        return is_poison(stack_word(at.cursor)) ? at : (struct position){0};
    if (!is_on_stack(cache, at.cursor, at.fp))
        return (struct position){0};
    uintptr_t cursor = stack_word(at.fp + step_operand(step)) - sizeof cursor;
    return (struct position){is_on_stack(cache, at.cursor, cursor) ? cursor : 0,
                             stack_word(at.fp + step_slot(step))};
}

cct_handle path_cache_find(const struct path_cache *cache, const struct origin *origin)
{
    if (cache->step_count == 0)
        return 0;
    struct path_candidate candidate = path_start(cache, PATH_ROOT);
    struct position at = {origin->sp - sizeof(uintptr_t), origin->fp};
    for (;;) {
        candidate.step = match_addresses(candidate.step, &at.cursor);
        path_step step = *candidate.step;
        unsigned order = step_order(step);
        if (order == ORDER_FOLLOW || order == ORDER_FROM_FP) {
            at.fp = order == ORDER_FOLLOW ? stack_word(at.cursor) : at.fp;
            if (!is_on_stack(cache, at.cursor, at.fp + step_operand(step)))
                return 0;
            at.cursor = at.fp + step_operand(step);
            candidate.step++;
        } else if (order < ORDER_FOLLOW) {
            uint32_t path =
                path_branch_at(cache, path_fork(cache, candidate), stack_word(at.cursor))->path;
            if (!path)
                return 0;
            candidate = path_start(cache, path);
        } else if (order == ORDER_JUMP) {
            candidate.step = cache->steps + step_operand(step);
        } else if (order == ORDER_END) {
            return (cct_handle)cache->steps[candidate.path + PATH_CONTEXT];
        } else {
            at = obey_rare_order(cache, step, at);
            if (!at.cursor)
                return 0;
            candidate.step++;
        }
    }
}
