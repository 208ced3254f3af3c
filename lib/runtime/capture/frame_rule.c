/* Runs DWARF call-frame instructions, following only the registers that a call path depends on. */
#include "lib/runtime/capture/frame_rule.h"

enum {
    REGISTER_FP = 6,
    REGISTER_SP = 7,
    REGISTER_RETURN = 16,
    MAX_REMEMBERED = 8,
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
    CFA_GNU_ARGUMENTS_SIZE = 0x2E,
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xC0,
};

enum {
    SHORT_OPERAND = 0x3F,
    OP_DEREFERENCE = 0x06,
    OP_FP_PLUS = 0x70 + REGISTER_FP,
};

enum location {
    SAME,
    UNDEFINED,
    AT_CFA_PLUS,
    AT_FP_PLUS,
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

/* Understands "frame pointer + offset", followed by a dereference if `dereferenced`. */
static struct saved read_expression(struct byte_reader *reader, bool dereferenced)
{
    struct byte_reader code = read_block(reader, READ_ULEB(reader));
    bool known = read_unsigned(&code, 1) == OP_FP_PLUS;
    uint64_t offset = READ_SLEB(&code);
    if (dereferenced)
        known &= read_unsigned(&code, 1) == OP_DEREFERENCE;
    known &= !code.failed && code.next == code.end;
    return (struct saved){known ? AT_FP_PLUS : ELSEWHERE, offset};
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
        *rule = read_expression(reader, false);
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
        state->cfa = read_expression(reader, true);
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

static enum frame_base classify(const struct state *state)
{
    if (state->return_address.location == UNDEFINED)
        return FRAME_OUTERMOST;
    if (state->return_address.location != AT_CFA_PLUS ||
        state->return_address.offset != -sizeof(uintptr_t) || state->sp.location != SAME)
        return FRAME_UNUSUAL;
    if (state->cfa.location == AT_FP_PLUS)
        return state->fp.location == AT_FP_PLUS ? FRAME_REALIGNED : FRAME_UNUSUAL;

    bool fp_known = state->fp.location == SAME ||
                    (state->fp.location == AT_CFA_PLUS && (int64_t)state->fp.offset < 0);
    if (state->cfa.location != SAME || !fp_known)
        return FRAME_UNUSUAL;
    if (state->cfa_register == REGISTER_FP)
        return FRAME_FROM_FP;
    return state->cfa_register == REGISTER_SP ? FRAME_FROM_SP : FRAME_UNUSUAL;
}

struct frame_rule frame_rule_at(const struct unwind_table *table, uintptr_t address)
{
    const struct frame_rule unusual = {.base = FRAME_UNUSUAL};
    struct frame_program program;
    if (!HAVE_FAST_UNWINDER || !eh_frame_find(table, address, &program) ||
        program.return_register != REGISTER_RETURN)
        return unusual;

    struct machine machine = {.program = &program, .address = program.function_start};
    if (!run(&machine, program.common_instructions, address))
        return unusual;
    machine.initial = machine.state;
    if (!run(&machine, program.instructions, address))
        return unusual;

    struct frame_rule rule = {(int32_t)machine.state.cfa.offset, (int16_t)machine.state.fp.offset,
                              (uint8_t)classify(&machine.state)};
    bool fits = rule.cfa_offset == (int64_t)machine.state.cfa.offset &&
                rule.fp_offset == (int64_t)machine.state.fp.offset;
    return fits ? rule : unusual;
}
