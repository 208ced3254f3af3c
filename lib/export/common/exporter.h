/* What a format of `gpucct export` provides. lib/export/formats.c lists them. */
#ifndef EXPORT_COMMON_EXPORTER_H
#define EXPORT_COMMON_EXPORTER_H

#include "lib/analysis/tree/tree.h"
#include "lib/export/common/output_kind.h"

struct export_request {
    /* For going through its processes again. */
    struct run *run;
    /* With the ranges on top, if they were asked for. */
    const struct tree *tree;
    /* The one that --metric names, or 0. */
    uint32_t metric;
    /* Only for a viewer: `tree` with the frames of runtimes and frameworks. */
    const struct tree *unfolded;
    /* Only for a viewer: `tree` without ranges, and to its full depth. */
    const struct tree *folded;
};

/* Each has either `write` or `fill`. A warning goes to run_warn. */
struct exporter {
    const char *name;
    /* Its line in the help. */
    const char *summary;
    struct output_kind kind;
    /* A file needs one of these, to tell that it is as we wrote it: its last text, or a test. */
    const char *ending;
    bool (*recognise)(FILE *existing, const struct export_request *request);
    /* Makes the name of an output that cannot go to standard output; otherwise NULL. */
    const char *suffix;
    /* The caller checks the stream. */
    bool (*write)(FILE *out, const struct export_request *request, struct cct_error *error);
    /* Fills a new directory. */
    bool (*fill)(const char *directory, const struct export_request *request,
                 struct cct_error *error);
    /* It shows views as `report` does: frames fold by default, and the run is read with sites. */
    bool is_viewer;
};

#endif
