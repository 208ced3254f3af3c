/* A construct's own function tells its line best, and the path above it the function's name. */
#include "lib/analysis/tree/constructs.h"

#include "cct/base/words.h"
#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/util/demangle.h"
#include "lib/analysis/util/function_name.h"

#include <string.h>

const char *handed_over_construct(cct_frame frame)
{
    if (cct_frame_kind(frame) != CCT_FRAME_HANDOVER)
        return NULL;
    if (cct_handover_kind(frame) == CCT_OMP_TASK)
        return OMP_TASK;
    return cct_handover_kind(frame) == CCT_OMP_PARALLEL ? OMP_PARALLEL : NULL;
}

bool is_task_entry(const char *function)
{
    return strstr(function, ".omp_task_entry.") != NULL;
}

bool is_debugging_body(const char *function)
{
    return strstr(outlined_suffix(function), "_debug__") != NULL;
}

const char *outlined_construct(const char *function)
{
    if (is_task_entry(function))
        return OMP_TASK;
    return strstr(function, ".omp_outlined") ? OMP_PARALLEL : OMP_ANY;
}

struct context_place place_outside_runtime(const struct tree *tree, struct context_place place)
{
    for (const struct node *node; node = &tree->nodes.at[place.node],
                                  place.node && is_openmp_runtime(node->name, node->module);)
        place = place_of_call(node);
    return place;
}

const char *construct_host(const struct tree *tree, uint32_t node)
{
    const struct node *nodes = tree->nodes.at;
    while (node && is_construct(nodes[node].name))
        node = nodes[node].parent;
    return nodes[node].kind == NODE_FUNCTION ? plain_name(tree->run, nodes[node].name) : NULL;
}

/* A symbol and the debug information spell scopes and Fortran's names differently, but not this. */
static const char *last_word(struct string_pool *strings, const char *name)
{
    name = source_name(strings, name);
    const char *word = strrchr(name, ':') ? strrchr(name, ':') + 1 : name;
    size_t length = strcspn(word, ".");
    while (length > 0 && word[length - 1] == '_')
        length--;
    return pool_format(strings, "%.*s", (int)length, word);
}

/* A Fortran program has its own name only in the debug information. */
static bool is_same_function(struct string_pool *strings, const char *symbol, const char *host)
{
    if (strcmp(symbol, "MAIN__") == 0 || strcmp(symbol, "_QQmain") == 0)
        return strcmp(host, "main") != 0;
    return last_word(strings, symbol) == last_word(strings, host);
}

const char *missing_host(struct string_pool *strings, const char *outlined, const char *host)
{
    const char *suffix = outlined_suffix(outlined);
    if (!suffix || suffix == outlined)
        return NULL;
    /* GCC also numbers a contained procedure, as in step.0. */
    const char *dot = memrchr(outlined, '.', (size_t)(suffix - outlined));
    if (dot && dot + 1 + strspn(dot + 1, CCT_DIGITS) == suffix)
        suffix = dot;
    const char *name =
        demangle(strings, pool_format(strings, "%.*s", (int)(suffix - outlined), outlined));
    return host && is_same_function(strings, name, host) ? NULL : name;
}

static bool is_in_openacc(const struct tree *tree, uint32_t node, uint32_t outside)
{
    while (node != outside && !cct_starts_with(tree->nodes.at[node].name, "GOACC_"))
        node = tree->nodes.at[node].parent;
    return node != outside;
}

void name_offloaded_kernel(struct run *run, const struct tree *tree, struct context_place place,
                           const char *label)
{
    const struct named_function *kernel = namesakes_find(run, label, true);
    const char *suffix = kernel->name ? offloaded_suffix(kernel->name) : NULL;
    struct context_place launch = suffix ? place_outside_runtime(tree, place) : place;
    if (launch.node == place.node || !launch.file)
        return;
    const char *host = construct_host(tree, launch.node);
    const char *missing = missing_host(
        &run->strings,
        pool_format(&run->strings, "%.*s._omp_fn.", (int)(suffix - kernel->name), kernel->name),
        host);
    const char *kind = is_in_openacc(tree, place.node, launch.node) ? ACC_COMPUTE : OMP_TARGET;
    namesakes_rename_kernel(
        run, label, construct_name(&run->strings, kind, missing ? missing : host, launch.line));
}
