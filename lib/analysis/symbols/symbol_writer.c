/* Modules keep the run's numbers, so frames are stored as they are. */
#include "lib/analysis/symbols/symbol_writer.h"

#include "lib/analysis/symbols/symbol_reader.h"
#include "lib/common/directory/listing.h"

#include <string.h>

bool carrier_init(struct carrier *carrier)
{
    *carrier = (struct carrier){0};
    return LIST_INIT(carrier->members) && LIST_INIT(carrier->strings) &&
           TABLE_INIT(carrier->known_strings, text) && LIST_INIT(carrier->properties) &&
           LIST_INIT(carrier->modules) && LIST_INIT(carrier->symbols) && LIST_INIT(carrier->calls);
}

void carrier_free(struct carrier *carrier)
{
    table_free(&carrier->members.table);
    table_free(&carrier->strings.table);
    table_free(&carrier->known_strings.table);
    table_free(&carrier->properties.table);
    table_free(&carrier->modules.table);
    table_free(&carrier->symbols.table);
    table_free(&carrier->calls.table);
}

/* `text` is known by its address, and may be NULL. */
static cct_string string_of(struct carrier *carrier, const char *text)
{
    if (!text || !text[0])
        return 0;
    __typeof__(*carrier->known_strings.at) wanted = {text, carrier->strings.count};
    uint32_t index = table_add(&carrier->known_strings.table, &wanted);
    if (carrier->known_strings.at[index].string == wanted.string) {
        do
            table_add(&carrier->strings.table, text);
        while (*text++);
    }
    return carrier->known_strings.at[index].string;
}

static void add_property(struct carrier *carrier, const char *key, const char *value)
{
    table_add(&carrier->properties.table,
              &(struct cct_property){string_of(carrier, key), string_of(carrier, value)});
}

static bool is_wanted(const struct carrier *carrier, cct_frame frame, bool is_carried)
{
    return !carrier->only_new || (!is_carried && cct_frame_has_module(frame));
}

static void add_symbols(struct carrier *carrier, const struct known_names *known)
{
    for (uint32_t i = 1; i < known->frames.count; i++) {
        const struct resolved_frame *resolved = &known->frames.at[i];
        if (resolved->provisional || !is_wanted(carrier, resolved->frame, resolved->is_carried))
            continue;
        for (uint32_t j = 0; j < resolved->count; j++) {
            const struct source_frame *source = &known->sources.at[resolved->first + j];
            table_add(&carrier->symbols.table,
                      &(struct cct_symbol){resolved->frame, string_of(carrier, source->function),
                                           string_of(carrier, source->file), source->line,
                                           resolved->named});
        }
    }
}

static bool is_provisional(const struct known_names *known, cct_frame frame)
{
    return known->frames.at[table_find(&known->frames.table, &frame)].provisional;
}

static void add_calls(struct carrier *carrier, const struct known_names *known)
{
    for (uint32_t i = 1; i < known->calls.count; i++) {
        const struct resolved_call *call = &known->calls.at[i];
        if (is_provisional(known, call->caller) ||
            !is_wanted(carrier, call->caller, call->is_carried))
            continue;
        /* A call with nothing in between takes the empty record 0 once. */
        for (uint32_t j = 0; j == 0 || j < call->count; j++) {
            const struct tail_caller *between =
                &known->tail_callers.at[call->count ? call->first + j : 0];
            table_add(&carrier->calls.table,
                      &(struct cct_call){call->caller, call->callee.frame, between->jump,
                                         string_of(carrier, call->callee.api),
                                         string_of(carrier, between->function),
                                         string_of(carrier, between->module), 0});
        }
    }
}

static bool lend(struct cct_profile *profile, enum cct_table table, const struct table *records)
{
    profile->tables[table] = records->records;
    profile->counts[table] = records->count;
    return !records->failed;
}

bool carrier_fill(struct carrier *carrier, const struct run *run, struct cct_profile *profile)
{
    add_property(carrier, "writer", PACKAGE_STRING);
    if (run->idle_ranks && run->idle_ranks[0])
        add_property(carrier, IDLE_PROPERTY, run->idle_ranks);
    for (uint32_t i = 1; i < run->skipped.count; i++)
        add_property(carrier, SKIPPED_PROPERTY, run->skipped.at[i].text);
    for (uint32_t i = 1; i < run->modules.count; i++) {
        const struct run_module *module = &run->modules.at[i];
        table_add(&carrier->modules.table,
                  &(struct cct_module){string_of(carrier, module->path),
                                       string_of(carrier, module->build_id), module->file_size,
                                       module->modified_ns});
    }
    add_symbols(carrier, &run->known);
    add_calls(carrier, &run->known);
    memset(profile, 0, sizeof *profile);
    profile->header.rank = CCT_NO_RANK;
    profile->header.finished = 1;
    return !carrier->known_strings.table.failed &&
           lend(profile, CCT_STRINGS, &carrier->strings.table) &&
           lend(profile, CCT_PROPERTIES, &carrier->properties.table) &&
           lend(profile, CCT_MODULES, &carrier->modules.table) &&
           lend(profile, CCT_SYMBOLS, &carrier->symbols.table) &&
           lend(profile, CCT_CALLS, &carrier->calls.table) &&
           lend(profile, CCT_MEMBERS, &carrier->members.table);
}
