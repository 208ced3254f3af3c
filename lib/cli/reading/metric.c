/* Finds a metric by the name that was typed, or explains why there is none. */
#include "lib/cli/reading/metric.h"

#include "lib/analysis/util/spelling.h"
#include "lib/common/text/parse.h"

#include <string.h>

static void explain_metric(const struct run *run, const char *name)
{
    struct spelling spelling = {.typed = name};
    for (uint32_t i = 1; i < run->metrics.count; i++)
        spelling_offer(&spelling, run->metrics.at[i].name);
    remark("unknown metric '%s'; the nearest is %s, and `gpucct report --help` lists them all",
           name, spelling.nearest);
}

uint32_t metric_named(const struct run *run, const char *typed)
{
    uint32_t found = 0;
    unsigned count = 0;
    for (uint32_t i = 1; i < run->metrics.count; i++) {
        if (strcmp(typed, run->metrics.at[i].name) == 0)
            return i;
        if (cct_is_word(typed, run->metrics.at[i].name) && count++ == 0)
            found = i;
    }
    return count == 1 ? found : 0;
}

static bool is_given_twice(const struct run *run, const char *name, const char *respelled)
{
    unsigned count = 0;
    for (uint32_t i = 1; respelled && i < run->metrics.count; i++)
        count += cct_is_word(respelled, run->metrics.at[i].name);
    return count > 1 && name && cct_is_word(respelled, name);
}

bool choose_metric(const struct run *run, const struct reading_options *options, const char *name,
                   uint32_t *metric)
{
    *metric = name ? metric_named(run, name) : 0;
    struct cct_error error;
    if (is_given_twice(run, name, options->respelled_metric))
        remark(
            "--metric is given twice, and the run has metrics that differ only in case; keep one");
    else if (name && !*metric)
        explain_metric(run, name);
    else if (!run_has_metric(run, *metric, &error))
        remark("%s", error.text);
    else
        return true;
    return false;
}
