/* The rest of a capture: Python's part of a known path; or walk, store the path, and remember it.
 */
#include "lib/runtime/capture/capture.h"

#include "lib/runtime/capture/libunwind_walk.h"
#include "lib/runtime/capture/rule_walk.h"
#include "lib/runtime/python/locations.h"

/* Too large for a small thread stack. Only the pages that a thread's depth reaches are touched. */
struct capture_scratch {
    uint64_t key_words[MAX_PYTHON_KEY];
    struct stack stack;
    struct python_stack python;
    cct_frame python_frames[MAX_PYTHON_FRAMES];
    code_counter counters[MAX_PYTHON_FRAMES];
    struct locations locations;
    struct woven_path path;
    path_step steps[MAX_FRAMES * MAX_STEPS_OF_FRAME];
};

/* A thread's part in Python. It has neither if it has none. */
struct python_thread {
    python_object state;
    bool is_shut_out;
};

void capture_init(struct capture *capture, struct cct_writer *writer, uint32_t slot, bool fast)
{
    *capture =
        (struct capture){.sites.writer = writer, .tree.writer = writer, .slot = slot, .fast = fast};
}

void capture_forget_code(struct capture *capture)
{
    path_cache_clear(&capture->paths);
    mixed_cache_clear(&capture->mixed);
    sites_clear(&capture->sites);
}

/* A daemon thread that outlives the interpreter has no state, but its native frames tell. */
static bool has_outlived_python(const struct stack *stack)
{
    bool was_in_python = false;
    for (uint32_t i = 0; i < stack->depth; i++)
        was_in_python |= stack->sites[i].role >= SITE_INTERPRETER;
    return was_in_python && exit_guard_has_shut_out_thread();
}

/* False when out of memory or disk. */
static bool read_python(struct capture *capture, struct python_thread thread,
                        struct code_state *code)
{
    struct capture_scratch *scratch = capture->scratch;
    struct python_stack *stack = &scratch->python;
    stack->depth = 0;
    stack->is_cut = thread.is_shut_out || (!thread.state && has_outlived_python(&scratch->stack));
    if (thread.state)
        python_stack_read(stack, thread.state);
    *code = (struct code_state){code_epoch, 0, stack->depth, scratch->counters};
    for (uint32_t i = 0; i < stack->depth; i++) {
        scratch->counters[i] = code_watch(stack->frames[i].code);
        code->deaths += code_deaths(scratch->counters[i]);
        scratch->python_frames[i] = locations_frame(&scratch->locations, capture->tree.writer,
                                                    &stack->frames[i], scratch->counters[i]);
        if (!scratch->python_frames[i])
            return false;
    }
    return true;
}

static cct_frame root_of(const struct capture *capture)
{
    return cct_make_frame(CCT_MARKER_THREAD, capture->slot);
}

static cct_handle store_path(struct capture *capture, bool is_complete)
{
    struct capture_scratch *scratch = capture->scratch;
    struct woven_path *path = &scratch->path;
    weave(path,
          &(struct strands){&scratch->stack, is_complete, &scratch->python, scratch->python_frames,
                            capture->handover},
          root_of(capture));
    if (path->is_partial)
        cct_writer_lose(capture->tree.writer, CCT_LOSS_PARTIAL_UNWINDS, 1);
    return cct_tree_insert(&capture->tree, 0, path->frames + path->first,
                           MAX_WOVEN_FRAMES - path->first);
}

static bool remember_native(struct capture *capture, uint32_t value)
{
    const struct stack *stack = &capture->scratch->stack;
    uint32_t count = steps_from_stack(capture->scratch->steps, stack);
    if (count == 0)
        return false;
    path_cache_add(&capture->paths, capture->scratch->steps, count, value);
    if (stack->top > capture->paths.stack_top)
        capture->paths.stack_top = stack->top;
    return true;
}

static bool is_native_alone(const struct mixed_key *key)
{
    return key->python.length == 0 && !key->handover;
}

/* 0 if steps cannot express the path. */
static uint32_t number_native(struct capture *capture)
{
    /* A number must never stand for two native paths. */
    if (capture->numbered_paths == NUMBERED_PATH - 1) {
        capture_forget_code(capture);
        capture->numbered_paths = 0;
    }
    uint32_t number = NUMBERED_PATH + ++capture->numbered_paths;
    return remember_native(capture, number) ? number : 0;
}

static void remember(struct capture *capture, struct mixed_key key, const struct code_state *code,
                     cct_handle context)
{
    if (!key.native && is_native_alone(&key))
        remember_native(capture, context);
    else if (!key.native)
        key.native = number_native(capture);
    if (key.native)
        mixed_cache_add(&capture->mixed, &key, code, context);
}

__attribute__((noinline)) static cct_handle walk(struct capture *capture,
                                                 const struct origin *origin,
                                                 struct python_thread thread,
                                                 const struct mixed_key *key)
{
    struct stack *stack = &capture->scratch->stack;
    stack->depth = 0;
    capture->walks++;
    python_warn_if_unread();
    enum walk_result result =
        capture->fast ? rule_walk(stack, &capture->sites, origin) : WALK_UNUSUAL;
    bool rememberable = result == WALK_COMPLETE;
    if (result == WALK_UNUSUAL) {
        capture->libunwind_walks++;
        result = libunwind_walk(stack, &capture->sites, origin);
    }
    struct code_state code;
    if (result == WALK_FAILED)
        return 0;
    if (!read_python(capture, thread, &code))
        return locations_are_full(capture->tree.writer)
                   ? cct_tree_overflow(&capture->tree, root_of(capture))
                   : 0;
    cct_handle context = store_path(capture, result == WALK_COMPLETE);
    /* Each partial path is counted, and so must be walked. */
    if (context && rememberable && !capture->scratch->path.is_partial)
        remember(capture, *key, &code, context);
    return context;
}

static cct_handle find_or_walk(struct capture *capture, const struct origin *origin,
                               struct python_thread thread, uint32_t native)
{
    uint64_t *words = capture->scratch->key_words;
    struct mixed_key key = {native, capture->handover.frame, .words = words};
    if (thread.state)
        key.python = python_key_of(thread.state, words);
    cct_handle context = 0;
    if (native && !thread.is_shut_out)
        context = native < NUMBERED_PATH && is_native_alone(&key)
                      ? native
                      : mixed_cache_find(&capture->mixed, &key);
    return context ? context : walk(capture, origin, thread, &key);
}

cct_handle capture_further(struct capture *capture, const struct origin *origin, uint32_t native)
{
    if (!capture->scratch)
        capture->scratch = cct_pages_alloc(sizeof *capture->scratch);
    if (!capture->scratch)
        return 0;
    struct python_thread thread = {0};
    if (python.layout)
        thread.is_shut_out = !exit_guard_enter(&capture->reader, &thread.state);
    cct_handle context = find_or_walk(capture, origin, thread, native);
    exit_guard_leave(&capture->reader);
    return context;
}

cct_handle capture_unattributed(struct capture *capture)
{
    cct_frame marker = cct_make_frame(CCT_MARKER_UNATTRIBUTED, 0);
    return cct_tree_insert(&capture->tree, 0, &marker, 1);
}
