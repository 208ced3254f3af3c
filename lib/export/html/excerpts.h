/* The source lines around each call, and no others. */
#ifndef HTML_EXCERPTS_H
#define HTML_EXCERPTS_H

#include "lib/export/export.h"
#include "lib/export/html/texts.h"

/* Writes an object of files by their text's index, each an object of lines by their number. */
void write_excerpts(struct page *page, const struct export_request *request);

#endif
