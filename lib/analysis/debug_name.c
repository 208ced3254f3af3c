/* Uses the linkage name where there is one; compilers omit it for local functions. */
#include "lib/analysis/debug_name.h"

#include "lib/analysis/demangle.h"

#include <dwarf.h>
#include <stdlib.h>

enum {
    MAX_REFERENCES = 8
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

/* What a scope adds in front of a name, or NULL. A function counts only around a local class. */
static const char *scope_name(Dwarf_Die *scope, bool inside_class)
{
    int tag = dwarf_tag(scope);
    const char *name = dwarf_diename(scope);
    if (tag == DW_TAG_namespace)
        return name ? name : "(anonymous namespace)";
    if (is_class(scope))
        return name ? name : "{lambda}";
    return tag == DW_TAG_module || (tag == DW_TAG_subprogram && inside_class) ? name : NULL;
}

static const char *qualify(struct names *names, Dwarf_Die *die, const char *name)
{
    Dwarf_Die declaration = debug_declaration(die);
    Dwarf_Die *scopes = NULL;
    int count = dwarf_getscopes_die(&declaration, &scopes);
    bool inside_class = false;
    for (int i = 1; i < count; i++) {
        const char *outer = scope_name(&scopes[i], inside_class);
        inside_class |= is_class(&scopes[i]);
        if (outer)
            name = names_format(names, "%s::%s", outer, name);
    }
    free(scopes);
    return name;
}

static bool is_c(Dwarf_Die *die)
{
    Dwarf_Die unit;
    int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

const char *debug_function_name(struct names *names, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *linkage =
        dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    if (linkage && is_mangled(linkage))
        return demangle(names, linkage);
    const char *name = dwarf_diename(die);
    if (!name)
        return NULL;
    name = names_text(names, name);
    return is_c(die) ? name : qualify(names, die, name);
}
