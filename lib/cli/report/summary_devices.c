/* One device gets a line, and several a table. One strip stands for them all. */
#include "lib/cli/report/summary_devices.h"

#include "lib/analysis/run/devices.h"
#include "lib/analysis/run/utilisation.h"
#include "lib/cli/common/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    /* Of more than LISTED_DEVICES, so many of the busiest are listed, and then the idlest. */
    BUSIEST_DEVICES = 3,
    SHORTEST_STRIP = 8,
    LONGEST_STRIP = 64,
};

#define DEVICE_ROW "%-8s %10s  %10s  %9s  %-8.*s  "

static void print_wall(const struct summary *summary)
{
    const struct run_wall *wall = &summary->report->run->wall;
    struct string_pool *strings = &summary->report->run->strings;
    const char *words = wall->is_lower_bound ? "at least" : "";
    if (wall->elapsed_ns > wall->ns)
        words = pool_format(strings, "%s%swithout %s of pauses", words, words[0] ? ", " : "",
                            human_value(wall->elapsed_ns - wall->ns, CCT_UNIT_NANOSECONDS).text);
    if (wall->ns > 0)
        summary_line(summary, "wall", human_value(wall->ns, CCT_UNIT_NANOSECONDS).text, words);
}

static struct short_text label_of(const struct run_device *device)
{
    struct short_text label;
    snprintf(label.text, sizeof label.text, "GPU %u", device->number);
    return label;
}

/* The totals say the rest. The UUID is not shortened, so that it can be pasted. */
static void print_only_device(const struct summary *summary, const struct run_device *device)
{
    const char *description = device_description(summary->report->run, device);
    if (description[0] || device->uuid[0])
        summary_end_with_name(summary, description,
                              (size_t)fprintf(summary->out, "%-8s %s  ", label_of(device).text,
                                              device->uuid[0] ? device->uuid : "no UUID"));
}

static struct short_text busy_text(const struct run *run, struct device_busy busy)
{
    struct short_text text = human_share(MIN(busy.least_ns, run->wall.ns), run->wall.ns);
    struct short_text most = human_share(MIN(busy.most_ns, run->wall.ns), run->wall.ns);
    size_t length = strlen(text.text) - 1;
    if (strcmp(text.text, most.text) != 0)
        snprintf(text.text + length, sizeof text.text - length, "-%.8s", most.text);
    return text;
}

/* A run without busy time has the sum of its operations' times in that column. */
static struct short_text work_text(const struct run *run, const struct run_device *device)
{
    int64_t ns = device->values[CCT_M_DEVICE_NS];
    if (run_has_busy_time(run))
        return busy_text(run, device->busy);
    return human_value_or_dash(ns, CCT_UNIT_NANOSECONDS);
}

static void print_device(const struct summary *summary, const struct run_device *device)
{
    struct run *run = summary->report->run;
    int used = fprintf(summary->out, DEVICE_ROW, label_of(device).text, work_text(run, device).text,
                       human_count(device->values[CCT_M_OPERATIONS]).text,
                       human_value(device->peak_bytes, CCT_UNIT_BYTES).text, SHORT_UUID_LENGTH,
                       device->uuid[0] ? device->uuid : "none");
    const char *description = device_description(run, device);
    summary_end_with_name(summary, description[0] ? description : "unknown", (size_t)used);
}

static bool print_extremes(const struct summary *summary, uint32_t count, uint32_t busiest)
{
    uint32_t *order = devices_by_work(summary->report->run);
    if (!order)
        return false;
    for (uint32_t i = 0; i < busiest; i++)
        print_device(summary, device_at(summary->report->run, order[i]));
    summary_line(summary, "...", human_count(count - busiest - 1).text,
                 "more, between these and the idlest; --all shows them");
    print_device(summary, device_at(summary->report->run, order[count - 1]));
    free(order);
    return true;
}

static bool print_devices(const struct summary *summary)
{
    uint32_t count = device_count(summary->report->run);
    if (count == 1)
        print_only_device(summary, device_at(summary->report->run, 1));
    if (count <= 1)
        return true;
    fprintf(summary->out, DEVICE_ROW "name", "",
            run_has_busy_time(summary->report->run) ? "busy" : "time", "operations", "own peak",
            SHORT_UUID_LENGTH, "UUID");
    summary_end(summary);
    if (summary->brevity >= BARE_TOTALS && count > BUSIEST_DEVICES)
        return print_extremes(summary, count, 1);
    if (!summary->report->all && count > LISTED_DEVICES)
        return print_extremes(summary, count, BUSIEST_DEVICES);
    for (uint32_t place = 1; place <= count; place++)
        print_device(summary, device_at(summary->report->run, place));
    return true;
}

/* Only a bucket without any work is blank. Where there are no blocks, digits give the tenths. */
static void print_strip(const struct summary *summary, uint32_t width)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char tenths[] = ".123456789#";
    bool has_blocks = text_has_unicode();
    double shares[LONGEST_STRIP];
    utilisation_shares(summary->report->run, 0, shares, width);
    fputc('|', summary->out);
    for (const double *share = shares; share < shares + width; share++) {
        if (*share <= 0)
            fputc(' ', summary->out);
        else if (has_blocks)
            fputs(blocks[MAX((int)(*share * 8 + 0.5), 1) - 1], summary->out);
        else
            fputc(tenths[(int)(*share * 10 + 0.5)], summary->out);
    }
    fputc('|', summary->out);
}

static void print_busy(const struct summary *summary)
{
    struct run *run = summary->report->run;
    struct device_busy mean = {0};
    uint32_t count = 0;
    for (uint32_t i = 1; i < run->devices.count; i++)
        count += device_has_busy_time(run, &run->devices.at[i]);
    for (uint32_t i = 1; count && i < run->devices.count; i++) {
        mean.least_ns += run->devices.at[i].busy.least_ns / count;
        mean.most_ns += run->devices.at[i].busy.most_ns / count;
        mean.sharers = MAX(mean.sharers, run->devices.at[i].busy.sharers);
    }
    int used = (int)summary_begin(summary, "busy", busy_text(run, mean).text);
    used += count > 1 ? fprintf(summary->out, "  mean of %u ", count) : fprintf(summary->out, "  ");
    print_strip(summary,
                (uint32_t)MIN(MAX((int)text_width() - used - 2, SHORTEST_STRIP), LONGEST_STRIP));
    summary_end(summary);
    if (mean.sharers > 1)
        summary_line(summary, "shared", human_count(mean.sharers).text,
                     "processes use one device at once: busy time is from the largest to their "
                     "sum, and idle time is an upper bound");
    if (devices_may_be_shared(run))
        summary_line(summary, "shared", "perhaps",
                     "the devices have no UUID, so processes on one host may share one, and count "
                     "each other's work as idle");
    const char *reason = idle_overstated_because(run);
    if (reason && mean.sharers <= 1)
        summary_line(summary, "", "",
                     pool_format(&run->strings, "idle time is an upper bound: %s", reason));
}

bool print_wall_and_devices(const struct summary *summary)
{
    print_wall(summary);
    if (!print_devices(summary))
        return false;
    if (run_has_busy_time(summary->report->run)) {
        print_busy(summary);
    } else if (summary->report->run->metrics.at[CCT_M_DEVICE_NS].absent) {
        fputs("device times are absent: the Sanitizer API has none", summary->out);
        summary_end(summary);
    } else if (summary->report->run->metrics.at[CCT_M_BUSY_NS].absent) {
        summary_line(summary, "busy", "absent", "an older gpucct did not record it");
    }
    return true;
}
