/* Follows a path down the trace nodes, and appends the part of it that is new. */
#include "cct/write/tree.h"

#include <string.h>

struct run {
    cct_handle first;
    uint32_t slots;
    const cct_frame *frames;
};

/* Takes as many frames as fit the current chunk, so that a trace's frames are contiguous. */
static struct run append_trace(struct cct_store *store, cct_handle caller, const cct_frame *frames,
                               uint32_t count)
{
    struct cct_span slots = cct_store_reserve(store, CCT_FRAMES, count);
    if (!slots.records || !cct_store_reserve(store, CCT_TRACES, 1).records)
        return (struct run){0};
    memcpy(slots.records, frames, slots.count * sizeof *frames);
    cct_store_publish(store, CCT_FRAMES, slots.count);
    struct cct_trace trace = {caller, slots.first, cct_trace_key(frames, slots.count), slots.count};
    cct_store_append(store, CCT_TRACES, &trace);
    return (struct run){slots.first, slots.count, slots.records};
}

static struct run find_trace(const struct cct_tree *tree, cct_handle caller, cct_frame frame)
{
    const struct cct_map_value *known = cct_map_find(&tree->traces, caller, frame);
    return known ? (struct run){known->id, known->extra, known->pointer} : (struct run){0};
}

static struct run add_trace(struct cct_tree *tree, cct_handle caller, const cct_frame *frames,
                            uint32_t count)
{
    if (!cct_map_make_room(&tree->traces))
        return (struct run){0};
    cct_lock(&tree->writer->lock);
    struct run run = append_trace(&tree->writer->store, caller, frames, count);
    cct_unlock(&tree->writer->lock);
    if (run.first)
        cct_map_put(&tree->traces, caller, frames[0],
                    (struct cct_map_value){run.first, run.slots, {.pointer = (void *)run.frames}});
    return run;
}

/* Paths that end in a marker are a few for each slot, and are needed past the limit too. */
static bool is_past_limit(const struct cct_tree *tree, const cct_frame *frames, uint32_t count)
{
    return !cct_frame_is_marker(frames[count - 1]) &&
           cct_writer_exceeds(tree->writer, CCT_FRAMES, count);
}

cct_handle cct_tree_insert(struct cct_tree *tree, cct_handle caller, const cct_frame *frames,
                           uint32_t count)
{
    const cct_frame *root = frames;
    while (count > 0) {
        struct run run = find_trace(tree, caller, frames[0]);
        if (!run.first && is_past_limit(tree, frames, count))
            return cct_tree_overflow(tree, *root);
        if (!run.first)
            run = add_trace(tree, caller, frames, count);
        if (!run.first)
            return 0;
        uint32_t shared = 1;
        while (shared < run.slots && shared < count && run.frames[shared] == frames[shared])
            shared++;
        caller = run.first + shared - 1;
        frames += shared;
        count -= shared;
    }
    return caller;
}

cct_handle cct_tree_overflow(struct cct_tree *tree, cct_frame root)
{
    cct_frame path[] = {root, cct_make_frame(CCT_MARKER_OVERFLOW, 0)};
    uint32_t skipped = cct_frame_kind(root) != CCT_FRAME_THREAD;
    if (!tree->overflow)
        tree->overflow = cct_tree_insert(tree, 0, path + skipped, 2 - skipped);
    return tree->overflow;
}
