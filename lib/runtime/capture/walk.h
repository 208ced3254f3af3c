/* What either unwinder keeps for the length of one walk. */
#ifndef RUNTIME_CAPTURE_WALK_H
#define RUNTIME_CAPTURE_WALK_H

#include "lib/runtime/capture/origin.h"
#include "lib/runtime/capture/sites.h"
#include "lib/runtime/os/probe.h"

struct walk {
    struct sites *sites;
    struct probe probe;
    bool has_read_code_map;
    bool is_code_map_whole;
};

/* Brings the thread's map of code up to date, at most once in a walk. False if it cannot be. */
static inline bool walk_update_code_map(struct walk *walk)
{
    if (!walk->has_read_code_map)
        walk->is_code_map_whole = code_map_read(&walk->sites->code);
    walk->has_read_code_map = true;
    return walk->is_code_map_whole;
}

/*
 * Asks a question whose answer is no if some word on the stack points at code. Code may have been
 * mapped since the map was read, so only a yes needs a fresh one. A stack that stays partial is
 * walked at every call, and is spared that cost.
 */
static inline bool walk_confirms(struct walk *walk, const struct origin *frame,
                                 bool (*question)(struct walk *walk, const struct origin *frame))
{
    if (walk->has_read_code_map)
        return walk->is_code_map_whole && question(walk, frame);
    return question(walk, frame) && walk_update_code_map(walk) && question(walk, frame);
}

#endif
