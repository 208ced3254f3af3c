/* Which path of a rebuilt program is which of the old one. */
#include "test/unit/suites.h"

#include "lib/analysis/views/matching.h"
#include "test/analysis/made_run.h"

/*
 * For each of the old run's rows, the letter of its match; then the same for the new run's. A `?`
 * follows one that rests on the operation alone, and a `>` one that has moved.
 */
static const char *matched(struct tree old, struct tree new)
{
    static char text[64];
    char letters[sizeof text] = {0};
    char next_letter = 'a';
    char *end = text;
    const struct tree trees[SIDES] = {old, new};
    struct matching matching;
    ck_assert(matching_build(&matching, trees));
    for (enum side side = OLD; side < SIDES; side++) {
        for (uint32_t leaf = 1; leaf < trees[side].run->leaves.count; leaf++) {
            uint32_t id = matching.ends[side][trees[side].leaf_nodes[leaf]].match;
            const struct match *match = &matching.matches.at[id];
            ck_assert_uint_ne(id, 0);
            if (!letters[id])
                letters[id] = next_letter++;
            end += sprintf(end, "%c%s%s", letters[id], match->by_operation ? "?" : "",
                           match->has_moved ? ">" : "");
        }
        *end++ = side == OLD ? ' ' : '\0';
    }
    matching_free(&matching);
    return text;
}

START_TEST(calls_of_one_function_keep_their_order_when_their_lines_and_counts_change)
{
    ck_assert_str_eq(
        matched(MADE_TREE({"main@1 step@9", "k", .count = 1}, {"main@2 step@9", "k", .count = 2}),
                MADE_TREE({"main@6 step@8", "k", .count = 1}, {"main@5 step@8", "k", .count = 2})),
        "ab ba");
}
END_TEST

START_TEST(counts_tell_the_old_calls_from_an_added_one)
{
    ck_assert_str_eq(matched(MADE_TREE({"main@1", "k", .count = 1}, {"main@2", "k", .count = 2}),
                             MADE_TREE({"main@1", "k", .count = 7}, {"main@2", "k", .count = 1},
                                       {"main@3", "k", .count = 2})),
                     "ab cab");
}
END_TEST

START_TEST(a_compilers_numbers_template_arguments_and_outlined_bodies_do_not_count)
{
    ck_assert_str_eq(matched(MADE_TREE({"main@1 f::{lambda#1}::run@2", "k", .count = 1},
                                       {"main@3 pack<int>@4", "k", .count = 2},
                                       {"main@5 main._omp_fn.0@6 h@7", "k", .count = 3}),
                             MADE_TREE({"main@1 f::{lambda#2}::run@2", "k", .count = 4},
                                       {"main@3 pack<long>@4", "k", .count = 5},
                                       {"main@5 h@7", "k", .count = 6})),
                     "abc abc");
}
END_TEST

START_TEST(without_names_the_operation_decides)
{
    ck_assert_str_eq(
        matched(MADE_TREE({"?1 ?2", "first", .count = 1}, {"?1 ?3", "second", .count = 2}),
                MADE_TREE({"?4 ?5", "second", .count = 3}, {"?4 ?6", "first", .count = 4})),
        "a?b? b?a?");
}
END_TEST

START_TEST(a_renamed_function_has_moved_only_if_its_counts_agree)
{
    struct tree old = MADE_TREE({"main@1 before@2", "k", .count = 5, .device_ns = 10});
    ck_assert_str_eq(matched(old, MADE_TREE({"main@1 after@2", "k", .count = 5, .device_ns = 99})),
                     "a> a>");
    ck_assert_str_eq(matched(old, MADE_TREE({"main@1 after@2", "k", .count = 6})), "a b");
    ck_assert_str_eq(matched(old, MADE_TREE({"main@1 before@2", "other", .count = 5})), "a b");
}
END_TEST

void add_matching_tests(TCase *tests)
{
    tcase_add_test(tests,
                   calls_of_one_function_keep_their_order_when_their_lines_and_counts_change);
    tcase_add_test(tests, counts_tell_the_old_calls_from_an_added_one);
    tcase_add_test(tests, a_compilers_numbers_template_arguments_and_outlined_bodies_do_not_count);
    tcase_add_test(tests, without_names_the_operation_decides);
    tcase_add_test(tests, a_renamed_function_has_moved_only_if_its_counts_agree);
}
