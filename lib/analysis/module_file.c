/* Opens a module with libdwfl, which also finds its separate debug file, and reads its symbols. */
#include "lib/analysis/module_file.h"

#include "cct/clock.h"
#include "cct/regular_file.h"
#include "lib/analysis/demangle.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REBUILT "it was rebuilt after the run (its build id differs)"

static bool has_build_id(Dwfl_Module *module, const char *hex)
{
    const unsigned char *bytes;
    GElf_Addr address;
    int size = dwfl_module_build_id(module, &bytes, &address);
    if (size <= 0 || strlen(hex) != 2 * (size_t)size)
        return false;
    for (size_t i = 0; i < (size_t)size; i++) {
        char digits[3];
        snprintf(digits, sizeof digits, "%02x", bytes[i]);
        if (memcmp(hex + 2 * i, digits, 2) != 0)
            return false;
    }
    return true;
}

static bool is_unchanged(const struct stat *status, const struct run_module *recorded)
{
    return (uint64_t)status->st_size == recorded->file_size &&
           cct_timespec_ns(status->st_mtim) == recorded->modified_ns;
}

/* Returns NULL with `problem` set. */
static Dwfl_Module *open_verified(Dwfl *session, const struct run_module *recorded,
                                  const char **problem)
{
    struct stat status;
    int fd = cct_open_regular(recorded->path, &status, problem);
    if (fd < 0)
        return NULL;
    *problem = "it has no build id, and was modified or rebuilt after the run";
    Dwfl_Module *module = NULL;
    if (recorded->build_id[0] || is_unchanged(&status, recorded)) {
        module = dwfl_report_elf(session, recorded->path, recorded->path, fd, 0, true);
        *problem = module ? REBUILT : dwfl_errmsg(-1);
        dwfl_report_end(session, NULL, NULL);
    }
    if (!module)
        close(fd);
    return module && (!recorded->build_id[0] || has_build_id(module, recorded->build_id)) ? module
                                                                                          : NULL;
}

/* A symbol names only the bytes that it covers, so a stripped function never takes its neighbour's
 * name. */
static void index_symbols(struct spans *symbols, Dwfl_Module *module)
{
    int count = dwfl_module_getsymtab(module);
    for (int i = 1; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        GElf_Word section;
        const char *name =
            dwfl_module_getsym_info(module, i, &symbol, &start, &section, NULL, NULL);
        if (!name || !name[0] || section == SHN_UNDEF || symbol.st_size == 0 ||
            GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
            continue;
        /* Of several names for one function, the shortest is usually the public one. */
        struct span span = {start, start + symbol.st_size, UINT64_MAX - strlen(name), {name}};
        table_add(&symbols->table, &span);
    }
    spans_sort(symbols);
}

static bool lies_beside(const char *module, const char *folder, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s%s", (int)(basename(module) - module), module, folder, name);
    return access(path, R_OK) == 0;
}

/* The standard search ends by loading debuginfod's client, so it is used only where it succeeds. */
static int find_local_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                                const char *path, const char *link, GElf_Word crc, char **found)
{
    bool is_near =
        path && link && (lies_beside(path, "", link) || lies_beside(path, ".debug/", link));
    return (is_near ? dwfl_standard_find_debuginfo : dwfl_build_id_find_debuginfo)(
        module, data, name, base, path, link, crc, found);
}

void module_file_open(struct module_file *file, struct run *run, const struct run_module *module)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    static const Dwfl_Callbacks local = {.find_elf = dwfl_build_id_find_elf,
                                         .find_debuginfo = find_local_debuginfo};
    *file = (struct module_file){.session = dwfl_begin(run->options.is_own ? &local : &callbacks)};
    const char *problem = "out of memory";
    Dwfl_Module *opened = file->session && LIST_INIT(file->symbols)
                              ? open_verified(file->session, module, &problem)
                              : NULL;
    if (!opened) {
        /* The kernel's vDSO never had a file. */
        file->is_missing = strchr(module->path, '/') != NULL;
        if (file->is_missing)
            run_warn(run,
                     names_format(&run->names,
                                  "no names for %s: %s; put back the file that ran to get them",
                                  module->path, problem));
        return;
    }
    index_symbols(&file->symbols, opened);
    Dwarf *dwarf = dwfl_module_getdwarf(opened, &file->debug_bias);
    if (!debug_info_open(&file->debug, dwarf, &run->names) || file->symbols.table.failed)
        run->names.failed = true;
}

void module_file_close(struct module_file *file)
{
    debug_info_close(&file->debug);
    table_free(&file->symbols.table);
    dwfl_end(file->session);
}

/* Drops a version, and the suffix of a part or clone that the compiler made of the function. */
static const char *symbol_name(struct names *names, const char *symbol)
{
    static const char *const suffixes[] = {"@",           ".cold",      ".part.", ".isra.",
                                           ".constprop.", ".lto_priv.", ".llvm.", ".localalias"};
    size_t length = strlen(symbol);
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++) {
        const char *suffix = memmem(symbol, length, suffixes[i], strlen(suffixes[i]));
        length = suffix ? (size_t)(suffix - symbol) : length;
    }
    return demangle(names, names_format(names, "%.*s", (int)length, symbol));
}

uint32_t module_file_frames(struct module_file *file, uint64_t offset,
                            struct source_frame frames[MAX_INLINE_DEPTH])
{
    uint32_t count = debug_info_frames(&file->debug, offset - file->debug_bias, frames);
    const struct span *span = spans_find(&file->symbols, offset);
    /* A mangled symbol tells more than DWARF does about lambdas and local templates. */
    if (span && (!frames[0].function || is_mangled(span->symbol)))
        frames[0].function = symbol_name(file->debug.names, span->symbol);
    return count;
}
