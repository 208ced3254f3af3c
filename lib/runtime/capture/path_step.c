/* Works out once where each word that an unwinder would read lies, from the one before it. */
#include "lib/runtime/capture/path_step.h"

struct compiler {
    path_step *next;
    /* Where the cursor is, from the stack pointer of the frame in hand. */
    int64_t cursor_offset;
    /* A frame since the last order has saved the frame pointer, this far from the cursor. */
    bool fp_is_saved;
    int64_t fp_distance;
    bool failed;
};

static void order(struct compiler *compiler, enum path_order order, int64_t operand, int64_t slot)
{
    compiler->failed |= operand != (int32_t)operand || slot != (int16_t)slot;
    *compiler->next++ = step_ordering(order, (int32_t)operand, (int16_t)slot);
}

static void expect_and_move(struct compiler *compiler, uintptr_t pc, int64_t bytes)
{
    bool is_near = bytes == (uint16_t)bytes;
    path_step step = step_expecting(step_address_for(pc), is_near ? (uint16_t)bytes : 0);
    compiler->failed |= step_address(step) != step_address_for(pc) || step_is_order(step);
    *compiler->next++ = step;
    if (!is_near)
        order(compiler, ORDER_MOVE, bytes, 0);
}

/* Only a frame that needs the frame pointer reads it, from where an inner one has left it. */
static void step_by_fp(struct compiler *compiler, struct frame_rule rule)
{
    int64_t slot = compiler->fp_distance;
    int64_t next_address = (int64_t)rule.cfa_offset + rule.return_offset;
    /* ORDER_FOLLOW does not keep the pointer, so the frame must have saved the next. */
    if (compiler->fp_is_saved && rule.base == FRAME_FROM_FP && rule.fp_offset &&
        slot == (int16_t)slot) {
        order(compiler, ORDER_FOLLOW, next_address, slot);
        return;
    }
    if (compiler->fp_is_saved)
        order(compiler, ORDER_LOAD, slot, 0);
    if (rule.base == FRAME_REALIGNED)
        order(compiler, ORDER_REALIGN, rule.cfa_offset, rule.fp_offset);
    else
        order(compiler, ORDER_FROM_FP, next_address, 0);
}

static void compile_frame(struct compiler *compiler, const struct site *site)
{
    struct frame_rule rule = site->rule;
    int64_t bytes = rule.base == FRAME_FROM_SP
                        ? (int64_t)rule.cfa_offset + rule.return_offset - compiler->cursor_offset
                        : 0;
    expect_and_move(compiler, site->pc, bytes);
    compiler->cursor_offset = rule.return_offset;
    compiler->fp_distance -= bytes;
    if (rule.base == FRAME_FROM_FP || rule.base == FRAME_REALIGNED) {
        step_by_fp(compiler, rule);
        compiler->fp_is_saved = false;
    } else if (rule.base != FRAME_FROM_SP) {
        order(compiler, ORDER_END, 0, 0);
        compiler->failed |= rule.base != FRAME_OUTERMOST;
    }
    if (rule.fp_offset && rule.base != FRAME_REALIGNED) {
        compiler->fp_is_saved = true;
        compiler->fp_distance = (int64_t)rule.fp_offset - rule.return_offset;
    }
}

uint32_t steps_from_stack(path_step *steps, const struct stack *stack)
{
    struct compiler compiler = {.next = steps};
    for (uint32_t depth = 0; depth < stack->depth; depth++)
        compile_frame(&compiler, &stack->sites[depth]);
    return compiler.failed ? 0 : (uint32_t)(compiler.next - steps);
}
