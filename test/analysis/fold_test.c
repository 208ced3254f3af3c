/* Folding takes out frames that are not the program's own, and keeps its lines and its totals. */
#include "test/unit/suites.h"

#include "lib/analysis/tree/fold.h"
#include "test/analysis/made_run.h"

#include <stdlib.h>

#define LAUNCH "cudaLaunchKernel;<gpu kernel>;"

/* A line for each node that has launches of its own. */
static const char *folded(struct tree whole, struct folding *folding)
{
    struct tree tree;
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    ck_assert(tree_fold(&tree, &whole, folding));
    int64_t *launches = tree_exclusive(&tree, CCT_M_LAUNCHES);
    for (uint32_t node = 0; node < tree.nodes.count; node++) {
        if (launches[node])
            fprintf(out, "%s %d\n", path_text(&tree, node), (int)launches[node]);
    }
    free(launches);
    fclose(out);
    return text;
}

#define FOLDED(tree, ...) folded(tree, &(struct folding){__VA_ARGS__})
#define NAMED(name) ((struct patterns){.at = {{.text = (name)}}, .count = 1})

static struct tree through_a_framework(void)
{
    return MADE_TREE({"main@1 Kokkos::run@50 std::call@60", "k", .count = 3},
                     {"main@1 RAJA::forall@70", "k", .count = 4},
                     {"main@2 libgomp.so.1!start body@9", "k", .count = 5});
}

START_TEST(a_framework_leaves_the_line_that_called_it_and_equal_paths_join)
{
    ck_assert_str_eq(FOLDED(through_a_framework(), .all = false),
                     "main (a.c:1);" LAUNCH "k 7\n"
                     "main (a.c:2);body (a.c:9);" LAUNCH "k 5\n");
}
END_TEST

START_TEST(all_keeps_every_frame_but_a_hidden_one)
{
    ck_assert_str_eq(FOLDED(through_a_framework(), .all = true, .hide = NAMED("std::call")),
                     "main (a.c:1);Kokkos::run (a.c:50);" LAUNCH "k 3\n"
                     "main (a.c:1);RAJA::forall (a.c:70);" LAUNCH "k 4\n"
                     "main (a.c:2);start;body (a.c:9);" LAUNCH "k 5\n");
}
END_TEST

START_TEST(a_frame_in_focus_stays_and_the_other_paths_values_go_to_the_root)
{
    ck_assert_str_eq(FOLDED(through_a_framework(), .focus = NAMED("RAJA::forall")),
                     " 8\n"
                     "main (a.c:1);RAJA::forall (a.c:70);" LAUNCH "k 4\n");
}
END_TEST

START_TEST(a_routine_library_keeps_only_its_entry_point_which_is_the_programs_call)
{
    struct tree tree;
    struct tree whole =
        MADE_TREE({"main@4 libcublas.so!cublasSgemm libcublas.so!inner", "gemm", .count = 1});
    ck_assert(tree_fold(&tree, &whole, &(struct folding){0}));
    uint32_t kernel = tree.leaf_nodes[1];
    ck_assert_str_eq(path_text(&tree, kernel), "main (a.c:4);cublasSgemm;" LAUNCH "gemm");
    ck_assert_str_eq(path_text(&tree, tree_call_of(&tree, kernel)), "main (a.c:4);cublasSgemm");
}
END_TEST

START_TEST(nvccs_launcher_goes_with_its_stub_and_another_caller_of_a_stub_stays)
{
    struct tree tree = MADE_TREE({"main@1 axpy@20 __device_stub__Z4axpyPf@30", "axpy", .count = 1},
                                 {"main@2 step@21 __device_stub__Z4axpyPf@30", "axpy", .count = 2});
    ck_assert_str_eq(FOLDED(tree, .all = false), "main (a.c:1);" LAUNCH "axpy 1\n"
                                                 "main (a.c:2);step (a.c:21);" LAUNCH "axpy 2\n");
}
END_TEST

START_TEST(without_python_the_names_of_its_binding_layers_are_the_users)
{
    struct tree tree = MADE_TREE({"main@1 _wrap_around@2 fortran_call@3", "k", .count = 1});
    ck_assert_str_eq(FOLDED(tree, .all = false),
                     "main (a.c:1);_wrap_around (a.c:2);fortran_call (a.c:3);" LAUNCH "k 1\n");
}
END_TEST

#define FORWARD "main@4 at::_ops::mm::call@50 at::native::mm@60"
#define NODE "torch::autograd::generated::MmBackward0::apply"

START_TEST(a_backward_node_has_its_name_and_the_forward_line)
{
    struct tree tree = MADE_TREE(
        {FORWARD, "k", .count = 1},
        {FORWARD " <backward> torch::Engine@70 " NODE "@80 at::_ops::mm::call@50", "k", .count = 2},
        {FORWARD " <backward> " NODE "@81 own@9", "k", .count = 3});
    const char *expected = "main (a.c:4);at::_ops::mm::call;" LAUNCH "k 1\n"
                           "main (a.c:4);<backward> (a.c:4);" NODE ";" LAUNCH "k 2\n"
                           "main (a.c:4);<backward> (a.c:4);" NODE ";own (a.c:9);" LAUNCH "k 3\n";
    ck_assert_str_eq(FOLDED(tree, .all = false), expected);
    ck_assert(tree_fold(&tree, &tree, &(struct folding){0}));
    ck_assert_str_eq(FOLDED(tree, .all = true), expected);
}
END_TEST

void add_fold_tests(TCase *tests)
{
    tcase_add_test(tests, a_framework_leaves_the_line_that_called_it_and_equal_paths_join);
    tcase_add_test(tests, all_keeps_every_frame_but_a_hidden_one);
    tcase_add_test(tests, a_frame_in_focus_stays_and_the_other_paths_values_go_to_the_root);
    tcase_add_test(tests, a_routine_library_keeps_only_its_entry_point_which_is_the_programs_call);
    tcase_add_test(tests, a_backward_node_has_its_name_and_the_forward_line);
    tcase_add_test(tests, without_python_the_names_of_its_binding_layers_are_the_users);
    tcase_add_test(tests, nvccs_launcher_goes_with_its_stub_and_another_caller_of_a_stub_stays);
}
