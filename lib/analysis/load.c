/* Reads a run's files on every core, and merges them in the order of their names. */
#include "lib/analysis/load.h"

#include "lib/analysis/carried.h"
#include "lib/analysis/kernels.h"
#include "lib/analysis/selection.h"

#include <inttypes.h>
#include <string.h>

/* Where a process was first met: in which directory or merged file. */
struct sighting {
    uint64_t start_unix_ns;
    uint64_t start_monotonic_ns;
    uint64_t pid;
    const char *source;
};

struct loading {
    struct run *run;
    const struct cct_listing *listing;
    const struct loader *loader;
    struct cct_error *error;
    size_t unselected;
    TABLE_OF(struct sighting) sightings;
    TABLE_OF(struct cct_place) places;
};

struct loaded_file {
    struct cct_profile profile;
    struct cct_error cause;
    bool read;
    bool selected;
};

static void read_file(void *data, size_t index, void *item)
{
    const struct loading *loading = data;
    const struct loader *loader = loading->loader;
    struct loaded_file *file = item;
    file->read = (loader->keeps_mapping ? cct_profile_open : cct_profile_read)(
        &file->profile, loading->listing->places[index], &file->cause);
    file->selected =
        file->read && selection_has(loading->run->options.ranks, file->profile.header.rank);
    if (file->selected && loader->prepare)
        loader->prepare(loader->data, index, &file->profile);
}

/* As when a merged file lies among its sources, or a directory is given twice. */
static bool is_repeated(struct loading *loading, struct cct_place place,
                        const struct cct_header *header)
{
    struct names *names = &loading->run->names;
    size_t length = place.offset ? strlen(place.path) : (size_t)(basename(place.path) - place.path);
    struct sighting sighting = {header->start_unix_ns, header->start_monotonic_ns, header->pid,
                                names_format(names, "%.*s", (int)length, place.path)};
    uint32_t first = table_add(&loading->sightings.table, &sighting);
    uint32_t places = loading->places.count;
    table_add(&loading->places.table,
              &(struct cct_place){names_raw(names, place.path), place.offset});
    bool repeated = first && (loading->sightings.at[first].source != sighting.source ||
                              loading->places.count == places);
    if (repeated)
        run_warn(loading->run,
                 names_format(names, "%s has processes that %s has too; they count once",
                              sighting.source, loading->sightings.at[first].source));
    return repeated;
}

static void skip(struct loading *loading, struct cct_place place, const struct cct_error *cause)
{
    if (place.offset)
        cct_fail(loading->error, "%s, the member at byte %" PRIu64 ": %s", place.path, place.offset,
                 cause->text);
    else
        cct_fail(loading->error, "%s: %s", place.path, cause->text);
    run_skip(loading->run, loading->error->text);
}

static bool take_file(void *data, size_t index, void *item, bool wanted)
{
    struct loading *loading = data;
    struct loaded_file *file = item;
    struct listed_profile listed = {index, loading->listing->places[index], &file->profile};
    carried_load(loading->run, listed.place);
    loading->unselected += file->read && !file->selected;
    if (!file->read ||
        (wanted && file->selected && !is_repeated(loading, listed.place, &file->profile.header) &&
         !loading->loader->take(loading->loader->data, &listed, &file->cause)))
        skip(loading, listed.place, &file->cause);
    cct_profile_free(&file->profile);
    return !run_out_of_memory(loading->run);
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
    struct loading loading = {run, listing, loader, error, .unselected = 0};
    bool loaded =
        TABLE_INIT(loading.sightings, pid) && TABLE_INIT(loading.places, offset) &&
        pipeline_run(&(struct pipeline){listing->count, sizeof(struct loaded_file), read_file,
                                        take_file, &loading, run->options.progress});
    table_free(&loading.sightings.table);
    table_free(&loading.places.table);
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

static bool take_values(void *run, const struct listed_profile *listed, struct cct_error *error)
{
    struct merge merge;
    merge_begin(&merge, run, listed->profile);
    bool merged = merge_catch_up(&merge, error);
    if (merged)
        merge_values(&merge, listed->place, true);
    merge_end(&merge);
    return merged;
}

bool run_load(struct run *run, const char *path, const struct run_options *options,
              struct cct_error *error)
{
    if (!run_init(run, options))
        return cct_fail(error, "out of memory");
    struct cct_listing listing = {0};
    bool loaded =
        cct_list_profiles(&listing, path, error) &&
        run_load_listed(run, &listing, &(struct loader){.take = take_values, .data = run}, error);
    cct_listing_free(&listing);
    return loaded;
}
