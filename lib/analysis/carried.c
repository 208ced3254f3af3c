/* Fills the run's known names, so that no binary is opened for them. */
#include "lib/analysis/carried.h"

#include "lib/analysis/merge.h"

#include <string.h>

static const char *text_or_null(const struct merge *merge, cct_string string)
{
    return string ? names_text(&merge->run->names, merge->profile->strings + string) : NULL;
}

static const char *module_name(const struct merge *merge, cct_frame frame)
{
    uint32_t module = cct_frame_module(frame);
    if (module == CCT_NO_MODULE || module >= CCT_FIRST_MARKER)
        return NULL;
    return names_text(&merge->run->names, basename(merge->run->modules.at[module].path));
}

/* Records of one frame follow one another, and so do those of one call. */
static void load_symbols(const struct merge *merge)
{
    struct known_names *known = &merge->run->known;
    const struct cct_symbol *symbols = merge->profile->symbols;
    for (uint32_t first = 1, end; first < merge->profile->counts[CCT_SYMBOLS]; first = end) {
        cct_frame frame = merge_frame(merge, symbols[first].frame);
        struct resolved_frame resolved = {frame, module_name(merge, frame), known->sources.count,
                                          0,     symbols[first].named != 0, false};
        for (end = first; end < merge->profile->counts[CCT_SYMBOLS] &&
                          symbols[end].frame == symbols[first].frame;
             end++) {
            struct source_frame source = {text_or_null(merge, symbols[end].function),
                                          text_or_null(merge, symbols[end].file),
                                          symbols[end].line};
            resolved.count +=
                resolved.count < CCT_MAX_INLINED && table_add(&known->sources.table, &source);
        }
        table_add(&known->frames.table, &resolved);
    }
}

static bool is_same_call(const struct cct_call *a, const struct cct_call *b)
{
    return a->caller == b->caller && a->callee == b->callee && a->api == b->api;
}

static void load_calls(const struct merge *merge)
{
    struct known_names *known = &merge->run->known;
    const struct cct_call *calls = merge->profile->calls;
    for (uint32_t first = 1, end; first < merge->profile->counts[CCT_CALLS]; first = end) {
        struct resolved_call resolved = {
            merge_frame(merge, calls[first].caller),
            {merge_frame(merge, calls[first].callee), text_or_null(merge, calls[first].api)},
            known->tail_callers.count,
            0};
        for (end = first;
             end < merge->profile->counts[CCT_CALLS] && is_same_call(&calls[end], &calls[first]);
             end++) {
            struct tail_caller between = {text_or_null(merge, calls[end].function),
                                          text_or_null(merge, calls[end].module),
                                          merge_frame(merge, calls[end].jump)};
            resolved.count += between.function && resolved.count < CCT_MAX_TAIL_CALLS &&
                              table_add(&known->tail_callers.table, &between);
        }
        table_add(&known->calls.table, &resolved);
    }
}

static void load_skipped(struct run *run, const struct cct_profile *carrier)
{
    for (uint32_t i = 1; i < carrier->counts[CCT_PROPERTIES]; i++) {
        const struct cct_property *property = &carrier->properties[i];
        if (strcmp(carrier->strings + property->key, SKIPPED_PROPERTY) == 0)
            table_add(
                &run->carried_skips.table,
                &(struct run_text){names_text(&run->names, carrier->strings + property->value)});
    }
}

void carried_load(struct run *run, struct cct_place member)
{
    if (member.offset == 0 || run->carrier == names_raw(&run->names, member.path))
        return;
    run->carrier = names_raw(&run->names, member.path);
    struct cct_profile carrier;
    struct cct_error error;
    struct merge merge;
    merge_begin(&merge, run, &carrier);
    if (cct_profile_read(&carrier, (struct cct_place){member.path, 0}, &error) &&
        merge_catch_up(&merge, &error)) {
        load_symbols(&merge);
        load_calls(&merge);
        load_skipped(run, &carrier);
    }
    merge_end(&merge);
    cct_profile_free(&carrier);
}

/* A path may hold the separator too. */
static bool names_one_of(struct run *run, const char *file_and_cause, const struct names *files)
{
    for (const char *end = file_and_cause; (end = strstr(end, ": ")); end++) {
        const char *path =
            names_format(&run->names, "%.*s", (int)(end - file_and_cause), file_and_cause);
        if (names_find(files, basename(path)))
            return true;
    }
    return false;
}

void carried_add_skips(struct run *run)
{
    struct names read = {0};
    for (uint32_t i = 1; run->carried_skips.count > 1 && i < run->process_list.count; i++) {
        if (run->process_list.at[i].place.offset == 0)
            names_text(&read, basename(run->process_list.at[i].place.path));
    }
    for (uint32_t i = 1; i < run->carried_skips.count; i++) {
        if (!names_one_of(run, run->carried_skips.at[i].text, &read))
            run_skip(run, run->carried_skips.at[i].text);
    }
    names_free(&read);
}
