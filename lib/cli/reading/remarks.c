/* Says what is missing from a run, or may be out of date. */
#include "lib/cli/reading/remarks.h"

#include "lib/analysis/run/losses.h"
#include "lib/cli/common/message.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_NAMED_COPIES = 4
};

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

/* Returns how many may lag. */
static uint32_t remark_on_copies(const struct run *run)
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
    return lagging;
}

static void remark_on_processes(const struct run *run)
{
    for (uint32_t i = 1; i < run->warnings.count; i++)
        remark("%s", run->warnings.at[i].text);
    if (run->unfinished > 0)
        remark("the profile is incomplete: %u of %u processes did not finish (still running, "
               "or killed)",
               run->unfinished, run->processes);
}

void remark_on_files(const struct run *run)
{
    remark_on_processes(run);
    remark_on_copies(run);
}

void remark_on_run(const struct run *run, const char *path)
{
    remark_on_processes(run);
    uint32_t lagging = remark_on_copies(run);
    if (!run->has_values && run->options.threads)
        remark("thread %s has no GPU activity; `gpucct report --view ranks` lists the threads",
               run->options.threads);
    else if (!run->has_values && run->was_paused)
        remark("all the GPU activity of %s lay outside the time that was recorded", path);
    else if (!run->has_values && lagging == 0)
        remark("no GPU activity was recorded in %s; if the program uses CUDA or OpenCL, run "
               "`gpucct doctor`",
               path);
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
