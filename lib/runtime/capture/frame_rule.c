/* Runs DWARF call-frame instructions, following only the registers that a call path depends on. */
#include "lib/runtime/capture/frame_rule.h"

#include "lib/runtime/capture/frame_expression.h"

enum {
    MAX_REMEMBERED = 8,
    SHORT_OPERAND = 0x3F,
};

/* Section 6.4.2 of DWARF 5. The last three keep an operand in their low six bits. */
enum instruction {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0A,
    CFA_RESTORE_STATE = 0x0B,
    CFA_DEFINE = 0x0C,
    CFA_DEFINE_REGISTER = 0x0D,
    CFA_DEFINE_OFFSET = 0x0E,
    CFA_DEFINE_EXPRESSION = 0x0F,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_SIGNED = 0x11,
    CFA_DEFINE_SIGNED = 0x12,
    CFA_DEFINE_OFFSET_SIGNED = 0x13,
    CFA_AARCH64_NEGATE_SIGNED = 0x2D,
    CFA_GNU_ARGUMENTS_SIZE = 0x2E,
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xC0,
};

enum location {
    SAME,
    UNDEFINED,
    AT_CFA_PLUS,
    AT_FP_PLUS,
    AT_SP_PLUS,
    /* Only for the CFA: as SAME, but from an expression, whose parts cannot be redefined. */
    COMPUTED,
    ELSEWHERE,
};

struct saved {
    enum location location;
    uint64_t offset;
};

struct state {
    /* SAME means cfa_register + cfa.offset. */
    struct saved cfa;
    uint64_t cfa_register;
    struct saved fp;
    struct saved sp;
    struct saved return_address;
};

struct machine {
    const struct frame_program *program;
    uintptr_t address;
    struct state state;
    struct state initial;
    struct state remembered[MAX_REMEMBERED];
    unsigned remembered_count;
    bool is_signed;
    /* Takes the rules of the registers that do not matter here. */
    struct saved ignored;
};

static struct saved *rule_of(struct machine *machine, struct state *state, uint64_t number)
{
    if (number == REGISTER_FP)
        return &state->fp;
    if (number == REGISTER_SP)
        return &state->sp;
    return number == REGISTER_RETURN ? &state->return_address : &machine->ignored;
}

static struct saved read_place(struct byte_reader *reader)
{
    struct frame_expression place = frame_expression_read(reader);
    if (!place.is_known || place.is_dereferenced)
        return (struct saved){ELSEWHERE, 0};
    if (place.base_register == REGISTER_FP)
        return (struct saved){AT_FP_PLUS, place.offset};
    return (struct saved){place.base_register == REGISTER_SP ? AT_SP_PLUS : ELSEWHERE,
                          place.offset};
}

static void read_cfa(struct state *state, struct byte_reader *reader)
{
    struct frame_expression cfa = frame_expression_read(reader);
    state->cfa_register = cfa.base_register;
    state->cfa = (struct saved){cfa.is_dereferenced ? AT_FP_PLUS : COMPUTED, cfa.offset};
    if (!cfa.is_known || (cfa.is_dereferenced && cfa.base_register != REGISTER_FP))
        state->cfa.location = ELSEWHERE;
}

static void set_register(struct machine *machine, unsigned instruction, uint64_t number,
                         struct byte_reader *reader)
{
    struct saved *rule = rule_of(machine, &machine->state, number);
    uint64_t scale = machine->program->data_alignment;
    switch (instruction) {
    case CFA_OFFSET:
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_SIGNED:
        *rule = (struct saved){AT_CFA_PLUS,
                               read_leb128(reader, instruction == CFA_OFFSET_SIGNED) * scale};
        break;
    case CFA_RESTORE:
    case CFA_RESTORE_EXTENDED:
        *rule = *rule_of(machine, &machine->initial, number);
        break;
    case CFA_EXPRESSION:
        *rule = read_place(reader);
        break;
    case CFA_REGISTER:
        *rule = (struct saved){ELSEWHERE, READ_ULEB(reader)};
        break;
    default:
        *rule = (struct saved){instruction == CFA_UNDEFINED ? UNDEFINED : SAME, 0};
        break;
    }
}

static void set_cfa(struct machine *machine, unsigned instruction, struct byte_reader *reader)
{
    struct state *state = &machine->state;
    if (instruction == CFA_DEFINE_EXPRESSION) {
        read_cfa(state, reader);
        return;
    }
    if (instruction == CFA_DEFINE || instruction == CFA_DEFINE_SIGNED)
        state->cfa.location = SAME;
    else if (state->cfa.location != SAME)
        state->cfa.location = ELSEWHERE;

    if (instruction != CFA_DEFINE_OFFSET && instruction != CFA_DEFINE_OFFSET_SIGNED)
        state->cfa_register = READ_ULEB(reader);
    if (instruction == CFA_DEFINE || instruction == CFA_DEFINE_OFFSET)
        state->cfa.offset = READ_ULEB(reader);
    else if (instruction != CFA_DEFINE_REGISTER)
        state->cfa.offset = READ_SLEB(reader) * machine->program->data_alignment;
}

/* False for an instruction that we do not know. */
static bool execute(struct machine *machine, struct byte_reader *reader)
{
    unsigned byte = (unsigned)read_unsigned(reader, 1);
    unsigned instruction = byte > SHORT_OPERAND ? byte & ~(unsigned)SHORT_OPERAND : byte;
    switch (instruction) {
    case CFA_NOP:
        return true;
    /* Stripping an address that has no signature does no harm, so the state does not matter. */
    case CFA_AARCH64_NEGATE_SIGNED:
        machine->is_signed = true;
        return HAS_LINK_REGISTER;
    case CFA_GNU_ARGUMENTS_SIZE:
        READ_ULEB(reader);
        return true;
    case CFA_ADVANCE:
        machine->address += (byte & SHORT_OPERAND) * machine->program->code_alignment;
        return true;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        machine->address += read_unsigned(reader, 1U << (instruction - CFA_ADVANCE_1)) *
                            machine->program->code_alignment;
        return true;
    case CFA_OFFSET:
    case CFA_RESTORE:
        set_register(machine, instruction, byte & SHORT_OPERAND, reader);
        return true;
    case CFA_OFFSET_EXTENDED:
    case CFA_OFFSET_SIGNED:
    case CFA_RESTORE_EXTENDED:
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
    case CFA_REGISTER:
    case CFA_EXPRESSION:
        set_register(machine, instruction, READ_ULEB(reader), reader);
        return true;
    case CFA_DEFINE:
    case CFA_DEFINE_SIGNED:
    case CFA_DEFINE_REGISTER:
    case CFA_DEFINE_OFFSET:
    case CFA_DEFINE_OFFSET_SIGNED:
    case CFA_DEFINE_EXPRESSION:
        set_cfa(machine, instruction, reader);
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->remembered_count == MAX_REMEMBERED)
            return false;
        machine->remembered[machine->remembered_count++] = machine->state;
        return true;
    case CFA_RESTORE_STATE:
        if (machine->remembered_count == 0)
            return false;
        machine->state = machine->remembered[--machine->remembered_count];
        return true;
    default:
        return false;
    }
}

static bool run(struct machine *machine, struct byte_reader reader, uintptr_t target)
{
    while (reader.next < reader.end && machine->address <= target) {
        if (!execute(machine, &reader))
            return false;
    }
    return !reader.failed;
}

/* Below the CFA, or 0 for a register that is not saved. False if it is neither. */
static bool offset_from_cfa(const struct state *state, struct saved saved, int32_t *offset)
{
    enum location beside_cfa = state->cfa_register == REGISTER_FP ? AT_FP_PLUS : AT_SP_PLUS;
    if (saved.location == beside_cfa && state->cfa.location != AT_FP_PLUS)
        saved = (struct saved){AT_CFA_PLUS, saved.offset - state->cfa.offset};
    *offset = (int32_t)saved.offset;
    return saved.location == SAME ||
           (saved.location == AT_CFA_PLUS && *offset < 0 && *offset == (int64_t)saved.offset);
}

/* Fills in the rule's offsets. */
static enum frame_base classify(const struct state *state, struct frame_rule *rule)
{
    if (state->return_address.location == UNDEFINED)
        return FRAME_OUTERMOST;
    rule->cfa_offset = (int32_t)state->cfa.offset;
    if (rule->cfa_offset != (int64_t)state->cfa.offset || state->sp.location != SAME ||
        !offset_from_cfa(state, state->return_address, &rule->return_offset) ||
        (!rule->return_offset && !HAS_LINK_REGISTER))
        return FRAME_UNUSUAL;
    if (state->cfa.location == AT_FP_PLUS) {
        rule->fp_offset = (int16_t)state->fp.offset;
        return state->fp.location == AT_FP_PLUS && rule->fp_offset == (int64_t)state->fp.offset &&
                       rule->return_offset == -(int32_t)sizeof(uintptr_t)
                   ? FRAME_REALIGNED
                   : FRAME_UNUSUAL;
    }
    if (state->cfa.location == ELSEWHERE || !offset_from_cfa(state, state->fp, &rule->fp_offset))
        return FRAME_UNUSUAL;
    if (state->cfa_register == REGISTER_FP)
        return FRAME_FROM_FP;
    return state->cfa_register == REGISTER_SP ? FRAME_FROM_SP : FRAME_UNUSUAL;
}

struct frame_rule frame_rule_at(const struct unwind_table *table, uintptr_t address)
{
    struct frame_program program;
    if (!HAVE_FAST_UNWINDER || !eh_frame_find(table, address, &program) ||
        program.return_register != REGISTER_RETURN)
        return NO_FRAME_RULE;

    struct machine machine = {.program = &program, .address = program.function_start};
    if (!run(&machine, program.common_instructions, address))
        return NO_FRAME_RULE;
    machine.initial = machine.state;
    if (!run(&machine, program.instructions, address))
        return NO_FRAME_RULE;

    struct frame_rule rule = {.is_signed = machine.is_signed};
    rule.base = (uint8_t)classify(&machine.state, &rule);
    return rule;
}
