/* Adds what a profile has stored of Python: its lines, its packages and its notebook's cells. */
#include "lib/analysis/merge/merge.h"

#include "cct/base/words.h"
#include "cct/format/python_files.h"
#include "cct/read/context_hash.h"

#include <limits.h>
#include <string.h>

/* Python's prompts, and IPython's %time and %timeit. */
static bool is_typed(const char *file)
{
    return cct_starts_with(file, "<stdin") || cct_starts_with(file, "<python-input-") ||
           cct_starts_with(file, "<timed ") || cct_starts_with(file, "<magic-timeit");
}

static enum code_origin origin_of(const struct run *run, const char *file)
{
    if (run_package_part(run, file))
        return CODE_INSTALLED;
    if (cct_python_library_part(file) || cct_starts_with(file, "<frozen "))
        return CODE_STANDARD;
    if (cct_is_python_cell(file) || is_typed(file))
        return CODE_OWN;
    return file[0] == '<' || strstr(file, "/torchinductor_") ? CODE_GENERATED : CODE_OWN;
}

static const char *module_of(const struct run *run, const char *file)
{
    const char *part = run_package_part(run, file);
    part = part ? part : cct_python_library_part(file);
    return part ? part : cct_python_file_identity(file);
}

/* Jupyter names a cell's file by a hash, and its user knows it by its number. */
static const char *shown_file(struct run *run, const char *file)
{
    file = pool_text(&run->strings, file);
    uint32_t cell = table_find(&run->cell_names.table, &file);
    return cell ? run->cell_names.at[cell].text : file;
}

/* A cell that a cell runs, as %%capture does, has the number of the next. */
static void name_cell(struct run *run, const char *file, const char *number)
{
    struct string_pool *strings = &run->strings;
    int length = (int)(basename(file) - file);
    char shown[PATH_MAX];
    snprintf(shown, sizeof shown, "%.*sIn[%s]", length, file, number);
    bool is_taken = pool_find(strings, shown) != NULL;
    table_add(&run->cell_names.table,
              &(struct run_source){pool_text(strings, file),
                                   pool_format(strings, "%s%s%s", shown, is_taken ? "-" : "",
                                               is_taken ? file + length : "")});
}

bool merge_location(struct merge *merge, uint32_t index)
{
    struct run *run = merge->run;
    const struct cct_location *stored = &merge->profile->locations[index];
    const char *function = merge->profile->strings + stored->function;
    const char *file = merge->profile->strings + stored->file;
    struct run_location location = {
        .function = pool_text(&run->strings, function[0] ? function : "<unnamed>"),
        .file = shown_file(run, file),
        .identity = cct_location_identity(function, file, stored->line),
        .line = stored->line};
    uint32_t id = table_find(&run->locations.table, &location);
    if (!id) {
        const char *dot = strrchr(location.function, '.');
        location.stored_function = pool_raw(&run->strings, function);
        location.stored_file = pool_raw(&run->strings, file);
        location.origin = origin_of(run, file);
        location.own_name = dot && dot[1] ? pool_raw(&run->strings, dot + 1) : location.function;
        location.module = pool_text(
            &run->strings, module_of(run, cct_is_python_cell(file) ? location.file : file));
        location.package =
            pool_format(&run->strings, "%.*s", (int)strcspn(location.module, "/"), location.module);
        id = table_add(&run->locations.table, &location);
    }
    return table_add(&merge->locations.table, &id);
}

bool is_python_property(const char *key)
{
    return strcmp(key, CCT_PYTHON_PACKAGE) == 0 || cct_starts_with(key, CCT_PYTHON_CELL) ||
           cct_starts_with(key, CCT_PYTHON_SOURCE);
}

void merge_python_property(struct merge *merge, uint32_t index)
{
    struct run *run = merge->run;
    const char *key = merge->profile->strings + merge->profile->properties[index].key;
    const char *value = merge->profile->strings + merge->profile->properties[index].value;
    if (!is_python_property(key))
        return;
    table_add(&run->python_properties.table,
              &(struct run_property){pool_raw(&run->strings, key), pool_raw(&run->strings, value)});
    if (strcmp(key, CCT_PYTHON_PACKAGE) == 0)
        table_add(&run->packages.table, &(struct run_text){pool_raw(&run->strings, value)});
    if (cct_starts_with(key, CCT_PYTHON_CELL))
        name_cell(run, key + strlen(CCT_PYTHON_CELL), value);
    if (cct_starts_with(key, CCT_PYTHON_SOURCE))
        table_add(&run->sources.table,
                  &(struct run_source){shown_file(run, key + strlen(CCT_PYTHON_SOURCE)),
                                       pool_raw(&run->strings, value)});
}
