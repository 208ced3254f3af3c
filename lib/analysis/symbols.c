/* Caches what the modules' files say, and names what they cannot. */
#include "lib/analysis/symbols.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool symbols_open(struct symbols *symbols, struct run *run)
{
    *symbols =
        (struct symbols){.run = run, .files = calloc(run->modules.count, sizeof *symbols->files)};
    return symbols->files && TABLE_INIT(symbols->resolved, frame) && LIST_INIT(symbols->frames);
}

bool symbols_close(struct symbols *symbols)
{
    bool whole = !symbols->resolved.table.failed && !symbols->frames.table.failed;
    for (uint32_t i = 0; symbols->files && i < symbols->run->modules.count; i++)
        module_file_close(&symbols->files[i]);
    free(symbols->files);
    table_free(&symbols->resolved.table);
    table_free(&symbols->frames.table);
    return whole;
}

static bool has_stem(const char *symbol, const char *stem, size_t length)
{
    return strncmp(symbol, stem, length) == 0 && (!symbol[length] || symbol[length] == '.');
}

/*
 * GCC numbers the symbol of a contained procedure, as in "step.0". The number says nothing to a
 * reader, but without debug information only it tells the procedure from a namesake.
 */
static const char *without_number(struct names *names, const struct spans *all, const char *name)
{
    size_t stem = strcspn(name, ".");
    const char *number = name + stem + 1;
    if (stem == 0 || !name[stem] || !number[0] || number[strspn(number, "0123456789")])
        return name;
    for (uint32_t i = 1; i < all->count; i++) {
        const char *other = all->at[i].symbol;
        if (has_stem(other, name, stem) && !has_stem(other, name, strlen(name)))
            return name;
    }
    return names_format(names, "%.*s", (int)stem, name);
}

struct resolved_frame symbols_resolve(struct symbols *symbols, cct_frame frame)
{
    struct resolved_frame resolved = {.frame = frame, .count = 1};
    uint32_t known = table_find(&symbols->resolved.table, &resolved);
    if (known)
        return symbols->resolved.at[known];

    struct run *run = symbols->run;
    uint32_t module = cct_frame_module(frame);
    struct source_frame frames[MAX_INLINE_DEPTH];
    frames[0] = (struct source_frame){0};
    if (module != CCT_NO_MODULE) {
        struct module_file *file = &symbols->files[module];
        if (!file->session)
            module_file_open(file, run, &run->modules.at[module]);
        resolved.count = module_file_frames(file, cct_frame_offset(frame), frames);
        if (frames[0].function)
            frames[0].function = without_number(&run->names, &file->symbols, frames[0].function);
        resolved.module = names_text(&run->names, basename(run->modules.at[module].path));
    }
    resolved.named = frames[0].function != NULL;
    resolved.first = symbols->frames.count;
    for (uint32_t i = 0; i < resolved.count; i++) {
        if (!frames[i].function)
            frames[i].function = names_format(&run->names, "%s+0x%" PRIx64,
                                              resolved.module ? resolved.module : "<no module>",
                                              cct_frame_offset(frame));
        if (!table_add(&symbols->frames.table, &frames[i]))
            return (struct resolved_frame){0};
    }
    table_add(&symbols->resolved.table, &resolved);
    return resolved;
}
