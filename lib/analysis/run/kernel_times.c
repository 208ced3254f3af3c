/* Reads percentiles from a kernel's merged histogram, by nearest rank. */
#include "lib/analysis/run/kernel_times.h"

#include "cct/base/clock.h"
#include "lib/analysis/run/kernels.h"
#include "lib/analysis/util/human.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* To stand out, a first launch must also be longer than the later ones' 99th percentile. */
#define LEAST_SLOW_NS CCT_NS_PER_MS

enum {
    LEAST_TIMES_MEDIAN = 10,
    /* Together such launches must have a tenth of the kernel's time. */
    LEAST_PART_OF_TOTAL = 10,
};

/* A kernel's launches, less the first ones that took `slow_ns` or more. */
struct sample {
    struct kernel_details details;
    int64_t slow_ns;
};

static bool is_left_out(const struct sample *sample, const struct run_duration *duration)
{
    return duration->is_first && duration->launches > 0 &&
           duration->ns / duration->launches >= sample->slow_ns;
}

/* The time of the launch that has `longer` longer ones. */
static int64_t time_below(const struct sample *sample, int64_t longer)
{
    for (uint32_t i = sample->details.duration_count; i-- > 0;) {
        const struct run_duration *duration = &sample->details.durations[i];
        if (is_left_out(sample, duration) || duration->launches <= 0)
            continue;
        if (duration->launches > longer)
            return cct_bin_duration(duration->bin);
        longer -= duration->launches;
    }
    return 0;
}

/* Where a bin has the exact minimum or maximum, that may be nearer than its middle. */
static int64_t within(const struct run_configuration *total, int64_t ns)
{
    return total->min_ns <= total->max_ns ? MAX(total->min_ns, MIN(ns, total->max_ns)) : ns;
}

static struct launch_times times_of(const struct sample *sample)
{
    struct run_configuration total = {.min_ns = CCT_EMPTY_MIN, .max_ns = CCT_EMPTY_MAX};
    for (uint32_t i = 0; i < sample->details.configuration_count; i++)
        configuration_combine(&total, &sample->details.configurations[i]);
    int64_t launches = 0;
    uint64_t left_out_ns = 0;
    for (uint32_t i = 0; i < sample->details.duration_count; i++) {
        const struct run_duration *duration = &sample->details.durations[i];
        if (is_left_out(sample, duration))
            left_out_ns += (uint64_t)duration->ns;
        else
            launches = wrapping_sum(launches, duration->launches);
    }
    if (launches <= 0)
        return (struct launch_times){0};
    int64_t max_ns =
        left_out_ns ? within(&total, time_below(sample, 0)) : shown_value(total.max_ns);
    return (struct launch_times){
        launches, MAX((int64_t)((uint64_t)total.ns - left_out_ns), 0),
        within(&total, time_below(sample, launches / 2)),
        launches < 100 ? max_ns : within(&total, time_below(sample, launches / 100)), max_ns};
}

static void sum_first_launches(const struct sample *sample, int64_t *launches, int64_t *ns)
{
    for (uint32_t i = 0; i < sample->details.duration_count; i++) {
        const struct run_duration *duration = &sample->details.durations[i];
        if (!is_left_out(sample, duration))
            continue;
        combine_into(launches, CCT_SUM, duration->launches);
        combine_into(ns, CCT_SUM, duration->ns);
    }
}

/* The least time with which a first launch stands out from these later ones. */
static int64_t slow_threshold(const struct launch_times *later)
{
    if (later->launches == 0 || later->p99_ns > INT64_MAX / LEAST_TIMES_MEDIAN ||
        later->median_ns < 0)
        return INT64_MAX;
    /* Past the percentile's own error. */
    int64_t above_p99 = later->p99_ns + later->p99_ns / CCT_STEPS;
    return MAX(MAX(LEAST_TIMES_MEDIAN * later->median_ns, above_p99), LEAST_SLOW_NS);
}

struct kernel_times kernel_times_of(const struct run *run, const char *kernel)
{
    struct kernel_details details = kernels_find(run, kernel);
    struct kernel_times times = {.kernel = kernel,
                                 .all = times_of(&(struct sample){details, INT64_MAX})};
    struct sample later = {details, 0};
    sum_first_launches(&later, &times.first_launches, &times.first_ns);
    struct launch_times later_times = times_of(&later);
    struct sample steady = {details, slow_threshold(&later_times)};
    sum_first_launches(&steady, &times.slow_first_launches, &times.slow_first_ns);
    bool stands_out =
        times.slow_first_launches > 0 && times.slow_first_ns >= times.all.ns / LEAST_PART_OF_TOTAL;
    times.steady = stands_out ? times_of(&steady) : times.all;
    if (!stands_out)
        times.slow_first_launches = times.slow_first_ns = 0;
    return times;
}

static int compare_starters(const void *left, const void *right)
{
    const struct kernel_times *a = left;
    const struct kernel_times *b = right;
    return a->slow_first_ns != b->slow_first_ns ? COMPARE(b->slow_first_ns, a->slow_first_ns)
                                                : strcmp(a->kernel, b->kernel);
}

bool slow_starters_find(struct slow_starters *found, const struct run *run)
{
    if (!LIST_INIT(*found))
        return false;
    for (uint32_t i = 1; i < run->durations.count; i++) {
        const char *kernel = run->durations.at[i].kernel;
        if (i > 1 && kernel == run->durations.at[i - 1].kernel)
            continue;
        struct kernel_times times = kernel_times_of(run, kernel);
        if (times.slow_first_launches > 0)
            table_add(&found->table, &times);
    }
    qsort(found->at + 1, found->count - 1, sizeof *found->at, compare_starters);
    return !found->table.failed;
}

struct first_launch_words first_launch_words(const struct run *run,
                                             const struct kernel_times *times)
{
    struct first_launch_words words;
    const char *first = run->was_paused ? "first recorded" : "first";
    struct short_text slow = human_value(times->slow_first_ns, CCT_UNIT_NANOSECONDS);
    struct short_text usual = human_value(times->steady.median_ns, CCT_UNIT_NANOSECONDS);
    if (times->slow_first_launches == 1)
        snprintf(words.text, sizeof words.text,
                 "its %s launch took %s, and the others typically %s", first, slow.text,
                 usual.text);
    else
        snprintf(words.text, sizeof words.text,
                 "its %s launches in %s processes took %s, and the others typically %s", first,
                 human_count(times->slow_first_launches).text, slow.text, usual.text);
    return words;
}
