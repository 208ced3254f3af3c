/* Ranks the top cause of gaps with start-up, compiling and the tail. */
#include "lib/cli/report/summary_lead.h"

#include "lib/analysis/tree/fold.h"
#include "lib/analysis/util/human.h"
#include "lib/analysis/views/idle_words.h"
#include "lib/cli/report/summary_lines.h"

enum {
    /* Of the devices' time. The largest cause is named anyway if they are mostly idle. */
    NAMED_PERCENT = 10,
    NAMED_CAUSES = 3,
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
        return idle_sentence(strings, &idle->causes.at[1]);
    if (stake == STAKE_COMPILING)
        return compiling_words(strings, report->tree, idle);
    return stake == STAKE_STARTUP ? startup_words(strings, &idle->budget) : TAIL_WORDS;
}

static void print_stakes(struct report *report, const struct idle *idle)
{
    const struct time_budget *budget = &idle->budget;
    const int64_t ns[STAKES] = {idle->causes.at[idle->causes.count > 1].ns, budget->compile_ns,
                                budget->startup_ns, budget->tail_ns};
    uint32_t order[STAKES] = {STAKE_GAPS, STAKE_COMPILING, STAKE_STARTUP, STAKE_TAIL};
    sort_by_values(order, STAKES, ns, NULL);
    bool is_mostly_idle = budget->busy_ns < budget->whole_ns / 2;
    for (int i = 0; i < NAMED_CAUSES && ns[order[i]] > 0; i++) {
        if (is_percent_of(ns[order[i]], NAMED_PERCENT, budget->whole_ns) ||
            (i == 0 && is_mostly_idle))
            summary_line(report, i ? "" : "idle", human_share(ns[order[i]], budget->whole_ns).text,
                         words_for(report, idle, order[i]));
    }
    summary_line(report, "next", "",
                 is_mostly_idle ? "--view idle for the causes, --view advice for remedies"
                                : "--view kernels for the device's time, then --view advice");
}

bool print_lead(struct report *report)
{
    struct idle idle;
    bool built = idle_build(&idle, report->tree);
    if (built && idle.budget.whole_ns > 0)
        print_stakes(report, &idle);
    idle_free(&idle);
    return built;
}
