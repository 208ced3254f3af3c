/* GCC gives local functions no linkage name, so their parameters are spelt out from their types. */
#include "lib/analysis/symbols/debug_definition.h"

#include "cct/base/words.h"
#include "lib/analysis/symbols/debug_name.h"
#include "lib/analysis/util/demangle.h"

#include <dwarf.h>
#include <limits.h>
#include <string.h>

enum {
    MAX_TYPE_DEPTH = 16
};

const char *debug_source_path(struct string_pool *strings, Dwarf_Die *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *directory =
        file[0] == '/' ? NULL
                       : dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    return directory && directory[0] == '/' ? pool_format(strings, "%s/%s", directory, file)
                                            : pool_text(strings, file);
}

/* Units reach one header by different ways, such as src/../include and include. */
static const char *without_detours(struct string_pool *strings, const char *path)
{
    char direct[PATH_MAX];
    if (path[0] != '/' || strlen(path) >= sizeof direct)
        return path;
    size_t used = 0;
    for (size_t length; *(path += strspn(path, "/")); path += length) {
        length = strcspn(path, "/");
        if (length == 2 && cct_starts_with(path, "..")) {
            while (used > 0 && direct[--used] != '/')
                continue;
        } else if (length > 1 || path[0] != '.') {
            used += (size_t)sprintf(direct + used, "/%.*s", (int)length, path);
        }
    }
    direct[used] = '\0';
    return pool_raw(strings, direct);
}

/* dwarf_decl_file takes file 0 for none, though in DWARF 5 it is the unit's own. */
static const char *file_of(struct string_pool *strings, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    const char *file = dwarf_filesrc(files, index, NULL, NULL);
    return file ? without_detours(strings, debug_source_path(strings, &unit, file)) : NULL;
}

static bool find_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) != NULL;
}

/* As the demangler writes them: after the type that they modify. */
static const char *modifier_of(Dwarf_Die *type)
{
    switch (dwarf_tag(type)) {
    case DW_TAG_pointer_type:
    case DW_TAG_ptr_to_member_type:
        return "*";
    case DW_TAG_reference_type:
        return "&";
    case DW_TAG_rvalue_reference_type:
        return "&&";
    case DW_TAG_const_type:
        return " const";
    case DW_TAG_volatile_type:
        return " volatile";
    case DW_TAG_array_type:
        return "[]";
    case DW_TAG_subroutine_type:
        return "(...)";
    default:
        return "";
    }
}

static const char *type_name(struct string_pool *strings, Dwarf_Die *typed, int depth)
{
    Dwarf_Die type;
    if (depth == MAX_TYPE_DEPTH || !find_type(typed, &type))
        return "void";
    if (dwarf_diename(&type))
        return dwarf_diename(&type);
    if (!modifier_of(&type)[0] && !dwarf_hasattr(&type, DW_AT_type))
        return "{unnamed type}";
    return pool_format(strings, "%s%s", type_name(strings, &type, depth + 1), modifier_of(&type));
}

/* A method is const if what its first parameter points to is. */
static bool points_to_const(Dwarf_Die *parameter)
{
    Dwarf_Die type;
    return find_type(parameter, &type) && dwarf_peel_type(&type, &type) == 0 &&
           find_type(&type, &type) && dwarf_tag(&type) == DW_TAG_const_type;
}

static const char *spell_parameters(struct string_pool *strings, Dwarf_Die *declaration)
{
    const char *list = "";
    bool is_const = false;
    Dwarf_Die die;
    for (int end = dwarf_child(declaration, &die); !end; end = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) != DW_TAG_formal_parameter)
            continue;
        if (debug_has_flag(&die, DW_AT_artificial))
            is_const |= points_to_const(&die);
        else
            list = pool_format(strings, "%s%s%s", list, list[0] ? ", " : "",
                               type_name(strings, &die, 0));
    }
    return pool_format(strings, "(%s)%s", list, is_const ? " const" : "");
}

static const char *signature_of(struct string_pool *strings, Dwarf_Die *die, bool is_local)
{
    const char *symbol = debug_linkage_name(die);
    if (symbol && is_mangled(symbol))
        return pool_text(strings, symbol);
    Dwarf_Die declaration = debug_declaration(die);
    return is_local && !debug_is_c(&declaration) ? spell_parameters(strings, &declaration)
                                                 : pool_raw(strings, "");
}

struct definition debug_definition(struct string_pool *strings, Dwarf_Die *die)
{
    bool is_local = !debug_has_flag(die, DW_AT_external);
    const char *file = file_of(strings, die);
    if (!file && (!debug_linkage_name(die) || debug_has_flag(die, DW_AT_artificial)))
        return (struct definition){0};
    /* A mere declaration has the place of a header. */
    if (!file || dwarf_hasattr(die, DW_AT_declaration))
        return (struct definition){signature_of(strings, die, is_local), .linkage = CCT_EXTERNAL};
    int line = 0;
    if (is_local)
        dwarf_decl_line(die, &line);
    return (struct definition){signature_of(strings, die, is_local), file, (uint32_t)line,
                               is_local ? CCT_LOCAL : CCT_EXTERNAL};
}
