/* Works out once where each word that an unwinder would read lies. */
#include "lib/runtime/capture/path_step.h"

#define WORD ((int64_t)sizeof(uintptr_t))
#define LONGEST_RUN (INT16_MAX * WORD)

/* Places are in bytes from the first slot of the open run. */
struct compiler {
    path_step *next;
    /* The run's first step. Unless it is the path's first, an order that leads to it precedes. */
    path_step *run;
    bool is_first_run;
    int64_t slot;
    /* Where that slot is from the stack pointer of the frame in hand. */
    int64_t slot_offset;
    /* A frame since the last use of the frame pointer has saved it, here. */
    bool fp_is_saved;
    int64_t fp_slot;
    bool failed;
};

static path_step ordering(struct compiler *compiler, enum path_order order, int64_t operand,
                          int64_t offset)
{
    compiler->failed |= operand != (int32_t)operand || offset % WORD != 0;
    return step_ordering(order, (int32_t)operand, (int16_t)(offset / WORD));
}

static void order(struct compiler *compiler, enum path_order order, int64_t operand, int64_t offset)
{
    path_step step = ordering(compiler, order, operand, offset);
    *compiler->next++ = step;
}

static void expect(struct compiler *compiler, uintptr_t pc)
{
    path_step step = step_expecting(step_address_for(pc), (int16_t)(compiler->slot / WORD));
    compiler->failed |= step_address(step) != step_address_for(pc) || step_is_order(step) ||
                        compiler->slot % WORD != 0;
    *compiler->next++ = step;
}

/* The present slot becomes the run's base, and places count from there. */
static void close_run(struct compiler *compiler)
{
    int64_t span = compiler->slot;
    for (path_step *step = compiler->run; step < compiler->next; step++)
        *step = step_expecting(step_address(*step), (int16_t)((int16_t)*step - span / WORD));
    if (!compiler->is_first_run) {
        path_step before = compiler->run[-1];
        compiler->run[-1] =
            ordering(compiler, step_order(before), (int64_t)step_operand(before) + span,
                     (int64_t)step_offset(before));
    }
    compiler->is_first_run = false;
    compiler->fp_slot -= span;
    compiler->slot = 0;
}

static void step_by_sp(struct compiler *compiler, struct frame_rule rule)
{
    int64_t distance = (int64_t)rule.cfa_offset + rule.return_offset - compiler->slot_offset;
    compiler->failed |= distance < 0;
    if (compiler->slot + distance <= LONGEST_RUN) {
        compiler->slot += distance;
        return;
    }
    close_run(compiler);
    order(compiler, ORDER_MOVE, distance, 0);
    compiler->fp_slot -= distance;
    compiler->run = compiler->next;
}

/* Only a frame that needs the frame pointer reads it, from where an inner one has left it. */
static void step_by_fp(struct compiler *compiler, struct frame_rule rule)
{
    close_run(compiler);
    int64_t next_slot = (int64_t)rule.cfa_offset + rule.return_offset;
    /* ORDER_FOLLOW does not keep the pointer, so the frame must have saved the next. */
    bool follows = compiler->fp_is_saved && rule.base == FRAME_FROM_FP && rule.fp_offset &&
                   compiler->fp_slot >= -LONGEST_RUN && compiler->fp_slot <= 0;
    if (compiler->fp_is_saved && !follows)
        order(compiler, ORDER_LOAD, compiler->fp_slot, 0);
    if (rule.base == FRAME_REALIGNED) {
        compiler->failed |= rule.cfa_offset != (int16_t)rule.cfa_offset;
        order(compiler, ORDER_REALIGN,
              (int32_t)((uint32_t)rule.fp_offset << 16U | (uint16_t)rule.cfa_offset), 0);
        order(compiler, ORDER_MOVE, 0, 0);
    } else {
        compiler->failed |= next_slot < 0;
        order(compiler, follows ? ORDER_FOLLOW : ORDER_FROM_FP, next_slot,
              follows ? compiler->fp_slot : 0);
    }
    compiler->fp_is_saved = false;
    compiler->run = compiler->next;
}

static void compile_frame(struct compiler *compiler, const struct site *site)
{
    struct frame_rule rule = site->rule;
    expect(compiler, site->pc);
    if (rule.base == FRAME_FROM_SP) {
        step_by_sp(compiler, rule);
    } else if (rule.base == FRAME_FROM_FP || rule.base == FRAME_REALIGNED) {
        step_by_fp(compiler, rule);
    } else {
        close_run(compiler);
        order(compiler, ORDER_END, 0, 0);
        compiler->failed |= rule.base != FRAME_OUTERMOST;
    }
    compiler->slot_offset = rule.return_offset;
    if (rule.fp_offset && rule.base != FRAME_REALIGNED) {
        /* A lookup trusts that it lies in the frame. */
        compiler->failed |= (int64_t)rule.cfa_offset + rule.fp_offset < 0;
        compiler->fp_is_saved = true;
        compiler->fp_slot = compiler->slot + rule.fp_offset - rule.return_offset;
    }
}

uint32_t steps_from_stack(path_step *steps, const struct stack *stack)
{
    struct compiler compiler = {.next = steps, .run = steps, .is_first_run = true};
    for (uint32_t depth = 0; depth < stack->depth && !compiler.failed; depth++)
        compile_frame(&compiler, &stack->sites[depth]);
    return compiler.failed ? 0 : (uint32_t)(compiler.next - steps);
}
