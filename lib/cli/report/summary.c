/* What ran, its totals, and what is missing from them. */
#include "lib/cli/report/summary.h"

#include "lib/analysis/run/losses.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/summary_devices.h"
#include "lib/cli/report/summary_lead.h"
#include "lib/cli/report/summary_lines.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_DETAILS = 7,
    NAMED_ERRORS = 3,
};

struct detail {
    uint32_t metric;
    const char *words;
};

/* A line appears if its count is not 0, and so does each of its details. */
static const struct {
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

/* Lines are broken only between details. */
static void print_detail(struct report *report, size_t *column, const char *value,
                         const char *words)
{
    bool is_first = *column < WORDS_COLUMN;
    if (!is_first && *column + strlen(value) + strlen(words) + sizeof ",  " > text_width()) {
        putchar(',');
        summary_end(report);
        *column = summary_begin("", "");
        is_first = true;
    }
    *column += (size_t)printf("%s%s %s", is_first ? "  " : ", ", value, words);
}

static int compare_errors(const void *left, const void *right)
{
    const struct run_error *a = left;
    const struct run_error *b = right;
    return a->calls != b->calls ? COMPARE(b->calls, a->calls) : strcmp(a->name, b->name);
}

/* A build that fails has an error, but is counted as a compile. Old profiles name no errors. */
static void print_failures(struct report *report)
{
    const struct run *run = report->run;
    struct run_error *errors = run->errors.at + 1;
    uint32_t count = run->errors.count - 1;
    int64_t calls = 0;
    for (uint32_t i = 0; i < count; i++)
        combine_into(&calls, CCT_SUM, errors[i].calls);
    calls = MAX(calls, run_total(run, CCT_M_FAILED_CALLS));
    if (calls == 0)
        return;
    size_t column = summary_begin("failed", human_count(calls).text);
    uint32_t named = report->all || count == NAMED_ERRORS + 1 ? count : MIN(count, NAMED_ERRORS);
    qsort(errors, count, sizeof *errors, compare_errors);
    for (uint32_t i = 0; i < named; i++)
        print_detail(report, &column, human_count(errors[i].calls).text, errors[i].name);
    if (named < count)
        print_detail(report, &column, human_count(count - named).text, "more kinds of error");
    if (run_total(run, CCT_M_FAILED_ALLOCS))
        print_detail(report, &column, human_count(run_total(run, CCT_M_FAILED_ALLOCS)).text,
                     "of them for want of memory");
    summary_end(report);
}

static struct short_text total_of(const struct run *run, uint32_t metric)
{
    return human_value(run_total(run, metric), run->metrics.at[metric].unit);
}

static bool is_shown(const struct run *run, uint32_t metric)
{
    return metric && !run->metrics.at[metric].absent && run_total(run, metric) != 0;
}

static void print_totals(struct report *report)
{
    const struct run *run = report->run;
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        /* Memory may be held that was allocated before the recording began. */
        uint32_t first = lines[i].details[0].metric;
        bool has_peak =
            cct_builtin_metrics[first].combine == CCT_PEAK_SHARE && is_shown(run, first);
        if (!is_shown(run, lines[i].count) && !has_peak)
            continue;
        size_t column = summary_begin(lines[i].label, total_of(run, lines[i].count).text);
        for (const struct detail *at = lines[i].details; at < lines[i].details + MAX_DETAILS;
             at++) {
            if (is_shown(run, at->metric))
                print_detail(report, &column, total_of(run, at->metric).text, at->words);
        }
        summary_end(report);
    }
}

/* An old profile has only the time in syncs, which is not all of the waiting. */
static void print_waiting(struct report *report)
{
    const struct run *run = report->run;
    struct string_pool *strings = &report->run->strings;
    struct short_text syncs = total_of(run, CCT_M_SYNCS);
    if (!is_shown(run, CCT_M_BLOCKED_NS)) {
        if (is_shown(run, CCT_M_SYNCS))
            summary_line(report, "syncs", syncs.text,
                         pool_format(strings, "%s in them", total_of(run, CCT_M_SYNC_NS).text));
        return;
    }
    int64_t count = run_total(run, CCT_M_SYNCS);
    const char *where = count ? pool_format(strings, "%s sync%s", syncs.text, count == 1 ? "" : "s")
                              : "calls that block";
    if (count && run_total(run, CCT_M_BLOCKED_NS) > run_total(run, CCT_M_SYNC_NS))
        where = pool_format(strings, "calls that block and %s (%s)", where,
                            total_of(run, CCT_M_SYNC_NS).text);
    summary_line(report, "waiting", total_of(run, CCT_M_BLOCKED_NS).text,
                 pool_format(strings, "for the device, in %s", where));
}

static void print_own_metrics(struct report *report)
{
    const struct run *run = report->run;
    for (uint32_t id = CCT_METRIC_COUNT; id < run->metrics.count; id++) {
        const struct run_metric *metric = &run->metrics.at[id];
        int used = (int)summary_begin("own", total_of(run, id).text);
        used += printf("  %s: ", metric->name);
        print_short_name(metric->description, (size_t)MAX((int)text_width() - used, LABEL_WIDTH));
        summary_end(report);
    }
}

/* The path is not shortened, so that it can be pasted. */
static void print_staging(struct report *report)
{
    const struct run *run = report->run;
    const struct run_process *first = NULL;
    int64_t count = 0;
    for (uint32_t i = 1; i < run->process_list.count; i++) {
        if (run->process_list.at[i].staging_file[0] && count++ == 0)
            first = &run->process_list.at[i];
    }
    if (!first)
        return;
    summary_begin("staged", human_count(count).text);
    printf("  copied every %g s from %s:%s%s", first->copy_period_ms / 1000.0, first->host,
           first->staging_file, count > 1 ? " and others" : "");
    summary_end(report);
}

static void print_losses(struct report *report)
{
    struct loss losses[LOSS_KINDS];
    list_losses(report->run, losses);
    for (int i = 0; i < LOSS_KINDS; i++) {
        if (losses[i].count)
            summary_line(report, "warning", human_count((int64_t)losses[i].count).text,
                         losses[i].text);
    }
}

bool print_summary(struct report *report, bool with_lead)
{
    const struct run *run = report->run;
    char state[sizeof "  (4294967295 processes, incomplete)"];
    snprintf(state, sizeof state, "  (%u process%s%s)", run->processes,
             run->processes == 1 ? "" : "es", run_is_complete(run) ? "" : ", incomplete");
    print_short_name(run->command, text_width() - strlen(state));
    fputs(state, stdout);
    summary_end(report);
    if (!print_wall_and_devices(report) || (with_lead && !print_lead(report)))
        return false;
    print_totals(report);
    print_waiting(report);
    print_failures(report);
    print_own_metrics(report);
    print_staging(report);
    print_losses(report);
    summary_end(report);
    return true;
}
