/* The table of formats. */
#include "lib/export/export.h"

const struct exporter exporters[] = {
    {"folded", export_folded},
    {0},
};
