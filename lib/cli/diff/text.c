/* A comparison for people, on one screen: the times, one view, and each rule's verdict. */
#include "lib/cli/common/colour.h"
#include "lib/cli/diff/change_text.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    SHOWN_CHANGES = 8,
    SHOWN_CAUSES = 5,
    /* A heading or a verdict, with the blank line above it. */
    HEADING_LINES = 2,
};

/* What is left of the screen, for so many lists of paths. */
struct screen {
    uint32_t lines;
    uint32_t lists;
};

static void use_lines(struct screen *screen, uint32_t lines)
{
    screen->lines -= MIN(screen->lines, lines);
}

static uint32_t take_share(struct screen *screen)
{
    return screen->lines / screen->lists--;
}

static bool names_paths(const struct diff *diff, const struct rule *rule)
{
    return rule->verdict == FAILED && rule->metric != diff->comparison->wall_metric;
}

static bool print_verdict(const struct diff *diff, const struct rule *rule, struct screen *screen)
{
    const struct compared_metric *metric = &diff->comparison->metrics.at[rule->metric];
    const int64_t *totals = metric->totals;
    static const char *const words[] = {
        [PASSED] = "passed", [UNDECIDED] = "UNDECIDED", [FAILED] = "FAILED"};
    set_colour(rule->verdict == PASSED ? COLOUR_GOOD : COLOUR_BAD);
    printf("\n%s", words[rule->verdict]);
    set_colour(COLOUR_PLAIN);
    printf(" %s:+%.15g%%: ", metric->name, rule_percent(rule));
    if (rule->verdict == UNDECIDED)
        printf("%s %s\n", rule_lacking_run(rule), rule->lack);
    else
        printf("%s -> %s (%s)%s\n", human_value(totals[OLD], metric->unit).text,
               human_value(totals[NEW], metric->unit).text,
               totals[OLD] == totals[NEW] ? "unchanged" : growth(totals[OLD], totals[NEW]).text,
               diff->is_focused ? " in the whole run" : "");
    if (!names_paths(diff, rule))
        return true;
    uint32_t *causes = comparison_changes(diff->comparison, rule->metric, true);
    if (!causes)
        return false;
    if (!causes[0])
        puts("It grew outside the paths in focus.");
    use_lines(screen, print_changes(diff, causes, rule->metric, SHOWN_CAUSES, take_share(screen)));
    free(causes);
    return true;
}

static bool print_paths(const struct diff *diff, struct screen *screen)
{
    uint32_t *changes = comparison_changes(diff->comparison, diff->metric, false);
    if (!changes)
        return false;
    use_lines(screen,
              HEADING_LINES + print_totals(diff, changes[0] || diff->metric || diff->is_focused));
    if (changes[0])
        print_heading("\nPaths that changed most");
    else if (diff->metric || diff->is_focused)
        print_heading("\nNo path changed, of those asked for.");
    use_lines(screen,
              print_changes(diff, changes, diff->metric, SHOWN_CHANGES, take_share(screen)));
    free(changes);
    return true;
}

bool print_diff(const struct diff *diff)
{
    /* The last line is the prompt's. */
    struct screen screen = {(uint32_t)text_height() - 1, 1};
    for (uint32_t i = 1; i < diff->rules->count; i++) {
        use_lines(&screen, HEADING_LINES);
        screen.lists += names_paths(diff, &diff->rules->at[i]);
    }
    use_lines(&screen, print_times(diff));
    bool whole = diff->subjects || print_paths(diff, &screen);
    if (diff->subjects)
        use_lines(&screen, print_subjects(diff, take_share(&screen)));
    for (uint32_t i = 1; whole && i < diff->rules->count; i++)
        whole = print_verdict(diff, &diff->rules->at[i], &screen);
    return whole;
}
