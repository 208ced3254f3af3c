/* Modules keep the run's numbers, so frames are stored as they are. */
#include "lib/analysis/symbols/symbol_writer.h"

#include "lib/analysis/symbols/symbol_reader.h"
#include "lib/common/directory/listing.h"

#include <string.h>

bool symbol_writer_init(struct symbol_writer *writer)
{
    *writer = (struct symbol_writer){0};
    return LIST_INIT(writer->members) && LIST_INIT(writer->strings) &&
           TABLE_INIT(writer->known_strings, text) && LIST_INIT(writer->properties) &&
           LIST_INIT(writer->modules) && LIST_INIT(writer->symbols) && LIST_INIT(writer->calls) &&
           LIST_INIT(writer->annotations);
}

void symbol_writer_free(struct symbol_writer *writer)
{
    table_free(&writer->members.table);
    table_free(&writer->strings.table);
    table_free(&writer->known_strings.table);
    table_free(&writer->properties.table);
    table_free(&writer->modules.table);
    table_free(&writer->symbols.table);
    table_free(&writer->calls.table);
    table_free(&writer->annotations.table);
}

/* `text` is known by its address, and may be NULL. */
static cct_string string_of(struct symbol_writer *writer, const char *text)
{
    if (!text || !text[0])
        return 0;
    __typeof__(*writer->known_strings.at) wanted = {text, writer->strings.count};
    uint32_t index = table_add(&writer->known_strings.table, &wanted);
    if (writer->known_strings.at[index].string == wanted.string) {
        do
            table_add(&writer->strings.table, text);
        while (*text++);
    }
    return writer->known_strings.at[index].string;
}

static void add_property(struct symbol_writer *writer, const char *key, const char *value)
{
    table_add(&writer->properties.table,
              &(struct cct_property){string_of(writer, key), string_of(writer, value)});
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
        table_add(&writer->annotations.table,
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
    add_property(writer, "writer", PACKAGE_STRING);
    if (run->idle_ranks && run->idle_ranks[0])
        add_property(writer, IDLE_PROPERTY, run->idle_ranks);
    for (uint32_t i = 1; i < run->skipped.count; i++)
        add_property(writer, SKIPPED_PROPERTY, run->skipped.at[i].text);
    for (uint32_t i = 1; i < run->modules.count; i++) {
        const struct run_module *module = &run->modules.at[i];
        table_add(&writer->modules.table,
                  &(struct cct_module){string_of(writer, module->path),
                                       string_of(writer, module->build_id), module->file_size,
                                       module->modified_ns});
    }
    add_symbols(writer, &run->known);
    add_calls(writer, &run->known);
    memset(profile, 0, sizeof *profile);
    profile->header.rank = CCT_NO_RANK;
    profile->header.finished = 1;
    return !writer->known_strings.table.failed &&
           lend(profile, CCT_STRINGS, &writer->strings.table) &&
           lend(profile, CCT_PROPERTIES, &writer->properties.table) &&
           lend(profile, CCT_MODULES, &writer->modules.table) &&
           lend(profile, CCT_SYMBOLS, &writer->symbols.table) &&
           lend(profile, CCT_CALLS, &writer->calls.table) &&
           lend(profile, CCT_ANNOTATIONS, &writer->annotations.table) &&
           lend(profile, CCT_MEMBERS, &writer->members.table);
}
