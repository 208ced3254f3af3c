/* Finds a run's files and reads them one at a time. */
#include "lib/analysis/run.h"

#include "cct/directory.h"
#include "lib/analysis/kernels.h"
#include "lib/analysis/merge.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

static bool init(struct run *run)
{
    *run = (struct run){.command = ""};
    if (!TABLE_INIT(run->metrics, name) || !TABLE_INIT(run->modules, modified_ns) ||
        !TABLE_INIT(run->contexts, parent) || !TABLE_INIT(run->leaves, memory) ||
        !TABLE_INIT(run->ranges, kind) || !TABLE_INIT(run->devices, device) ||
        !TABLE_INIT(run->functions, id) || !TABLE_INIT(run->configurations, shape) ||
        !TABLE_INIT(run->samples, metric) || !TABLE_INIT(run->cuda_functions, text) ||
        !TABLE_INIT(run->warnings, text))
        return false;
    for (int id = 1; id < CCT_METRIC_COUNT; id++) {
        const struct cct_metric_info *info = &cct_builtin_metrics[id];
        struct run_metric metric = {names_raw(&run->names, info->name),
                                    info->description,
                                    info->unit,
                                    info->combine,
                                    cct_empty_value(info->combine),
                                    false};
        table_add(&run->metrics.table, &metric);
    }
    return !run_out_of_memory(run);
}

bool run_out_of_memory(const struct run *run)
{
    return run->names.failed || run->metrics.table.failed || run->modules.table.failed ||
           run->contexts.table.failed || run->leaves.table.failed || run->samples.table.failed ||
           run->ranges.table.failed || run->devices.table.failed || run->functions.table.failed ||
           run->configurations.table.failed || run->cuda_functions.table.failed ||
           run->warnings.table.failed;
}

void run_free(struct run *run)
{
    table_free(&run->metrics.table);
    table_free(&run->modules.table);
    table_free(&run->contexts.table);
    table_free(&run->leaves.table);
    table_free(&run->samples.table);
    table_free(&run->ranges.table);
    table_free(&run->devices.table);
    table_free(&run->functions.table);
    table_free(&run->configurations.table);
    table_free(&run->cuda_functions.table);
    table_free(&run->warnings.table);
    names_free(&run->names);
}

static bool load_file(struct run *run, const char *path, struct cct_error *error)
{
    struct cct_profile profile;
    struct cct_error cause;
    bool loaded = cct_profile_read(&profile, path, &cause);
    if (loaded) {
        loaded = merge_profile(run, &profile, &cause);
        cct_profile_free(&profile);
    }
    return loaded || cct_fail(error, "%s: %s", path, cause.text);
}

static int is_profile(const struct dirent *entry)
{
    return cct_is_profile_name(entry->d_name);
}

static bool explain_empty(const char *path, struct cct_error *error)
{
    char pattern[PATH_MAX];
    glob_t below = {0};
    snprintf(pattern, sizeof pattern, "%s/*/*" CCT_FILE_SUFFIX, path);
    if (glob(pattern, 0, NULL, &below) == 0)
        cct_fail(error, "%s holds no profile itself; give a run's own directory, such as %s", path,
                 dirname(below.gl_pathv[0]));
    else
        cct_fail(error,
                 "%s holds no profile: no GPU activity was recorded there; if the program uses "
                 "CUDA or OpenCL, run `gpucct doctor`",
                 path);
    globfree(&below);
    return false;
}

static bool load_directory(struct run *run, const char *path, struct dirent **entries, int count,
                           struct cct_error *error)
{
    if (count == 0)
        return explain_empty(path, error);
    for (int i = 0; i < count; i++) {
        char file[PATH_MAX];
        snprintf(file, sizeof file, "%s/%s", path, entries[i]->d_name);
        if (!load_file(run, file, error)) {
            run->skipped_files++;
            run_warn(run, names_format(&run->names, "skipped %s", error->text));
        }
    }
    return run->processes > 0;
}

static void note_absent_times(struct run *run)
{
    static const enum cct_metric_id times[] = {
        CCT_M_KERNEL_NS,    CCT_M_KERNEL_MIN_NS, CCT_M_KERNEL_MAX_NS,
        CCT_M_COPY_NS,      CCT_M_MEMSET_NS,     CCT_M_MAP_NS,
        CCT_M_MIGRATION_NS, CCT_M_DEVICE_NS,     CCT_M_TIMED_OPERATIONS};
    for (size_t i = 0; i < sizeof times / sizeof *times; i++)
        run->metrics.at[times[i]].absent = run->has_timeless_source && !run->has_timed_source;
    if (run->has_timeless_source && run->has_timed_source)
        run_warn(run, names_text(&run->names, "device times leave out the CUDA work that was "
                                              "recorded with --cuda sanitizer, which has none"));
}

bool run_load(struct run *run, const char *path, struct cct_error *error)
{
    if (!init(run))
        return cct_fail(error, "out of memory");
    struct dirent **entries;
    int count = scandir(path, &entries, is_profile, versionsort);
    bool loaded;
    if (count >= 0) {
        loaded = load_directory(run, path, entries, count, error);
        while (count > 0)
            free(entries[--count]);
        free(entries);
    } else if (errno == ENOTDIR) {
        loaded = load_file(run, path, error);
    } else {
        loaded = cct_fail(error, "cannot read %s: %s; give the directory that `gpucct run` wrote",
                          path, strerror(errno));
    }
    note_absent_times(run);
    kernels_sort(run);
    return run_out_of_memory(run) ? cct_fail(error, "out of memory reading %s", path) : loaded;
}

uint32_t run_metric(const struct run *run, const char *name)
{
    return table_find(&run->metrics.table,
                      &(struct run_metric){.name = names_find(&run->names, name)});
}

int64_t *run_empty_values(const struct run *run, uint32_t metric, uint32_t count)
{
    int64_t *values = calloc(count, sizeof *values);
    int64_t empty = cct_empty_value(run->metrics.at[metric].combine);
    for (uint32_t i = 0; values && empty && i < count; i++)
        values[i] = empty;
    return values;
}

int64_t *run_leaf_values(const struct run *run, uint32_t metric)
{
    int64_t *values = run_empty_values(run, metric, run->leaves.count);
    for (uint32_t i = 1; values && i < run->samples.count; i++) {
        if (run->samples.at[i].metric == metric)
            values[run->samples.at[i].leaf] = run->samples.at[i].value;
    }
    return values;
}
