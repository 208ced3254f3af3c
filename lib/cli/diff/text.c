/* A comparison for people, on one screen: the times, one view, and each rule's verdict. */
#include "lib/cli/common/colour.h"
#include "lib/cli/common/message.h"
#include "lib/cli/diff/change_text.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    SHOWN_CHANGES = 8,
    SHOWN_CAUSES = 5,
    /* A heading or a verdict, with the blank line above it. */
    HEADING_LINES = 2,
    /* What a low window keeps for the totals, for a table, and for a failed rule's paths. */
    TOTALS_LINES = 4,
    SUBJECT_LINES = 9,
    CAUSE_LINES = 5,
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

/* What is left beside `kept`. A file or a pipe has no need to go without. */
static uint32_t low_window_lines(const struct screen *screen, uint32_t kept)
{
    return text_has_height() ? screen->lines - MIN(screen->lines, kept) : UINT32_MAX;
}

/* For the lists after the one that is being printed. */
static uint32_t kept_for_rules(const struct screen *screen)
{
    return (screen->lists - 1) * CAUSE_LINES;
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

/* A failed rule names its own paths, so in a low window they take the place of these. */
static bool print_paths(const struct diff *diff, struct screen *screen)
{
    uint32_t *changes = comparison_changes(diff->comparison, diff->metric, false);
    if (!changes)
        return false;
    bool has_heading = changes[0] || diff->metric || diff->is_focused;
    uint32_t kept = kept_for_rules(screen) + (has_heading ? HEADING_LINES : 0) +
                    lines_for_a_change(diff, changes, diff->metric);
    use_lines(screen, print_times(diff, low_window_lines(screen, kept + TOTALS_LINES)));
    use_lines(screen, print_totals(diff, has_heading, low_window_lines(screen, kept)));
    if (changes[0] && !diff->all && screen->lists > 1 && low_window_lines(screen, kept - 1) == 0) {
        puts("--all lists the paths that changed most.");
        use_lines(screen, 1);
        screen->lists--;
    } else {
        if (has_heading)
            print_heading(changes[0] ? "\nPaths that changed most"
                                     : "\nNo path changed, of those asked for.");
        use_lines(screen, has_heading ? HEADING_LINES : 0);
        use_lines(screen,
                  print_changes(diff, changes, diff->metric, SHOWN_CHANGES, take_share(screen)));
    }
    free(changes);
    return true;
}

static bool print_table(const struct diff *diff, struct screen *screen)
{
    uint32_t kept = kept_for_rules(screen) + SUBJECT_LINES;
    use_lines(screen, print_times(diff, low_window_lines(screen, kept)));
    use_lines(screen, print_subjects(diff, take_share(screen)));
    return true;
}

bool print_diff(const struct diff *diff)
{
    struct screen screen = {(uint32_t)screen_lines_left(), 1};
    for (uint32_t i = 1; i < diff->rules->count; i++) {
        use_lines(&screen, HEADING_LINES);
        screen.lists += names_paths(diff, &diff->rules->at[i]);
    }
    bool whole = (diff->subjects ? print_table : print_paths)(diff, &screen);
    for (uint32_t i = 1; whole && i < diff->rules->count; i++)
        whole = print_verdict(diff, &diff->rules->at[i], &screen);
    return whole;
}
