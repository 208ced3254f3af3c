/* Modules keep the run's numbers, so frames are stored as they are. */
#include "lib/analysis/symbols/symbol_writer.h"

#include "lib/analysis/symbols/symbol_reader.h"
#include "lib/common/directory/listing.h"

bool symbol_writer_init(struct symbol_writer *writer)
{
    *writer = (struct symbol_writer){0};
    return draft_init(&writer->draft) && LIST_INIT(writer->symbols) && LIST_INIT(writer->calls);
}

void symbol_writer_free(struct symbol_writer *writer)
{
    draft_free(&writer->draft);
    table_free(&writer->symbols.table);
    table_free(&writer->calls.table);
}

static cct_string string_of(struct symbol_writer *writer, const char *text)
{
    return draft_string(&writer->draft, text);
}

static bool is_wanted(const struct symbol_writer *writer, cct_frame frame, bool is_stored)
{
    return !writer->only_new || (!is_stored && cct_frame_has_module(frame));
}

/* Adds nothing where there is nothing to say. */
static void annotate(struct symbol_writer *writer, enum cct_annotation_kind kind, uint32_t subject,
                     const char *text, struct definition definition)
{
    if (text || definition.signature || definition.file)
        draft_add(&writer->draft, CCT_ANNOTATIONS,
                  &(struct cct_annotation){kind, subject, string_of(writer, text),
                                           string_of(writer, definition.signature),
                                           string_of(writer, definition.file), definition.line,
                                           definition.linkage, 0});
}

static void add_symbols(struct symbol_writer *writer, const struct known_names *known)
{
    for (uint32_t i = 1; i < known->frames.count; i++) {
        const struct resolved_frame *resolved = &known->frames.at[i];
        if (resolved->provisional || !is_wanted(writer, resolved->frame, resolved->is_stored))
            continue;
        uint32_t first = writer->symbols.count;
        annotate(writer, CCT_SYMBOL_TWINS, first, resolved->twins, (struct definition){0});
        annotate(writer, CCT_SYMBOL_UNREAD, first, resolved->unread, (struct definition){0});
        for (uint32_t j = 0; j < resolved->count; j++) {
            const struct source_frame *source = &known->sources.at[resolved->first + j];
            annotate(writer, CCT_SYMBOL_DEFINITION, first + j, NULL, source->definition);
            table_add(&writer->symbols.table,
                      &(struct cct_symbol){resolved->frame, string_of(writer, source->function),
                                           string_of(writer, source->file), source->line,
                                           resolved->named});
        }
    }
}

static bool is_provisional(const struct known_names *known, cct_frame frame)
{
    return known->frames.at[table_find(&known->frames.table, &frame)].provisional;
}

static void add_calls(struct symbol_writer *writer, const struct known_names *known)
{
    for (uint32_t i = 1; i < known->calls.count; i++) {
        const struct resolved_call *call = &known->calls.at[i];
        if (is_provisional(known, call->caller) ||
            !is_wanted(writer, call->caller, call->is_stored))
            continue;
        annotate(writer, CCT_CALL_TWIN, writer->calls.count, call->twin.name,
                 call->twin.definition);
        /* A call with nothing in between takes the empty record 0 once. */
        for (uint32_t j = 0; j == 0 || j < call->count; j++) {
            const struct tail_caller *between =
                &known->tail_callers.at[call->count ? call->first + j : 0];
            annotate(writer, CCT_CALL_DEFINITION, writer->calls.count, NULL, between->definition);
            table_add(&writer->calls.table,
                      &(struct cct_call){call->caller, call->callee.frame, between->jump,
                                         string_of(writer, call->callee.api),
                                         string_of(writer, between->function),
                                         string_of(writer, between->module), 0});
        }
    }
}

static bool lend(struct cct_profile *profile, enum cct_table table, const struct table *records)
{
    profile->tables[table] = records->records;
    profile->counts[table] = records->count;
    return !records->failed;
}

bool symbol_writer_fill(struct symbol_writer *writer, const struct run *run,
                        struct cct_profile *profile)
{
    struct profile_draft *draft = &writer->draft;
    draft_add_property(draft, "writer", PACKAGE_STRING);
    if (run->idle_ranks && run->idle_ranks[0])
        draft_add_property(draft, IDLE_PROPERTY, run->idle_ranks);
    for (uint32_t i = 1; i < run->skipped.count; i++)
        draft_add_property(draft, SKIPPED_PROPERTY, run->skipped.at[i].text);
    draft_add_modules(draft, run);
    add_symbols(writer, &run->known);
    add_calls(writer, &run->known);
    return draft_lend(draft, profile) && lend(profile, CCT_SYMBOLS, &writer->symbols.table) &&
           lend(profile, CCT_CALLS, &writer->calls.table);
}
