/*
 * Finds the DWARF entries around an address. We index units and functions ourselves: libdw's
 * lookup needs .debug_aranges, which clang leaves out, and reads a whole unit for each address.
 */
#include "lib/analysis/symbols/debug_info.h"

#include "lib/analysis/symbols/debug_name.h"

#include <dwarf.h>

/* The linker leaves the entries of code that it discarded at address 0 or 1. */
static void add_spans(struct spans *spans, Dwarf_Die *die, struct span span)
{
    Dwarf_Addr base;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &span.start, &span.end)) > 0;) {
        if (span.start > 1 && span.start < span.end)
            table_add(&spans->table, &span);
    }
}

bool debug_info_open(struct debug_info *info, Dwarf *dwarf, struct string_pool *strings)
{
    *info = (struct debug_info){.dwarf = dwarf, .strings = strings};
    if (!LIST_INIT(info->units) || !LIST_INIT(info->unit_spans) ||
        !TABLE_INIT(info->function_names, die))
        return false;
    struct debug_unit unit = {0};
    uint8_t type;
    for (Dwarf_CU *at = NULL;
         dwarf && dwarf_get_units(dwarf, at, &at, NULL, &type, &unit.die, &unit.contents) == 0;) {
        if (type != DW_UT_skeleton || !unit.contents.addr)
            unit.contents = unit.die;
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_spans(&info->unit_spans, &unit.die,
                      (struct span){.unit = table_add(&info->units.table, &unit)});
    }
    spans_sort(&info->unit_spans);
    return !info->units.table.failed && !info->unit_spans.table.failed;
}

void debug_info_close(struct debug_info *info)
{
    for (uint32_t i = 1; i < info->units.count; i++)
        table_free(&info->units.at[i].functions.table);
    table_free(&info->units.table);
    table_free(&info->unit_spans.table);
    table_free(&info->function_names.table);
}

/* Functions also lie inside others: lambdas, OpenMP regions, Fortran's contained procedures. */
static void index_functions(struct spans *functions, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;
    if (depth == MAX_NESTING || dwarf_child(parent, &die) != 0)
        return;
    do {
        if (dwarf_tag(&die) == DW_TAG_subprogram)
            add_spans(functions, &die, (struct span){.die = die.addr});
        index_functions(functions, &die, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static bool find_function(struct debug_info *info, struct debug_unit *unit, uint64_t address,
                          Dwarf_Die *function)
{
    if (!unit->functions.at) {
        if (LIST_INIT(unit->functions)) {
            index_functions(&unit->functions, &unit->contents, 0);
            spans_sort(&unit->functions);
        }
        info->strings->failed |= unit->functions.table.failed;
    }
    const struct span *span = spans_find(&unit->functions, address);
    return span && dwarf_die_addr_die(info->dwarf, span->die, function);
}

bool debug_info_function(struct debug_info *info, uint64_t address, Dwarf_Die *function)
{
    const struct span *span = spans_find(&info->unit_spans, address);
    return span && find_function(info, &info->units.at[span->unit], address, function);
}

uint64_t debug_info_code(Dwarf_Die *function)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    return dwarf_ranges(function, 0, &base, &start, &end) > 0 && start > 1 ? start : 0;
}

uint64_t debug_info_only_instance(struct debug_info *info, uint64_t near, Dwarf_Die *function)
{
    Dwarf_Die die;
    if (!debug_info_function(info, near, &die))
        return 0;
    const struct spans *all = &info->units.at[spans_find(&info->unit_spans, near)->unit].functions;
    const void *declaration = debug_declaration(function).addr;
    const struct span *only = NULL;
    for (const struct span *span = all->at + 1; span < all->at + all->count; span++) {
        if (!dwarf_die_addr_die(info->dwarf, span->die, &die) ||
            debug_declaration(&die).addr != declaration)
            continue;
        if (only && only->die != span->die)
            return 0;
        only = span;
    }
    return only ? only->start : 0;
}

/* The next inlined call around `address` inside `scope`, through any blocks between them. */
static bool find_inlined(Dwarf_Die *scope, uint64_t address, int depth, Dwarf_Die *inlined)
{
    Dwarf_Die die;
    if (depth == MAX_NESTING || dwarf_child(scope, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
            *inlined = die;
            return true;
        }
        /* A block may have no addresses of its own. */
        if (tag == DW_TAG_lexical_block && find_inlined(&die, address, depth + 1, inlined))
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

const char *debug_info_name(struct debug_info *info, Dwarf_Die *die)
{
    Dwarf_Die declaration = debug_declaration(die);
    struct debug_name key = {declaration.addr, NULL};
    uint32_t known = table_find(&info->function_names.table, &key);
    if (known)
        return info->function_names.at[known].name;
    key.name = debug_function_name(info->strings, die);
    table_add(&info->function_names.table, &key);
    return key.name;
}

/* A relative path, as in `cc ../src/main.c`, starts where the compiler ran. */
static void place(struct debug_info *info, Dwarf_Die *unit, struct source_frame *frame,
                  const char *file, uint64_t line)
{
    if (!file || !line)
        return;
    Dwarf_Attribute attribute;
    const char *directory =
        file[0] == '/' ? NULL
                       : dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    frame->file = directory && directory[0] == '/'
                      ? pool_format(info->strings, "%s/%s", directory, file)
                      : pool_text(info->strings, file);
    frame->line = (uint32_t)line;
}

static void place_at_call(struct debug_info *info, struct debug_unit *unit, Dwarf_Die *inlined,
                          struct source_frame *caller)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file;
    Dwarf_Word line;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) == 0 &&
        dwarf_getsrcfiles(&unit->die, &files, NULL) == 0)
        place(info, &unit->die, caller, dwarf_filesrc(files, file, NULL, NULL), line);
}

uint32_t debug_info_frames(struct debug_info *info, uint64_t address,
                           struct source_frame frames[MAX_INLINE_DEPTH])
{
    struct source_frame *frame = frames;
    *frame = (struct source_frame){0};
    const struct span *span = spans_find(&info->unit_spans, address);
    if (!span)
        return 1;
    struct debug_unit *unit = &info->units.at[span->unit];
    Dwarf_Die scope;
    if (find_function(info, unit, address, &scope)) {
        frame->function = debug_info_name(info, &scope);
        while (frame + 1 < frames + MAX_INLINE_DEPTH && find_inlined(&scope, address, 0, &scope)) {
            place_at_call(info, unit, &scope, frame);
            *++frame = (struct source_frame){.function = debug_info_name(info, &scope)};
        }
    }
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line;
    if (row && dwarf_lineno(row, &line) == 0)
        place(info, &unit->die, frame, dwarf_linesrc(row, NULL, NULL), (uint64_t)line);
    return (uint32_t)(frame - frames) + 1;
}
