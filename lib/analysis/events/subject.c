/* Goes through a subject's rows without recursion, since the reader's stack may be small. */
#include "lib/analysis/events/subject.h"

typedef void row_visitor(const struct row_link *link, void *data);

static const struct subject *next_below(const struct subject *top, const struct subject *at,
                                        uint32_t metric)
{
    const struct subject *child = at->metrics & metric_bit(metric) ? at->first_child : NULL;
    if (child)
        return child;
    while (at != top && !at->next_sibling)
        at = at->parent;
    return at == top ? NULL : at->next_sibling;
}

/* These two give the number of subjects and rows that they went through. */
static inline size_t visit_subtree(const struct subject *top, uint32_t metric, row_visitor *visit,
                                   void *data)
{
    size_t steps = 0;
    for (const struct subject *at = top; at; at = next_below(top, at, metric), steps++) {
        for (const struct row_link *link = at->rows; link; link = link->next, steps++)
            visit(link, data);
    }
    return steps;
}

static inline size_t visit_rows(const struct subject *subject, uint32_t metric, row_visitor *visit,
                                void *data)
{
    size_t steps = visit_subtree(subject, metric, visit, data);
    for (const struct subject_link *part = subject->parts; part; part = part->next)
        steps += visit_subtree(part->subject, metric, visit, data);
    return steps;
}

struct sum {
    uint32_t metric;
    enum cct_combine combine;
    int64_t total;
};

static void add_to_sum(const struct row_link *link, void *data)
{
    struct sum *sum = data;
    cct_row_combine(link->metrics, link->row, sum->metric, sum->combine, &sum->total);
}

int64_t subject_value(const struct subject *subject, uint32_t metric, enum cct_combine combine,
                      size_t *steps)
{
    struct sum sum = {metric, combine, cct_empty_value(combine)};
    *steps = visit_rows(subject, metric, add_to_sum, &sum);
    return shown_value(sum.total);
}

static void add_to_watch(const struct row_link *link, void *watch)
{
    cct_watch_add_row(watch, link->row, link->metrics);
}

void subject_watch(struct subject *subject, uint32_t metric, struct subject_watch *watch)
{
    visit_rows(subject, metric, add_to_watch, watch->watch);
    watch->next = subject->watches;
    subject->watches = watch;
}

static void offer_row(const struct subject *subject, const struct row_link *link)
{
    for (const struct subject_watch *each = subject->watches; each; each = each->next)
        add_to_watch(link, each->watch);
}

void subject_watch_row(const struct subject *subject, const struct row_link *link)
{
    for (const struct subject *at = subject; at && (at == subject || at->scope != EVENT_TOTAL);
         at = at->parent) {
        offer_row(at, link);
        for (const struct subject_link *whole = at->part_of; whole; whole = whole->next)
            offer_row(whole->subject, link);
    }
}

void subject_event_name(const struct subject *subject, const char *metric,
                        char name[EVENT_NAME_SIZE])
{
    if (subject->scope == EVENT_TOTAL)
        snprintf(name, EVENT_NAME_SIZE, "%s", metric);
    else if (subject->scope == EVENT_CONTEXT)
        event_name_context(name, metric, subject->hash);
    else
        event_name_scoped(name, metric, subject->scope, subject->name);
}
