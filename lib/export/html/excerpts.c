/* Sorts the calls by file and line, and reads each file once, up to its last call. */
#include "lib/export/html/excerpts.h"

#include "cct/base/compare.h"
#include "lib/export/common/clip.h"
#include "lib/export/common/open_source.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LINES_AROUND = 6,
    MAX_LINE_BYTES = 400,
    TAB_WIDTH = 8,
};

struct call {
    /* The index of its name among the page's texts. */
    uint32_t file;
    uint32_t line;
};

static int compare_calls(const void *left, const void *right)
{
    const struct call *a = left;
    const struct call *b = right;
    return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
}

/* Printable, with spaces for tabs, and short. Overwrites `line`. */
static json_t *json_of_line(char *line)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        return NULL;
    line[strcspn(line, "\r\n")] = '\0';
    while (line) {
        write_printable(out, strsep(&line, "\t"));
        if (line)
            fprintf(out, "%*s", (int)(TAB_WIDTH - ftell(out) % TAB_WIDTH), "");
    }
    bool whole = fclose(out) == 0;
    if (whole)
        clip_in_place(text, MAX_LINE_BYTES);
    json_t *string = whole ? json_string(text) : NULL;
    free(text);
    return string;
}

static void write_lines(struct page *page, FILE *in, const struct call *call,
                        const struct call *end)
{
    char *line = NULL;
    size_t capacity = 0;
    const char *separator = "";
    for (uint64_t number = 1; call < end && getline(&line, &capacity, in) > 0; number++) {
        if (number + LINES_AROUND < call->line)
            continue;
        fprintf(page->out, "%s\n\"%ju\"", separator, (uintmax_t)number);
        page_json(page, ":", json_of_line(line));
        separator = ",";
        while (call < end && number >= (uint64_t)call->line + LINES_AROUND)
            call++;
    }
    free(line);
}

/* A file that cannot be read has no lines. */
static void write_file(struct page *page, const struct call *first, const struct call *end)
{
    int fd = open_source(page->run, page->texts.at[first->file].text, &(off_t){0});
    FILE *in = fd < 0 ? NULL : fdopen(fd, "r");
    fprintf(page->out, "\"%u\":{", first->file);
    if (in) {
        write_lines(page, in, first, end);
        fclose(in);
    } else if (fd >= 0) {
        page->failed = true;
        close(fd);
    }
    fputc('}', page->out);
}

static void add_calls(struct table *calls, const struct page *page)
{
    for (uint32_t i = 1; i < page->frames.count; i++) {
        const struct page_frame *frame = &page->frames.at[i];
        if (frame->line)
            table_add(calls, &(struct call){frame->file, frame->line});
    }
}

void write_excerpts(struct page *page)
{
    TABLE_OF(struct call) calls;
    if (TABLE_INIT(calls, line)) {
        add_calls(&calls.table, page);
        qsort(calls.at + 1, calls.count - 1, sizeof *calls.at, compare_calls);
        fputc('{', page->out);
        for (uint32_t first = 1, end = 1; first < calls.count; first = end) {
            while (end < calls.count && calls.at[end].file == calls.at[first].file)
                end++;
            fputs(first > 1 ? ",\n" : "", page->out);
            write_file(page, calls.at + first, calls.at + end);
        }
        fputc('}', page->out);
    }
    page->failed |= !calls.at || calls.table.failed;
    table_free(&calls.table);
}
