/*
 * A function that makes a call has saved the link register, so the nearest store of that before a
 * return address is in its own prologue. That shows whether the function sets the frame pointer,
 * and how far its caller's stack pointer lies above, which differs from compiler to compiler.
 */
#include "lib/runtime/capture/frame_pointer.h"

#include "lib/runtime/capture/aarch64_code.h"

#if HAVE_FAST_UNWINDER && defined(__aarch64__)
enum {
    /* How far a compiler spreads the instructions of a prologue. */
    PROLOGUE_BYTES = 24 * INSTRUCTION_SIZE,
    REGISTER_MASK = 31,
};

/* A store of one or two whole registers at the stack pointer plus `offset`. */
struct store {
    bool is_store;
    /* The stack pointer moves there. */
    bool moves;
    unsigned first;
    unsigned second;
    int32_t offset;
};

static struct store store_of(uint32_t instruction)
{
    unsigned first = instruction & REGISTER_MASK;
    bool is_vector = instruction >> 26U & 1U;
    /* stp of x or d registers, which may move the stack pointer first */
    if ((instruction & 0xFF4003E0U) == 0xA90003E0U || (instruction & 0xFF4003E0U) == 0x6D0003E0U)
        return (struct store){!is_vector, instruction >> 23U & 1U, first,
                              instruction >> 10U & REGISTER_MASK,
                              instruction_field(instruction, 15, 7) * 8};
    /* str that does */
    if ((instruction & 0xFBE00FE0U) == 0xF8000FE0U)
        return (struct store){!is_vector, true, first, first,
                              instruction_field(instruction, 12, 9)};
    /* str that does not */
    return (struct store){(instruction & 0xFFC003E0U) == 0xF90003E0U, false, first, first, 0};
}

/* Of add and sub with a constant. */
static int32_t constant_of(uint32_t instruction)
{
    return (int32_t)((instruction >> 10U & 0xFFFU) << (instruction >> 22U & 1U) * 12);
}

/* How far it lowers the stack pointer: as a store, or as sub sp, sp, #size. */
static int32_t allocation_of(uint32_t instruction)
{
    struct store store = store_of(instruction);
    if (store.moves)
        return -store.offset;
    return (instruction & 0xFF8003FFU) == 0xD10003FFU ? constant_of(instruction) : 0;
}

/* sub sp, sp, with a register, whose value is not known */
static bool allocates_by_register(uint32_t instruction)
{
    return (instruction & 0xFFE003FFU) == 0xCB2003FFU;
}

/* b and bl; or br, blr and ret; or no instruction at all */
static bool ends_block(uint32_t instruction)
{
    return (instruction & 0x7C000000U) == 0x14000000U ||
           (instruction & 0xFE000000U) == 0xD6000000U || instruction >> 16U == 0;
}

static uintptr_t find_link_store(struct probe *probe, uintptr_t pc)
{
    for (uintptr_t at = pc - INSTRUCTION_SIZE; pc - at < FURTHEST_PROLOGUE;
         at -= INSTRUCTION_SIZE) {
        struct store store = store_of(instruction_at(probe, at));
        if (store.is_store && (store.first == REGISTER_RETURN || store.second == REGISTER_RETURN))
            return store.first == REGISTER_FP ? at : 0;
    }
    return 0;
}

/* Whether add x29, sp, #offset follows the store before the stack pointer moves again. */
static bool sets_frame_pointer(struct probe *probe, uintptr_t store, uintptr_t pc, int32_t offset)
{
    for (uintptr_t at = store + INSTRUCTION_SIZE; at < pc && at - store < PROLOGUE_BYTES;
         at += INSTRUCTION_SIZE) {
        uint32_t instruction = instruction_at(probe, at);
        if ((instruction & 0xFF8003FFU) == 0x910003FDU)
            return constant_of(instruction) == offset;
        if (ends_block(instruction) || allocation_of(instruction))
            return false;
    }
    return false;
}

/* How far the record lies below the caller's stack pointer, or 0 if the code does not tell. */
static int32_t depth_of_record(uintptr_t pc)
{
    struct probe probe = {0};
    uintptr_t at = find_link_store(&probe, pc);
    struct store record = store_of(at ? instruction_at(&probe, at) : 0);
    int32_t offset = record.moves ? 0 : record.offset;
    if (!at || !sets_frame_pointer(&probe, at, pc, offset))
        return 0;
    int32_t depth = -offset;
    uint32_t instruction;
    for (uintptr_t back = 0;
         back < PROLOGUE_BYTES && !ends_block(instruction = instruction_at(&probe, at - back));
         back += INSTRUCTION_SIZE) {
        if (allocates_by_register(instruction))
            return 0;
        depth += allocation_of(instruction);
    }
    return depth >= FRAME_RECORD_SIZE ? depth : 0;
}

struct frame_rule frame_pointer_rule(struct walk *walk, const struct origin *frame)
{
    struct cct_map *known = &walk->sites->with_frame_pointer;
    if (!frame_may_have_record(frame))
        return NO_FRAME_RULE;
    const struct cct_map_value *found = cct_map_find(known, frame->pc, 0);
    if (found)
        return frame_record_rule((int32_t)found->id);
    int32_t depth = depth_of_record(frame->pc);
    if (!depth || !walk_update_code_map(walk) || !frame_record_leads_to_code(walk, frame))
        return NO_FRAME_RULE;
    cct_map_put(known, frame->pc, 0, (struct cct_map_value){.id = (uint32_t)depth});
    return frame_record_rule(depth);
}
#endif
