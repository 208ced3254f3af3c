/* Uses the linkage name where there is one; compilers omit it for local functions. */
#include "lib/analysis/symbols/debug_name.h"

#include "lib/analysis/util/construct_name.h"
#include "lib/analysis/util/demangle.h"

#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_REFERENCES = 8,
    MAX_HOSTS = 32,
    MAX_BLOCKS = 256,
};

Dwarf_Die debug_declaration(Dwarf_Die *die)
{
    Dwarf_Die declaration = *die;
    Dwarf_Attribute reference;
    for (int i = 0; i < MAX_REFERENCES; i++) {
        Dwarf_Die next;
        if ((!dwarf_attr(&declaration, DW_AT_abstract_origin, &reference) &&
             !dwarf_attr(&declaration, DW_AT_specification, &reference)) ||
            !dwarf_formref_die(&reference, &next))
            break;
        declaration = next;
    }
    return declaration;
}

static bool is_class(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : 0;
}

bool debug_has_flag(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    bool flag;
    return dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag) == 0 && flag;
}

/* All the lambdas of one macro have its line and column. Counts those that precede `lambda`. */
static unsigned count_twins(Dwarf_Die *scope, Dwarf_Die *lambda, int depth)
{
    unsigned count = 0;
    Dwarf_Die die;
    if (depth == MAX_BLOCKS || dwarf_child(scope, &die) != 0)
        return 0;
    do {
        if (dwarf_dieoffset(&die) >= dwarf_dieoffset(lambda))
            break;
        if (dwarf_tag(&die) == DW_TAG_lexical_block)
            count += count_twins(&die, lambda, depth + 1);
        else if (is_class(&die) && !dwarf_diename(&die))
            count += number_of(&die, DW_AT_decl_line) == number_of(lambda, DW_AT_decl_line) &&
                     number_of(&die, DW_AT_decl_column) == number_of(lambda, DW_AT_decl_column);
    } while (dwarf_siblingof(&die, &die) == 0);
    return count;
}

/* DWARF does not have the number that a lambda's symbol would, so its place stands in. */
static const char *lambda_name(struct string_pool *strings, Dwarf_Die *lambda, Dwarf_Die *scope)
{
    const char *place =
        pool_format(strings, "%" PRIu64 ":%" PRIu64, number_of(lambda, DW_AT_decl_line),
                    number_of(lambda, DW_AT_decl_column));
    unsigned twins = count_twins(scope, lambda, 0);
    return twins ? pool_format(strings, "{lambda@%s#%u}", place, twins + 1)
                 : pool_format(strings, "{lambda@%s}", place);
}

/* What the first of `count` scopes, innermost first, adds in front of a name; or NULL. */
static const char *scope_name(struct string_pool *strings, Dwarf_Die *scopes, int count)
{
    int tag = dwarf_tag(scopes);
    const char *name = dwarf_diename(scopes);
    if (tag == DW_TAG_namespace)
        return name ? name : "(anonymous namespace)";
    if (!is_class(scopes))
        return tag == DW_TAG_module ? name : NULL;
    if (name || count == 1)
        return name;
    int outer = 1;
    while (outer + 1 < count && dwarf_tag(&scopes[outer]) == DW_TAG_lexical_block)
        outer++;
    return lambda_name(strings, scopes, &scopes[outer]);
}

static const char *full_name(struct string_pool *strings, Dwarf_Die *die, int hosts);

static const char *qualify(struct string_pool *strings, Dwarf_Die *die, const char *name, int hosts)
{
    Dwarf_Die declaration = debug_declaration(die);
    Dwarf_Die *scopes = NULL;
    int count = dwarf_getscopes_die(&declaration, &scopes);
    /* An OpenMP region's name already has its host's, and a mere declaration has no host. */
    bool has_host =
        !debug_has_flag(die, DW_AT_artificial) && !dwarf_hasattr(&declaration, DW_AT_declaration);
    for (int i = 1; i < count; i++) {
        has_host |= is_class(&scopes[i]);
        bool is_host = has_host && hosts < MAX_HOSTS && dwarf_tag(&scopes[i]) == DW_TAG_subprogram;
        const char *host = is_host ? full_name(strings, &scopes[i], hosts + 1) : NULL;
        const char *suffix = host ? outlined_suffix(host) : NULL;
        if (suffix && suffix != host)
            host = pool_format(strings, "%.*s", (int)(suffix - host), host);
        const char *outer = host ? host : scope_name(strings, &scopes[i], count - i);
        if (outer)
            name = pool_format(strings, "%s::%s", outer, name);
        if (is_host)
            break;
    }
    free(scopes);
    return name;
}

bool debug_is_c(Dwarf_Die *die)
{
    Dwarf_Die unit;
    int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

const char *debug_linkage_name(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    bool has_one = dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute) ||
                   dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute);
    return has_one ? dwarf_formstring(&attribute) : NULL;
}

const char *debug_symbol(Dwarf_Die *die)
{
    const char *linkage = debug_linkage_name(die);
    return linkage ? linkage : dwarf_diename(die);
}

/* GCC names a construct after its host's symbol, which bind(c) may have changed. NULL for none. */
static const char *name_after_host(struct string_pool *strings, Dwarf_Die *die, const char *suffix,
                                   int hosts)
{
    Dwarf_Die declaration = debug_declaration(die);
    Dwarf_Die *scopes = NULL;
    const char *host = NULL;
    int count = hosts < MAX_HOSTS ? dwarf_getscopes_die(&declaration, &scopes) : 0;
    for (int i = 1; i < count && (!host || outlined_suffix(host)); i++) {
        if (dwarf_tag(&scopes[i]) == DW_TAG_subprogram)
            host = full_name(strings, &scopes[i], hosts + 1);
    }
    free(scopes);
    return host && !outlined_suffix(host) ? pool_format(strings, "%s%s", host, suffix) : NULL;
}

static const char *full_name(struct string_pool *strings, Dwarf_Die *die, int hosts)
{
    const char *linkage = debug_linkage_name(die);
    if (linkage && is_mangled(linkage))
        return demangle(strings, linkage);
    const char *name = dwarf_diename(die);
    if (!name)
        return linkage && outlined_suffix(linkage) ? pool_text(strings, linkage) : NULL;
    const char *suffix = outlined_suffix(name);
    if (suffix && is_mangled(name))
        return demangle(strings, name);
    const char *hosted =
        suffix && !debug_is_c(die) ? name_after_host(strings, die, suffix, hosts) : NULL;
    if (hosted)
        return hosted;
    name = pool_text(strings, name);
    return debug_is_c(die) ? name : qualify(strings, die, name, hosts);
}

const char *debug_function_name(struct string_pool *strings, Dwarf_Die *die)
{
    return full_name(strings, die, 0);
}
