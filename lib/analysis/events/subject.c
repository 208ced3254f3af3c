/* Adds up a subject's rows without recursion, since the reader's stack may be small. */
#include "lib/analysis/events/subject.h"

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

static void add_subtree(int64_t *total, const struct subject *top, uint32_t metric,
                        enum cct_combine combine)
{
    for (const struct subject *at = top; at; at = next_below(top, at, metric)) {
        for (const struct row_link *link = at->rows; link; link = link->next)
            cct_row_combine(link->metrics, link->row, metric, combine, total);
    }
}

int64_t subject_value(const struct subject *subject, uint32_t metric, enum cct_combine combine)
{
    int64_t total = cct_empty_value(combine);
    add_subtree(&total, subject, metric, combine);
    for (const struct subject_link *part = subject->parts; part; part = part->next)
        add_subtree(&total, part->subject, metric, combine);
    return shown_value(total);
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
