/* Decodes a timeline's records where they lie, checks what they refer to, and sorts them. */
#include "lib/analysis/process/timeline.h"

#include "lib/analysis/util/selection.h"

#include <stdlib.h>
#include <string.h>

struct timeline {
    struct cct_mapping mapping;
    uint32_t count;
    uint64_t origin_ns;
};

/* One record as it was at one moment. */
struct entry {
    enum cct_interval_kind kind;
    uint32_t subject;
    uint32_t detail;
    uint64_t start_ns;
    uint64_t place;
    uint64_t ending;
};

struct visit {
    struct timeline timeline;
    const struct process_view *view;
    const struct timeline_visitor *visitor;
    /* Found when an open range first needs them. */
    struct timeline_bounds bounds;
    uint32_t open_ranges;
    bool damaged;
};

struct sort_key {
    uint64_t start_ns;
    uint32_t index;
};

/* Close the mapping whether or not this succeeds. */
static bool open_timeline(struct timeline *timeline, struct cct_place place,
                          struct cct_error *error)
{
    struct cct_mapping *mapping = &timeline->mapping;
    struct cct_error cause = {"damaged: its trace lacks some of its records"};
    if (cct_mapping_open(mapping, place, &cause)) {
        uint64_t count = mapping->header->counts[CCT_INTERVALS];
        timeline->count = (uint32_t)count;
        timeline->origin_ns = mapping->header->start_unix_ns;
        if (count == 0 || (cct_mapping_extend(mapping, mapping->header->size, &cause) &&
                           (!mapping->gap || cct_fail(&cause, CCT_BAD_CHUNK, mapping->gap)) &&
                           cct_mapping_verify(mapping, CCT_TIMELINE_CHECKSUM, &cause) &&
                           cct_mapping_unpack(mapping, CCT_INTERVALS, &cause) &&
                           count < UINT32_MAX && count <= mapping->tables[CCT_INTERVALS].records))
            return true;
    }
    return cct_fail(error, "%s: %s", place.path, cause.text);
}

/* It makes the run incomplete, as a skipped file does. */
static void note_damage(struct run *run, const char *text)
{
    table_add(&run->skipped.table, &(struct run_text){text});
    run_warn(run, text);
}

static void skip_timeline(struct run *run, const struct cct_error *cause)
{
    note_damage(run, pool_format(&run->strings, "skipped the trace of %s", cause->text));
}

static uint64_t unix_ns(const struct timeline *timeline, uint64_t stamp)
{
    return timeline->origin_ns + (uint64_t)cct_stamp_time(stamp);
}

/* The head publishes the record and the ending its place, so they are read first. */
static struct entry read_entry(const struct timeline *timeline, uint32_t index)
{
    const struct cct_interval *record =
        cct_mapping_record(&timeline->mapping, CCT_INTERVALS, index);
    uint64_t head = record->head;
    uint64_t ending = record->ending;
    return (struct entry){cct_stamp_tag(head),     record->subject, record->detail,
                          unix_ns(timeline, head), record->place,   ending};
}

static bool is_range(const struct entry *entry)
{
    return entry->kind >= CCT_INTERVAL_PUSHED && entry->kind <= CCT_INTERVAL_MARK;
}

static bool is_open_range(const struct entry *entry)
{
    return is_range(entry) && entry->kind != CCT_INTERVAL_MARK && !entry->ending;
}

static bool is_on_host(const struct entry *entry)
{
    return entry->kind == CCT_INTERVAL_CALL || is_range(entry);
}

static bool has_work(const struct entry *entry)
{
    return (entry->kind == CCT_INTERVAL_CALL || entry->kind == CCT_INTERVAL_WORK) &&
           cct_has_ended(entry->ending);
}

static uint64_t later(uint64_t start_ns, uint64_t ns)
{
    return start_ns + ns < start_ns ? UINT64_MAX : start_ns + ns;
}

static uint64_t host_end(const struct entry *entry)
{
    if (entry->kind == CCT_INTERVAL_CALL)
        return later(entry->start_ns, cct_call_ns(entry->detail));
    return later(entry->start_ns, entry->ending ? entry->ending - 1 : 0);
}

static void widen(struct timeline_bounds *bounds, uint64_t start_ns, uint64_t end_ns)
{
    if (bounds->end_ns == 0 || start_ns < bounds->start_ns)
        bounds->start_ns = start_ns;
    if (end_ns > bounds->end_ns)
        bounds->end_ns = end_ns;
}

static void widen_by_timeline(struct timeline_bounds *bounds, const struct timeline *timeline)
{
    for (uint32_t index = 1; index < timeline->count; index++) {
        struct entry entry = read_entry(timeline, index);
        uint64_t work_ns = unix_ns(timeline, entry.place);
        if (is_on_host(&entry))
            widen(bounds, entry.start_ns, host_end(&entry));
        if (has_work(&entry))
            widen(bounds, work_ns, later(work_ns, cct_ending_ns(entry.ending)));
    }
}

bool timeline_find_bounds(struct run *run, struct timeline_bounds *bounds, struct cct_error *error)
{
    bool all_read = true;
    *bounds = (struct timeline_bounds){0};
    for (uint32_t i = 1; i < run->process_list.count; i++) {
        struct timeline timeline;
        if (open_timeline(&timeline, run->process_list.at[i].place, error)) {
            widen_by_timeline(bounds, &timeline);
        } else {
            skip_timeline(run, error);
            all_read = false;
        }
        cct_mapping_close(&timeline.mapping);
    }
    return all_read || bounds->end_ns > 0 ||
           cct_fail(error, "this run has no trace that can be read");
}

/* A process that is still running may have added what its record refers to after the copy. */
static bool refers_within(struct visit *visit, enum cct_table table, uint64_t index)
{
    if (index < visit->view->profile->counts[table])
        return true;
    const struct cct_header *header = visit->timeline.mapping.header;
    bool merged_early = visit->timeline.mapping.offset != 0 && !header->finished;
    visit->damaged |= index >= header->counts[table] && !merged_early;
    return false;
}

static struct timeline_call call_of(const struct visit *visit, const struct entry *entry)
{
    uint32_t leaf =
        entry->kind == CCT_INTERVAL_CALL ? process_leaf(visit->view, entry->subject) : 0;
    if (!leaf)
        return (struct timeline_call){0};
    return (struct timeline_call){entry->start_ns, host_end(entry), leaf,
                                  process_thread(visit->view, entry->subject)};
}

static void visit_call(struct visit *visit, const struct entry *entry)
{
    struct timeline_call call = call_of(visit, entry);
    if (refers_within(visit, CCT_ROWS, entry->subject) && call.leaf)
        visit->visitor->call(&call, visit->visitor->data);
}

/*
 * Viewers close slices by time alone, so an open range ends a nanosecond after all that began
 * within it, even a call that had to be given a length.
 */
static uint64_t end_of_open_range(struct visit *visit)
{
    if (visit->bounds.end_ns == 0) {
        widen_by_timeline(&visit->bounds, &visit->timeline);
        for (uint32_t index = 1; index < visit->timeline.count; index++) {
            struct entry entry = read_entry(&visit->timeline, index);
            visit->open_ranges += is_open_range(&entry);
        }
    }
    visit->open_ranges -= visit->open_ranges > 0;
    return later(visit->bounds.end_ns, (uint64_t)visit->open_ranges + 2);
}

static void visit_range(struct visit *visit, const struct entry *entry)
{
    struct run *run = visit->view->merge->run;
    const char *strings = visit->view->profile->strings;
    if (!refers_within(visit, CCT_STRINGS, entry->subject) ||
        !refers_within(visit, CCT_STRINGS, entry->place) ||
        !selection_has(run->options.threads, entry->detail))
        return;
    struct timeline_range range = {entry->start_ns,
                                   host_end(entry),
                                   pool_text(&run->strings, strings + entry->place),
                                   pool_text(&run->strings, strings + entry->subject),
                                   CCT_PUSHED_RANGE + (entry->kind - CCT_INTERVAL_PUSHED),
                                   entry->detail,
                                   is_open_range(entry)};
    uint64_t open_end_ns = range.is_open ? end_of_open_range(visit) : 0;
    if (open_end_ns > range.end_ns)
        range.end_ns = open_end_ns;
    visit->visitor->range(&range, visit->visitor->data);
}

/* CUDA and OpenCL each count their devices from 0, and only the call says whose this one is. */
static void find_device(const struct visit *visit, struct timeline_work *work, uint32_t own)
{
    struct merge *merge = visit->view->merge;
    work->device =
        merge_device(merge, cct_device_api_of(merge->run->leaves.at[work->leaf].api), own);
    if (work->device)
        work->device_number = merge->run->devices.at[work->device].number + 1;
    else if (own)
        work->device_number = merge->run->spare_device_number + own;
}

static void visit_work(struct visit *visit, const struct entry *entry)
{
    uint64_t start_ns = unix_ns(&visit->timeline, entry->place);
    struct timeline_work work = {start_ns, later(start_ns, cct_ending_ns(entry->ending)),
                                 process_leaf(visit->view, entry->subject),
                                 .stream = cct_ending_stream(entry->ending),
                                 .call = call_of(visit, entry)};
    if (entry->kind == CCT_INTERVAL_WORK && entry->detail < visit->timeline.count) {
        struct entry call = read_entry(&visit->timeline, entry->detail);
        work.call = call_of(visit, &call);
    }
    if (!refers_within(visit, CCT_ROWS, entry->subject) || !work.leaf)
        return;
    find_device(visit, &work, cct_stamp_tag(entry->place));
    visit->visitor->work(&work, visit->visitor->data);
}

static int compare_keys(const void *left, const void *right)
{
    const struct sort_key *a = left;
    const struct sort_key *b = right;
    int order = COMPARE(a->start_ns, b->start_ns);
    return order ? order : COMPARE(a->index, b->index);
}

/* Fills `keys` with the records of one side, in order, and gives their number. */
static size_t sort_side(const struct timeline *timeline, bool on_device, struct sort_key *keys)
{
    size_t count = 0;
    for (uint32_t index = 1; index < timeline->count; index++) {
        struct entry entry = read_entry(timeline, index);
        if (on_device ? has_work(&entry) : is_on_host(&entry))
            keys[count++] = (struct sort_key){
                on_device ? unix_ns(timeline, entry.place) : entry.start_ns, index};
    }
    qsort(keys, count, sizeof *keys, compare_keys);
    return count;
}

static bool visit_sides(struct visit *visit)
{
    const struct timeline_visitor *visitor = visit->visitor;
    struct sort_key *keys = calloc((size_t)visit->timeline.count + 1, sizeof *keys);
    if (!keys)
        return false;
    size_t count = visitor->call || visitor->range ? sort_side(&visit->timeline, false, keys) : 0;
    for (size_t i = 0; i < count; i++) {
        struct entry entry = read_entry(&visit->timeline, keys[i].index);
        if (is_range(&entry) && visitor->range)
            visit_range(visit, &entry);
        else if (!is_range(&entry) && visitor->call)
            visit_call(visit, &entry);
    }
    count = visitor->work ? sort_side(&visit->timeline, true, keys) : 0;
    for (size_t i = 0; i < count; i++) {
        struct entry entry = read_entry(&visit->timeline, keys[i].index);
        visit_work(visit, &entry);
    }
    free(keys);
    return true;
}

bool timeline_visit(const struct process_view *view, const struct timeline_visitor *visitor,
                    struct cct_error *error)
{
    struct run *run = view->merge->run;
    struct visit visit = {.view = view, .visitor = visitor};
    struct cct_error cause;
    bool opened = open_timeline(&visit.timeline, view->process->place, &cause);
    bool visited = !opened || visit_sides(&visit) || cct_fail(error, "out of memory");
    if (!opened)
        skip_timeline(run, &cause);
    cct_mapping_close(&visit.timeline.mapping);
    if (visit.damaged)
        note_damage(run, pool_format(&run->strings, "%s: damaged records of its trace are left out",
                                     view->process->place.path));
    return visited;
}
