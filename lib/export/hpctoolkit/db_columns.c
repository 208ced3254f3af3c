/* Chooses the metrics that have values, and gives them names that no reader confuses. */
#include "lib/export/hpctoolkit/db_columns.h"

#include "lib/export/hpctoolkit/db_file.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* hpcviewer takes 1,000 aliases in default.yaml, and a column needs three. */
    MAX_COLUMNS = 333,
    MAX_NAME = 64,
};

const char *const scope_names[SCOPE_COUNT] = {"point", "function", "lex_aware", "execution"};

/* In the order in which they are shown. */
static const struct {
    uint32_t metric;
    const char *name;
} native[] = {
    {CCT_M_DEVICE_NS, "GPUOP (sec)"},     {CCT_M_KERNEL_NS, "GKER (sec)"},
    {CCT_M_LAUNCHES, "GKER:COUNT"},       {CCT_M_COPY_NS, "GXCOPY (sec)"},
    {CCT_M_COPIES, "GXCOPY:COUNT"},       {CCT_M_H2D_BYTES, "GXCOPY:H2D (B)"},
    {CCT_M_D2H_BYTES, "GXCOPY:D2H (B)"},  {CCT_M_D2D_BYTES, "GXCOPY:D2D (B)"},
    {CCT_M_H2H_BYTES, "GXCOPY:H2H (B)"},  {CCT_M_P2P_BYTES, "GXCOPY:P2P (B)"},
    {CCT_M_MIGRATION_NS, "GICOPY (sec)"}, {CCT_M_MEMSET_NS, "GMSET (sec)"},
    {CCT_M_MEMSETS, "GMSET:COUNT"},       {CCT_M_MEMSET_BYTES, "GMSET:UNK (B)"},
    {CCT_M_ALLOC_BYTES, "GMEM:DEV (B)"},  {CCT_M_PINNED_ALLOC_BYTES, "GMEM:PIN (B)"},
    {CCT_M_SYNC_NS, "GSYNC (sec)"},       {CCT_M_SYNCS, "GSYNC:COUNT"},
    {CCT_M_API_NS, "REALTIME (sec)"},
};

/* HPCToolkit has no name for these, but they are shown too. */
static const uint32_t also_shown[] = {CCT_M_BUSY_NS, CCT_M_IDLE_NS, CCT_M_HOST_LATE_NS,
                                      CCT_M_BLOCKED_NS, CCT_M_COMPILE_NS};

/* Hatchet takes these for the host's time. */
static const char *const reserved[] = {"time", "realtime", "cputime", "cycles"};

struct chooser {
    struct db_columns *columns;
    struct run *run;
    /* By metric: it has values, and no column yet. */
    bool *wanted;
    TABLE_OF(struct run_text) stems;
};

bool is_memory_operation(uint32_t metric)
{
    return metric == CCT_M_ALLOCS || metric == CCT_M_FREES || metric == CCT_M_PINNED_ALLOCS ||
           metric == CCT_M_PINNED_FREES;
}

/* Readers ignore case and a unit in parentheses. False if the name is then another's. */
static bool claim(struct chooser *chooser, const char *name)
{
    char stem[2 * MAX_NAME];
    snprintf(stem, sizeof stem, "%.*s", (int)strcspn(name, " ("), name);
    for (char *letter = stem; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    uint32_t count = chooser->stems.count;
    struct run_text key = {pool_raw(&chooser->run->strings, stem)};
    return table_add(&chooser->stems.table, &key) == count;
}

static const char *column_name(struct chooser *chooser, uint32_t metric)
{
    for (size_t i = 0; i < sizeof native / sizeof *native; i++) {
        if (native[i].metric == metric)
            return native[i].name;
    }
    struct string_pool *strings = &chooser->run->strings;
    char plain[MAX_NAME];
    snprintf(plain, sizeof plain, "%s", chooser->run->metrics.at[metric].name);
    for (char *letter = plain; *letter; letter++)
        *letter = (char)(isascii(*letter) && isalnum(*letter) ? *letter : '_');
    const char *name = pool_raw(strings, plain);
    for (int number = 2; !claim(chooser, name) && !strings->failed && !chooser->stems.table.failed;)
        name = pool_format(strings, "%s#%d", plain, number++);
    return name;
}

static void add_column(struct chooser *chooser, uint32_t id, bool visible)
{
    struct run *run = chooser->run;
    const struct run_metric *metric = &run->metrics.at[id];
    if (!chooser->wanted[id])
        return;
    chooser->wanted[id] = false;
    if (chooser->columns->list.count > MAX_COLUMNS) {
        run_warn(run, pool_format(&run->strings,
                                  "a database holds %d metrics; the program's last are left out",
                                  MAX_COLUMNS));
        return;
    }
    const char *name = column_name(chooser, id);
    struct db_column column = {
        .name = name,
        .description = db_ascii(
            &run->strings, pool_format(&run->strings, "%s: %s", metric->name, metric->description)),
        .combine = metric->combine == CCT_PEAK_SHARE ? CCT_SUM : metric->combine,
        .in_seconds = strstr(name, " (sec)") != NULL,
        .visible = visible};
    chooser->columns->of_metric[id] = table_add(&chooser->columns->list.table, &column);
}

static void choose(struct chooser *chooser, uint32_t first)
{
    static const struct db_column memory_operations = {
        "GMEM:COUNT", "allocations and releases, of device and pinned memory", CCT_SUM, false,
        true};
    const struct run *run = chooser->run;
    struct db_columns *columns = chooser->columns;
    bool has_memory = false;
    for (uint32_t i = 1; i < run->samples.count; i++) {
        uint32_t metric = run->samples.at[i].metric;
        chooser->wanted[metric] = !run->metrics.at[metric].absent;
        has_memory |= is_memory_operation(metric);
    }
    chooser->wanted[CCT_M_API_NS] = true;

    add_column(chooser, first, true);
    for (size_t i = 0; i < sizeof native / sizeof *native; i++)
        add_column(chooser, native[i].metric, true);
    if (has_memory)
        columns->memory_operations = table_add(&columns->list.table, &memory_operations);
    for (size_t i = 0; i < sizeof also_shown / sizeof *also_shown; i++)
        add_column(chooser, also_shown[i], true);
    for (uint32_t metric = 1; metric < run->metrics.count; metric++)
        add_column(chooser, metric, metric >= CCT_METRIC_COUNT);
    columns->host_time = columns->of_metric[CCT_M_API_NS];
}

bool db_columns_build(struct db_columns *columns, struct run *run, uint32_t first)
{
    struct chooser chooser = {
        .columns = columns, .run = run, .wanted = calloc(run->metrics.count, sizeof(bool))};
    columns->of_metric = calloc(run->metrics.count, sizeof *columns->of_metric);
    bool built = chooser.wanted && columns->of_metric && LIST_INIT(columns->list) &&
                 TABLE_INIT(chooser.stems, text);
    if (built) {
        for (size_t i = 0; i < sizeof reserved / sizeof *reserved; i++)
            claim(&chooser, reserved[i]);
        for (size_t i = 0; i < sizeof native / sizeof *native; i++)
            claim(&chooser, native[i].name);
        choose(&chooser, first);
    }
    built &= !chooser.stems.table.failed && !columns->list.table.failed;
    table_free(&chooser.stems.table);
    free(chooser.wanted);
    return built;
}

void db_columns_free(struct db_columns *columns)
{
    table_free(&columns->list.table);
    free(columns->of_metric);
}
