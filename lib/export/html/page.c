/* The one way by which users' text enters the page. */
#include "lib/export/html/page.h"

#include <string.h>

uint32_t page_text(struct page *page, const char *interned)
{
    return interned ? table_add(&page->texts.table, &interned) : 0;
}

/* Only a '<' can end a script element or change how it is read, and JSON has it only in strings. */
static int write_without_tags(const char *text, size_t size, void *out)
{
    const char *end = text + size;
    for (const char *tag; (tag = memchr(text, '<', (size_t)(end - text))); text = tag + 1) {
        fwrite(text, 1, (size_t)(tag - text), out);
        fputs("\\u003c", out);
    }
    fwrite(text, 1, (size_t)(end - text), out);
    return 0;
}

void page_json(struct page *page, const char *before, json_t *value)
{
    fputs(before, page->out);
    page->failed |= !value || json_dump_callback(value, write_without_tags, page->out,
                                                 JSON_COMPACT | JSON_ENCODE_ANY) != 0;
    json_decref(value);
}

void page_write_texts(struct page *page)
{
    fputs("[\"\"", page->out);
    for (uint32_t i = 1; i < page->texts.count; i++)
        page_json(page, ",\n", json_string(page->texts.at[i].text));
    fputc(']', page->out);
}
