/* Writes meta.db: the title, the metrics, the names and the tree. */
#include "lib/export/hpctoolkit/writers.h"

#include "lib/analysis/run/devices.h"

#include <stdlib.h>
#include <string.h>

#define FORMULA "$$"
#define ENTRY_NAME "main thread"

enum section {
    GENERAL,
    ID_NAMES,
    METRICS,
    TREE,
    STRINGS,
    MODULES,
    FILES,
    FUNCTIONS,
    SECTION_COUNT,
};

/* Sizes of records. */
enum {
    WORD = 8,
    METRICS_HEADER = 32,
    SCOPE = 16,
    METRIC = 32,
    INSTANCE = 16,
    SUMMARY = 24,
    MODULE = 16,
    SOURCE = 16,
    FUNCTION = 40,
    ENTRY = 32,
    CONTEXT = 32,
};

enum {
    MAIN_THREAD = 1,
    NO_BIT = 255,
};

enum context_flag {
    HAS_FUNCTION = 1,
    HAS_LINE = 2,
};

enum relation {
    NESTED,
    CALLED,
    INLINED,
};

enum lexical_type {
    TYPE_FUNCTION = 0,
    TYPE_LINE = 2,
};

/* A context's children are records back to back. */
struct child_list {
    uint64_t bytes;
    uint64_t at;
    uint32_t first_child;
    uint32_t next_sibling;
};

static const struct db_kind meta_kind = {"meta.db", "meta", "_meta.db", SECTION_COUNT};

/* Points at the string at `*next`, and moves that past it. */
static void point_at_text(struct db_file *file, uint64_t *next, const char *text)
{
    db_put(file, *next, 8);
    *next += strlen(text) + 1;
}

/*
 * A profile's tuple has room only for numbers, so this says which devices they stand for. It is
 * Markdown, where an indented line is plain text.
 */
static const char *describe(struct run *run)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    if (out)
        fprintf(out, DATABASE_SIGNATURE "%s.",
                run_is_complete(run) ? "" : ", from an incomplete run");
    for (uint32_t i = 1, listed = 0; out && i < run->devices.count; i++) {
        const char *identity = device_identity(run, &run->devices.at[i]);
        if (identity[0])
            fprintf(out, "%s\n    GPUCONTEXT %u: %s", listed++ ? "" : "\n",
                    run->devices.at[i].number, db_ascii(&run->strings, identity));
    }
    bool whole = out && fclose(out) == 0;
    run->strings.failed |= !whole;
    const char *description = pool_raw(&run->strings, whole ? text : DATABASE_SIGNATURE);
    free(text);
    return description;
}

static void put_general(struct db_file *file, struct run *run)
{
    const char *title = db_ascii(&run->strings, run->command);
    const char *description = describe(run);
    db_begin_section(file, GENERAL);
    /* The description comes first, so that the signature has a fixed place. */
    uint64_t texts = file->at + 2 * WORD;
    db_put(file, texts + strlen(description) + 1, 8);
    db_put(file, texts, 8);
    db_put_text(file, description);
    db_put_text(file, title);
    db_end_section(file, GENERAL);
}

static void put_id_names(struct db_file *file)
{
    static const char *const names[ID_KIND_COUNT] = {
        "SUMMARY", "NODE", "RANK", "THREAD", "GPUDEVICE", "GPUCONTEXT", "GPUSTREAM", "CORE"};
    db_begin_array(file, ID_NAMES, ID_KIND_COUNT, 0);
    uint64_t next = file->at + ID_KIND_COUNT * WORD;
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        point_at_text(file, &next, names[kind]);
    for (int kind = 0; kind < ID_KIND_COUNT; kind++)
        db_put_text(file, names[kind]);
    db_end_section(file, ID_NAMES);
}

static void put_scopes(struct db_file *file, uint64_t *next_text)
{
    /* No propagation; along bit 0 of a context's mask; custom; always. */
    static const uint8_t types[SCOPE_COUNT] = {1, 3, 0, 2};
    for (enum scope scope = SCOPE_POINT; scope < SCOPE_COUNT; scope++) {
        point_at_text(file, next_text, scope_names[scope]);
        db_put(file, types[scope], 1);
        db_put(file, scope == SCOPE_FUNCTION ? 0 : NO_BIT, 7);
    }
}

static void put_instances(struct db_file *file, const struct db_columns *columns, uint32_t column,
                          uint64_t scopes, uint64_t formula)
{
    static const uint8_t combiners[] = {[CCT_SUM] = 0, [CCT_MIN] = 1, [CCT_MAX] = 2};
    for (enum scope scope = SCOPE_POINT; scope < SCOPE_COUNT; scope++) {
        db_put(file, scopes + scope * SCOPE, 8);
        db_put(file, value_id(column, scope), 8);
    }
    for (enum scope scope = SCOPE_POINT; scope < SCOPE_COUNT; scope++) {
        db_put(file, scopes + scope * SCOPE, 8);
        db_put(file, formula, 8);
        db_put(file, combiners[columns->list.at[column].combine], 2);
        db_put(file, value_id(column, scope), 6);
    }
}

/* The header, the scopes, the metrics, each one's instances and summaries, and the strings. */
static void put_metrics(struct db_file *file, const struct db_columns *columns)
{
    const uint64_t each = SCOPE_COUNT * (INSTANCE + SUMMARY);
    uint64_t count = columns->list.count - 1;
    db_begin_section(file, METRICS);
    uint64_t scopes = file->at + METRICS_HEADER;
    uint64_t metrics = scopes + SCOPE_COUNT * SCOPE;
    uint64_t instances = metrics + count * METRIC;
    uint64_t formula = instances + count * each;
    uint64_t next_text = formula + sizeof FORMULA;

    db_put(file, metrics, 8);
    db_put(file, count, 4);
    db_put(file, METRIC, 1);
    db_put(file, INSTANCE, 1);
    db_put(file, SUMMARY, 2);
    db_put(file, scopes, 8);
    db_put(file, SCOPE_COUNT, 2);
    db_put(file, SCOPE, 6);
    put_scopes(file, &next_text);
    for (uint32_t i = 1; i <= count; i++, instances += each) {
        point_at_text(file, &next_text, columns->list.at[i].name);
        db_put(file, instances, 8);
        db_put(file, instances + SCOPE_COUNT * INSTANCE, 8);
        db_put(file, SCOPE_COUNT, 2);
        db_put(file, SCOPE_COUNT, 6);
    }
    for (uint32_t i = 1; i <= count; i++)
        put_instances(file, columns, i, scopes, formula);
    db_put_text(file, FORMULA);
    for (enum scope scope = SCOPE_POINT; scope < SCOPE_COUNT; scope++)
        db_put_text(file, scope_names[scope]);
    for (uint32_t i = 1; i <= count; i++)
        db_put_text(file, columns->list.at[i].name);
    db_end_section(file, METRICS);
}

/* In the order in which put_functions points at them. */
static void put_strings(struct db_file *file, const struct functions *functions)
{
    db_begin_section(file, STRINGS);
    db_put_text(file, ENTRY_NAME);
    for (uint32_t i = 1; i < functions->modules.count; i++)
        db_put_text(file, functions->modules.at[i].text);
    for (uint32_t i = 1; i < functions->files.count; i++)
        db_put_text(file, functions->files.at[i].path);
    for (uint32_t i = 1; i < functions->list.count; i++)
        db_put_text(file, functions->list.at[i].name);
    db_end_section(file, STRINGS);
}

/* Points at a record of an array that has been written. Its indexes start at 1. */
static void point_at_record(struct db_file *file, enum section section, uint64_t index)
{
    static const uint64_t sizes[] = {[MODULES] = MODULE, [FILES] = SOURCE, [FUNCTIONS] = FUNCTION};
    uint64_t first = file->sections[section].start + DB_ARRAY_HEADER;
    db_put(file, index ? first + (index - 1) * sizes[section] : 0, 8);
}

static void put_functions(struct db_file *file, const struct functions *functions)
{
    uint64_t next_text = file->sections[STRINGS].start + sizeof ENTRY_NAME;
    db_begin_array(file, MODULES, functions->modules.count - 1, MODULE);
    for (uint32_t i = 1; i < functions->modules.count; i++) {
        db_put(file, 0, 8);
        point_at_text(file, &next_text, functions->modules.at[i].text);
    }
    db_end_section(file, MODULES);

    db_begin_array(file, FILES, functions->files.count - 1, SOURCE);
    for (uint32_t i = 1; i < functions->files.count; i++) {
        db_put(file, functions->files.at[i].copied, 8);
        point_at_text(file, &next_text, functions->files.at[i].path);
    }
    db_end_section(file, FILES);

    db_begin_array(file, FUNCTIONS, functions->list.count - 1, FUNCTION);
    for (uint32_t i = 1; i < functions->list.count; i++) {
        const struct function *function = &functions->list.at[i];
        point_at_text(file, &next_text, function->name);
        point_at_record(file, MODULES, function->module);
        db_put(file, function->offset, 8);
        point_at_record(file, FILES, function->file);
        db_put(file, function->line, 8);
    }
    db_end_section(file, FUNCTIONS);
}

static uint32_t flex_words(const struct context *context)
{
    return context->function ? 1 : 2;
}

static void put_child_list(struct db_file *file, const struct child_list *children, uint32_t id)
{
    db_put(file, children->bytes, 8);
    db_put(file, children->bytes ? children->at : 0, 8);
    db_put(file, id, 4);
}

static void put_kind(struct db_file *file, const struct context *context, enum context_flag flag,
                     enum lexical_type type)
{
    enum relation call = context->node.inlined ? INLINED : CALLED;
    db_put(file, flag, 1);
    db_put(file, type == TYPE_LINE ? NESTED : call, 1);
    db_put(file, type, 1);
    db_put(file, flex_words(context), 1);
    /* The mask: a line's cost is its function's own. */
    db_put(file, type == TYPE_LINE, 8);
}

static void put_context(struct db_file *file, const struct context *context)
{
    if (context->function) {
        put_kind(file, context, HAS_FUNCTION, TYPE_FUNCTION);
        point_at_record(file, FUNCTIONS, context->function);
    } else {
        put_kind(file, context, HAS_LINE, TYPE_LINE);
        point_at_record(file, FILES, context->file);
        db_put(file, context_line(context), 8);
    }
}

/* Puts the lists one after another from `at`, in the order of their parents. */
static void place_child_lists(struct child_list *lists, const struct contexts *contexts,
                              uint64_t at)
{
    for (uint32_t i = contexts->list.count - 1; i > ENTRY_CONTEXT; i--) {
        struct child_list *parent = &lists[contexts->list.at[i].node.parent];
        parent->bytes += CONTEXT + WORD * flex_words(&contexts->list.at[i]);
        lists[i].next_sibling = parent->first_child;
        parent->first_child = i;
    }
    for (uint32_t i = ENTRY_CONTEXT; i < contexts->list.count; i++) {
        lists[i].at = at;
        at += lists[i].bytes;
    }
}

static bool put_tree(struct db_file *file, const struct contexts *contexts)
{
    struct child_list *lists = calloc(contexts->list.count, sizeof *lists);
    if (!lists)
        return false;
    db_begin_section(file, TREE);
    db_put(file, file->at + DB_ARRAY_HEADER, 8);
    db_put(file, 1, 2);
    db_put(file, ENTRY, 6);
    place_child_lists(lists, contexts, file->at + ENTRY);
    put_child_list(file, &lists[ENTRY_CONTEXT], ENTRY_CONTEXT);
    db_put(file, MAIN_THREAD, 4);
    db_put(file, file->sections[STRINGS].start, 8);
    for (uint32_t parent = ENTRY_CONTEXT; parent < contexts->list.count; parent++) {
        for (uint32_t i = lists[parent].first_child; i; i = lists[i].next_sibling) {
            put_child_list(file, &lists[i], i);
            put_context(file, &contexts->list.at[i]);
        }
    }
    db_end_section(file, TREE);
    free(lists);
    return true;
}

bool write_meta_db(const struct database *database)
{
    struct db_file file;
    if (!db_open(&file, &meta_kind, database->directory, database->error))
        return false;
    put_general(&file, database->run);
    put_id_names(&file);
    put_metrics(&file, &database->columns);
    put_strings(&file, &database->functions);
    put_functions(&file, &database->functions);
    bool whole = put_tree(&file, &database->contexts) || cct_fail(database->error, "out of memory");
    if (file.at + strlen(meta_kind.footer) > INT32_MAX)
        whole =
            cct_fail(database->error, "the tree and its names pass the 2 GiB that hpcviewer can "
                                      "read; select a part with --rank or --thread");
    return db_close(&file, database->error) && whole;
}
