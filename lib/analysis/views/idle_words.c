/* One form of words for each way in which two paths can be related. */
#include "lib/analysis/views/idle_words.h"

#include "lib/analysis/tree/fold.h"
#include "lib/analysis/util/human.h"
#include "lib/analysis/util/utf8.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A cause with less of one kind of time than this is called by the other alone. */
    MINOR_PERCENT = 10,
    /* The bytes that a sentence keeps of a long name's two ends. */
    NAME_HEAD = 20,
    NAME_TAIL = 32,
};

static const char *brief(struct string_pool *strings, const char *name, bool is_whole)
{
    bool is_long = strlen(name) > NAME_HEAD + sizeof ELLIPSIS + NAME_TAIL;
    char *copy = is_long && !is_whole ? strdup(name) : NULL;
    if (!copy)
        return name;
    utf8_drop_middle(copy, NAME_HEAD, NAME_TAIL);
    name = pool_raw(strings, copy);
    free(copy);
    return name;
}

static const char *side_place(struct string_pool *strings, const struct gap_side *side,
                              bool is_whole)
{
    const char *pass = side->is_backward ? " (backward)" : "";
    return side->file ? pool_format(strings, "%s:%u%s", basename(side->file), side->line, pass)
                      : pool_format(strings, "%s%s", brief(strings, side->callee, is_whole), pass);
}

static const char *side_in_function(struct string_pool *strings, const struct gap_side *side,
                                    bool is_whole)
{
    const char *place = side_place(strings, side, is_whole);
    return side->function
               ? pool_format(strings, "%s in %s", place, brief(strings, side->function, is_whole))
               : place;
}

/* As in "in step, between solver.c:143 and solver.c:150". */
static const char *idle_place(struct string_pool *strings, const struct idle_cause *cause,
                              bool is_whole)
{
    const char *function =
        cause->after.function ? brief(strings, cause->after.function, is_whole) : "";
    switch (cause->relation) {
    case GAP_IN_FUNCTION:
    case GAP_NEXT_PASS:
        return pool_format(strings, "in %s, between %s%s and %s%s", function,
                           cause->before.file || cause->after.file ? "" : "its calls of ",
                           side_place(strings, &cause->before, is_whole),
                           cause->relation == GAP_NEXT_PASS ? "the next pass of " : "",
                           side_place(strings, &cause->after, is_whole));
    case GAP_SAME_LINE:
        return pool_format(strings, "in %s, between one operation of %s and the next", function,
                           side_place(strings, &cause->after, is_whole));
    case GAP_NOTHING_SHARED:
    case GAP_OTHER_THREAD:
        return pool_format(strings, "between %s and %s%s",
                           side_in_function(strings, &cause->before, is_whole),
                           side_in_function(strings, &cause->after, is_whole),
                           cause->relation == GAP_OTHER_THREAD ? ", on another thread" : "");
    default:
        return pool_format(strings, "before %s, after an operation that was not kept",
                           side_in_function(strings, &cause->after, is_whole));
    }
}

/* "host late", "queued", as in "62% host late", or "no call known". */
static const char *idle_verdict(struct string_pool *strings, const struct idle_cause *cause)
{
    double percent = 100 * (double)cause->host_late_ns / (double)cause->ns;
    if (!cause->after.function && cause->after.callee &&
        strcmp(cause->after.callee, "<unattributed>") == 0)
        return "no call known";
    if (percent < MINOR_PERCENT)
        return "queued";
    return percent > 100 - MINOR_PERCENT ? "host late"
                                         : pool_format(strings, "%.0f%% host late", percent);
}

const char *idle_sentence(struct run *run, const struct idle_cause *cause)
{
    struct string_pool *strings = &run->strings;
    return pool_format(
        strings, "%s; %s gap%s, %s", idle_place(strings, cause, run->options.has_whole_names),
        human_count(cause->gaps).text, cause->gaps == 1 ? "" : "s", idle_verdict(strings, cause));
}

const char *compiling_words(struct string_pool *strings, const struct tree *tree,
                            const struct idle *idle)
{
    if (!idle->compile_node)
        return "compiling, between operations";
    return pool_format(strings, "compiling, between operations; longest compile: %s",
                       brief(strings, tree_place_of(strings, tree, idle->compile_node),
                             tree->run->options.has_whole_names));
}

const char *startup_words(struct string_pool *strings, const struct time_budget *budget)
{
    if (!is_percent_of(budget->startup_compile_ns, MINOR_PERCENT, budget->startup_ns))
        return "start-up, before the first operation";
    return pool_format(strings, "start-up, with %s of compiling",
                       human_value(budget->startup_compile_ns, CCT_UNIT_NANOSECONDS).text);
}

const char *gap_relation_name(enum gap_relation relation)
{
    static const char *const names[] = {
        [GAP_IN_FUNCTION] = "in_function",   [GAP_NEXT_PASS] = "next_pass",
        [GAP_SAME_LINE] = "same_line",       [GAP_NOTHING_SHARED] = "nothing_shared",
        [GAP_OTHER_THREAD] = "other_thread", [GAP_NO_PREDECESSOR] = "no_predecessor"};
    return names[relation];
}

const char *operation_words(struct string_pool *strings, const struct tree *tree, uint32_t node)
{
    const struct node *end = &tree->nodes.at[node];
    const char *call = tree->nodes.at[tree_call_of(tree, node)].name;
    return end->kind == NODE_KERNEL ? pool_format(strings, "%s of %s", call, end->name) : call;
}
