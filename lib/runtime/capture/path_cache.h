/*
 * Recognises a stack that this thread has seen before by comparing, not unwinding.
 *
 * A remembered path is a chain of steps, innermost first, each a return address and its frame
 * rule. Paths with the same outer frames share those steps. A lookup follows one candidate path
 * and, at the first return address that differs, asks `branches` for the candidate that has it.
 *
 * It is exact by induction: while every return address has matched, the rules applied are the ones
 * that an unwinder would apply, so the next word read is the very word that it would read.
 */
#ifndef CAPTURE_PATH_CACHE_H
#define CAPTURE_PATH_CACHE_H

#include "lib/runtime/capture/probe.h"
#include "lib/runtime/capture/stack.h"

/* Past either bound the cache starts again. Full, it takes 32 MB and two maps of 16 MB. */
enum {
    MAX_CACHED_STEPS = 1 << 21,
    MAX_CACHED_PATHS = (1 << 18) - 1,
};

/* A run of steps ends in a link: no address, and the index of the next step as `cfa_offset`. */
struct path_step {
    uintptr_t pc;
    struct frame_rule rule;
};

/* A zeroed cache is empty. */
struct path_cache {
    /* Step 0 is a link to itself, where every lookup starts. */
    struct path_step *steps;
    uint32_t step_count;
    uint32_t step_capacity;
    /* Frame pointers above this were never followed on this thread, and may be rubbish. */
    uintptr_t stack_top;
    /* (candidate and step that differed, address found) to (next step, context, candidate). */
    struct cct_map branches;
    /* (outer step, address) to the last step of the run that continues there. */
    struct cct_map runs;
};

/* Remembers a complete stack from the rule walk. Failing to is harmless. */
void path_cache_add(struct path_cache *cache, const struct stack *stack, cct_handle context);
void path_cache_clear(struct path_cache *cache);

/* The path that a lookup has matched so far, and the step that it expects next. */
struct path_candidate {
    const struct path_step *step;
    uint32_t path;
    cct_handle context;
};

static inline uint64_t path_branch_key(const struct path_cache *cache,
                                       const struct path_candidate *candidate)
{
    return (uint64_t)candidate->path << 32U | (uint64_t)(candidate->step - cache->steps);
}

/* Moves the candidate to a step whose address is `pc`, which is not 0. False if there is none. */
static inline bool path_match(const struct path_cache *cache, struct path_candidate *candidate,
                              uintptr_t pc)
{
    if (__builtin_expect(candidate->step->pc == pc, 1))
        return true;
    if (candidate->step->pc == 0) {
        candidate->step = cache->steps + candidate->step->rule.cfa_offset;
        if (candidate->step->pc == pc)
            return true;
    }
    const struct cct_map_value *branch =
        cct_map_find(&cache->branches, path_branch_key(cache, candidate), pc);
    if (!branch)
        return false;
    *candidate =
        (struct path_candidate){cache->steps + branch->id, (uint32_t)branch->word, branch->extra};
    return true;
}

static inline bool path_on_stack(const struct path_cache *cache, uintptr_t sp, uintptr_t address)
{
    return address > sp && address <= cache->stack_top;
}

/* A frame during a lookup. Its frame pointer is read only if a frame turns out to need it. */
struct path_frame {
    uintptr_t sp;
    uintptr_t saved_fp;
};

/* Steps over the rarer frames that use the frame pointer. False if that leaves the stack. */
static inline bool path_step_by_fp(const struct path_cache *cache, struct path_frame *frame,
                                   const struct frame_rule *rule)
{
    uintptr_t fp = stack_word(frame->saved_fp);
    uintptr_t cfa = fp + (uintptr_t)rule->cfa_offset;
    if (rule->base == FRAME_REALIGNED) {
        frame->saved_fp = fp + (uintptr_t)rule->fp_offset;
        cfa = path_on_stack(cache, frame->sp, fp) ? stack_word(cfa) : 0;
    } else if (rule->fp_offset) {
        frame->saved_fp = cfa + (uintptr_t)rule->fp_offset;
    }
    bool on_stack = path_on_stack(cache, frame->sp, cfa);
    frame->sp = cfa;
    return on_stack;
}

/* The context of the stack at `origin`, or 0 if it is not remembered. */
static inline cct_handle path_cache_find(const struct path_cache *cache,
                                         const struct origin *origin)
{
    if (!cache->steps)
        return 0;
    struct path_candidate candidate = {.step = cache->steps};
    struct path_frame frame = {origin->sp, (uintptr_t)&origin->fp};
    for (uintptr_t pc = origin->pc; path_match(cache, &candidate, pc);
         pc = stack_word(frame.sp - sizeof pc)) {
        const struct frame_rule *rule = &candidate.step++->rule;
        if (rule->base == FRAME_FROM_SP) {
            frame.sp += (uintptr_t)rule->cfa_offset;
            frame.saved_fp =
                rule->fp_offset ? frame.sp + (uintptr_t)rule->fp_offset : frame.saved_fp;
        } else if (__builtin_expect(rule->base == FRAME_CHAINED, 1)) {
            /* Apart from the general case, so that one load is all that the next frame waits for.
             */
            frame.saved_fp = stack_word(frame.saved_fp);
            if (!path_on_stack(cache, frame.sp, frame.saved_fp + CHAINED_FRAME_SIZE))
                return 0;
            frame.sp = frame.saved_fp + CHAINED_FRAME_SIZE;
        } else if (rule->base == FRAME_OUTERMOST) {
            return candidate.context;
        } else if (rule->base == FRAME_UNUSUAL || !path_step_by_fp(cache, &frame, rule)) {
            /* The unusual step is a link, which a return address of 0 has matched. */
            return 0;
        }
    }
    return 0;
}

#endif
