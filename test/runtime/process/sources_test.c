/* Every source in the table is asked, however many there are. */
#include "test/unit/suites.h"

#include "lib/runtime/process/sources.h"

#include <string.h>

static char calls[64];

#define NOTING(name, letter)                                                                       \
    static void name(void)                                                                         \
    {                                                                                              \
        calls[strlen(calls)] = letter;                                                             \
    }

NOTING(flush_a, 'a')
NOTING(flush_b, 'b')
NOTING(force_b, 'B')
NOTING(flush_c, 'c')
NOTING(flush_d, 'd')
NOTING(flush_e, 'e')
NOTING(force_e, 'E')
NOTING(flush_f, 'f')

static bool is_in_call;

static bool may_need_this_thread(void)
{
    return is_in_call;
}

static const struct source *const table[] = {
    &(const struct source){.flush = flush_a},
    &(const struct source){.flush = flush_b, .force = force_b},
    &(const struct source){0},
    &(const struct source){.flush = flush_c},
    &(const struct source){.flush = flush_d},
    &(const struct source){
        .flush = flush_e, .force = force_e, .may_need_this_thread = may_need_this_thread},
    &(const struct source){.flush = flush_f},
    NULL,
};

START_TEST(no_source_replaces_another)
{
    sources_install(table);
    sources_flush();
    ck_assert_str_eq(calls, "abcdef");
}
END_TEST

START_TEST(an_ending_forces_those_that_withhold_times)
{
    sources_install(table);
    sources_flush_for_good();
    ck_assert_str_eq(calls, "BEacdf");
    ck_assert(!sources_may_need_this_thread());
    is_in_call = true;
    ck_assert(sources_may_need_this_thread());
}
END_TEST

void add_source_tests(TCase *tests)
{
    tcase_add_test(tests, no_source_replaces_another);
    tcase_add_test(tests, an_ending_forces_those_that_withhold_times);
}
