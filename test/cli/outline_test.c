/* The lines of a screen go to large branches first, in seeded random trees and in made ones. */
#include "test/unit/suites.h"

#include "lib/cli/report/common/outline.h"
#include "test/analysis/made_run.h"

#include <stdlib.h>
#include <string.h>

enum {
    SEEDS = 150,
    MAX_PATHS = 90,
    LONGEST_CHAIN = 20,
    /* Twenty large branches, where they part, and a line of colder ones under each of those. */
    ROOM_FOR_ALL_LARGE = 80,
};

struct screen {
    struct tree tree;
    struct branches branches;
    struct outline outline;
};

static void show(struct screen *screen, uint32_t lines)
{
    outline_free(&screen->outline);
    branches_free(&screen->branches);
    struct branches_request request = {.tree = &screen->tree, .metric = CCT_M_DEVICE_NS};
    ck_assert(branches_build(&screen->branches, request));
    ck_assert(outline_build(&screen->outline, &screen->branches, lines));
}

/* Each path leaves an earlier one at some frame, and goes on through a chain of its own. */
static char *random_path(uint64_t *seed, const struct work *earlier, uint32_t count)
{
    char *path;
    size_t size;
    FILE *out = open_memstream(&path, &size);
    const char *trunk = count ? earlier[random_below(seed, count)].path : "main@1";
    size_t length = random_below(seed, (uint32_t)strlen(trunk));
    fprintf(out, "%.*s", (int)(length + strcspn(trunk + length, " ")), trunk);
    for (uint32_t i = 1 + random_below(seed, LONGEST_CHAIN); i > 0; i--) {
        uint32_t sort = random_below(seed, 4);
        uint32_t number = count * (LONGEST_CHAIN + 1) + i;
        fprintf(out, " %s%u%s", sort == 0 ? "?" : "f", number, sort > 1 ? "@7" : "");
    }
    fclose(out);
    return path;
}

/* The times lie between equal ones and ones that differ a millionfold, and some paths only wait. */
static struct tree random_tree(uint64_t *seed)
{
    struct work list[MAX_PATHS + 1] = {0};
    uint32_t count = 1 + random_below(seed, MAX_PATHS);
    uint32_t spread = 1 + random_below(seed, 20);
    for (uint32_t i = 0; i < count; i++) {
        bool waits = i > 0 && random_below(seed, 5) == 0;
        list[i] = (struct work){random_path(seed, list, i), waits ? NULL : "k", 1,
                                waits ? CCT_SYNC : CCT_KERNEL,
                                .device_ns = 1ULL << random_below(seed, spread)};
    }
    struct tree tree = made_tree(list, FINISHED);
    for (uint32_t i = 0; i < count; i++)
        free((char *)list[i].path);
    return tree;
}

static bool is_large(const struct screen *screen, int64_t value)
{
    return (double)value >= LARGE_SHARE * (double)screen->branches.values[0];
}

/* A large branch is one of two or more large children. An only one may go on in a chain. */
static uint32_t hidden_large_branches(const struct screen *screen)
{
    const struct tree *tree = &screen->tree;
    const int64_t *values = screen->branches.values;
    const outline_lines *lines = &screen->outline.lines;
    uint32_t *large_children = calloc(tree->nodes.count, sizeof *large_children);
    bool *is_shown = calloc(tree->nodes.count, sizeof *is_shown);
    uint32_t hidden = 0;
    for (uint32_t i = 1; i < lines->count; i++) {
        const struct outline_line *line = &lines->at[i];
        const struct node *node = &tree->nodes.at[line->node];
        is_shown[line->node] = !line->is_folded;
        is_shown[node->parent] |= node->kind == NODE_KERNEL && !line->is_folded;
        hidden += line->is_folded && is_large(screen, values[line->node]);
    }
    for (uint32_t node = 1; node < tree->nodes.count; node++)
        large_children[tree->nodes.at[node].parent] += is_large(screen, values[node]);
    for (uint32_t node = 1; node < tree->nodes.count; node++)
        hidden += is_large(screen, values[node]) &&
                  large_children[tree->nodes.at[node].parent] > 1 && !is_shown[node];
    free(large_children);
    free(is_shown);
    return hidden;
}

static void check_screen(struct screen *screen, uint32_t room)
{
    show(screen, room);
    const outline_lines *lines = &screen->outline.lines;
    uint32_t chain_frames = 0;
    for (uint32_t i = 1; i < lines->count; i++) {
        const struct outline_line *line = &lines->at[i];
        chain_frames += !line->opens;
        ck_assert_int_gt(screen->branches.values[line->node], 0);
        ck_assert(!line->is_folded || line->repeats > 1);
    }
    ck_assert_uint_ge(lines->count, 2);
    ck_assert_uint_le(lines->count - 1, room);
    if (chain_frames > 0 || room >= ROOM_FOR_ALL_LARGE)
        ck_assert_uint_eq(hidden_large_branches(screen), 0);
}

START_TEST(no_large_branch_is_hidden_while_a_chain_has_frames)
{
    static const uint32_t rooms[] = {2, 6, 11, 20, 36, ROOM_FOR_ALL_LARGE};
    uint64_t seed = (uint64_t)_i << 32U;
    struct screen screen = {.tree = random_tree(&seed)};
    struct screen callers = {0};
    ck_assert(tree_of_callers(&callers.tree, &screen.tree));
    for (size_t i = 0; i < sizeof rooms / sizeof *rooms; i++) {
        check_screen(&screen, rooms[i]);
        check_screen(&callers, rooms[i]);
    }
}
END_TEST

/* The names of the lines, with a star for each gap. */
static const char *names_on(struct tree tree, uint32_t room)
{
    struct screen screen = {.tree = tree};
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    show(&screen, room);
    for (uint32_t i = 1; i < screen.outline.lines.count; i++) {
        const struct outline_line *line = &screen.outline.lines.at[i];
        fprintf(out, "%s%s%s ", line->follows_gap ? "*" : "",
                line->is_folded ? "colder" : tree.nodes.at[line->node].name,
                line->end || line->hidden_branches ? "*" : "");
    }
    fclose(out);
    return text;
}

START_TEST(a_shortened_chain_keeps_its_ends_and_the_programs_own_lines)
{
    struct tree tree =
        MADE_TREE({"main@1 solve@2 step@3 entry inner deepest", "k", 1, .device_ns = 5});
    ck_assert_str_eq(names_on(tree, 2), "main *entry* ");
    ck_assert_str_eq(names_on(tree, 3), "main *entry *k ");
    ck_assert_str_eq(names_on(tree, 5), "main solve step entry *k ");
    ck_assert_str_eq(names_on(tree, 7), "main solve step entry inner deepest *k ");
    struct tree callers;
    ck_assert(tree_of_callers(&callers, &tree));
    ck_assert_str_eq(names_on(callers, 3), "k *step *main ");
}
END_TEST

START_TEST(small_side_branches_give_way_to_a_fork_below_them)
{
    struct tree tree =
        MADE_TREE({"a b c d e left", "k", 1, .device_ns = 50000},
                  {"a b c d e right", "k", 1, .device_ns = 40000}, {"a x", "k", 1, .device_ns = 1},
                  {"a b x", "k", 1, .device_ns = 1}, {"a b c x", "k", 1, .device_ns = 1},
                  {"a b c d x", "k", 1, .device_ns = 1});
    ck_assert_str_eq(names_on(tree, 6), "a *e left *k right *k ");
}
END_TEST

START_TEST(only_a_small_tree_spends_lines_on_what_cannot_matter)
{
    struct work list[MAX_PATHS + 1] = {{"main hot", "k", 1, .device_ns = 9000},
                                       {"main warm", "k", 1, .device_ns = 900},
                                       {"main tiny", "k", 1, .device_ns = 2},
                                       {"main least", "k", 1, .device_ns = 1}};
    ck_assert_str_eq(names_on(made_tree(list, FINISHED), ROOM_FOR_ALL_LARGE),
                     "main hot cudaLaunchKernel k warm cudaLaunchKernel k tiny cudaLaunchKernel k "
                     "least cudaLaunchKernel k ");
    char paths[MAX_PATHS][sizeof "main f4294967295"];
    for (uint32_t i = 4; i < MAX_PATHS; i++) {
        snprintf(paths[i], sizeof paths[i], "main f%u", i);
        list[i] = (struct work){paths[i], "k", 1, .device_ns = 1};
    }
    ck_assert_str_eq(names_on(made_tree(list, FINISHED), ROOM_FOR_ALL_LARGE),
                     "main hot cudaLaunchKernel k warm cudaLaunchKernel k colder ");
}
END_TEST

void add_outline_tests(TCase *tests)
{
    tcase_add_loop_test(tests, no_large_branch_is_hidden_while_a_chain_has_frames, 0, SEEDS);
    tcase_add_test(tests, a_shortened_chain_keeps_its_ends_and_the_programs_own_lines);
    tcase_add_test(tests, small_side_branches_give_way_to_a_fork_below_them);
    tcase_add_test(tests, only_a_small_tree_spends_lines_on_what_cannot_matter);
}
