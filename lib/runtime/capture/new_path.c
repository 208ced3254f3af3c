/* Weaves the stack's frames, and puts them below the thread's handover. */
#include "lib/runtime/capture/new_path.h"

#include "lib/runtime/capture/work_entry.h"

#include <string.h>

static struct woven_path *weave_path(struct capture_scratch *scratch, bool is_complete)
{
    struct handover handover = this_handover;
    if (frame_is_creator(handover.frame))
        handover.stack_limit = 0;
    weave(&scratch->path, &(struct strands){&scratch->stack, is_complete, &scratch->python,
                                            scratch->python_frames, handover});
    return &scratch->path;
}

cct_handle new_path_store(struct capture_scratch *scratch, bool is_complete,
                          const struct path_store *store, bool *is_rememberable)
{
    struct path_head head = creator_path_head(store, this_handover.frame);
    const struct creator *creator = creator_of(this_handover.frame);
    struct woven_path *path = weave_path(scratch, is_complete);
    if (path->is_partial || (creator && creator->is_partial)) {
        cct_writer_lose(store->tree->writer, CCT_LOSS_PARTIAL_UNWINDS, 1);
        *is_rememberable = false;
    }
    weave_head(path, &head);
    cct_handle context =
        cct_tree_insert(store->tree, 0, path->frames + path->first, MAX_WOVEN_FRAMES - path->first);
    if (creator || !head.handover)
        creator_note_thread(store, creator ? creator->thread : this_thread_creator, context);
    return context;
}

cct_frame new_path_keep(struct capture_scratch *scratch, bool is_complete, uint8_t kind,
                        uintptr_t body)
{
    if (!work_entry_hide_runtime(&scratch->stack))
        return NO_CREATOR;
    const struct woven_path *path = weave_path(scratch, is_complete);
    struct creator *draft = (struct creator *)scratch->draft;
    *draft = (struct creator){this_handover.frame, body, .count = MAX_WOVEN_FRAMES - path->first,
                              .kind = kind};
    if (!draft->parent && kind != THREAD_CREATION)
        draft->thread = this_thread_creator;
    memcpy(draft->frames, path->frames + path->first, draft->count * sizeof *draft->frames);
    /* As when a runtime starts its helper threads. */
    if (!draft->count && !draft->body && !draft->parent)
        return NO_CREATOR;
    return creators_add(&scratch->creators, draft);
}
