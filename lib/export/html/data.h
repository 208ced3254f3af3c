/* Everything that the page shows, as one JSON object. calls.js describes its members. */
#ifndef EXPORT_HTML_DATA_H
#define EXPORT_HTML_DATA_H

#include "lib/export/common/exporter.h"

bool write_page_data(FILE *out, const struct export_request *request, struct cct_error *error);

#endif
