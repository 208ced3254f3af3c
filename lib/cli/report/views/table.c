/* The table of views, in the order of the help. Each is defined in its own file. */
#include "lib/cli/report/views/table.h"

#define VIEWS(ROW)                                                                                 \
    ROW(tree_view)                                                                                 \
    ROW(callers_view)                                                                              \
    ROW(flat_view)                                                                                 \
    ROW(kernels_view)                                                                              \
    ROW(idle_view)                                                                                 \
    ROW(ranges_view)                                                                               \
    ROW(ranks_view)                                                                                \
    ROW(memory_view)                                                                               \
    ROW(advice_view)

#define DECLARE(name) extern const struct view name;
#define ADDRESS(name) &(name),

VIEWS(DECLARE)

const struct view *const views[] = {VIEWS(ADDRESS) NULL};
