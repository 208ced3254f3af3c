/* Makes each note a sentence, and wraps those that are longer than a line. */
#include "lib/cli/report/common/tree_notes.h"

#include "lib/analysis/run/kernel_times.h"
#include "lib/cli/common/text.h"
#include "lib/cli/report/common/path_text.h"

enum {
    NOTE_COUNT = 4
};

/* Each is NULL if there is nothing to say. */
struct notes {
    const char *at[NOTE_COUNT];
};

static const char *metric_name(const struct report *report)
{
    return report->run->metrics.at[report->metric].name;
}

static bool counts_kernel_time(uint32_t metric)
{
    return metric == CCT_M_DEVICE_NS || metric == CCT_M_KERNEL_NS || metric == CCT_M_BUSY_NS ||
           metric == CCT_M_KERNEL_MAX_NS;
}

static bool has_kernel(const struct tree *tree, const char *kernel)
{
    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        if (tree->nodes.at[node].kind == NODE_KERNEL && tree->nodes.at[node].name == kernel)
            return true;
    }
    return false;
}

static const char *describe_slow_starts(const struct report *report,
                                        const struct kernel_times *longest, uint32_t count,
                                        int64_t ns)
{
    struct run *run = report->run;
    struct string_pool *strings = &run->strings;
    int64_t total = run_total(run, report->metric);
    if (!count || (double)ns < LARGE_SHARE * (double)total)
        return NULL;
    if (report->is_brief)
        return pool_format(strings, "Slow first launches took %s; --view kernels sets them apart.",
                           human_value(ns, CCT_UNIT_NANOSECONDS).text);
    const char *name = view_name(report, longest->kernel, text_width() / 2);
    struct first_launch_words words = first_launch_words(run, longest);
    if (count == 1)
        return pool_format(strings, "%s: %s.", name, words.text);
    return pool_format(strings, "%s: %s. Slow first launches of %u kernels add up to %s.", name,
                       words.text, count, human_value(ns, CCT_UNIT_NANOSECONDS).text);
}

/* Such a launch makes a path look hot that a longer run would hardly notice. */
static const char *slow_start_note(const struct report *report)
{
    if (!counts_kernel_time(report->metric))
        return NULL;
    const struct slow_starters *slow = &report->slow;
    const struct kernel_times *longest = NULL;
    uint32_t count = 0;
    int64_t ns = 0;
    for (uint32_t i = 1; i < slow->count; i++) {
        if (!has_kernel(report->tree, slow->at[i].kernel))
            continue;
        longest = count++ ? longest : &slow->at[i];
        combine_into(&ns, CCT_SUM, slow->at[i].slow_first_ns);
    }
    return describe_slow_starts(report, longest, count, ns);
}

static const char *order_note(const struct report *report, const struct branches *branches)
{
    if (branches->weights == branches->values || report->metric == CCT_M_OPERATIONS)
        return NULL;
    return pool_format(&report->run->strings,
                       "No path here has any %s, so the order is by operations.",
                       metric_name(report));
}

static const char *failure_note(const struct report *report, const struct branches *branches,
                                const struct outline *outline)
{
    const struct tree_links *links = branches->links;
    int64_t failures = 0;
    for (uint32_t node = links[0].first_child; node; node = links[node].next_sibling)
        combine_into(&failures, CCT_SUM, branches->failures[node]);
    if (failures <= outline->shown_failures || report->metric == CCT_M_FAILED_CALLS)
        return NULL;
    return "--metric failed_calls shows the calls that failed.";
}

static const char *folding_note(const struct report *report, const struct branches *branches,
                                const struct outline *outline)
{
    int64_t dropped = branches->dropped_operations;
    if (dropped <= 0)
        return outline->is_partial ? "--all shows what is folded." : NULL;
    return pool_format(&report->run->strings, "--all shows %s%s operation%s with no %s.",
                       outline->is_partial ? "what is folded, and " : "", human_count(dropped).text,
                       dropped == 1 ? "" : "s", metric_name(report));
}

static struct notes notes_of(const struct report *report, const struct branches *branches,
                             const struct outline *outline)
{
    return (struct notes){{slow_start_note(report), order_note(report, branches),
                           failure_note(report, branches, outline),
                           folding_note(report, branches, outline)}};
}

uint32_t tree_note_lines(const struct report *report, const struct branches *branches)
{
    struct notes notes = notes_of(report, branches, &(struct outline){.is_partial = true});
    uint32_t lines = !report->is_brief;
    for (int i = 0; i < NOTE_COUNT; i++)
        lines += notes.at[i] ? wrapped_lines(notes.at[i], 0) : 0;
    return lines;
}

void print_tree_notes(const struct report *report, const struct branches *branches,
                      const struct outline *outline)
{
    struct notes notes = notes_of(report, branches, outline);
    for (int i = 0, printed = 0; i < NOTE_COUNT; i++) {
        if (!notes.at[i])
            continue;
        fputs(printed++ || report->is_brief ? "" : "\n", stdout);
        print_wrapped(notes.at[i], 0);
    }
}
