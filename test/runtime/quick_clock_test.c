/* The clock that is worked out from the processor's counter, between two readings of the real one.
 */
#include "test/unit/suites.h"

#include "cct/base/clock.h"
#include "lib/runtime/os/quick_clock.h"

enum {
    /* What a true reading may be off by, and a hundredth of a span for a clock that is steered. */
    TOLERANCE_NS = 500 + QUICK_CLOCK_SPAN_NS / 100,
};

/* Where the kernel does not use the counter, these are all true readings. */
START_TEST(it_keeps_to_the_monotonic_clock_and_never_goes_back)
{
    struct quick_clock clock = {0};
    uint64_t seed = 1;
    uint64_t last_ns = 0;
    quick_clock_start();
    for (uint64_t end_ns = cct_now_ns() + 100 * CCT_NS_PER_MS; last_ns < end_ns;) {
        uint64_t before_ns = cct_now_ns();
        uint64_t ns = quick_clock_ns(&clock);
        uint64_t after_ns = cct_now_ns();
        if (ns < last_ns || ns + TOLERANCE_NS < before_ns || ns > after_ns + TOLERANCE_NS)
            ck_abort_msg("it is %lld ns ahead", (long long)(ns - before_ns));
        last_ns = ns;
        if (random_below(&seed, 20000) == 0)
            cct_sleep_ns(random_below(&seed, 10 * QUICK_CLOCK_SPAN_NS));
    }
}
END_TEST

/* As after a move to another machine. */
START_TEST(a_counter_that_has_jumped_is_not_believed)
{
    const uint64_t jump = UINT64_C(1) << 40U;
    struct quick_clock clock = {.latest = {counter_ticks() + (_i ? jump : -jump), cct_now_ns()},
                                .span = QUICK_CLOCK_SPAN_NS,
                                .rate = UINT64_C(1) << QUICK_CLOCK_RATE_BITS};
    uint64_t before_ns = cct_now_ns();
    uint64_t ns = quick_clock_ns(&clock);
    ck_assert_uint_ge(ns, before_ns);
    ck_assert_uint_le(ns, cct_now_ns());
}
END_TEST

/* As after a sleep, in which the clock stood still. */
START_TEST(a_rate_is_not_taken_from_a_period_with_a_jump)
{
    struct quick_clock clock = {0};
    quick_clock_start();
    for (int period = 0; period < 8; period++) {
        clock.rate_start.ticks -= period == 4 ? UINT64_C(1) << 38U : 0;
        cct_sleep_ns(11 * CCT_NS_PER_MS);
        for (int i = 0; i < 3; i++)
            quick_clock_ns(&clock);
        cct_sleep_ns(CCT_NS_PER_MS);
        uint64_t before_ns = cct_now_ns();
        ck_assert_uint_ge(quick_clock_ns(&clock) + TOLERANCE_NS, before_ns);
    }
}
END_TEST

void add_quick_clock_tests(TCase *tests)
{
    tcase_add_test(tests, it_keeps_to_the_monotonic_clock_and_never_goes_back);
    tcase_add_test(tests, a_rate_is_not_taken_from_a_period_with_a_jump);
    tcase_add_loop_test(tests, a_counter_that_has_jumped_is_not_believed, 0, 2);
}
