/* gpucct events: lists a run's PAPI events. */
#include "lib/cli/cli.h"
#include "lib/cli/reading.h"
#include "sde/catalog.h"

#include <inttypes.h>
#include <string.h>

static const char help[] =
    "usage: gpucct events DIR [--metric METRIC] [--lines]\n"
    "\n"
    "Lists the PAPI events of the run in DIR: name, value and call path, separated by\n"
    "tabs. Each metric has a total, and where it is not 0:\n"
    "\n"
    "  " SDE_PREFIX "launches.kernel.NAME  one kernel\n"
    "  " SDE_PREFIX "launches.fn.NAME      everything under a function\n"
    "  " SDE_PREFIX "launches.range.NAME   everything inside an NVTX range\n"
    "  " SDE_PREFIX "launches.ctx.HASH     everything under one call path\n"
    "\n"
    "      --metric METRIC  only this metric's events\n"
    "      --lines          add the file and line of each call to the paths\n"
    "\n"
    "example: gpucct events prof --metric launches --lines\n";

struct listing {
    const struct tree *tree;
    bool with_lines;
};

static void print_event(const struct event *event, void *data)
{
    const struct listing *listing = data;
    printf(SDE_PREFIX "%s\t%" PRId64 "\t", event->name, event->value);
    if (event->scope == EVENT_CONTEXT)
        tree_write_path(stdout, listing->tree, event->place.node, listing->with_lines);
    else
        fputs(event->subject ? event->subject : "<whole run>", stdout);
    if (listing->with_lines && event->place.file)
        printf(" (%s:%u)", basename(event->place.file), event->place.line);
    putchar('\n');
}

static int print_events(const struct reading *reading, bool with_lines)
{
    struct listing listing = {&reading->paths.tree, with_lines};
    struct catalog catalog;
    bool listed = catalog_build(&catalog, &reading->paths);
    remark_on_losses(&reading->run);
    for (uint32_t metric = 1; listed && metric < reading->run.metrics.count; metric++) {
        if (!reading->metric || metric == reading->metric)
            listed = catalog_visit(&catalog, metric, false, print_event, &listing);
    }
    catalog_free(&catalog);
    return listed ? 0 : complain("out of memory");
}

static int list_events(struct arguments *arguments)
{
    static const struct option known[] = {{"metric", required_argument, NULL, 'm'},
                                          {"lines", no_argument, NULL, 'l'},
                                          HELP_OPTION,
                                          {0}};
    const char *metric = NULL;
    bool with_lines = false;
    for (int option; (option = next_option(arguments, ":h", known)) != OPTIONS_END;) {
        if (option == OPTIONS_STOP)
            return arguments->status;
        metric = option == 'm' ? optarg : metric;
        with_lines |= option == 'l';
    }
    struct reading reading;
    int status = reading_open(&reading, directory_operand(arguments), metric)
                     ? print_events(&reading, with_lines)
                     : EXIT_BAD_USAGE;
    reading_close(&reading);
    return status;
}

const struct command events_command = {"events", "list a run's PAPI events and their values", help,
                                       list_events, NULL};
