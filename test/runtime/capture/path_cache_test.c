/* The path cache on made-up stacks: frames and addresses that no real test has, and its bounds. */
#include "test/unit/suites.h"

#include "lib/runtime/capture/path_cache.h"

#include <sys/mman.h>

enum {
    WORD = sizeof(uintptr_t),
    MEMORY_SIZE = 16 << 20,
    GUARD_SIZE = 4 << 20,
    MAX_DEPTH = 9,
    INSTRUCTION_SIZE = 4,
};

/* An address's remainder says which of these is its rule. The last two are as on aarch64. */
static const struct frame_rule shapes[] = {
    {16, 0, -8, .base = FRAME_FROM_SP},          {64, -24, -8, .base = FRAME_FROM_SP},
    {1 << 20, 0, -8, .base = FRAME_FROM_SP},     {1 << 18, -16, -8, .base = FRAME_FROM_SP},
    {16, -16, -8, .base = FRAME_FROM_FP},        {48, -32, -8, .base = FRAME_FROM_FP},
    {-8, 0, -8, .base = FRAME_REALIGNED},        {40000, -40000, -39992, .base = FRAME_FROM_SP},
    {4800, -4800, -4792, .base = FRAME_FROM_FP},
};
#define SHAPES (sizeof shapes / sizeof *shapes)

/* Where Linux puts a program, and its libraries on x86-64 and on aarch64. */
static const uintptr_t code_starts[] = {0x400000, 0x7FFF00000000, 0xFFFF00000000};

static uintptr_t first_pc = 0x400000;
static uintptr_t memory_end;
static struct stack stack;
static struct path_cache cache;
static uint64_t seed;

/* The words that were stored for the latest stack. */
static uintptr_t *stored[4 * MAX_DEPTH];
static uint32_t stored_count;

static void store(uintptr_t address, uintptr_t word)
{
    *(stored[stored_count++] = (uintptr_t *)address) = word;
}

/* Does what a call to `site`'s function would. Frames that may vary in size do so at random. */
static void push(struct origin *frame, struct site site)
{
    uintptr_t cfa = frame->sp;
    uintptr_t slack = (uintptr_t)WORD * (8 + random_below(&seed, 16));
    store(cfa + (uintptr_t)site.rule.return_offset, frame->pc);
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
}

/* Nothing around the stack can be read. */
static void map_memory(void)
{
    char *pages =
        mmap(NULL, MEMORY_SIZE + 2 * GUARD_SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(pages + GUARD_SIZE, MEMORY_SIZE, PROT_READ | PROT_WRITE), 0);
    memory_end = (uintptr_t)pages + GUARD_SIZE + MEMORY_SIZE;
}

static uintptr_t pc_of(uint32_t digit)
{
    return first_pc + (uintptr_t)INSTRUCTION_SIZE * (1 + digit);
}

/* Lays out the stack whose addresses are the digits of `number`, innermost first. */
static struct origin lay_out(uint32_t number, uint32_t radix)
{
    if (!memory_end)
        map_memory();
    for (stack.depth = 0; number; number /= radix) {
        uint32_t digit = number % radix;
        stack.sites[stack.depth++] =
            (struct site){.pc = pc_of(digit), .rule = shapes[digit % SHAPES]};
    }
    stack.sites[stack.depth++] = (struct site){.pc = first_pc, .rule.base = FRAME_OUTERMOST};
    struct origin frame = {first_pc, memory_end, 0};
    stored_count = 0;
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
    first_pc = code_starts[_i];
    ck_assert_uint_eq(count_known(1, paths, SHAPES), 0);
    ck_assert_uint_eq(count_known(1, paths, SHAPES), paths - 1);
}
END_TEST

/* The worst damage looks right: another path's return address, or a pointer near the stack's end.
 */
START_TEST(no_damage_leads_a_lookup_off_the_stack)
{
    const uint32_t paths = SHAPES * SHAPES * SHAPES * SHAPES;
    count_known(1, paths, SHAPES);
    uint32_t unknown = 0;
    const uint32_t trials = 100000;
    for (uint32_t trial = 0; trial < trials; trial++) {
        struct origin origin = lay_out(1 + random_below(&seed, paths - 1), SHAPES);
        uintptr_t *word = trial % 8 ? stored[random_below(&seed, stored_count)] : &origin.fp;
        const uintptr_t damage[] = {pc_of(random_below(&seed, SHAPES)),
                                    memory_end + 64 - random_below(&seed, 8192),
                                    *word + random_below(&seed, 1 << 21), random_next(&seed)};
        *word = damage[random_below(&seed, 4)];
        unknown += !path_cache_find(&cache, &origin);
    }
    ck_assert_uint_gt(unknown, trials / 3);
    ck_assert_uint_eq(count_known(1, paths, SHAPES), paths - 1);
}
END_TEST

START_TEST(a_stack_that_has_given_way_to_a_smaller_one_is_not_read)
{
    const uint32_t through_fp = 4 * SHAPES + 1;
    const uintptr_t lost = 65536;
    visit(through_fp, SHAPES);
    for (uintptr_t end = memory_end - lost; memory_end > end; memory_end -= 2048)
        ck_assert(visit(through_fp, SHAPES));
    ck_assert_int_eq(mprotect((void *)memory_end, lost, PROT_NONE), 0);
    struct origin origin = lay_out(through_fp, SHAPES);
    for (uintptr_t *word = (uintptr_t *)origin.sp; word < (uintptr_t *)memory_end; word++)
        *word = *word > origin.sp && *word < memory_end ? memory_end + 64 : *word;
    ck_assert_uint_eq(path_cache_find(&cache, &origin), 0);
}
END_TEST

START_TEST(paths_that_end_alike_share_their_steps)
{
    enum {
        DEPTH = 100,
        PATHS = 1000
    };
    path_step steps[DEPTH * MAX_STEPS_OF_FRAME];
    stack.depth = DEPTH;
    for (uint32_t path = 0; path < PATHS; path++) {
        for (uint32_t i = 0; i < DEPTH; i++) {
            uint32_t most = i == 0 ? PATHS : i < DEPTH - 8 ? 3 : i < DEPTH - 4;
            uint32_t variant = path < most ? path : most;
            stack.sites[i] = (struct site){.pc = pc_of(variant * DEPTH + i), .rule = shapes[0]};
        }
        /* The second path leaves the first only a few frames before its end. */
        for (uint32_t i = 0; path == 1 && i < DEPTH - 8; i++)
            stack.sites[i].pc = pc_of(i);
        stack.sites[DEPTH - 1].rule.base = FRAME_OUTERMOST;
        path_cache_add(&cache, steps, steps_from_stack(steps, &stack), path + 1);
    }
    ck_assert_uint_eq(cache.branch_count, PATHS - 1);
    ck_assert_uint_lt(cache.step_count, 5 * PATHS);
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

START_TEST(an_address_that_no_step_can_expect_is_not_remembered)
{
    const uintptr_t addresses[] = {(uintptr_t)1 << STEP_ADDRESS_BITS,
                                   FIRST_ORDER + INSTRUCTION_SIZE};
    path_step steps[MAX_DEPTH * MAX_STEPS_OF_FRAME];
    lay_out(1, SHAPES);
    stack.sites[0].pc = addresses[_i];
    ck_assert_uint_eq(steps_from_stack(steps, &stack), 0);
}
END_TEST

void add_path_cache_tests(TCase *tests)
{
    tcase_add_loop_test(tests, every_order_of_frames_is_known_the_second_time, 0, 3);
    tcase_add_test(tests, no_damage_leads_a_lookup_off_the_stack);
    tcase_add_test(tests, a_stack_that_has_given_way_to_a_smaller_one_is_not_read);
    tcase_add_test(tests, paths_that_end_alike_share_their_steps);
    tcase_add_test(tests, a_full_cache_keeps_its_paths_until_the_program_has_moved_on);
    tcase_add_loop_test(tests, an_address_that_no_step_can_expect_is_not_remembered, 0, 2);
}
