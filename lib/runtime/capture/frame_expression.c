/* Runs the expression on constants. The one register in it may only be added to. */
#include "lib/runtime/capture/frame_expression.h"

#include "lib/runtime/capture/machine.h"

/* Section 7.7.1 of DWARF 5. The literals and the registers each take 32 numbers. */
enum operation {
    OP_DEREFERENCE = 0x06,
    OP_UNSIGNED_1 = 0x08,
    OP_UNSIGNED_2 = 0x0A,
    OP_UNSIGNED = 0x10,
    OP_SIGNED = 0x11,
    OP_MULTIPLY = 0x1E,
    OP_PLUS = 0x22,
    OP_PLUS_UNSIGNED = 0x23,
    OP_LITERAL = 0x30,
    OP_REGISTER = 0x70,
    OP_ANY_REGISTER = 0x92,
    OP_FAMILY_SIZE = 32,
};

enum {
    MAX_TERMS = 4
};

struct term {
    bool has_register;
    uint64_t constant;
};

struct evaluation {
    struct term terms[MAX_TERMS];
    unsigned count;
    struct frame_expression result;
};

static bool push(struct evaluation *evaluation, struct term term)
{
    if (evaluation->count == MAX_TERMS)
        return false;
    evaluation->terms[evaluation->count++] = term;
    return true;
}

static bool push_constant(struct evaluation *evaluation, uint64_t constant)
{
    return push(evaluation, (struct term){false, constant});
}

/* A thread's vectors keep their length, so that is a constant too. */
static bool push_register(struct evaluation *evaluation, uint64_t number, struct byte_reader *code)
{
    uint64_t offset = READ_SLEB(code);
    if (number == REGISTER_GRANULES)
        return push_constant(evaluation, vector_granules() + offset);
    evaluation->result.base_register = number;
    return push(evaluation, (struct term){true, offset});
}

static bool combine(struct evaluation *evaluation, enum operation operation)
{
    if (evaluation->count < 2)
        return false;
    struct term right = evaluation->terms[--evaluation->count];
    struct term *left = &evaluation->terms[evaluation->count - 1];
    unsigned registers = (unsigned)left->has_register + right.has_register;
    *left = (struct term){registers > 0, operation == OP_PLUS ? left->constant + right.constant
                                                              : left->constant * right.constant};
    return registers <= (operation == OP_PLUS);
}

static bool execute(struct evaluation *evaluation, struct byte_reader *code)
{
    unsigned operation = (unsigned)read_unsigned(code, 1);
    if (operation - OP_LITERAL < OP_FAMILY_SIZE)
        return push_constant(evaluation, operation - OP_LITERAL);
    if (operation - OP_REGISTER < OP_FAMILY_SIZE)
        return push_register(evaluation, operation - OP_REGISTER, code);
    switch (operation) {
    case OP_ANY_REGISTER:
        return push_register(evaluation, READ_ULEB(code), code);
    case OP_UNSIGNED_1:
    case OP_UNSIGNED_2:
        return push_constant(evaluation, read_unsigned(code, operation == OP_UNSIGNED_1 ? 1 : 2));
    case OP_UNSIGNED:
    case OP_SIGNED:
        return push_constant(evaluation, read_leb128(code, operation == OP_SIGNED));
    case OP_PLUS_UNSIGNED:
        return push_constant(evaluation, READ_ULEB(code)) && combine(evaluation, OP_PLUS);
    case OP_PLUS:
    case OP_MULTIPLY:
        return combine(evaluation, operation);
    case OP_DEREFERENCE:
        evaluation->result.is_dereferenced = true;
        return code->next == code->end;
    default:
        return false;
    }
}

struct frame_expression frame_expression_read(struct byte_reader *reader)
{
    struct byte_reader code = read_block(reader, READ_ULEB(reader));
    struct evaluation evaluation = {0};
    while (code.next < code.end && !code.failed) {
        if (!execute(&evaluation, &code))
            return (struct frame_expression){0};
    }
    evaluation.result.is_known =
        !code.failed && evaluation.count == 1 && evaluation.terms[0].has_register;
    evaluation.result.offset = evaluation.terms[0].constant;
    return evaluation.result;
}
