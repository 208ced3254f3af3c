/* Runs the remembered steps against the stack. This is the hot path of every operation. */
#include "cct/base/hot.h"
#include "lib/runtime/capture/path_cache.h"
#include "lib/runtime/os/probe.h"

enum {
    UNROLLED = 8,
    /* A shorter step reaches another stack only if that is next door and all but full. */
    NEAR_BYTES = 8192,
};

static inline bool expects(path_step step, uintptr_t base)
{
    return step_address(step) == strip_signature(stack_word(base + step_offset(step)));
}

struct position {
    const path_step *step;
    uintptr_t base;
};

/*
 * Goes on through runs that lie below `limit`, and gives the first step that differs or is another
 * order. Each unrolled step has its own copy of ORDER_FOLLOW, which comes straight back to the
 * next.
 */
static inline struct position match_runs(struct position at, uintptr_t limit)
{
    for (;; at.step += UNROLLED) {
#pragma GCC unroll 8
        for (int i = 0; i < UNROLLED; i++) {
            uintptr_t word = stack_word(at.base + step_offset(at.step[i]));
            if (likely(step_address(at.step[i]) == strip_signature(word)))
                continue;
            uint64_t operand =
                step_address(at.step[i]) - step_address(step_ordering(ORDER_FOLLOW, 0, 0));
            if (!likely(operand <= INT32_MAX && word - at.base < NEAR_BYTES &&
                        word + operand < limit)) {
                /* Or the compiler works out each step's address ahead, in case it is needed here.
                 */
                __asm__ volatile("" : "+r"(at.step));
                at.step += i;
                return at;
            }
            at.base = word + operand;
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

/* Changes to the path that has `pc` in place of the candidate's step. */
static inline bool branch_off(const struct path_cache *cache, struct path_candidate *candidate,
                              uintptr_t pc)
{
    uint32_t path = path_branch_at(cache, path_fork(cache, *candidate), pc)->path;
    *candidate = path_start(cache, path);
    return path != 0;
}

cct_handle path_cache_find(struct path_cache *cache, const struct origin *origin)
{
    if (cache->step_count == 0)
        return 0;
    if (!likely(stack_window_has(&cache->window, origin->sp)))
        stack_window_move(&cache->window, origin->sp);
    struct path_candidate candidate = path_start(cache, PATH_ROOT);
    uintptr_t fp = origin->fp;
    uintptr_t slot = origin->sp;
    uintptr_t pc = origin->pc;
    /* A turn for each return address that is not the candidate's, and for the first. */
    for (;;) {
        pc = step_address_for(pc);
        if (step_address(*candidate.step) != pc && !branch_off(cache, &candidate, pc))
            return 0;
        const path_step *step = candidate.step;
        uintptr_t base = slot - step_offset(*step);
        for (step++;;) {
            if (likely(base < cache->window.limit)) {
                struct position at = match_runs((struct position){step, base}, cache->window.limit);
                step = at.step;
                base = at.base;
            } else if (!(step = match_with_care(&cache->window, step, base))) {
                return 0;
            }
            unsigned order = step_order(*step);
            slot = base + step_offset(*step);
            if (!step_is_order(*step)) {
                break;
            } else if (order == ORDER_JUMP) {
                step = cache->steps + step_operand(*step);
            } else if (order == ORDER_END) {
                return (cct_handle)step_operand(cache->steps[candidate.path + PATH_CONTEXT]);
            } else if (order == ORDER_FROM_FP && fp - base < NEAR_BYTES) {
                base = fp + step_operand(*step++);
            } else if (!(base = obey_rare_order(&cache->window, *step++, base, &fp))) {
                return 0;
            }
        }
        candidate.step = step;
        pc = return_address_in(stack_word(slot));
    }
}
