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
    /* Its frames with unread debug information are left out. */
    bool is_read_again;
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

/* A merged profile reads the same on every machine, unless the user says where to look. */
static bool may_look_further(const struct merge *merge)
{
    return !merge->run->options.is_own && !merge->run->known.are_passed_on &&
           (merge->profile->counts[CCT_MEMBERS] <= 1 || getenv(ENV_SEARCH_PATH));
}

/* A binary that ran stripped may have got its debug file since. */
static void find_superseded(const struct merge *merge, struct coverage *modules)
{
    const struct cct_profile *profile = merge->profile;
    if (!may_look_further(merge))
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

/* One file's names while they are loaded. */
struct loading {
    const struct merge *merge;
    struct coverage *modules;
    TABLE_OF(struct {
        uint32_t kind;
        uint32_t subject;
        uint32_t record;
    })
    annotations;
};

/* The empty record 0 if there is none. */
static const struct cct_annotation *annotation_of(const struct loading *loading,
                                                  enum cct_annotation_kind kind, uint32_t subject)
{
    uint32_t index = table_find(&loading->annotations.table, (uint32_t[]){kind, subject});
    return &loading->merge->profile->annotations[loading->annotations.at[index].record];
}

/* Its name is the annotation's text. */
static struct defined_function annotated(const struct loading *loading,
                                         enum cct_annotation_kind kind, uint32_t subject)
{
    const struct merge *merge = loading->merge;
    const struct cct_annotation *stored = annotation_of(loading, kind, subject);
    const char *signature =
        stored->linkage == CCT_UNKNOWN_LINKAGE && !stored->signature
            ? NULL
            : pool_text(&merge->run->strings, merge->profile->strings + stored->signature);
    return (struct defined_function){
        text_or_null(merge, stored->text),
        {signature, text_or_null(merge, stored->file), stored->line, stored->linkage}};
}

static bool is_superseded(const struct loading *loading, cct_frame frame)
{
    return cct_frame_has_module(frame) && loading->modules[cct_frame_module(frame)].is_superseded;
}

/* What could not be read then may be readable now: with a newer libdw, or a file put back. */
static bool is_read_again(const struct loading *loading, uint32_t symbol)
{
    const struct merge *merge = loading->merge;
    cct_frame frame = merge->profile->symbols[symbol].frame;
    if (!annotation_of(loading, CCT_SYMBOL_UNREAD, symbol)->text || !cct_frame_has_module(frame) ||
        !may_look_further(merge))
        return false;
    uint32_t module = cct_frame_module(frame);
    loading->modules[module].is_read_again =
        detail_now(merge->run, merge->modules.at[module]) == DEBUG_INFORMATION;
    return loading->modules[module].is_read_again;
}

static void load_frame(const struct loading *loading, uint32_t first, uint32_t end)
{
    const struct merge *merge = loading->merge;
    const struct cct_symbol *symbols = merge->profile->symbols;
    struct known_names *known = &merge->run->known;
    cct_frame frame = merge_frame(merge, symbols[first].frame);
    if (table_find(&known->frames.table, &frame))
        return;
    struct resolved_frame resolved = {frame,
                                      module_name(merge, frame),
                                      known->sources.count,
                                      .named = symbols[first].named != 0,
                                      .is_stored = true,
                                      .twins = annotated(loading, CCT_SYMBOL_TWINS, first).name,
                                      .unread = annotated(loading, CCT_SYMBOL_UNREAD, first).name};
    for (uint32_t i = first; i < end && i - first < CCT_MAX_INLINED; i++) {
        struct source_frame source = {
            text_or_null(merge, symbols[i].function), text_or_null(merge, symbols[i].file),
            symbols[i].line, .definition = annotated(loading, CCT_SYMBOL_DEFINITION, i).definition};
        resolved.count += table_add(&known->sources.table, &source) != 0;
    }
    table_add(&known->frames.table, &resolved);
}

/* Records of one frame follow one another, and so do those of one call. */
static void load_symbols(const struct loading *loading)
{
    const struct cct_symbol *symbols = loading->merge->profile->symbols;
    uint32_t count = loading->merge->profile->counts[CCT_SYMBOLS];
    for (uint32_t first = 1, end = 1; first < count; first = end) {
        while (end < count && symbols[end].frame == symbols[first].frame)
            end++;
        if (!is_superseded(loading, symbols[first].frame) && !is_read_again(loading, first))
            load_frame(loading, first, end);
    }
}

static bool is_same_call(const struct cct_call *a, const struct cct_call *b)
{
    return a->caller == b->caller && a->callee == b->callee && a->api == b->api;
}

static void load_call(const struct loading *loading, uint32_t first, uint32_t end)
{
    const struct merge *merge = loading->merge;
    const struct cct_call *calls = merge->profile->calls;
    struct known_names *known = &merge->run->known;
    struct resolved_call resolved = {
        merge_frame(merge, calls[first].caller),
        {merge_frame(merge, calls[first].callee), text_or_null(merge, calls[first].api)},
        known->tail_callers.count,
        .is_stored = true,
        .twin = annotated(loading, CCT_CALL_TWIN, first)};
    if (table_find(&known->calls.table, &resolved))
        return;
    for (uint32_t i = first; i < end; i++) {
        struct tail_caller between = {text_or_null(merge, calls[i].function),
                                      text_or_null(merge, calls[i].module),
                                      merge_frame(merge, calls[i].jump),
                                      annotated(loading, CCT_CALL_DEFINITION, i).definition};
        resolved.count += between.function && resolved.count < CCT_MAX_TAIL_CALLS &&
                          table_add(&known->tail_callers.table, &between);
    }
    table_add(&known->calls.table, &resolved);
}

/* A call is found out anew where its caller is. */
static bool keeps_call(const struct loading *loading, cct_frame caller)
{
    cct_frame frame = merge_frame(loading->merge, caller);
    if (cct_frame_has_module(caller) && loading->modules[cct_frame_module(caller)].is_read_again)
        return table_find(&loading->merge->run->known.frames.table, &frame) != 0;
    return !is_superseded(loading, caller);
}

static void load_calls(const struct loading *loading)
{
    const struct cct_call *calls = loading->merge->profile->calls;
    uint32_t count = loading->merge->profile->counts[CCT_CALLS];
    for (uint32_t first = 1, end = 1; first < count; first = end) {
        while (end < count && is_same_call(&calls[end], &calls[first]))
            end++;
        if (keeps_call(loading, calls[first].caller))
            load_call(loading, first, end);
    }
}

static bool load_names(const struct merge *merge, struct cct_error *error)
{
    const struct cct_profile *profile = merge->profile;
    struct loading loading = {
        merge, .modules = calloc(profile->counts[CCT_MODULES], sizeof *loading.modules)};
    bool ready = loading.modules && TABLE_INIT(loading.annotations, subject);
    for (uint32_t i = 1; ready && i < profile->counts[CCT_ANNOTATIONS]; i++) {
        const struct cct_annotation *stored = &profile->annotations[i];
        ready =
            table_add(&loading.annotations.table, (uint32_t[]){stored->kind, stored->subject, i});
    }
    if (ready) {
        find_superseded(merge, loading.modules);
        load_symbols(&loading);
        load_calls(&loading);
    }
    table_free(&loading.annotations.table);
    free(loading.modules);
    return ready || cct_fail(error, "out of memory");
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
