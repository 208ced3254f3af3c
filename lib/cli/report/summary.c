/* What ran, its totals, and what is missing from them. */
#include "lib/cli/report/summary.h"

#include "lib/analysis/run/losses.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/device_text.h"

#include <string.h>
#include <sys/param.h>

enum {
    MAX_DETAILS = 7,
    LABEL_WIDTH = 8,
    COUNT_WIDTH = 10,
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
      {CCT_M_H2D_BYTES, "in"},
      {CCT_M_D2H_BYTES, "out"},
      {CCT_M_D2D_BYTES, "within"},
      {CCT_M_H2H_BYTES, "on the host"},
      {CCT_M_P2P_BYTES, "between peers"},
      {CCT_M_PAGEABLE_BYTES, "pageable"}}},
    {"memsets",
     CCT_M_MEMSETS,
     {{CCT_M_MEMSET_NS, "on the device"}, {CCT_M_MEMSET_BYTES, "filled"}}},
    {"maps", CCT_M_MAPS, {{CCT_M_MAP_NS, "on the device"}, {CCT_M_MAP_BYTES, "mapped"}}},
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
    {"syncs", CCT_M_SYNCS, {{CCT_M_SYNC_NS, "waiting"}}},
    {"failed", CCT_M_FAILED_CALLS, {{CCT_M_FAILED_ALLOCS, "for want of memory"}}},
    {"events", CCT_M_DRIVER_EVENTS, {{0}}},
    {"marks", CCT_M_MARKS, {{0}}},
};

static void print_details(const struct run *run, const struct detail *details)
{
    const size_t indent = LABEL_WIDTH + 1 + COUNT_WIDTH;
    size_t column = indent;
    for (const struct detail *detail = details; detail < details + MAX_DETAILS; detail++) {
        int64_t value = detail->metric ? run_total(run, detail->metric) : 0;
        if (value == 0)
            continue;
        struct short_text text = human_value(value, run->metrics.at[detail->metric].unit);
        if (column + strlen(text.text) + strlen(detail->words) + sizeof ",  " > text_width()) {
            printf(",\n%*s", (int)indent, "");
            column = indent;
        }
        column +=
            (size_t)printf("%s%s %s", column == indent ? "  " : ", ", text.text, detail->words);
    }
    putchar('\n');
}

static void print_own_metrics(const struct run *run)
{
    for (uint32_t id = CCT_METRIC_COUNT; id < run->metrics.count; id++) {
        const struct run_metric *metric = &run->metrics.at[id];
        struct short_text total = human_value(run_total(run, id), metric->unit);
        int used =
            printf("%-*s %*s  %s: ", LABEL_WIDTH, "own", COUNT_WIDTH, total.text, metric->name);
        print_short_name(metric->description, (size_t)MAX((int)text_width() - used, LABEL_WIDTH));
        putchar('\n');
    }
}

/* The path is not shortened, so that it can be pasted. */
static void print_staging(const struct run *run)
{
    const struct run_process *first = NULL;
    int64_t count = 0;
    for (uint32_t i = 1; i < run->process_list.count; i++) {
        if (run->process_list.at[i].staging_file[0] && count++ == 0)
            first = &run->process_list.at[i];
    }
    if (first)
        printf("%-*s %*s  copied every %g s from %s:%s%s\n", LABEL_WIDTH, "staged", COUNT_WIDTH,
               human_count(count).text, first->copy_period_ms / 1000.0, first->host,
               first->staging_file, count > 1 ? " and others" : "");
}

bool print_summary(struct run *run, bool all)
{
    char state[sizeof "  (4294967295 processes, incomplete)"];
    snprintf(state, sizeof state, "  (%u process%s%s)", run->processes,
             run->processes == 1 ? "" : "es", run_is_complete(run) ? "" : ", incomplete");
    print_short_name(run->command, text_width() - strlen(state));
    puts(state);
    for (size_t i = 0; i < sizeof lines / sizeof *lines; i++) {
        int64_t count = run_total(run, lines[i].count);
        if (count == 0)
            continue;
        printf("%-*s %*s", LABEL_WIDTH, lines[i].label, COUNT_WIDTH, human_count(count).text);
        print_details(run, lines[i].details);
    }
    print_own_metrics(run);
    if (!print_devices(run, all))
        return false;
    if (run->metrics.at[CCT_M_DEVICE_NS].absent)
        puts("device times are absent: the Sanitizer API has none");
    print_staging(run);
    struct loss losses[LOSS_KINDS];
    list_losses(run, losses);
    for (int i = 0; i < LOSS_KINDS; i++) {
        if (losses[i].count)
            printf("%-*s %*s  %s\n", LABEL_WIDTH, "warning", COUNT_WIDTH,
                   human_count((int64_t)losses[i].count).text, losses[i].text);
    }
    putchar('\n');
    return true;
}
