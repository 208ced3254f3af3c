/* Every core copies members into the file, while their paths are merged. Their names come last. */
#include "lib/export/merged.h"

#include "cct/write/image.h"
#include "lib/analysis/symbols/symbol_writer.h"
#include "lib/analysis/tree/call_paths.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct merging {
    struct run *run;
    int fd;
    _Atomic uint64_t end;
    _Atomic int error;
    /* By the listing's index. */
    struct cct_member *written;
    struct symbol_writer writer;
};

static bool write_member(void *data, const struct listed_profile *listed, struct cct_error *cause)
{
    struct merging *merging = data;
    cct_profile_check_timeline(listed->profile);
    uint64_t offset = atomic_fetch_add(&merging->end, cct_image_size(listed->profile));
    int error = merging->error ? 0 : cct_image_write(listed->profile, merging->fd, offset, 0);
    /* A timeline is written straight from its mapping. */
    if (error == EFAULT)
        return cct_fail(cause, "cut off while it was being read");
    if (error)
        merging->error = error;
    merging->written[listed->index].offset = offset;
    return true;
}

/* The client API can ask about any context, so all of them get their names. */
static bool take_member(void *data, const struct listed_profile *listed, struct cct_error *error)
{
    struct merging *merging = data;
    struct run *run = merging->run;
    struct merge merge;
    merge_begin(&merge, run, listed->profile);
    bool merged = merge_catch_up(&merge, error);
    if (merged) {
        merge_paths(&merge);
        if (listed->profile->has_damaged_timeline)
            run_skip(run,
                     pool_format(&run->strings, "the trace of %s: damaged", listed->place.path));
        merge_process(run, listed->place, listed->profile);
    } else {
        merging->written[listed->index].offset = 0;
    }
    merge_end(&merge);
    return merged;
}

static bool write_symbols(struct merging *merging, size_t listed, struct cct_error *error)
{
    for (size_t i = 0; i < listed; i++) {
        if (merging->written[i].offset)
            table_add(&merging->writer.members.table, &merging->written[i]);
    }
    struct call_paths paths = {0};
    struct cct_profile profile;
    bool named = call_paths_build(&paths, merging->run) &&
                 symbol_writer_fill(&merging->writer, merging->run, &profile);
    call_paths_free(&paths);
    if (named && !merging->error)
        merging->error =
            cct_image_write(&profile, merging->fd, 0, merging->end - sizeof profile.header);
    if (merging->error)
        return cct_fail(error, "cannot write the result: %s", strerror(merging->error));
    return named || cct_fail(error, "out of memory");
}

bool merged_write(int fd, struct run *run, const struct listing *listing, struct cct_error *error)
{
    struct merging merging = {run, fd, CCT_FIRST_MEMBER,
                              .written = calloc(listing->count, sizeof *merging.written)};
    struct load_steps steps = {write_member, take_member, &merging, false};
    cct_fail(error, "out of memory");
    bool written = symbol_writer_init(&merging.writer) && merging.written &&
                   run_load_listed(run, listing, &steps, error) &&
                   write_symbols(&merging, listing->count, error);
    symbol_writer_free(&merging.writer);
    free(merging.written);
    return written;
}
