/* Takes a merged file's sums where they are what was asked for, and otherwise every profile. */
#include "lib/analysis/load/load.h"

#include "lib/analysis/load/summed.h"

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

static bool load_listing(struct run *run, const struct listing *listing, struct cct_error *error)
{
    const struct run_options options = run->options;
    if (listing->summed && listing->summed == listing->count && !options.ranks &&
        !options.threads) {
        struct cct_error damage = {""};
        if (run_load_summed(run, listing, &damage))
            return true;
        run_free(run);
        if (!run_init(run, &options))
            return cct_fail(error, "out of memory");
        if (damage.text[0])
            run_warn(run, pool_format(&run->strings,
                                      "each process of %s is read in place of its sums: %s",
                                      listing->sums.path, damage.text));
    }
    return run_load_listed(run, listing, &(struct load_steps){.take = take_values, .data = run},
                           error);
}

bool run_load(struct run *run, const char *path, const struct run_options *options,
              struct cct_error *error)
{
    if (!run_init(run, options))
        return cct_fail(error, "out of memory");
    struct listing listing = {0};
    bool loaded = list_profiles(&listing, path, error) && load_listing(run, &listing, error);
    listing_free(&listing);
    return loaded;
}
