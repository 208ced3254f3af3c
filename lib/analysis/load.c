/* Reads a run's files on every core, and merges them in the order of their names. */
#include "lib/analysis/load.h"

#include "lib/analysis/kernels.h"
#include "lib/analysis/selection.h"

struct loading {
    struct run *run;
    const struct cct_listing *listing;
    const struct loader *loader;
    struct cct_error *error;
    size_t unselected;
};

struct loaded_file {
    struct cct_profile profile;
    struct cct_error cause;
    bool read;
};

static void read_file(void *data, size_t index, void *item)
{
    const struct loading *loading = data;
    struct loaded_file *file = item;
    file->read = (loading->loader->keeps_mapping ? cct_profile_open : cct_profile_read)(
        &file->profile, loading->listing->places[index], &file->cause);
}

static bool take_file(void *data, size_t index, void *item, bool wanted)
{
    struct loading *loading = data;
    struct loaded_file *file = item;
    struct run *run = loading->run;
    struct cct_place place = loading->listing->places[index];
    if (file->read && !selection_has(run->options.ranks, file->profile.header.rank)) {
        loading->unselected++;
    } else if (wanted && (!file->read || !loading->loader->take(loading->loader->data, place,
                                                                &file->profile, &file->cause))) {
        cct_fail(loading->error, "%s: %s", place.path, file->cause.text);
        run->skipped_files++;
        run_warn(run, names_format(&run->names, "skipped %s", loading->error->text));
    }
    cct_profile_free(&file->profile);
    return !run_out_of_memory(run);
}

static void note_absent_times(struct run *run)
{
    for (uint32_t id = 1; id < CCT_METRIC_COUNT; id++)
        run->metrics.at[id].absent =
            cct_metric_needs_device_times(id) && run->has_timeless_source && !run->has_timed_source;
    if (run->has_timeless_source && run->has_timed_source)
        run_warn(run, names_text(&run->names, "device times leave out the CUDA work that was "
                                              "recorded with --cuda sanitizer, which has none"));
}

bool run_load_listed(struct run *run, const struct cct_listing *listing,
                     const struct loader *loader, struct cct_error *error)
{
    struct loading loading = {run, listing, loader, error, 0};
    bool loaded =
        pipeline_run(&(struct pipeline){listing->count, sizeof(struct loaded_file), read_file,
                                        take_file, &loading, run->options.progress});
    note_absent_times(run);
    kernels_sort(run);
    if (!loaded || run_out_of_memory(run))
        return cct_fail(error, "out of memory");
    if (run->processes == 0 && loading.unselected > 0)
        return cct_fail(error,
                        "no process has the rank %s; `gpucct report --view ranks` lists them",
                        run->options.ranks);
    return run->processes > 0;
}

bool run_load_with(struct run *run, const char *path, const struct run_options *options,
                   const struct loader *loader, struct cct_error *error)
{
    if (!run_init(run, options))
        return cct_fail(error, "out of memory");
    struct cct_listing listing = {0};
    bool loaded =
        cct_list_profiles(&listing, path, error) && run_load_listed(run, &listing, loader, error);
    cct_listing_free(&listing);
    return loaded;
}

bool run_take(void *run, struct cct_place place, struct cct_profile *profile,
              struct cct_error *error)
{
    struct merge merge;
    merge_begin(&merge, run, profile);
    bool merged = merge_catch_up(&merge, error);
    if (merged)
        merge_values(&merge, place, true);
    merge_end(&merge);
    return merged;
}

bool run_load(struct run *run, const char *path, const struct run_options *options,
              struct cct_error *error)
{
    return run_load_with(run, path, options, &(struct loader){run_take, run, false}, error);
}
