/* Members travel in batches, so that a rank seldom waits for a root that is reading its own. */
#include "lib/mpi/members.h"

#include "cct/base/file.h"
#include "lib/mpi/channel.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>

enum {
    /* A batch is sent when it has so many bytes, or so many profiles. */
    BATCH_SIZE = 16 << 20,
    BATCH_COUNT = 256,
};

/* What became of one of a share's profiles. */
struct outcome {
    size_t index;
    /* In its rank's `merging`; or 0, with a cause. */
    uint64_t offset;
    bool has_damaged_timeline;
    struct cct_error cause;
};

static void read_member(struct merging *merging, struct cct_place place, struct outcome *outcome)
{
    struct cct_profile profile;
    if (!cct_profile_open(&profile, place, &outcome->cause))
        return;
    if (merging_add_member(merging, &(struct listed_profile){0, place, &profile}, &outcome->cause))
        outcome->offset = merging_write_member(merging, &profile);
    outcome->has_damaged_timeline = profile.has_damaged_timeline;
    cct_profile_free(&profile);
}

/* After a failure there are no bytes, and the ranks will agree to write nothing. */
static void send_batch(struct merging *merging, const struct outcome *outcomes, size_t count)
{
    size_t size = merging->error ? 0 : merging->end - CCT_NESTED_OFFSET;
    char *file = size ? mmap(NULL, merging->end, PROT_READ, MAP_SHARED, merging->fd, 0) : NULL;
    channel_need(file != MAP_FAILED);
    channel_send(ROOT, outcomes, count * sizeof *outcomes);
    channel_send(ROOT, file ? file + CCT_NESTED_OFFSET : NULL, size);
    if (file)
        munmap(file, merging->end);
    merging->end = CCT_NESTED_OFFSET;
}

/* An empty batch is the last. */
void members_send(struct merging *merging, const struct share *share, const struct plan *plan)
{
    struct outcome *outcomes = calloc(BATCH_COUNT, sizeof *outcomes);
    size_t count = 0;
    channel_need(outcomes);
    for (size_t i = 0; i < share->listing.count; i++) {
        if (!plan->is_chosen[i])
            continue;
        outcomes[count] = (struct outcome){.index = i};
        read_member(merging, share->listing.places[i], &outcomes[count++]);
        if (count == BATCH_COUNT || merging->end >= BATCH_SIZE) {
            send_batch(merging, outcomes, count);
            count = 0;
        }
    }
    if (count > 0)
        send_batch(merging, outcomes, count);
    send_batch(merging, outcomes, 0);
    free(outcomes);
}

static void note_outcome(struct members *members, size_t index, const struct outcome *outcome)
{
    struct string_pool *strings = &members->merging->run->strings;
    members->offsets[index] = outcome->offset;
    members->notes[index] =
        (struct member_note){outcome->offset ? NULL : pool_raw(strings, outcome->cause.text),
                             outcome->has_damaged_timeline};
}

/* Returns whether it was the rank's last. */
static bool receive_batch(struct members *members, const struct plan *plan, int rank)
{
    struct merging *merging = members->merging;
    struct parcel list = channel_receive(rank);
    struct parcel batch = channel_receive(rank);
    struct outcome *outcomes = list.bytes;
    for (size_t i = 0; i < list.size / sizeof *outcomes; i++) {
        if (outcomes[i].offset)
            outcomes[i].offset += merging->end - CCT_NESTED_OFFSET;
        note_outcome(members, plan->starts[rank] + outcomes[i].index, &outcomes[i]);
    }
    if (!merging->error)
        merging->error = cct_file_write(merging->fd, batch.bytes, batch.size, merging->end);
    merging->end += batch.size;
    free(list.bytes);
    free(batch.bytes);
    return list.size == 0;
}

void members_collect(struct members *members, const struct plan *plan)
{
    const struct listing *listing = members->listing;
    members->offsets = calloc(listing->count, sizeof *members->offsets);
    members->notes = calloc(listing->count, sizeof *members->notes);
    channel_need(members->offsets && members->notes);
    size_t next = 0;
    size_t own = plan->starts[ROOT + 1];
    for (int senders = channel_ranks() - 1; senders > 0 || next < own;) {
        int rank = senders > 0 ? channel_sender(next == own) : -1;
        if (rank >= 0) {
            senders -= receive_batch(members, plan, rank);
        } else if (plan->is_chosen[next++]) {
            struct outcome outcome = {.index = next - 1};
            read_member(members->merging, listing->places[outcome.index], &outcome);
            note_outcome(members, outcome.index, &outcome);
        }
    }
}

/* A surveyed profile is in the file by now, and its digest has all that is still needed. */
static bool open_member(void *data, const struct listed_profile *listed, struct cct_error *error)
{
    const struct members *members = data;
    const struct member_note *note = &members->notes[listed->index];
    if (listed->index >= members->listing->surveyed)
        return cct_profile_open(listed->profile, listed->place, error);
    if (note->cause)
        return cct_fail(error, "%s", note->cause);
    struct cct_fd_path file = cct_fd_path_of(members->merging->fd);
    struct cct_place digest = {file.text, members->offsets[listed->index] + CCT_NESTED_OFFSET};
    if (!cct_profile_open(listed->profile, digest, error)) {
        members->merging->error = EIO;
        return false;
    }
    listed->profile->has_damaged_timeline = note->has_damaged_timeline;
    return true;
}

/* The others are an earlier result's, which has a better copy than any rank. */
static bool take_member(void *data, const struct listed_profile *listed, struct cct_error *error)
{
    struct members *members = data;
    if (listed->index >= members->listing->surveyed) {
        if (!merging_add_member(members->merging, listed, error))
            return false;
        members->offsets[listed->index] = merging_write_member(members->merging, listed->profile);
    }
    merging_note_process(members->merging, listed);
    return true;
}

bool members_finish(struct members *members, struct cct_error *error)
{
    struct merging *merging = members->merging;
    struct load_steps steps = {.open = open_member, .take = take_member, .data = members};
    return run_load_listed(merging->run, members->listing, &steps, error) &&
           merging_finish(merging, members->offsets, members->listing->count, error);
}

void members_free(struct members *members)
{
    free(members->offsets);
    free(members->notes);
}
