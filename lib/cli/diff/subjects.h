/* Two runs side by side for each kernel, or for each name of an NVTX range. */
#ifndef CLI_DIFF_SUBJECTS_H
#define CLI_DIFF_SUBJECTS_H

#include "lib/cli/diff/comparison.h"

enum subject_kind {
    SUBJECT_KERNEL,
    SUBJECT_RANGE,
};

enum column {
    /* A kernel's time on the device, or a range's on the host. */
    COLUMN_TIME,
    COLUMN_COUNT,
    COLUMN_MEAN,
    /* A kernel's median, or the device's time in a range. */
    COLUMN_EXTRA,
    /* The metric that was asked for. */
    COLUMN_METRIC,
    COLUMNS,
};

struct subject_row {
    /* The same in both builds. */
    uint64_t key;
    const char *name;
    bool is_in[SIDES];
    int64_t values[COLUMNS][SIDES];
    /* How many of the count have a time. */
    int64_t timed[SIDES];
    /* How many kernels it stands for, whose names differ only in what compilers number. */
    uint32_t kernels[SIDES];
    /* Its first launches that stand out, as in struct kernel_times. */
    int64_t slow_first_launches[SIDES];
    int64_t slow_first_ns[SIDES];
};

struct column_info {
    /* Its key in JSON, and its heading; NULL for a column that is not there. */
    const char *key;
    const char *heading;
    enum cct_unit unit;
    bool is_absent[SIDES];
};

struct subjects {
    enum subject_kind kind;
    struct column_info columns[COLUMNS];
    /* The column whose change is shown. */
    enum column leading;
    /* The rows' values are without the first launches that stand out. */
    bool sets_apart;
    TABLE_OF(struct subject_row) rows;
    /* The rows by falling size of their change, and then a 0. */
    uint32_t *order;
};

/*
 * `metric` is one of the comparison's, or 0. With `is_steady`, slow first launches are set apart if
 * kernels are compared by their time. Free the result whether or not this succeeds.
 */
bool subjects_build(struct subjects *subjects, const struct comparison *comparison,
                    enum subject_kind kind, uint32_t metric, bool is_steady);
void subjects_free(struct subjects *subjects);

static inline uint32_t subject_lookalikes(const struct subject_row *row)
{
    return row->kernels[row->kernels[NEW] > row->kernels[OLD] ? NEW : OLD];
}

static inline bool subject_has_slow_start(const struct subject_row *row)
{
    return row->slow_first_launches[OLD] || row->slow_first_launches[NEW];
}

/* "new", "gone", or "both". */
const char *subject_status(const struct subject_row *row);

static inline bool column_is_compared(const struct column_info *column)
{
    return column->key && !column->is_absent[OLD] && !column->is_absent[NEW];
}

#endif
