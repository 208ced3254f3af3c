/* A run of Python frames takes the place of the native frame that holds its anchor. */
#include "lib/runtime/capture/weave.h"

#include "lib/runtime/python/interpreter.h"

struct weaver {
    struct woven_path *path;
    const struct strands *strands;
    /* How many Python frames are placed, and how many of 3.9's native calls have been passed. */
    uint32_t placed;
    uint32_t evals;
};

static void put(struct woven_path *path, cct_frame frame)
{
    path->frames[--path->first] = frame;
}

static void mark_gap(struct woven_path *path)
{
    if (!path->is_partial)
        put(path, cct_make_frame(CCT_MARKER_PARTIAL, 0));
    path->is_partial = true;
}

static bool has_anchors(void)
{
    return python.layout->minor > 9;
}

/* Places the next Python frames for as long as their anchors are from `low` up to `high`. */
static void put_python(struct weaver *weaver, uintptr_t low, uintptr_t high)
{
    const struct python_stack *stack = weaver->strands->python;
    while (weaver->placed < stack->depth && stack->frames[weaver->placed].anchor >= low &&
           stack->frames[weaver->placed].anchor <= high) {
        put(weaver->path, weaver->strands->python_frames[weaver->placed++]);
        if (weaver->placed == stack->depth && stack->is_cut)
            mark_gap(weaver->path);
    }
}

static bool holds(const struct site *site, uintptr_t address)
{
    return site->sp <= address && address < site[1].sp;
}

/* Python's JIT has no unwind tables. Its addresses, and guesses from them, differ in every run. */
static bool is_part_of_gap(const struct strands *strands, const struct site *site)
{
    return !strands->is_native_complete && strands->python->depth > 0 &&
           cct_frame_kind(site->frame) == CCT_FRAME_ABSOLUTE;
}

/* Of a walk that has broken off, the last frame's extent is not known. */
static void put_site(struct weaver *weaver, const struct site *site, bool has_caller)
{
    const struct python_stack *stack = weaver->strands->python;
    bool has_run = weaver->placed < stack->depth && has_anchors() && has_caller &&
                   holds(site, stack->frames[weaver->placed].anchor);
    /* A walk that has guessed may have taken several frames for one. */
    if (site->role <= SITE_STARTUP && !(has_run && weaver->strands->is_native_complete) &&
        !is_part_of_gap(weaver->strands, site))
        put(weaver->path, site->frame);
    if (has_run)
        put_python(weaver, site->sp, site[1].sp - 1);
    if (site->role == SITE_EVAL)
        put_python(weaver, 0, weaver->evals++);
}

/* A path starts at main or the thread's function. */
static uint32_t depth_of_program(const struct strands *strands)
{
    const struct site *sites = strands->native->sites;
    uint32_t depth = strands->native->depth;
    while (strands->is_native_complete && depth > 0 &&
           (sites[depth - 1].role == SITE_STARTUP || sites[depth - 1].role == SITE_OWN))
        depth--;
    return depth;
}

/* The Python frames that are left lie beyond the end of the native walk. */
static void put_rest(struct weaver *weaver)
{
    const struct strands *strands = weaver->strands;
    if (!strands->is_native_complete || (strands->python->is_cut && strands->python->depth == 0))
        mark_gap(weaver->path);
    if (!strands->handover.frame)
        put_python(weaver, 0, UINTPTR_MAX);
    else if (strands->python->depth > 0 && has_anchors())
        put_python(weaver, 0, strands->handover.stack_limit);
}

void weave(struct woven_path *path, const struct strands *strands)
{
    struct weaver weaver = {path, strands, 0, 0};
    const struct stack *native = strands->native;
    uint32_t depth = depth_of_program(strands);
    uint32_t i = 0;
    path->first = MAX_WOVEN_FRAMES;
    path->is_partial = false;
    for (; i < depth; i++) {
        bool has_caller = i + 1 < native->depth;
        if (strands->handover.frame && has_caller &&
            holds(&native->sites[i], strands->handover.stack_limit))
            break;
        put_site(&weaver, &native->sites[i], has_caller);
    }
    if (i == depth)
        put_rest(&weaver);
}

void weave_head(struct woven_path *path, const struct path_head *head)
{
    if (head->body)
        put(path, head->body);
    if (head->handover)
        put(path, head->handover);
    put(path, head->root);
}
