/* Opens a module with libdwfl, which also finds its separate debug file, and reads its symbols. */
#include "lib/analysis/symbols/module_file.h"

#include "cct/base/clock.h"
#include "cct/base/regular_file.h"
#include "lib/analysis/symbols/search_path.h"
#include "lib/analysis/symbols/unread_info.h"
#include "lib/analysis/util/demangle.h"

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

/* One attempt at a module's file. */
struct opening {
    Dwfl *session;
    /* NULL, with a problem, unless it is the file that ran. */
    Dwfl_Module *module;
    const char *problem;
    Dwarf *dwarf;
    Dwarf_Addr debug_bias;
};

/* Takes the descriptor. Debug files are looked for beside `path`. */
static struct opening open_descriptor(const struct run *run, const struct run_module *recorded,
                                      const char *path, int fd)
{
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo};
    static const Dwfl_Callbacks local = {.find_elf = dwfl_build_id_find_elf,
                                         .find_debuginfo = find_local_debuginfo};
    struct opening opening = {.session = dwfl_begin(run->options.is_own ? &local : &callbacks)};
    Dwfl_Module *module = dwfl_report_elf(opening.session, path, path, fd, 0, true);
    if (!module) {
        opening.problem = opening.session ? dwfl_errmsg(-1) : "out of memory";
        close(fd);
        return opening;
    }
    dwfl_report_end(opening.session, NULL, NULL);
    if (recorded->build_id[0] && !has_build_id(module, recorded->build_id)) {
        opening.problem = REBUILT;
        return opening;
    }
    opening.module = module;
    opening.dwarf = dwfl_module_getdwarf(module, &opening.debug_bias);
    return opening;
}

static struct opening open_path(const struct run *run, const struct run_module *recorded,
                                const char *path)
{
    struct opening opening = {0};
    struct stat status;
    int fd = cct_open_regular(path, &status, &opening.problem);
    if (fd < 0)
        return opening;
    if (recorded->build_id[0] || is_unchanged(&status, recorded))
        return open_descriptor(run, recorded, path, fd);
    close(fd);
    return (struct opening){.problem =
                                "it has no build id, and was modified or rebuilt after the run"};
}

/* A debug file has the symbols too, and so serves without its binary. */
static struct opening open_best(struct run *run, const struct run_module *module)
{
    int fd = run->options.open_module ? run->options.open_module(module) : -1;
    struct opening own = fd >= 0 ? open_descriptor(run, module, module->path, fd)
                                 : open_path(run, module, module->path);
    struct found_file found = own.dwarf ? (struct found_file){0} : search_path_find(run, module);
    if (!found.path)
        return own;
    struct opening other = open_path(run, module, found.path);
    bool is_better = other.module && (!own.module || other.dwarf || found.detail > ONLY_EXPORTS);
    dwfl_end(is_better ? own.session : other.session);
    return is_better ? other : own;
}

enum file_detail module_file_detail(struct run *run, const struct run_module *module)
{
    struct opening opening = open_best(run, module);
    dwfl_end(opening.session);
    return opening.dwarf ? DEBUG_INFORMATION : search_path_find(run, module).detail;
}

void module_file_open(struct module_file *file, struct run *run, const struct run_module *module)
{
    struct opening opening = open_best(run, module);
    *file = (struct module_file){.session = opening.session, .debug_bias = opening.debug_bias};
    if (!symbol_table_open(&file->symbols, opening.module, &run->strings) ||
        !debug_info_open(&file->debug, opening.dwarf, &run->strings))
        run->strings.failed = true;
    if (opening.module)
        file->unread = unread_in_module(&run->strings, opening.module, opening.dwarf);
    /* The kernel's vDSO never had a file. */
    else if (strchr(module->path, '/'))
        file->problem = pool_text(&run->strings, opening.problem);
}

void module_file_close(struct module_file *file)
{
    debug_info_close(&file->debug);
    symbol_table_close(&file->symbols);
    dwfl_end(file->session);
}

uint32_t module_file_frames(struct module_file *file, uint64_t offset,
                            struct source_frame frames[MAX_INLINE_DEPTH])
{
    uint32_t count = debug_info_frames(&file->debug, offset - file->debug_bias, frames);
    const struct span *span = spans_find(&file->symbols.functions, offset);
    if (!span)
        return count;
    if (!frames[0].function || !frames[0].definition.signature) {
        struct defined_function function = symbol_table_function(&file->symbols, span);
        frames[0].definition = function.definition;
        frames[0].function = frames[0].function ? frames[0].function : function.name;
    }
    /* A mangled symbol tells more than DWARF does about lambdas and local templates. */
    if (is_mangled(span->symbol))
        frames[0].function =
            demangle(file->symbols.strings, symbol_stem(file->symbols.strings, span->symbol));
    return count;
}
