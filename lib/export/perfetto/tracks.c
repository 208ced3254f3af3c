/* Puts each slice on the first lane of its thread or stream in which it fits. */
#include "lib/export/perfetto/tracks.h"

#include "lib/analysis/run/devices.h"

enum {
    /* Bounds the search. It is as many ranges as can be open, and more than a device overlaps. */
    LAST_LANE = 1024
};

bool tracks_init(struct tracks *tracks, FILE *out, struct run *run, struct labels *labels,
                 uint32_t pid)
{
    *tracks = (struct tracks){.out = out, .run = run, .labels = labels, .pid = pid};
    return TABLE_INIT(tracks->list, key);
}

void tracks_free(struct tracks *tracks)
{
    for (uint32_t i = 1; i < tracks->list.count; i++)
        table_free(&tracks->list.at[i].open.table);
    table_free(&tracks->list.table);
}

static const char *name_of(const struct tracks *tracks, struct track_key key)
{
    struct string_pool *pool = &tracks->labels->pool;
    const char *name = "started ranges";
    if (key.kind == TRACK_THREAD)
        name = pool_format(pool, "thread %u", key.number);
    else if (key.kind == TRACK_STREAM && key.number == CCT_LAST_STREAM)
        name = "other streams";
    else if (key.kind == TRACK_STREAM)
        name = pool_format(pool, "stream %u", key.number);
    if (key.device_number)
        name = pool_format(pool, "device %u %s", key.device_number - 1, name);
    if (key.lane)
        name = pool_format(pool, "%s, lane %u", name, key.lane + 1);
    const char *identity =
        key.device ? device_identity(tracks->run, &tracks->run->devices.at[key.device]) : "";
    return identity[0] ? pool_format(pool, "%s (%s)", name, identity) : name;
}

static uint32_t find_track(struct tracks *tracks, struct track_key key)
{
    uint32_t known = tracks->list.count;
    uint32_t index = table_add(&tracks->list.table, &(struct track){.key = key});
    if (index < known)
        return index;
    fprintf(tracks->out,
            ",\n{\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%u,\"tid\":%u,\"args\":{\"name\":",
            tracks->pid, tracks->pid + index);
    labels_write_text(tracks->labels, tracks->out, name_of(tracks, key));
    fputs("}}", tracks->out);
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
    struct track_key key = {TRACK_STREAM, work->device_number, work->device, work->stream, 0};
    return find_lane(tracks, key, place_after, work->start_ns, work->end_ns);
}
