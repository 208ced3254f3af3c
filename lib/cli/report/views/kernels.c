/* The kernels view: a row for each, and under it its modules and how it was launched. */
#include "lib/analysis/run/kernels.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/common/group_json.h"
#include "lib/cli/report/common/group_text.h"
#include "lib/export/common/json.h"

#include <inttypes.h>

#define INDENT "         "

enum {
    MAX_LISTED_MODULES = 6
};

static void print_extent(const char *label, const uint32_t extent[3])
{
    printf("%s %u", label, extent[0]);
    if (extent[1] != 1 || extent[2] != 1)
        printf("x%u", extent[1]);
    if (extent[2] != 1)
        printf("x%u", extent[2]);
}

static void print_shape(const struct run_configuration *configuration, bool with_count)
{
    const struct cct_shape *shape = &configuration->shape;
    fputs(INDENT, stdout);
    if (with_count)
        printf("%s with ", human_count(configuration->launches).text);
    if (shape->grid[0] == 0) {
        puts("further grids and blocks");
        return;
    }
    print_extent("grid", shape->grid);
    print_extent(", block", shape->block);
    if (shape->registers)
        printf(", %u registers, %s shared", shape->registers,
               human_value(shape->shared_bytes, CCT_UNIT_BYTES).text);
    putchar('\n');
}

static struct short_text time_text(int64_t ns)
{
    return human_value(ns, CCT_UNIT_NANOSECONDS);
}

static void print_module(const struct run_configuration *first, uint32_t count)
{
    struct run_configuration total = *first;
    for (uint32_t i = 1; i < count; i++)
        configuration_combine(&total, &first[i]);
    printf("       module %" PRId64 ": %s launch%s", total.module_id,
           human_count(total.launches).text, total.launches == 1 ? "" : "es");
    if (total.timed > 0)
        printf(", %s; min %s, mean %s, max %s", time_text(total.ns).text,
               time_text(total.min_ns).text, time_text(total.ns / total.timed).text,
               time_text(total.max_ns).text);
    putchar('\n');
}

static unsigned print_namesakes(const struct kernel_details *details)
{
    unsigned listed = 0;
    const struct run_function *last = NULL;
    for (uint32_t i = 0; i < details->function_count && listed <= MAX_LISTED_MODULES; i++) {
        const struct run_function *function = &details->functions[i];
        if (!function->has_namesake || (last && last->module_id == function->module_id))
            continue;
        if (listed++ < MAX_LISTED_MODULES)
            printf(last ? ", %u" : "       not told apart: modules %u", function->module_id);
        else
            fputs(", ...", stdout);
        last = function;
    }
    if (listed)
        putchar('\n');
    return listed > 0;
}

static unsigned print_configurations(const struct report *report, const char *kernel)
{
    struct kernel_details details = kernels_find(report->tree->run, kernel);
    const struct run_configuration *end = details.configurations + details.configuration_count;
    unsigned lines = details.configuration_count == 0 ? print_namesakes(&details) : 0;
    for (const struct run_configuration *first = details.configurations; first < end;) {
        uint32_t count = 1;
        while (first + count < end && first[count].module_id == first->module_id)
            count++;
        if (first->module_id != NO_MODULE_ID)
            print_module(first, count);
        lines += first->module_id != NO_MODULE_ID ? 1 : print_namesakes(&details);
        uint32_t shown = report->all || count <= 2 ? count : 1;
        for (uint32_t i = 0; i < shown; i++)
            print_shape(&first[i], count > 1);
        if (shown < count)
            printf(INDENT "... %s rarer configurations\n", human_count(count - shown).text);
        lines += shown + (shown < count);
        first += count;
    }
    return lines;
}

static bool print_kernels(const struct report *report)
{
    bool by_launches = report->metric == CCT_M_LAUNCHES;
    struct group_table table = {
        .grouping = BY_KERNEL,
        .heading = "kernel",
        .columns = {metric_column(report, report->metric),
                    metric_column(report, by_launches ? CCT_M_KERNEL_NS : CCT_M_LAUNCHES),
                    {"min", CCT_M_KERNEL_MIN_NS, INCLUSIVE, NULL},
                    {"mean", CCT_M_KERNEL_NS, MEAN, NULL},
                    {"max", CCT_M_KERNEL_MAX_NS, INCLUSIVE, NULL}},
        .print_below = print_configurations,
    };
    if (report->run->metrics.at[CCT_M_KERNEL_NS].absent)
        table.columns[by_launches ? 1 : 2].heading = NULL;
    return print_groups(report, &table);
}

static json_t *extent_of(const uint32_t extent[3])
{
    return extent[0] ? json_pack("[III]", (json_int_t)extent[0], (json_int_t)extent[1],
                                 (json_int_t)extent[2])
                     : NULL;
}

static json_t *configuration_of(const struct run_configuration *launch)
{
    const struct cct_shape *shape = &launch->shape;
    bool timed = launch->timed > 0;
    return json_pack("{so* so* so* so* so* sI so* so* so* so*}", "module",
                     json_integer_if(launch->module_id != NO_MODULE_ID, launch->module_id), "grid",
                     extent_of(shape->grid), "block", extent_of(shape->block), "registers",
                     json_integer_if(shape->registers, shape->registers), "shared_bytes",
                     json_integer_if(shape->registers, shape->shared_bytes), "launches",
                     (json_int_t)launch->launches, "kernel_ns", json_integer_if(timed, launch->ns),
                     "min_ns", json_integer_if(timed, launch->min_ns), "mean_ns",
                     json_integer_if(timed, timed ? launch->ns / launch->timed : 0), "max_ns",
                     json_integer_if(timed, launch->max_ns));
}

static json_t *json_of_kernel(const struct run *run, const char *kernel)
{
    struct kernel_details details = kernels_find(run, kernel);
    json_t *configurations = json_array();
    json_t *functions = json_array();
    for (uint32_t i = 0; i < details.configuration_count; i++)
        json_array_append_new(configurations, configuration_of(&details.configurations[i]));
    for (uint32_t i = 0; i < details.function_count; i++) {
        const struct run_function *function = &details.functions[i];
        json_array_append_new(functions, json_pack("{sI sI sI sI}", "id", (json_int_t)function->id,
                                                   "context", (json_int_t)function->context_id,
                                                   "module", (json_int_t)function->module_id,
                                                   "index", (json_int_t)function->index));
    }
    return json_pack("{so so}", "configurations", configurations, "functions", functions);
}

static bool json_kernels(const struct report *report)
{
    return json_groups(report,
                       &(struct group_list){BY_KERNEL, "kernels", .details = json_of_kernel});
}

const struct view kernels_view = {
    .name = "kernels",
    .help = "kernels, with their times, grids, registers and modules",
    .time_metric = CCT_M_KERNEL_NS,
    .count_metric = CCT_M_LAUNCHES,
    .keeps_leaves = true,
    .print = print_kernels,
    .json = json_kernels,
};
