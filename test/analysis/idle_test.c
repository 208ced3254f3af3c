/* The words for each way in which the two sides of a gap can be related, and the advice on gaps. */
#include "test/unit/suites.h"

#include "lib/analysis/tree/fold.h"
#include "lib/analysis/views/advice.h"
#include "lib/analysis/views/idle_words.h"
#include "test/analysis/made_run.h"

enum {
    MANY_LINES = 32
};

#define MS 1000000L
#define LAUNCH(path, ...)                                                                          \
    {                                                                                              \
        path, "k", 1, .device_ns = MS, .gaps = { __VA_ARGS__ }                                     \
    }
#define PAIR(before, after)                                                                        \
    {                                                                                              \
        LAUNCH(before, 0), LAUNCH(after, 1, 5, 8 * MS, 8 * MS, 0)                                  \
    }

static const struct {
    struct work work[3];
    const char *sentence;
} cases[] = {
    {PAIR("main@1 step@143 put@7", "main@1 step@150 put@7"),
     "in step, between a.c:143 and a.c:150; 5 gaps, host late"},
    {PAIR("main@1 step@143", "main@2 step@150"),
     "in main, between a.c:1 and a.c:2; 5 gaps, host late"},
    {PAIR("main@1 step@150", "main@1 step@143"),
     "in step, between a.c:150 and the next pass of a.c:143; 5 gaps, host late"},
    {{LAUNCH("main@1 step@9", 1, 1, 8 * MS, 0, 0)},
     "in step, between one operation of a.c:9 and the next; 1 gap, queued"},
    {PAIR("main@1 step@3 Kokkos::parallel_for@70", "main@1 step@4 Kokkos::parallel_for@70"),
     "in step, between a.c:3 and a.c:4; 5 gaps, host late"},
    {PAIR("main step fetch", "main step send"),
     "in step, between its calls of fetch and send; 5 gaps, host late"},
    {PAIR("main ?16", "main ?32"), "in main, between its calls of ?16 and ?32; 5 gaps, host late"},
    {PAIR("load@1", "main@2 step@3"), "between a.c:1 in load and a.c:3 in step; 5 gaps, host late"},
    {PAIR("work@1", "<thread> work@2"),
     "between a.c:1 in work and a.c:2 in work, on another thread; 5 gaps, host late"},
    {PAIR("main@1 net@5", "main@1 net@5 <backward>"),
     "in net, between a.c:5 and a.c:5 (backward); 5 gaps, host late"},
    {{LAUNCH("main@1", 0), LAUNCH("<unattributed>", 1, 2, 8 * MS, 0, 0)},
     "between a.c:1 in main and <unattributed>; 2 gaps, no call known"},
    {{LAUNCH("main@1", 0, 2, 8 * MS, 6 * MS, 0)},
     "before a.c:1 in main, after an operation that was not kept; 2 gaps, 75% host late"},
};

static struct tree folded(struct tree tree)
{
    ck_assert(tree_fold(&tree, &tree, &(struct folding){0}));
    return tree;
}

static struct idle idle_of(const struct tree *tree, uint32_t causes)
{
    struct idle idle;
    ck_assert(idle_build(&idle, tree));
    ck_assert_uint_eq(idle.causes.count - 1, causes);
    return idle;
}

static struct advice advice_on(const struct tree *tree, uint32_t findings)
{
    struct advice advice;
    struct cct_error error;
    ck_assert(advice_build(&advice, (struct run *)tree->run, tree, &error));
    ck_assert_uint_eq(advice.count - 1, findings);
    return advice;
}

START_TEST(a_cause_names_where_the_paths_part)
{
    struct tree tree = folded(made_tree(cases[_i].work, FINISHED));
    struct idle idle = idle_of(&tree, 1);
    ck_assert_str_eq(idle_sentence((struct run *)tree.run, &idle.causes.at[1]), cases[_i].sentence);
}
END_TEST

START_TEST(two_lines_add_up_over_their_callers_and_leave_compiling_out)
{
    struct tree tree = folded(MADE_TREE(
        LAUNCH("main@1 step@3", 0), LAUNCH("main@1 step@4", 1, 1, 10 * MS, 9 * MS, 7 * MS),
        LAUNCH("main@2 step@3", 2, 1, 6 * MS, 0, 0), LAUNCH("main@2 step@4", 3, 2, 5 * MS, MS, 0)));
    struct idle idle = idle_of(&tree, 2);
    const struct idle_cause *cause = &idle.causes.at[1];
    ck_assert_int_eq(cause->ns, 8 * MS);
    ck_assert_int_eq(cause->host_late_ns, 3 * MS);
    ck_assert_int_eq(cause->gaps, 3);
    ck_assert_str_eq(path_text(&tree, cause->parting_node),
                     "main (a.c:2);step (a.c:4);cudaLaunchKernel");
    struct time_budget expected = {25 * MS, 4 * MS, 3 * MS, 11 * MS, .compile_ns = 7 * MS};
    ck_assert_mem_eq(&idle.budget, &expected, sizeof expected);
}
END_TEST

START_TEST(findings_share_no_idle_time_and_small_ones_are_minor)
{
    struct tree tree =
        folded(MADE_TREE(LAUNCH("main@1", 0), LAUNCH("main@2", 1, 1, 70 * MS, 70 * MS, 20 * MS),
                         LAUNCH("main@3", 2, 1, 25 * MS, 0, 0), LAUNCH("main@4", 3, 1, MS, 0, 0),
                         {"main@5", .kind = CCT_COPY_H2D, .count = 100, .bytes = 8}));
    struct advice advice = advice_on(&tree, 4);
    static const char *const rules[] = {"idle_host_late", "idle_queued", "compiling",
                                        "tiny_copies"};
    static const int64_t stakes[] = {50 * MS, 25 * MS, 20 * MS, MS / 10};
    for (int i = 0; i < 4; i++) {
        ck_assert_str_eq(advice.at[i + 1].rule, rules[i]);
        ck_assert_int_eq(advice.at[i + 1].ns, stakes[i]);
        ck_assert_int_eq(advice.at[i + 1].is_minor, i == 3);
    }
}
END_TEST

START_TEST(idle_time_that_is_spread_thin_still_has_a_finding)
{
    struct work work[MANY_LINES + 1] = {0};
    char paths[MANY_LINES][sizeof "main@-2147483648"];
    for (uint32_t i = 0; i < MANY_LINES; i++) {
        snprintf(paths[i], sizeof paths[i], "main@%u", i + 1);
        work[i] = (struct work)LAUNCH(paths[i], i, 1, 70 * MS + i, 70 * MS, 0);
    }
    struct tree tree = folded(made_tree(work, FINISHED));
    ck_assert_str_eq(advice_on(&tree, 1).at[1].evidence,
                     "3.1% idle: in main, between a.c:31 and a.c:32; 1 gap, host late");
}
END_TEST

START_TEST(a_busy_run_has_no_finding_about_idle_time)
{
    struct tree tree = folded(MADE_TREE(LAUNCH("main@1", 1, 1, MS / 20, MS / 20, 0)));
    idle_of(&tree, 1);
    advice_on(&tree, 0);
}
END_TEST

void add_idle_tests(TCase *tests)
{
    tcase_add_loop_test(tests, a_cause_names_where_the_paths_part, 0, sizeof cases / sizeof *cases);
    tcase_add_test(tests, two_lines_add_up_over_their_callers_and_leave_compiling_out);
    tcase_add_test(tests, findings_share_no_idle_time_and_small_ones_are_minor);
    tcase_add_test(tests, idle_time_that_is_spread_thin_still_has_a_finding);
    tcase_add_test(tests, a_busy_run_has_no_finding_about_idle_time);
}
