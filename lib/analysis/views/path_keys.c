/* Hashes names from the root down, and numbers each function's calls of another by their lines. */
#include "lib/analysis/views/path_keys.h"

#include "cct/base/hash.h"
#include "cct/base/words.h"
#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/util/construct_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* One line from which the path `names` is reached. */
struct site {
    uint64_t names;
    const char *file;
    uint32_t line;
    uint32_t side;
    /* From 1, in the order of the lines; 0 if the builds have different numbers of them. */
    uint32_t ordinal;
};

struct sites {
    TABLE_OF(struct site);
};

static const char *const numbered_words[] = {"{lambda", "{unnamed type", "$_", "{closure#", NULL};

/* The length of a word that a compiler's number or place follows, as in {lambda@12:17}; or 0. */
static size_t numbered_word(const char *text)
{
    for (const char *const *word = numbered_words; *word; word++) {
        if (text[0] == (*word)[0] && strncmp(text, *word, strlen(*word)) == 0)
            return strlen(*word);
    }
    return text[0] == '.' && isdigit((unsigned char)text[1]);
}

/* nvcc numbers a function's device lambdas too, as in __nv_dl_tag<void (*)(), &solve, 2u>. */
static size_t closing_number(const char *text)
{
    size_t digits = strncmp(text, ", ", 2) == 0 ? strspn(text + 2, CCT_DIGITS) : 0;
    return digits && strncmp(text + 2 + digits, "u>", 2) == 0 ? 2 + digits : 0;
}

uint64_t hash_lasting_name(const char *name, bool with_arguments)
{
    uint64_t hash = 0;
    size_t level = 0;
    bool has_tags = strstr(name, "__nv_dl_") != NULL;
    const char *line = construct_line(name);
    for (const char *at = name; *at && at != line;) {
        at += has_tags ? closing_number(at) : 0;
        size_t length = numbered_word(at);
        level += *at == '<' && at != name;
        if (with_arguments || level == 0)
            hash = cct_hash_word(hash, (unsigned char)*at);
        level -= *at == '>' && level > 0;
        if (length == 0)
            at++;
        else if (*at == '{')
            at += strcspn(at, "}");
        else
            at += length + strspn(at + length, "._" CCT_DIGITS);
    }
    return hash;
}

/* A label such as "level.2" has no compiler's number. */
uint64_t hash_kernel_name(const char *name)
{
    for (const char *const *word = numbered_words; *word; word++) {
        if (strstr(name, *word))
            return hash_lasting_name(name, true);
    }
    return strstr(name, "__nv_dl_") || is_construct(name) ? hash_lasting_name(name, true)
                                                          : cct_hash_string(0, name);
}

/* The first of a run's functions that have this name, which may be from another run's pool. */
static const struct named_function *first_named(const struct run *run, const char *name,
                                                bool is_kernel)
{
    return namesakes_find(run, pool_find(&run->strings, name), is_kernel);
}

static bool has_namesakes(const struct run *run, const struct named_function *first)
{
    bool found = first->distinctions;
    for (uint32_t i = first->next; i && !found; i = run->known.functions.at[i].next)
        found = run->known.functions.at[i].distinctions;
    return found;
}

/* How many offloaded kernels the function of `name` has in a run, and how many precede that. */
struct siblings {
    uint32_t all;
    uint32_t before;
};

static struct siblings siblings_of(const struct run *run, const char *name)
{
    struct siblings siblings = {0};
    size_t length = (size_t)(construct_line(name) + 1 - name);
    for (uint32_t i = 1; i < run->known.kernels.count; i++) {
        const char *other = run->known.functions.at[run->known.kernels.at[i].function].name;
        if (!other || construct_line(other) != other + length - 1 ||
            strncmp(other, name, length) != 0)
            continue;
        siblings.all++;
        siblings.before += strtoul(other + length, NULL, 10) < strtoul(name + length, NULL, 10);
    }
    return siblings;
}

/* Their lines move, so they go by their order, as long as both runs have equally many. */
static uint64_t hash_offloaded(const struct run *run, const struct run *other, const char *name)
{
    struct siblings own = siblings_of(run, name);
    return own.all == siblings_of(other, name).all
               ? cct_hash_word(hash_kernel_name(name), own.before)
               : cct_hash_string(0, name);
}

uint64_t hash_lasting_kernel(const struct run *run, const struct run *other, const char *label)
{
    const struct named_function *kernel = namesakes_find(run, label, true);
    if (!kernel->name)
        return hash_kernel_name(label);
    if (construct_line(kernel->name))
        return hash_offloaded(run, other, kernel->name);
    bool is_overloaded =
        kernel->distinctions || first_named(other, kernel->name, true)->distinctions;
    return cct_hash_word(hash_kernel_name(kernel->name),
                         is_overloaded ? hash_lasting_name(kernel->definition.signature, true) : 0);
}

/* What a rebuild leaves of the difference between namesakes: not lines, nor where it was built. */
static uint64_t hash_definition(struct string_pool *pool, const struct named_function *function)
{
    const struct definition *definition = &function->definition;
    const char *parameters = definition_parameters(pool, definition);
    const char *place = "";
    if (function->distinctions & BY_MODULE)
        place = function->module ? function->module : "";
    else if (definition->file &&
             (definition->linkage == CCT_LOCAL || (function->distinctions & BY_FILE)))
        place = namesakes_file(function);
    return cct_hash_string(hash_lasting_name(parameters ? parameters : "", true), place);
}

/*
 * 0 unless the function has namesakes, and the other run has the very same one. So one whose
 * parameters or file have changed still matches by its name, as it does without debug information.
 */
static uint64_t hash_namesake(struct string_pool *pool, const struct named_function *function,
                              const struct run *other)
{
    const struct named_function *at =
        first_named(other, function->name, function->definition.linkage == CCT_DEVICE_CODE);
    if (!at->name || (!function->distinctions && !has_namesakes(other, at)))
        return 0;
    uint64_t hash = hash_definition(pool, function);
    while (at->name && hash_definition(pool, at) != hash)
        at = &other->known.functions.at[at->next];
    return at->name ? hash : 0;
}

/* One for each of the run's known functions, for the caller to free; NULL when memory is short. */
static uint64_t *hash_namesakes(const struct run *run, const struct run *other)
{
    struct string_pool pool = {0};
    uint64_t *hashes = calloc(run->known.functions.count, sizeof *hashes);
    for (uint32_t i = 1; hashes && i < run->known.functions.count; i++)
        hashes[i] = hash_namesake(&pool, &run->known.functions.at[i], other);
    if (pool.failed) {
        free(hashes);
        hashes = NULL;
    }
    pool_free(&pool);
    return hashes;
}

static bool is_outlined(const char *name)
{
    return is_construct(name) || strstr(name, "operator()");
}

/* An offset means something only in the very same build. */
static uint64_t hash_address(const struct run *run, cct_frame frame)
{
    const struct run_module *module = run_module_of(run, frame);
    return cct_hash_string(cct_frame_offset(frame), module ? module->identity : "");
}

/* Its index among the known functions, or 0 if it only has the name that namesakes share. */
static size_t function_of(const struct tree *tree, const struct node *node)
{
    const struct named_function *function =
        namesakes_find(tree->run, node->name, node->kind == NODE_KERNEL);
    return function->label == node->name ? (size_t)(function - tree->run->known.functions.at) : 0;
}

static bool hash_names(struct path_key *keys, const struct tree *tree, const struct run *other)
{
    uint64_t *namesakes = hash_namesakes(tree->run, other);
    bool has_any = tree->run->known.has_namesakes || other->known.has_namesakes;
    for (uint32_t i = 1; namesakes && i < tree->nodes.count; i++) {
        const struct node *node = &tree->nodes.at[i];
        const struct node *caller = &tree->nodes.at[node->parent];
        bool is_address = node->kind == NODE_ADDRESS;
        struct path_key key = keys[node->parent];
        /* A stub only repeats its kernel's name, mangled and with the numbers in it. */
        const char *name = node->kind == NODE_STUB ? "" : plain_name(tree->run, node->name);
        uint64_t namesake = has_any && name[0] ? namesakes[function_of(tree, node)] : 0;
        bool is_kernel = node->kind == NODE_KERNEL;
        uint64_t whole =
            (is_kernel ? hash_kernel_name(name) : hash_lasting_name(name, true)) + namesake;
        key.names =
            cct_hash_word(key.names, is_address ? hash_address(tree->run, node->frame) : whole);
        if (!is_address && name[0] && name != plain_name(tree->run, caller->name) &&
            (is_kernel || !is_outlined(name)))
            key.outline = cct_hash_word(
                key.outline, is_kernel ? whole : hash_lasting_name(name, false) + namesake);
        /* Or a path with no names at all would have the outline of a parallel region's thread. */
        else if (is_address && !node->parent)
            key.outline = key.names;
        key.is_vague |= is_address || (caller->kind == NODE_FUNCTION && !node->file);
        keys[i] = key;
    }
    bool whole = namesakes != NULL;
    free(namesakes);
    return whole;
}

static struct site site_of(const struct tree *tree, const struct path_key *keys, uint32_t node,
                           enum side side)
{
    return (struct site){keys[node].names, tree->nodes.at[node].file, tree->nodes.at[node].line,
                         side, 0};
}

static int compare_sites(const void *left, const void *right, void *all)
{
    const struct site *a = (const struct site *)all + *(const uint32_t *)left;
    const struct site *b = (const struct site *)all + *(const uint32_t *)right;
    int order = COMPARE(a->names, b->names);
    order = order ? order : COMPARE(a->side, b->side);
    order =
        order ? order : strcmp(a->file ? basename(a->file) : "", b->file ? basename(b->file) : "");
    return order ? order : COMPARE(a->line, b->line);
}

static bool number_sites(struct sites *sites)
{
    uint32_t count = sites->count - 1;
    uint32_t *order = order_by_values(sites->count, NULL, NULL);
    if (!order)
        return false;
    qsort_r(order, count, sizeof *order, compare_sites, sites->at);
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        uint32_t counts[SIDES] = {0};
        for (; end < count && sites->at[order[end]].names == sites->at[order[first]].names; end++)
            sites->at[order[end]].ordinal = ++counts[sites->at[order[end]].side];
        for (uint32_t i = first; counts[OLD] != counts[NEW] && i < end; i++)
            sites->at[order[i]].ordinal = 0;
    }
    free(order);
    return true;
}

static void hash_calls(struct path_key *keys, const struct tree *tree, const struct sites *sites,
                       enum side side)
{
    for (uint32_t i = 1; i < tree->nodes.count; i++) {
        struct site site = site_of(tree, keys, i, side);
        uint64_t above = cct_hash_word(keys[tree->nodes.at[i].parent].calls, site.names);
        keys[i].calls = cct_hash_word(above, sites->at[table_find(&sites->table, &site)].ordinal);
    }
}

bool path_keys_build(struct path_key *keys[SIDES], const struct tree trees[SIDES])
{
    struct sites sites;
    for (enum side side = OLD; side < SIDES; side++)
        keys[side] = calloc(trees[side].nodes.count, sizeof *keys[side]);
    bool whole = TABLE_INIT(sites, side) && keys[OLD] && keys[NEW];
    for (enum side side = OLD; whole && side < SIDES; side++) {
        whole = hash_names(keys[side], &trees[side], trees[side == OLD ? NEW : OLD].run);
        for (uint32_t i = 1; i < trees[side].nodes.count; i++) {
            struct site site = site_of(&trees[side], keys[side], i, side);
            table_add(&sites.table, &site);
        }
    }
    whole = whole && !sites.table.failed && number_sites(&sites);
    for (enum side side = OLD; whole && side < SIDES; side++)
        hash_calls(keys[side], &trees[side], &sites, side);
    table_free(&sites.table);
    return whole;
}
