/* The export formats, behind one table. */
#ifndef EXPORT_EXPORT_H
#define EXPORT_EXPORT_H

#include "lib/analysis/tree.h"

struct export_request {
    const struct tree *tree;
    uint32_t metric;
};

struct exporter {
    const char *name;
    /* False when memory is short. The caller checks the stream. */
    bool (*write)(FILE *out, const struct export_request *request);
};

/* Ends with an entry that has no name. */
extern const struct exporter exporters[];

bool export_folded(FILE *out, const struct export_request *request);

#endif
