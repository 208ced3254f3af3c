/* Reads rules as people type them, and judges them in integers. */
#include "lib/cli/diff/rules.h"

#include "lib/cli/common/message.h"
#include "lib/cli/diff/missing.h"

#include <stdlib.h>
#include <string.h>

#define SEPARATORS ":=>"

/* Of 15 digits, so that no product overflows 128 bits. */
#define MAX_TERM UINT64_C(1000000000000000)

__extension__ typedef __int128 wide;

static const char *after_blanks(const char *text)
{
    return text + strspn(text, CCT_BLANKS);
}

/* Reads one rule and moves `text` past it. Returns what is wrong with it, or NULL. */
static const char *read_rule(struct rule *rule, const char **text)
{
    size_t length = strcspn(*text, CCT_BLANKS SEPARATORS "+,");
    const char *at = after_blanks(*text + length);
    at = after_blanks(at + (*at && strchr(SEPARATORS, *at)));
    if (length == 0)
        return "names no metric";
    if (*at == '-')
        return "has a negative limit, but only growth can fail";
    at = read_number(at + (*at == '+'), &rule->limit);
    if (!at || rule->limit.numerator >= MAX_TERM || rule->limit.denominator > MAX_TERM)
        return "needs a metric, a colon and a limit of at most 15 digits";
    at = after_blanks(at);
    if (*at != '%' && *after_blanks(at + strcspn(at, "%" SEPARATORS CCT_BLANKS)) == '%')
        return "has a limit that is no number such as 0.5 or 1,000";
    if (*at != '%' && rule->limit.numerator != 0)
        return "needs a % after its limit";
    at += *at == '%';
    if (*at && !strchr(CCT_BLANKS ",", *at))
        return "goes on after its limit";
    rule->name = strndup(*text, length);
    *text = at + strspn(at, CCT_BLANKS ",");
    return NULL;
}

bool rules_add(struct rules *rules, const char *list)
{
    const char *at = after_blanks(list);
    do {
        struct rule rule = {0};
        const char *problem = read_rule(&rule, &at);
        if (problem) {
            remark("--fail-on '%s' %s; write it as in launches:+5%%", list, problem);
            return false;
        }
        if (!rule.name || !table_add(&rules->table, &rule)) {
            free(rule.name);
            remark("out of memory");
            return false;
        }
    } while (*at);
    return true;
}

void rules_free(struct rules *rules)
{
    for (uint32_t i = 1; i < rules->count; i++)
        free(rules->at[i].name);
    table_free(&rules->table);
}

static bool is_over_limit(const struct rule *rule, const int64_t totals[SIDES])
{
    wide base = totals[OLD] < 0 ? -(wide)totals[OLD] : totals[OLD];
    return ((wide)totals[NEW] - totals[OLD]) * 100 * rule->limit.denominator >
           base * rule->limit.numerator;
}

/* Whether the data that is missing could only have made the total greater. */
static bool only_grows(const struct run *run, uint32_t metric)
{
    return metric < CCT_METRIC_COUNT && run->metrics.at[metric].combine != CCT_MIN &&
           !metric_is_of_gaps(metric) && !strstr(run->metrics.at[metric].name, "live_bytes");
}

void rule_judge(struct rule *rule, const struct comparison *comparison,
                const char *const lacks[SIDES])
{
    const struct compared_metric *metric = &comparison->metrics.at[rule->metric];
    const struct run *old = comparison->trees[OLD].run;
    const struct run *new = comparison->trees[NEW].run;
    bool is_wall = rule->metric == comparison->wall_metric;
    rule->lack = is_wall ? missing_wall_time(old, new) : missing_data(old, new, metric->name);
    rule->lack = rule->lack ? rule->lack : lacks[OLD];
    rule->lacking_side = rule->lack ? OLD : NEW;
    if (!rule->lack)
        rule->lack = is_wall ? missing_wall_time(new, old) : missing_data(new, old, metric->name);
    rule->lack = rule->lack ? rule->lack : lacks[NEW];
    rule->lack = rule->lack ? rule->lack : missing_since(new, old);
    bool is_sure = !rule->lack || (rule->lacking_side == NEW && only_grows(new, rule->metric));
    if (is_sure && is_over_limit(rule, metric->totals))
        rule->verdict = FAILED;
    else
        rule->verdict = rule->lack ? UNDECIDED : PASSED;
}
