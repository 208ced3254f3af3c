/* Caches what the modules' files say, and names what they cannot. */
#include "lib/analysis/symbols/symbols.h"

#include "cct/base/hash.h"
#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/symbols/generated_frames.h"
#include "lib/analysis/symbols/stored_names.h"
#include "lib/analysis/symbols/twins.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool symbols_open(struct symbols *symbols, struct run *run)
{
    *symbols = (struct symbols){.run = run};
    return LIST_INIT(symbols->files) && TABLE_INIT(symbols->starts, module);
}

bool symbols_close(struct symbols *symbols)
{
    bool whole = !symbols->starts.table.failed && !symbols->files.table.failed;
    for (uint32_t i = 1; i < symbols->files.count; i++) {
        if (symbols->files.at[i])
            module_file_close(symbols->files.at[i]);
        free(symbols->files.at[i]);
    }
    table_free(&symbols->files.table);
    table_free(&symbols->starts.table);
    return whole;
}

struct module_file *symbols_file(struct symbols *symbols, cct_frame frame)
{
    if (cct_frame_kind(frame) != CCT_FRAME_NATIVE)
        return NULL;
    uint32_t module = cct_frame_module(frame);
    while (symbols->files.count <= module) {
        if (!table_add(&symbols->files.table, &(struct module_file *){NULL}))
            return NULL;
    }
    struct module_file **file = &symbols->files.at[module];
    if (!*file && (*file = malloc(sizeof **file)))
        module_file_open(*file, symbols->run, &symbols->run->modules.at[module]);
    symbols->files.table.failed |= !*file;
    return *file;
}

static void index_starts(struct symbols *symbols, uint32_t module, const struct spans *all)
{
    table_add(&symbols->starts.table, &(struct symbol_start){.module = module});
    for (uint32_t i = 1; i < all->count; i++) {
        struct symbol_start start = {cct_hash_string(0, all->at[i].symbol), module,
                                     cct_make_frame(module, all->at[i].start)};
        uint32_t known = table_add(&symbols->starts.table, &start);
        if (symbols->starts.at[known].frame != start.frame)
            symbols->starts.at[known].frame = 0;
    }
}

cct_frame symbols_find(struct symbols *symbols, cct_frame beside, const char *symbol)
{
    const struct module_file *file = symbols_file(symbols, beside);
    uint32_t module = cct_frame_module(beside);
    struct symbol_start key = {.module = module};
    if (file && !table_find(&symbols->starts.table, &key))
        index_starts(symbols, module, &file->symbols.functions);
    key.hash = cct_hash_string(0, symbol);
    return symbols->starts.at[table_find(&symbols->starts.table, &key)].frame;
}

static bool has_stem(const char *symbol, const char *stem, size_t length)
{
    return strncmp(symbol, stem, length) == 0 && (!symbol[length] || symbol[length] == '.');
}

/*
 * GCC numbers the symbol of a contained procedure, as in "step.0". The number says nothing to a
 * reader, but without debug information only it tells the procedure from a namesake.
 */
static const char *without_number(struct string_pool *strings, const struct spans *all,
                                  const char *name)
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
    return pool_format(strings, "%.*s", (int)stem, name);
}

/* The frames stay those of the twin whose entry has the code, which any of the symbols may name. */
static void note_twins(struct module_file *file, struct resolved_frame *resolved,
                       struct source_frame *outermost)
{
    uint64_t offset = cct_frame_offset(resolved->frame);
    struct twins twins;
    Dwarf_Die die;
    if (twins_find(&twins, file, offset))
        resolved->twins = twins_name(&twins, file->symbols.strings);
    if (resolved->twins && debug_info_function(&file->debug, offset - file->debug_bias, &die))
        outermost->function = debug_info_describe(&file->debug, &die).name;
    if (twins.has_mixed_lines) {
        *outermost =
            (struct source_frame){resolved->twins, .definition.file = outermost->definition.file};
        resolved->count = 1;
    }
    table_free(&twins.table);
}

static struct resolved_frame resolve_in_file(struct symbols *symbols, cct_frame frame)
{
    struct resolved_frame resolved = {.frame = frame, .count = 1};
    struct run *run = symbols->run;
    struct source_frame frames[MAX_INLINE_DEPTH];
    frames[0] = (struct source_frame){0};
    struct module_file *file = symbols_file(symbols, frame);
    if (file) {
        resolved.count = module_file_frames(file, cct_frame_offset(frame), frames);
        if (frames[0].function)
            frames[0].function =
                without_number(&run->strings, &file->symbols.functions, frames[0].function);
        note_twins(file, &resolved, frames);
        resolved.unread =
            file->unread
                ? file->unread
                : debug_info_unread(&file->debug, cct_frame_offset(frame) - file->debug_bias);
        resolved.provisional = file->problem != NULL;
        resolved.module = pool_text(&run->strings, basename(run_module_of(run, frame)->path));
    }
    resolved.named = frames[0].function != NULL;
    resolved.first = run->known.sources.count;
    for (uint32_t i = 0; i < resolved.count; i++) {
        if (!frames[i].function)
            frames[i].function = pool_format(&run->strings, "%s+0x%" PRIx64,
                                             resolved.module ? resolved.module : "<no module>",
                                             cct_frame_offset(frame));
        if (!table_add(&run->known.sources.table, &frames[i]))
            return (struct resolved_frame){0};
    }
    table_add(&symbols->run->known.frames.table, &resolved);
    return resolved;
}

/* A run that is followed may have gained names since it was opened. */
static uint32_t find_without_file(struct run *run, cct_frame frame, const char *problem)
{
    stored_names_refresh(run);
    uint32_t known = table_find(&run->known.frames.table, &frame);
    if (!known)
        run_warn(run, pool_format(&run->strings,
                                  "no names for %s: %s; put back the file that ran, or give its "
                                  "directory with --search-path",
                                  run_module_of(run, frame)->path, problem));
    return known;
}

struct resolved_frame symbols_resolve(struct symbols *symbols, cct_frame frame)
{
    struct run *run = symbols->run;
    uint32_t known = table_find(&run->known.frames.table, &frame);
    if (!known && is_generated_frame(run, frame))
        return generated_frame_resolve(run, frame);
    const struct module_file *file = known ? NULL : symbols_file(symbols, frame);
    if (file && file->problem)
        known = find_without_file(run, frame, file->problem);
    return known ? run->known.frames.at[known] : resolve_in_file(symbols, frame);
}

bool symbols_choose_twin(struct run *run, const struct resolved_frame *resolved,
                         const struct defined_function *called, struct source_frame *chosen)
{
    const struct source_frame *kept = &run->known.sources.at[resolved->first];
    if (called->name == kept->function && kept->file &&
        !definitions_differ(&run->strings, &called->definition, &kept->definition))
        return false;
    *chosen = (struct source_frame){called->name ? called->name : resolved->twins,
                                    .definition = called->definition};
    /* Only with debug information is anything left out. */
    if (kept->file || (kept->definition.file && !kept->definition.signature))
        run_warn(run, pool_format(&run->strings,
                                  "identical functions in %s share their code, so the lines and "
                                  "inlined calls in some are unknown; build it with -fno-ipa-icf, "
                                  "and link it without --icf",
                                  resolved->module ? resolved->module : "a module"));
    return true;
}

void symbols_warn_of_unread(struct run *run, const struct resolved_frame *resolved)
{
    const struct run_module *module = run_module_of(run, resolved->frame);
    struct unread_module unread = {module ? module->path : NULL};
    /* Every unit may lack its .dwo, so only a module's first cause is given. */
    uint32_t count = run->known.unread_modules.count;
    if (module && table_add(&run->known.unread_modules.table, &unread) == count)
        run_warn(run, pool_format(&run->strings,
                                  "inlined calls or lines are missing, since the debug information "
                                  "of %s cannot be read: %s",
                                  module->path, resolved->unread));
}
