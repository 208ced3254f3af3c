/* What ran, its totals, and what is missing from them. */
#include "lib/cli/report/summary.h"

#include "lib/analysis/run/devices.h"
#include "lib/analysis/run/losses.h"
#include "lib/cli/common/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MAX_DETAILS = 7,
    LABEL_WIDTH = 8,
    COUNT_WIDTH = 10,
    /* Of more than LISTED_DEVICES, so many of the busiest are listed, and then the idlest. */
    BUSIEST_DEVICES = 3,
    LEAST_NAME_WIDTH = 12,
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

#define DEVICE_ROW "%-8s %10s  %8s  %9s  %-8.*s  "

static struct short_text label_of(const struct run_device *device)
{
    struct short_text label;
    snprintf(label.text, sizeof label.text, "GPU %u", device->number);
    return label;
}

static void print_rest(const char *text, int used)
{
    print_short_name(text, (size_t)MAX((int)text_width() - used, LEAST_NAME_WIDTH));
}

/* The totals say the rest. The UUID is not shortened, so that it can be pasted. */
static void print_only_device(struct run *run, const struct run_device *device)
{
    const char *description = device_description(run, device);
    if (!description[0] && !device->uuid[0])
        return;
    print_rest(description, printf("%-8s %s  ", label_of(device).text,
                                   device->uuid[0] ? device->uuid : "no UUID"));
    putchar('\n');
}

static void print_device(struct run *run, const struct run_device *device)
{
    int64_t ns = device->values[CCT_M_DEVICE_NS];
    int used = printf(DEVICE_ROW, label_of(device).text,
                      human_count(device->values[CCT_M_OPERATIONS]).text,
                      ns ? human_value(ns, CCT_UNIT_NANOSECONDS).text : "-",
                      human_value(device->peak_bytes, CCT_UNIT_BYTES).text, SHORT_UUID_LENGTH,
                      device->uuid[0] ? device->uuid : "none");
    const char *description = device_description(run, device);
    print_rest(description[0] ? description : "unknown", used);
    putchar('\n');
}

static bool print_extremes(struct run *run, uint32_t count)
{
    uint32_t *order = devices_by_work(run);
    if (!order)
        return false;
    for (uint32_t i = 0; i < BUSIEST_DEVICES; i++)
        print_device(run, cuda_device_at(run, order[i]));
    printf("%-8s %10s  more, between these and the idlest; --all shows them\n", "...",
           human_count(count - BUSIEST_DEVICES - 1).text);
    print_device(run, cuda_device_at(run, order[count - 1]));
    free(order);
    return true;
}

static bool print_devices(struct run *run, bool all)
{
    uint32_t count = run->cuda_devices.count - 1;
    if (count == 1)
        print_only_device(run, cuda_device_at(run, 1));
    if (count <= 1)
        return true;
    printf(DEVICE_ROW "name\n", "", "operations", "time", "own peak", SHORT_UUID_LENGTH, "UUID");
    if (!all && count > LISTED_DEVICES)
        return print_extremes(run, count);
    for (uint32_t place = 1; place <= count; place++)
        print_device(run, cuda_device_at(run, place));
    return true;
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
