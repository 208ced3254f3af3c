/* Keeps the summary's lines within the terminal's width. */
#include "lib/cli/report/summary_lines.h"

#include "lib/cli/common/text.h"

#include <string.h>
#include <sys/param.h>

enum {
    LEAST_NAME_WIDTH = 12
};

size_t summary_begin(const struct summary *summary, const char *label, const char *value)
{
    return (size_t)fprintf(summary->out, "%-*s %*s", LABEL_WIDTH, label, VALUE_WIDTH, value);
}

void summary_end(const struct summary *summary)
{
    fputc('\n', summary->out);
}

void summary_end_with_name(const struct summary *summary, const char *name, size_t used)
{
    size_t width = MAX(text_width(), used + LEAST_NAME_WIDTH) - used;
    fprintf(summary->out, "%s\n", short_name(&summary->report->run->strings, name, width));
}

void summary_line(const struct summary *summary, const char *label, const char *value,
                  const char *words)
{
    size_t column = summary_begin(summary, label, value);
    if (words[0])
        write_wrapped(summary->out, words, column + (size_t)fprintf(summary->out, "  "),
                      WORDS_COLUMN);
    summary_end(summary);
}

void summary_item(const struct summary *summary, size_t *column, const char *item)
{
    bool is_first = *column < WORDS_COLUMN;
    if (!is_first && *column + text_columns(item) + strlen(", ,") > text_width()) {
        fputs(",\n", summary->out);
        *column = summary_begin(summary, "", "");
        is_first = true;
    }
    fprintf(summary->out, "%s%s", is_first ? "  " : ", ", item);
    *column += 2 + text_columns(item);
}
