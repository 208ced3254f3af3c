/* The table of formats. */
#include "lib/export/export.h"

const struct exporter *const exporters[] = {
};
