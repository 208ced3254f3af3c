/* gpucct report: chooses a view and a metric, and prints them as text or JSON. */
#include "lib/cli/cli.h"
#include "lib/cli/reading.h"
#include "lib/cli/report/views.h"

#include <string.h>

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
    "      --metric METRIC  order by this (default: device_ns, or kernel_ns for the\n"
    "                       kernels; a count if there are no times)\n" SELECTION_HELP
    "      --all            fold nothing away and shorten no name\n"
    "      --json           the whole view as one object, with every metric\n"
    "\n"
    "example: gpucct report prof --view callers --metric h2d_bytes\n"
    "\n"
    "metrics:\n";

static const struct view views[] = {
    {"tree", CCT_M_DEVICE_NS, CCT_M_OPERATIONS, print_tree, json_tree},
    {"callers", CCT_M_DEVICE_NS, CCT_M_OPERATIONS, print_callers, json_callers},
    {"flat", CCT_M_DEVICE_NS, CCT_M_OPERATIONS, print_flat, json_flat},
    {"kernels", CCT_M_KERNEL_NS, CCT_M_LAUNCHES, print_kernels, json_kernels},
    {"ranges", CCT_M_DEVICE_NS, CCT_M_OPERATIONS, print_ranges, json_ranges},
    {"ranks", CCT_M_DEVICE_NS, CCT_M_OPERATIONS, print_ranks, json_ranks},
};

static const struct view *find_view(const char *name)
{
    for (size_t i = 0; i < sizeof views / sizeof *views; i++) {
        if (strcmp(views[i].name, name) == 0)
            return &views[i];
    }
    remark("unknown view '%s'; choose tree, callers, flat, kernels, ranges or ranks", name);
    return NULL;
}

static void print_metrics(void)
{
    for (int id = 1; id < CCT_METRIC_COUNT; id++)
        printf("  %-19s %s\n", cct_builtin_metrics[id].name, cct_builtin_metrics[id].description);
}

static int print_report(struct reading *reading, const struct view *view, bool all, bool json)
{
    struct run *run = &reading->run;
    struct cct_error error = {"out of memory"};
    struct report report = {&reading->paths.tree, reading->metric, all, run, &error};
    if (!report.metric)
        report.metric = run_total(run, view->time_metric) ? view->time_metric : view->count_metric;
    bool printed = true;
    if (json) {
        printed = json_report(&report, view);
    } else {
        printed = print_summary(run);
        if (printed && run->leaves.count > 1)
            printed = view->print(&report);
    }
    return printed || ferror(stdout) ? 0 : complain("%s", error.text);
}

static int report_run(struct arguments *arguments)
{
    static const struct option known[] = {
        {"view", required_argument, NULL, 'v'}, READING_OPTIONS, {"all", no_argument, NULL, 'a'},
        {"json", no_argument, NULL, 'j'},       HELP_OPTION,     {0}};
    const char *view_name = views[0].name;
    struct reading_options options = {0};
    bool all = false;
    bool json = false;
    for (int option; (option = next_option(arguments, ":h", known)) != OPTIONS_END;) {
        if (option == OPTIONS_STOP)
            return arguments->status;
        view_name = option == 'v' ? optarg : view_name;
        take_reading_option(&options, option);
        all |= option == 'a';
        json |= option == 'j';
    }
    const struct view *view = find_view(view_name);
    if (!view)
        return EXIT_BAD_USAGE;
    struct reading reading;
    int status = reading_open(&reading, directory_operand(arguments), &options)
                     ? print_report(&reading, view, all, json)
                     : EXIT_BAD_USAGE;
    reading_close(&reading);
    return status;
}

const struct command report_command = {"report", "print a run's calling-context tree", help,
                                       report_run, print_metrics};
