/* Two values, and the change from one to the other. */
#include "lib/cli/diff/change_text.h"

#include "lib/cli/common/colour.h"

#include <math.h>

/* From this growth on, a factor is easier to read. */
#define LARGEST_PERCENT 900

struct short_text signed_value(int64_t value, enum cct_unit unit)
{
    struct short_text text;
    int64_t size = value < 0 ? difference(value, 0) : value;
    snprintf(text.text, sizeof text.text, "%c%.30s", value < 0 ? '-' : '+',
             human_value(size, unit).text);
    return text;
}

struct short_text growth(int64_t old, int64_t new)
{
    struct short_text text = {"from 0"};
    double percent = old ? 100 * (double)difference(old, new) / fabs((double)old) : 0;
    if (percent >= LARGEST_PERCENT && old > 0)
        snprintf(text.text, sizeof text.text, percent < 100 * 99 ? "x%.1f" : "x%.0f",
                 percent / 100 + 1);
    else if (old)
        snprintf(text.text, sizeof text.text, fabs(percent) < 0.1 ? "%+.1g%%" : "%+.1f%%", percent);
    return text;
}

void print_values(const char *label, const struct compared_metric *metric, int64_t old, int64_t new)
{
    printf("%-*s%-19s %11s -> %-11s", (int)sizeof INDENT - 1, label, metric->name,
           human_value(old, metric->unit).text, human_value(new, metric->unit).text);
    if (metric->is_exact)
        set_colour(new > old ? COLOUR_BAD : COLOUR_GOOD);
    if (old != new)
        printf(" %11s %9s", signed_value(difference(old, new), metric->unit).text,
               growth(old, new).text);
    set_colour(COLOUR_PLAIN);
    putchar('\n');
}
