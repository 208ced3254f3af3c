/* A function's file is the one that its calls are in, which tells static namesakes apart. */
#include "lib/export/hpctoolkit/functions.h"

#include "lib/export/hpctoolkit/db_file.h"

#include <inttypes.h>
#include <string.h>

/* What was found for a node's texts, so that each is escaped and looked up once. */
struct lookup {
    const char *name;
    const char *module;
    uint64_t file;
    uint32_t index;
};

struct finder {
    struct functions *functions;
    struct run *run;
    TABLE_OF(struct lookup) files;
    TABLE_OF(struct lookup) names;
};

static uint32_t find_file(struct finder *finder, const char *file)
{
    uint32_t known = table_add(&finder->files.table, &(struct lookup){.name = file});
    struct lookup *lookup = &finder->files.at[known];
    if (!lookup->index) {
        struct source_file source = file == unknown_file
                                        ? (struct source_file){.path = unknown_file}
                                        : source_locate(&finder->run->strings, file);
        lookup->index = table_add(&finder->functions->files.table, &source);
    }
    return lookup->index;
}

static uint32_t find_module(struct finder *finder, const struct node *node)
{
    struct run *run = finder->run;
    if (!node->module)
        return 0;
    /* A function that only made a tail call has no frame, and one of Python's has no binary. */
    const struct run_module *module = run_module_of(run, node->frame);
    const char *path = module ? module->path : node->module;
    return table_add(&finder->functions->modules.table,
                     &(struct run_text){db_ascii(&run->strings, path)});
}

/*
 * hpcviewer never merges callers that are instructions, so a frame without a name is a function
 * too. Its module loses its suffix, at whose dot Hatchet would cut the offset off.
 */
static struct function make_function(struct finder *finder, const struct node *node, uint32_t file)
{
    struct string_pool *strings = &finder->run->strings;
    struct function function = {.module = find_module(finder, node), .file = file};
    const char *name = node->name;
    if (node->kind == NODE_ADDRESS && node->module) {
        function.offset = cct_frame_offset(node->frame);
        name = pool_format(strings, "%.*s+0x%" PRIx64, (int)strcspn(node->module, "."),
                           node->module, function.offset);
    }
    function.name = db_ascii(strings, name);
    return function;
}

/* With no file, it is a namesake that has one, if that has been seen. */
static uint32_t find_function(struct finder *finder, const struct node *node, uint32_t file)
{
    struct lookup lookup = {node->name, node->module, file, 0};
    uint32_t known = table_find(&finder->names.table, &lookup);
    if (known)
        return finder->names.at[known].index;
    struct function function = make_function(finder, node, file);
    lookup.index = table_add(&finder->functions->list.table, &function);
    table_add(&finder->names.table, &lookup);
    lookup.file = 0;
    table_add(&finder->names.table, &lookup);
    return lookup.index;
}

static void place_line(struct finder *finder, struct context *line, struct context *caller)
{
    line->file = find_file(finder, line->node.file);
    if (!caller->node.name || line->node.file == unknown_file)
        return;
    if (!caller->function)
        caller->function = find_function(finder, &caller->node, line->file);
    struct function *function = &finder->functions->list.at[caller->function];
    if (function->file == line->file && (!function->line || line->node.line < function->line))
        function->line = context_line(line);
}

static uint32_t java_hash(const char *text)
{
    uint32_t hash = 0;
    for (; *text; text++)
        hash = 31 * hash + (unsigned char)*text;
    return hash;
}

/* hpcviewer takes functions for one if they agree in file, line and Java's hash of the name. */
static bool keep_apart(struct functions *functions)
{
    struct identity {
        uint32_t hash;
        uint32_t file;
        uint32_t line;
    };
    TABLE_OF(struct identity) seen;
    TABLE_INIT(seen, line);
    for (uint32_t i = 1; i < functions->list.count && !seen.table.failed; i++) {
        struct function *function = &functions->list.at[i];
        struct identity identity = {java_hash(function->name), function->file, function->line};
        while (table_find(&seen.table, &identity))
            identity.line = ++function->line;
        table_add(&seen.table, &identity);
    }
    bool apart = !seen.table.failed;
    table_free(&seen.table);
    return apart;
}

bool functions_build(struct functions *functions, struct contexts *contexts, struct run *run)
{
    struct finder finder = {.functions = functions, .run = run};
    struct context *all = contexts->list.at;
    bool built = TABLE_INIT(functions->list, file) && TABLE_INIT(functions->modules, text) &&
                 TABLE_INIT(functions->files, path) && TABLE_INIT(finder.files, file) &&
                 TABLE_INIT(finder.names, file);
    for (uint32_t i = ENTRY_CONTEXT + 1; built && i < contexts->list.count; i++) {
        if (context_is_line(&all[i]))
            place_line(&finder, &all[i], &all[all[i].node.parent]);
    }
    for (uint32_t i = ENTRY_CONTEXT + 1; built && i < contexts->list.count; i++) {
        if (!context_is_line(&all[i]) && !all[i].function)
            all[i].function = find_function(&finder, &all[i].node, 0);
    }
    built = built && keep_apart(functions) && !functions->list.table.failed &&
            !functions->modules.table.failed && !functions->files.table.failed &&
            !finder.files.table.failed && !finder.names.table.failed;
    table_free(&finder.files.table);
    table_free(&finder.names.table);
    return built;
}

void functions_free(struct functions *functions)
{
    table_free(&functions->list.table);
    table_free(&functions->modules.table);
    table_free(&functions->files.table);
}
