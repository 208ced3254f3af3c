/* Adds up the leaves in focus by name. A range that is open several times counts once. */
#include "lib/cli/diff/subjects.h"

#include "cct/base/hash.h"
#include "lib/analysis/run/kernel_times.h"
#include "lib/analysis/run/range_times.h"

#include <stdlib.h>
#include <sys/param.h>

/* One run, as it is added. */
struct source_run {
    struct subjects *subjects;
    const struct run *run;
    const struct run *other;
    enum side side;
    /* The run's own id of the metric that was asked for, or 0. */
    uint32_t metric;
    /* For each leaf: its node if it is in focus, and its value of that metric. */
    uint32_t *leaf_nodes;
    int64_t *leaf_values;
};

static struct subject_row *row_of(const struct source_run *source, uint64_t key, const char *name)
{
    struct subjects *subjects = source->subjects;
    uint32_t index = table_add(&subjects->rows.table, &(struct subject_row){.key = key});
    struct subject_row *row = &subjects->rows.at[index];
    if (!row->is_in[source->side] && source->metric)
        row->values[COLUMN_METRIC][source->side] =
            cct_empty_value(source->run->metrics.at[source->metric].combine);
    row->is_in[source->side] = true;
    row->name = name;
    return row;
}

static void add(struct subject_row *row, const struct source_run *source, enum column column,
                int64_t value)
{
    combine_into(&row->values[column][source->side], CCT_SUM, value);
}

static void add_metric(struct subject_row *row, const struct source_run *source, uint32_t leaf)
{
    if (source->metric)
        combine_into(&row->values[COLUMN_METRIC][source->side],
                     source->run->metrics.at[source->metric].combine, source->leaf_values[leaf]);
}

/* A kernel, and how many of its launches in focus have a time. */
struct kernel_in_focus {
    const char *name;
    int64_t timed;
};

typedef TABLE_OF(struct kernel_in_focus) kernels_in_focus;

static void set_apart(struct subject_row *row, const struct source_run *source,
                      const struct kernel_times *times)
{
    enum side side = source->side;
    combine_into(&row->slow_first_launches[side], CCT_SUM, times->slow_first_launches);
    combine_into(&row->slow_first_ns[side], CCT_SUM, times->slow_first_ns);
    if (!source->subjects->sets_apart)
        return;
    add(row, source, COLUMN_TIME, difference(times->slow_first_ns, 0));
    add(row, source, COLUMN_COUNT, difference(times->slow_first_launches, 0));
    row->timed[side] = difference(times->slow_first_launches, row->timed[side]);
}

/* A histogram is the whole run's, so it says nothing of a row that has other launches than those.
 */
static void add_histograms(const struct source_run *source, const kernels_in_focus *kernels)
{
    struct subjects *subjects = source->subjects;
    bool has_any = false;
    for (const struct kernel_in_focus *at = kernels->at + 1; at < kernels->at + kernels->count;
         at++) {
        uint64_t key = hash_lasting_kernel(source->run, source->other, at->name);
        struct subject_row *row = &subjects->rows.at[table_find(&subjects->rows.table, &key)];
        struct kernel_times times = kernel_times_of(source->run, at->name);
        has_any |= times.all.launches > 0;
        if (times.all.launches <= 0 || times.all.launches != at->timed)
            continue;
        if (row->kernels[source->side] == 1)
            row->values[COLUMN_EXTRA][source->side] =
                subjects->sets_apart ? times.steady.median_ns : times.all.median_ns;
        set_apart(row, source, &times);
    }
    subjects->columns[COLUMN_EXTRA].is_absent[source->side] = !has_any;
}

static bool add_kernels(const struct source_run *source)
{
    kernels_in_focus kernels;
    if (!TABLE_INIT(kernels, name))
        return false;
    for (uint32_t leaf = 1; leaf < source->run->leaves.count; leaf++) {
        const char *kernel = source->run->leaves.at[leaf].kernel;
        if (!source->leaf_nodes[leaf] || !kernel[0])
            continue;
        int64_t values[CCT_METRIC_COUNT];
        run_leaf_metrics(source->run, leaf, values);
        if (!values[CCT_M_LAUNCHES] && !values[CCT_M_KERNEL_NS])
            continue;
        struct subject_row *row =
            row_of(source, hash_lasting_kernel(source->run, source->other, kernel), kernel);
        add(row, source, COLUMN_TIME, values[CCT_M_KERNEL_NS]);
        add(row, source, COLUMN_COUNT, values[CCT_M_LAUNCHES]);
        combine_into(&row->timed[source->side], CCT_SUM, values[CCT_M_TIMED_OPERATIONS]);
        add_metric(row, source, leaf);
        uint32_t count = kernels.count;
        uint32_t index = table_add(&kernels.table, &(struct kernel_in_focus){.name = kernel});
        row->kernels[source->side] += index == count;
        combine_into(&kernels.at[index].timed, CCT_SUM, values[CCT_M_TIMED_OPERATIONS]);
    }
    add_histograms(source, &kernels);
    bool whole = !kernels.table.failed;
    table_free(&kernels.table);
    return whole;
}

static struct subject_row *row_of_range(const struct source_run *source,
                                        const struct run_range *range)
{
    return row_of(source, cct_hash_string(0, range->label), range->label);
}

/* With `in_time`, only one whose time includes the range's. */
static bool has_namesake_around(const struct run_range *ranges, uint32_t range, bool in_time)
{
    for (uint32_t at = ranges[range].parent; at; at = ranges[at].parent) {
        if (ranges[at].label == ranges[range].label &&
            (!in_time || range_lies_within(&ranges[range], &ranges[at])))
            return true;
    }
    return false;
}

static void add_work_in_ranges(const struct source_run *source, uint32_t leaf)
{
    const struct run_range *ranges = source->run->ranges.at;
    int64_t values[CCT_METRIC_COUNT];
    run_leaf_metrics(source->run, leaf, values);
    for (uint32_t at = ranges[source->run->leaves.at[leaf].ranges].shown; at;
         at = ranges[at].parent) {
        if (ranges[at].kind == CCT_RANGE_MARK || has_namesake_around(ranges, at, false))
            continue;
        struct subject_row *row = row_of_range(source, &ranges[at]);
        add(row, source, COLUMN_EXTRA, values[CCT_M_DEVICE_NS]);
        add_metric(row, source, leaf);
    }
}

static bool add_ranges(const struct source_run *source)
{
    const struct run *run = source->run;
    struct range_time *times = range_times_shown(run, source->leaf_nodes);
    for (uint32_t i = 1; times && i < run->ranges.count; i++) {
        if (!times[i].count)
            continue;
        struct subject_row *row = row_of_range(source, &run->ranges.at[i]);
        add(row, source, COLUMN_COUNT, times[i].count);
        add(row, source, COLUMN_TIME,
            has_namesake_around(run->ranges.at, i, true) ? 0 : times[i].ns);
        combine_into(&row->timed[source->side], CCT_SUM,
                     difference(times[i].untimed, times[i].count));
    }
    for (uint32_t leaf = 1; times && leaf < run->leaves.count; leaf++) {
        if (source->leaf_nodes[leaf] && run->leaves.at[leaf].ranges)
            add_work_in_ranges(source, leaf);
    }
    free(times);
    return times != NULL;
}

static void note_absence(const struct source_run *source)
{
    const struct run_metric *metrics = source->run->metrics.at;
    struct column_info *columns = source->subjects->columns;
    bool is_range = source->subjects->kind == SUBJECT_RANGE;
    bool lacks_time = metrics[is_range ? CCT_M_RANGE_NS : CCT_M_KERNEL_NS].absent;
    columns[COLUMN_TIME].is_absent[source->side] = lacks_time;
    columns[COLUMN_MEAN].is_absent[source->side] = lacks_time;
    columns[COLUMN_COUNT].is_absent[source->side] = is_range && lacks_time;
    columns[COLUMN_EXTRA].is_absent[source->side] = metrics[CCT_M_DEVICE_NS].absent;
    columns[COLUMN_METRIC].is_absent[source->side] = !source->metric;
}

static bool add_side(struct subjects *subjects, const struct comparison *comparison, enum side side)
{
    const struct tree *tree = &comparison->trees[side];
    const char *asked = subjects->columns[COLUMN_METRIC].key;
    struct source_run source = {subjects,
                                tree->run,
                                comparison->trees[side == OLD ? NEW : OLD].run,
                                side,
                                asked ? run_metric(tree->run, asked) : 0,
                                calloc(tree->run->leaves.count, sizeof(uint32_t)),
                                NULL};
    source.leaf_values = run_leaf_values(tree->run, source.metric);
    bool whole = source.leaf_nodes && source.leaf_values;
    for (uint32_t leaf = 1; whole && leaf < tree->run->leaves.count; leaf++) {
        uint32_t node = tree->leaf_nodes[leaf];
        if (comparison->in_focus[comparison->matching.ends[side][node].match])
            source.leaf_nodes[leaf] = node;
    }
    note_absence(&source);
    whole = whole && (subjects->kind == SUBJECT_RANGE ? add_ranges : add_kernels)(&source);
    for (uint32_t i = 1; i < subjects->rows.count; i++) {
        struct subject_row *row = &subjects->rows.at[i];
        row->values[COLUMN_METRIC][side] = shown_value(row->values[COLUMN_METRIC][side]);
        if (row->timed[side] > 0)
            row->values[COLUMN_MEAN][side] = row->values[COLUMN_TIME][side] / row->timed[side];
    }
    free(source.leaf_nodes);
    free(source.leaf_values);
    return whole;
}

static enum column leading_column(const struct subjects *subjects)
{
    const struct column_info *columns = subjects->columns;
    if (columns[COLUMN_METRIC].key)
        return COLUMN_METRIC;
    if (column_is_compared(&columns[COLUMN_TIME]))
        return COLUMN_TIME;
    return subjects->kind == SUBJECT_RANGE ? COLUMN_EXTRA : COLUMN_COUNT;
}

static int64_t change_in(const struct subject_row *row, enum column column)
{
    return magnitude(difference(row->values[column][OLD], row->values[column][NEW]));
}

/* A range that only launches work may change on the device alone. */
static bool put_in_order(struct subjects *subjects)
{
    int64_t *weights = calloc(subjects->rows.count, sizeof *weights);
    int64_t *ties = calloc(subjects->rows.count, sizeof *ties);
    bool weighs_device = subjects->kind == SUBJECT_RANGE && subjects->leading == COLUMN_TIME &&
                         column_is_compared(&subjects->columns[COLUMN_EXTRA]);
    for (uint32_t i = 1; weights && ties && i < subjects->rows.count; i++) {
        const struct subject_row *row = &subjects->rows.at[i];
        weights[i] = MAX(change_in(row, subjects->leading),
                         weighs_device ? change_in(row, COLUMN_EXTRA) : 0);
        ties[i] = row->values[subjects->leading][NEW];
    }
    subjects->order = weights && ties ? order_by_values(subjects->rows.count, weights, ties) : NULL;
    free(weights);
    free(ties);
    return subjects->order != NULL;
}

bool subjects_build(struct subjects *subjects, const struct comparison *comparison,
                    enum subject_kind kind, uint32_t metric, bool is_steady)
{
    static const struct column_info columns[][COLUMNS] = {
        [SUBJECT_KERNEL] = {{"kernel_ns", "time", CCT_UNIT_NANOSECONDS, {false}},
                            {"launches", "launches", CCT_UNIT_COUNT, {false}},
                            {"mean_ns", "mean", CCT_UNIT_NANOSECONDS, {false}},
                            {"median_ns", "median", CCT_UNIT_NANOSECONDS, {false}}},
        [SUBJECT_RANGE] = {{"host_ns", "host time", CCT_UNIT_NANOSECONDS, {false}},
                           {"count", "count", CCT_UNIT_COUNT, {false}},
                           {"mean_ns", "mean", CCT_UNIT_NANOSECONDS, {false}},
                           {"device_ns", "device_ns", CCT_UNIT_NANOSECONDS, {false}}}};
    const struct compared_metric *asked = &comparison->metrics.at[metric];
    *subjects = (struct subjects){
        .kind = kind, .sets_apart = is_steady && (!metric || metric == CCT_M_KERNEL_NS)};
    memcpy(subjects->columns, columns[kind], sizeof subjects->columns);
    subjects->columns[COLUMN_METRIC] =
        (struct column_info){asked->name, asked->name, .unit = asked->unit};
    if (!TABLE_INIT(subjects->rows, key) || !add_side(subjects, comparison, OLD) ||
        !add_side(subjects, comparison, NEW))
        return false;
    subjects->leading = leading_column(subjects);
    for (enum column column = 0; metric && column < COLUMN_METRIC; column++) {
        if (strcmp(subjects->columns[column].key, asked->name) != 0)
            continue;
        subjects->columns[COLUMN_METRIC].key = NULL;
        subjects->leading = column;
    }
    return !subjects->rows.table.failed && put_in_order(subjects);
}

void subjects_free(struct subjects *subjects)
{
    table_free(&subjects->rows.table);
    free(subjects->order);
}

const char *subject_status(const struct subject_row *row)
{
    if (!row->is_in[OLD])
        return "new";
    return row->is_in[NEW] ? "both" : "gone";
}
