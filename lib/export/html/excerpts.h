/* The source lines around each call, and no others. */
#ifndef EXPORT_HTML_EXCERPTS_H
#define EXPORT_HTML_EXCERPTS_H

#include "lib/export/html/page.h"

/* For the page's frames: an object of files by their text's index, each of lines by number. */
void write_excerpts(struct page *page);

#endif
