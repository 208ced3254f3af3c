/* Turns addresses and Python's names into the profile's frames, once for each process. */
#include "lib/runtime/capture/creator_context.h"

#include "lib/runtime/process/process_local.h"
#include "lib/runtime/python/locations.h"

struct contexts {
    struct cct_lock lock;
    struct cct_map by_creator;
};

PROCESS_LOCAL(struct contexts, contexts)

/* The first thread to offer one decides, and an offer of 0 only asks. */
static cct_handle agree_on_context(const struct creator *creator, cct_handle offer)
{
    cct_lock(&contexts()->lock);
    const struct cct_map_value *known =
        cct_map_find(&contexts()->by_creator, (uintptr_t)creator, 0);
    cct_handle context = known ? known->id : offer;
    if (!known && offer)
        cct_map_put(&contexts()->by_creator, (uintptr_t)creator, 0,
                    (struct cct_map_value){.id = offer});
    cct_unlock(&contexts()->lock);
    return context;
}

/* A frame whose library has gone, or for which there is no room, becomes a gap. */
static cct_frame stored_frame(struct sites *sites, cct_frame frame)
{
    cct_frame stored = 0;
    if (cct_frame_is_marker(frame))
        stored = frame;
    else if (cct_frame_kind(frame) == CCT_FRAME_PYTHON)
        stored = locations_store(sites->writer, frame);
    else
        stored = sites_store(sites, frame);
    return stored ? stored : cct_make_frame(CCT_MARKER_PARTIAL, 0);
}

/* 0 if its path is not known, or cannot be stored. */
static cct_handle creator_context(const struct path_store *store, const struct creator *creator)
{
    cct_handle context = agree_on_context(creator, 0);
    if (context || (!creator->count && !creator->parent))
        return context;
    struct path_head head = creator_path_head(store, creator->parent);
    struct woven_path *path = store->path;
    path->first = MAX_WOVEN_FRAMES;
    for (uint32_t i = creator->count; i-- > 0;)
        path->frames[--path->first] = stored_frame(store->sites, creator->frames[i]);
    weave_head(path, &head);
    context =
        cct_tree_insert(store->tree, 0, path->frames + path->first, MAX_WOVEN_FRAMES - path->first);
    return agree_on_context(creator, context);
}

void creator_note_thread(const struct path_store *store, cct_frame creator, cct_handle context)
{
    struct cct_creation creation = {
        context, creator && context ? creator_context(store, creator_of(creator)) : 0};
    if (creation.creator)
        cct_writer_intern(store->tree->writer, CCT_CREATIONS, &creation);
}

/* A forked child may be left with a context of its parent's profile. */
static bool is_in_profile(const struct cct_writer *writer, cct_frame handover)
{
    return cct_handover_creator(handover) < writer->store.header->counts[CCT_FRAMES];
}

struct path_head creator_path_head(const struct path_store *store, cct_frame handover)
{
    const struct creator *creator = creator_of(handover);
    if (!creator)
        return (struct path_head){store->root,
                                  is_in_profile(store->tree->writer, handover) ? handover : 0, 0};
    cct_frame body = creator->body ? sites_frame_at(store->sites, creator->body) : 0;
    unsigned kind = creator->kind | (body ? CCT_BODY_FOLLOWS : 0U);
    return (struct path_head){store->root, cct_make_handover(kind, creator_context(store, creator)),
                              body};
}
