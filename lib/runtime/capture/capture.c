/* The slow half of a capture: walk the stack, store its path in the tree, and remember it. */
#include "lib/runtime/capture/capture.h"

#include "lib/runtime/capture/libunwind_walk.h"
#include "lib/runtime/capture/rule_walk.h"

/* Too large for a small thread stack. Only the pages that a thread's depth reaches are touched. */
struct capture_scratch {
    struct stack stack;
    /* A thread marker, perhaps a partial marker, and the frames. */
    cct_frame path[MAX_FRAMES + 2];
    path_step steps[MAX_FRAMES * MAX_STEPS_OF_FRAME];
};

void capture_init(struct capture *capture, struct cct_writer *writer, uint32_t slot, bool fast)
{
    *capture =
        (struct capture){.sites.writer = writer, .tree.writer = writer, .slot = slot, .fast = fast};
}

void capture_forget_code(struct capture *capture)
{
    path_cache_clear(&capture->paths);
    sites_clear(&capture->sites);
}

static bool is_outside_program(enum site_role role)
{
    return role == SITE_STARTUP || role == SITE_OWN;
}

/* A path starts at main or the thread's function, and has none of the driver's frames. */
static cct_handle store_path(struct capture *capture, bool complete)
{
    const struct stack *stack = &capture->scratch->stack;
    cct_frame *path = capture->scratch->path;
    uint32_t length = 0;
    uint32_t depth = stack->depth;
    path[length++] = cct_make_frame(CCT_MARKER_THREAD, capture->slot);
    if (!complete) {
        path[length++] = cct_make_frame(CCT_MARKER_PARTIAL, 0);
        cct_writer_lose(capture->tree.writer, CCT_LOSS_PARTIAL_UNWINDS, 1);
    }
    while (complete && depth > 0 && is_outside_program(stack->sites[depth - 1].role))
        depth--;
    while (depth-- > 0) {
        if (stack->sites[depth].role != SITE_DRIVER && stack->sites[depth].role != SITE_OWN)
            path[length++] = stack->sites[depth].frame;
    }
    return cct_tree_insert(&capture->tree, 0, path, length);
}

cct_handle capture_by_walking(struct capture *capture, const struct origin *origin)
{
    if (!capture->scratch)
        capture->scratch = cct_pages_alloc(sizeof *capture->scratch);
    if (!capture->scratch)
        return 0;
    struct stack *stack = &capture->scratch->stack;
    stack->depth = 0;
    capture->walks++;
    enum walk_result result =
        capture->fast ? rule_walk(stack, &capture->sites, origin) : WALK_UNUSUAL;
    bool rememberable = result == WALK_COMPLETE;
    if (result == WALK_UNUSUAL) {
        capture->libunwind_walks++;
        result = libunwind_walk(stack, &capture->sites, origin);
    }
    cct_handle context = result == WALK_FAILED ? 0 : store_path(capture, result == WALK_COMPLETE);
    uint32_t count = context && rememberable ? steps_from_stack(capture->scratch->steps, stack) : 0;
    if (count) {
        path_cache_add(&capture->paths, capture->scratch->steps, count, context);
        if (stack->top > capture->paths.stack_top)
            capture->paths.stack_top = stack->top;
    }
    return context;
}

cct_handle capture_unattributed(struct capture *capture)
{
    cct_frame marker = cct_make_frame(CCT_MARKER_UNATTRIBUTED, 0);
    return cct_tree_insert(&capture->tree, 0, &marker, 1);
}
