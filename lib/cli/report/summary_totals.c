/* A low window shortens the totals, but never a failure or a loss. */
#include "lib/cli/report/summary_totals.h"

#include "lib/analysis/run/losses.h"
#include "lib/cli/common/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_DETAILS = 7,
    NAMED_ERRORS = 3,
    /* Of the program's own metrics, where the totals are bare. */
    BARE_OWN_METRICS = 3,
};

struct detail {
    uint32_t metric;
    const char *words;
};

/* A line appears if its count is not 0, and so does each of its details. */
static const struct total_line {
    const char *label;
    uint32_t count;
    struct detail details[MAX_DETAILS];
} lines[] = {
    {"launches", CCT_M_LAUNCHES, {{CCT_M_KERNEL_NS, "on the device"}}},
    {"graphs", CCT_M_GRAPH_LAUNCHES, {{CCT_M_GRAPH_NODES, "nodes made"}}},
    {"copies",
     CCT_M_COPIES,
     {{CCT_M_COPY_NS, "on the device"},
      {CCT_M_H2D_BYTES, "uploaded in all"},
      {CCT_M_D2H_BYTES, "downloaded in all"},
      {CCT_M_D2D_BYTES, "copied within devices"},
      {CCT_M_H2H_BYTES, "copied on the host"},
      {CCT_M_P2P_BYTES, "copied between peers"},
      {CCT_M_PAGEABLE_BYTES, "of these pageable"}}},
    {"memsets",
     CCT_M_MEMSETS,
     {{CCT_M_MEMSET_NS, "on the device"}, {CCT_M_MEMSET_BYTES, "filled in all"}}},
    {"maps", CCT_M_MAPS, {{CCT_M_MAP_NS, "on the device"}, {CCT_M_MAP_BYTES, "mapped in all"}}},
    {"allocs",
     CCT_M_ALLOCS,
     {{CCT_M_PEAK_BYTES, "at the peak"},
      {CCT_M_LIVE_BYTES, "not released"},
      {CCT_M_HOST_PTR_BYTES, "copied in"}}},
    {"pinned",
     CCT_M_PINNED_ALLOCS,
     {{CCT_M_PINNED_PEAK_BYTES, "at the peak"}, {CCT_M_PINNED_LIVE_BYTES, "not released"}}},
    {"pooled",
     CCT_M_SUBALLOCS,
     {{CCT_M_SUBALLOC_PEAK_BYTES, "at the peak"}, {CCT_M_SUBALLOC_LIVE_BYTES, "not given back"}}},
    {"migrated",
     CCT_M_MIGRATIONS,
     {{CCT_M_MIGRATION_NS, "moving"},
      {CCT_M_MIGRATION_BYTES, "moved"},
      {CCT_M_GPU_FAULTS, "GPU faults"},
      {CCT_M_CPU_FAULTS, "CPU faults"}}},
    {"compiles", CCT_M_COMPILES, {{CCT_M_COMPILE_NS, "on the host"}}},
    {"events", CCT_M_DRIVER_EVENTS, {{0}}},
    {"marks", CCT_M_MARKS, {{0}}},
};

static void print_detail(const struct summary *summary, size_t *column, const char *value,
                         const char *words)
{
    summary_item(summary, column,
                 pool_format(&summary->report->run->strings, "%s %s", value, words));
}

static int compare_errors(const void *left, const void *right)
{
    const struct run_error *a = left;
    const struct run_error *b = right;
    return a->calls != b->calls ? COMPARE(b->calls, a->calls) : strcmp(a->name, b->name);
}

/* A build that fails has an error, but is counted as a compile. Old profiles name no errors. */
static void print_failures(const struct summary *summary)
{
    const struct run *run = summary->report->run;
    struct run_error *errors = run->errors.at + 1;
    uint32_t count = run->errors.count - 1;
    int64_t calls = 0;
    for (uint32_t i = 0; i < count; i++)
        combine_into(&calls, CCT_SUM, errors[i].calls);
    calls = MAX(calls, run_total(run, CCT_M_FAILED_CALLS));
    if (calls == 0)
        return;
    size_t column = summary_begin(summary, "failed", human_count(calls).text);
    uint32_t named =
        summary->report->all || count == NAMED_ERRORS + 1 ? count : MIN(count, NAMED_ERRORS);
    qsort(errors, count, sizeof *errors, compare_errors);
    for (uint32_t i = 0; i < named; i++)
        print_detail(summary, &column, human_count(errors[i].calls).text, errors[i].name);
    if (named < count)
        print_detail(summary, &column, human_count(count - named).text, "more kinds of error");
    if (run_total(run, CCT_M_FAILED_ALLOCS))
        print_detail(summary, &column, human_count(run_total(run, CCT_M_FAILED_ALLOCS)).text,
                     "of them asking for memory");
    summary_end(summary);
}

static struct short_text total_of(const struct run *run, uint32_t metric)
{
    return human_value(run_total(run, metric), run->metrics.at[metric].unit);
}

static bool is_shown(const struct run *run, uint32_t metric)
{
    return metric && !run->metrics.at[metric].absent && run_total(run, metric) != 0;
}

/* Memory may be held that was allocated before the recording began. */
static bool has_line(const struct run *run, const struct total_line *line)
{
    uint32_t first = line->details[0].metric;
    return is_shown(run, line->count) ||
           (cct_builtin_metrics[first].combine == CCT_PEAK_SHARE && is_shown(run, first));
}

static void print_total(const struct summary *summary, const struct total_line *line)
{
    const struct run *run = summary->report->run;
    size_t column = summary_begin(summary, line->label, total_of(run, line->count).text);
    for (const struct detail *at = line->details; at < line->details + MAX_DETAILS; at++) {
        if (is_shown(run, at->metric))
            print_detail(summary, &column, total_of(run, at->metric).text, at->words);
    }
    summary_end(summary);
}

/* As in "copies 592 (1.25 ms)", or "allocs 14 (636 KiB at the peak)". */
static const char *brief_total(const struct summary *summary, const struct total_line *line)
{
    struct run *run = summary->report->run;
    const struct detail *detail = &line->details[0];
    const char *text =
        pool_format(&run->strings, "%s %s", line->label, total_of(run, line->count).text);
    if (!is_shown(run, detail->metric) ||
        (summary->brevity >= BARE_TOTALS && is_shown(run, line->count)))
        return text;
    bool is_time = run->metrics.at[detail->metric].unit == CCT_UNIT_NANOSECONDS;
    return pool_format(&run->strings, "%s (%s%s%s)", text, total_of(run, detail->metric).text,
                       is_time ? "" : " ", is_time ? "" : detail->words);
}

/* The launches keep their line, and so does a total that would share one with no other. */
static void print_totals(const struct summary *summary)
{
    const struct run *run = summary->report->run;
    const struct total_line *end = lines + sizeof lines / sizeof *lines;
    uint32_t lesser = 0;
    for (const struct total_line *line = lines + 1; line < end; line++)
        lesser += has_line(run, line);
    size_t column = 0;
    for (const struct total_line *line = lines; line < end; line++) {
        if (!has_line(run, line))
            continue;
        if (summary->brevity == IN_FULL || line == lines || lesser == 1) {
            print_total(summary, line);
            continue;
        }
        column = column ? column : summary_begin(summary, "also", "");
        summary_item(summary, &column, brief_total(summary, line));
    }
    if (column)
        summary_end(summary);
}

/* An old profile has only the time in syncs, which is not all of the waiting. */
static void print_waiting(const struct summary *summary)
{
    const struct run *run = summary->report->run;
    struct string_pool *strings = &summary->report->run->strings;
    struct short_text syncs = total_of(run, CCT_M_SYNCS);
    if (!is_shown(run, CCT_M_BLOCKED_NS)) {
        if (is_shown(run, CCT_M_SYNCS))
            summary_line(summary, "syncs", syncs.text,
                         pool_format(strings, "%s in them", total_of(run, CCT_M_SYNC_NS).text));
        return;
    }
    int64_t count = run_total(run, CCT_M_SYNCS);
    const char *where = count ? pool_format(strings, "%s sync%s", syncs.text, count == 1 ? "" : "s")
                              : "calls that block";
    if (count && run_total(run, CCT_M_BLOCKED_NS) > run_total(run, CCT_M_SYNC_NS))
        where = pool_format(strings, "calls that block and %s (%s)", where,
                            total_of(run, CCT_M_SYNC_NS).text);
    summary_line(summary, "waiting", total_of(run, CCT_M_BLOCKED_NS).text,
                 pool_format(strings, "for the device, in %s", where));
}

static void print_own_metrics(const struct summary *summary)
{
    struct run *run = summary->report->run;
    uint32_t count = run->metrics.count - CCT_METRIC_COUNT;
    bool shares = summary->brevity > IN_FULL && count > 1;
    uint32_t shown = summary->brevity >= BARE_TOTALS ? MIN(count, BARE_OWN_METRICS) : count;
    size_t column = shares ? summary_begin(summary, "own", "") : 0;
    for (uint32_t id = CCT_METRIC_COUNT; id < CCT_METRIC_COUNT + shown; id++) {
        const struct run_metric *metric = &run->metrics.at[id];
        if (shares) {
            print_detail(summary, &column, metric->name, total_of(run, id).text);
            continue;
        }
        size_t used = summary_begin(summary, "own", total_of(run, id).text);
        used += (size_t)fprintf(summary->out, "  %s: ", metric->name);
        summary_end_with_name(summary, metric->description, used);
    }
    if (shown < count)
        print_detail(summary, &column, human_count(count - shown).text, "more");
    if (shares)
        summary_end(summary);
}

/* The path is not shortened, so that it can be pasted. */
static void print_staging(const struct summary *summary)
{
    const struct run *run = summary->report->run;
    const struct run_process *first = NULL;
    int64_t count = 0;
    for (uint32_t i = 1; i < run->process_list.count; i++) {
        if (run->process_list.at[i].staging_file[0] && count++ == 0)
            first = &run->process_list.at[i];
    }
    if (!first)
        return;
    summary_begin(summary, "staged", human_count(count).text);
    fprintf(summary->out, "  copied every %g s from %s:%s%s", first->copy_period_ms / 1000.0,
            first->host, first->staging_file, count > 1 ? " and others" : "");
    summary_end(summary);
}

static void print_losses(const struct summary *summary)
{
    struct loss losses[LOSS_KINDS];
    list_losses(summary->report->run, losses);
    for (int i = 0; i < LOSS_KINDS; i++) {
        if (losses[i].count)
            summary_line(summary, "warning", human_count((int64_t)losses[i].count).text,
                         losses[i].text);
    }
}

void print_totals_and_losses(const struct summary *summary)
{
    print_totals(summary);
    print_waiting(summary);
    print_failures(summary);
    print_own_metrics(summary);
    print_staging(summary);
    print_losses(summary);
}
