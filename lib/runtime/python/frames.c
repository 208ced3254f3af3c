/* A thread's own frames stay as they are while it is in native code, so this needs no GIL. */
#include "lib/runtime/python/frames.h"

#include "lib/runtime/python/interpreter.h"

#define NO_ANCHOR UINTPTR_MAX

/* From 3.14 the low bits of a frame's reference to its code are a tag. */
#define TAG_BITS ((uintptr_t)3)

static python_object innermost_frame(const struct python_layout *layout, python_object state)
{
    if (layout->thread.frame)
        return python_pointer(state, layout->thread.frame);
    python_object cframe = python_pointer(state, layout->thread.cframe);
    return python_pointer(cframe, layout->cframe.current_frame);
}

static python_object code_of(const struct python_layout *layout, python_object frame)
{
    return (python_object)(python_word(frame, layout->frame.code) & ~TAG_BITS);
}

/* In 3.11 each native call has a cframe, which names the innermost frame of its run. */
struct run {
    python_object cframe;
    python_object outer_cframe;
    /* The first frame that is no longer of this run. */
    python_object end;
};

static struct run run_of(const struct python_layout *layout, python_object cframe)
{
    python_object outer = python_pointer(cframe, layout->cframe.previous);
    return (struct run){cframe, outer,
                        outer ? python_pointer(outer, layout->cframe.current_frame) : NULL};
}

/* The loads of the chain take longer than this, so it costs nothing. */
static void add_word(struct python_key *key, uint64_t *words, uint64_t word)
{
    words[key->length++] = word;
    key->hash = (key->hash + word) * UINT64_C(0x9E3779B97F4A7C15);
}

/* An instruction's address tells its code too. Entry frames have one of their own, between runs. */
static python_object key_by_instructions(struct python_key *key, uint64_t *words,
                                         const struct python_layout *layout, python_object frame)
{
    size_t position = layout->frame.position;
    size_t previous = layout->frame.previous;
    for (; frame && key->length < MAX_PYTHON_FRAMES; frame = python_pointer(frame, previous))
        add_word(key, words, python_word(frame, position));
    return frame;
}

/* Instructions lie at even addresses, which leaves a bit to mark the start of a run. */
static python_object key_by_cframes(struct python_key *key, uint64_t *words,
                                    const struct python_layout *layout, python_object state)
{
    size_t position = layout->frame.position;
    size_t previous = layout->frame.previous;
    struct run run = run_of(layout, python_pointer(state, layout->thread.cframe));
    python_object frame = innermost_frame(layout, state);
    for (; frame && key->length < MAX_PYTHON_FRAMES; frame = python_pointer(frame, previous)) {
        uint64_t word = python_word(frame, position);
        for (; __builtin_expect(frame == run.end, 0); run = run_of(layout, run.outer_cframe))
            word |= 1U;
        add_word(key, words, word);
    }
    return frame;
}

/* Before 3.11 a position is only an offset. A thread's copy of the instructions may be freed. */
static python_object key_by_code(struct python_key *key, uint64_t *words,
                                 const struct python_layout *layout, python_object frame)
{
    size_t code = layout->frame.code;
    size_t position = layout->frame.position;
    size_t previous = layout->frame.previous;
    for (; frame && key->length < 2 * MAX_PYTHON_FRAMES; frame = python_pointer(frame, previous)) {
        uint64_t offset = (uint32_t)python_int(frame, position);
        words[key->length++] = offset;
        key->hash += offset << 32U;
        add_word(key, words, python_word(frame, code));
    }
    return frame;
}

struct python_key python_key_of(python_object thread_state, uint64_t *words)
{
    const struct python_layout *layout = python.layout;
    struct python_key key = {0};
    python_object rest;
    if (layout->minor == 11)
        rest = key_by_cframes(&key, words, layout, thread_state);
    else if (layout->minor < 11 || layout->code.tlbc)
        rest = key_by_code(&key, words, layout, innermost_frame(layout, thread_state));
    else
        rest = key_by_instructions(&key, words, layout, innermost_frame(layout, thread_state));
    if (rest)
        add_word(&key, words, 0);
    return key;
}

/*
 * A throw() through `yield from` links the outer generator into the chain without running it. A
 * frame that has called a tracer looks much the same, but does have a native call of its own.
 */
static bool is_only_linked(const struct python_layout *layout, python_object frame)
{
    if (!python_pointer(frame, layout->frame.f_gen))
        return false;
    /* 3.9 leaves it no caller. */
    if (layout->minor == 9)
        return !frame[layout->frame.state] && !python_pointer(frame, layout->frame.previous);
    python_object instructions = python_pointer(code_of(layout, frame), layout->code.co_code);
    size_t next = (size_t)(python_int(frame, layout->frame.position) + 1) * PYTHON_CODE_UNIT;
    return frame[layout->frame.state] == PYTHON_FRAME_EXECUTING &&
           python_int(frame, layout->frame.f_stackdepth) >= 0 &&
           instructions[layout->object.ob_sval + next] == PYTHON_YIELD_FROM;
}

static python_object read_frame_objects(struct python_stack *stack,
                                        const struct python_layout *layout, python_object state)
{
    bool has_cframes = layout->thread.cframe != 0;
    uintptr_t anchor = has_cframes ? python_word(state, layout->thread.cframe) : 0;
    python_object frame = innermost_frame(layout, state);
    for (; frame && stack->depth < MAX_PYTHON_FRAMES;
         frame = python_pointer(frame, layout->frame.previous)) {
        int32_t offset = python_int(frame, layout->frame.position);
        stack->frames[stack->depth++] = (struct python_frame){
            code_of(layout, frame), has_cframes ? offset * PYTHON_CODE_UNIT : offset, anchor};
        if (!has_cframes) {
            stack->is_cut = is_only_linked(layout, frame);
            anchor += !stack->is_cut;
        } else if (anchor && !is_only_linked(layout, frame)) {
            anchor = python_word((python_object)anchor, layout->cframe.previous);
        }
    }
    return frame;
}

/* Without the GIL, 3.14 gives each thread a copy of the instructions. */
static python_object instructions_of(const struct python_layout *layout, python_object frame)
{
    python_object code = code_of(layout, frame);
    if (!layout->code.tlbc)
        return code + layout->code.code_adaptive;
    size_t index = (size_t)python_int(frame, layout->frame.tlbc_index);
    return python_pointer(python_pointer(code, layout->code.tlbc),
                          layout->code.tlbc_entries + index * sizeof code);
}

/* Python shows no frame that is still being set up, nor the shims that never leave that state. */
static void add_frame(struct python_stack *stack, const struct python_layout *layout,
                      python_object frame, uintptr_t anchor)
{
    python_object code = code_of(layout, frame);
    int32_t offset =
        (int32_t)(python_pointer(frame, layout->frame.position) - instructions_of(layout, frame));
    if (frame[layout->frame.owner] == PYTHON_OWNED_BY_GENERATOR ||
        offset >= python_int(code, layout->code.firsttraceable) * PYTHON_CODE_UNIT)
        stack->frames[stack->depth++] = (struct python_frame){code, offset, anchor};
}

/* A frame's is_entry would tell the runs too, but is wrong after a throw() through `yield from`. */
static python_object read_by_cframes(struct python_stack *stack, const struct python_layout *layout,
                                     python_object state)
{
    struct run run = run_of(layout, python_pointer(state, layout->thread.cframe));
    python_object frame = innermost_frame(layout, state);
    for (uint32_t links = 0; frame && links < MAX_PYTHON_FRAMES; links++) {
        while (frame == run.end)
            run = run_of(layout, run.outer_cframe);
        add_frame(stack, layout, frame, (uintptr_t)run.cframe);
        frame = python_pointer(frame, layout->frame.previous);
    }
    return frame;
}

/* From 3.12 a run ends in an entry frame, which is its anchor. */
static python_object read_by_entries(struct python_stack *stack, const struct python_layout *layout,
                                     python_object state)
{
    python_object frame = innermost_frame(layout, state);
    for (uint32_t links = 0, anchored = 0; frame && links < MAX_PYTHON_FRAMES; links++) {
        if (frame[layout->frame.owner] < PYTHON_OWNED_BY_INTERPRETER) {
            add_frame(stack, layout, frame, NO_ANCHOR);
        } else {
            while (anchored < stack->depth)
                stack->frames[anchored++].anchor = (uintptr_t)frame;
        }
        frame = python_pointer(frame, layout->frame.previous);
    }
    return frame;
}

void python_stack_read(struct python_stack *stack, python_object thread_state)
{
    const struct python_layout *layout = python.layout;
    python_object rest;
    stack->depth = 0;
    stack->is_cut = false;
    if (layout->minor < 11)
        rest = read_frame_objects(stack, layout, thread_state);
    else if (layout->minor == 11)
        rest = read_by_cframes(stack, layout, thread_state);
    else
        rest = read_by_entries(stack, layout, thread_state);
    stack->is_cut |= rest != NULL;
}
