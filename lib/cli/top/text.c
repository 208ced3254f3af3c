/* The columns of `gpucct top`, shared by the screen and the plain snapshots. */
#include "lib/cli/top/text.h"

#include "lib/cli/common/text.h"

#include <limits.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* What the columns leave for a line's indent, name and place. */
    LEAST_LABEL = 40,
    LEAST_NAME = 10,
    DEEPEST_INDENT = 8,
    SNAPSHOT_LINES = 40,
};

struct heading {
    char text[64];
    int width;
};

static bool is_rate(const struct hotspots *hotspots, enum column column)
{
    return !hotspots->shows_totals && !column_is_level(hotspots->sampler, column);
}

static struct heading heading_of(const struct hotspots *hotspots, enum column column)
{
    static const char *const names[COLUMNS] = {"device", "launch", "copied", "live", "ops"};
    const char *chosen = column == COLUMN_CHOSEN ? hotspots->sampler->metric_name : NULL;
    struct heading heading;
    int length = snprintf(heading.text, sizeof heading.text, "%s%.40s%s",
                          hotspots->order == column ? "*" : "",
                          chosen ? column_metric(hotspots->sampler, column)->name : names[column],
                          column != COLUMN_DEVICE && is_rate(hotspots, column) ? "/s" : "");
    heading.width = column == COLUMN_DEVICE ? 7 : MAX(9, length);
    return heading;
}

static struct short_text cell(const struct hotspots *hotspots, uint32_t node, enum column column)
{
    int64_t value = hotspots_value(hotspots, node, column);
    enum cct_unit unit = column_metric(hotspots->sampler, column)->unit;
    struct short_text text = {"-"};
    if (value == 0 || (is_rate(hotspots, column) && hotspots->sampler->seconds == 0))
        return text;
    if (column == COLUMN_DEVICE)
        return human_share(value, hotspots_value(hotspots, 0, column));
    if (!is_rate(hotspots, column))
        return human_value(value, unit);
    double rate = (double)value / hotspots->sampler->seconds;
    if (unit != CCT_UNIT_COUNT || rate >= 10)
        return human_value(nearest_value(rate + 0.5), unit);
    snprintf(text.text, sizeof text.text, "%.1f", rate);
    return text;
}

void print_job_state(const struct pen *pen, const struct hotspots *hotspots)
{
    const struct sampler *sampler = hotspots->sampler;
    pen->set_colour(sampler->state == JOB_KILLED ? COLOUR_BAD : COLOUR_HEADING);
    fputs(job_state_name(sampler->state), pen->out);
    pen->set_colour(COLOUR_PLAIN);
    if (sampler->state == JOB_WAITING) {
        fputs(" for a profile in ", pen->out);
        write_printable(pen->out, sampler->path);
        return;
    }
    const struct live_census *census = &sampler->census;
    fprintf(pen->out, "  processes: %u running, %u finished, %u gone  %s", census->running,
            census->finished, census->gone, sampler->live.run.command);
}

void print_job_totals(const struct pen *pen, const struct hotspots *hotspots)
{
    const struct sampler *sampler = hotspots->sampler;
    if (hotspots->shows_totals)
        fputs("totals since the start", pen->out);
    else if (sampler->seconds > 0)
        fprintf(pen->out, "rates over %.1f s", sampler->seconds);
    else
        fputs("measuring rates", pen->out);
    double share = busy_meter_share(&sampler->busy, hotspots->shows_totals);
    if (share >= 0)
        fprintf(pen->out, "; busy %.1f%%", 100 * share);
    else if (sampler->busy.awaits_times)
        fputs("; busy unknown", pen->out);
    if (column_metric(sampler, COLUMN_DEVICE)->absent)
        fputs("; no device times under --cuda sanitizer", pen->out);
    else if (hotspots->shows_totals || sampler->seconds > 0)
        fprintf(pen->out, "; device time %s",
                human_value(hotspots_value(hotspots, 0, COLUMN_DEVICE), CCT_UNIT_NANOSECONDS).text);
    fprintf(pen->out, "; live memory %s",
            human_value(hotspots_value(hotspots, 0, COLUMN_MEMORY), CCT_UNIT_BYTES).text);
}

void print_job_note(const struct pen *pen, const struct hotspots *hotspots)
{
    const struct sampler *sampler = hotspots->sampler;
    const struct run *run = &sampler->live.run;
    if (sampler->problem.text[0])
        write_printable(pen->out, sampler->problem.text);
    else if (hotspots->lines.count == 1 && hotspots->fold.folding.focus.count > 0)
        fputs("--focus matches no name so far", pen->out);
    else if (sampler->census.dropped > 0)
        fprintf(pen->out, "%s operations or device records were dropped",
                human_count((int64_t)sampler->census.dropped).text);
    else if (run->warnings.count > 1)
        fputs(run->warnings.at[run->warnings.count - 1].text, pen->out);
}

/* From the right, but never the column that sorts, nor one that was asked for. */
static void choose_columns(const struct hotspots *hotspots, size_t width, bool shown[COLUMNS])
{
    size_t needed = LEAST_LABEL;
    for (enum column column = 0; column < COLUMNS; column++)
        needed += (size_t)heading_of(hotspots, column).width + 1;
    for (enum column column = COLUMNS; column-- > 0;) {
        shown[column] = needed <= width || column == hotspots->order ||
                        (column == COLUMN_CHOSEN && hotspots->sampler->metric_name);
        needed -= shown[column] ? 0 : (size_t)heading_of(hotspots, column).width + 1;
    }
}

void print_hotspot_headings(const struct pen *pen, const struct hotspots *hotspots, size_t width)
{
    bool shown[COLUMNS];
    choose_columns(hotspots, width, shown);
    pen->set_colour(COLOUR_HEADING);
    for (enum column column = 0; column < COLUMNS; column++) {
        struct heading heading = heading_of(hotspots, column);
        if (shown[column])
            fprintf(pen->out, "%*s ", heading.width, heading.text);
    }
    fputs(hotspots->is_flat ? " call, and where" : " call path", pen->out);
    pen->set_colour(COLOUR_PLAIN);
}

/* The place is whole or absent, since the start of a line's number would be another line's. */
static void print_label(const struct pen *pen, const struct node *node, size_t room, bool all)
{
    char place[NAME_MAX + sizeof "  :4294967295"] = "";
    if (node->file)
        snprintf(place, sizeof place, "  %.*s:%u", NAME_MAX, basename(node->file), node->line);
    if (text_columns(place) + MIN(text_columns(node->name), LEAST_NAME) > room)
        place[0] = '\0';
    room -= text_columns(place);
    if (all && text_columns(node->name) <= room)
        fputs(node->name, pen->out);
    else
        write_short_name(pen->out, node->name, MAX(room, LEAST_NAME));
    pen->set_colour(COLOUR_PLACE);
    fputs(place, pen->out);
    pen->set_colour(COLOUR_PLAIN);
}

void print_hotspot_line(const struct pen *pen, const struct hotspots *hotspots,
                        const struct hotspot_line *line, size_t width)
{
    bool shown[COLUMNS];
    choose_columns(hotspots, width, shown);
    int used = 0;
    for (enum column column = 0; column < COLUMNS; column++) {
        if (shown[column])
            used += fprintf(pen->out, "%*s ", heading_of(hotspots, column).width,
                            cell(hotspots, line->node, column).text);
    }
    const char *mark = line->starts_branch ? "-" : "";
    used += fprintf(pen->out, "%*s ", (int)MIN(line->depth, DEEPEST_INDENT) * 2,
                    line->is_closed && line->has_children ? "+" : mark);
    print_label(pen, &hotspots->tree.nodes.at[line->node], MAX(width, (size_t)used) - (size_t)used,
                hotspots->fold.folding.all);
}

void print_snapshot(const struct hotspots *hotspots)
{
    const struct pen pen = {stdout, set_colour};
    print_job_state(&pen, hotspots);
    putchar('\n');
    if (hotspots->sampler->state == JOB_WAITING)
        return;
    print_job_totals(&pen, hotspots);
    putchar('\n');
    print_job_note(&pen, hotspots);
    putchar('\n');
    size_t width = hotspots->fold.folding.all ? SIZE_MAX : text_width();
    print_hotspot_headings(&pen, hotspots, width);
    putchar('\n');
    uint32_t count = hotspots->lines.count - 1;
    uint32_t shown = hotspots->fold.folding.all ? count : MIN(count, SNAPSHOT_LINES);
    for (uint32_t i = 1; i <= shown; i++) {
        print_hotspot_line(&pen, hotspots, &hotspots->lines.at[i], width);
        putchar('\n');
    }
    if (shown < count)
        printf("and %s more lines; try --flat, --focus or --all\n",
               human_count(count - shown).text);
    putchar('\n');
}
