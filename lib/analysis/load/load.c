/* Each core loads blocks of files into runs of its own, which join the whole in the files' order.
 */
#include "lib/analysis/load/load.h"

#include "lib/analysis/load/completeness.h"
#include "lib/analysis/load/select_profiles.h"
#include "lib/analysis/merge/absorb.h"
#include "lib/analysis/run/devices.h"
#include "lib/analysis/run/failures.h"
#include "lib/analysis/run/kernels.h"
#include "lib/analysis/run/range_folding.h"
#include "lib/analysis/symbols/stored_names.h"
#include "lib/analysis/util/pipeline.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    /* Joining a block costs about as much as loading one file, and only one core can do it. */
    LEAST_BLOCK = 4,
    LARGEST_BLOCK = 64,
    WANTED_BLOCKS = 64,
};

struct loading {
    struct run *run;
    const struct listing *listing;
    const struct loader *loader;
    struct cct_error *error;
    struct chosen chosen;
    size_t files;
    size_t block_size;
};

static void load_file(const struct loading *loading, struct run *run, size_t index)
{
    const struct loader *loader = loading->loader;
    struct cct_profile profile;
    struct listed_profile listed = {run, index, loading->listing->places[index], &profile};
    struct cct_error cause;
    if (!cct_profile_open(&profile, listed.place, &cause) ||
        !loader->take(loader->data, &listed, &cause)) {
        char member[sizeof ", the member at byte 18446744073709551615"] = "";
        if (listed.place.offset)
            snprintf(member, sizeof member, ", the member at byte %" PRIu64, listed.place.offset);
        run_skip(run,
                 pool_format(&run->strings, "%s%s: %s", listed.place.path, member, cause.text));
    }
    cct_profile_free(&profile);
}

static void load_block(const struct loading *loading, struct run *run, size_t block)
{
    size_t first = block * loading->block_size;
    for (size_t i = first; i < MIN(first + loading->block_size, loading->files); i++)
        load_file(loading, run, loading->chosen.at[i + 1]);
}

static void prepare_part(void *data, size_t block, void *part)
{
    const struct loading *loading = data;
    if (run_init(part, &loading->run->options))
        load_block(loading, part, block);
}

static bool absorb_part(void *data, size_t block, void *part, bool wanted)
{
    const struct loading *loading = data;
    bool absorbed = wanted && run_absorb(loading->run, part, loading->error);
    run_free(part);
    if (loading->run->options.progress)
        loading->run->options.progress(MIN((block + 1) * loading->block_size, loading->files),
                                       loading->files);
    return absorbed;
}

static bool load_chosen(struct loading *loading)
{
    loading->files = loading->chosen.count - 1;
    loading->block_size = MIN(MAX(loading->files / WANTED_BLOCKS, LEAST_BLOCK), LARGEST_BLOCK);
    /* A merged file may have the only names for processes that are taken from elsewhere. */
    for (size_t i = 0; i < loading->listing->count; i++)
        stored_names_load(loading->run, loading->listing->places[i]);
    if (loading->loader->is_serial || loading->files <= loading->block_size) {
        loading->block_size = loading->files;
        load_block(loading, loading->run, 0);
        return true;
    }
    size_t blocks = (loading->files + loading->block_size - 1) / loading->block_size;
    cct_fail(loading->error, "out of memory");
    return pipeline_run(
        &(struct pipeline){blocks, sizeof(struct run), prepare_part, absorb_part, loading});
}

static void note_absent_times(struct run *run)
{
    for (uint32_t id = 1; id < CCT_METRIC_COUNT; id++)
        run->metrics.at[id].absent = cct_timing_lacks(run->timing, id);
    if (run->timing.has_timeless && run->timing.has_timed)
        run_warn(run, pool_text(&run->strings, "device times leave out the CUDA work that was "
                                               "recorded with --cuda sanitizer, which has none"));
}

bool run_load_listed(struct run *run, const struct listing *listing, const struct loader *loader,
                     struct cct_error *error)
{
    struct loading loading = {run, listing, loader, error, .files = 0};
    struct run_member *entries = list_run_members(listing);
    if (!entries)
        return cct_fail(error, "out of memory");
    completeness_check_runs(run, listing, entries);
    bool loaded = choose_profiles(&loading.chosen, run, entries, listing->count, error) &&
                  load_chosen(&loading);
    table_free(&loading.chosen.table);
    completeness_check_skips(run);
    completeness_check_ranks(run, listing, entries);
    free(entries);
    failures_warn_of_gaps(run);
    note_absent_times(run);
    kernels_sort(run);
    fold_ranges(run);
    devices_number(run);
    if (loaded && run_out_of_memory(run))
        return cct_fail(error, "out of memory");
    if (loaded && run->processes == 0)
        return cct_fail(error, "%s",
                        run->skipped.count > 1 ? run->skipped.at[1].text : "it has no profile");
    return loaded;
}

static bool take_values(void *unused, const struct listed_profile *listed, struct cct_error *error)
{
    struct merge merge;
    (void)unused;
    merge_begin(&merge, listed->run, listed->profile);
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
    struct listing listing = {0};
    bool loaded = list_profiles(&listing, path, error) &&
                  run_load_listed(run, &listing, &(struct loader){.take = take_values}, error);
    listing_free(&listing);
    return loaded;
}
