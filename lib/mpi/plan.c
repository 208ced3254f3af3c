/* Only identities travel, so the root opens no other rank's file. */
#include "lib/mpi/plan.h"

#include "lib/analysis/load/listed.h"
#include "lib/mpi/channel.h"
#include "lib/mpi/draft_guard.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each place is its offset, and its path with a NUL. */
static void send_places(const struct listing *listing)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    channel_need(out);
    for (size_t i = 0; i < listing->count; i++) {
        const struct cct_place *at = &listing->places[i];
        fwrite(&at->offset, sizeof at->offset, 1, out);
        fwrite(at->path, strlen(at->path) + 1, 1, out);
    }
    channel_need(!ferror(out) && fclose(out) == 0);
    channel_send(ROOT, bytes, size);
    free(bytes);
    channel_send(ROOT, listing->marks, listing->marks_length);
}

/* A listing ends each of its marks with a space, and would add another. */
static void add_marks(struct listing *listing, const char *marks, size_t length)
{
    char *names = length ? strndup(marks, length - 1) : NULL;
    channel_need(!length || (names && listing_add_marks(listing, names)));
    free(names);
}

static void receive_places(struct listing *listing, int rank)
{
    struct parcel places = channel_receive(rank);
    for (const char *at = places.bytes; at < (const char *)places.bytes + places.size;) {
        struct cct_place place = {.path = at + sizeof place.offset};
        memcpy(&place.offset, at, sizeof place.offset);
        channel_need(listing_add_place(listing, place));
        at = place.path + strlen(place.path) + 1;
    }
    free(places.bytes);
    struct parcel marks = channel_receive(rank);
    add_marks(listing, marks.bytes, marks.size);
    free(marks.bytes);
}

static void gather_places(struct plan *plan, const struct listing *own, struct listing *all)
{
    all->has_whole_runs = channel_union(own->has_whole_runs);
    if (channel_rank() != ROOT) {
        send_places(own);
        return;
    }
    plan->starts = calloc((size_t)channel_ranks() + 1, sizeof *plan->starts);
    channel_need(plan->starts && LIST_INIT(plan->surveys));
    for (size_t i = 0; i < own->count; i++)
        channel_need(listing_add_place(all, own->places[i]));
    add_marks(all, own->marks, own->marks_length);
    for (int rank = 1; rank < channel_ranks(); rank++) {
        plan->starts[rank] = all->count;
        receive_places(all, rank);
    }
    plan->starts[channel_ranks()] = all->count;
}

static void add_surveys(struct plan *plan, const struct survey_entry *surveys, size_t count)
{
    for (size_t i = 0; i < count; i++)
        channel_need(table_add(&plan->surveys.table, &surveys[i]));
}

static void gather_surveys(struct plan *plan, const struct share *share, struct listing *all)
{
    const struct survey_entry *own = share->surveys.at + 1;
    if (channel_rank() != ROOT) {
        channel_send(ROOT, own, share->listing.count * sizeof *own);
        return;
    }
    table_restart(&plan->surveys.table);
    add_surveys(plan, own, share->listing.count);
    for (int rank = 1; rank < channel_ranks(); rank++) {
        struct parcel surveys = channel_receive(rank);
        add_surveys(plan, surveys.bytes, surveys.size / sizeof *own);
        free(surveys.bytes);
    }
    all->surveys = plan->surveys.at + 1;
    all->surveyed = all->count;
}

/* An earlier result will join the inputs, and should have copies of them. */
static bool may_have_copies(const struct merge_output *output)
{
    const struct listing *all = &output->listing;
    TABLE_OF(struct { uint64_t process; }) seen;
    bool found = !output->file.force && access(output->file.path, F_OK) == 0;
    channel_need(TABLE_INIT(seen, process));
    for (size_t i = 0; !found && i < all->surveyed; i++) {
        uint32_t known = seen.count;
        found = all->surveys[i].has_header &&
                table_add(&seen.table, &all->surveys[i].identity.process) < known;
    }
    table_free(&seen.table);
    return found;
}

/* To choose among copies, each is read whole. That is left until some are known to be there. */
static void survey_all(struct plan *plan, struct share *share, struct merge_output *output)
{
    gather_places(plan, &share->listing, &output->listing);
    gather_surveys(plan, share, &output->listing);
    if (!channel_union(channel_rank() == ROOT && may_have_copies(output)))
        return;
    for (size_t i = 0; i < share->listing.count; i++)
        share->surveys.at[i + 1].progress = profile_progress(share->listing.places[i]);
    gather_surveys(plan, share, &output->listing);
}

/* The other ranks may work in other directories. */
static bool locate(struct atomic_output *file, char target[2 * PATH_MAX], struct cct_error *error)
{
    char here[PATH_MAX] = "";
    if (!atomic_output_locate(file, error))
        return false;
    if (file->target[0] != '/' && !getcwd(here, sizeof here))
        return cct_fail(error, "cannot write %s: %s", file->path, strerror(errno));
    snprintf(target, 2 * PATH_MAX, "%s%s%s", here, here[0] ? "/" : "", file->target);
    return true;
}

static bool begin_file(const struct share *share, const struct run *run,
                       struct merge_output *output)
{
    struct atomic_output *file = &output->file;
    bool is_root = channel_rank() == ROOT;
    char target[2 * PATH_MAX] = "";
    struct cct_error error = {"no rank has found a profile; give the directory that `gpucct run` "
                              "wrote, and merge on the nodes on which it ran"};
    if (!channel_agree(!is_root || (output->listing.count > 0 && locate(file, target, &error)),
                       &error))
        return false;
    channel_broadcast(target, sizeof target);
    file->inputs = NULL;
    file->barred = channel_union(share_privacy(share, run, target));
    bool begun = !is_root || atomic_output_begin(file, &error);
    if (is_root && begun)
        draft_guard_watch(file);
    return channel_agree(begun, &error);
}

static void choose(struct plan *plan, const struct run *run, const struct listing *all)
{
    struct run_member *members = list_run_members(all);
    plan->is_chosen = calloc(all->count, sizeof *plan->is_chosen);
    channel_need(members && plan->is_chosen);
    for (size_t i = 0; i < all->surveyed; i++)
        plan->is_chosen[i] = run_selects(run, &members[i]);
    free(members);
    for (int rank = 1; rank < channel_ranks(); rank++)
        channel_send(rank, plan->is_chosen + plan->starts[rank],
                     (plan->starts[rank + 1] - plan->starts[rank]) * sizeof *plan->is_chosen);
}

bool plan_make(struct plan *plan, struct share *share, const struct run *run,
               struct merge_output *output)
{
    survey_all(plan, share, output);
    if (!begin_file(share, run, output))
        return false;
    if (channel_rank() == ROOT)
        choose(plan, run, &output->listing);
    else
        plan->is_chosen = channel_receive(ROOT).bytes;
    return true;
}

void plan_free(struct plan *plan)
{
    free(plan->is_chosen);
    free(plan->starts);
    table_free(&plan->surveys.table);
}
