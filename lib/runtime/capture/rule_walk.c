/* The walk for a path seen for the first time. */
#include "lib/runtime/capture/rule_walk.h"

#include "lib/runtime/capture/frame_step.h"

/*
 * Most frames are known, and need nothing but their rule. This takes those, and stops at any other.
 */
static void take_plain_frames(struct stack *stack, struct walk *walk, struct origin *next)
{
    struct origin frame = *next;
    for (const struct site *known;
         stack->depth < MAX_FRAMES &&
         (known = site_table_find(&walk->sites->known, frame.pc, frame.pc - 1)) &&
         known->code == CODE_ORDINARY &&
         (known->rule.base == FRAME_FROM_SP || known->rule.base == FRAME_FROM_FP);) {
        struct origin caller = frame;
        if (!frame_step_to_caller(&caller, known->rule, 0, &walk->probe))
            break;
        struct site *site = &stack->sites[stack->depth++];
        *site = *known;
        site->sp = frame.sp;
        frame = caller;
    }
    *next = frame;
}

enum walk_result rule_walk(struct stack *stack, struct sites *sites, const struct origin *origin)
{
    struct origin frame = *origin;
    struct walk walk = {.sites = sites, .probe = probe_from((uintptr_t)__builtin_frame_address(0))};
    bool is_interrupted = false;
    uintptr_t link = 0;
    for (stack->depth = 0; stack->depth < MAX_FRAMES;) {
        if (!is_interrupted)
            take_plain_frames(stack, &walk, &frame);
        if (stack->depth == MAX_FRAMES)
            break;
        struct site *site = &stack->sites[stack->depth];
        if (!frame_describe(&walk, &frame, is_interrupted, site))
            return WALK_FAILED;
        /* A null is no frame, but the path cache must find it where a fiber starts with one. */
        stack->depth += frame.pc != 0 || site->rule.base == FRAME_OUTERMOST;
        if (site->rule.base == FRAME_OUTERMOST)
            return WALK_COMPLETE;
        if (site->rule.base == FRAME_UNUSUAL)
            return WALK_UNUSUAL;
        uintptr_t own_link = is_interrupted ? link : 0;
        is_interrupted = site->rule.base == FRAME_SIGNAL;
        if (is_interrupted ? !frame_step_over_signal(&frame, &link, &walk.probe)
                           : !frame_step_to_caller(&frame, site->rule, own_link, &walk.probe))
            return WALK_UNUSUAL;
    }
    return WALK_PARTIAL;
}
