/* gpucct report: chooses a view and a metric, and prints them as text or JSON. */
#include "lib/cli/reading/reading.h"
#include "lib/cli/report/common/view.h"
#include "lib/common/text/parse.h"

static const char help[] =
    "usage: gpucct report DIR [OPTION...]\n"
    "\n"
    "Prints the run in DIR, hottest first. The run may still be going on.\n"
    "\n"
    "      --view tree      call paths from main down (the default)\n"
    "      --view callers   kernels and operations, and under each who called it\n"
    "      --view flat      functions, each counted once under recursion\n"
    "      --view kernels   kernels, with their times, grids, registers and modules\n"
    "      --view ranges    NVTX ranges as they nest, and the operations in each\n"
    "      --view ranks     each call path's least, mean and greatest value over the\n"
    "                       ranks, its imbalance, and the rank that stands out\n"
    "      --view memory    who held what at the peak, what is live or leaked, who\n"
    "                       churns, what failed, and which data is copied\n"
    "      --view advice    what to fix first, with its line, evidence and remedy\n"
    "      --metric METRIC  order by this (default: device_ns, or kernel_ns for the\n"
    "                       kernels; a count if there are no times)\n" SELECTION_HELP FOLD_HELP
    "      --json           the whole view as one object, with every metric\n"
    "\n"
    "example: gpucct report prof --view callers --metric h2d_bytes\n"
    "\n"
    "metrics:\n";

static bool arrange_by_ranges(struct tree *ranged, const struct tree *tree)
{
    return tree_under_ranges(ranged, tree, false);
}

#define BY_DEVICE_TIME CCT_M_DEVICE_NS, CCT_M_OPERATIONS

static const struct view views[] = {
    {"tree", BY_DEVICE_TIME, print_tree, json_tree, NULL, VIEW_OF_LEVELS},
    {"callers", BY_DEVICE_TIME, print_callers, json_tree, tree_of_callers, VIEW_OF_LEVELS},
    {"flat", BY_DEVICE_TIME, print_flat, json_flat, NULL, VIEW_OF_LEVELS},
    {"kernels", CCT_M_KERNEL_NS, CCT_M_LAUNCHES, print_kernels, json_kernels, NULL, VIEW_OF_LEAVES},
    {"ranges", BY_DEVICE_TIME, print_ranges, json_tree, arrange_by_ranges, VIEW_OF_LEVELS},
    {"ranks", BY_DEVICE_TIME, print_ranks, json_ranks, NULL, VIEW_OF_LEVELS},
    {"memory", CCT_M_PEAK_BYTES, CCT_M_PEAK_BYTES, print_memory, json_memory, NULL, VIEW_OF_SITES},
    {"advice", BY_DEVICE_TIME, print_advice, json_advice, NULL, VIEW_OF_SITES},
};

static const struct view *find_view(const char *name)
{
    for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
        if (cct_is_word(name, views[i].name))
            return &views[i];
    }
    remark(
        "unknown view '%s'; choose tree, callers, flat, kernels, ranges, ranks, memory or advice",
        name);
    return NULL;
}

static void print_metrics(void)
{
    for (int id = 1; id < CCT_METRIC_COUNT; id++)
        printf("  %-19s %s\n", cct_builtin_metrics[id].name, cct_builtin_metrics[id].description);
}

static bool arrange(struct tree *tree, const struct view *view, uint32_t depth)
{
    if (view->arrange) {
        struct tree folded = *tree;
        bool arranged = view->arrange(tree, &folded);
        tree_free(&folded);
        if (!arranged)
            return false;
    }
    return depth == 0 || view->kind != VIEW_OF_LEVELS || tree_cut(tree, depth);
}

static bool print_view(const struct report *report, const struct view *view, bool json)
{
    if (json)
        return json_report(report, view);
    return print_summary(report->run, report->all) &&
           (report->run->leaves.count == 1 || view->print(report));
}

/* Only a pattern that matches nothing needs the unfolded tree again, for the nearest name. */
static bool fold_paths(struct tree *tree, struct reading *reading, struct fold_options *fold)
{
    if (fold->folding.focus.count || fold->folding.hide.count)
        return fold_or_explain(tree, &reading->paths.tree, fold);
    *tree = call_paths_take_tree(&reading->paths);
    if (!tree_fold_in_place(tree, &fold->folding))
        return !complain("out of memory");
    table_drop_index(&tree->nodes.table);
    return true;
}

static int print_report(struct reading *reading, const struct view *view, struct fold_options *fold,
                        bool json)
{
    struct run *run = &reading->run;
    struct tree tree;
    struct cct_error error = {"out of memory"};
    struct report report = {&tree, reading->metric, fold->folding.all, fold->depth, run, &error};
    if (!report.metric)
        report.metric = run_total(run, view->time_metric) ? view->time_metric : view->count_metric;
    int status = fold_paths(&tree, reading, fold) ? 0 : EXIT_BAD_USAGE;
    if (status == 0 && !(arrange(&tree, view, fold->depth) && print_view(&report, view, json)) &&
        !ferror(stdout))
        status = complain("%s", error.text);
    tree_free(&tree);
    return status;
}

static int report_run(struct arguments *arguments)
{
    static const struct option known[] = {VALUE_OPTION("view", 'v', VALUE_WORD),
                                          READING_OPTIONS,
                                          FOLD_OPTIONS,
                                          FLAG_OPTION("json", 'j'),
                                          HELP_OPTION,
                                          {0}};
    const char *view_name = views[0].name;
    struct reading_options options = {0};
    bool json = false;
    for (int option;
         (option = next_reading_option(arguments, ":h", known, &options)) != OPTIONS_END;) {
        if (option == OPTIONS_STOP)
            return arguments->status;
        view_name = option == 'v' ? optarg : view_name;
        json |= option == 'j';
    }
    const struct view *view = find_view(view_name);
    if (!view)
        return EXIT_BAD_USAGE;
    if (view->kind == VIEW_OF_SITES && options.metric)
        remark("the %s view has an order of its own, which --metric does not change", view->name);
    options.with_sites = view->kind == VIEW_OF_SITES;
    options.is_brief = view == &views[0] && !json && !options.metric;
    struct reading reading;
    int status = reading_open(&reading, directory_operand(arguments), &options)
                     ? print_report(&reading, view, &options.fold, json)
                     : EXIT_BAD_USAGE;
    reading_close(&reading);
    return status;
}

const struct command report_command = {
    .name = "report",
    .summary = "print a run's calling-context tree",
    .help = help,
    .more_help = print_metrics,
    .run = report_run,
};
