/*
 * Finds the DWARF entries around an address. We index units and functions ourselves: libdw's
 * lookup needs .debug_aranges, which clang leaves out, and reads a whole unit for each address.
 */
#include "lib/analysis/symbols/debug_info.h"

#include "lib/analysis/symbols/debug_definition.h"
#include "lib/analysis/symbols/debug_name.h"
#include "lib/analysis/symbols/unread_info.h"
#include "lib/analysis/util/construct_name.h"
#include "lib/analysis/util/demangle.h"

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
    int end = 0;
    for (Dwarf_CU *at = NULL; dwarf && !(end = dwarf_get_units(dwarf, at, &at, NULL, &type,
                                                               &unit.die, &unit.contents));) {
        if (dwarf_tag(&unit.die) == DW_TAG_invalid)
            info->unread = unread_by_error(strings);
        unit.lacks_contents = type == DW_UT_skeleton && !unit.contents.addr;
        if (type != DW_UT_skeleton || !unit.contents.addr)
            unit.contents = unit.die;
        if (type == DW_UT_compile || type == DW_UT_skeleton)
            add_spans(&info->unit_spans, &unit.die,
                      (struct span){.unit = table_add(&info->units.table, &unit)});
    }
    if (end < 0)
        info->unread = unread_by_error(strings);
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
    table_free(&info->defined.table);
}

/* Functions also lie inside others: lambdas, OpenMP regions, Fortran's contained procedures. */
static bool index_functions(struct spans *functions, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;
    bool whole = true;
    int end = depth == MAX_NESTING ? 1 : dwarf_child(parent, &die);
    for (; end == 0; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_subprogram)
            add_spans(functions, &die, (struct span){.die = die.addr});
        whole &= index_functions(functions, &die, depth + 1);
    }
    return whole && end > 0;
}

static const struct span *find_span(struct debug_info *info, struct debug_unit *unit,
                                    uint64_t address)
{
    if (!unit->functions.at) {
        if (LIST_INIT(unit->functions)) {
            if (!index_functions(&unit->functions, &unit->contents, 0))
                unit->unread = unread_by_error(info->strings);
            spans_sort(&unit->functions);
        }
        info->strings->failed |= unit->functions.table.failed;
    }
    return spans_find(&unit->functions, address);
}

static bool find_function(struct debug_info *info, struct debug_unit *unit, uint64_t address,
                          Dwarf_Die *function)
{
    const struct span *span = find_span(info, unit, address);
    return span && dwarf_die_addr_die(info->dwarf, span->die, function);
}

bool debug_info_function(struct debug_info *info, uint64_t address, Dwarf_Die *function)
{
    const struct span *span = spans_find(&info->unit_spans, address);
    return span && find_function(info, &info->units.at[span->unit], address, function);
}

const char *debug_info_unread(struct debug_info *info, uint64_t address)
{
    const struct span *span = spans_find(&info->unit_spans, address);
    if (!span)
        return info->unread;
    struct debug_unit *unit = &info->units.at[span->unit];
    if (unit->lacks_contents)
        return unread_in_skeleton(info->strings, &unit->die);
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_hasattr(&unit->die, DW_AT_stmt_list) &&
        dwarf_getsrclines(&unit->die, &lines, &count) != 0)
        return unread_by_error(info->strings);
    return unit->unread;
}

void debug_info_visit_sharers(struct debug_info *info, uint64_t address, bool in_every_unit,
                              function_visitor *visit, void *data)
{
    const struct span *last_unit = spans_find(&info->unit_spans, address);
    const struct span *first_unit =
        last_unit && in_every_unit ? spans_first_alike(&info->unit_spans, last_unit) : last_unit;
    for (const struct span *at = first_unit; at && at <= last_unit; at++) {
        struct debug_unit *unit = &info->units.at[at->unit];
        const struct span *last = find_span(info, unit, address);
        const struct span *span = last ? spans_first_alike(&unit->functions, last) : NULL;
        if (span == last && first_unit == last_unit)
            return;
        for (Dwarf_Die die; span && span <= last; span++) {
            if (dwarf_die_addr_die(info->dwarf, span->die, &die))
                visit(&die, data);
        }
    }
}

bool debug_info_has_mixed_lines(struct debug_info *info, uint64_t start, uint64_t end)
{
    const struct span *unit = spans_find(&info->unit_spans, start);
    Dwarf_Lines *lines;
    size_t count;
    if (!unit || dwarf_getsrclines(&info->units.at[unit->unit].die, &lines, &count) != 0)
        return false;
    unsigned sequences = 0;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(lines, i);
        Dwarf_Addr address;
        bool is_last;
        sequences += dwarf_lineendsequence(row, &is_last) == 0 && is_last &&
                     dwarf_lineaddr(row, &address) == 0 && address == end;
    }
    return sequences > 1;
}

static void index_defined(struct debug_info *info, Dwarf_Die *unit)
{
    Dwarf_Die die;
    for (int end = dwarf_child(unit, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) != DW_TAG_subprogram || dwarf_hasattr(&die, DW_AT_declaration))
            continue;
        const char *name = debug_symbol(&die);
        if (name && !is_mangled(name))
            table_add(&info->defined.table, &(const char *){pool_text(info->strings, name)});
    }
}

bool debug_info_defines(struct debug_info *info, const char *symbol)
{
    if (!info->defined.at && TABLE_INIT(info->defined, symbol)) {
        for (uint32_t i = 1; i < info->units.count; i++)
            index_defined(info, &info->units.at[i].contents);
    }
    info->strings->failed |= info->defined.table.failed;
    return table_find(&info->defined.table, &symbol) != 0;
}

uint64_t debug_info_code(Dwarf_Die *function)
{
    Dwarf_Addr base;
    Dwarf_Addr start;
    Dwarf_Addr end;
    return dwarf_ranges(function, 0, &base, &start, &end) > 0 && start > 1 ? start : 0;
}

const struct spans *debug_info_unit_functions(struct debug_info *info, uint64_t near)
{
    Dwarf_Die die;
    if (!debug_info_function(info, near, &die))
        return NULL;
    return &info->units.at[spans_find(&info->unit_spans, near)->unit].functions;
}

uint64_t debug_info_only_instance(struct debug_info *info, uint64_t near, Dwarf_Die *function)
{
    Dwarf_Die die;
    const struct spans *all = debug_info_unit_functions(info, near);
    if (!all)
        return 0;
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

static const char *name_of(struct debug_info *info, Dwarf_Die *die)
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

struct defined_function debug_info_describe(struct debug_info *info, Dwarf_Die *die)
{
    return (struct defined_function){name_of(info, die), debug_definition(info->strings, die)};
}

static struct source_frame frame_in(struct debug_info *info, Dwarf_Die *die)
{
    struct defined_function function = debug_info_describe(info, die);
    return (struct source_frame){function.name, .definition = function.definition};
}

static void place(struct debug_info *info, Dwarf_Die *unit, struct source_frame *frame,
                  const char *file, uint64_t line)
{
    if (!file || !line)
        return;
    frame->file = debug_source_path(info->strings, unit, file);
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

/* Of the rows that an address has, libdw gives the last. */
static Dwarf_Line *first_statement_at(Dwarf_Die *unit, uint64_t address)
{
    Dwarf_Lines *lines;
    size_t count;
    size_t low = 0;
    Dwarf_Addr at;
    if (dwarf_getsrclines(unit, &lines, &count) != 0)
        return NULL;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (dwarf_lineaddr(dwarf_onesrcline(lines, middle), &at) == 0 && at < address)
            low = middle + 1;
        else
            high = middle;
    }
    for (Dwarf_Line *row;
         (row = dwarf_onesrcline(lines, low)) && dwarf_lineaddr(row, &at) == 0 && at == address;
         low++) {
        bool is_statement;
        bool is_end;
        if (dwarf_linebeginstatement(row, &is_statement) == 0 && is_statement &&
            dwarf_lineendsequence(row, &is_end) == 0 && !is_end)
            return row;
    }
    return NULL;
}

static void place_at_row(struct debug_info *info, Dwarf_Die *unit, struct source_frame *frame,
                         Dwarf_Line *row)
{
    int line;
    if (row && dwarf_lineno(row, &line) == 0)
        place(info, unit, frame, dwarf_linesrc(row, NULL, NULL), (uint64_t)line);
}

/*
 * The start of an outlined function stands for its directive, whatever instruction lies there.
 * Clang declares the function on that line, and GCC gives it its first row.
 */
static bool place_at_directive(struct debug_info *info, Dwarf_Die *unit, struct source_frame *frame,
                               Dwarf_Die *function, uint64_t address)
{
    if (!frame->function || !outlined_suffix(frame->function) ||
        debug_info_code(function) != address)
        return false;
    place_at_row(info, unit, frame, first_statement_at(unit, address));
    int line;
    if (frame->file && dwarf_decl_line(function, &line) == 0 && line > 0)
        frame->line = (uint32_t)line;
    return true;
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
        *frame = frame_in(info, &scope);
        if (place_at_directive(info, &unit->die, frame, &scope, address))
            return 1;
        while (frame + 1 < frames + MAX_INLINE_DEPTH && find_inlined(&scope, address, 0, &scope)) {
            place_at_call(info, unit, &scope, frame);
            *++frame = frame_in(info, &scope);
        }
    }
    place_at_row(info, &unit->die, frame, dwarf_getsrc_die(&unit->die, address));
    return (uint32_t)(frame - frames) + 1;
}
