/*
 * GCC and lld leave each twin's symbol at the copy that they keep, and gold leaves each twin's
 * DWARF entry there. An alias has a symbol there too, but is the same function.
 */
#include "lib/analysis/symbols/twins.h"

#include "lib/analysis/run/namesakes.h"
#include "lib/analysis/util/construct_name.h"
#include "lib/analysis/util/demangle.h"

#include <ctype.h>
#include <string.h>

/* Libraries for Fortran define mpi_send_, mpi_send__ and MPI_SEND. */
static bool is_respelt(const char *a, const char *b)
{
    for (; *a && tolower((unsigned char)*a) == tolower((unsigned char)*b); a++)
        b++;
    return !a[strspn(a, "_")] && !b[strspn(b, "_")];
}

static void add_twin(struct twins *twins, struct string_pool *strings, struct twin twin)
{
    for (uint32_t i = 1; i < twins->count; i++) {
        const struct twin *known = &twins->at[i];
        /* A symbol and an entry spell one function's parameters and file differently. */
        bool is_same = known->function.name == twin.function.name
                           ? !known->die != !twin.die ||
                                 !definitions_differ(strings, &known->function.definition,
                                                     &twin.function.definition)
                           : !twin.die && !is_mangled(twin.symbol) &&
                                 is_respelt(known->function.name, twin.function.name);
        if (is_same)
            return;
    }
    table_add(&twins->table, &twin);
}

/* C has aliases. They are weak, or reserved, or not among the functions that DWARF defines. */
static bool is_alias(struct module_file *file, const struct span *symbol, bool has_entry)
{
    if (is_mangled(symbol->symbol) || outlined_suffix(symbol->symbol))
        return false;
    if (has_entry)
        return symbol_table_is_weak(&file->symbols, symbol) ||
               !debug_info_defines(&file->debug, symbol_stem(file->debug.strings, symbol->symbol));
    return symbol_table_is_weak(&file->symbols, symbol) || symbol->symbol[0] == '_';
}

static void add_symbols(struct twins *twins, struct module_file *file, const struct span *last,
                        bool has_entry)
{
    const struct span *first = spans_first_alike(&file->symbols.functions, last);
    struct string_pool *strings = file->symbols.strings;
    for (const struct span *symbol = first; first != last && symbol <= last; symbol++) {
        if (!is_alias(file, symbol, has_entry))
            add_twin(twins, strings,
                     (struct twin){symbol_table_function(&file->symbols, symbol),
                                   .symbol = symbol_stem(strings, symbol->symbol)});
    }
}

struct entry_search {
    struct twins *twins;
    struct debug_info *debug;
};

static void add_entry(Dwarf_Die *die, void *data)
{
    struct entry_search *search = data;
    struct defined_function function = debug_info_describe(search->debug, die);
    if (function.name)
        add_twin(search->twins, search->debug->strings, (struct twin){function, .die = die->addr});
}

bool twins_find(struct twins *twins, struct module_file *file, uint64_t offset)
{
    *twins = (struct twins){0};
    Dwarf_Die die;
    bool has_entry = debug_info_function(&file->debug, offset - file->debug_bias, &die);
    /* A function's cold part has only the symbol of the twin that was kept. */
    uint64_t start = has_entry ? debug_info_code(&die) : 0;
    const struct span *symbol =
        spans_find(&file->symbols.functions, start ? start + file->debug_bias : offset);
    bool is_ready = LIST_INIT(*twins);
    /* Hundreds of units may claim one template's instance, and reading them all is slow. */
    if (is_ready && has_entry)
        debug_info_visit_sharers(&file->debug, offset - file->debug_bias,
                                 !symbol || !symbol_may_have_copies(symbol->symbol), add_entry,
                                 &(struct entry_search){twins, &file->debug});
    twins->has_mixed_lines = twins->count > 2;
    if (is_ready && !twins->has_mixed_lines)
        table_restart(&twins->table);
    if (is_ready && symbol)
        add_symbols(twins, file, symbol, has_entry);
    /* lld drops the addresses of the other twins' entries, but keeps their lines. */
    if (twins->count > 2 && symbol && !twins->has_mixed_lines)
        twins->has_mixed_lines = debug_info_has_mixed_lines(
            &file->debug, symbol->start - file->debug_bias, symbol->end - file->debug_bias);
    file->symbols.strings->failed |= twins->table.failed;
    return twins->count > 2;
}

/* The first name in the alphabet that follows `after`, which may be NULL. */
static const char *next_name(const struct twins *twins, const char *after)
{
    const char *next = NULL;
    for (uint32_t i = 1; i < twins->count; i++) {
        const char *name = twins->at[i].function.name;
        if ((!after || strcmp(name, after) > 0) && (!next || strcmp(name, next) < 0))
            next = name;
    }
    return next;
}

const char *twins_name(const struct twins *twins, struct string_pool *strings)
{
    const char *first = next_name(twins, NULL);
    const char *second = next_name(twins, first);
    if (!second)
        return first;
    if (!next_name(twins, second))
        return pool_format(strings, "%s or %s", first, second);
    return pool_format(strings, "%s or %s or %u more", first, second, twins->count - 1 - 2);
}
