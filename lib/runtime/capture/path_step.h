/*
 * A remembered path is a little program of one-word steps, which checks a stack against it.
 *
 * A run is a stretch of frames of fixed sizes. Its base is the slot of its outermost return
 * address, so its other slots lie at known offsets below that. No load in a run waits for another,
 * one test of the base keeps them all on the stack, and paths that end alike have the same steps.
 */
#ifndef RUNTIME_CAPTURE_PATH_STEP_H
#define RUNTIME_CAPTURE_PATH_STEP_H

#include "cct/format/format.h"
#include "lib/runtime/capture/stack.h"

/*
 * A step is a 48-bit address over a signed 16-bit offset in words. Most expect that return address
 * at that offset from the base. The rest are orders, whose addresses are never on a stack, so that
 * they fail the same test. An order's address is FIRST_ORDER, plus its kind over its operand.
 */
typedef uint64_t path_step;

enum {
    STEP_OFFSET_BITS = 16,
    STEP_ADDRESS_BITS = 48,
    STEP_OPERAND_BITS = 32,
    /* A frame's address, and orders to load the frame pointer, step over, and reach the base. */
    MAX_STEPS_OF_FRAME = 4,
};

/* No address at all on x86-64. On aarch64 it lies far above programs, and far below libraries. */
#define FIRST_ORDER UINT64_C(0xDEA000000000)

/* What a step expects in place of a poison, which has too many bits. */
#define POISON_ADDRESS (FIRST_ORDER - 1)

/* An `operand` is in bytes. */
enum path_order {
    /* The frame pointer is at the step's offset, and the next base is `operand` above it. */
    ORDER_FOLLOW,
    /* The next base is `operand` above the frame pointer. */
    ORDER_FROM_FP,
    /* Go on at the step with the index `operand`. */
    ORDER_JUMP,
    /* The next base is `operand` above this one. */
    ORDER_MOVE,
    /* The frame pointer is at `operand` from the base. */
    ORDER_LOAD,
    /*
     * As FRAME_REALIGNED. The operand's halves are where the CFA and the caller's frame pointer are
     * saved, and the base becomes the slot of the return address.
     */
    ORDER_REALIGN,
    /* The whole path has matched. */
    ORDER_END,
    /* Sets a word that lies among the steps apart from them all. */
    ORDER_NEVER,
    ORDER_COUNT,
};

static inline path_step step_expecting(uint64_t pc, int16_t words)
{
    return pc << STEP_OFFSET_BITS | (uint16_t)words;
}

static inline path_step step_ordering(enum path_order order, int32_t operand, int16_t words)
{
    return step_expecting(FIRST_ORDER + cct_halves(order, (uint32_t)operand), words);
}

static inline uint64_t step_address(path_step step)
{
    return step >> STEP_OFFSET_BITS;
}

/* In bytes. It and an operand are negative, as unsigned numbers wrap, where they lead down. */
static inline uintptr_t step_offset(path_step step)
{
    return (uintptr_t)(int16_t)step * sizeof(uintptr_t);
}

static inline uintptr_t step_operand(path_step step)
{
    return (uintptr_t)(int32_t)step_address(step);
}

/* ORDER_COUNT or more for a step that expects an address. */
static inline unsigned step_order(path_step step)
{
    return (unsigned)((step_address(step) - FIRST_ORDER) >> STEP_OPERAND_BITS);
}

static inline bool step_is_order(path_step step)
{
    return step_order(step) < ORDER_COUNT;
}

/* What a step has for a return address, as a walk takes that. */
static inline uint64_t step_address_for(uintptr_t pc)
{
    return is_poison(pc) ? POISON_ADDRESS : pc;
}

/*
 * Turns a complete stack from the rule walk into steps, innermost first. Returns how many, or 0 if
 * steps cannot express it. `steps` has room for MAX_STEPS_OF_FRAME for each frame.
 *
 * The first address may be in no slot. Its step has the offset of the origin's stack pointer.
 * Stacks that begin with the same addresses begin with the same kinds of step.
 */
uint32_t steps_from_stack(path_step *steps, const struct stack *stack);

#endif
