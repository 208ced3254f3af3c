/* Adds what a profile has stored of Python: its lines, its packages and its notebook's cells. */
#include "lib/analysis/merge/merge.h"

#include "cct/format/python_files.h"
#include "cct/read/context_hash.h"

#include <string.h>

/* An installed file is named from its package down, and any other as its context's hash has it. */
static const char *module_of(const struct run *run, const char *file)
{
    const char *part = cct_python_library_part(file);
    for (uint32_t i = 1; !part && i < run->packages.count; i++) {
        const char *package = run->packages.at[i].text;
        size_t length = strlen(package);
        if (strncmp(file, package, length) == 0 && file[length] == '/')
            part = file + (basename(package) - package);
    }
    return part ? part : cct_python_file_identity(file);
}

bool merge_location(struct merge *merge, uint32_t index)
{
    struct run *run = merge->run;
    const struct cct_location *stored = &merge->profile->locations[index];
    const char *function = merge->profile->strings + stored->function;
    const char *file = merge->profile->strings + stored->file;
    struct run_location location = {pool_text(&run->strings, function[0] ? function : "<unnamed>"),
                                    pool_text(&run->strings, file),
                                    cct_location_identity(function, file, stored->line),
                                    stored->line, pool_text(&run->strings, module_of(run, file))};
    uint32_t id = table_add(&run->locations.table, &location);
    return table_add(&merge->locations.table, &id);
}

void merge_python_property(struct merge *merge, uint32_t index)
{
    struct run *run = merge->run;
    const char *key = merge->profile->strings + merge->profile->properties[index].key;
    const char *value = merge->profile->strings + merge->profile->properties[index].value;
    size_t prefix = strlen(CCT_PYTHON_SOURCE);
    if (strcmp(key, CCT_PYTHON_PACKAGE) == 0)
        table_add(&run->packages.table, &(struct run_text){pool_raw(&run->strings, value)});
    else if (strncmp(key, CCT_PYTHON_SOURCE, prefix) == 0)
        table_add(&run->sources.table, &(struct run_source){pool_text(&run->strings, key + prefix),
                                                            pool_raw(&run->strings, value)});
}
