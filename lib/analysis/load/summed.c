/* The digests give what each process has apart, and the sums give the paths and their values. */
#include "lib/analysis/load/summed.h"

#include "lib/analysis/merge/merge_sums.h"
#include "lib/analysis/merge/sums_check.h"

struct summed_loading {
    struct cct_profile sums;
    struct merge merge;
    size_t members_left;
    bool is_whole;
    struct cct_error *damage;
};

/* The member's checksum covers its digest, and shows damage that the sums would hide. */
static bool open_digest(void *data, const struct listed_profile *listed, struct cct_error *error)
{
    (void)data;
    struct cct_mapping member;
    struct cct_place digest = {listed->place.path, listed->place.offset + CCT_NESTED_OFFSET};
    bool is_sound = cct_mapping_open(&member, listed->place, error) &&
                    cct_mapping_extend(&member, member.header->size, error) &&
                    cct_mapping_verify(&member, CCT_MAIN_CHECKSUM, error);
    cct_mapping_close(&member);
    return is_sound && cct_profile_open(listed->profile, digest, error);
}

/* The sums' metrics come before any digest's, and their devices' memory after all of them. */
static bool take_digest(void *data, const struct listed_profile *listed, struct cct_error *error)
{
    struct summed_loading *loading = data;
    struct merge merge;
    merge_begin(&merge, loading->merge.run, listed->profile);
    merge.is_digest = true;
    bool merged = merge_catch_up(&loading->merge, error) && merge_catch_up(&merge, error);
    if (merged)
        merge_values(&merge, listed->place, true);
    merge_end(&merge);
    if (merged && --loading->members_left == 0)
        loading->is_whole = merge_sums(&loading->merge, loading->damage);
    return merged;
}

bool run_load_summed(struct run *run, const struct listing *listing, struct cct_error *damage)
{
    struct summed_loading loading = {.members_left = listing->count, .damage = damage};
    struct load_steps steps = {.open = open_digest, .take = take_digest, .data = &loading};
    struct cct_error error;
    if (!sums_open(&loading.sums, listing->sums, damage))
        return false;
    merge_begin(&loading.merge, run, &loading.sums);
    bool loaded = run_load_listed(run, listing, &steps, &error) && loading.is_whole;
    merge_end(&loading.merge);
    cct_profile_free(&loading.sums);
    return loaded;
}
