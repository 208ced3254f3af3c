/* Loads and names a run, with every problem put into words. */
#include "lib/cli/reading/reading.h"

#include "lib/analysis/load/load.h"
#include "lib/analysis/util/selection.h"
#include "lib/analysis/util/spelling.h"
#include "lib/cli/common/command.h"
#include "lib/cli/common/progress.h"
#include "lib/common/text/parse.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_NAMED_COPIES = 4
};

/* An earlier --metric in another spelling. Only a run can tell whether the two mean the same. */
static const char *respelled_metric;

static void explain_metric(const struct run *run, const char *name)
{
    struct spelling spelling = {.typed = name};
    for (uint32_t i = 1; i < run->metrics.count; i++)
        spelling_offer(&spelling, run->metrics.at[i].name);
    remark("unknown metric '%s'; the nearest is %s, and `gpucct report --help` lists them all",
           name, spelling.nearest);
}

static void remark_on_copy(const struct run_process *process)
{
    double lag = process->copy_period_ms / 1000.0;
    if (process->staging_file[0] && !process->place.offset)
        remark("%s is a copy that may lag by %g s; once its process has ended, get the rest on %s "
               "by copying %s over it, unless that is done",
               process->place.path, lag, process->host, process->staging_file);
    else
        remark("the profile of process %u on %s is a copy that may lag by %g s", process->pid,
               process->host, lag);
}

/* A staging file names itself, and has another name than its copy. */
static bool may_lag(const struct run_process *process)
{
    return process->copy_period_ms && !process->finished &&
           strcmp(basename(process->place.path), basename(process->staging_file)) != 0;
}

static bool any_may_lag(const struct run *run)
{
    for (uint32_t i = 1; i < run->process_list.count; i++) {
        if (may_lag(&run->process_list.at[i]))
            return true;
    }
    return false;
}

static void remark_on_copies(const struct run *run)
{
    uint32_t lagging = 0;
    for (uint32_t i = 1; i < run->process_list.count; i++) {
        const struct run_process *process = &run->process_list.at[i];
        if (may_lag(process) && lagging++ < MAX_NAMED_COPIES)
            remark_on_copy(process);
    }
    if (lagging > MAX_NAMED_COPIES)
        remark("%u more copies may lag; `gpucct report --json` lists their staging files",
               lagging - MAX_NAMED_COPIES);
}

void remark_on_files(const struct run *run)
{
    for (uint32_t i = 1; i < run->warnings.count; i++)
        remark("%s", run->warnings.at[i].text);
    if (run->unfinished > 0)
        remark("the profile is incomplete: %u of %u processes did not finish (still running, "
               "or killed)",
               run->unfinished, run->processes);
    remark_on_copies(run);
}

static void remark_on_run(const struct run *run, const char *path)
{
    remark_on_files(run);
    if (!run->has_values && run->options.threads)
        remark("thread %s has no GPU activity; `gpucct report --view ranks` lists the threads",
               run->options.threads);
    else if (!run->has_values && !any_may_lag(run))
        remark("no GPU activity was recorded in %s; if the program uses CUDA or OpenCL, run "
               "`gpucct doctor`",
               path);
}

uint32_t metric_named(const struct run *run, const char *typed)
{
    uint32_t found = 0;
    unsigned count = 0;
    for (uint32_t i = 1; i < run->metrics.count; i++) {
        if (strcmp(typed, run->metrics.at[i].name) == 0)
            return i;
        if (cct_is_word(typed, run->metrics.at[i].name) && count++ == 0)
            found = i;
    }
    return count == 1 ? found : 0;
}

static bool is_given_twice(const struct run *run, const char *name)
{
    unsigned count = 0;
    for (uint32_t i = 1; respelled_metric && i < run->metrics.count; i++)
        count += cct_is_word(respelled_metric, run->metrics.at[i].name);
    return count > 1 && name && cct_is_word(respelled_metric, name);
}

bool choose_metric(const struct run *run, const char *name, uint32_t *metric)
{
    *metric = name ? metric_named(run, name) : 0;
    struct cct_error error;
    if (is_given_twice(run, name))
        remark(
            "--metric is given twice, and the run has metrics that differ only in case; keep one");
    else if (name && !*metric)
        explain_metric(run, name);
    else if (!run_has_metric(run, *metric, &error))
        remark("%s", error.text);
    else
        return true;
    return false;
}

/* A malformed list is left as it was typed, to be explained. `joined` owns the result. */
static void add_to_list(const char **list, char **joined)
{
    char *longer;
    if (!selection_is_valid(*list))
        return;
    if (!*list || !selection_is_valid(optarg)) {
        *list = optarg;
    } else if (asprintf(&longer, "%s,%s", *list, optarg) < 0) {
        exit(complain("out of memory"));
    } else {
        free(*joined);
        *list = *joined = longer;
    }
}

void take_reading_option(struct reading_options *options, int option)
{
    static char *ranks;
    static char *threads;
    if (option == 'm' && options->metric && strcmp(options->metric, optarg) != 0)
        respelled_metric = options->metric;
    options->metric = option == 'm' ? optarg : options->metric;
    if (option == 'R')
        add_to_list(&options->ranks, &ranks);
    if (option == 'T')
        add_to_list(&options->threads, &threads);
    if (option == 'P')
        add_to_search_path(optarg);
}

bool make_run_options(struct run_options *run_options, const struct reading_options *options)
{
    *run_options =
        (struct run_options){options->ranks,      options->threads,  show_progress, false,
                             options->with_sites, options->is_brief, NULL};
    struct cct_error error;
    if (selection_check(options->ranks, &error) && selection_check(options->threads, &error))
        return true;
    remark("%s", error.text);
    return false;
}

bool reading_open(struct reading *reading, const char *path, const struct reading_options *options)
{
    *reading = (struct reading){0};
    struct cct_error error;
    struct run_options run_options;
    if (!path || !make_run_options(&run_options, options))
        return false;
    if (!run_load(&reading->run, path, &run_options, &error)) {
        remark("%s", error.text);
        return false;
    }
    if (!choose_metric(&reading->run, options->metric, &reading->metric))
        return false;
    /* A brief report looks nothing up again, and may need the room. */
    if (options->is_brief) {
        table_drop_index(&reading->run.contexts.table);
        table_drop_index(&reading->run.leaves.table);
    }
    if (!call_paths_build(&reading->paths, &reading->run)) {
        remark("out of memory reading %s", path);
        return false;
    }
    remark_on_run(&reading->run, path);
    reading->next_warning = reading->run.warnings.count;
    return true;
}

void reading_remark(struct reading *reading)
{
    while (reading->next_warning && reading->next_warning < reading->run.warnings.count)
        remark("%s", reading->run.warnings.at[reading->next_warning++].text);
}

void reading_close(struct reading *reading)
{
    reading_remark(reading);
    call_paths_free(&reading->paths);
    run_free(&reading->run);
}

bool live_reading_open(struct live_run *live, const char *path,
                       const struct reading_options *options)
{
    *live = (struct live_run){0};
    struct cct_error error;
    struct run_options run_options;
    if (!path || !make_run_options(&run_options, options))
        return false;
    bool opened = live_run_open(live, path, &run_options, &error);
    if (!opened)
        remark("%s", error.text);
    return opened;
}

void remark_on_live_run(const struct live_run *live, const char *path)
{
    remark_on_run(&live->run, path);
    remark_on_losses(&live->run);
}

void remark_on_losses(const struct run *run)
{
    struct loss losses[LOSS_KINDS];
    list_losses(run, losses);
    for (int i = 0; i < LOSS_KINDS; i++) {
        if (losses[i].count)
            remark("%" PRIu64 " %s", losses[i].count, losses[i].text);
    }
}
