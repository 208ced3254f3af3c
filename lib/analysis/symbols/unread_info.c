/* libdw passes over what it cannot read, and answers as if the compiler had left it out. */
#include "lib/analysis/symbols/unread_info.h"

#include "cct/base/regular_file.h"
#include "cct/base/words.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>

/* What a file's section headers say of the sections that names and lines come from. */
struct sections {
    bool has_info;
    /* libdw decompresses in place all that it can. */
    bool is_still_compressed;
    bool has_supplement;
};

static bool is_needed(const char *name)
{
    static const char *const needed[] = {"info", "abbrev", "line",     "line_str",   "str",
                                         "addr", "ranges", "rnglists", "str_offsets"};
    bool found = false;
    for (size_t i = 0; i < sizeof needed / sizeof *needed; i++)
        found |= cct_starts_with(name, ".debug_") && !strcmp(name + strlen(".debug_"), needed[i]);
    return found;
}

static struct sections list_sections(Elf *elf)
{
    struct sections sections = {0};
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name || header.sh_type == SHT_NOBITS)
            continue;
        sections.has_info |= !strcmp(name, ".debug_info") || !strcmp(name, ".zdebug_info");
        sections.is_still_compressed |= is_needed(name) && (header.sh_flags & SHF_COMPRESSED);
        sections.has_supplement |= !strcmp(name, ".debug_sup");
    }
    return sections;
}

/* libdwfl does not hand out a separate debug file that it has failed to read. */
static struct sections list_sections_without_dwarf(Dwfl_Module *module)
{
    const char *path = NULL;
    const char *cause;
    struct stat status;
    Dwarf_Addr bias;
    dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, &path);
    int fd = path ? cct_open_regular(path, &status, &cause) : -1;
    if (fd < 0)
        return list_sections(dwfl_module_getelf(module, &bias));
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    struct sections sections = list_sections(elf);
    elf_end(elf);
    close(fd);
    return sections;
}

const char *unread_in_module(struct string_pool *strings, Dwfl_Module *module, Dwarf *dwarf)
{
    struct sections sections =
        dwarf ? list_sections(dwarf_getelf(dwarf)) : list_sections_without_dwarf(module);
    if (sections.is_still_compressed)
        return pool_format(strings,
                           "libdw %s cannot decompress it; zstd takes 0.189 or later, built with "
                           "libzstd, or link with --compress-debug-sections=zlib",
                           dwfl_version(NULL));
    if (!dwarf)
        return sections.has_info
                   ? pool_text(strings, "it is damaged, or in a form unknown to libdw")
                   : NULL;
    const char *shared = "the file that its .debug_sup names";
    const void *build_id;
    bool is_linked = dwelf_dwarf_gnu_debugaltlink(dwarf, &shared, &build_id) > 0;
    if ((is_linked || sections.has_supplement) && !dwarf_getalt(dwarf))
        return pool_format(strings, "dwz has moved a part to %s, which libdw cannot open", shared);
    return NULL;
}

const char *unread_in_skeleton(struct string_pool *strings, Dwarf_Die *skeleton)
{
    Dwarf_Attribute attribute;
    const char *file = dwarf_formstring(dwarf_attr(skeleton, DW_AT_dwo_name, &attribute));
    file = file ? file : dwarf_formstring(dwarf_attr(skeleton, DW_AT_GNU_dwo_name, &attribute));
    return pool_format(strings,
                       "libdw %s cannot find or read %s; put back the one that was linked, or with "
                       "libdw 0.191 or later a .dwp package beside the binary",
                       dwfl_version(NULL), file ? file : "a .dwo file");
}

const char *unread_by_error(struct string_pool *strings)
{
    return pool_format(strings, "libdw %s says: %s", dwfl_version(NULL), dwarf_errmsg(-1));
}
