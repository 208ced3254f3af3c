/*
 * Nothing calls a fiber's first function. Its library puts a null or a poison there, or the address
 * of a function that ends the fiber, or calls it from a few instructions without unwind tables.
 * Damage can look like each of these, but it leaves the callers' frames above.
 */
#include "lib/runtime/capture/fiber_start.h"

#include "lib/runtime/capture/machine_code.h"

enum {
    /* Larger than nearly every frame, and short of the live part of a stack that lies above. */
    SEARCH_BYTES = 8192,
};

static bool has_no_frame_above(struct walk *walk, const struct origin *frame)
{
    struct probe code = {0};
    uintptr_t word;
    for (uintptr_t at = frame->sp;
         at - frame->sp < SEARCH_BYTES && probe_read(&walk->probe, at, &word); at += sizeof word) {
        word = strip_signature(word);
        if (code_map_has(&walk->sites->code, word) &&
            (code_follows_call(&code, word) || code_ends_fiber(&code, word) ||
             code_returns_from_signal(&code, word)))
            return false;
    }
    return true;
}

bool is_first_frame_of_fiber(struct walk *walk, const struct origin *frame)
{
    return HAVE_FAST_UNWINDER && frame->sp % sizeof(uintptr_t) == 0 &&
           !thread_stack_has(&walk->sites->thread_stack, frame->sp) &&
           walk_confirms(walk, frame, has_no_frame_above);
}
