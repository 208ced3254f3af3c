/* A construct's own function tells its line best, and the path above it the function's name. */
#include "lib/analysis/tree/constructs.h"

#include "cct/base/words.h"
#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/util/demangle.h"
#include "lib/analysis/util/function_name.h"

#include <string.h>

#define UNFOLLOWED                                                                                 \
    "the work of OpenMP's threads lacks its callers, since the runtime was not followed: it had "  \
    "another OMPT tool, OMP_TOOL was disabled, it is linked statically, or an older gpucct made "  \
    "this profile"

const char *handed_over_construct(cct_frame frame)
{
    if (cct_frame_kind(frame) != CCT_FRAME_HANDOVER)
        return NULL;
    if (cct_handover_kind(frame) == CCT_OMP_TASK)
        return OMP_TASK;
    return cct_handover_kind(frame) == CCT_OMP_PARALLEL ? OMP_PARALLEL : NULL;
}

/* It only calls the function that has the task's statements. */
static bool is_task_entry(const char *function)
{
    return strstr(function, ".omp_task_entry.") != NULL;
}

/* Clang makes a copy of a region's function for debuggers. */
static bool is_debugging_body(const char *function)
{
    return strstr(outlined_suffix(function), "_debug__") != NULL;
}

/* Clang and Flang give the call that makes a construct the directive's line, and GCC does not. */
static bool has_line_in_call(const char *outlined)
{
    return !outlined || !strstr(outlined, "._omp_fn.");
}

static const char *outlined_construct(const char *function)
{
    if (is_task_entry(function))
        return OMP_TASK;
    return strstr(function, ".omp_outlined") ? OMP_PARALLEL : OMP_ANY;
}

static struct context_place place_outside_runtime(const struct tree *tree,
                                                  struct context_place place)
{
    for (const struct node *node; node = &tree->nodes.at[place.node],
                                  place.node && is_openmp_runtime(node->name, node->module);)
        place = place_of_call(node);
    return place;
}

/* The function in which a construct at this node is written, or NULL if the path does not tell. */
static const char *construct_host(const struct tree *tree, uint32_t node)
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
    /* Flang's names are in lower case, and a capital precedes each part, as in _QMgridPhalo. */
    if (cct_starts_with(word, "_Q") && strrchr(word, 'P'))
        word = strrchr(word, 'P') + 1;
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
    bool has_plain_scopes = strstr(symbol, "::") && !strpbrk(source_name(strings, symbol), "({$");
    return has_plain_scopes ? source_name(strings, symbol) == source_name(strings, host)
                            : last_word(strings, symbol) == last_word(strings, host);
}

/*
 * The function after which `outlined` is named, unless that is `host`; or NULL. A path may lack it,
 * if it has jumped to the runtime or was inlined and has nothing but the construct.
 */
static const char *missing_host(struct string_pool *strings, const char *outlined, const char *host)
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

/* A region or a task, as the frame that begins it tells. */
struct construct {
    const char *kind;
    /* Its outlined function, or NULL; with the directive's line if that tells it. */
    struct source_frame body;
    /* In the module that has it, or 0. */
    cct_frame frame;
    /* The linker has folded it with others, so that its name and line may be theirs. */
    bool has_twins;
};

static struct context_place place_own_function(struct path_builder *builder,
                                               struct context_place place,
                                               struct source_frame source, cct_frame frame)
{
    const char *module = frame ? symbols_resolve(&builder->symbols, frame).module : NULL;
    place = place_function(builder, place, &source, module, frame);
    struct node *node = &builder->tree->nodes.at[place.node];
    node->frame = node->frame ? node->frame : frame;
    return place;
}

/* A directive lies in the file that defines its function. */
static struct context_place place_missing_host(struct path_builder *builder,
                                               struct context_place place, const char *name,
                                               const struct construct *construct)
{
    const struct source_frame *body = &construct->body;
    struct definition definition = {body->definition.signature, body->file, 0,
                                    body->file ? CCT_LOCAL : CCT_UNKNOWN_LINKAGE};
    return place_own_function(builder, place, (struct source_frame){name, .definition = definition},
                              construct->frame);
}

/* Older releases of Clang do not name the host. A call on another line has jumped through it. */
static bool is_made_elsewhere(struct context_place call, const struct source_frame *body)
{
    return call.file && body->file && outlined_suffix(body->function) == body->function &&
           (call.file != body->file || call.line != body->line);
}

/* Its file tells it from a construct that a namesake of its function has on the same line. */
static struct context_place place_construct(struct path_builder *builder,
                                            struct context_place place, struct construct construct)
{
    struct string_pool *strings = &builder->symbols.run->strings;
    const struct source_frame *body = &construct.body;
    const char *host = construct_host(builder->tree, place.node);
    const char *missing =
        body->function && !construct.has_twins ? missing_host(strings, body->function, host) : NULL;
    if (missing) {
        place = place_missing_host(builder, place, missing, &construct);
        host = missing;
    } else if (is_made_elsewhere(place, body)) {
        host = basename(body->file);
    }
    if (body->file || !has_line_in_call(body->function)) {
        place.file = body->file;
        place.line = body->line;
    }
    struct source_frame source = {
        construct_name(strings, construct.kind, host, place.line),
        .definition = {place.file ? pool_raw(strings, "") : NULL, place.file, 0, CCT_LOCAL}};
    return place_own_function(builder, place, source, construct.frame);
}

struct context_place place_handed_over(struct path_builder *builder, uint32_t handover,
                                       struct context_place place, cct_frame body)
{
    const struct run *run = builder->symbols.run;
    const struct run_context *context = &run->contexts.at[handover];
    cct_frame maker = run->contexts.at[context->parent].frame;
    struct construct construct = {handed_over_construct(context->frame),
                                  .frame = cct_frame_has_module(maker) ? maker : 0};
    if (body) {
        struct resolved_frame resolved = symbols_resolve(&builder->symbols, body);
        construct.frame = body;
        construct.has_twins = resolved.twins != NULL;
        construct.body = resolved.twins ? (struct source_frame){.function = resolved.twins}
                                        : run->known.sources.at[resolved.first];
    }
    place = place_construct(builder, place, construct);
    place.awaits_body = true;
    return place;
}

/*
 * An outlined function is shown as its construct. One that nothing has handed over was called by
 * the program, as for `if(0)`, or by a runtime that was not followed.
 */
struct context_place place_outlined(struct path_builder *builder, struct context_place place,
                                    const char *function, cct_frame frame)
{
    const struct tree *tree = builder->tree;
    bool is_in_construct = place.node && is_construct(tree->nodes.at[place.node].name);
    if (!place.awaits_body && !(is_in_construct && is_debugging_body(function))) {
        place = place_outside_runtime(tree, place);
        if (!place.node)
            run_warn(builder->symbols.run, pool_raw(&builder->symbols.run->strings, UNFOLLOWED));
        struct construct construct = {
            outlined_construct(function), {.function = function}, frame, false};
        place = place_construct(builder, place, construct);
    }
    place.awaits_body = is_task_entry(function);
    return place;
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
