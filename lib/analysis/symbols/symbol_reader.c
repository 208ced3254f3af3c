/* Fills the run's known names, so that no binary is opened for them. */
#include "lib/analysis/symbols/symbol_reader.h"

#include "lib/analysis/merge/merge.h"
#include "lib/analysis/symbols/module_file.h"
#include "lib/analysis/symbols/search_path.h"

#include <stdlib.h>
#include <string.h>

static const char *text_or_null(const struct merge *merge, cct_string string)
{
    return string ? pool_text(&merge->run->strings, merge->profile->strings + string) : NULL;
}

static const char *module_name(const struct merge *merge, cct_frame frame)
{
    const struct run_module *module = run_module_of(merge->run, frame);
    return module ? pool_text(&merge->run->strings, basename(module->path)) : NULL;
}

/* What one file says of one of its modules. */
struct coverage {
    bool has_symbols;
    bool has_lines;
    bool has_unnamed;
    bool is_superseded;
};

static enum file_detail detail_now(struct run *run, uint32_t module)
{
    __typeof__(*run->known.details.at) wanted = {module, ONLY_EXPORTS};
    uint32_t index = table_find(&run->known.details.table, &wanted);
    if (index)
        return run->known.details.at[index].detail;
    wanted.detail = module_file_detail(run, &run->modules.at[module]);
    table_add(&run->known.details.table, &wanted);
    return wanted.detail;
}

/*
 * A binary that ran stripped may have got its debug file since. A merged profile reads the same on
 * every machine, unless the user says where to look.
 */
static void find_superseded(const struct merge *merge, struct coverage *modules)
{
    const struct cct_profile *profile = merge->profile;
    if (merge->run->options.is_own ||
        (profile->counts[CCT_MEMBERS] > 1 && !getenv(ENV_SEARCH_PATH)))
        return;
    for (uint32_t i = 1; i < profile->counts[CCT_SYMBOLS]; i++) {
        const struct cct_symbol *symbol = &profile->symbols[i];
        if (!cct_frame_has_module(symbol->frame))
            continue;
        struct coverage *module = &modules[cct_frame_module(symbol->frame)];
        module->has_symbols = true;
        module->has_lines |= symbol->line != 0;
        module->has_unnamed |= !symbol->named;
    }
    for (uint32_t i = 1; i < profile->counts[CCT_MODULES]; i++) {
        if (modules[i].has_symbols && !modules[i].has_lines)
            modules[i].is_superseded = detail_now(merge->run, merge->modules.at[i]) >=
                                       (modules[i].has_unnamed ? SYMBOL_TABLE : DEBUG_INFORMATION);
    }
}

static bool is_superseded(const struct coverage *modules, cct_frame frame)
{
    return cct_frame_has_module(frame) && modules[cct_frame_module(frame)].is_superseded;
}

static void load_frame(const struct merge *merge, const struct cct_symbol *symbols, uint32_t count)
{
    struct known_names *known = &merge->run->known;
    cct_frame frame = merge_frame(merge, symbols->frame);
    if (table_find(&known->frames.table, &frame))
        return;
    struct resolved_frame resolved = {frame, module_name(merge, frame), known->sources.count,
                                      .named = symbols->named != 0, .is_stored = true};
    for (uint32_t i = 0; i < count && i < CCT_MAX_INLINED; i++) {
        struct source_frame source = {text_or_null(merge, symbols[i].function),
                                      text_or_null(merge, symbols[i].file), symbols[i].line};
        resolved.count += table_add(&known->sources.table, &source) != 0;
    }
    table_add(&known->frames.table, &resolved);
}

/* Records of one frame follow one another, and so do those of one call. */
static void load_symbols(const struct merge *merge, const struct coverage *modules)
{
    const struct cct_symbol *symbols = merge->profile->symbols;
    uint32_t count = merge->profile->counts[CCT_SYMBOLS];
    for (uint32_t first = 1, end = 1; first < count; first = end) {
        while (end < count && symbols[end].frame == symbols[first].frame)
            end++;
        if (!is_superseded(modules, symbols[first].frame))
            load_frame(merge, symbols + first, end - first);
    }
}

static bool is_same_call(const struct cct_call *a, const struct cct_call *b)
{
    return a->caller == b->caller && a->callee == b->callee && a->api == b->api;
}

static void load_call(const struct merge *merge, const struct cct_call *calls, uint32_t count)
{
    struct known_names *known = &merge->run->known;
    struct resolved_call resolved = {
        merge_frame(merge, calls->caller),
        {merge_frame(merge, calls->callee), text_or_null(merge, calls->api)},
        known->tail_callers.count,
        .is_stored = true};
    if (table_find(&known->calls.table, &resolved))
        return;
    for (uint32_t i = 0; i < count; i++) {
        struct tail_caller between = {text_or_null(merge, calls[i].function),
                                      text_or_null(merge, calls[i].module),
                                      merge_frame(merge, calls[i].jump)};
        resolved.count += between.function && resolved.count < CCT_MAX_TAIL_CALLS &&
                          table_add(&known->tail_callers.table, &between);
    }
    table_add(&known->calls.table, &resolved);
}

static void load_calls(const struct merge *merge, const struct coverage *modules)
{
    const struct cct_call *calls = merge->profile->calls;
    uint32_t count = merge->profile->counts[CCT_CALLS];
    for (uint32_t first = 1, end = 1; first < count; first = end) {
        while (end < count && is_same_call(&calls[end], &calls[first]))
            end++;
        if (!is_superseded(modules, calls[first].caller))
            load_call(merge, calls + first, end - first);
    }
}

static bool load_names(const struct merge *merge, struct cct_error *error)
{
    struct coverage *modules = calloc(merge->profile->counts[CCT_MODULES], sizeof *modules);
    if (!modules)
        return cct_fail(error, "out of memory");
    find_superseded(merge, modules);
    load_symbols(merge, modules);
    load_calls(merge, modules);
    free(modules);
    return true;
}

static void load_skipped(struct run *run, const struct cct_profile *profile)
{
    for (uint32_t i = 1; i < profile->counts[CCT_PROPERTIES]; i++) {
        const struct cct_property *property = &profile->properties[i];
        if (strcmp(profile->strings + property->key, SKIPPED_PROPERTY) == 0)
            table_add(
                &run->stored_skips.table,
                &(struct run_text){pool_text(&run->strings, profile->strings + property->value)});
    }
}

bool symbol_reader_load(struct run *run, const char *path, struct cct_error *error)
{
    struct cct_profile profile = {0};
    struct merge merge;
    merge_begin(&merge, run, &profile);
    bool loaded = cct_profile_read(&profile, (struct cct_place){path, 0}, error) &&
                  merge_catch_up(&merge, error) && load_names(&merge, error);
    if (loaded)
        load_skipped(run, &profile);
    merge_end(&merge);
    cct_profile_free(&profile);
    return loaded;
}
