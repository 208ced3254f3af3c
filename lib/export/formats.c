/* The table of formats, in the order of the help. Each is defined in its own file. */
#include "lib/export/formats.h"

#define EXPORTERS(ROW)                                                                             \
    ROW(html_exporter)                                                                             \
    ROW(folded_exporter)                                                                           \
    ROW(pprof_exporter)                                                                            \
    ROW(perfetto_exporter)                                                                         \
    ROW(hpctoolkit_exporter)                                                                       \
    ROW(dot_exporter)                                                                              \
    ROW(csv_exporter)

#define DECLARE(name) extern const struct exporter name;
#define ADDRESS(name) &(name),

EXPORTERS(DECLARE)

const struct exporter *const exporters[] = {EXPORTERS(ADDRESS) NULL};
