/* gpucct events: lists a run's PAPI events. */
#include "lib/analysis/events/index.h"
#include "lib/cli/reading/metric.h"
#include "lib/cli/reading/reading.h"

#include <inttypes.h>
#include <string.h>

static const char help[] =
    "usage: gpucct events DIR [OPTION...]\n"
    "\n"
    "Lists the PAPI events of the run in DIR: name, value and call path, separated by\n"
    "tabs. Each metric has a total, and where it is not 0:\n"
    "\n"
    "  " SDE_PREFIX "launches.kernel.NAME  one kernel\n"
    "  " SDE_PREFIX "launches.fn.NAME      everything under a function\n"
    "  " SDE_PREFIX "launches.range.NAME   everything inside an NVTX range\n"
    "  " SDE_PREFIX "launches.ctx.HASH     everything under one call path\n"
    "\n"
    "      --metric METRIC  only this metric's events\n" SELECTION_HELP
    "      --lines          add the file and line of each call to the paths\n"
    "\n"
    "example: gpucct events prof --metric launches --lines\n";

static const struct option known[] = {READING_OPTIONS, FLAG_OPTION("lines", 'l'), HELP_OPTION, {0}};

struct listing {
    const struct index *index;
    bool with_lines;
};

static void print_event(struct event event, void *data)
{
    const struct listing *listing = data;
    const struct subject *subject = event.subject;
    int64_t value = subject->hidden ? 0 : event_value(listing->index, event);
    if (value == 0 && subject->scope != EVENT_TOTAL)
        return;
    char name[EVENT_NAME_SIZE];
    subject_event_name(subject, event_metric(listing->index, event)->name, name);
    printf(SDE_PREFIX "%s\t%" PRId64 "\t", name, value);
    if (subject->scope == EVENT_CONTEXT)
        tree_write_path(stdout, &listing->index->live->paths.tree, subject->place.node,
                        listing->with_lines);
    else
        fputs(subject->name ? subject->name : "<whole run>", stdout);
    if (listing->with_lines && subject->place.file)
        printf(" (%s:%u)", basename(subject->place.file), subject->place.line);
    putchar('\n');
}

static int print_events(const struct index *index, const struct reading_options *options,
                        bool with_lines)
{
    const struct run *run = &index->live->run;
    struct listing listing = {index, with_lines};
    uint32_t chosen;
    if (!choose_metric(run, options, options->metric, &chosen))
        return EXIT_BAD_USAGE;
    for (uint32_t metric = 1; metric < run->metrics.count; metric++) {
        bool listed = chosen ? metric == chosen : !run->metrics.at[metric].absent;
        for (enum event_scope scope = 0; listed && scope < EVENT_SCOPES; scope++)
            index_visit(index, metric, scope, print_event, &listing);
    }
    return 0;
}

static int list_events(struct arguments *arguments)
{
    struct reading_options options = {0};
    if (!read_options(arguments, take_reading_option, &options))
        return arguments->status;
    const char *path = directory_operand(arguments);
    struct live_run live;
    struct index index = {0};
    struct cct_error error = {"out of memory"};
    int status;
    if (!live_reading_open(&live, path, &options)) {
        status = EXIT_BAD_USAGE;
    } else if (!index_init(&index, &live) || !index_catch_up(&index, NULL, NULL, &error)) {
        status = complain("%s", error.text);
    } else {
        remark_on_live_run(&live, path);
        status = print_events(&index, &options, option_value(arguments, "lines"));
    }
    index_free(&index);
    live_run_close(&live);
    return status;
}

const struct command events_command = {
    .name = "events",
    .summary = "list a run's PAPI events and their values",
    .help = help,
    .letters = ":h",
    .options = known,
    .run = list_events,
};
