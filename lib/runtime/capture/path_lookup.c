/* Runs the remembered steps against the stack. This is the hot path of every operation. */
#include "cct/base/hot.h"
#include "lib/runtime/capture/path_cache.h"
#include "lib/runtime/os/probe.h"

enum {
    UNROLLED = 8,
    /* A shorter step reaches another stack only if that is next door and all but full. */
    NEAR_BYTES = 8192,
};

HOT bool expects(path_step step, uintptr_t base)
{
    return step_address(step) == strip_signature(stack_word(base + step_offset(step)));
}

struct position {
    const path_step *step;
    uintptr_t base;
};

/* Keeps the compiler from working out ahead, at every step, what only a mismatch needs. */
#define HIDE(variable) __asm__ volatile("" : "+r"(variable))

/* False, with nothing changed, unless the step is an ORDER_FOLLOW to a near base below `limit`. */
HOT bool follow(path_step step, uintptr_t *base, uintptr_t limit)
{
    uint64_t operand = step_address(step) - step_address(step_ordering(ORDER_FOLLOW, 0, 0));
    uintptr_t fp = stack_word(*base + step_offset(step));
    if (unlikely(operand > INT32_MAX || fp - *base >= NEAR_BYTES || fp + operand >= limit))
        return false;
    *base = fp + operand;
    return true;
}

/*
 * Goes on through runs that lie below `limit`, and gives the first step that differs or is another
 * order. Each unrolled step has its own copy of `follow`, which comes straight back to the next.
 */
HOT struct position match_runs(struct position at, uintptr_t limit)
{
    for (;; at.step += UNROLLED) {
#pragma GCC unroll 8
        for (int i = 0; i < UNROLLED; i++) {
            path_step step = at.step[i];
            if (likely(expects(step, at.base)))
                continue;
            HIDE(at.base);
            if (likely(follow(step, &at.base, limit)))
                continue;
            HIDE(at.step);
            at.step += i;
            return at;
        }
    }
}

static bool is_readable(struct stack_window *window, uintptr_t address)
{
    return stack_window_has(window, address) || stack_window_reach(window, address);
}

/* The same for a run that ends beyond the window, as another path's may. NULL if it leads off. */
__attribute__((noinline)) static const path_step *
match_with_care(struct stack_window *window, const path_step *step, uintptr_t base)
{
    for (; !step_is_order(*step) || step_order(*step) == ORDER_FOLLOW; step++) {
        if (!is_readable(window, base + step_offset(*step)))
            return NULL;
        if (!expects(*step, base))
            break;
    }
    return step;
}

static bool read_word(struct stack_window *window, uintptr_t address, uintptr_t *word)
{
    bool can_read = is_readable(window, address);
    *word = can_read ? stack_word(address) : 0;
    return can_read;
}

/* For a pointer that the stack has given. */
static bool may_follow(const struct stack_window *window, uintptr_t base, uintptr_t pointer)
{
    return pointer >= base &&
           (pointer - base < NEAR_BYTES || stack_window_reach_afresh(window, pointer));
}

/* Gives the next base, or 0 if the order leads off the stack. */
__attribute__((noinline, cold)) static uintptr_t
obey_rare_order(struct stack_window *window, path_step step, uintptr_t base, uintptr_t *fp)
{
    uintptr_t operand = step_operand(step);
    uintptr_t cfa;
    switch (step_order(step)) {
    case ORDER_MOVE:
        return base + operand;
    case ORDER_LOAD:
        return read_word(window, base + operand, fp) ? base : 0;
    case ORDER_REALIGN:
        return may_follow(window, base, *fp) &&
                       read_word(window, *fp + (uintptr_t)(int16_t)operand, &cfa) &&
                       read_word(window, *fp + (uintptr_t)(int16_t)(operand >> 16U), fp) &&
                       may_follow(window, base, cfa - sizeof cfa)
                   ? cfa - sizeof cfa
                   : 0;
    case ORDER_FOLLOW:
        *fp = stack_word(base + step_offset(step));
        break;
    default:
        break;
    }
    return may_follow(window, base, *fp) ? *fp + operand : 0;
}

/* Goes on until an address differs or the path ends. A null step means that it has led off. */
HOT struct position match_path(struct path_cache *cache, struct position at, uintptr_t *fp)
{
    for (;;) {
        if (likely(at.base < cache->window.limit))
            at = match_runs(at, cache->window.limit);
        else if (!(at.step = match_with_care(&cache->window, at.step, at.base)))
            return at;
        path_step step = *at.step;
        unsigned order = step_order(step);
        if (order >= ORDER_END)
            return at;
        at.step++;
        if (likely(order == ORDER_JUMP))
            at.step = cache->steps + step_operand(step);
        else if (likely(order == ORDER_FROM_FP && *fp - at.base < NEAR_BYTES))
            at.base = *fp + step_operand(step);
        else if (!(at.base = obey_rare_order(&cache->window, step, at.base, fp)))
            return (struct position){0};
    }
}

/* The path that has `pc` in place of the candidate's step: itself, another, or none. */
HOT struct path_candidate find_address(const struct path_cache *cache,
                                       struct path_candidate candidate, uint64_t pc)
{
    return step_address(*candidate.step) == pc
               ? candidate
               : path_start(cache, path_branch_at(cache, path_fork(cache, candidate), pc)->path);
}

__attribute__((noinline, cold)) static struct path_candidate
find_poison(const struct path_cache *cache, struct path_candidate candidate)
{
    return find_address(cache, candidate, POISON_ADDRESS);
}

cct_handle path_cache_find(struct path_cache *cache, const struct origin *origin)
{
    if (unlikely(cache->step_count == 0))
        return 0;
    if (unlikely(!stack_window_serves(&cache->window, origin->sp)))
        stack_window_move(&cache->window, origin->sp);
    struct path_candidate candidate = path_start(cache, PATH_ROOT);
    uintptr_t fp = origin->fp;
    uintptr_t slot = origin->sp;
    uintptr_t word = origin->pc;
    /* A turn for the first return address, and for each that is not the candidate's. */
    for (;;) {
        candidate = unlikely(is_poison(word))
                        ? find_poison(cache, candidate)
                        : find_address(cache, candidate, strip_signature(word));
        if (unlikely(!candidate.path))
            return 0;
        struct position at = {candidate.step + 1, slot - step_offset(*candidate.step)};
        at = match_path(cache, at, &fp);
        if (unlikely(!at.step))
            return 0;
        if (step_is_order(*at.step))
            return (cct_handle)step_operand(cache->steps[candidate.path + PATH_CONTEXT]);
        candidate.step = at.step;
        slot = at.base + step_offset(*at.step);
        word = stack_word(slot);
    }
}
