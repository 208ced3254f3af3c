/* Hangs each new row in the trees of contexts and ranges, and finds the names above it. */
#include "lib/analysis/events/index.h"

#include "cct/read/context_hash.h"
#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/run/range_folding.h"
#include "lib/analysis/run/range_times.h"
#include "lib/analysis/tree/groups.h"
#include "lib/analysis/util/function_name.h"
#include "lib/common/text/numbered.h"

#include <stdlib.h>

static void *allocate(struct index *index, size_t size)
{
    void *block = cct_arena_alloc(&index->arena, size);
    index->failed |= !block;
    return block;
}

struct subject *index_subject(const struct index *index, enum event_scope scope, uint64_t key)
{
    return index->by_scope[scope].at[table_find(&index->by_scope[scope].table, &key)].subject;
}

/* Readers can reach it once its parent has it. Here and below, NULL means that memory is short. */
static struct subject *add_subject(struct index *index, struct subject *parent,
                                   enum event_scope scope, uint64_t key)
{
    struct subject *subject = allocate(index, sizeof *subject);
    if (!subject)
        return NULL;
    subject->scope = scope;
    subject->parent = parent;
    if (parent && parent->scope != EVENT_TOTAL) {
        subject->next_sibling = parent->first_child;
        parent->first_child = subject;
    }
    if (scope != EVENT_NO_SCOPE)
        index->failed |=
            !table_add(&index->by_scope[scope].table, &(struct keyed_subject){key, subject});
    return subject;
}

static struct subject *add_named(struct index *index, enum event_scope scope, const char *name)
{
    struct subject *subject = add_subject(index, NULL, scope, (uintptr_t)name);
    if (!subject)
        return NULL;
    uint32_t hash = event_subject_hash(name);
    const struct cct_map_value *known = cct_map_find(&index->by_hash, scope, hash);
    subject->name = name;
    subject->same_hash = known ? known->pointer : NULL;
    index->failed |= !cct_map_put(&index->by_hash, scope, hash,
                                  (struct cct_map_value){.id = 1, .pointer = subject});
    return subject;
}

static void add_part(struct index *index, enum event_scope scope, const char *name,
                     struct subject *part)
{
    struct subject *whole = index_subject(index, scope, (uintptr_t)name);
    whole = whole ? whole : add_named(index, scope, name);
    struct subject_link *links = whole ? allocate(index, 2 * sizeof *links) : NULL;
    if (!links)
        return;
    links[0] = (struct subject_link){whole->parts, part};
    links[1] = (struct subject_link){part->part_of, whole};
    whole->parts = &links[0];
    part->part_of = &links[1];
}

/* What no view shows is not listed either, though it can be read. */
static void add_to_name(struct index *index, enum event_scope scope, const char *name,
                        struct subject *part, bool is_shown)
{
    bool is_new = !index_subject(index, scope, (uintptr_t)name);
    add_part(index, scope, name, part);
    struct subject *whole = index_subject(index, scope, (uintptr_t)name);
    if (whole)
        whole->hidden = !is_shown && (is_new || whole->hidden);
}

/*
 * Namesakes share their events. Solver.relax also answers to relax, which is all the name that it
 * has before Python 3.11, and pack<int> to pack, as the source has it.
 */
static struct event_names names_of(struct index *index, const struct node *node)
{
    struct run *run = &index->live->run;
    const char *name = plain_name(run, node->name);
    const struct run_location *location = run_location_of(run, node->frame);
    if (location)
        return (struct event_names){name, location->own_name};
    uint32_t known = table_find(&index->source_names.table, &name);
    if (known)
        return index->source_names.at[known];
    struct event_names names = {name, source_name(&run->strings, name)};
    index->failed |= !table_add(&index->source_names.table, &names);
    return names;
}

static void name_new_nodes(struct index *index)
{
    const struct tree *tree = &index->live->paths.tree;
    while (!index->failed && index->node_names.count < tree->nodes.count) {
        struct event_names names = names_of(index, &tree->nodes.at[index->node_names.count]);
        index->failed |= !table_add(&index->node_names.table, &names);
    }
}

static bool is_on_path(const struct index *index, uint32_t node, const char *function)
{
    const struct node *nodes = index->live->paths.tree.nodes.at;
    const struct event_names *names = index->node_names.at;
    while (node && !((names[node].name == function || names[node].alias == function) &&
                     groups_take(BY_FUNCTION, nodes[node].kind)))
        node = nodes[node].parent;
    return node != 0;
}

static void add_to_events(struct index *index, enum event_scope scope, struct subject *context,
                          uint32_t node)
{
    struct event_names names = index->node_names.at[node];
    uint32_t caller = scope == EVENT_KERNEL ? 0 : index->live->paths.tree.nodes.at[node].parent;
    if (!is_on_path(index, caller, names.name))
        add_to_name(index, scope, names.name, context, true);
    if (names.alias != names.name && !is_on_path(index, caller, names.alias))
        add_to_name(index, scope, names.alias, context, false);
}

/* Only the outermost call of a function is a part of it, so that recursion counts once. */
static void add_to_names(struct index *index, struct subject *context)
{
    const struct node *nodes = index->live->paths.tree.nodes.at;
    uint32_t above = context->parent->place.node;
    for (uint32_t at = context->place.node; at && at != above; at = nodes[at].parent) {
        /* A call that is compiled into the program takes its own frame's place. */
        if (nodes[at].parent == nodes[above].parent && nodes[at].name == nodes[above].name)
            break;
        if (groups_take(BY_KERNEL, nodes[at].kind))
            add_to_events(index, EVENT_KERNEL, context, at);
        else if (groups_take(BY_FUNCTION, nodes[at].kind))
            add_to_events(index, EVENT_FUNCTION, context, at);
    }
}

static struct subject *context_below(struct index *index, struct subject *parent, uint64_t hash,
                                     struct context_place place)
{
    struct subject *context = index_subject(index, EVENT_CONTEXT, hash);
    if (context || !parent)
        return context;
    context = add_subject(index, parent, EVENT_CONTEXT, hash);
    if (context) {
        context->hash = hash;
        context->place = place;
        add_to_names(index, context);
    }
    return context;
}

static void add_new_contexts(struct index *index)
{
    const struct run *run = &index->live->run;
    const struct call_paths *paths = &index->live->paths;
    for (uint32_t i = index->contexts.count; !index->failed && i < run->contexts.count; i++) {
        cct_frame frame = run->contexts.at[i].frame;
        struct subject *parent = index->contexts.at[run->contexts.at[i].parent];
        const struct run_module *module = run_module_of(run, frame);
        const struct run_location *location = run_location_of(run, frame);
        uint64_t hash = location
                            ? cct_hash_location(parent->hash, location->identity)
                            : cct_hash_frame(parent->hash, module ? module->identity : NULL, frame);
        struct subject *context = context_below(index, parent, hash, paths->places[i]);
        if (context)
            context->hidden = paths->tree.nodes.at[context->place.node].kind == NODE_API;
        index->failed |= !table_add(&index->contexts.table, &context);
    }
}

/* A range is a part of its name and of its family's, unless one around it is already. */
static void add_to_range_names(struct index *index, uint32_t range, struct subject *nested)
{
    struct run *run = &index->live->run;
    const struct run_range *ranges = run->ranges.at;
    const char *name = ranges[range].name;
    const char *shown = ranges[range].shown ? ranges[ranges[range].shown].name : name;
    bool has_namesake = false;
    bool has_kin = false;
    nested->name = range_name_without(run, name, ALL_PLACES);
    for (uint32_t at = ranges[range].parent; at && !has_namesake; at = ranges[at].parent) {
        has_namesake = ranges[at].name == name;
        has_kin |= index->ranges.at[at]->name == nested->name;
    }
    if (!has_kin)
        add_to_name(index, EVENT_RANGE, nested->name, nested, shown == nested->name);
    if (!has_namesake && name != nested->name)
        add_to_name(index, EVENT_RANGE, name, nested, shown == name);
}

static void add_new_ranges(struct index *index)
{
    const struct run *run = &index->live->run;
    for (uint32_t i = index->ranges.count; !index->failed && i < run->ranges.count; i++) {
        struct subject *nested =
            add_subject(index, index->ranges.at[run->ranges.at[i].parent], EVENT_NO_SCOPE, 0);
        if (nested)
            add_to_range_names(index, i, nested);
        index->failed |= !table_add(&index->ranges.table, &nested);
    }
}

bool index_has(const struct index *index, struct event event)
{
    uint64_t bit = metric_bit(event.metric);
    return (event.subject->metrics & bit) &&
           (bit != 1 ||
            cct_map_find(&index->further_metrics, (uintptr_t)event.subject, event.metric));
}

struct update {
    struct index *index;
    event_visitor *appeared;
    void *data;
};

/* False if the subject had the metric already, as all above it then have. */
static bool give_metric(const struct update *update, struct event event)
{
    if (index_has(update->index, event))
        return false;
    uint64_t bit = metric_bit(event.metric);
    atomic_store_explicit(&event.subject->metrics, event.subject->metrics | bit,
                          memory_order_release);
    if (bit == 1)
        update->index->failed |=
            !cct_map_put(&update->index->further_metrics, (uintptr_t)event.subject, event.metric,
                         (struct cct_map_value){.id = 1});
    if (update->appeared && event.subject->scope != EVENT_NO_SCOPE)
        update->appeared(event, update->data);
    return true;
}

static void hang_row(const struct update *update, struct subject *subject,
                     const struct live_row *row)
{
    struct row_link *link = subject ? allocate(update->index, sizeof *link) : NULL;
    if (!link)
        return;
    *link = (struct row_link){subject->rows, row->row, row->metrics};
    subject->rows = link;
    if (update->index->watches)
        subject_watch_row(subject, link);
    for (int i = 0; i < row->metrics->count; i++) {
        uint32_t metric = row->metrics->at[i].metric;
        for (struct subject *at = subject; at && give_metric(update, (struct event){at, metric});
             at = at->parent) {
            for (const struct subject_link *whole = at->part_of; whole; whole = whole->next)
                give_metric(update, (struct event){whole->subject, metric});
        }
    }
}

/* Whether the time of a range is in that of another around it, which the name stands for too. */
static bool is_within_name(const struct index *index, uint32_t range, const char *name)
{
    const struct run_range *ranges = index->live->run.ranges.at;
    for (uint32_t at = ranges[range].parent; at; at = ranges[at].parent) {
        if ((ranges[at].name == name || index->ranges.at[at]->name == name) &&
            range_lies_within(&ranges[range], &ranges[at]))
            return true;
    }
    return false;
}

/* A name's events have its own ranges' count and durations, and nothing of the ranges inside. */
static void hang_under_name(const struct update *update, uint32_t range, const char *name,
                            struct live_row row)
{
    static const struct cct_row_metrics count = {.count = 1,
                                                 .at = {{CCT_M_RANGES, CCT_SLOT_RANGES, CCT_SUM}}};
    static const struct cct_row_metrics count_and_time = {
        .count = 2,
        .at = {{CCT_M_RANGES, CCT_SLOT_RANGES, CCT_SUM},
               {CCT_M_RANGE_NS, CCT_SLOT_DURATION_NS, CCT_SUM}}};
    row.metrics = is_within_name(update->index, range, name) ? &count : &count_and_time;
    hang_row(update, index_subject(update->index, EVENT_RANGE, (uintptr_t)name), &row);
}

static void add_range_row(const struct update *update, uint32_t range, const struct live_row *row)
{
    const struct index *index = update->index;
    const char *name = index->live->run.ranges.at[range].name;
    hang_under_name(update, range, name, *row);
    if (index->ranges.at[range]->name != name)
        hang_under_name(update, range, index->ranges.at[range]->name, *row);
}

static void add_row(const struct live_row *row, void *data)
{
    const struct update *update = data;
    struct index *index = update->index;
    name_new_nodes(index);
    add_new_contexts(index);
    add_new_ranges(index);
    if (index->failed)
        return;
    const struct run_leaf *leaf = &index->live->run.leaves.at[row->leaf];
    struct subject *subject = index->contexts.at[leaf->context];
    const struct tree *tree = &index->live->paths.tree;
    uint32_t node = tree->leaf_nodes[row->leaf];
    /* One event counts a call's failures, whatever their errors, and its data, whatever its labels.
     */
    if (leaf->error[0] || leaf->label[0])
        node = tree->nodes.at[node].parent;
    /* A row of the program's own metrics has no operation, and is the context's. */
    if (leaf->placeholder[0])
        subject = context_below(index, subject,
                                cct_hash_operation(subject->hash, leaf->placeholder, leaf->api,
                                                   plain_name(tree->run, leaf->kernel)),
                                (struct context_place){.node = node});
    hang_row(update, index->contexts.at[0], row);
    if (subject != index->contexts.at[0])
        hang_row(update, subject, row);
    if (leaf->ranges && leaf_is_range(leaf))
        add_range_row(update, leaf->ranges, row);
    else
        hang_row(update, index->ranges.at[leaf->ranges], row);
}

bool index_catch_up(struct index *index, event_visitor *appeared, void *data,
                    struct cct_error *error)
{
    struct update update = {index, appeared, data};
    return live_run_catch_up(index->live, add_row, &update, error) &&
           (!index->failed || cct_fail(error, "out of memory"));
}

/* A row lies in one total, one kernel and a few ranges, but in any number of the others. */
const struct cct_watch *index_watch(struct index *index, struct event event,
                                    cct_watches_opener *open)
{
    bool overlaps = event.subject->scope == EVENT_FUNCTION || event.subject->scope == EVENT_CONTEXT;
    if (overlaps && index->overlapping_watches == CCT_MAX_OVERLAPPING_WATCHES)
        return NULL;
    struct cct_watch *watch =
        cct_watch_create(open, event.metric, event_metric(index, event)->combine);
    struct subject_watch *listed = watch ? cct_arena_alloc(&index->arena, sizeof *listed) : NULL;
    if (!listed)
        return NULL;
    listed->watch = watch;
    subject_watch(event.subject, event.metric, listed);
    index->watches++;
    index->overlapping_watches += overlaps;
    return watch;
}

bool index_init(struct index *index, struct live_run *live)
{
    *index = (struct index){.live = live};
    bool made = LIST_INIT(index->contexts) && LIST_INIT(index->ranges) &&
                LIST_INIT(index->node_names) && TABLE_INIT(index->source_names, name);
    for (int scope = 0; made && scope < EVENT_SCOPES; scope++)
        made = TABLE_INIT(index->by_scope[scope], key);
    if (made)
        index->contexts.at[0] = add_subject(index, NULL, EVENT_TOTAL, 0);
    return made && !index->failed;
}

void index_free(struct index *index)
{
    for (int scope = 0; scope < EVENT_SCOPES; scope++)
        table_free(&index->by_scope[scope].table);
    table_free(&index->contexts.table);
    table_free(&index->ranges.table);
    table_free(&index->node_names.table);
    table_free(&index->source_names.table);
    cct_map_free(&index->by_hash);
    cct_map_free(&index->further_metrics);
    cct_arena_free(&index->arena);
}
