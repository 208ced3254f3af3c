/* The rows of the page's kernel table. */
#ifndef EXPORT_HTML_KERNELS_H
#define EXPORT_HTML_KERNELS_H

#include "lib/export/common/findings_json.h"

/* A list of the `items` kernels that have the most time, or NULL when memory is short. */
json_t *json_of_kernel_table(const struct findings_request *request);

#endif
