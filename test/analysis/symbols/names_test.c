/* Demangled names, event names, and numbers for people. */
#include "test/unit/suites.h"

#include "lib/analysis/symbols/symbol_table.h"
#include "lib/analysis/util/demangle.h"
#include "lib/analysis/util/function_name.h"
#include "lib/cli/common/text.h"
#include "lib/common/plugin/event_name.h"
#include "test/analysis/made_run.h"

static struct string_pool names;

START_TEST(symbols_lose_their_mangling_and_parameters)
{
    ck_assert_str_eq(demangle(&names, "_Z4axpyPfi"), "axpy");
    ck_assert_str_eq(demangle(&names, "_ZN7physics6advectIfLi3EEEvPT_"),
                     "physics::advect<float, 3>");
    ck_assert_str_eq(demangle(&names, "__physics_MOD_advance"), "physics::advance");
    ck_assert_str_eq(demangle(&names, "__physics.fluids_MOD_mix"), "physics::fluids::mix");
    ck_assert_str_eq(demangle(&names, "solve_"), "solve_");
    ck_assert_str_eq(demangle(&names, "_Zbroken"), "_Zbroken");
    ck_assert_str_eq(demangle(&names, "i"), "i");
}
END_TEST

START_TEST(overloads_differ_in_their_parameters)
{
    ck_assert_str_eq(demangle_parameters(&names, "_ZN7physics6advectIfLi3EEEvPT_"), "(float*)");
    ck_assert_str_eq(demangle_parameters(&names, "_ZNK4GridclEPFviE"), "(void (*)(int)) const");
    ck_assert_str_eq(demangle_parameters(&names, "_ZZ5solveiENKUlvE_clEv"), "() const");
    ck_assert_str_eq(demangle_parameters(&names, "__physics_MOD_advance"), "");
    ck_assert_ptr_null(parameter_list("Grid::operator()"));
    ck_assert_ptr_null(parameter_list("solve(int)::{lambda()#1}"));
    ck_assert_str_eq(source_name(&names, "(anonymous namespace)::Grid<a<b> >::name[abi:cxx11]"),
                     "Grid::name");
}
END_TEST

START_TEST(a_rust_symbol_keeps_its_path_and_a_damaged_one_its_text)
{
    const char *older = "_ZN25_$LT$mesh..part..Grid$GT$4step17hc7c8dc880e3427cdE.llvm.42";
    ck_assert_str_eq(demangle(&names, symbol_stem(&names, older)), "<mesh::part::Grid>::step");
    ck_assert_str_eq(source_name(&names, "<mesh::Grid<fn() -> u8>>::new::<f32>"),
                     "mesh::Grid::new");
    ck_assert_str_eq(source_name(&names, "<Grid<T> as Step>::step"), "<Grid as Step>::step");
    ck_assert_str_eq(demangle(&names, "_RNvB_1a"), "_RNvB_1a");
}
END_TEST

START_TEST(overloaded_kernels_have_their_own_names)
{
    struct tree tree =
        MADE_TREE({"main@1", "_Z4axpyPf", .count = 1}, {"main@1", "_Z4axpyPd", .count = 2},
                  {"main@1", "axpy", .count = 3}, {"main@1", "_Z4fillPf", .count = 4});
    const char *labels[] = {"axpy(float*)", "axpy(double*)", "axpy [extern \"C\"]", "fill"};
    for (uint32_t i = 0; i < sizeof labels / sizeof *labels; i++) {
        const struct node *node = &tree.nodes.at[tree.leaf_nodes[i + 1]];
        ck_assert_str_eq(node->name, labels[i]);
        ck_assert_ptr_eq(tree.run->leaves.at[i + 1].kernel, node->name);
        ck_assert_uint_eq(table_find(&tree.run->leaves.table, &tree.run->leaves.at[i + 1]), i + 1);
    }
}
END_TEST

START_TEST(text_is_printable_utf8_on_one_line)
{
    ck_assert_str_eq(pool_text(&names, "größe"), "größe");
    ck_assert_str_eq(pool_text(&names, "\xef\xbf\xbe\xef\xbf\xbf"),
                     "\\xef\\xbf\\xbe\\xef\\xbf\\xbf");
    ck_assert_str_eq(pool_text(&names, "a\tb\n\033[2J\xff\xc2\x9b"),
                     "a\\x09b\\x0a\\x1b[2J\\xff\\xc2\\x9b");
}
END_TEST

static const char *event_name(const char *subject)
{
    char name[EVENT_NAME_SIZE];
    event_name_scoped(name, "launches", EVENT_FUNCTION, subject);
    return pool_raw(&names, name);
}

START_TEST(a_changed_event_name_ends_with_a_hash_of_the_original)
{
    ck_assert_str_eq(event_name("solve._omp_fn.0"), "launches.fn.solve._omp_fn.0");
    ck_assert_str_eq(event_name("mesh::sweep"), "launches.fn.mesh__sweep_f26f4a9d");
    ck_assert_str_ne(event_name("f<a>"), event_name("f(a)"));
}
END_TEST

START_TEST(a_long_event_name_is_cut_to_what_papi_takes)
{
    char subject[300] = "";
    const size_t room = MAX_FULL_EVENT_NAME - strlen(SDE_PREFIX "launches.fn.");
    const char *shorter = "";
    for (size_t length = 1; length < sizeof subject; length++) {
        subject[length - 1] = 'k';
        const char *name = event_name(subject);
        ck_assert_uint_le(strlen(SDE_PREFIX) + strlen(name), MAX_FULL_EVENT_NAME);
        ck_assert_int_eq(strcmp(name + strlen("launches.fn."), subject) == 0, length <= room);
        ck_assert_str_ne(name, shorter);
        shorter = name;
    }
}
END_TEST

static void expect_text(struct short_text text, const char *expected)
{
    ck_assert_str_eq(text.text, expected);
}

START_TEST(values_have_three_digits_and_a_unit)
{
    expect_text(human_value(999, CCT_UNIT_NANOSECONDS), "999 ns");
    expect_text(human_value(999960, CCT_UNIT_NANOSECONDS), "1.00 ms");
    expect_text(human_value(INT64_C(86400000000000), CCT_UNIT_NANOSECONDS), "86400 s");
    expect_text(human_value(INT64_C(15) << 29U, CCT_UNIT_BYTES), "7.50 GiB");
    expect_text(human_count(INT64_MIN), "-9,223,372,036,854,775,808");
    expect_text(human_share(1, 100000), "<0.1%");
}
END_TEST

void add_name_tests(TCase *tests)
{
    tcase_add_test(tests, symbols_lose_their_mangling_and_parameters);
    tcase_add_test(tests, overloads_differ_in_their_parameters);
    tcase_add_test(tests, a_rust_symbol_keeps_its_path_and_a_damaged_one_its_text);
    tcase_add_test(tests, overloaded_kernels_have_their_own_names);
    tcase_add_test(tests, text_is_printable_utf8_on_one_line);
    tcase_add_test(tests, a_changed_event_name_ends_with_a_hash_of_the_original);
    tcase_add_test(tests, a_long_event_name_is_cut_to_what_papi_takes);
    tcase_add_test(tests, values_have_three_digits_and_a_unit);
}
