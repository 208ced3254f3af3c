/* Puts each slice on the first lane of its thread or stream in which it fits. */
#include "lib/export/perfetto_tracks.h"

enum {
    /* Bounds the search. It is as many ranges as can be open, and more than a device overlaps. */
    LAST_LANE = 1024
};

bool tracks_init(struct tracks *tracks, FILE *out, uint32_t pid)
{
    *tracks = (struct tracks){.out = out, .pid = pid};
    return TABLE_INIT(tracks->list, key);
}

void tracks_free(struct tracks *tracks)
{
    for (uint32_t i = 1; i < tracks->list.count; i++)
        table_free(&tracks->list.at[i].open.table);
    table_free(&tracks->list.table);
}

static void write_name(FILE *out, struct track_key key)
{
    if (key.device)
        fprintf(out, "device %u ", key.device - 1);
    if (key.kind == TRACK_THREAD)
        fprintf(out, "thread %u", key.number);
    else if (key.kind == TRACK_STARTED_RANGES)
        fputs("started ranges", out);
    else if (key.number == CCT_LAST_STREAM)
        fputs("other streams", out);
    else
        fprintf(out, "stream %u", key.number);
    if (key.lane)
        fprintf(out, ", lane %u", key.lane + 1);
}

static uint32_t find_track(struct tracks *tracks, struct track_key key)
{
    uint32_t known = tracks->list.count;
    uint32_t index = table_add(&tracks->list.table, &(struct track){.key = key});
    if (index < known)
        return index;
    fprintf(tracks->out,
            ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%u,\"tid\":%u,\"args\":{\"name\":\"",
            tracks->pid, tracks->pid + index);
    write_name(tracks->out, key);
    fputs("\"}}", tracks->out);
    return index;
}

typedef bool placer(struct track *track, uint64_t start_ns, uint64_t end_ns);

static bool place_after(struct track *track, uint64_t start_ns, uint64_t end_ns)
{
    if (start_ns < track->busy_until)
        return false;
    track->busy_until = end_ns;
    return true;
}

/* Ranges of different domains need not nest. */
static bool place_within(struct track *track, uint64_t start_ns, uint64_t end_ns)
{
    if (!track->open.at && !LIST_INIT(track->open))
        return true;
    while (track->open.count > 1 && track->open.at[track->open.count - 1] <= start_ns)
        track->open.count--;
    if (track->open.count > 1 && track->open.at[track->open.count - 1] < end_ns)
        return false;
    table_add(&track->open.table, &end_ns);
    return true;
}

static uint32_t find_lane(struct tracks *tracks, struct track_key key, placer *place,
                          uint64_t start_ns, uint64_t end_ns)
{
    for (;; key.lane++) {
        uint32_t index = find_track(tracks, key);
        if (!index || place(&tracks->list.at[index], start_ns, end_ns) || key.lane == LAST_LANE)
            return tracks->pid + index;
    }
}

uint32_t track_of_thread(struct tracks *tracks, uint32_t thread)
{
    return tracks->pid + find_track(tracks, (struct track_key){TRACK_THREAD, .number = thread});
}

uint32_t track_of_range(struct tracks *tracks, const struct timeline_range *range)
{
    if (range->kind == CCT_STARTED_RANGE)
        return find_lane(tracks, (struct track_key){.kind = TRACK_STARTED_RANGES}, place_after,
                         range->start_ns, range->end_ns);
    return find_lane(tracks, (struct track_key){TRACK_THREAD, .number = range->thread},
                     place_within, range->start_ns, range->end_ns);
}

uint32_t track_of_work(struct tracks *tracks, const struct timeline_work *work)
{
    return find_lane(tracks, (struct track_key){TRACK_STREAM, work->device, work->stream, 0},
                     place_after, work->start_ns, work->end_ns);
}
