/* One process's tracks. Viewers need a track's slices to nest, so the others get further lanes. */
#ifndef EXPORT_PERFETTO_TRACKS_H
#define EXPORT_PERFETTO_TRACKS_H

#include "lib/analysis/process/timeline.h"
#include "lib/export/perfetto/labels.h"

struct track_key {
    enum track_kind {
        TRACK_THREAD,
        TRACK_STARTED_RANGES,
        TRACK_STREAM,
    } kind;
    /* As in struct timeline_work. */
    uint32_t device_number;
    uint32_t device;
    /* The thread's slot, or the stream. */
    uint32_t number;
    uint32_t lane;
};

struct track {
    struct track_key key;
    /* When its latest slice ends. */
    uint64_t busy_until;
    /* On a thread's lane, when each of the open ranges ends, the outermost first. */
    TABLE_OF(uint64_t) open;
};

struct tracks {
    FILE *out;
    struct run *run;
    struct labels *labels;
    /* A track's id is this plus its index, since viewers want no id twice. */
    uint32_t pid;
    TABLE_OF(struct track) list;
};

/* Free them whether or not this succeeds. `list.table.failed` says if memory was ever short. */
bool tracks_init(struct tracks *tracks, FILE *out, struct run *run, struct labels *labels,
                 uint32_t pid);
void tracks_free(struct tracks *tracks);

/* Each gives a track's id, and writes its name if it is new. Slices come by rising start. */
uint32_t track_of_thread(struct tracks *tracks, uint32_t thread);
uint32_t track_of_range(struct tracks *tracks, const struct timeline_range *range);
uint32_t track_of_work(struct tracks *tracks, const struct timeline_work *work);

#endif
