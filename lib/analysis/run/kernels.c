/* Joins configurations to functions only when a profile is read, so either may have come first. */
#include "lib/analysis/run/kernels.h"

#include "lib/analysis/run/namesakes.h"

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

static void merge_function(struct run *run, struct kernel_namer namer,
                           const struct function_modules *modules,
                           const struct cct_function *stored)
{
    struct run_function function = {namer.name(namer.data, stored->name),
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

void kernels_add_configuration(struct run *run, const struct run_configuration *part)
{
    uint32_t index = table_find(&run->configurations.table, part);
    if (index)
        configuration_combine(&run->configurations.at[index], part);
    else
        table_add(&run->configurations.table, part);
}

static void merge_configuration(struct run *run, struct kernel_namer namer,
                                const struct function_modules *modules,
                                const struct cct_configuration *stored)
{
    const struct cct_configuration_key *key = &stored->key;
    int64_t module_id =
        has_namesake(modules, key->kernel, key->context_id)
            ? find_module(modules, (struct function_module){key->kernel, key->context_id,
                                                            .key = key->function_key})
            : NO_MODULE_ID;
    struct run_configuration part = {namer.name(namer.data, key->kernel),
                                     module_id == SEVERAL_MODULES ? NO_MODULE_ID : module_id,
                                     key->shape,
                                     stored->launches,
                                     stored->timed,
                                     stored->ns,
                                     stored->min_ns,
                                     stored->max_ns};
    kernels_add_configuration(run, &part);
}

/* The histogram's record that has a kernel's first launch in one profile. */
struct first_launch {
    cct_string kernel;
    uint32_t record;
};

struct first_launches {
    TABLE_OF(struct first_launch);
};

static void find_first_launches(struct first_launches *firsts, const struct cct_profile *profile)
{
    for (uint32_t i = 1; i < profile->counts[CCT_DURATIONS]; i++) {
        const struct cct_durations *stored = &profile->durations[i];
        if (!stored->first_start_ns)
            continue;
        uint32_t index = table_add(&firsts->table, &(struct first_launch){stored->kernel, i});
        if (stored->first_start_ns < profile->durations[firsts->at[index].record].first_start_ns)
            firsts->at[index].record = i;
    }
}

void kernels_add_duration(struct run *run, struct run_duration part)
{
    if (part.launches <= 0)
        return;
    uint32_t index = table_add(&run->durations.table,
                               &(struct run_duration){part.kernel, part.bin, part.is_first, 0, 0});
    combine_into(&run->durations.at[index].launches, CCT_SUM, part.launches);
    combine_into(&run->durations.at[index].ns, CCT_SUM, part.ns);
}

static void merge_octave(struct run *run, struct kernel_namer namer,
                         const struct cct_durations *stored, bool has_first)
{
    const char *kernel = namer.name(namer.data, stored->kernel);
    uint32_t first_bin = cct_duration_bin((uint64_t)stored->first_ns);
    for (uint32_t step = 0; step < CCT_STEPS; step++) {
        uint32_t bin = stored->octave * CCT_STEPS + step;
        int64_t launches = stored->counts[step];
        int64_t firsts = has_first && bin == first_bin && launches > 0;
        kernels_add_duration(run,
                             (struct run_duration){kernel, bin, true, firsts, stored->first_ns});
        kernels_add_duration(run, (struct run_duration){kernel, bin, false, launches - firsts, 0});
    }
}

static void merge_durations(struct run *run, const struct cct_profile *profile,
                            struct kernel_namer namer)
{
    struct first_launches firsts;
    bool ready = TABLE_INIT(firsts, kernel);
    if (ready)
        find_first_launches(&firsts, profile);
    for (uint32_t i = 1; ready && i < profile->counts[CCT_DURATIONS]; i++) {
        uint32_t first = table_find(&firsts.table, &profile->durations[i].kernel);
        merge_octave(run, namer, &profile->durations[i], firsts.at[first].record == i);
    }
    run->durations.table.failed |= !ready || firsts.table.failed;
    table_free(&firsts.table);
}

void kernels_merge(struct run *run, const struct cct_profile *profile, struct kernel_namer namer)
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
        merge_function(run, namer, &modules, &profile->functions[i]);
    for (uint32_t i = 1; ready && i < profile->counts[CCT_CONFIGURATIONS]; i++)
        merge_configuration(run, namer, &modules, &profile->configurations[i]);
    run->functions.table.failed |= !ready || modules.table.failed;
    table_free(&modules.table);
    merge_durations(run, profile, namer);
}

/* Each kind of record begins with its name, and only equal names need to be together. */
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

static int compare_durations(const void *left, const void *right)
{
    const struct run_duration *a = left;
    const struct run_duration *b = right;
    return a->kernel != b->kernel ? COMPARE(name_of(a), name_of(b)) : COMPARE(a->bin, b->bin);
}

static void relabel(const struct run *run, const char **kernel)
{
    const char *label = namesakes_find(run, *kernel, true)->label;
    *kernel = label ? label : *kernel;
}

/* The first of a kernel's overloads was merged under the name that they share, and GCC's under
 * their numbers. */
static void relabel_kernels(struct run *run)
{
    for (uint32_t i = 1; i < run->leaves.count; i++)
        relabel(run, &run->leaves.at[i].kernel);
    table_reindex(&run->leaves.table);
    for (uint32_t i = 1; i < run->durations.count; i++)
        relabel(run, &run->durations.at[i].kernel);
    for (uint32_t i = 1; i < run->functions.count; i++)
        relabel(run, &run->functions.at[i].name);
    for (uint32_t i = 1; i < run->configurations.count; i++)
        relabel(run, &run->configurations.at[i].kernel);
}

void kernels_sort(struct run *run)
{
    if (namesakes_settle(run) || run->known.has_renamed_kernels)
        relabel_kernels(run);
    qsort(run->durations.at + 1, run->durations.count - 1, sizeof *run->durations.at,
          compare_durations);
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
    uint32_t duration = lower_bound(&run->durations.table, address);
    return (struct kernel_details){
        run->configurations.at + configuration,
        lower_bound(&run->configurations.table, address + 1) - configuration,
        run->functions.at + function,
        lower_bound(&run->functions.table, address + 1) - function,
        run->durations.at + duration,
        lower_bound(&run->durations.table, address + 1) - duration,
    };
}
