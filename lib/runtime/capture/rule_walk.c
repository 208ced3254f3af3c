/* The walk for a path seen for the first time. It trusts no address until it has probed it. */
#include "lib/runtime/capture/rule_walk.h"

#include "lib/runtime/capture/probe.h"

static bool step_to_caller(struct origin *frame, struct frame_rule rule, struct probe *probe)
{
    uintptr_t cfa =
        (rule.base == FRAME_FROM_SP ? frame->sp : frame->fp) + (uintptr_t)rule.cfa_offset;
    uintptr_t saved_fp = rule.fp_offset ? cfa + (uintptr_t)rule.fp_offset : 0;
    if (rule.base == FRAME_REALIGNED) {
        saved_fp = frame->fp + (uintptr_t)rule.fp_offset;
        if (!probe_read(probe, cfa, &cfa))
            return false;
    }
    if (cfa <= frame->sp || (saved_fp && !probe_read(probe, saved_fp, &frame->fp)))
        return false;
    frame->sp = cfa;
    return probe_read(probe, cfa - sizeof(uintptr_t), &frame->pc) && frame->pc != 0;
}

enum walk_result rule_walk(struct stack *stack, struct sites *sites, const struct origin *origin)
{
    struct origin frame = *origin;
    struct probe probe = probe_from((uintptr_t)__builtin_frame_address(0));
    for (stack->depth = 0; stack->depth < MAX_FRAMES;) {
        struct site *site = &stack->sites[stack->depth++];
        if (!sites_describe(sites, frame.pc, false, site))
            return WALK_FAILED;
        stack->top = site->sp = frame.sp;
        if (site->rule.base == FRAME_OUTERMOST)
            return WALK_COMPLETE;
        if (site->rule.base == FRAME_UNUSUAL || !step_to_caller(&frame, site->rule, &probe))
            return WALK_UNUSUAL;
    }
    return WALK_PARTIAL;
}
