/* Counts the lines as it prints them, so that the view below can fill the rest of the screen. */
#include "lib/cli/report/summary_lines.h"

#include "lib/cli/common/text.h"

#include <string.h>

size_t summary_begin(const char *label, const char *value)
{
    return (size_t)printf("%-*s %*s", LABEL_WIDTH, label, VALUE_WIDTH, value);
}

void summary_end(struct report *report)
{
    putchar('\n');
    report->summary_lines++;
}

void summary_line(struct report *report, const char *label, const char *value, const char *words)
{
    size_t column = summary_begin(label, value);
    for (bool is_first = true; *words; is_first = false) {
        int length = (int)strcspn(words, " ");
        if (!is_first && column + 1 + (size_t)length > text_width()) {
            summary_end(report);
            column = summary_begin("", "");
            is_first = true;
        }
        column += (size_t)printf("%s%.*s", is_first ? "  " : " ", length, words);
        words += (size_t)length + strspn(words + length, " ");
    }
    summary_end(report);
}
