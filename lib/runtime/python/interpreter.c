/* Finds the interpreter by the functions that it exports, whatever file it has been linked into. */
#include "lib/runtime/python/interpreter.h"

#include "cct/base/words.h"
#include "lib/common/text/warn.h"
#include "lib/runtime/os/library.h"
#include "lib/runtime/process/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct interpreter python;

static struct {
    const ElfW(Phdr) * segments;
    /* The module is libpython; the program is nothing but Python. */
    bool is_whole_module;
    bool is_program_python;
    /* Such as 3.12.4, or 3.15.0a1. */
    char release[32];
} found;

static bool find_function(const struct dl_phdr_info *library, const char *name, void *function)
{
    const ElfW(Sym) *symbol = elf_export(library, name);
    uintptr_t address = symbol ? library->dlpi_addr + symbol->st_value : 0;
    memcpy(function, &address, sizeof address);
    return symbol != NULL;
}

#define FIND_FUNCTION(result, name, ...) has_all &= find_function(library, #name, &python.name);

static bool find_functions(const struct dl_phdr_info *library)
{
    const ElfW(Sym) *eval = elf_export(library, "_PyEval_EvalFrameDefault");
    bool has_all = eval != NULL;
    PYTHON_FREE_FUNCTIONS(FIND_FUNCTION)
    PYTHON_GIL_FUNCTIONS(FIND_FUNCTION)
    python.eval_start = eval ? library->dlpi_addr + eval->st_value : 0;
    python.eval_size = eval ? eval->st_size : 0;
    return has_all;
}

/* Layouts settle at the first release candidate. Builds that trace references have longer objects.
 */
static const struct python_layout *layout_of(const struct dl_phdr_info *library)
{
    if (!cct_starts_with(found.release, "3.") || strpbrk(found.release, "ab") ||
        sizeof(void *) != 8 || elf_export(library, "PyModule_Create2TraceRefs"))
        return NULL;
    return python_layout_of((unsigned)strtoul(found.release + strlen("3."), NULL, 10),
                            elf_export(library, "_Py_DecRefShared") != NULL);
}

/* As python3, python3.13t and Red Hat's platform-python3.9 are. */
static bool is_program_python(void)
{
    static char path[PATH_MAX];
    const char *name = readlink("/proc/self/exe", path, sizeof path - 1) > 0 ? basename(path) : "";
    name += cct_starts_with(name, "platform-") ? strlen("platform-") : 0;
    return cct_starts_with(name, "python") &&
           !name[strlen("python") + strspn(name + strlen("python"), CCT_DIGITS ".td")];
}

void python_notice(const struct dl_phdr_info *library)
{
    const char *(*get_version)(void);
    if (found.segments || !elf_export(library, "PyGILState_GetThisThreadState") ||
        !find_function(library, "Py_GetVersion", &get_version) || !settings()->python)
        return;
    found.segments = library->dlpi_phdr;
    /* Every capture calls into it. */
    library_keep(library);
    found.is_program_python = is_program_python();
    found.is_whole_module = library_is_named(library, "libpython");
    const char *version = get_version();
    snprintf(found.release, sizeof found.release, "%.*s", (int)strcspn(version, " "), version);
    if (find_functions(library))
        python.layout = layout_of(library);
}

void python_warn_if_unread(void)
{
    if (!python.layout && python.PyGILState_GetThisThreadState &&
        python.PyGILState_GetThisThreadState())
        WARN_ONCE("call paths have no Python frames: gpucct reads those of CPython 3.%d to 3.%d, "
                  "and not of this %s; `--python off` silences this",
                  PYTHON_OLDEST_MINOR, PYTHON_NEWEST_MINOR, found.release);
}

/* The exported functions on either side of an address. The one below may hold it. */
struct neighbours {
    uintptr_t address;
    struct neighbour {
        uintptr_t start;
        size_t size;
        bool is_python;
    } below, above;
};

/* A module's PyInit_ function may be the program's or the interpreter's. */
static void consider_export(const char *name, uintptr_t start, size_t size, void *data)
{
    struct neighbours *near = data;
    struct neighbour export = {start, size, cct_starts_with(name + (name[0] == '_'), "Py")};
    if (cct_starts_with(name, "PyInit_"))
        return;
    if (start <= near->address && start > near->below.start)
        near->below = export;
    if (start > near->address && start < near->above.start)
        near->above = export;
}

/* In a program that has libpython.a, the linker keeps the functions of each object together. */
static bool lies_among_python(const struct dl_phdr_info *module, uintptr_t address)
{
    struct neighbours near = {address, .above.start = UINTPTR_MAX};
    elf_visit_exports(module, consider_export, &near);
    return near.below.is_python &&
           (near.above.is_python || address - near.below.start < near.below.size);
}

bool python_owns(const struct dl_phdr_info *module, uintptr_t address)
{
    if (!python.layout)
        return false;
    if (!module->dlpi_name[0] && found.is_program_python)
        return true;
    return module->dlpi_phdr == found.segments &&
           (found.is_whole_module || lies_among_python(module, address));
}
