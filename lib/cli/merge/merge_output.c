/* An earlier result may be the only copy of its processes, so the new one must have them all. */
#include "lib/cli/merge/merge_output.h"

#include "lib/analysis/util/selection.h"
#include "lib/common/directory/run_members.h"

#include <stdlib.h>

static bool is_input(const struct run_member *member, const struct run_member *entries,
                     size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (entries[i].has_header && identities_are_equal(&member->identity, &entries[i].identity))
            return true;
    }
    return false;
}

static bool keeps_all_members(const struct merge_output *merge)
{
    const struct listing *listing = &merge->listing;
    struct run_member *entries = list_run_members(listing);
    size_t given = listing->count - listing->fallbacks;
    bool keeps = entries != NULL;
    for (size_t i = given; keeps && i < listing->count; i++)
        keeps = entries[i].place.offset && selection_has(merge->ranks, entries[i].identity.rank) &&
                (entries[i].better ? entries[i].better < entries + given
                                   : is_input(&entries[i], entries, given));
    free(entries);
    return keeps;
}

/* It becomes the last input, for it may have names, or a sound copy, that the others have lost. */
static bool take_in_existing(const struct atomic_output *output, struct cct_error *error)
{
    struct merge_output *merge = output->data;
    struct stat now;
    if (stat(output->target, &now) != 0 || now.st_ino == merge->existing.st_ino)
        return true;
    if (output->draft[0])
        return cct_fail(error, "another merge wrote %s meanwhile; choose another file with -o",
                        output->path);
    merge->existing = now;
    size_t given = merge->listing.count;
    if (!list_profiles(&merge->listing, output->target, error))
        return false;
    merge->listing.fallbacks = merge->listing.count - given;
    return keeps_all_members(merge) ||
           cct_fail(error,
                    "%s is damaged, or has processes that the new result would lack, and may be "
                    "their only copy; choose another file with -o, or replace it with --force",
                    output->path);
}

void merge_output_init(struct merge_output *output, const char *path, bool force, const char *ranks)
{
    *output = (struct merge_output){
        .file = {.path = path,
                 .force = force,
                 .kind.signature = CCT_MERGED_SIGNATURE,
                 .kind.signature_offset =
                     sizeof(struct cct_header) + offsetof(struct cct_chunk, reserved),
                 .may_replace = take_in_existing,
                 .data = output,
                 .inputs = &output->listing},
        .listing.adds_runs = true,
        .ranks = ranks};
}
