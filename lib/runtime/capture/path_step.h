/* A remembered path is a little program of one-word steps, which checks a stack against it. */
#ifndef RUNTIME_CAPTURE_PATH_STEP_H
#define RUNTIME_CAPTURE_PATH_STEP_H

#include "lib/runtime/capture/stack.h"

/*
 * Most steps are a 48-bit return address over a signed 16-bit distance. Such a step expects that
 * address under the cursor, and then moves the cursor by that many words. The rest are orders:
 * their top bit is set, as that of no address in a program is, so that they fail the same test.
 */
typedef uint64_t path_step;

enum {
    STEP_DISTANCE_BITS = 16,
    STEP_ADDRESS_BITS = 47,
    STEP_ORDER_SHIFT = 56,
    STEP_SLOT_SHIFT = 32,
    /* A frame's address, and orders to reach a far frame pointer, load it, and step over. */
    MAX_STEPS_OF_FRAME = 4,
};

/* Each has an `operand`. Offsets are in bytes. */
enum path_order {
    /* The frame pointer is under the cursor, and the next return address `operand` above it. */
    ORDER_FOLLOW = 0x80,
    /* The next return address is `operand` above the frame pointer. */
    ORDER_FROM_FP,
    /* Go on at the step with the index `operand`. */
    ORDER_JUMP,
    /* The whole path has matched. */
    ORDER_END,
    /* Move the cursor by `operand`, which is too far for a distance. */
    ORDER_MOVE,
    /* The frame pointer is under the cursor. */
    ORDER_LOAD,
    /* As FRAME_REALIGNED, with the CFA at `operand` and the caller's frame pointer at `slot`. */
    ORDER_REALIGN,
    /* A poison is under the cursor, which no step can expect. */
    ORDER_POISON,
    /* Sets a word that lies among the steps apart from them all. */
    ORDER_NEVER,
};

static inline path_step step_expecting(uintptr_t pc, int16_t words)
{
    return (path_step)pc << STEP_DISTANCE_BITS | (uint16_t)words;
}

static inline path_step step_ordering(enum path_order order, int32_t operand, int16_t slot)
{
    return (path_step)order << STEP_ORDER_SHIFT | (path_step)(uint16_t)slot << STEP_SLOT_SHIFT |
           (uint32_t)operand;
}

static inline uintptr_t step_address(path_step step)
{
    return (uintptr_t)(step >> STEP_DISTANCE_BITS);
}

/* In bytes. It and the two below are negative, as unsigned numbers wrap, where they lead down. */
static inline uintptr_t step_distance(path_step step)
{
    return (uintptr_t)(int16_t)step * sizeof(uintptr_t);
}

static inline uintptr_t step_operand(path_step step)
{
    return (uintptr_t)(int32_t)step;
}

static inline uintptr_t step_slot(path_step step)
{
    return (uintptr_t)(int16_t)(step >> STEP_SLOT_SHIFT);
}

/* Less than ORDER_FOLLOW for a step that expects an address. */
static inline unsigned step_order(path_step step)
{
    return (unsigned)(step >> STEP_ORDER_SHIFT);
}

/*
 * Turns a complete stack from the rule walk into steps, innermost first. Returns how many, or 0 if
 * steps cannot express it. `steps` has room for MAX_STEPS_OF_FRAME for each frame.
 */
uint32_t steps_from_stack(path_step *steps, const struct stack *stack);

#endif
