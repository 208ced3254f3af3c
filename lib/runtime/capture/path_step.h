/* A remembered path is a little program of one-word steps, which checks a stack against it. */
#ifndef RUNTIME_CAPTURE_PATH_STEP_H
#define RUNTIME_CAPTURE_PATH_STEP_H

#include "lib/runtime/capture/stack.h"

/*
 * Most steps are a 48-bit return address over a 16-bit distance. Such a step expects that address
 * under the cursor, and then moves the cursor up by that many bytes. The rest are orders, whose
 * address has both its top and its bottom bit set, so that they fail the same test: x86-64 has no
 * code so high, and aarch64 none at an odd address.
 */
typedef uint64_t path_step;

enum {
    STEP_DISTANCE_BITS = 16,
    STEP_ADDRESS_BITS = 48,
    STEP_OPERAND_SHIFT = 24,
    /* A frame's address, and orders to load a far frame pointer, and to step over by it. */
    MAX_STEPS_OF_FRAME = 3,
};

#define STEP_TOP_BIT (UINT64_C(1) << 63U)

/* What a step expects in place of a poison, which has too many bits. No code lies there. */
#define POISON_ADDRESS UINT64_C(0xFFFFFFFFDEA0)

/* They are odd, and stand in the address's lowest byte. Offsets are in bytes. */
enum path_order {
    /* The frame pointer is at `slot` from the cursor, and the next address `operand` above it. */
    ORDER_FOLLOW = 1,
    /* The next return address is `operand` above the frame pointer. */
    ORDER_FROM_FP = 3,
    /* Go on at the step with the index `operand`. */
    ORDER_JUMP = 5,
    /* The whole path has matched. */
    ORDER_END = 7,
    /* Move the cursor by `operand`, which no distance can say. */
    ORDER_MOVE = 9,
    /* The frame pointer is at `operand` from the cursor. */
    ORDER_LOAD = 11,
    /* As FRAME_REALIGNED, with the CFA at `operand` and the caller's frame pointer at `slot`. */
    ORDER_REALIGN = 13,
    /* Sets a word that lies among the steps apart from them all. */
    ORDER_NEVER = 15,
};

static inline path_step step_expecting(uintptr_t pc, uint16_t distance)
{
    return (path_step)pc << STEP_DISTANCE_BITS | distance;
}

static inline path_step step_ordering(enum path_order order, int32_t operand, int16_t slot)
{
    return STEP_TOP_BIT | (path_step)(uint32_t)operand << STEP_OPERAND_SHIFT |
           (path_step)order << STEP_DISTANCE_BITS | (uint16_t)slot;
}

static inline uintptr_t step_address(path_step step)
{
    return (uintptr_t)(step >> STEP_DISTANCE_BITS);
}

static inline uintptr_t step_distance(path_step step)
{
    return (uint16_t)step;
}

/* It and the slot are negative, as unsigned numbers wrap, where they lead down. */
static inline uintptr_t step_operand(path_step step)
{
    return (uintptr_t)(int32_t)(step >> STEP_OPERAND_SHIFT);
}

static inline uintptr_t step_slot(path_step step)
{
    return (uintptr_t)(int16_t)step;
}

static inline bool step_is_order(path_step step)
{
    const path_step marks = step_ordering(1, 0, 0);
    return (step & marks) == marks;
}

static inline bool step_orders(path_step step, enum path_order order)
{
    return (step & step_ordering(UINT8_MAX, 0, 0)) == step_ordering(order, 0, 0);
}

/* What a step has for a return address, as a walk takes that. */
static inline uintptr_t step_address_for(uintptr_t pc)
{
    return is_poison(pc) ? (uintptr_t)POISON_ADDRESS : pc;
}

/*
 * Turns a complete stack from the rule walk into steps, innermost first. Returns how many, or 0 if
 * steps cannot express it. `steps` has room for MAX_STEPS_OF_FRAME for each frame.
 *
 * The first address may be in no slot, so the cursor starts at the origin's stack pointer.
 */
uint32_t steps_from_stack(path_step *steps, const struct stack *stack);

#endif
