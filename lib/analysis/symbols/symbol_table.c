/* Linkers keep each object's local symbols together, after a symbol that names its source file. */
#include "lib/analysis/symbols/symbol_table.h"

#include "cct/base/words.h"
#include "lib/analysis/util/construct_name.h"
#include "lib/analysis/util/demangle.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define LTO_PRIVATE ".lto_priv."

static void add_symbol(struct symbol_table *table, uint32_t index)
{
    GElf_Sym symbol;
    GElf_Addr start;
    GElf_Word section;
    const char *name =
        dwfl_module_getsym_info(table->module, (int)index, &symbol, &start, &section, NULL, NULL);
    if (name && GELF_ST_TYPE(symbol.st_info) == STT_FILE)
        table_add(&table->files.table, &(struct span){index, UINT64_MAX, .symbol = name});
    if (!name || !name[0] || section == SHN_UNDEF || symbol.st_size == 0 ||
        GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
        return;
    /* A symbol names only the bytes that it covers, so a stripped function never takes its
     * neighbour's name. Of several names for one function, the shortest is usually the public one.
     */
    struct span span = {start, start + symbol.st_size, UINT32_MAX - (uint32_t)strlen(name), index,
                        .symbol = name};
    table_add(&table->functions.table, &span);
}

bool symbol_table_open(struct symbol_table *table, Dwfl_Module *module, struct string_pool *strings)
{
    *table = (struct symbol_table){.module = module, .strings = strings};
    if (!LIST_INIT(table->functions) || !LIST_INIT(table->files))
        return false;
    int count = module ? dwfl_module_getsymtab(module) : 0;
    for (int i = 1; i < count; i++)
        add_symbol(table, (uint32_t)i);
    spans_sort(&table->functions);
    return !table->functions.table.failed && !table->files.table.failed;
}

void symbol_table_close(struct symbol_table *table)
{
    table_free(&table->functions.table);
    table_free(&table->files.table);
}

const char *symbol_stem(struct string_pool *strings, const char *symbol)
{
    static const char *const suffixes[] = {"@",           ".cold",     ".part.", ".isra.",
                                           ".constprop.", LTO_PRIVATE, ".llvm.", ".localalias"};
    /* Rust's older symbols have two dots for ::, so a suffix can only follow their hash. */
    const char *hash = rust_hash(symbol);
    const char *from = hash ? hash : symbol;
    size_t length = strlen(from);
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        const char *suffix = memmem(from, length, suffixes[i], strlen(suffixes[i]));
        length = suffix ? (size_t)(suffix - from) : length;
    }
    return pool_format(strings, "%.*s", (int)(from + length - symbol), symbol);
}

static GElf_Sym entry_of(const struct symbol_table *table, const struct span *symbol)
{
    GElf_Sym entry = {0};
    GElf_Addr address;
    dwfl_module_getsym_info(table->module, (int)symbol->index, &entry, &address, NULL, NULL, NULL);
    return entry;
}

bool symbol_table_is_weak(const struct symbol_table *table, const struct span *symbol)
{
    return GELF_ST_BIND(entry_of(table, symbol).st_info) == STB_WEAK;
}

/* NULL for an external symbol. Linkers make hidden ones local, under no file or the wrong one. */
static const struct span *file_of(const struct symbol_table *table, const struct span *symbol)
{
    GElf_Sym entry = entry_of(table, symbol);
    const struct span *file = spans_find(&table->files, symbol->index);
    bool is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL &&
                    GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT;
    return is_local && file && file->symbol[0] ? file : NULL;
}

bool symbol_may_have_copies(const char *symbol)
{
    if (!is_mangled(symbol) || strstr(symbol, "_GLOBAL__N"))
        return false;
    /* An L follows the namespaces of a static function, each of which has its length in front. */
    const char *at = symbol + strlen("_Z") + (symbol[strlen("_Z")] == 'N');
    for (char *name; isdigit((unsigned char)*at);) {
        size_t length = strtoul(at, &name, 10);
        at = name + strnlen(name, length);
    }
    return *at != 'L';
}

/* The parts and clones of an external function are local symbols too. */
static bool is_part_of_external(const struct symbol_table *table, const char *stem,
                                const struct span *file)
{
    if (is_mangled(stem))
        return symbol_may_have_copies(stem);
    bool has_whole = false;
    for (uint32_t i = 1; i < table->functions.count; i++) {
        const struct span *whole = &table->functions.at[i];
        if (strcmp(whole->symbol, stem) != 0)
            continue;
        if (file_of(table, whole) == file)
            return false;
        has_whole |= !file_of(table, whole);
    }
    return has_whole;
}

/* The symbols name no directories, so the second util.c is util.c#2. */
static const char *file_name(const struct symbol_table *table, const struct span *file)
{
    unsigned number = 1;
    for (const struct span *earlier = table->files.at + 1; earlier < file; earlier++)
        number += earlier->symbol[0] == file->symbol[0] && !strcmp(earlier->symbol, file->symbol);
    return number > 1 ? pool_format(table->strings, "%s#%u", file->symbol, number)
                      : pool_text(table->strings, file->symbol);
}

/* What tells a local function from its namesakes; NULL for an external one. */
static const char *origin_of(const struct symbol_table *table, const struct span *symbol,
                             const char *stem)
{
    /* The older symbols of a function's closures differ only in their hashes. */
    if (is_rust_symbol(stem))
        return rust_hash(stem) ? pool_format(table->strings, "%.9s", rust_hash(stem)) : NULL;
    const char *suffix = symbol->symbol + strnlen(symbol->symbol, strlen(stem));
    /* Under link-time optimization there are no files, and GCC numbers the namesakes. */
    const char *number = strstr(suffix, LTO_PRIVATE);
    if (number) {
        number += strlen(LTO_PRIVATE);
        return pool_format(table->strings, "#%.*s", (int)strspn(number, CCT_DIGITS), number);
    }
    const struct span *file = file_of(table, symbol);
    if (!file || (suffix[0] && is_part_of_external(table, stem, file)))
        return NULL;
    return file_name(table, file);
}

struct defined_function symbol_table_function(const struct symbol_table *table,
                                              const struct span *symbol)
{
    const char *stem = symbol_stem(table->strings, symbol->symbol);
    /* A construct has its host's parameters. */
    const char *suffix = cct_starts_with(stem, "_Z") ? outlined_suffix(stem) : NULL;
    if (suffix)
        return (struct defined_function){
            demangle(table->strings, stem),
            {.signature = pool_format(table->strings, "%.*s", (int)(suffix - stem), stem)}};
    /* The demangler names any other part that was outlined after its host. */
    if (cct_starts_with(stem, "_Z") && strchr(stem, '.') && !is_rust_symbol(stem))
        return (struct defined_function){.name = demangle(table->strings, stem)};
    const char *origin = origin_of(table, symbol, stem);
    return (struct defined_function){demangle(table->strings, stem),
                                     {is_mangled(stem) ? stem : pool_raw(table->strings, ""),
                                      origin, 0, origin ? CCT_LOCAL : CCT_EXTERNAL}};
}
