/* Writes JSON that can stand inside a script element, and numbers the texts that recur. */
#ifndef EXPORT_HTML_PAGE_H
#define EXPORT_HTML_PAGE_H

#include "lib/analysis/run/run.h"

#include <jansson.h>
#include <stdio.h>

/* What nodes on different paths have in common. Its texts are indexes. */
struct page_frame {
    uint32_t name;
    uint32_t kind;
    uint32_t module;
    uint32_t file;
    uint32_t line;
};

struct page {
    FILE *out;
    const struct run *run;
    /* Each is interned, and is known in the page by its index here. */
    TABLE_OF(struct { const char *text; }) texts;
    TABLE_OF(struct page_frame) frames;
    /* Memory was short. */
    bool failed;
};

/* 0 for NULL. */
uint32_t page_text(struct page *page, const char *interned);

/* Writes `before` and then `value`, which it consumes. NULL counts as a failure. */
void page_json(struct page *page, const char *before, json_t *value);

/* Writes the list of the texts that have been numbered. */
void page_write_texts(struct page *page);

#endif
