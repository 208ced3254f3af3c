/* What an event is about, and the rows that add up to its value. */
#ifndef ANALYSIS_EVENTS_SUBJECT_H
#define ANALYSIS_EVENTS_SUBJECT_H

#include "cct/write/watch.h"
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

struct subject_watch {
    const struct subject_watch *next;
    struct cct_watch *watch;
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
    const struct subject_watch *watches;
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

/* The value now. Takes no lock, and time in proportion to the `steps`: its contexts and rows. */
int64_t subject_value(const struct subject *subject, uint32_t metric, enum cct_combine combine,
                      size_t *steps);

/* For the thread that adds. Gives a watch of that metric the subject's rows, now and to come. */
void subject_watch(struct subject *subject, uint32_t metric, struct subject_watch *watch);

/* Gives a row that the subject has just got to the watches of all whose values it counts in. */
void subject_watch_row(const struct subject *subject, const struct row_link *link);

void subject_event_name(const struct subject *subject, const char *metric,
                        char name[EVENT_NAME_SIZE]);

#endif
