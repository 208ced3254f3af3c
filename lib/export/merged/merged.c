/* Every core compresses members into the file, while they are added up. Their names come last. */
#include "lib/export/merged/merged.h"

#include "lib/analysis/merge/merge_sums.h"
#include "lib/analysis/symbols/symbol_writer.h"
#include "lib/analysis/tree/call_paths.h"
#include "lib/export/merged/digest.h"
#include "lib/export/merged/sums.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool merging_begin(struct merging *merging, struct run *run, int fd)
{
    *merging = (struct merging){run, .fd = fd, .end = CCT_NESTED_OFFSET};
    return run_init(&merging->sums, &(struct run_options){.with_sites = true});
}

void merging_end(struct merging *merging)
{
    run_free(&merging->sums);
}

static void write_and_free(struct merging *merging, struct packer *packer, uint64_t offset)
{
    int error = merging->error ? 0 : packer_write(packer, merging->fd, offset);
    if (error)
        merging->error = error;
    packer_free(packer);
}

static uint64_t append(struct merging *merging, struct packer *packer)
{
    uint64_t offset = atomic_fetch_add(&merging->end, packer->size);
    write_and_free(merging, packer, offset);
    return offset;
}

uint64_t merging_write_member(struct merging *merging, struct cct_profile *profile)
{
    struct packer digest = {0};
    struct packer member = {0};
    cct_profile_check_timeline(profile);
    digest_pack(&digest, profile);
    packer_begin(&member, profile);
    packer_add_digest(&member, &digest);
    packer_free(&digest);
    packer_add_tables(&member, profile);
    return append(merging, &member);
}

/* The client API can ask about any context, so those that the sums lack get their names too. */
static void add_paths_without_values(struct merge *paths, const struct merge *values)
{
    const struct cct_profile *profile = paths->profile;
    struct cct_row_metrics last = {0};
    struct cct_value found[CCT_MAX_ROW_METRICS];
    for (cct_handle handle = 1; handle < profile->counts[CCT_FRAMES]; handle++) {
        if (!values->contexts.at[handle])
            merge_context(paths, handle);
    }
    for (uint32_t i = 1; values->has_empty_rows && i < profile->counts[CCT_ROWS]; i++) {
        if (cct_row_values(profile, &profile->rows[i], &last, found) == 0)
            merge_leaf(paths, &profile->rows[i]);
    }
}

bool merging_add_member(struct merging *merging, const struct listed_profile *listed,
                        struct cct_error *error)
{
    struct merge paths;
    struct merge values;
    merge_begin(&paths, merging->run, listed->profile);
    merge_begin(&values, &merging->sums, listed->profile);
    bool merged = merge_catch_up(&paths, error) && merge_catch_up(&values, error);
    if (merged) {
        merge_values(&values, listed->place, true);
        add_paths_without_values(&paths, &values);
    }
    merge_end(&paths);
    merge_end(&values);
    return merged;
}

void merging_note_process(struct merging *merging, const struct listed_profile *listed)
{
    struct run *run = merging->run;
    if (listed->profile->has_damaged_timeline)
        run_skip(run, pool_format(&run->strings, "the trace of %s: damaged", listed->place.path));
    merge_process(run, listed->place, listed->profile);
}

static bool write_own_tables(struct merging *merging, struct symbol_writer *writer)
{
    struct call_paths paths = {0};
    struct cct_profile profile;
    bool named = call_paths_build(&paths, merging->run) &&
                 symbol_writer_fill(writer, merging->run, &profile);
    call_paths_free(&paths);
    if (named) {
        struct packer packer = {0};
        packer_begin(&packer, &profile);
        packer_leave_members(&packer, merging->end);
        packer_add_tables(&packer, &profile);
        write_and_free(merging, &packer, 0);
    }
    return named;
}

bool merging_finish(struct merging *merging, const uint64_t *offsets, size_t count,
                    struct cct_error *error)
{
    struct packer sums = {0};
    struct symbol_writer writer;
    sums_pack(&sums, &merging->sums);
    struct cct_fd_path path = cct_fd_path_of(merging->fd);
    struct cct_place place = {path.text, append(merging, &sums)};
    struct cct_error cause = {"out of memory"};
    /* Reading the sums back gives the run their paths, and shows that they can be read. */
    bool named = symbol_writer_init(&writer) && !merging->error &&
                 merge_sums_at(merging->run, place, &cause);
    if (named) {
        draft_add_property(&writer.draft, CCT_SUMS_PROPERTY,
                           pool_format(&merging->run->strings, "%" PRIu64, place.offset));
        for (size_t i = 0; i < count; i++) {
            if (offsets[i])
                draft_add(&writer.draft, CCT_MEMBERS, &(struct cct_member){offsets[i]});
        }
        named = write_own_tables(merging, &writer);
    }
    symbol_writer_free(&writer);
    if (merging->error)
        return cct_fail(error, "cannot write the result: %s", strerror(merging->error));
    return named || cct_fail(error, "cannot write the result: %s", cause.text);
}

struct local_merging {
    struct merging merging;
    /* By the listing's index. */
    uint64_t *offsets;
};

static bool write_member(void *data, const struct listed_profile *listed, struct cct_error *error)
{
    struct local_merging *local = data;
    (void)error;
    local->offsets[listed->index] = merging_write_member(&local->merging, listed->profile);
    return true;
}

static bool take_member(void *data, const struct listed_profile *listed, struct cct_error *error)
{
    struct local_merging *local = data;
    bool added = merging_add_member(&local->merging, listed, error);
    if (added)
        merging_note_process(&local->merging, listed);
    else
        local->offsets[listed->index] = 0;
    return added;
}

bool merged_write(int fd, struct run *run, const struct listing *listing, struct cct_error *error)
{
    struct local_merging local = {.offsets = calloc(listing->count, sizeof *local.offsets)};
    struct load_steps steps = {.prepare = write_member, .take = take_member, .data = &local};
    cct_fail(error, "out of memory");
    bool written = merging_begin(&local.merging, run, fd) && local.offsets &&
                   run_load_listed(run, listing, &steps, error) &&
                   merging_finish(&local.merging, local.offsets, listing->count, error);
    merging_end(&local.merging);
    free(local.offsets);
    return written;
}
