/* Works out once where each word that an unwinder would read lies, from the one before it. */
#include "lib/runtime/capture/path_step.h"

#define WORD ((int64_t)sizeof(uintptr_t))

struct compiler {
    path_step *next;
    /* A frame since the last order has saved the frame pointer, this far from the cursor. */
    bool fp_is_saved;
    int64_t fp_distance;
    bool failed;
};

static void order(struct compiler *compiler, enum path_order order, int64_t operand, int16_t slot)
{
    compiler->failed |= operand != (int32_t)operand;
    *compiler->next++ = step_ordering(order, (int32_t)operand, slot);
}

static void expect_and_move(struct compiler *compiler, uintptr_t pc, int64_t bytes)
{
    bool is_near = bytes == (int16_t)(bytes / WORD) * WORD;
    compiler->failed |= (uint64_t)pc >> STEP_ADDRESS_BITS != 0;
    *compiler->next++ = step_expecting(pc, (int16_t)(is_near ? bytes / WORD : 0));
    if (!is_near)
        order(compiler, ORDER_MOVE, bytes, 0);
}

/* Only a frame that needs the frame pointer reads it, from where an inner one has left it. */
static void step_by_fp(struct compiler *compiler, uintptr_t pc, struct frame_rule rule)
{
    expect_and_move(compiler, pc, compiler->fp_is_saved ? compiler->fp_distance : 0);
    if (rule.base != FRAME_REALIGNED) {
        order(compiler, compiler->fp_is_saved ? ORDER_FOLLOW : ORDER_FROM_FP,
              rule.cfa_offset - WORD, 0);
        return;
    }
    if (compiler->fp_is_saved)
        order(compiler, ORDER_LOAD, 0, 0);
    order(compiler, ORDER_REALIGN, rule.cfa_offset, rule.fp_offset);
}

static void compile_frame(struct compiler *compiler, const struct site *site)
{
    struct frame_rule rule = site->rule;
    if (rule.base == FRAME_OUTERMOST) {
        if (is_poison(site->pc))
            order(compiler, ORDER_POISON, 0, 0);
        else
            expect_and_move(compiler, site->pc, 0);
        order(compiler, ORDER_END, 0, 0);
    } else if (rule.base == FRAME_FROM_SP) {
        expect_and_move(compiler, site->pc, rule.cfa_offset);
        compiler->fp_distance -= rule.cfa_offset;
    } else {
        step_by_fp(compiler, site->pc, rule);
        compiler->fp_is_saved = false;
    }
    if (rule.fp_offset && rule.base != FRAME_REALIGNED) {
        compiler->fp_is_saved = true;
        compiler->fp_distance = rule.fp_offset + WORD;
    }
}

uint32_t steps_from_stack(path_step *steps, const struct stack *stack)
{
    struct compiler compiler = {.next = steps};
    for (uint32_t depth = 0; depth < stack->depth; depth++)
        compile_frame(&compiler, &stack->sites[depth]);
    return compiler.failed ? 0 : (uint32_t)(compiler.next - steps);
}
