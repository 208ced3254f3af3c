/* What an event is about, and the rows that add up to its value. */
#ifndef ANALYSIS_EVENTS_SUBJECT_H
#define ANALYSIS_EVENTS_SUBJECT_H

#include "lib/analysis/live/live_run.h"
#include "lib/common/plugin/event_name.h"

struct row_link {
    const struct row_link *next;
    const struct cct_row *row;
    const struct cct_row_metrics *metrics;
};

struct subject_link {
    const struct subject_link *next;
    struct subject *subject;
};

/*
 * Contexts form one tree and nested ranges another. A function, a kernel or a range's name is a
 * list of disjoint subtrees, its parts. Lists grow only at their heads and nothing is ever moved,
 * so a reader needs no lock. The total has every row itself, and so needs no children.
 */
struct subject {
    struct subject *parent;
    struct subject *_Atomic first_child;
    struct subject *next_sibling;
    const struct row_link *_Atomic rows;
    const struct subject_link *_Atomic parts;
    /* A bit for each metric that its rows can have; see metric_bit. */
    _Atomic uint64_t metrics;

    /* The rest is for the one thread that adds. */
    const struct subject_link *part_of;
    enum event_scope scope;
    /* No list of events shows it: a frame inside a GPU call, or a range that views fold. */
    bool hidden;
    /* A context's hash, and where its path ends; or the name of any other: of a nesting, its
     * family's. */
    uint64_t hash;
    struct context_place place;
    const char *name;
    /* The next of its scope whose name has the same event_subject_hash. */
    struct subject *same_hash;
};

/* There is no metric 0, so its bit stands for all those that have none of their own. */
static inline uint64_t metric_bit(uint32_t metric)
{
    return metric < 64 ? UINT64_C(1) << metric : 1;
}

/* The value now. Takes no lock, and time in proportion to the rows. */
int64_t subject_value(const struct subject *subject, uint32_t metric, enum cct_combine combine);

void subject_event_name(const struct subject *subject, const char *metric,
                        char name[EVENT_NAME_SIZE]);

#endif
