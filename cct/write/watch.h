/*
 * Running values of one metric over many rows, which cost the same to read however many those are.
 * Whoever changes a watched row passes on how it differs from what the watch has seen of it. So a
 * watch can begin while its rows change, and has every change exactly once.
 */
#ifndef CCT_WRITE_WATCH_H
#define CCT_WRITE_WATCH_H

#include "cct/base/pages.h"
#include "cct/read/row_metrics.h"

enum {
    /* Up to this many rows and contexts, adding them up is quick, and costs writers nothing. */
    CCT_WATCH_THRESHOLD = 32,
    /* Of events that may overlap at will, as contexts do. Each slows the rows under it. */
    CCT_MAX_OVERLAPPING_WATCHES = 64,
};

/* Who changes a metric's slots. Each passes on only its own, and so has done so when it returns. */
enum cct_author {
    CCT_BY_CALL = 1U << 0U,
    CCT_BY_DEVICE = 1U << 1U,
    CCT_BY_SWEEP = 1U << 2U,
    CCT_BY_MEMORY = 1U << 3U,
    CCT_BY_RANGE = 1U << 4U,
    CCT_BY_PROGRAM = 1U << 5U,
};

/* Zeroed, it is empty. One thread at a time adds to it. Nothing is freed, and no malloc called. */
struct cct_watches {
    struct cct_watched_rows *_Atomic rows;
    struct cct_arena arena;
};

struct cct_watch;

/*
 * Gives the set for a new watch, once every later change by that author will be followed by
 * cct_watches_update, and every earlier one is visible. NULL if that cannot be had.
 */
typedef struct cct_watches *cct_watches_opener(enum cct_author author);

/* For a metric of the process's own profile. NULL if it cannot be made. */
struct cct_watch *cct_watch_create(cct_watches_opener *open, uint32_t metric,
                                   enum cct_combine combine);

/* Does nothing unless the row has the watch's metric. */
void cct_watch_add_row(struct cct_watch *watch, const struct cct_row *row,
                       const struct cct_row_metrics *metrics);

/*
 * What the rows combine to, from any thread and without a lock. False if the caller must add them
 * up itself: memory was short for one, or a thread has stopped in the middle of a change to a peak.
 */
bool cct_watch_read(const struct cct_watch *watch, int64_t *total);

/*
 * From any thread and without a lock, after it has changed the row. Threads of different `lane`
 * seldom write the same memory.
 */
void cct_watches_update(const struct cct_watches *watches, const struct cct_row *row,
                        enum cct_author author, unsigned lane);

#endif
