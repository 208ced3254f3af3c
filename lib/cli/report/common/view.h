/* The views of `gpucct report`. Each writes to standard output, and is false if it fails. */
#ifndef CLI_REPORT_COMMON_VIEW_H
#define CLI_REPORT_COMMON_VIEW_H

#include "lib/analysis/tree/tree.h"

struct report {
    const struct tree *tree;
    uint32_t metric;
    bool all;
    /* For a view that prints whole paths: how many frames of each, or 0 for its own choice. */
    uint32_t depth;
    /* For a view that reads the files again, and may say why it could not. */
    struct run *run;
    struct cct_error *error;
};

enum view_kind {
    /* --depth cuts its tree. */
    VIEW_OF_LEVELS,
    VIEW_OF_LEAVES,
    /* It also follows leaves to their sites. */
    VIEW_OF_SITES,
};

struct view {
    const char *name;
    /* The default metric, and the one to use when that is 0. */
    uint32_t time_metric;
    uint32_t count_metric;
    bool (*print)(const struct report *report);
    bool (*json)(const struct report *report);
    /* Makes the tree that it shows from the folded one, or is NULL. */
    bool (*arrange)(struct tree *arranged, const struct tree *tree);
    enum view_kind kind;
};

/* With the summary above it, a folded view fits a window of about 50 lines. */
enum {
    VIEW_LINES = 36
};

bool print_summary(struct run *run, bool all);
bool print_devices(struct run *run, bool all);
bool print_tree(const struct report *report);
bool print_callers(const struct report *report);
bool print_flat(const struct report *report);
bool print_kernels(const struct report *report);
bool print_ranges(const struct report *report);
bool print_ranks(const struct report *report);
bool print_memory(const struct report *report);
bool print_advice(const struct report *report);

/* Other columns than a tree's usual ones. `print` gives their width, and blanks for node 0. */
struct tree_columns {
    const char *headings;
    int (*print)(const void *data, uint32_t node);
    const void *data;
};

bool print_tree_with(const struct report *report, const struct tree_columns *columns);

/* The lines under a kernel's row. Returns their number. */
unsigned print_configurations(const struct report *report, const char *kernel);

bool json_report(const struct report *report, const struct view *view);
bool json_tree(const struct report *report);
bool json_flat(const struct report *report);
bool json_kernels(const struct report *report);
bool json_ranks(const struct report *report);
bool json_memory(const struct report *report);
bool json_advice(const struct report *report);

#endif
