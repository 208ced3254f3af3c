/* Compares each new function with those of its name, and lengthens the labels of both. */
#include "lib/analysis/run/namesakes.h"

#include "lib/analysis/util/demangle.h"

#include <string.h>
#include <sys/param.h>

const char *definition_parameters(struct string_pool *strings, const struct definition *definition)
{
    const char *signature = definition->signature;
    return signature && is_mangled(signature) ? demangle_parameters(strings, signature) : signature;
}

static unsigned compare_places(const struct definition *a, const struct definition *b)
{
    if (!a->signature || !b->signature || (a->linkage != CCT_LOCAL && b->linkage != CCT_LOCAL))
        return 0;
    if (a->file != b->file)
        return BY_FILE;
    return a->line && b->line && a->line != b->line ? BY_FILE | BY_LINE : 0;
}

bool definitions_differ(struct string_pool *strings, const struct definition *a,
                        const struct definition *b)
{
    return compare_places(a, b) ||
           (a->signature && b->signature && a->signature != b->signature &&
            definition_parameters(strings, a) != definition_parameters(strings, b));
}

/* A header's function is one, however many modules have a copy, and so is that of two builds. */
static unsigned compare_modules(const struct named_function *a, const struct named_function *b)
{
    const char *file = a->definition.file;
    const char *other = b->definition.file;
    if (file && other && file != other)
        return BY_FILE;
    if (a->module == b->module || (file && other && file[0] == '/'))
        return 0;
    return (file && other) ? BY_MODULE : BY_FILE;
}

static unsigned compare(const struct named_function *a, const struct named_function *b)
{
    if (a->parameters && b->parameters && a->parameters != b->parameters)
        return BY_PARAMETERS;
    if (!a->module || !b->module)
        return 0;
    return a->build == b->build ? compare_places(&a->definition, &b->definition)
                                : compare_modules(a, b);
}

/* How many directories at the end of `path` it takes to tell it from `other`. */
static uint32_t telling_directories(const char *path, const char *other)
{
    uint32_t count = 0;
    const char *at = path + strlen(path);
    for (const char *end = other + strlen(other); at > path && end > other && *--at == *--end;)
        count += *at == '/';
    return count + (at > path && at[-1] == '/' && strcmp(at, other) == 0);
}

const char *namesakes_file(const struct named_function *function)
{
    const char *path = function->definition.file;
    const char *at = path + strlen(path);
    for (uint32_t slashes = 0; at > path; at--) {
        if (at[-1] == '/' && slashes++ == function->directories)
            break;
    }
    return at;
}

static const char *make_label(struct string_pool *strings, const struct named_function *function)
{
    unsigned parts = function->distinctions;
    const char *label = function->name;
    if (parts & BY_PARAMETERS)
        label = pool_format(strings, "%s%s", label, function->parameters);
    const char *place = parts & BY_FILE ? namesakes_file(function) : NULL;
    if (parts & BY_LINE)
        place = pool_format(strings, "%s:%u", place, function->definition.line);
    const char *module = function->module ? function->module : "extern \"C\"";
    if (parts & BY_MODULE)
        place = place ? pool_format(strings, "%s in %s", place, module) : module;
    return place ? pool_format(strings, "%s [%s]", label, place) : label;
}

static struct function_label label_of(const char *label, bool is_kernel, uint32_t function)
{
    return (struct function_label){label, is_kernel, function};
}

static bool is_kernel(const struct named_function *function)
{
    return function->definition.linkage == CCT_DEVICE_CODE;
}

/* Without parameters its file stands in, and without that its module. */
static void distinguish(struct named_function *function, const struct named_function *other,
                        unsigned parts)
{
    const char *file = function->definition.file;
    if (parts == BY_PARAMETERS && !function->parameters[0])
        parts = BY_FILE;
    if ((parts & BY_FILE) && !file)
        parts = BY_MODULE;
    function->distinctions |= parts;
    if ((parts & BY_FILE) && other->definition.file && other->definition.file != file)
        function->directories =
            MAX(function->directories, telling_directories(file, other->definition.file));
}

static void meet_namesakes(struct run *run, uint32_t first, uint32_t newest)
{
    struct named_function *all = run->known.functions.at;
    struct named_function *added = &all[newest];
    const struct named_function *same = NULL;
    /* Few functions have a namesake, so the others' parameters are never demangled. */
    if (!all[first].next)
        all[first].parameters = definition_parameters(&run->strings, &all[first].definition);
    added->parameters = definition_parameters(&run->strings, &added->definition);
    for (uint32_t i = first; i; i = all[i].next) {
        unsigned parts = compare(added, &all[i]);
        distinguish(added, &all[i], parts);
        distinguish(&all[i], added, parts);
        same = parts ? same : &all[i];
    }
    added->next = all[first].next;
    all[first].next = newest;
    added->label = make_label(&run->strings, added);
    if (same && make_label(&run->strings, same) == added->label)
        added->label = same->label;
    run->known.has_namesakes |= added->distinctions != 0;
    run->known.has_new_namesakes |= added->distinctions != 0;
}

uint32_t namesakes_add(struct run *run, struct named_function function)
{
    struct known_names *known = &run->known;
    uint32_t count = known->functions.count;
    function.label = function.name;
    uint32_t index = table_add(&known->functions.table, &function);
    if (index != count)
        return index;
    struct function_label label = label_of(function.name, is_kernel(&function), index);
    uint32_t entry = table_add(&known->labels.table, &label);
    uint32_t first = known->labels.at[entry].function;
    if (first && first != index) {
        meet_namesakes(run, first, index);
        label.label = known->functions.at[index].label;
        table_add(&known->labels.table, &label);
    }
    return index;
}

const char *namesakes_add_kernel(struct run *run, const char *symbol)
{
    struct string_pool *strings = &run->strings;
    struct kernel_symbol kernel = {pool_raw(strings, symbol), 0};
    kernel.function =
        run->known.kernels.at[table_find(&run->known.kernels.table, &kernel)].function;
    if (!kernel.function && symbol[0]) {
        struct definition definition = {demangle_parameters(strings, symbol),
                                        .linkage = CCT_DEVICE_CODE};
        kernel.function = namesakes_add(
            run, (struct named_function){demangle(strings, symbol), .definition = definition});
        table_add(&run->known.kernels.table, &kernel);
    }
    return kernel.function ? run->known.functions.at[kernel.function].label : kernel.symbol;
}

void namesakes_rename_kernel(struct run *run, const char *label, const char *name)
{
    struct known_names *known = &run->known;
    struct named_function *kernel =
        &known->functions.at[namesakes_find(run, label, true) - known->functions.at];
    kernel->name = name;
    kernel->distinctions = 0;
    known->has_namesakes = known->has_new_namesakes = known->has_renamed_kernels = true;
}

bool namesakes_settle(struct run *run)
{
    struct known_names *known = &run->known;
    bool has_changed = false;
    for (uint32_t i = 1; known->has_new_namesakes && i < known->functions.count; i++) {
        struct named_function *function = &known->functions.at[i];
        struct function_label label =
            label_of(make_label(&run->strings, function), is_kernel(function), i);
        if (label.label == function->label)
            continue;
        function->label = label.label;
        table_add(&known->labels.table, &label);
        has_changed = true;
    }
    known->has_new_namesakes = false;
    return has_changed;
}

const struct named_function *namesakes_find(const struct run *run, const char *label,
                                            bool is_kernel)
{
    const struct known_names *known = &run->known;
    struct function_label key = label_of(label, is_kernel, 0);
    return &known->functions.at[known->labels.at[table_find(&known->labels.table, &key)].function];
}

const char *plain_name(const struct run *run, const char *label)
{
    if (!run->known.has_namesakes)
        return label;
    const char *name = namesakes_find(run, label, false)->name;
    name = name ? name : namesakes_find(run, label, true)->name;
    return name ? name : label;
}
