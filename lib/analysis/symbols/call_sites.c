/* Reads a function's call sites on first use, in DWARF 5's form or GNU's earlier one. */
#include "lib/analysis/symbols/call_sites.h"

#include "lib/analysis/symbols/debug_name.h"
#include "lib/analysis/symbols/twins.h"

#include <dwarf.h>
#include <string.h>

bool call_sites_open(struct call_sites *calls, struct symbols *symbols)
{
    *calls = (struct call_sites){.symbols = symbols};
    return TABLE_INIT(calls->sites, frame) && TABLE_INIT(calls->functions, die);
}

bool call_sites_close(struct call_sites *calls)
{
    bool whole = !calls->sites.table.failed && !calls->functions.table.failed;
    table_free(&calls->sites.table);
    table_free(&calls->functions.table);
    return whole;
}

static bool read_address(Dwarf_Die *die, unsigned name, Dwarf_Addr *address)
{
    Dwarf_Attribute attribute;
    return dwarf_formaddr(dwarf_attr(die, name, &attribute), address) == 0;
}

/* `base` is the frame of the DWARF's address 0. */
static void add_site(struct call_sites *calls, Dwarf_Die *die, cct_frame base)
{
    Dwarf_Addr address;
    if (read_address(die, DW_AT_call_return_pc, &address) ||
        read_address(die, DW_AT_low_pc, &address))
        address--;
    else if (!read_address(die, DW_AT_call_pc, &address))
        return;
    struct call_site site = {
        .frame = cct_make_frame(cct_frame_module(base), base + address),
        .is_tail =
            debug_has_flag(die, DW_AT_call_tail_call) || debug_has_flag(die, DW_AT_GNU_tail_call),
    };
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if ((dwarf_attr(die, DW_AT_call_origin, &attribute) ||
         dwarf_attr(die, DW_AT_abstract_origin, &attribute)) &&
        dwarf_formref_die(&attribute, &origin) && dwarf_tag(&origin) == DW_TAG_subprogram)
        site.origin = origin;
    table_add(&calls->sites.table, &site);
}

static void add_sites(struct call_sites *calls, Dwarf_Die *scope, cct_frame base, int depth)
{
    Dwarf_Die die;
    if (depth == MAX_NESTING || dwarf_child(scope, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);
        if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
            add_site(calls, &die, base);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
            add_sites(calls, &die, base, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

static bool find_function(struct call_sites *calls, cct_frame frame, Dwarf_Die *function)
{
    struct module_file *file = symbols_file(calls->symbols, frame);
    return file &&
           debug_info_function(&file->debug, cct_frame_offset(frame) - file->debug_bias, function);
}

struct function_calls call_sites_around(struct call_sites *calls, cct_frame frame)
{
    Dwarf_Die die;
    if (!find_function(calls, frame, &die))
        return (struct function_calls){0};
    struct function_calls function = {.die = die.addr, .first = calls->sites.count};
    uint32_t known = table_find(&calls->functions.table, &function);
    if (known)
        return calls->functions.at[known];
    uint64_t bias = symbols_file(calls->symbols, frame)->debug_bias;
    add_sites(calls, &die, cct_make_frame(cct_frame_module(frame), bias), 0);
    function.end = calls->sites.count;
    function.lists_all_tail_calls = dwarf_hasattr(&die, DW_AT_call_all_calls) ||
                                    dwarf_hasattr(&die, DW_AT_call_all_tail_calls) ||
                                    dwarf_hasattr(&die, DW_AT_GNU_all_call_sites) ||
                                    dwarf_hasattr(&die, DW_AT_GNU_all_tail_call_sites);
    table_add(&calls->functions.table, &function);
    return function;
}

uint32_t call_sites_find(struct call_sites *calls, cct_frame frame)
{
    call_sites_around(calls, frame);
    return table_find(&calls->sites.table, &frame);
}

const char *call_sites_symbol(struct call_sites *calls, uint32_t site)
{
    Dwarf_Die *origin = &calls->sites.at[site].origin;
    return origin->addr ? debug_symbol(origin) : NULL;
}

/* Another file's static function may have the same symbol. */
static cct_frame find_external(struct call_sites *calls, uint32_t site, cct_frame beside)
{
    const char *symbol = call_sites_symbol(calls, site);
    if (!symbol || !debug_has_flag(&calls->sites.at[site].origin, DW_AT_external))
        return 0;
    cct_frame frame = symbols_find(calls->symbols, beside, symbol);
    Dwarf_Die die;
    return find_function(calls, frame, &die) && !debug_has_flag(&die, DW_AT_external) ? 0 : frame;
}

static bool is_called(const struct twin *twin, Dwarf_Die *origin, const char *name)
{
    if (twin->symbol && debug_linkage_name(origin))
        return strcmp(twin->symbol, debug_linkage_name(origin)) == 0;
    return twin->die == origin->addr || twin->function.name == name;
}

static bool calls_twin_at(struct call_sites *calls, struct call_site *site, cct_frame frame)
{
    struct module_file *file = symbols_file(calls->symbols, frame);
    struct twins twins = {0};
    bool found = false;
    if (file && twins_find(&twins, file, cct_frame_offset(frame))) {
        const char *name =
            debug_info_describe(&symbols_file(calls->symbols, site->frame)->debug, &site->origin)
                .name;
        for (uint32_t i = 1; !found && i < twins.count; i++)
            found = is_called(&twins.at[i], &site->origin, name);
    }
    table_free(&twins.table);
    return found;
}

/* GCC leaves a static function that it has folded an entry without code, and a symbol at its
 * twin's.
 */
static cct_frame find_twin(struct call_sites *calls, struct call_site *site)
{
    struct module_file *file = symbols_file(calls->symbols, site->frame);
    const struct spans *symbols = &file->symbols.functions;
    const struct spans *near =
        debug_info_unit_functions(&file->debug, cct_frame_offset(site->frame) - file->debug_bias);
    for (uint32_t i = 1; near && i < near->count; i++) {
        const struct span *symbol = spans_find(symbols, near->at[i].start + file->debug_bias);
        if (!symbol || spans_first_alike(symbols, symbol) == symbol)
            continue;
        cct_frame frame = cct_make_frame(cct_frame_module(site->frame), symbol->start);
        if (calls_twin_at(calls, site, frame))
            return frame;
    }
    return 0;
}

static cct_frame find_in_own_module(struct call_sites *calls, uint32_t index)
{
    struct call_site *site = &calls->sites.at[index];
    uint32_t module = cct_frame_module(site->frame);
    struct module_file *file = symbols_file(calls->symbols, site->frame);
    uint64_t address = debug_info_code(&site->origin);
    cct_frame external = address ? 0 : find_external(calls, index, site->frame);
    if (!address && !external)
        address = debug_info_only_instance(
            &file->debug, cct_frame_offset(site->frame) - file->debug_bias, &site->origin);
    if (!address && !debug_has_flag(&site->origin, DW_AT_external))
        return find_twin(calls, site);
    return address ? cct_make_frame(module, address + file->debug_bias) : external;
}

cct_frame call_sites_target(struct call_sites *calls, uint32_t site, cct_frame callee)
{
    struct call_site *call = &calls->sites.at[site];
    if (call->origin.addr && !call->is_located) {
        call->target = find_in_own_module(calls, site);
        call->is_located = true;
    }
    return call->target ? call->target : find_external(calls, site, callee);
}

struct defined_function call_sites_twin(struct call_sites *calls, uint32_t site, cct_frame callee)
{
    struct call_site *call = &calls->sites.at[site];
    if (!call->origin.addr || !callee || !symbols_resolve(calls->symbols, callee).twins ||
        !calls_twin_at(calls, call, callee))
        return (struct defined_function){0};
    return debug_info_describe(&symbols_file(calls->symbols, call->frame)->debug, &call->origin);
}
