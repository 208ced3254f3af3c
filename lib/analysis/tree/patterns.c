/* Tries each name on every node, and each expression once on each distinct name. */
#include "lib/analysis/tree/patterns.h"

#include "cct/base/words.h"
#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/tree/frameworks.h"
#include "lib/analysis/util/function_name.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define CUT_ARGUMENTS "<...>"

enum {
    MIN_HASH_LENGTH = 8
};

struct search {
    const char *text;
    bool is_regex;
    enum pickable pickable;
    struct string_pool *pool;
    regex_t expression;
    TABLE_OF(struct tried {
        const char *name;
        bool matches;
    })
    tried;
};

typedef bool name_test(const char *name, const char *typed);

/* The views leave those parts out, and people type what they see. */
static bool is_function(const char *name, const char *typed)
{
    if (cct_starts_with(name, AUTOGRAD_NAMESPACE) && !cct_starts_with(typed, AUTOGRAD_NAMESPACE))
        name += strlen(AUTOGRAD_NAMESPACE);
    while (*name) {
        bool is_cut = *name == '<' && cct_starts_with(typed, CUT_ARGUMENTS);
        size_t optional = is_cut || *name != *typed ? optional_length(name) : 0;
        if (!optional && *name != *typed)
            return false;
        name += optional ? optional : 1;
        typed += optional ? is_cut * strlen(CUT_ARGUMENTS) : 1;
    }
    return !*typed;
}

/* Whether `rest` has only versions and hashes, such as -2.1, -r0 or -5f3ac0de, before its .so. */
static bool is_version(const char *rest)
{
    while (*rest == '.' || *rest == '-') {
        const char *part = rest + 1;
        size_t length = strcspn(part, ".-");
        if (*rest == '.' && length == strlen("so") && cct_starts_with(part, "so"))
            return true;
        size_t letter = *part == 'r' || *part == 'v';
        bool is_number = length > letter && letter + strspn(part + letter, CCT_DIGITS) == length;
        bool is_hash = length >= MIN_HASH_LENGTH && strspn(part, CCT_DIGITS "abcdef") == length;
        /* As in 1.0.2k and 3.23.dev. */
        bool goes_on = *rest == '.' && strchr(CCT_DIGITS, rest[-1]) &&
                       (strchr(CCT_DIGITS, *part) || cct_starts_with(part, "dev."));
        if (!is_number && !is_hash && !goes_on)
            return false;
        rest = part + length;
    }
    return !*rest;
}

/* libfoo.so.1 is also libfoo.so and libfoo, but libfoo-io.so is another library. */
static bool is_library(const char *file, const char *typed)
{
    if (!cct_starts_with(file, typed))
        return false;
    const char *rest = file + strlen(typed);
    return !*rest || (cct_starts_with(typed, "lib") && is_version(rest));
}

static bool is_same(const char *name, const char *typed)
{
    return strcmp(name, typed) == 0;
}

static bool matches(struct search *search, const char *name, name_test *test)
{
    if (!name)
        return false;
    if (!search->is_regex)
        return test(name, search->text);
    struct tried tried = {name, false};
    uint32_t known = table_find(&search->tried.table, &tried);
    if (known)
        return search->tried.at[known].matches;
    tried.matches = regexec(&search->expression, name, 0, NULL, 0) == 0;
    table_add(&search->tried.table, &tried);
    return tried.matches;
}

/* A program is often named as its main function or kernel is, and would pick every frame. */
static bool picks_module(struct search *search, const char *module)
{
    return module &&
           (!search->is_regex || cct_starts_with(search->text + (search->text[0] == '^'), "lib")) &&
           matches(search, module, is_library) && strstr(module, ".so");
}

/* model.py, enc/model.py or the whole path. */
static bool is_end_of_path(const char *path, const char *typed)
{
    size_t length = strlen(path);
    size_t typed_length = strlen(typed);
    const char *end = length >= typed_length ? path + length - typed_length : NULL;
    return end && is_same(end, typed) && (end == path || end[-1] == '/');
}

/* A function also answers to the last part of its name, which is all that it has before 3.11. */
static bool picks_python(const struct search *search, const struct run_location *location)
{
    if (!location || search->is_regex)
        return false;
    bool is_package = location->origin == CODE_INSTALLED || location->origin == CODE_STANDARD;
    return is_same(location->own_name, search->text) ||
           is_end_of_path(location->file, search->text) ||
           (is_package && is_same(location->package, search->text));
}

/* A label is a name too where the run has no namesake, as one of two compared runs may not. */
static bool has_label(struct search *search, const struct named_function *function)
{
    const char *parameters = definition_parameters(search->pool, &function->definition);
    const char *whole =
        pool_format(search->pool, "%s%s", function->name, parameters ? parameters : "");
    const char *place =
        function->definition.file ? basename(function->definition.file) : function->module;
    const char *names[] = {function->name, whole};
    bool found = is_function(whole, search->text) ||
                 is_same(source_name(search->pool, function->name), search->text);
    for (size_t i = 0; place && i < sizeof names / sizeof *names; i++)
        found |= is_function(pool_format(search->pool, "%s [%s]", names[i], place), search->text);
    return found;
}

/* The name that namesakes share picks them all. */
static bool picks_namesake(struct search *search, const struct run *run, const struct node *node)
{
    const struct named_function *function =
        namesakes_find(run, node->name, node->kind == NODE_KERNEL);
    if (!function->name || node->kind == NODE_RANGE)
        return false;
    if (function->name != node->name && matches(search, function->name, is_function))
        return true;
    if (search->is_regex || (!strpbrk(search->text, "([") && function->name[0] != '<'))
        return false;
    uint32_t known = table_find(&search->tried.table, &node->name);
    if (!known)
        known = table_add(&search->tried.table,
                          &(struct tried){node->name, has_label(search, function)});
    return search->tried.at[known].matches;
}

static bool pick(struct picked *picked, struct search *search, const struct tree *tree)
{
    bool found = false;
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.at[i];
        if (search->pickable == PICK_FRAMES && !node_kind_is_frame(node->kind))
            continue;
        const struct run_location *location = run_location_of(tree->run, node->frame);
        if (matches(search, node->name, node->kind == NODE_RANGE ? is_same : is_function) ||
            picks_namesake(search, tree->run, node) || picks_python(search, location) ||
            (!location && picks_module(search, node->module)))
            found = picked->nodes[i] = true;
    }
    for (uint32_t i = 1; search->pickable == PICK_ANY && i < tree->run->ranges.count; i++) {
        const struct run_range *range = &tree->run->ranges.at[i];
        if (matches(search, range->name, is_same) || matches(search, range->label, is_same))
            found = picked->ranges[i] = true;
    }
    return found;
}

/* Names are compared as they are shown. A script with DOS line endings adds one to its last word.
 */
static const char *text_of(struct string_pool *pool, const struct pattern *pattern)
{
    size_t length = strlen(pattern->text);
    while (length > 1 && strchr("\r\n", pattern->text[length - 1]))
        length--;
    return pool_format(pool, "%.*s", (int)length, pattern->text);
}

bool pattern_check(const struct pattern *pattern, struct cct_error *error)
{
    regex_t expression;
    int cause = pattern->is_regex ? regcomp(&expression, pattern->text, REG_EXTENDED) : 0;
    if (cause)
        regerror(cause, &expression, error->text, sizeof error->text);
    else if (pattern->is_regex)
        regfree(&expression);
    return cause == 0;
}

static bool pick_by(struct picked *picked, struct pattern *pattern, struct string_pool *pool,
                    const struct tree *tree, enum pickable pickable)
{
    const char *text = text_of(pool, pattern);
    struct search search = {
        .text = text, .is_regex = pattern->is_regex, .pickable = pickable, .pool = pool};
    if (search.is_regex && regcomp(&search.expression, text, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool ready = TABLE_INIT(search.tried, name);
    pattern->has_matched = ready && pick(picked, &search, tree);
    table_free(&search.tried.table);
    if (search.is_regex)
        regfree(&search.expression);
    return ready;
}

bool patterns_pick(struct picked *picked, struct patterns *patterns, const struct tree *tree,
                   enum pickable pickable)
{
    *picked = (struct picked){calloc(tree->nodes.count, sizeof(bool)),
                              calloc(tree->run->ranges.count, sizeof(bool))};
    struct string_pool pool = {0};
    bool ready = picked->nodes && picked->ranges;
    for (unsigned i = 0; ready && i < patterns->count; i++)
        ready = pick_by(picked, &patterns->at[i], &pool, tree, pickable);
    ready &= !pool.failed;
    pool_free(&pool);
    return ready;
}

void picked_free(struct picked *picked)
{
    free(picked->nodes);
    free(picked->ranges);
}
