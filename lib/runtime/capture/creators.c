/* Interns creators, and bounds those of recursive tasks, of which each may have its own. */
#include "lib/runtime/capture/creators.h"

#include "cct/base/hash.h"
#include "lib/runtime/os/interned.h"

#include <stdatomic.h>

enum {
    MAX_RECURSIVE_CREATORS = 4096,
    MAX_RECURSION_DEPTH = 128,
    MAX_DEPTH = 256,
};

static _Atomic unsigned recursive_creators;

static cct_frame frame_of(const struct creator *creator)
{
    return cct_make_frame(MARKER_CREATOR, (uintptr_t)creator);
}

cct_frame creators_unknown(unsigned kind)
{
    static const struct creator region = {.kind = CCT_OMP_PARALLEL, .is_partial = true};
    static const struct creator task = {.kind = CCT_OMP_TASK, .is_partial = true};
    return kind == THREAD_CREATION ? 0 : frame_of(kind == CCT_OMP_TASK ? &task : &region);
}

static size_t size_of(const struct creator *creator)
{
    return sizeof *creator + creator->count * sizeof *creator->frames;
}

static void complete(struct creator *draft)
{
    const struct creator *parent = creator_of(draft->parent);
    draft->site = cct_hash_bytes(cct_hash_word(draft->kind, draft->body), draft->frames,
                                 draft->count * sizeof *draft->frames);
    draft->depth = parent ? parent->depth + 1 : 0;
    draft->thread = parent ? parent->thread : draft->thread;
    draft->is_partial = parent && parent->is_partial;
    for (uint32_t i = 0; i < draft->count; i++)
        draft->is_partial |= cct_frame_kind(draft->frames[i]) == CCT_FRAME_PARTIAL;
}

/* The outermost creator above it that is at the same place in the code, or NULL. */
static const struct creator *start_of_recursion(const struct creator *draft)
{
    const struct creator *start = NULL;
    for (const struct creator *above = draft; (above = creator_of(above->parent));)
        start = above->site == draft->site ? above : start;
    return start;
}

/* It keeps every caller outside the recursion, and has a gap for the levels within. */
static void skip_recursion(struct creator *draft, const struct creator *start)
{
    draft->parent = start->parent;
    draft->depth = start->depth;
    draft->is_partial = true;
    draft->frames[draft->count++] = cct_make_frame(CCT_MARKER_PARTIAL, 0);
}

cct_frame creators_add(struct cct_arena *arena, struct creator *draft)
{
    complete(draft);
    const struct creator *creator = interned_find(draft, size_of(draft));
    if (creator)
        return frame_of(creator);
    const struct creator *start = start_of_recursion(draft);
    if (start && draft->depth < MAX_RECURSION_DEPTH && recursive_creators < MAX_RECURSIVE_CREATORS)
        recursive_creators++;
    else if (start)
        skip_recursion(draft, start);
    creator = draft->depth < MAX_DEPTH ? interned_add(arena, draft, size_of(draft)) : NULL;
    return creator ? frame_of(creator) : creators_unknown(draft->kind);
}
