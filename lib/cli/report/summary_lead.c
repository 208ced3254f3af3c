/* Ranks the top cause of gaps with start-up, compiling and the tail. */
#include "lib/cli/report/summary_lead.h"

#include "lib/analysis/run/kernel_times.h"
#include "lib/analysis/views/idle_words.h"
#include "lib/cli/common/text.h"

enum {
    /* Of the devices' time. The largest cause is named anyway if they are mostly idle. */
    NAMED_PERCENT = 10,
    KERNEL_WIDTH = 40,
};

enum stake {
    STAKE_GAPS,
    STAKE_COMPILING,
    STAKE_STARTUP,
    STAKE_TAIL,
    STAKES
};

static const char *words_for(const struct report *report, const struct idle *idle, enum stake stake)
{
    struct string_pool *strings = &report->run->strings;
    if (stake == STAKE_GAPS)
        return idle_sentence(report->run, &idle->causes.at[1]);
    if (stake == STAKE_COMPILING)
        return compiling_words(strings, report->tree, idle);
    return stake == STAKE_STARTUP ? startup_words(strings, &idle->budget) : TAIL_WORDS;
}

static bool is_mostly_idle(const struct time_budget *budget)
{
    return budget->busy_ns < budget->whole_ns / 2;
}

static void find_causes(struct lead *lead, const struct report *report, const struct idle *idle)
{
    const struct time_budget *budget = &idle->budget;
    const int64_t ns[STAKES] = {idle->causes.at[idle->causes.count > 1].ns, budget->compile_ns,
                                budget->startup_ns, budget->tail_ns};
    uint32_t order[STAKES] = {STAKE_GAPS, STAKE_COMPILING, STAKE_STARTUP, STAKE_TAIL};
    sort_by_values(order, STAKES, ns, NULL);
    for (int i = 0; i < NAMED_CAUSES && ns[order[i]] > 0; i++) {
        if (is_percent_of(ns[order[i]], NAMED_PERCENT, budget->whole_ns) ||
            (i == 0 && is_mostly_idle(budget)))
            lead->causes[i] = (struct lead_line){human_share(ns[order[i]], budget->whole_ns),
                                                 words_for(report, idle, order[i])};
    }
}

/* The tree below counts such a launch, which can put its kernel first. */
static void find_slow_start(struct lead *lead, const struct report *report)
{
    struct run *run = report->run;
    const struct kernel_times *times = report->slow.count > 1 ? &report->slow.at[1] : NULL;
    if (times &&
        is_percent_of(times->slow_first_ns, NAMED_PERCENT, run_total(run, CCT_M_DEVICE_NS)))
        lead->warm_up =
            (struct lead_line){human_value(times->slow_first_ns, CCT_UNIT_NANOSECONDS),
                               pool_format(&run->strings, "%s: %s",
                                           short_name(&run->strings, times->kernel, KERNEL_WIDTH),
                                           first_launch_words(run, times).text)};
}

bool lead_find(struct lead *lead, const struct report *report)
{
    struct idle idle;
    bool built = idle_build(&idle, report->tree);
    if (built && idle.budget.whole_ns > 0) {
        find_causes(lead, report, &idle);
        find_slow_start(lead, report);
        lead->next = is_mostly_idle(&idle.budget)
                         ? "--view idle for the causes, --view advice for remedies"
                         : "--view kernels for the device's time, then --view advice";
    }
    idle_free(&idle);
    return built;
}

/* The note under the tree tells of a slow first launch too. */
void print_lead(const struct summary *summary, const struct lead *lead)
{
    int most = NAMED_CAUSES - (summary->brevity >= TWO_CAUSES) - (summary->brevity >= ONE_CAUSE);
    for (int i = 0; i < most && lead->causes[i].words; i++)
        summary_line(summary, i ? "" : "idle", lead->causes[i].value.text, lead->causes[i].words);
    if (lead->warm_up.words && summary->brevity < BARE_TOTALS)
        summary_line(summary, "warm-up", lead->warm_up.value.text, lead->warm_up.words);
    if (lead->next && summary->brevity < BRIEFEST)
        summary_line(summary, "next", "", lead->next);
}
