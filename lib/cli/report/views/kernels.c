/* Under a kernel's row: its modules, where its name has several, and how it was launched. */
#include "lib/analysis/run/kernels.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/common/view.h"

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

unsigned print_configurations(const struct report *report, const char *kernel)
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
