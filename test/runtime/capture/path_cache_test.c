/* The path cache on made-up stacks: frames too large for a real test, and its bound. */
#include "test/unit/suites.h"

#include "lib/runtime/capture/path_cache.h"

enum {
    WORD = sizeof(uintptr_t),
    MEMORY_WORDS = 1 << 21,
    MAX_DEPTH = 9,
    FIRST_PC = 0x400000,
};

/* An address's remainder says which of these is its rule. */
static const struct frame_rule shapes[] = {
    {.base = FRAME_FROM_SP, .cfa_offset = 16},
    {.base = FRAME_FROM_SP, .cfa_offset = 64, .fp_offset = -24},
    {.base = FRAME_FROM_SP, .cfa_offset = 1 << 20},
    {.base = FRAME_FROM_SP, .cfa_offset = 1 << 18, .fp_offset = -16},
    {.base = FRAME_FROM_FP, .cfa_offset = 16, .fp_offset = -16},
    {.base = FRAME_FROM_FP, .cfa_offset = 48, .fp_offset = -32},
    {.base = FRAME_REALIGNED, .cfa_offset = -8},
};
#define SHAPES (sizeof shapes / sizeof *shapes)

static uintptr_t memory[MEMORY_WORDS];
static struct stack stack;
static struct path_cache cache;
static uint64_t seed;

static void store(uintptr_t address, uintptr_t word)
{
    memory[(address - (uintptr_t)memory) / WORD] = word;
}

/* Does what a call to `site`'s function would. Frames that may vary in size do so at random. */
static void push(struct origin *frame, struct site site)
{
    uintptr_t cfa = frame->sp;
    uintptr_t slack = (uintptr_t)WORD * (8 + random_below(&seed, 16));
    if (site.rule.base == FRAME_REALIGNED) {
        store(cfa - slack, frame->fp);
        frame->fp = cfa - slack;
        store(frame->fp + (uintptr_t)site.rule.cfa_offset, cfa);
    } else if (site.rule.fp_offset) {
        store(cfa + (uintptr_t)site.rule.fp_offset, frame->fp);
        frame->fp = site.rule.base == FRAME_FROM_FP ? cfa - (uintptr_t)site.rule.cfa_offset : 1;
    }
    frame->sp =
        site.rule.base == FRAME_FROM_SP ? cfa - (uintptr_t)site.rule.cfa_offset : frame->fp - slack;
    frame->pc = site.pc;
    store(frame->sp - WORD, site.pc);
}

/* Lays out the stack whose addresses are the digits of `number`, innermost first. */
static struct origin lay_out(uint32_t number, uint32_t radix)
{
    for (stack.depth = 0; number; number /= radix) {
        uint32_t digit = number % radix;
        stack.sites[stack.depth++] =
            (struct site){.pc = FIRST_PC + 1 + digit, .rule = shapes[digit % SHAPES]};
    }
    stack.sites[stack.depth++] = (struct site){.pc = FIRST_PC, .rule.base = FRAME_OUTERMOST};
    struct origin frame = {FIRST_PC, (uintptr_t)(memory + MEMORY_WORDS), 0};
    store(frame.sp - WORD, frame.pc);
    cache.stack_top = frame.sp;
    for (uint32_t depth = stack.depth - 1; depth-- > 0;)
        push(&frame, stack.sites[depth]);
    return frame;
}

/* The context of a path is its number. Says whether the cache knew it. */
static bool visit(uint32_t number, uint32_t radix)
{
    struct origin origin = lay_out(number, radix);
    cct_handle found = path_cache_find(&cache, &origin);
    if (found && found != number)
        ck_abort_msg("path %u was taken for %u", number, found);
    path_step steps[MAX_DEPTH * MAX_STEPS_OF_FRAME];
    if (!found)
        path_cache_add(&cache, steps, steps_from_stack(steps, &stack), number);
    return found;
}

static uint32_t count_known(uint32_t first, uint32_t end, uint32_t radix)
{
    uint32_t known = 0;
    for (uint32_t number = first; number < end; number++)
        known += visit(number, radix);
    return known;
}

START_TEST(every_order_of_frames_is_known_the_second_time)
{
    const uint32_t paths = SHAPES * SHAPES * SHAPES * SHAPES * SHAPES;
    ck_assert_uint_eq(count_known(1, paths, SHAPES), 0);
    ck_assert_uint_eq(count_known(1, paths, SHAPES), paths - 1);
}
END_TEST

START_TEST(a_full_cache_keeps_its_paths_until_the_program_has_moved_on)
{
    const uint32_t radix = 1000;
    const uint32_t end = MAX_CACHED_PATHS + MAX_CACHED_PATHS / 4;
    count_known(1, end, radix);
    ck_assert_uint_eq(count_known(1, end, radix), MAX_CACHED_PATHS + 1);
    ck_assert_uint_le(cache.step_capacity, MAX_CACHED_STEPS);
    uint32_t misses = 0;
    while (!visit(end, radix) && misses < MISSES_BEFORE_RESTART * MAX_CACHED_PATHS)
        misses++;
    ck_assert(visit(end, radix));
    ck_assert(!visit(1, radix));
}
END_TEST

START_TEST(an_address_too_high_for_a_step_is_not_remembered)
{
    path_step steps[MAX_DEPTH * MAX_STEPS_OF_FRAME];
    lay_out(1, SHAPES);
    stack.sites[0].pc = (uintptr_t)1 << STEP_ADDRESS_BITS;
    ck_assert_uint_eq(steps_from_stack(steps, &stack), 0);
}
END_TEST

void add_path_cache_tests(TCase *tests)
{
    tcase_add_test(tests, every_order_of_frames_is_known_the_second_time);
    tcase_add_test(tests, a_full_cache_keeps_its_paths_until_the_program_has_moved_on);
    tcase_add_test(tests, an_address_too_high_for_a_step_is_not_remembered);
}
