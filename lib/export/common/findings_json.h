/* The memory and advice views as JSON, for reports and for the page. Their docs give the keys. */
#ifndef EXPORT_COMMON_FINDINGS_JSON_H
#define EXPORT_COMMON_FINDINGS_JSON_H

#include "lib/analysis/tree/tree.h"

#include <jansson.h>

struct findings_request {
    /* Loaded `with_sites`. */
    struct run *run;
    const struct tree *folded;
    /* The most items in a list, and the most frames in a path; 0 for no limit. With a limit on
     * items, only a few of many devices have their memory listed. */
    uint32_t items;
    uint32_t depth;
};

/* The line of the program that made the operation at `node`, and the path to it. */
json_t *json_of_place(const struct findings_request *request, uint32_t node);

/* Each gives an object, or NULL with the reason. */
json_t *json_of_memory_view(const struct findings_request *request, struct cct_error *error);
json_t *json_of_advice(const struct findings_request *request, struct cct_error *error);

#endif
