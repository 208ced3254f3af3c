/* The pieces that the parts of a comparison for people share. */
#ifndef CLI_DIFF_CHANGE_TEXT_H
#define CLI_DIFF_CHANGE_TEXT_H

#include "lib/cli/common/text.h"
#include "lib/cli/diff/output.h"

#define INDENT "         "

struct short_text signed_value(int64_t value, enum cct_unit unit);

/* As in "+16.7%", "x120" or "from 0". */
struct short_text growth(int64_t old, int64_t new);

/* A whole line: `label` in the indent, the metric's name, both values and their difference. */
void print_values(const char *label, const struct compared_metric *metric, int64_t old,
                  int64_t new);

/* Such a value is a sum over copies, and is labelled so that it is not taken for a buffer's size.
 */
static inline bool metric_is_copied_bytes(uint32_t metric)
{
    return (metric >= CCT_M_COPY_BYTES && metric <= CCT_M_P2P_BYTES) ||
           metric == CCT_M_PAGEABLE_BYTES || metric == CCT_M_HOST_PTR_BYTES;
}

/* `name` for so many columns, or whole with --all and in a file or a pipe. */
const char *diff_name(const struct diff *diff, const char *name, size_t columns);

/* A line's place as in "  amr.cu:31", which leaves most of the line to names; or "". */
const char *diff_place(const struct diff *diff, const struct node *node);

/* Prints two names and what parts them in `columns`. What one does not need, the other gets. */
void print_two_names(const struct diff *diff, const char *first, const char *between,
                     const char *second, size_t columns);

/* Each gives the number of lines that it has printed, which is more than `lines` only if it must.
 */
uint32_t print_times(const struct diff *diff, uint32_t lines);
uint32_t print_totals(const struct diff *diff, bool paths_differ, uint32_t lines);

/* The lines in which the first of `changes` is shown well, and the others are counted. */
uint32_t lines_for_a_change(const struct diff *diff, const uint32_t *changes, uint32_t metric);

/* Of `changes`, at most `limit` and as many as fit `lines`, but at least one. */
uint32_t print_changes(const struct diff *diff, const uint32_t *changes, uint32_t metric,
                       uint32_t limit, uint32_t lines);

/* The kernels or ranges that fit `lines`. */
uint32_t print_subjects(const struct diff *diff, uint32_t lines);

#endif
