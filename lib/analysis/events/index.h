/* Every event that a run has, kept up to date as rows appear. For one thread at a time. */
#ifndef ANALYSIS_EVENTS_INDEX_H
#define ANALYSIS_EVENTS_INDEX_H

#include "lib/analysis/events/subject.h"

struct event {
    struct subject *subject;
    uint32_t metric;
};

typedef void event_visitor(struct event event, void *data);

struct keyed_subject {
    /* A context's hash, or the address of an interned name. */
    uint64_t key;
    struct subject *subject;
};

struct subject_list {
    TABLE_OF(struct subject *);
};

/* The two names under which a function or a kernel counts. Often they are the same. */
struct event_names {
    const char *name;
    const char *alias;
};

/* It must not be moved. Free it whether or not it could be made. */
struct index {
    struct live_run *live;
    struct cct_arena arena;
    /* In the order of their appearance. */
    struct {
        TABLE_OF(struct keyed_subject);
    } by_scope[EVENT_SCOPES];
    /* Those that have a name, by scope and event_subject_hash. */
    struct cct_map by_hash;
    /* Numbered as the run's contexts and ranges are. */
    struct subject_list contexts;
    struct subject_list ranges;
    /* Numbered as the tree's nodes are, and for native code by name. */
    TABLE_OF(struct event_names) node_names;
    TABLE_OF(struct event_names) source_names;
    /* The pairs of subject and metric that share one bit. */
    struct cct_map further_metrics;
    /* Those of functions and contexts count towards a limit. */
    uint32_t watches;
    uint32_t overlapping_watches;
    bool failed;
};

bool index_init(struct index *index, struct live_run *live);
void index_free(struct index *index);

/* Takes in new rows. `appeared`, unless NULL, is told of each event that they bring. */
bool index_catch_up(struct index *index, event_visitor *appeared, void *data,
                    struct cct_error *error);

struct subject *index_subject(const struct index *index, enum event_scope scope, uint64_t key);

/* Whether any of the subject's rows can have the metric. */
bool index_has(const struct index *index, struct event event);

/* Visits the subjects of one scope that can have the metric; the total always can. */
void index_visit(const struct index *index, uint32_t metric, enum event_scope scope,
                 event_visitor *visit, void *data);

/* A running value for an event of the process's own, or NULL. It calls no malloc. */
const struct cct_watch *index_watch(struct index *index, struct event event,
                                    cct_watches_opener *open);

/* For a name without SDE_PREFIX. The subject is NULL, or the metric 0, if the run has no such. */
struct event index_find(const struct index *index, const char *name);

static inline const struct run_metric *event_metric(const struct index *index, struct event event)
{
    return &index->live->run.metrics.at[event.metric];
}

static inline int64_t event_value(const struct index *index, struct event event)
{
    return subject_value(event.subject, event.metric, event_metric(index, event)->combine,
                         &(size_t){0});
}

#endif
