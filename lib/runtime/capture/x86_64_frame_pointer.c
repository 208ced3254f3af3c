/*
 * Code without a frame pointer often leaves an outer frame's in the register. Following that gives
 * a stack that looks whole and lacks frames. Their return addresses lie between the two pointers,
 * so a frame that has no address of code there is safe. Any other may only have words left over
 * from earlier calls, and its code must show that the pointer is its own.
 */
#include "lib/runtime/capture/frame_pointer.h"

#include "lib/runtime/capture/x86_64_code.h"

#if HAVE_FAST_UNWINDER && defined(__x86_64__)
enum {
    WORD = sizeof(uintptr_t),
    /* The registers that a function may have pushed before it makes room for its locals. */
    MOST_PUSHES = 6,
};

/* Looks from `start` up to `end`, but not beyond the frame pointer. */
static bool may_hold_return_address(struct walk *walk, const struct origin *frame, uintptr_t start,
                                    uintptr_t end)
{
    for (uintptr_t word, at = start; at < end && at < frame->fp; at += WORD) {
        if (!probe_read(&walk->probe, at, &word) || code_map_has(&walk->sites->code, word))
            return true;
    }
    return false;
}

/* What lies between a return address and the nearest prologue before it. */
struct lookback {
    /* Where that is, or 0. */
    uintptr_t prologue;
    /* The last allocation which, as the start of a function, would explain an address of code. */
    uintptr_t rival;
    bool has_epilogue;
};

static struct lookback look_back(struct walk *walk, const struct origin *frame)
{
    struct lookback seen = {0};
    struct probe probe = {0};
    uint64_t code = 0;
    uint8_t byte;
    for (uintptr_t at = frame->pc - 1;
         !seen.prologue && frame->pc - at < FURTHEST_PROLOGUE && probe_copy(&probe, at, &byte, 1);
         at--) {
        uint32_t size = 0;
        code = code << 8U | byte;
        enum frame_clue clue = code_frame_clue(code, &size);
        uintptr_t above = frame->sp + size;
        seen.prologue = clue == CLUE_PROLOGUE ? at : 0;
        seen.has_epilogue |= clue == CLUE_EPILOGUE;
        if (clue == CLUE_ALLOCATION && !seen.rival && !code_only_aligns(&probe, at, frame->pc) &&
            may_hold_return_address(walk, frame, above, above + (MOST_PUSHES + 1) * WORD))
            seen.rival = at;
    }
    return seen;
}

/* After an epilogue the prologue may be another function's, so it must also fit the frame. */
static bool follows_prologue(struct walk *walk, const struct origin *frame)
{
    struct lookback seen = look_back(walk, frame);
    if (!seen.prologue)
        return false;
    struct prologue prologue = code_read_prologue(&(struct probe){0}, seen.prologue);
    if (seen.rival >= prologue.end || prologue.frame_size > frame->fp - frame->sp)
        return false;
    return !seen.has_epilogue ||
           !may_hold_return_address(walk, frame, frame->sp, frame->fp - prologue.frame_size);
}

static bool skips_no_frame(struct walk *walk, const struct origin *frame)
{
    return !may_hold_return_address(walk, frame, frame->sp, frame->fp) ||
           code_uses_frame_pointer(&(struct probe){0}, frame->pc) || follows_prologue(walk, frame);
}

struct frame_rule frame_pointer_rule(struct walk *walk, const struct origin *frame)
{
    struct cct_map *known = &walk->sites->with_frame_pointer;
    if (!frame_may_have_record(frame))
        return NO_FRAME_RULE;
    if (!cct_map_find(known, frame->pc, 0)) {
        if (!walk_confirms(walk, frame, skips_no_frame) || !frame_record_leads_to_code(walk, frame))
            return NO_FRAME_RULE;
        cct_map_put(known, frame->pc, 0, (struct cct_map_value){.id = 1});
    }
    return frame_record_rule(FRAME_RECORD_SIZE);
}
#endif
