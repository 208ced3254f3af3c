/* Joins configurations to functions only when a profile is read, so either may have come first. */
#include "lib/analysis/run/kernels.h"

#include "lib/analysis/util/demangle.h"

#include <stdlib.h>

#define SEVERAL_MODULES (-2)

/* The module of the functions with one name and context, and unless `any_key`, with one key. */
struct function_module {
    cct_string name;
    uint32_t context_id;
    uint64_t key;
    uint32_t any_key;
    int64_t module_id;
};

struct function_modules {
    TABLE_OF(struct function_module);
};

static void add_module(struct function_modules *modules, struct function_module entry)
{
    uint32_t index = table_add(&modules->table, &entry);
    if (index && modules->at[index].module_id != entry.module_id)
        modules->at[index].module_id = SEVERAL_MODULES;
}

static int64_t find_module(const struct function_modules *modules, struct function_module entry)
{
    uint32_t index = table_find(&modules->table, &entry);
    return index ? modules->at[index].module_id : NO_MODULE_ID;
}

static bool has_namesake(const struct function_modules *modules, cct_string name,
                         uint32_t context_id)
{
    return find_module(modules, (struct function_module){name, context_id, .any_key = 1}) ==
           SEVERAL_MODULES;
}

static void merge_function(struct run *run, const struct cct_profile *profile,
                           const struct function_modules *modules,
                           const struct cct_function *stored)
{
    struct run_function function = {demangle(&run->strings, profile->strings + stored->name),
                                    stored->module_id,
                                    stored->context_id,
                                    stored->index,
                                    stored->id,
                                    false};
    uint32_t index = table_add(&run->functions.table, &function);
    run->functions.at[index].has_namesake |=
        has_namesake(modules, stored->name, stored->context_id);
}

void configuration_combine(struct run_configuration *total, const struct run_configuration *part)
{
    combine_into(&total->launches, CCT_SUM, part->launches);
    combine_into(&total->timed, CCT_SUM, part->timed);
    combine_into(&total->ns, CCT_SUM, part->ns);
    combine_into(&total->min_ns, CCT_MIN, part->min_ns);
    combine_into(&total->max_ns, CCT_MAX, part->max_ns);
}

static void merge_configuration(struct run *run, const struct cct_profile *profile,
                                const struct function_modules *modules,
                                const struct cct_configuration *stored)
{
    const struct cct_configuration_key *key = &stored->key;
    int64_t module_id =
        has_namesake(modules, key->kernel, key->context_id)
            ? find_module(modules, (struct function_module){key->kernel, key->context_id,
                                                            .key = key->function_key})
            : NO_MODULE_ID;
    struct run_configuration part = {demangle(&run->strings, profile->strings + key->kernel),
                                     module_id == SEVERAL_MODULES ? NO_MODULE_ID : module_id,
                                     key->shape,
                                     stored->launches,
                                     stored->timed,
                                     stored->ns,
                                     stored->min_ns,
                                     stored->max_ns};
    uint32_t index = table_find(&run->configurations.table, &part);
    if (index)
        configuration_combine(&run->configurations.at[index], &part);
    else
        table_add(&run->configurations.table, &part);
}

void kernels_merge(struct run *run, const struct cct_profile *profile)
{
    struct function_modules modules;
    bool ready = TABLE_INIT(modules, any_key);
    for (uint32_t i = 1; ready && i < profile->counts[CCT_FUNCTIONS]; i++) {
        const struct cct_function *stored = &profile->functions[i];
        add_module(&modules, (struct function_module){stored->name, stored->context_id, 0, 1,
                                                      stored->module_id});
        add_module(&modules, (struct function_module){stored->name, stored->context_id, stored->key,
                                                      0, stored->module_id});
    }
    for (uint32_t i = 1; ready && i < profile->counts[CCT_FUNCTIONS]; i++)
        merge_function(run, profile, &modules, &profile->functions[i]);
    for (uint32_t i = 1; ready && i < profile->counts[CCT_CONFIGURATIONS]; i++)
        merge_configuration(run, profile, &modules, &profile->configurations[i]);
    run->functions.table.failed |= !ready || modules.table.failed;
    table_free(&modules.table);
}

/* Both kinds of record begin with their name, and only equal names need to be together. */
static uintptr_t name_of(const void *record)
{
    return (uintptr_t)((const char *const *)record)[0];
}

static int compare_functions(const void *left, const void *right)
{
    const struct run_function *a = left;
    const struct run_function *b = right;
    if (a->name != b->name)
        return COMPARE(name_of(a), name_of(b));
    return a->module_id != b->module_id ? COMPARE(a->module_id, b->module_id)
                                        : COMPARE(a->id, b->id);
}

static int compare_configurations(const void *left, const void *right)
{
    const struct run_configuration *a = left;
    const struct run_configuration *b = right;
    if (a->kernel != b->kernel)
        return COMPARE(name_of(a), name_of(b));
    if (a->module_id != b->module_id)
        return COMPARE(a->module_id, b->module_id);
    return a->launches != b->launches ? COMPARE(b->launches, a->launches) : COMPARE(b->ns, a->ns);
}

void kernels_sort(struct run *run)
{
    qsort(run->functions.at + 1, run->functions.count - 1, sizeof *run->functions.at,
          compare_functions);
    qsort(run->configurations.at + 1, run->configurations.count - 1, sizeof *run->configurations.at,
          compare_configurations);
}

/* The first record whose name is at `address` or above. */
static uint32_t lower_bound(const struct table *table, uintptr_t address)
{
    uint32_t low = 1;
    for (uint32_t high = table->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (name_of((const char *)table->records + middle * table->record_size) < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct kernel_details kernels_find(const struct run *run, const char *kernel)
{
    uintptr_t address = (uintptr_t)kernel;
    uint32_t configuration = lower_bound(&run->configurations.table, address);
    uint32_t function = lower_bound(&run->functions.table, address);
    return (struct kernel_details){
        run->configurations.at + configuration,
        lower_bound(&run->configurations.table, address + 1) - configuration,
        run->functions.at + function,
        lower_bound(&run->functions.table, address + 1) - function,
    };
}
