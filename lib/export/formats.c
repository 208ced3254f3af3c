/* The table of formats. */
#include "lib/export/common/exporter.h"

const struct exporter *const exporters[] = {
    &html_exporter,       &folded_exporter, &pprof_exporter, &perfetto_exporter,
    &hpctoolkit_exporter, &dot_exporter,    &csv_exporter,   NULL,
};
