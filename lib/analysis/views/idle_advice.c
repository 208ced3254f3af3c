/* Chooses a remedy by who was late, and by how long the gaps are. */
#include "lib/analysis/views/idle_advice.h"

#include "lib/analysis/util/human.h"
#include "lib/analysis/views/idle_words.h"

struct adviser {
    struct table *findings;
    struct run *run;
    const struct tree *tree;
    struct idle idle;
};

static bool matters(const struct adviser *adviser, int64_t ns)
{
    return ns > 0 && is_percent_of(ns, IDLE_PERCENT, adviser->idle.budget.whole_ns);
}

static void add(const struct adviser *adviser, struct finding finding)
{
    finding.evidence =
        pool_format(&adviser->run->strings, "%s idle: %s",
                    human_share(finding.ns, adviser->idle.budget.whole_ns).text, finding.evidence);
    finding.is_idle_time = true;
    table_add(adviser->findings, &finding);
}

static const char *gap_remedy(const struct idle_cause *cause, bool is_late, bool is_opencl)
{
    if (cause->gaps > 0 && cause->ns / cause->gaps <= SHORT_GAP_NS)
        return is_opencl ? "Gaps this short are the cost of issuing work. Make fewer and larger "
                           "operations, and wait less often between them."
                         : "Gaps this short are the cost of issuing work. Make fewer and larger "
                           "operations or capture them as a CUDA graph, and wait less often.";
    if (!is_late)
        return is_opencl ? "The work was enqueued and did not start. Look for a missing clFlush, "
                           "an event that it awaits, another process on the device, or a driver "
                           "that compiles a kernel at its first launch."
                         : "The call was made and its work did not start. Look for an event that "
                           "it awaits, the staging of a pageable copy, another process on the "
                           "device, or a module that is loaded at its first launch.";
    if (cause->relation == GAP_SAME_LINE)
        return "The host's time is in the loop around this line, or inside its call, where --all "
               "shows a library's frames. Shorten it, or queue the next work first.";
    return "Shorten the host's code between the two, or queue the next work before it, so that "
           "the device runs meanwhile. A CPU profiler shows what that code does.";
}

static void advise_on_gaps(const struct adviser *adviser, const struct idle_cause *cause)
{
    bool is_late = cause->host_late_ns >= cause->ns - cause->host_late_ns;
    add(adviser,
        (struct finding){
            .rule = is_late ? "idle_host_late" : "idle_queued",
            .title = is_late ? "the device waits for the host" : "queued work is slow to start",
            .evidence = idle_sentence(adviser->run, cause),
            .remedy = gap_remedy(cause, is_late, is_opencl_call(adviser->tree, cause->after_node)),
            .node = cause->parting_node,
            .paths = 1,
            .ns = cause->ns,
            .count = cause->gaps,
            .ranges = cause->ranges});
}

static void advise_on_compiling(const struct adviser *adviser)
{
    const struct time_budget *budget = &adviser->idle.budget;
    int64_t count = run_total(adviser->run, CCT_M_COMPILES);
    int64_t ns = budget->compile_ns + budget->startup_compile_ns;
    if (!matters(adviser, ns))
        return;
    add(adviser,
        (struct finding){
            .rule = "compiling",
            .title = "the device waits for the compiler",
            .evidence =
                pool_format(&adviser->run->strings,
                            "%s compile%s, %s between operations and %s before the first",
                            human_count(count).text, count == 1 ? "" : "s",
                            human_value(budget->compile_ns, CCT_UNIT_NANOSECONDS).text,
                            human_value(budget->startup_compile_ns, CCT_UNIT_NANOSECONDS).text),
            .remedy = is_opencl_call(adviser->tree, adviser->idle.compile_node)
                          ? "Build each program once, and keep its binary for "
                            "clCreateProgramWithBinary or turn the driver's cache on."
                          : "Load each module once, and build it for this GPU's architecture or "
                            "keep the driver's cache (CUDA_CACHE_PATH) between runs.",
            .node = adviser->idle.compile_node,
            .paths = adviser->idle.compile_node != 0,
            .ns = ns,
            .count = count});
}

static void advise_on_ends(const struct adviser *adviser)
{
    const struct time_budget *budget = &adviser->idle.budget;
    bool has_compiling = matters(adviser, budget->compile_ns + budget->startup_compile_ns);
    int64_t startup_ns = budget->startup_ns - (has_compiling ? budget->startup_compile_ns : 0);
    if (matters(adviser, startup_ns))
        add(adviser, (struct finding){
                         "startup", "start-up",
                         has_compiling ? "before the first operation, apart from compiling"
                                       : "before the first operation",
                         "Profile a longer run, or leave the start out with `gpucct run --delay`. "
                         "If real runs are this short, a CPU profiler shows what the start does.",
                         .ns = startup_ns});
    if (matters(adviser, budget->tail_ns))
        add(adviser, (struct finding){
                         "tail", "the tail", "after the last operation",
                         "Write results out while the device still works, or leave the end out "
                         "with `gpucct run --duration`. A CPU profiler shows what the end does.",
                         .ns = budget->tail_ns});
}

/* Start-up and the tail lie on no path, and so outside any focus. */
static bool is_focused(const struct tree *tree)
{
    for (uint32_t leaf = 1; leaf < tree->run->leaves.count; leaf++) {
        if (!tree->leaf_nodes[leaf] && !tree->run->leaves.at[leaf].is_site &&
            tree->run->leaves.at[leaf].placeholder[0])
            return true;
    }
    return false;
}

bool idle_advise(struct table *findings, struct run *run, const struct tree *tree)
{
    struct adviser adviser = {findings, run, .tree = tree};
    bool built = idle_build(&adviser.idle, tree);
    const struct idle *idle = &adviser.idle;
    int64_t gaps_ns = 0;
    for (uint32_t i = 1; built && i < idle->causes.count; i++)
        combine_into(&gaps_ns, CCT_SUM, idle->causes.at[i].ns);
    /* Idle time that is spread over many lines still gets a finding, for the largest. */
    for (uint32_t i = 1; built && i < idle->causes.count; i++) {
        if (matters(&adviser, i == 1 ? gaps_ns : idle->causes.at[i].ns))
            advise_on_gaps(&adviser, &idle->causes.at[i]);
    }
    bool is_whole = !is_focused(tree);
    if (built && (is_whole || idle->compile_node))
        advise_on_compiling(&adviser);
    if (built && is_whole)
        advise_on_ends(&adviser);
    idle_free(&adviser.idle);
    return built;
}
