/* Tries ever briefer summaries, until the view below has the rows that make it worth reading. */
#include "lib/cli/report/summary.h"

#include "lib/cli/common/message.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/summary_devices.h"
#include "lib/cli/report/summary_totals.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* More than a view's heading and notes take. */
    MOST_OTHER_LINES = 12
};

/* A summary stands if it leaves the view so many rows. The more it would lose, the fewer. */
static const uint32_t enough_rows[BRIEFEST] = {
    [IN_FULL] = 12, [SHARED_TOTALS] = 11, [BARE_TOTALS] = 10, [TWO_CAUSES] = 9, [ONE_CAUSE] = 7};

/* The program's folder is the first thing to go. */
static void print_command(const struct summary *summary)
{
    struct run *run = summary->report->run;
    const char *state =
        pool_format(&run->strings, "  (%u process%s%s)", run->processes,
                    run->processes == 1 ? "" : "es", run_is_complete(run) ? "" : ", incomplete");
    size_t width = text_width() - strlen(state);
    const char *command = run->command;
    if (text_has_width() && text_columns(command) > width) {
        const char *slash = memrchr(command, '/', strcspn(command, " "));
        command = slash ? slash + 1 : command;
    }
    if (text_columns(command) > width)
        command = short_name(&run->strings, command, width);
    fprintf(summary->out, "%s%s\n", command, state);
}

/* For the caller to free; NULL when memory is short. */
static char *summary_text(const struct report *report, const struct lead *lead,
                          enum brevity brevity)
{
    char *text = NULL;
    size_t size;
    struct summary summary = {report, brevity, open_memstream(&text, &size)};
    if (!summary.out)
        return NULL;
    print_command(&summary);
    bool whole = print_wall_and_devices(&summary);
    print_lead(&summary, lead);
    print_totals_and_losses(&summary);
    summary_end(&summary);
    if (fclose(summary.out) == 0 && whole)
        return text;
    free(text);
    return NULL;
}

/* A line that is too wide takes several. */
static uint32_t count_lines(char *text)
{
    size_t lines = 0;
    for (char *end; (end = strchr(text, '\n')); text = end + 1) {
        *end = '\0';
        lines += text_rows(text_columns(text));
        *end = '\n';
    }
    return (uint32_t)lines;
}

bool print_summary(struct report *report, const struct view *view, const struct lead *lead)
{
    char *text = summary_text(report, lead, IN_FULL);
    bool may_shorten =
        text && view->measure && !report->all && text_has_height() &&
        count_lines(text) + enough_rows[IN_FULL] + MOST_OTHER_LINES > screen_lines_left();
    struct view_size size =
        may_shorten ? view->measure(report, enough_rows[IN_FULL]) : (struct view_size){0};
    for (enum brevity brevity = IN_FULL; may_shorten && text && brevity < BRIEFEST; brevity++) {
        uint32_t other_lines = report->is_brief ? size.brief_other_lines : size.other_lines;
        if (count_lines(text) + other_lines + MIN(size.rows, enough_rows[brevity]) <=
            screen_lines_left())
            break;
        free(text);
        text = summary_text(report, lead, brevity + 1);
        report->is_brief = true;
    }
    if (!text)
        return false;
    report->summary_lines = count_lines(text);
    fputs(text, stdout);
    free(text);
    return true;
}
