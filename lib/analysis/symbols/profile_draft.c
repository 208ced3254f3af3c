/* Every table is a list, and a string is stored once for each address that it has. */
#include "lib/analysis/symbols/profile_draft.h"

#include <string.h>

bool draft_init(struct profile_draft *draft)
{
    *draft = (struct profile_draft){0};
    for (uint32_t table = 0; table < CCT_SUM_TABLES_END; table++) {
        uint32_t size = cct_packed_record_size(table);
        if (size && !table_init(&draft->tables[table], size, 0))
            return false;
    }
    return TABLE_INIT(draft->known_strings, text);
}

void draft_free(struct profile_draft *draft)
{
    for (uint32_t table = 0; table < CCT_SUM_TABLES_END; table++)
        table_free(&draft->tables[table]);
    table_free(&draft->known_strings.table);
}

cct_string draft_string(struct profile_draft *draft, const char *text)
{
    if (!text || !text[0])
        return 0;
    __typeof__(*draft->known_strings.at) wanted = {text, draft->tables[CCT_STRINGS].count};
    uint32_t index = table_add(&draft->known_strings.table, &wanted);
    if (draft->known_strings.at[index].string == wanted.string) {
        do
            draft_add(draft, CCT_STRINGS, text);
        while (*text++);
    }
    return draft->known_strings.at[index].string;
}

void draft_add_property(struct profile_draft *draft, const char *key, const char *value)
{
    struct cct_property property = {.key = draft_string(draft, key)};
    property.value = draft_string(draft, value);
    draft_add(draft, CCT_PROPERTIES, &property);
}

void draft_add_modules(struct profile_draft *draft, const struct run *run)
{
    for (uint32_t i = 1; i < run->modules.count; i++) {
        const struct run_module *module = &run->modules.at[i];
        draft_add(draft, CCT_MODULES,
                  &(struct cct_module){draft_string(draft, module->path),
                                       draft_string(draft, module->build_id), module->file_size,
                                       module->modified_ns});
    }
}

bool draft_lend(const struct profile_draft *draft, struct cct_profile *profile)
{
    bool failed = draft->known_strings.table.failed;
    memset(profile, 0, sizeof *profile);
    profile->header.rank = CCT_NO_RANK;
    profile->header.finished = 1;
    for (uint32_t table = 0; table < CCT_SUM_TABLES_END; table++)
        failed |= draft->tables[table].failed;
    for (uint32_t table = 0; table < CCT_TABLE_COUNT; table++) {
        profile->tables[table] = draft->tables[table].records;
        profile->counts[table] = draft->tables[table].count;
    }
    return !failed;
}
